"""What the words say of where and when, held against the belief. They rank objects and never change a belief."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime, tzinfo
from itertools import groupby

from emem_ros.common.names import name_key
from emem_ros.language.phrases import Phrase
from emem_ros.language.places import place_fit
from emem_ros.language.times import Period
from emem_ros.memory.search.index import SearchIndex
from emem_ros.model.answers import Belief, Sighting

_NEAR_M = 1.0
_PRESENT = ("seen", "told", "handled", "carried", "turned")


def chance_at(said: Phrase, belief: Belief, known: SearchIndex, least_fit: float) -> float:
    """The belief's own probability that the object is at the place that the words mean."""
    chance, rooms = 0.0, known.rooms
    for candidate in belief.candidates:
        room = belief.room if candidate.place == belief.place else None
        room = room or rooms.get(name_key(candidate.place or ""))
        places = [candidate.place, *known.recall.carriers(candidate.place or "")]
        fit = max(place_fit(said, place, room) for place in places)
        if fit >= least_fit:
            chance += candidate.probability * fit
    return chance


def nearness(belief: Belief, neighbours: Sequence[Belief]) -> float:
    """How near it was last seen to any of the neighbours, from 0 to 1."""
    related = {relation.target for relation in belief.relations}
    best = 0.0
    for other in neighbours:
        if other.object == belief.object:
            continue
        if belief.position and other.position:
            best = max(best, 0.5 ** ((math.dist(belief.position, other.position) / _NEAR_M) ** 2))
        elif other.object in related or (belief.place and belief.place == other.place):
            best = max(best, 0.8)
    return best


def stays(history: Sequence[Sighting], period: Period) -> list[list[Sighting]]:
    """The sightings of a period, in runs at one place."""
    during = [row for row in history if row.kind in _PRESENT and row.t <= period.end and row.until >= period.start]
    return [list(run) for _, run in groupby(sorted(during, key=lambda row: row.t), key=lambda row: row.place)]


def telling_moment(runs: Sequence[Sequence[Sighting]], period: Period) -> float:
    """The moment that stands for a period: the last sighting of the longest stay in it, or else its end."""
    if not runs:
        return period.end
    ends = [*(run[0].t for run in runs[1:]), period.end]
    longest, _ = max(zip(runs, ends, strict=True), key=lambda stay: stay[1] - max(stay[0][0].t, period.start))
    return min(max(row.until for row in longest), period.end)


def clock_time(t: float, home: tzinfo) -> str:
    return datetime.fromtimestamp(t, home).strftime("%Y-%m-%d %H:%M")
