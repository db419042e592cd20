"""The memory beside the baselines on one household, at the end and day by day."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.baselines import BASELINES, ask_baseline, decay_and_habit
from emem_ros.lab.forecast.households import household
from emem_ros.lab.forecast.marks import Marks
from emem_ros.lab.forecast.placements import Placements
from emem_ros.lab.forecast.trial import Patrols, Questions, ask_memory

MEMORY, FIXED = "emem_ros", "configured periods"  # the latter is the memory with `learning: false`
UNCHANGED = "emem_ros, had the new habits always held"
HINDSIGHT = "decay + habit, tuned on the test days"
QUESTIONS = 3000  # in the last fifth of the days, which is the test; and as many in the days before
CHANGE_DAY, RECOVERY_DAYS, RECOVERY_PATROLS = 28, 49, 8
_RECOVERY_QUESTIONS_A_DAY = 100


@dataclass(frozen=True)
class Comparison:
    name: str
    patrols: int  # a day
    tested: dict[str, list[Marks]]  # by method, for each seed
    daily_brier: dict[str, Floats]  # of `MEMORY` and `FIXED`

    @property
    def title(self) -> str:
        return f"{self.name}, {self.patrols} patrols a day"

    def mean(self, method: str, figure: str) -> float:
        return float(np.mean([getattr(marks, figure) for marks in self.tested[method]]))

    @property
    def worse_days(self) -> list[int]:
        """The days, from 1, on which learning did worse than the configured periods."""
        return (1 + np.flatnonzero(self.daily_brier[MEMORY] > self.daily_brier[FIXED])).tolist()


def compare(placements: Placements, patrols_a_day: int, seeds: Sequence[int], questions: int = QUESTIONS) -> Comparison:
    days = placements.days
    training, test = days[: -len(days) // 5], days[-len(days) // 5 :]
    spans = [(span, math.ceil(questions / len(span))) for span in (training, test)]
    tested: dict[str, list[Marks]] = {}
    daily: dict[str, list[Floats]] = {MEMORY: [], FIXED: []}
    for seed in seeds:
        patrols, asked = Patrols.of(placements, patrols_a_day, seed), Questions.of(placements, *spans, seed=seed)
        in_test = asked.days >= test[0]
        marks = {MEMORY: ask_memory(patrols, asked), FIXED: ask_memory(patrols, asked, learning=False)}
        for method, own in marks.items():
            daily[method].append(_by_day(own, asked))
        for method, baseline in BASELINES.items():
            marks[method] = ask_baseline(baseline, patrols, asked, ~in_test, in_test)
        marks[HINDSIGHT] = ask_baseline(decay_and_habit, patrols, asked, in_test, in_test, each_object=False)
        for method, own in marks.items():
            tested.setdefault(method, []).append(own[in_test])
    curves = {method: np.mean(own, axis=0) for method, own in daily.items()}
    return Comparison(placements.name, patrols_a_day, tested, curves)


@dataclass(frozen=True)
class Recovery:
    """Brier scores, day by day, in a household that changes all its habits on `change_day`."""

    change_day: int
    daily_brier: dict[str, Floats]  # of `MEMORY`, `FIXED` and `UNCHANGED`

    @property
    def daily_cost(self) -> Floats:
        """What the change adds to the Brier score, from its first day on."""
        return (self.daily_brier[MEMORY] - self.daily_brier[UNCHANGED])[self.change_day :]


def recover(seeds: Sequence[int], change_day: int = CHANGE_DAY, days: int = RECOVERY_DAYS) -> Recovery:
    daily: dict[str, list[Floats]] = {MEMORY: [], FIXED: [], UNCHANGED: []}
    for seed, method in itertools.product(seeds, daily):
        placements = household("changing", days, seed, 0 if method == UNCHANGED else change_day)
        patrols = Patrols.of(placements, RECOVERY_PATROLS, seed)
        asked = Questions.of(placements, (placements.days, _RECOVERY_QUESTIONS_A_DAY), seed=seed)
        daily[method].append(_by_day(ask_memory(patrols, asked, learning=method != FIXED), asked))
    return Recovery(change_day, {method: np.mean(own, axis=0) for method, own in daily.items()})


def _by_day(marks: Marks, asked: Questions) -> Floats:
    day = asked.days - asked.days[0]
    return np.bincount(day, marks.briers) / np.bincount(day)
