"""The few objects that a question has to weigh, so that its cost does not grow with the memory.

A belief costs about a millisecond. Where there are few objects all are weighed, and the answer is exact.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from itertools import islice, takewhile

from emem_ros.memory.beliefs import believe
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief

ALL_WEIGHED = 300  # objects, for a list with a limit
CROWD = 30  # objects of one label, of which any may have come to a place
_MISSING_WEIGHED = 8  # of a crowd


def stalest(parts: Parts, t: float, limit: int | None) -> list[Belief]:
    """Among many, objects of one label are taken to go stale in the order in which they were last seen."""

    def beliefs(tracks: Iterator[Track]) -> Iterator[Belief]:
        return filter(None, (believe(parts, track, t) for track in tracks))

    def is_doubtful(belief: Belief) -> bool:
        return belief.status != "fresh"

    def certainty(belief: Belief) -> float:
        return belief.still_there

    if limit is None or parts.tracks.count(up_to=max(limit, ALL_WEIGHED) + 1) <= max(limit, ALL_WEIGHED):
        return sorted(filter(is_doubtful, beliefs(parts.tracks.each())), key=certainty)[:limit]
    queues = [
        takewhile(is_doubtful, beliefs(parts.tracks.longest_unseen(label, doubted, limit)))
        for label in parts.tracks.labels()
        for doubted in (True, False)
    ]
    return sorted(islice(heapq.merge(*queues, key=certainty), limit), key=certainty)


def maybe_at(parts: Parts, outer: KnownPlace) -> list[Track]:
    """Objects of the labels that were ever at a place. Of a crowd: those that were there, and some missing ones."""
    keys, tracks = [place.key for place in parts.places.within(outer)], []
    for label in sorted({label for key in keys for label in parts.history.labels_ever_at(key)}):
        if parts.tracks.count(label, up_to=CROWD + 1) <= CROWD:
            tracks += parts.tracks.labelled(label)
        else:
            tracks += [track for track in parts.tracks.kin(label, _MISSING_WEIGHED) if track.missing_at is not None]
    for key in keys:
        tracks += [*parts.tracks.at(key), *filter(None, map(parts.tracks.get, parts.history.objects_seen_at(key)))]
    if outer.kind == "room" and outer.box:
        tracks += parts.tracks.near(outer.box.center, math.hypot(*outer.box.size[:2]) / 2)
    return list({track.name: track for track in tracks if track.listed}.values())
