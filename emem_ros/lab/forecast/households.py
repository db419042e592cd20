"""Generated households, whose true placements are known."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from emem_ros.common.durations import DAY, HOUR
from emem_ros.lab.forecast.placements import Move, Placements

FIRST_MONDAY = 1767571200.0
SURFACES = ("table", "counter", "desk", "couch", "nightstand", "sideboard")
STORED_AT = {
    **dict.fromkeys(("bowl", "plate", "mug", "wine glass", "pan"), "cupboard"),
    **dict.fromkeys(("spoon", "fork", "knife"), "drawer"),
    **dict.fromkeys(("milk", "bottle"), "fridge"),
    **dict.fromkeys(("laptop", "notebook", "book", "remote", "toy", "vase"), "shelf"),
    **dict.fromkeys(("keys", "phone"), "hall"),
}


@dataclass(frozen=True)
class Activity:
    things: tuple[str, ...]
    place: str
    hour: float
    lasts_h: float
    chance: float = 0.85  # that it happens on one of its days
    weekdays: range = range(7)  # 0 is Monday
    washed_up: bool = False  # its things wait at the sink before they go back


ACTIVITIES = (
    Activity(("bowl", "spoon", "milk", "mug"), "table", 7.5, 0.7, 0.9, range(5), washed_up=True),
    Activity(("plate", "knife", "milk", "mug"), "table", 9.5, 1.2, 0.9, range(5, 7), washed_up=True),
    Activity(("laptop", "notebook", "phone"), "desk", 9.0, 7.5, 0.9, range(5)),
    Activity(("mug", "bottle"), "desk", 11.0, 2.5, 0.6, range(5), washed_up=True),
    Activity(("plate", "knife"), "counter", 13.0, 0.6, 0.7, washed_up=True),
    Activity(("keys",), "sideboard", 12.0, 5.0, 0.7, range(5, 7)),
    Activity(("toy",), "couch", 15.0, 3.0, 0.5),
    Activity(("pan", "plate", "fork", "wine glass"), "table", 18.5, 1.2, washed_up=True),
    Activity(("remote", "phone"), "couch", 20.5, 1.7, 0.75),
    Activity(("book",), "nightstand", 22.0, 10.0, 0.6),
)
_PUNCTUALITY_H = 0.35
_STRAYS_A_DAY = 1.5  # things that are put down somewhere for no reason


def household(name: str, days: int, seed: int, changes_on_day: int | None = None) -> Placements:
    """People with a weekly routine. On `changes_on_day` every activity gets another hour and another place."""
    changed = [_changed(activity, random.Random(f"{seed}/{k}")) for k, activity in enumerate(ACTIVITIES)]
    moves: list[Move] = [(FIRST_MONDAY, thing, place) for thing, place in STORED_AT.items()]
    for day in range(days):
        rng = random.Random(f"{seed} {day}")  # a day is the same, whatever the days before it were
        activities = changed if changes_on_day is not None and day >= changes_on_day else ACTIVITIES
        midnight = FIRST_MONDAY + day * DAY
        for activity in activities:
            if day % 7 in activity.weekdays and rng.random() < activity.chance:
                moves += _moves_of(activity, midnight, rng)
        moves += _strays(midnight, rng)
    return Placements.of(name, (move for move in moves if move[0] < FIRST_MONDAY + days * DAY))


def _changed(activity: Activity, rng: random.Random) -> Activity:
    place = rng.choice([surface for surface in SURFACES if surface != activity.place])
    return replace(activity, place=place, hour=activity.hour + rng.choice((-1, 1)) * rng.uniform(1, 2))


def _moves_of(activity: Activity, midnight: float, rng: random.Random) -> Iterator[Move]:
    start = midnight + rng.gauss(activity.hour, _PUNCTUALITY_H) * HOUR
    end = start + activity.lasts_h * rng.lognormvariate(0, 0.2) * HOUR
    put_away = end + activity.washed_up * rng.uniform(0.2, 1.2) * HOUR
    for thing in activity.things:
        yield start, thing, activity.place
        washed = activity.washed_up and STORED_AT[thing] != "fridge"
        if washed:
            yield end, thing, "sink"
        yield put_away if washed else end, thing, STORED_AT[thing]


def _strays(midnight: float, rng: random.Random) -> Iterator[Move]:
    for thing, place in STORED_AT.items():
        if rng.random() < _STRAYS_A_DAY / len(STORED_AT):
            t = midnight + rng.uniform(7, 23) * HOUR
            yield t, thing, rng.choice(SURFACES)
            yield t + rng.expovariate(1 / (4 * HOUR)), thing, place
