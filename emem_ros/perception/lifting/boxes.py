"""From boxes in the image to boxes in the map: around the whole object, not just the side that the camera sees."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.model.catalog import FURNITURE, ObjectClass, Shape
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.lifting.extents import (
    TOP_BAND_M,
    Extent,
    may_have_strays,
    table_top,
    visible_extents,
    without_strays,
)
from emem_ros.perception.lifting.planes import FLOOR_BELOW_M
from emem_ros.perception.lifting.samples import GRID, INNER, IS_RING, Samples, sample_boxes
from emem_ros.perception.lifting.segment import Segments, segment

THINNEST_M = 0.01
IN_FRONT_M = 0.08
TALLEST_LEG_M = 1.2
TOP_SEEN_SLOPE = 0.15  # looking down on a top more steeply than this shows how deep the thing is


@dataclass(frozen=True, eq=False)
class Lifted:
    boxes: list[Box | None]  # in the map, the longer side first; None where the depth gives no position
    partial: list[bool]  # only a part of the object was measured
    samples: Samples
    body: Mask  # the samples that are each object's own


def lift(frame: Frame, found: Sequence[Box2D], classes: Sequence[ObjectClass]) -> Lifted:
    """`found` is not empty, and each box overlaps the image."""
    shapes = [each.shape for each in classes]
    samples = sample_boxes(frame, found)
    segments = segment(frame, samples, np.array([shape in FURNITURE for shape in shapes]))
    extents = _extents(frame, samples, segments.body, shapes)
    boxes, floor_z = [], -frame.pose.position[2]
    for i, (shape, extent, planes_z) in enumerate(zip(shapes, extents, segments.planes_z.T.tolist(), strict=True)):
        flush = bool(segments.flush[i])
        box = None
        if extent is None or (flush and shape is Shape.ROUND):  # too thin or too clear for the depth camera
            box = _on_support(frame, samples, segments, i, shape)
        if box is None and extent is not None:
            box = _completed(extent, Shape.PANEL if flush and shape not in FURNITURE else shape, planes_z, floor_z)
        boxes.append(box and Box(vec3(map(operator.add, box.center, frame.pose.position)), box.size, box.yaw))
    return Lifted(boxes, _is_partial(samples, segments), samples, segments.body)


def _extents(frame: Frame, samples: Samples, body: Mask, shapes: list[Shape]) -> list[Extent | None]:
    """Takes the strays out of `body` as it goes."""
    for i in (i for i, shape in enumerate(shapes) if shape is Shape.TABLE):
        body[i] = table_top(frame, samples[i : i + 1], body[i : i + 1])
    extents = visible_extents(samples, body)
    for i, (shape, extent) in enumerate(zip(shapes, extents, strict=True)):
        if extent is not None and may_have_strays(shape, extent):
            one = np.s_[i : i + 1]
            kept = without_strays(samples[one], body[one])
            if kept.sum() < body[i].sum():
                body[one], extents[one] = kept, visible_extents(samples[one], kept)
    return extents


def _is_partial(samples: Samples, segments: Segments) -> list[bool]:
    """Whether a whole side of the box has no depth, as on a depth camera's blind border, or ends behind something."""
    depth_m, body = samples.depth_m, segments.body
    seen = np.isfinite(depth_m[INNER])
    blind = _by_side(seen, _OUTER_QUARTERS).min(axis=1) < 0.3 * seen.mean(axis=(1, 2))
    nearest = np.where(body, depth_m, np.inf).min(axis=(1, 2), keepdims=True)
    in_front = (depth_m < nearest - IN_FRONT_M) & ~samples.level & ~segments.on_plane.any(axis=0)
    covered = _by_side(in_front[:, 1:-1, 1:-1], _JUST_OUTSIDE).max(axis=1) > 0.7
    return ((blind | covered) & body.any(axis=(1, 2))).tolist()


def _by_side(grid: Mask, strips: Floats) -> Floats:
    """For each box, the share that is true in a strip along each of its four sides."""
    return grid.reshape(len(grid), -1).astype(np.float32) @ strips


def _strips(side: int, width: int) -> Floats:
    top = np.zeros((side, side), np.float32)
    top[:width] = 1 / (side * width)
    return np.column_stack([np.rot90(top, turns).ravel() for turns in range(4)])


_OUTER_QUARTERS, _JUST_OUTSIDE = _strips(GRID, GRID // 4), _strips(GRID + 2, 1)


def _completed(seen: Extent, shape: Shape, planes_z: list[float], floor_z: float) -> Box:
    """Adds what the camera cannot see: the far side, and the foot."""
    heading, (long, short) = seen.heading, (seen.along, seen.across)
    if long[1] - long[0] < short[1] - short[0]:
        heading, long, short = heading + math.pi / 2, short, (-long[1], -long[0])
    length, width, bottom = long[1] - long[0], short[1] - short[0], _foot(seen, shape, planes_z, floor_z)
    along, across = sum(long) / 2, sum(short) / 2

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


def _foot(seen: Extent, shape: Shape, planes_z: list[float], floor_z: float) -> float:
    """The height that it stands at: on a plane that was seen around it, or on the map's floor."""
    if shape not in FURNITURE:
        largest_gap = max(0.03, 0.35 * (seen.top - seen.bottom))
        return min(seen.bottom, max((z for z in planes_z if -0.02 < seen.bottom - z < largest_gap), default=math.inf))
    top_alone = shape is Shape.TABLE and seen.top - seen.bottom <= 2 * TOP_BAND_M
    floors = [*planes_z, floor_z] if top_alone or seen.bottom - floor_z < FLOOR_BELOW_M else planes_z
    return min([seen.bottom, *(z for z in floors if seen.bottom - z < TALLEST_LEG_M)])


def _on_support(frame: Frame, samples: Samples, segments: Segments, i: int, shape: Shape) -> Box | None:
    """Where the box's rays meet the surface under it, for a thing that has no depth of its own."""
    if shape in (*FURNITURE, ObjectClass, Shape.CABINET):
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
