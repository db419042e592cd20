"""What stands on a table, or is pushed under it, touches it in the depth image. The top alone gives its outline."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.lifting.extents import TOP_BAND_M, Extent, visible_extents
from emem_ros.perception.lifting.planes import FLOOR_BELOW_M
from emem_ros.perception.lifting.samples import GRID, SLOPE_BASE_RAD, Samples, sample_boxes

FEWEST_ON_TOP, PLENTY_ON_TOP = 3, 35  # samples
FEWEST_CLOSE_UP = 12
EDGE_M = 0.1  # samples this near to a top's edge need not test as level


@dataclass(frozen=True, eq=False)
class Top:
    z: float
    body: Mask
    extent: Extent | None = None  # where the box's own samples are too few to give it


def table_top(frame: Frame, samples: Samples, body: Mask, floor_z: float) -> Top | None:
    """For one box. None where no top is in view."""
    raised = samples.level & ~(samples.z - floor_z < FLOOR_BELOW_M)
    if (top := _height(samples.z[body & raised], PLENTY_ON_TOP, share=1.0)) is not None:
        in_band = body & (np.abs(samples.z - top) < TOP_BAND_M)
        if np.count_nonzero(body & (samples.z > top - TOP_BAND_M) & ~samples.level) < 2 * in_band.sum():
            return Top(top, in_band)
    # It is seen at a slant, or over chairs, whose backs may well have been taken for the body.
    raised &= samples.own & _within_reach(frame, samples, body, samples.depth_m)
    if (top := _height(samples.z[raised], FEWEST_ON_TOP, share=0.4)) is None:
        return None
    on_top = raised & (np.abs(samples.z - top) < TOP_BAND_M)
    extent = _from_close_up(frame, samples, on_top, top)
    return None if extent is None else Top(top, on_top, extent)


def _height(heights: Floats, fewest: int, share: float) -> float | None:
    """The highest level that has at least `share` as many samples as the commonest. Seats are lower."""
    heights = np.sort(heights)
    within = np.searchsorted(heights, heights + TOP_BAND_M) - np.arange(len(heights))
    if not len(heights) or within.max() < fewest:
        return None
    start = np.flatnonzero(within >= max(fewest, share * within.max()))[-1]
    band = heights[np.abs(heights - heights[start + within[start] // 2]) < TOP_BAND_M / 2]
    return float(band[len(band) // 2])


def _within_reach(frame: Frame, samples: Samples, body: Mask, depth_m: Floats) -> Mask:
    """Which depths are no further from the body than the box is wide: other furniture may be as high."""
    if not body.any():
        return body
    (x0, y0, x1, y1), lens = samples.boxes_px[0], frame.intrinsics
    middle_m = samples.depth_m[body].mean()
    return np.abs(depth_m - middle_m) < middle_m * max((x1 - x0) / lens.fx, (y1 - y0) / lens.fy)


def _from_close_up(frame: Frame, samples: Samples, on_top: Mask, top: float) -> Extent | None:
    """Spends a whole new grid on the strip of the box that shows the top."""
    axis = int(abs(frame.pose.rotation[2, 1]) > abs(frame.pose.rotation[2, 0]))  # the image's more upright one
    pixels, strip = np.broadcast_to((samples.u, samples.v)[axis], on_top.shape)[on_top], samples.boxes_px[0].copy()
    start, end = strip[axis::2]
    margin = 2 * (end - start) / GRID
    strip[axis::2] = max(start, pixels.min() - margin), min(end, pixels.max() + margin)
    close = sample_boxes(frame, [Box2D("", tuple(strip))])
    in_band = close.own & (np.abs(close.z - top) < TOP_BAND_M)
    in_band &= _within_reach(frame, samples, on_top, close.depth_m)
    if np.count_nonzero(in_band & close.level) < FEWEST_CLOSE_UP:
        return None
    [level] = visible_extents(close, in_band & close.level)
    if level is None:
        return None
    slant_m = min(0.3, SLOPE_BASE_RAD * abs(level.middle) ** 2 / max(-top, 0.01))  # the level test misses the far edge
    cos, sin = math.cos(level.heading), math.sin(level.heading)
    for values, (low, high) in (
        (close.x * cos + close.y * sin, level.along),
        (close.y * cos - close.x * sin, level.across),
    ):
        in_band &= (values > low - EDGE_M - slant_m * (high < 0)) & (values < high + EDGE_M + slant_m * (low > 0))
    return visible_extents(close, in_band)[0]
