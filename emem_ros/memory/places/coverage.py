"""A camera gives no list of inspected places: works out how much of each the frames of a visit have seen."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace, Visit
from emem_ros.memory.tracking.sensor import VISIT_GAP_S, SensorModel
from emem_ros.memory.tracking.visibility import sees
from emem_ros.model.settings import Settings

SEARCH_RANGE_M = 3.0  # small things are not found from further away
OVER_SURFACE_M = 0.06
_SPACING_M = 0.15
_WORTH_TELLING = 0.1
_LONGEST_VISIT_VOTES = 300  # a parked camera's look is then a new one: things may have come since


def cover(parts: Parts, sensor: SensorModel, t: float) -> list[tuple[KnownPlace, float]]:
    """The places in view, each with the chance of finding a thing there that this frame adds to its visit's."""
    camera, settings = sensor.camera, sensor.settings
    assert camera
    range_m = min(SEARCH_RANGE_M, settings.max_range_m)
    places = [place for place in parts.places.around(camera.pose.position, range_m) if place.kind != "room"]
    samples = [_samples(place.box, place.kind == "container") for place in places if place.box]
    if not samples:
        return []
    seen = sees(camera, np.concatenate(samples), range_m, slack_m=0.08)
    covered = []
    for place, mask in zip(places, np.split(seen, np.cumsum([len(points) for points in samples])), strict=False):
        if not mask.any() or (place.visit and t < place.visit.last):
            continue
        if place.kind == "container" and parts.events.holds(place.key, t, "closed", "locked"):
            continue
        covered.append((place, _extend_visit(place, mask, settings, t)))
        parts.places.save(place)
    return covered


def _extend_visit(place: KnownPlace, mask: np.ndarray, settings: Settings, t: float) -> float:
    visit = place.visit
    if visit is None or t - visit.last > VISIT_GAP_S or visit.votes >= _LONGEST_VISIT_VOTES:
        previous = (visit.last if visit.coverage > 0.6 else visit.previous) if visit else None
        visit = place.visit = Visit(t, previous=previous)
    visit.last, visit.votes = t, visit.votes + 1
    visit.points |= int.from_bytes(np.packbits(mask).tobytes(), "little")
    visit.coverage = min(1.0, visit.points.bit_count() / len(mask))
    # More frames give the detector more chances, though its misses of one thing are far from independent.
    recall = settings.detector_recall
    found = visit.coverage * (recall if visit.votes < settings.votes else 1 - (1 - recall) ** 1.7)
    if found - visit.found < _WORTH_TELLING:
        return 0.0
    added, visit.found = (found - visit.found) / (1 - visit.found), found
    return added


@lru_cache(maxsize=1024)
def _samples(box: Box, container: bool) -> Floats:
    """Points where a small thing's centre could be: just over a surface, or halfway up a container."""
    counts = [min(8, max(2, math.ceil(side / _SPACING_M))) for side in box.size[:2]]
    x, y = np.meshgrid(*(((np.arange(n) + 0.5) / n - 0.5) * side for n, side in zip(counts, box.size, strict=False)))
    z = np.full(x.size, 0.0 if container else box.size[2] / 2 + OVER_SURFACE_M)
    return box.pose.apply(np.column_stack([x.ravel(), y.ravel(), z]))
