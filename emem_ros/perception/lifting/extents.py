"""The tightest upright box around an object's samples, and the strays that would stretch it."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.catalog import FURNITURE, Shape
from emem_ros.perception.camera.frame import Mask
from emem_ros.perception.lifting.samples import INNER, Samples, quantiles

THINNEST_M = 0.01
DEPTH_OVER_WIDTH = {Shape.ROUND: 1.0, Shape.CABINET: 1.0, Shape.OTHER: 0.6}  # where only a face is seen
TOP_BAND_M = 0.04  # a table's top lies within this of one height, given noise and a pose that is a little tilted
TOP_SHARE = 0.25
ROOMY_M = 0.15  # a footprint that is narrower has no room for a second object
VOID_M, VOID_SHARE = 0.1, 0.04  # a stretch this deep with less than this share of the samples parts two objects
_HEADINGS = np.radians(np.arange(0, 180, 5))
_DIRECTIONS = np.column_stack([np.cos(_HEADINGS), np.sin(_HEADINGS)]).astype(np.float32)


@dataclass(frozen=True)
class Extent:
    """Measured from the camera, along `heading` and across it."""

    heading: float
    along: tuple[float, float]
    across: tuple[float, float]
    bottom: float
    top: float

    @property
    def middle(self) -> complex:
        """Seen from above: x + iy."""
        return complex(sum(self.along), sum(self.across)) * cmath.rect(0.5, self.heading)

    @property
    def length_m(self) -> float:
        return max(self.along[1] - self.along[0], self.across[1] - self.across[0])

    @property
    def width_m(self) -> float:
        return min(self.along[1] - self.along[0], self.across[1] - self.across[0])


def visible_extents(samples: Samples, body: Mask) -> list[Extent | None]:
    count = len(body)
    x, y, z, depth_m = (each[INNER].reshape(count, -1) for each in (samples.x, samples.y, samples.z, samples.depth_m))
    body = body[INNER].reshape(count, -1)
    near, far = quantiles(depth_m, body, [0.01, 0.99])
    body = body & (depth_m >= near[:, None]) & (depth_m <= far[:, None])
    seen = body.any(axis=1)
    points = np.stack([x, y, z], axis=1)
    any_one = np.where(seen[:, None], points[np.arange(count), :, body.argmax(axis=1)], np.float32(0))
    points = np.where(body[:, None], points, any_one[..., None])
    reach = _DIRECTIONS @ points[:, :2]
    low, high = reach.min(axis=2), reach.max(axis=2)
    # The least perimeter, not area: two faces of a box fit as small an area along their diagonal.
    quarter = len(_HEADINGS) // 2
    best = (high - low).reshape(count, 2, quarter).sum(axis=1).argmin(axis=1).tolist()
    bottoms, tops = points[:, 2].min(axis=1).tolist(), points[:, 2].max(axis=1).tolist()
    rows = zip(best, low.tolist(), high.tolist(), bottoms, tops, strict=True)
    return [
        Extent(float(_HEADINGS[k]), (lo[k], hi[k]), (lo[k + quarter], hi[k + quarter]), bottom, top) if any_ else None
        for any_, (k, lo, hi, bottom, top) in zip(seen.tolist(), rows, strict=True)
    ]


def may_have_strays(shape: Shape, extent: Extent) -> bool:
    """Chairs, shelves and open cupboards have voids of their own, and so has a bowl."""
    return shape not in (*FURNITURE, Shape.CABINET) and extent.width_m > ROOMY_M * (1 + (shape is Shape.ROUND))


def without_strays(samples: Samples, body: Mask) -> Mask:
    """One box's body, less the other objects that it has taken in."""
    kept = body.copy()
    kept[body] = _main_slab(np.stack([samples.x[body], samples.y[body]]))
    return kept


def without_load(samples: Samples, body: Mask) -> Mask:
    """The bodies of flat things, less what stands on those whose level top is in view."""
    level = body & samples.level
    [top] = quantiles(samples.z, level, [0.8])
    has_top = level.sum(axis=(1, 2)) > TOP_SHARE * body.sum(axis=(1, 2))
    return body & ~(samples.z > np.where(has_top, top + TOP_BAND_M / 2, np.inf)[:, None, None])


def _main_slab(points_xy: Floats) -> Mask:
    """The points that are not cut off by a void before or behind the upright plane that most of them lie near."""
    reach = _DIRECTIONS @ points_xy
    ordered, count = np.sort(reach, axis=1), reach.shape[1]
    half = count // 2
    spans = ordered[:, half:] - ordered[:, : count - half]
    normal, start = np.unravel_index(spans.argmin(), spans.shape)
    values, middle, few = ordered[normal], int(start) + half // 2, math.ceil(VOID_SHARE * count)
    ends = []
    for outwards in (values[middle::-1], values[middle:]):
        inner = outwards[np.maximum(np.arange(len(outwards)) - few, 0)]
        beyond = np.abs(outwards - inner) > VOID_M
        ends.append(outwards[beyond.argmax() - 1] if beyond.any() else outwards[-1])
    return (reach[normal] >= ends[0]) & (reach[normal] <= ends[1])
