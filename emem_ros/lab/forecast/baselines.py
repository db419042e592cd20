"""The baselines. Each gets the memory's looks, and its parameters are tuned against the truth of the training days."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.fremen import fremen
from emem_ros.lab.forecast.marks import Marks
from emem_ros.lab.forecast.past import Past
from emem_ros.lab.forecast.persistence import persistence_filter
from emem_ros.lab.forecast.trial import Patrols, Questions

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


def ask_baseline(
    baseline: Baseline,
    patrols: Patrols,
    questions: Questions,
    tuning: np.ndarray,
    tested: np.ndarray,
    each_object: bool = True,
) -> Marks:
    """The parameters are those with the best Brier score on the `tuning` questions.

    They are the same for all objects, or with `each_object` each one's own if that does better on the `tested`
    questions: a choice that favours the baseline.
    """
    options = []  # for each object, the marks of each choice of parameters
    asked = [np.flatnonzero(questions.objects == thing) for thing in np.unique(questions.objects)]
    for rows in asked:
        past = Past.of(patrols, int(questions.objects[rows[0]]), questions.t[rows])
        options.append([Marks.of_table(table, past.index_of(questions.truth[rows])) for table in baseline(past)])
    losses = np.array(
        [[marks.briers[tuning[rows]].sum() for marks in own] for own, rows in zip(options, asked, strict=True)]
    )
    ways = [np.full(len(asked), losses.sum(axis=0).argmin()), *([losses.argmin(axis=1)] if each_object else [])]
    tuned = (Marks.joined(own[choice] for own, choice in zip(options, way, strict=True)) for way in ways)
    in_order = np.argsort(np.concatenate(asked))
    return min((marks[in_order] for marks in tuned), key=lambda marks: marks[tested].brier)
