"""What the memory knows to be around a spot. The camera may not have all of it in view."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.model.client import MemoryClient
from emem_ros.planning.robot import Manipulation

_AROUND_M = 1.2
_SAME_SPOT_M = 0.1
_TRUSTED_WITHIN_M = 0.05  # so much of each box is left to the camera, as the memory may be that far off
_SPACING_M = 0.025


@dataclass(frozen=True)
class Surroundings:
    height_m: float | None  # of the object itself
    obstacles: Floats  # points in the localiser's map


def recall(memory: MemoryClient, step: Manipulation) -> Surroundings:
    own = next(iter(memory.where(instance=step.object)), None) if step.object else None
    correction = memory.pose_correction()
    point = vec3(correction.apply(step.point or (0.0, 0.0, 0.0)))
    boxes = [
        Box(belief.position, belief.size, belief.yaw or 0.0)
        for belief in (memory.what_is_at(step.place) if step.place else ())
        if belief.position and belief.size and belief.status == "fresh" and belief.object != step.object
        if math.dist(belief.position[:2], point[:2]) > _SAME_SPOT_M
    ]
    furniture = (status.place for status in memory.places() if status.place.name != step.place)
    boxes += [place.box for place in furniture if place.box and place.kind == "surface"]
    points = [_filled(box) for box in boxes if box.distance_xy(point) < _AROUND_M]
    obstacles = correction.unapply(np.concatenate(points)) if points else np.zeros((0, 3))
    return Surroundings(own.size[2] if own and own.size else None, obstacles)


def _filled(box: Box) -> Floats:
    halves = np.clip(np.array(box.size) / 2 - _TRUSTED_WITHIN_M, _SPACING_M / 2, _AROUND_M)
    axes = (np.linspace(-half, half, 2 + int(2 * half / _SPACING_M)) for half in halves)
    return box.pose.apply(np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3))
