"""Whether nothing is at a place: no known object, and none that the memory has never heard of.

Unknown things are a Poisson count. A look finds its share of them, and new ones come as time passes.
"""

from __future__ import annotations

import math

from emem_ros.common.durations import DAY
from emem_ros.common.names import name_key
from emem_ros.memory import shortlists
from emem_ros.memory.beliefs import believe, chance_within
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.model.answers import Clearance

UNKNOWN_THINGS = 1.0  # expected at a place that has never been looked at
LOOK_FADES_S = DAY
_MOSTLY = 0.6  # of a place, as an earlier visit saw at least


def clearance(parts: Parts, name: str, t: float) -> Clearance:
    outer = parts.places.get(name_key(name))
    if outer is None:
        return Clearance(math.exp(-UNKNOWN_THINGS))
    inner = parts.places.within(outer) if outer.kind == "room" else [outer]
    unnamed = [track for place in inner for track in parts.tracks.at(place.key) if track.background and track.present]
    beliefs = filter(None, (believe(parts, track, t) for track in (*shortlists.maybe_at(parts, outer), *unnamed)))
    chances = sorted(((chance_within(parts, belief, outer), belief) for belief in beliefs), key=lambda pair: -pair[0])
    unknown = sum(UNKNOWN_THINGS * (1 - _ruled_out(parts, place, outer, t)) for place in inner)
    probability = math.exp(-unknown) * math.prod(max(0.0, 1 - chance) for chance, _ in chances)
    return Clearance(probability, tuple(belief for chance, belief in chances if chance > 0.5))


def _ruled_out(parts: Parts, place: KnownPlace, outer: KnownPlace, t: float) -> float:
    """The share of the unknown things now there that the most telling look would have found."""
    settings, visit = parts.settings, place.visit
    looks = [(parts.history.last_inspection(key, t), settings.inspection_recall) for key in {place.key, outer.key}]
    if visit:
        looks += [(visit.last, visit.found), (visit.previous, _MOSTLY * settings.detector_recall)]
    past = ((t - then, found) for then, found in looks if then is not None and then <= t)
    return max((found * math.exp(-age_s / LOOK_FADES_S) for age_s, found in past), default=0.0)
