"""Like things that stand side by side and touch, as books do. Depth shows one surface, so their boxes must part them.

Seen from aside, a box takes in some of its neighbours: the object's top and side stretch it one way. Its other edge is
the edge of the object's own face. So each object reaches from that edge of its box to the same edge of the next.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.catalog import ObjectClass
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.lifting.extents import Extent
from emem_ros.perception.lifting.samples import Samples, quantiles

FEWEST_IN_ROW = 3
NARROWEST_M = 0.012  # boxes that start closer together are on one object
OUT_OF_LINE = 0.25  # how far a face may lie off the row's, as a share of its height
_HEADINGS = np.radians(np.arange(-80, 81, 2))


def split_rows(
    frame: Frame, samples: Samples, body: Mask, extents: Sequence[Extent | None], classes: Sequence[ObjectClass]
) -> dict[int, Extent]:
    """The extents of the boxes that stand in rows, each along its row. Takes the neighbours out of `body`."""
    by_class: dict[str, list[int]] = defaultdict(list)
    for i, (extent, kind) in enumerate(zip(extents, classes, strict=True)):
        if extent is not None and kind.aspect:
            by_class[kind.name].append(i)
    parted: dict[int, Extent] = {}
    for alike in by_class.values():
        if len(alike) >= FEWEST_IN_ROW:
            for row in _rows(samples, body, np.array(alike)):
                parted |= _split(frame, samples, body, row)
    return parted


def _rows(samples: Samples, body: Mask, alike: np.ndarray) -> Iterator[np.ndarray]:
    """Chains of boxes that stand at one height, each about its own width from the next."""
    from scipy.sparse.csgraph import connected_components

    own = body[alike]
    bottom, top = quantiles(samples.z[alike], own, [0.0, 1.0])
    spot = quantiles(samples.x[alike], own, [0.5])[0] + 1j * quantiles(samples.y[alike], own, [0.5])[0]
    height = top - bottom
    shared = np.minimum(top[:, None], top) - np.maximum(bottom[:, None], bottom)
    linked = (shared > 0.6 * np.maximum(height[:, None], height)) & (np.abs(spot[:, None] - spot) < height)
    if linked.sum(axis=1).max() >= FEWEST_IN_ROW:
        count, numbers = connected_components(linked, directed=False)
        yield from (alike[numbers == n] for n in range(count) if (numbers == n).sum() >= FEWEST_IN_ROW)


def _split(frame: Frame, samples: Samples, body: Mask, row: np.ndarray) -> dict[int, Extent]:
    own, z = body[row], samples.z[row]
    points = samples.x[row] + 1j * samples.y[row]
    heading = _heading(points[own & ~samples.level[row]])
    if heading is None:
        return {}
    local = points * np.complex64(np.exp(-1j * heading))  # along the row, and away from the camera
    [front], (bottom, top) = quantiles(local.imag, own, [0.2]), quantiles(z, own, [0.0, 1.0])
    if front.min() <= 0 or np.abs(front - np.median(front)).max() > OUT_OF_LINE * np.median(top - bottom):
        return {}
    low, high = _spans(frame, samples.boxes_px[row], heading, front, np.array([bottom, top]))
    first, last = quantiles(
        local.real, own & (local.imag < (front + OUT_OF_LINE * (top - bottom))[:, None, None]), [0, 1]
    )
    # The camera is at 0 along the row. A box is stretched towards it.
    starts, ends = np.where(low < 0, low, np.inf), np.where(high > 0, high, -np.inf)
    next_start = np.where(starts > low[:, None] + NARROWEST_M, starts, np.inf).min(axis=1)
    last_end = np.where(ends < high[:, None] - NARROWEST_M, ends, -np.inf).max(axis=1)
    low, high = np.maximum(low, last_end), np.minimum(high, next_start)
    step = (last - first) / 20
    low, high = np.maximum(low, first - step), np.minimum(high, last + step)

    inset = 0.15 * (high - low)
    kept = own & (local.real > (low + inset)[:, None, None]) & (local.real < (high - inset)[:, None, None])
    (near, far), (_, top) = quantiles(local.imag, kept, [0.1, 0.99]), quantiles(z, kept, [0.0, 0.99])
    parted = {}
    for k in np.flatnonzero(kept.any(axis=(1, 2))).tolist():
        body[row[k]] = kept[k]
        along, across = (float(low[k]), float(high[k])), (float(near[k]), float(far[k]))
        parted[int(row[k])] = Extent(heading, along, across, float(bottom[k]), float(top[k]))
    return parted


def _heading(points: np.ndarray) -> float | None:
    """The direction of the line that most upright samples lie on, with the camera on its right."""
    if len(points) < 20:
        return None
    points = points[:: len(points) // 300 + 1]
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
