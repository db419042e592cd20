"""Like things that stand side by side and touch, as books do. Depth shows one surface, so their boxes must part them.

Seen from aside, a box takes in some of its neighbours: the object's top and side stretch it one way. Its other edge is
the edge of the object's own face. So each object reaches from that edge of its box to the same edge of the next.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.catalog import ObjectClass
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.lifting.extents import Extent
from emem_ros.perception.lifting.samples import GRID, INNER, Samples, quantiles

FEWEST_IN_ROW = 3
NARROWEST_M = 0.012  # boxes that start closer together are on one object
STANDING = 0.6  # height over length; lower things lie, and may be piled
FACE_M = 0.02
OUT_OF_LINE = 0.25  # how far a face may lie off the row's, as a share of its height
_HEADINGS = np.radians(np.arange(-80, 81, 2))


def split_rows(
    frame: Frame, samples: Samples, body: Mask, extents: Sequence[Extent | None], classes: Sequence[ObjectClass]
) -> dict[int, Extent]:
    """The extents of the boxes that stand in rows, each along its row. Takes the neighbours out of `body`."""
    by_class: dict[str, dict[int, Extent]] = defaultdict(dict)
    for i, (extent, kind) in enumerate(zip(extents, classes, strict=True)):
        if extent is not None and kind.aspect and extent.top - extent.bottom > STANDING * extent.length_m:
            by_class[kind.name][i] = extent
    parted: dict[int, Extent] = {}
    for alike in by_class.values():
        if len(alike) >= FEWEST_IN_ROW:
            for row in _rows(alike):
                parted |= _split(frame, samples, body, row)
    return parted


def _rows(alike: dict[int, Extent]) -> Iterator[list[int]]:
    """Chains of boxes that stand at one height, each less than its height from the next."""
    bottom, top = np.array([(extent.bottom, extent.top) for extent in alike.values()]).T
    spot, height = np.array([extent.middle for extent in alike.values()]), top - bottom
    shared = np.minimum(top[:, None], top) - np.maximum(bottom[:, None], bottom)
    linked = (shared > 0.6 * np.maximum(height[:, None], height)) & (np.abs(spot[:, None] - spot) < height)
    numbers = np.arange(len(alike))
    while ((spread := np.where(linked, numbers, numbers[:, None]).min(axis=1)) < numbers).any():
        numbers = np.minimum(numbers, spread)
    for number in np.flatnonzero(np.bincount(numbers) >= FEWEST_IN_ROW):
        yield list(itertools.compress(alike, numbers == number))


def _split(frame: Frame, samples: Samples, body: Mask, row: list[int]) -> dict[int, Extent]:
    own, level = body[INNER][row], samples.level[INNER][row]
    x, y, z = (each[INNER][row] for each in (samples.x, samples.y, samples.z))
    heading = _heading(x[own & ~level] + 1j * y[own & ~level])
    if heading is None:
        return {}
    cos, sin = math.cos(heading), math.sin(heading)
    along, across = x * cos + y * sin, y * cos - x * sin  # along the row, and away from the camera
    [front], (bottom, top) = quantiles(across, own, [0.2]), _limits(z, own)
    if not front.min() > 0 or np.ptp(front) > 2 * OUT_OF_LINE * (top - bottom).mean():
        return {}
    # A face that carries on into its neighbours' may have been taken for a wall.
    on_face = (np.abs(across - front[:, None, None]) < FACE_M) & (z >= bottom[:, None, None])
    own |= on_face & samples.own[INNER][row]
    low, high = _spans(frame, samples.boxes_px[row], heading, front, np.array([bottom, top]))
    first, last = _limits(along, own & (across < (front + OUT_OF_LINE * (top - bottom))[:, None, None]))
    # The camera is at 0 along the row. A box is stretched towards it.
    starts, ends = np.where(low < 0, low, np.inf), np.where(high > 0, high, -np.inf)
    next_start = np.where(starts > low[:, None] + NARROWEST_M, starts, np.inf).min(axis=1)
    last_end = np.where(ends < high[:, None] - NARROWEST_M, ends, -np.inf).max(axis=1)
    low, high = np.maximum(low, last_end), np.minimum(high, next_start)
    step = (last - first) / GRID
    low, high = np.maximum(low, first - step), np.minimum(high, last + step)

    inset = 0.15 * (high - low)
    kept = own & (along > (low + inset)[:, None, None]) & (along < (high - inset)[:, None, None])
    (near, far), (_, top) = quantiles(across, kept, [0.1, 0.99]), _limits(z, kept)
    parted = {}
    for k in np.flatnonzero(kept.any(axis=(1, 2))).tolist():
        body[INNER][row[k]] = kept[k]
        footprint = (float(low[k]), float(high[k])), (float(near[k]), float(far[k]))
        parted[row[k]] = Extent(heading, *footprint, float(bottom[k]), float(top[k]))
    return parted


def _limits(values: Floats, chosen: Mask) -> tuple[Floats, Floats]:
    picked = np.where(chosen, values, np.nan).reshape(len(values), -1)
    return np.fmin.reduce(picked, axis=1), np.fmax.reduce(picked, axis=1)


def _heading(points: np.ndarray) -> float | None:
    """The direction of the line that most upright samples lie on, with the camera on its right."""
    if len(points) < 20:
        return None
    points = points[:: len(points) // 150 + 1]
    headings = np.angle(points.mean()) - math.pi / 2 + _HEADINGS
    reach = np.sort((np.exp(-1j * headings)[:, None] * points).imag, axis=1)
    half = len(points) // 2
    return float(headings[(reach[:, half:] - reach[:, : len(points) - half]).min(axis=1).argmin()])


def _spans(frame: Frame, boxes_px: Floats, heading: float, front: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Along the row, the stretch of its face that lies within each box at both of that box's `heights`."""
    lens, cos, sin = frame.intrinsics, math.cos(heading), math.sin(heading)
    along, across, up = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)]) @ frame.pose.rotation  # optical frame
    axis = int(abs(frame.pose.rotation[2, 0]) > abs(frame.pose.rotation[2, 1]))  # the image's more level one
    centre, focal = ((lens.cx, lens.fx), (lens.cy, lens.fy))[axis]
    slopes = (boxes_px[:, [axis, axis + 2]].T[:, None] - 0.5 - centre) / focal
    start = front[:, None] * across + heights[..., None] * up
    with np.errstate(divide="ignore", invalid="ignore"):
        edges = np.sort((slopes * start[..., 2] - start[..., axis]) / (along[axis] - slopes * along[2]), axis=0)
    return edges[0].max(axis=0), edges[1].min(axis=0)
