"""The baselines. Each gets the memory's looks, and its parameters are tuned against the truth of the training days."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from emem_ros.bench.forecast.fremen import fremen
from emem_ros.bench.forecast.marks import Marks
from emem_ros.bench.forecast.past import Past
from emem_ros.bench.forecast.persistence import persistence_filter
from emem_ros.bench.forecast.trial import Patrols, Questions
from emem_ros.geometry.pose import Floats
from emem_ros.memory.durations import DAY, HOUR

Baseline = Callable[[Past], Iterator[Floats]]  # for each choice of its parameters, a table of (question, place)

_HALF_LIVES_S = HOUR * 2.0 ** np.arange(-3, 12)
_WIDTHS_H = (0.25, 0.5, 1.0, 2.0, 4.0)


def last_seen(past: Past) -> Iterator[Floats]:
    yield past.last_place


def fixed_period(past: Past) -> Iterator[Floats]:
    """The last sighting fades at a fixed rate into the object's other places."""
    for half_life_s in _HALF_LIVES_S:
        yield past.staying(0.5 ** (past.age_s / half_life_s), past.other_places)


def most_frequent(past: Past) -> Iterator[Floats]:
    yield past.frequency()


def time_of_day(past: Past) -> Iterator[Floats]:
    apart_h = np.abs((past.asked_t[:, None] - past.t + DAY / 2) % DAY - DAY / 2) / HOUR
    for width_h in _WIDTHS_H:
        yield past.frequency(np.exp(-0.5 * (apart_h / width_h) ** 2) + 1e-3)


def decay_and_habit(past: Past) -> Iterator[Floats]:
    """The last sighting fades into the time-of-day frequency."""
    for habit, half_life_s, trust in itertools.product(time_of_day(past), _HALF_LIVES_S[:9], (0.7, 1.0)):
        yield past.staying(trust * 0.5 ** (past.age_s / half_life_s), habit)


BASELINES: dict[str, Baseline] = {
    "last seen": last_seen,
    "fixed period per class": fixed_period,
    "most frequent place": most_frequent,
    "time-of-day frequency": time_of_day,
    "persistence filter": persistence_filter,
    "FreMEn": fremen,
    "decay + habit": decay_and_habit,
}


def ask_baselines(patrols: Patrols, questions: Questions, tuning: np.ndarray) -> dict[str, Marks]:
    """`tuning` marks the questions whose truth may be used.

    Each object gets its own best parameters, or else all get the same: whichever way does better on the other
    questions is reported, which favours the baseline.
    """
    asked = [np.flatnonzero(questions.objects == thing) for thing in np.unique(questions.objects)]
    pasts = [Past.of(patrols, int(questions.objects[rows[0]]), questions.t[rows]) for rows in asked]
    results = {}
    for name, baseline in BASELINES.items():
        options = [
            [Marks.of_table(table, past.index_of(questions.truth[rows])) for table in baseline(past)]
            for past, rows in zip(pasts, asked, strict=True)
        ]
        losses = np.array(
            [[marks.briers[tuning[rows]].sum() for marks in own] for own, rows in zip(options, asked, strict=True)]
        )
        in_order = np.argsort(np.concatenate(asked))
        tuned = [
            Marks.joined(own[choice] for own, choice in zip(options, choices, strict=True))[in_order]
            for choices in (losses.argmin(axis=1), [losses.sum(axis=0).argmin()] * len(options))
        ]
        results[name] = min(tuned, key=lambda marks: marks[~tuning].brier)
    return results
