"""From boxes in the image to boxes in the map: around the whole object, not just the side that the camera sees."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Vec3, vec3
from emem_ros.model.catalog import FURNITURE, ObjectClass, Shape
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.lifting.contact import on_support
from emem_ros.perception.lifting.contrast import shows_nothing
from emem_ros.perception.lifting.extents import (
    DEPTH_OVER_WIDTH,
    THINNEST_M,
    TOP_BAND_M,
    Extent,
    may_have_strays,
    visible_extents,
    without_load,
    without_strays,
)
from emem_ros.perception.lifting.occlusion import explain_away
from emem_ros.perception.lifting.planes import FLOOR_BELOW_M
from emem_ros.perception.lifting.rows import split_rows
from emem_ros.perception.lifting.samples import GRID, INNER, Samples, sample_boxes
from emem_ros.perception.lifting.segment import Segments, segment
from emem_ros.perception.lifting.tables import table_top

EDGE_SHARE = 0.008  # a box this near to the image's edge is cut by it
CLIPPED_CORNER = 0.6  # a table's top that is cut along less of its own span in the image still shows its outline
IN_FRONT_M = 0.08
TALLEST_LEG_M = 1.2
USUAL_TABLE_HEIGHT_M = 0.75
TOP_SEEN_SLOPE = 0.15  # looking down on a top more steeply than this shows how deep the thing is


@dataclass(frozen=True, eq=False)
class Lifted:
    boxes: list[Box | None]  # in the map, the longer side first; None where the depth gives no position
    partial: list[bool]  # only a part of the object was measured
    flush: list[bool]  # it is a patch of a larger surface
    empty: list[bool]  # nothing in the box differs from what is around it
    in_row: Set[int]
    classes: Sequence[ObjectClass]
    samples: Samples
    body: Mask  # the samples that are each object's own


def lift(frame: Frame, found: Sequence[Box2D], classes: Sequence[ObjectClass], floor: float | None) -> Lifted:
    """`found` is not empty, and each box overlaps the image. `floor` is its height in the map, if that is known."""
    shapes = [each.shape for each in classes]
    floor_z = math.nan if floor is None else floor - frame.pose.position[2]
    samples = sample_boxes(frame, found)
    is_furniture = np.array([shape in FURNITURE for shape in shapes])
    segments = segment(frame, samples, is_furniture, floor_z)
    hidden = explain_away(frame, samples, segments, is_furniture, floor_z)
    empty = shows_nothing(frame, samples, segments)
    extents = _extents(frame, samples, segments.body, shapes, floor_z)
    cut = _is_cut(frame, samples, segments.body, shapes, extents)
    partial = (hidden | cut | _is_partial(samples, segments)).tolist()
    in_row = split_rows(frame, samples, segments.body, extents, classes)
    boxes, flush = [], segments.flush.tolist()
    for i, (kind, extent, planes_z) in enumerate(zip(classes, extents, segments.planes_z.T.tolist(), strict=True)):
        box, shape = None, kind.shape
        if i in in_row:
            box = _behind_face(in_row[i], kind, _foot(in_row[i], shape, planes_z, floor_z))
        elif extent is None or (flush[i] and shape is Shape.ROUND):  # too thin, clear or dark for the depth camera
            box = on_support(frame, samples, segments, i, kind)
        if box is None and extent is not None:
            shape = Shape.PANEL if flush[i] and shape not in FURNITURE else shape
            box = _completed(extent, shape, kind.aspect, _foot(extent, shape, planes_z, floor_z))
        boxes.append(box and Box(vec3(map(operator.add, box.center, frame.pose.position)), box.size, box.yaw))
    return Lifted(boxes, partial, flush, empty, in_row.keys(), classes, samples, segments.body)


def _extents(frame: Frame, samples: Samples, body: Mask, shapes: list[Shape], floor_z: float) -> list[Extent | None]:
    """Takes the strays out of `body` as it goes."""
    tops = {}
    for i in (i for i, shape in enumerate(shapes) if shape is Shape.TABLE):
        if top := table_top(frame, samples[i : i + 1], body[i : i + 1], floor_z):
            body[i], tops[i] = top.body, top
    if flat := [i for i, shape in enumerate(shapes) if shape is Shape.FLAT]:
        body[flat] = without_load(samples[flat], body[flat])
    extents = visible_extents(samples, body)
    for i, (shape, extent) in enumerate(zip(shapes, extents, strict=True)):
        if (top := tops.get(i)) and (extent := top.extent or extent):
            extents[i] = replace(extent, bottom=min(extent.bottom, top.z), top=top.z)
        elif extent is not None and may_have_strays(shape, extent):
            one = np.s_[i : i + 1]
            kept = without_strays(samples[one], body[one])
            if kept.sum() < body[i].sum():
                body[one], extents[one] = kept, visible_extents(samples[one], kept)
    return extents


def _is_partial(samples: Samples, segments: Segments) -> Mask:
    """Whether a whole side of the box has no depth, as on a depth camera's blind border, or ends behind something."""
    depth_m, body = samples.depth_m, segments.body
    seen = np.isfinite(depth_m[INNER])
    blind = _by_side(seen, _OUTER_QUARTERS).min(axis=1) < 0.3 * seen.mean(axis=(1, 2))
    nearest = np.where(body, depth_m, np.inf).min(axis=(1, 2), keepdims=True)
    in_front = (depth_m < nearest - IN_FRONT_M) & ~samples.level & ~segments.on_plane.any(axis=0)
    covered = _by_side(in_front[:, 1:-1, 1:-1], _JUST_OUTSIDE).max(axis=1) > 0.7
    covered |= np.count_nonzero(in_front[INNER], axis=(1, 2)) > GRID**2 / 3
    return (blind | covered) & body.any(axis=(1, 2))


def _is_cut(frame: Frame, samples: Samples, body: Mask, shapes: list[Shape], extents: list[Extent | None]) -> Mask:
    """By the image's edge. A table whose top is all in view is whole, since the floor gives the rest."""
    lens = frame.intrinsics
    margins = np.abs(samples.boxes_px - (0, 0, lens.width, lens.height))
    at_edge = margins < max(1.0, EDGE_SHARE * max(lens.width, lens.height))
    for i, (shape, extent) in enumerate(zip(shapes, extents, strict=True)):
        if shape is Shape.TABLE and extent is not None and _is_top_alone(extent):
            top = body[INNER][i]
            spans = np.tile([top.any(axis=1).sum(), top.any(axis=0).sum()], 2)
            if spans.max() > GRID / 2:  # a top is its table's widest part, so less is a scrap of it, or a bit of a leg
                at_edge[i] &= np.sum([top[:, 0], top[0], top[:, -1], top[-1]], axis=1) > CLIPPED_CORNER * spans
    return at_edge.any(axis=1)


def _is_top_alone(table: Extent) -> bool:
    return table.top - table.bottom <= 2 * TOP_BAND_M


def _by_side(grid: Mask, strips: Floats) -> Floats:
    """For each box, the share that is true in a strip along each of its four sides."""
    return grid.reshape(len(grid), -1).astype(np.float32) @ strips


def _strips(side: int, width: int) -> Floats:
    top = np.zeros((side, side), np.float32)
    top[:width] = 1 / (side * width)
    return np.column_stack([np.rot90(top, turns).ravel() for turns in range(4)])


_OUTER_QUARTERS, _JUST_OUTSIDE = _strips(GRID, GRID // 4), _strips(GRID + 2, 1)


def _completed(seen: Extent, shape: Shape, aspect: float | None, bottom: float) -> Box:
    """Adds what the camera cannot see: the far side."""
    heading, (long, short) = seen.heading, (seen.along, seen.across)
    if long[1] - long[0] < short[1] - short[0]:
        heading, long, short = heading + math.pi / 2, short, (-long[1], -long[0])
    length, width = long[1] - long[0], short[1] - short[0]
    along, across = sum(long) / 2, sum(short) / 2

    height = seen.top - bottom

    top_seen = -seen.top > TOP_SEEN_SLOPE * math.hypot(along, across)
    faces_camera = abs(across) > 0.5 * abs(along)
    full_width = width
    if shape is Shape.ROUND:
        full_width = length if faces_camera else width
    elif faces_camera and aspect and width < 0.25 * length and _is_edge_on(shape, length, height):
        full_width = max(width, aspect * max(length, height))
    elif faces_camera and not top_seen and width < 0.55 * length:
        full_width = max(width, DEPTH_OVER_WIDTH.get(shape, 0.0) * min(length, height, 0.8))
    across += math.copysign((full_width - width) / 2, across)

    margin = GRID / (GRID - 1)  # the outer samples lie half a step inside the box
    return _upright_box(heading, (along, across, bottom + height / 2), (length * margin, full_width * margin, height))


def _upright_box(heading: float, center: Vec3, size: Vec3) -> Box:
    """From a centre and a size along `heading`, across it and up. The longer side comes first."""
    cos, sin, (along, across, z) = math.cos(heading), math.sin(heading), center
    yaw = math.remainder(heading + (math.pi / 2 if size[1] > size[0] else 0.0), math.pi)
    sides = max(*size[:2], THINNEST_M), max(min(size[:2]), THINNEST_M), max(size[2], THINNEST_M)
    return Box((along * cos - across * sin, along * sin + across * cos, z), sides, yaw)


def _is_edge_on(shape: Shape, length: float, height: float) -> bool:
    """A flat thing has little behind its broad face, and much behind its edge."""
    return shape in FURNITURE or min(length, height) < 0.4 * max(length, height)


def _behind_face(seen: Extent, kind: ObjectClass, bottom: float) -> Box:
    """A thing in a row, whose neighbours hide how deep it is."""
    width, height = seen.along[1] - seen.along[0], seen.top - bottom
    usual = (kind.aspect or 0.0) * max(width, height)
    depth = usual if _is_edge_on(kind.shape, width, height) else seen.across[1] - seen.across[0]
    center = sum(seen.along) / 2, seen.across[0] + depth / 2, bottom + height / 2
    return _upright_box(seen.heading, center, (width, depth, height))


def _foot(seen: Extent, shape: Shape, planes_z: list[float], floor_z: float) -> float:
    """The height that it stands at: on a plane that was seen around it, or on the floor."""
    if shape not in FURNITURE:
        largest_gap = max(0.03, 0.35 * (seen.top - seen.bottom))
        return min(seen.bottom, max((z for z in planes_z if -0.02 < seen.bottom - z < largest_gap), default=math.inf))
    top_alone = shape is Shape.TABLE and _is_top_alone(seen)
    if top_alone and math.isnan(floor_z) and not any(z < seen.bottom for z in planes_z):
        return seen.top - USUAL_TABLE_HEIGHT_M
    floors = [*planes_z, floor_z] if top_alone or seen.bottom - floor_z < FLOOR_BELOW_M else planes_z
    return min([seen.bottom, *(z for z in floors if seen.bottom - z < TALLEST_LEG_M)])
