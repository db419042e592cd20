"""A fixed grid of depth samples over each box, and a ring around it, so that all boxes are lifted in one go."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.depth import has_reading
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.detectors.detector import Box2D

GRID = 20  # samples across a box
RING = 2  # more on each side, outside it
INNER = np.s_[:, RING:-RING, RING:-RING]
RING_SHARE = 0.12  # how far out the ring lies, as a share of the box,
RING_RAD = 0.02  # but further than colour and depth are usually out of register
SLOPE_BASE_RAD = 0.008  # slopes are measured over twice this angle, which evens out the noise
LEVEL_SLOPE = 0.4  # rise per sideways step of the ray: 0 on a table, 1 or more on a wall

_SIDE = GRID + 2 * RING
IS_RING = np.ones((_SIDE, _SIDE), bool)
IS_RING[INNER[1:]] = False
IS_RIM = np.ones((_SIDE, _SIDE), bool)  # the outermost samples
IS_RIM[1:-1, 1:-1] = False


@dataclass(frozen=True, eq=False)
class Samples:
    """Arrays of shape (boxes, rows, columns). Where there is no reading, depth and coordinates are NaN."""

    boxes_px: Floats  # (boxes, 4), clipped to the image
    u: NDArray[np.intp]  # (boxes, 1, columns)
    v: NDArray[np.intp]  # (boxes, rows, 1)
    in_image: Mask
    own: Mask  # in the box, and in its mask if it has one
    depth_m: Floats
    x: Floats  # along the map's axes, from the camera
    y: Floats
    z: Floats
    level: Mask  # on a level surface

    def __getitem__(self, boxes: slice | list[int]) -> Samples:
        return Samples(*(values[boxes] for values in vars(self).values()))


def sample_boxes(frame: Frame, boxes: Sequence[Box2D]) -> Samples:
    lens = frame.intrinsics
    boxes_px = np.clip([found.box for found in boxes], 0.0, [lens.width, lens.height] * 2)
    u = _spread(boxes_px[:, 0], boxes_px[:, 2], RING_RAD * lens.fx)[:, None, :]
    v = _spread(boxes_px[:, 1], boxes_px[:, 3], RING_RAD * lens.fy)[:, :, None]
    in_image = ((u >= 0) & (u < lens.width)) & ((v >= 0) & (v < lens.height))
    u, v = u.clip(0, lens.width - 1), v.clip(0, lens.height - 1)
    depth_m = _depth_at(frame, u, v)
    depth_m[~in_image] = np.nan
    own = np.repeat(~IS_RING[None], len(boxes), axis=0)
    for i, found in enumerate(boxes):
        if found.mask is not None:
            rows, columns = found.mask.shape
            masked = own[i] & found.mask[v[i] * rows // lens.height, u[i] * columns // lens.width]
            if masked.sum() >= GRID:
                own[i] = masked
    x, y, z = (ray(frame, axis, u, v) * depth_m for axis in range(3))
    return Samples(boxes_px, u, v, in_image, own, depth_m, x, y, z, _is_level(frame, u, v, depth_m))


def _spread(low: Floats, high: Floats, least_margin_px: float) -> NDArray[np.intp]:
    low, high = low[:, None], high[:, None]
    outwards = np.maximum(RING_SHARE * (high - low), least_margin_px) * np.arange(1, RING + 1) / RING
    inside = low + (high - low) * (np.arange(GRID) + 0.5) / GRID
    return np.floor(np.hstack([low - outwards[:, ::-1], inside, high + outwards])).astype(np.intp)


def _depth_at(frame: Frame, u: NDArray[np.intp], v: NDArray[np.intp]) -> Floats:
    depth_m = frame.depth_m.take(v * frame.intrinsics.width + u).astype(np.float32, copy=False)
    depth_m[~has_reading(depth_m)] = np.nan
    return depth_m


def ray(frame: Frame, axis: int, u: NDArray[np.intp], v: NDArray[np.intp]) -> Floats:
    """How far each pixel's ray runs along one of the map's axes, per metre of depth."""
    lens, (right, down, forward) = frame.intrinsics, frame.pose.rotation[axis]
    across = ((u - lens.cx) * (right / lens.fx) + forward).astype(np.float32)
    return across + ((v - lens.cy) * (down / lens.fy)).astype(np.float32)


def _is_level(frame: Frame, u: NDArray[np.intp], v: NDArray[np.intp], depth_m: Floats) -> Mask:
    """Compares heights a little above and below each sample, whichever way up the camera is."""
    lens = frame.intrinsics
    up_x, up_y, _ = frame.pose.rotation[2]
    angle, step_px = math.atan2(up_y, up_x), max(1.0, SLOPE_BASE_RAD * lens.fx)
    du, dv = round(step_px * math.cos(angle)), round(step_px * math.sin(angle))
    signs = np.array([1, -1])[:, None, None, None]
    there = (u + signs * du).clip(0, lens.width - 1), (v + signs * dv).clip(0, lens.height - 1)
    above, below = ray(frame, 2, *there) * _depth_at(frame, *there)
    return np.abs(above - below) < depth_m * (LEVEL_SLOPE * 2 * math.hypot(du / lens.fx, dv / lens.fy))


def quantiles(values: Floats, chosen: Mask, shares: Sequence[float]) -> Floats:
    """Per box, the quantiles of the chosen values: shape (shares, boxes), NaN where none is chosen."""
    flat = len(values), math.prod(values.shape[1:])
    ordered = np.where(chosen, values, np.inf).reshape(flat)
    ordered.sort(axis=1)
    last = chosen.reshape(flat).sum(axis=1, dtype=np.int32) - 1
    picked: Floats = ordered[np.arange(len(values)), np.rint(np.multiply.outer(shares, last)).astype(int)]
    picked[:, last < 0] = np.nan
    return picked
