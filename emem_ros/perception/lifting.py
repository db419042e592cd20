"""From boxes in the image to boxes in the map: around the whole object, not just the side that the camera sees."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.perception.detector import Box2D
from emem_ros.perception.frame import Frame, Mask
from emem_ros.perception.samples import GRID, INNER, IS_RING, Samples, quantiles, sample_boxes
from emem_ros.perception.segment import Segments, segment
from emem_ros.perception.shapes import Shape, shape_of

THINNEST_M = 0.01
IN_FRONT_M = 0.08
TOP_SEEN_SLOPE = 0.15  # looking down on a top more steeply than this shows how deep the thing is
_HEADINGS = np.radians(np.arange(0, 180, 5))
_DIRECTIONS = np.column_stack([np.cos(_HEADINGS), np.sin(_HEADINGS)]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Lifted:
    boxes: list[Box | None]  # in the map, the longer side first; None where the depth gives no position
    partial: list[bool]  # only a part of the object was measured
    samples: Samples
    body: Mask  # the samples that are each object's own


@dataclass(frozen=True)
class _Extent:
    """The tightest upright box around the visible points, measured from the camera along `heading` and across it."""

    heading: float
    along: tuple[float, float]
    across: tuple[float, float]
    bottom: float
    top: float


def lift(frame: Frame, found: Sequence[Box2D]) -> Lifted:
    """`found` is not empty, and each box overlaps the image."""
    shapes = [shape_of(box.label) for box in found]
    samples = sample_boxes(frame, found)
    segments = segment(frame, samples, np.array([shape is Shape.FURNITURE for shape in shapes]))
    extents = _visible_extents(samples, segments.body)
    boxes = []
    for i, (shape, extent, planes_z) in enumerate(zip(shapes, extents, segments.planes_z.T.tolist(), strict=True)):
        flush = bool(segments.flush[i])
        box = None
        if extent is None or (flush and shape is Shape.ROUND):  # too thin or too clear for the depth camera
            box = _on_support(frame, samples, segments, i, shape)
        if box is None and extent is not None:
            box = _completed(extent, Shape.PANEL if flush and shape is not Shape.FURNITURE else shape, planes_z)
        boxes.append(box and Box(vec3(np.add(box.center, frame.pose.position)), box.size, box.yaw))
    return Lifted(boxes, _is_partial(samples, segments), samples, segments.body)


def _is_partial(samples: Samples, segments: Segments) -> list[bool]:
    """Whether a whole side of the box has no depth, as on a depth camera's blind border, or ends behind something."""
    depth_m, body = samples.depth_m, segments.body
    seen = np.isfinite(depth_m[INNER])
    blind = _by_side(seen, GRID // 4).min(axis=0) < 0.3 * seen.mean(axis=(1, 2))
    nearest = np.where(body, depth_m, np.inf).min(axis=(1, 2), keepdims=True)
    in_front = (depth_m < nearest - IN_FRONT_M) & ~samples.level & ~segments.on_plane.any(axis=0)
    covered = _by_side(in_front[:, 1:-1, 1:-1], 1).max(axis=0) > 0.7
    return ((blind | covered) & body.any(axis=(1, 2))).tolist()


def _by_side(grid: Mask, width: int) -> Floats:
    """The share that is true in a strip along each of the four sides."""
    across = grid.swapaxes(1, 2)
    return np.stack([grid[:, :width], grid[:, -width:], across[:, :width], across[:, -width:]]).mean(axis=(2, 3))


def _visible_extents(samples: Samples, body: Mask) -> list[_Extent | None]:
    count = len(body)
    x, y, z, depth_m = (each[INNER].reshape(count, -1) for each in (samples.x, samples.y, samples.z, samples.depth_m))
    body = body[INNER].reshape(count, -1)
    near, far = quantiles(depth_m, body, [0.01, 0.99])
    body = body & (depth_m >= near[:, None]) & (depth_m <= far[:, None])
    any_one = np.arange(count), body.argmax(axis=1)
    x, y, z = (np.where(body, values, values[any_one][:, None]) for values in (x, y, z))
    reach = _DIRECTIONS @ np.nan_to_num(np.stack([x, y], axis=1))
    low, high = reach.min(axis=2), reach.max(axis=2)
    # The least perimeter, not area: two faces of a box fit as small an area along their diagonal.
    quarter = len(_HEADINGS) // 2
    best = (high - low).reshape(count, 2, quarter).sum(axis=1).argmin(axis=1).tolist()
    rows = zip(best, low.tolist(), high.tolist(), z.min(axis=1).tolist(), z.max(axis=1).tolist(), strict=True)
    return [
        _Extent(float(_HEADINGS[k]), (lo[k], hi[k]), (lo[k + quarter], hi[k + quarter]), bottom, top) if seen else None
        for seen, (k, lo, hi, bottom, top) in zip(body.any(axis=1).tolist(), rows, strict=True)
    ]


def _completed(seen: _Extent, shape: Shape, planes_z: list[float]) -> Box:
    """Adds what the camera cannot see: the far side, and the foot."""
    heading, (long, short) = seen.heading, (seen.along, seen.across)
    if long[1] - long[0] < short[1] - short[0]:
        heading, long, short = heading + math.pi / 2, short, (-long[1], -long[0])
    length, width, bottom = long[1] - long[0], short[1] - short[0], seen.bottom
    along, across = sum(long) / 2, sum(short) / 2

    largest_gap = 1.2 if shape is Shape.FURNITURE else max(0.03, 0.35 * (seen.top - bottom))
    bottom = min(bottom, max((z for z in planes_z if -0.02 < bottom - z < largest_gap), default=bottom))
    height = seen.top - bottom

    top_seen = -seen.top > TOP_SEEN_SLOPE * math.hypot(along, across)
    faces_camera = abs(across) > 0.5 * abs(along)
    full_width = width
    if shape is Shape.ROUND:
        full_width = length if faces_camera else width
    elif faces_camera and not top_seen and width < 0.55 * length:
        full_width = max(width, {Shape.CABINET: 1.0, Shape.OTHER: 0.6}.get(shape, 0.0) * min(length, height, 0.8))
    across += math.copysign((full_width - width) / 2, across)

    cos, sin = math.cos(heading), math.sin(heading)
    center = along * cos - across * sin, along * sin + across * cos, bottom + height / 2
    margin = GRID / (GRID - 1)  # the outer samples lie half a step inside the box
    size = vec3(max(THINNEST_M, side) for side in (length * margin, full_width * margin, height))
    return Box(center, size, math.remainder(heading, math.pi))


def _on_support(frame: Frame, samples: Samples, segments: Segments, i: int, shape: Shape) -> Box | None:
    """Where the box's rays meet the surface under it, for a thing that has no depth of its own."""
    if shape in (Shape.FURNITURE, Shape.CABINET):
        return None
    lens = frame.intrinsics
    u, v = np.broadcast_arrays(samples.u[i], samples.v[i])
    rays = lens.unproject(u, v, 1.0) @ frame.pose.rotation.T
    slopes = rays[..., 2] / np.maximum(np.hypot(rays[..., 0], rays[..., 1]), 1e-6)
    under = IS_RING & samples.in_image[i] & (slopes <= np.median(slopes))
    touching = (segments.on_plane[:, i] & under).sum(axis=(1, 2))
    if touching.max() < max(1, 0.25 * under.sum()):
        return None
    plane_z = float(segments.planes_z[touching.argmax(), i])
    own = samples.own[i]
    lies_flat = shape is Shape.FLAT or (
        shape is not Shape.ROUND and segments.on_plane[:, i, own].any(axis=0).mean() > 0.5
    )
    if lies_flat:
        return _lying(rays[own], plane_z) if slopes[own].max() < -0.03 else None
    if shape not in (Shape.ROUND, Shape.OTHER):
        return None
    return _standing(rays[own], slopes[own], plane_z) if slopes[own].min() < -0.03 else None


def _lying(rays: Floats, plane_z: float) -> Box:
    """Its outline is that of the box in the image, so it says nothing of which way the thing points."""
    footprint = rays[:, :2] * ((plane_z + THINNEST_M / 2) / rays[:, 2:])
    x, y = footprint.mean(axis=0)
    side = math.sqrt(12) * np.linalg.det(np.cov(footprint.T)).clip(0) ** 0.25  # of a square as large
    return Box((float(x), float(y), plane_z + THINNEST_M / 2), vec3(np.maximum((side, side, 0), THINNEST_M)))


def _standing(rays: Floats, slopes: Floats, plane_z: float) -> Box:
    """A cylinder whose near foot is on the lowest ray, and whose top is on the highest."""
    bearings = np.angle((rays[:, 0] + 1j * rays[:, 1]) / complex(*rays[:, :2].mean(axis=0)))
    bearing = math.atan2(rays[:, 1].mean(), rays[:, 0].mean())
    foot_m = plane_z / slopes.min()
    sine = min(0.5, math.sin(np.ptp(bearings) / 2))
    radius = foot_m * sine / (1 - sine)
    top = slopes.max() * (foot_m + 2 * radius if slopes.max() < 0 else foot_m)
    height = max(top - plane_z, THINNEST_M)
    center = (foot_m + radius) * math.cos(bearing), (foot_m + radius) * math.sin(bearing), plane_z + height / 2
    return Box(vec3(center), vec3(np.maximum((2 * radius, 2 * radius, height), THINNEST_M)))
