"""The level planes among surfels, each as a thin box."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import area_m2, footprint
from emem_ros.geometry.pose import Floats
from emem_ros.memory.tracking.surfels import VOXEL_M

LEVEL = 0.85  # a normal's upward part
THICKNESS_M = 0.04
LEAST_SURFELS = 5
_GAP_M, _STEP_M = 0.25, 0.035  # between neighbours on one plane: across, and in height
_ON_IT_M, _BESIDE_IT_M = 0.1, 0.3  # from a plane to the foot of a thing that hides a part of it: in height, and across
_TIGHTER = 0.65  # two rectangles that take up only this share of one's area are two places


class Plane(NamedTuple):
    box: Box
    bears: bool  # something stands on it


def find_planes(points: Floats, feet: Floats) -> list[Plane]:
    """The largest first. `points` are level surfels, and `feet` the middles of the undersides of things."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    if len(points) < LEAST_SURFELS:
        return []
    pairs = cKDTree(points / (_GAP_M, _GAP_M, _STEP_M)).query_pairs(1.0, output_type="ndarray")
    _, groups = connected_components(coo_matrix((np.ones(len(pairs)), pairs.T), (len(points),) * 2), directed=False)
    planes = []
    for group in np.flatnonzero(np.bincount(groups) >= LEAST_SURFELS):
        own = points[groups == group]
        top = float(np.median(own[:, 2]))
        standing = _standing_on(own, feet[np.abs(feet[:, 2] - top) < _ON_IT_M])
        for box in _rectangles(np.vstack([own, standing]), top):
            planes.append(Plane(box, any(box.distance_xy(foot) == 0 for foot in standing)))
    return sorted(planes, key=lambda plane: -area_m2(plane.box))


def _standing_on(points: Floats, feet: Floats) -> Floats:
    """Those beside the points, or beside those."""
    on = np.zeros(len(feet), bool)
    for _ in range(2 if len(feet) else 0):
        offsets = feet[:, None, :2] - np.vstack([points, feet[on]])[:, :2]
        on = (offsets**2).sum(axis=2).min(axis=1) < _BESIDE_IT_M**2
    return feet[on]


def _rectangles(points: Floats, top: float) -> Iterator[Box]:
    """One, unless the plane turns a corner, as a counter may: its box would take in the floor."""
    whole = footprint(points, top, THICKNESS_M, VOXEL_M / 2)
    if whole.size[1] > 1.2 and len(points) * VOXEL_M**2 < _TIGHTER * area_m2(whole):
        cuts = []
        for heading in np.radians(np.arange(0, 180, 7.5)):
            turned = (points[:, 0] + 1j * points[:, 1]) * np.exp(-1j * heading)
            order = np.argsort(turned.real)
            areas = _areas(turned[order])[:-1] + _areas(turned[order[::-1]])[-2::-1]
            cuts.append((float(areas.min()), np.split(order, [int(areas.argmin()) + 1])))
        area, halves = min(cuts, key=lambda cut: cut[0])
        if area < _TIGHTER * area_m2(whole):
            for half in halves:
                yield from _rectangles(points[half], top) if len(half) >= LEAST_SURFELS else ()
            return
    yield whole


def _areas(points: np.ndarray) -> Floats:
    """Of the bounds of the first point, the first two, and so on."""
    x, y = (np.maximum.accumulate(v) - np.minimum.accumulate(v) + VOXEL_M for v in (points.real, points.imag))
    return np.asarray(x * y)
