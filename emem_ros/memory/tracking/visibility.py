"""The ray test: what the depth image says about the spot of an object that the detector did not report."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats
from emem_ros.memory.tracking.sensor import MIN_RANGE_M, SIGMAS, depth_sigma_m
from emem_ros.model.view import Camera

MIN_SIZE_PX = 10
IN_VIEW, IN_VIEW_IF_CUT = 0.7, 0.5  # the share of a box's outline that has to lie in the image
THIN_M = 0.045  # depth cannot tell a thinner thing from what it lies on
SMALL_M = 0.4
UNSUPPORTED_M = 0.2
SCREEN_M = 0.2  # what lies so far in front of a thing is neither the thing nor what replaced it
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


class Visibility(Enum):
    OUT_OF_VIEW = "out of view, out of range or too small"
    OCCLUDED = "behind something"
    OBSCURED = "partly behind something, or in a hole in the depth"
    OCCUPIED = "something is there"
    UNRESOLVED = "in plain view, but depth could not show the thing if it were there"
    FREE = "free space"


class _Window(NamedTuple):
    """The cells of the depth image around a box."""

    u0: int
    v0: int
    u1: int
    v1: int
    nearest_m: float  # the depth of its nearest corner
    margin_m: float  # for the errors of depth and pose


def ray_test(
    camera: Camera,
    box: Box,
    max_range_m: float,
    replacements: Sequence[Box] = (),
    neighbours: Sequence[Box] = (),
    cut: bool = False,
) -> Visibility:
    """Follows the rays through a box, and counts those that stop short of it, in it, and beyond it.

    `replacements` are other objects that stand on the spot: what lies in them is not this object. `neighbours` stand
    beside it: they may hide it, but are not taken for it. A thing that was found `cut` need not show whole now.
    """
    (window,) = _windows(camera, [box], max_range_m, IN_VIEW_IF_CUT if cut else IN_VIEW)
    if window is None:
        return Visibility.OUT_OF_VIEW
    range_m, margin_m = math.dist(camera.pose.position, box.center), window.margin_m
    center, half = np.array(box.center), np.maximum(box.size, 0.02) / 2
    directions, depth = _rays_in(camera, window)
    eye = np.array(camera.pose.position)

    thin = box.size[2] < THIN_M
    floor = box.bottom + (0.015 if thin else max(0.02, 0.25 * box.size[2]))  # what is lower is its support
    core_low, core_high = center - half * (0.7, 0.7, 1.0 if thin else 0.3), center + half * (0.7, 0.7, 0.9)
    through = np.isfinite(_entry(eye, directions, core_low, core_high))
    if not through.any():  # a thing that is smaller than the depth image's cells
        aim = directions @ (center - eye) / np.linalg.norm(directions, axis=1)
        through = aim == aim.max()

    hits = eye + directions * depth[:, None]
    hole = np.isnan(depth)
    cell_m = range_m * camera.intrinsics.width / camera.depth_m.shape[1] / camera.intrinsics.fx
    raised = hits[:, 2] > floor + (0.6 * cell_m if thin else 0.0)  # min-pooling lifts a slanted surface
    outside_m, noise_m = np.abs(hits - center) - half, margin_m - 2 * camera.pose_sigma_m  # a pose is not off in height
    around = np.maximum(outside_m[:, 0], outside_m[:, 1])
    inside = (around <= margin_m) & (outside_m[:, 2] <= noise_m)
    if ((around <= margin_m) & (hits[:, 2] > box.top + noise_m)).sum() > 0.3 * (inside & raised).sum():
        inside &= around <= noise_m  # what stands beside its spot is taller than it
    if not thin and max(box.size) < SMALL_M:  # even a bowl stops the rays sooner than a wall just behind it
        inside &= np.linalg.norm(hits - eye, axis=1) <= range_m + max(margin_m, 0.02 + 0.35 * max(box.size[:2]))
    replaced = _in_any(hits, replacements, margin_m)
    short = depth < _entry(eye, directions, center - half - noise_m, center + half + noise_m)
    blocked = short & (raised | (hits[:, 2] < box.bottom - THIN_M)) & ~replaced
    taken = inside & raised & ~replaced & ~_in_any(hits, neighbours, 0.015)
    beside = inside & raised & ~replaced & ~taken

    count = through.sum()
    if taken.sum() > (0.3 if thin or max(box.size) < SMALL_M else 0.12) * count:
        return Visibility.OCCUPIED
    hidden, unmeasured = ((blocked | beside) & through).sum() / count, (hole & through).sum() / count
    if hidden > 0.5 * (1 - unmeasured):
        return Visibility.OCCLUDED
    if hidden > 0.25 or hidden + unmeasured > 0.6:
        return Visibility.OBSCURED
    if hidden + unmeasured > 0.25:
        return Visibility.UNRESOLVED
    if thin and max(box.size[:2]) > cell_m:  # with nothing close behind it, depth shows even a thin thing
        beyond = np.linalg.norm(hits - center, axis=1) > math.hypot(*half) + 2 * margin_m + UNSUPPORTED_M
        beyond &= ~short
        if beyond[through].mean() > 0.75:
            return Visibility.FREE
        if inside[through].mean() > 0.8 and beyond[~through].sum() > 0.4 * (~through).sum():
            return Visibility.OCCUPIED
    if thin or max(box.size[:2]) < cell_m / 2:
        return Visibility.UNRESOLVED
    return Visibility.FREE


def at_a_glance(camera: Camera, boxes: Sequence[Box], max_range_m: float) -> list[Visibility | None]:
    """For many boxes at once, what needs no rays: out of view, or far behind something. Else None."""
    verdicts: list[Visibility | None] = []
    for window in _windows(camera, boxes, max_range_m, IN_VIEW_IF_CUT):
        if window is None:
            verdicts.append(Visibility.OUT_OF_VIEW)
            continue
        depth = camera.depth_m[window.v0 : window.v1, window.u0 : window.u1]
        middle_m = float(depth[depth.shape[0] // 2, depth.shape[1] // 2])
        is_screened = math.isfinite(middle_m) and not (depth >= window.nearest_m - 2 * window.margin_m - SCREEN_M).any()
        verdicts.append(Visibility.OCCLUDED if is_screened else None)
    return verdicts


def outlines(camera: Camera, boxes: Sequence[Box]) -> tuple[Floats, Floats, Floats]:
    """Each box's least and greatest pixel, and the depth of its nearest corner."""
    centers, sizes = np.array([(box.center, box.size) for box in boxes]).reshape(-1, 2, 3).swapaxes(0, 1)
    corners = camera.pose.unapply(centers[:, None] + _CORNERS * sizes[:, None])
    pixels = camera.intrinsics.project(corners)
    return pixels.min(axis=1), pixels.max(axis=1), corners[..., 2].min(axis=1)


def _windows(camera: Camera, boxes: Sequence[Box], max_range_m: float, least_share: float) -> list[_Window | None]:
    """None for a box that is out of range, too small, or cut by the image's edge."""
    local = camera.pose.unapply([box.center for box in boxes])
    range_m = np.sqrt((local**2).sum(axis=1))
    margin_m = 0.01 + SIGMAS * depth_sigma_m(range_m) + 2 * camera.pose_sigma_m
    lens, (rows, columns) = camera.intrinsics, camera.depth_m.shape
    image, (low, high, nearest_m) = np.array((lens.width, lens.height)), outlines(camera, boxes)
    whole, shown = high - low, np.maximum(0, np.minimum(high, image) - np.maximum(low, 0))
    fit = (range_m >= MIN_RANGE_M) & (range_m <= max_range_m) & (nearest_m >= 0.1)
    fit &= (whole.max(axis=1) >= MIN_SIZE_PX * lens.width / 640) & (
        shown.prod(axis=1) >= least_share * whole.prod(axis=1)
    )
    pad, scale = (margin_m * lens.fx / np.maximum(0.1, local[:, 2]))[:, None], (columns, rows) / image
    starts = np.maximum(0, (low - pad) * scale).astype(int)
    ends = np.minimum((columns, rows), (high + pad) * scale + 1).astype(int)
    fit &= (starts < ends).all(axis=1)
    measures = zip(starts.tolist(), ends.tolist(), nearest_m.tolist(), margin_m.tolist(), fit.tolist(), strict=True)
    return [
        _Window._make((*start, *end, near, margin)) if fits else None for start, end, near, margin, fits in measures
    ]


def _rays_in(camera: Camera, window: _Window) -> tuple[Floats, Floats]:
    """Directions in the map, scaled to unit depth, and measured depths, of a window's cells."""
    (u0, v0, u1, v1), (rows, columns), lens = window[:4], camera.depth_m.shape, camera.intrinsics
    step = max(1, int(math.sqrt((u1 - u0) * (v1 - v0) / 900)))
    v, u = np.mgrid[v0:v1:step, u0:u1:step].reshape(2, -1)
    return lens.resized(columns, rows).unproject(u, v, 1.0) @ camera.pose.rotation.T, camera.depth_m[v, u]


def _entry(eye: Floats, directions: Floats, low: Floats, high: Floats) -> Floats:
    """The depth at which each ray enters a box along the map's axes; NaN where it passes by."""
    safe = np.where(directions == 0, 1e-12, directions)
    a, b = (low - eye) / safe, (high - eye) / safe
    enters, leaves = np.minimum(a, b).max(axis=1), np.maximum(a, b).min(axis=1)
    return np.where(enters <= leaves, enters, np.nan)


def _in_any(points: Floats, boxes: Sequence[Box], margin_m: float) -> np.ndarray:
    within = np.zeros(len(points), bool)
    for box in boxes:
        within |= (np.abs(points - box.center) <= np.divide(box.size, 2) + margin_m).all(axis=1)
    return within


def sees(camera: Camera, points: Floats, max_range_m: float, slack_m: float) -> np.ndarray:
    """Which points of the map are in the image, in range, and not behind something or in a hole."""
    seen: np.ndarray = beyond_m(camera, points, max_range_m) >= -slack_m
    return seen


def beyond_m(camera: Camera, points: Floats, max_range_m: float) -> Floats:
    """How far behind each point of the map the depth image has a surface; NaN where it does not show that point."""
    local = camera.pose.unapply(points)
    rows, columns = camera.depth_m.shape
    u, v = np.rint(camera.intrinsics.resized(columns, rows).project(local)).T
    framed = (u >= 0) & (u < columns) & (v >= 0) & (v < rows) & (local[:, 2] > 0.1)
    framed &= np.linalg.norm(local, axis=1) <= max_range_m
    depth = camera.depth_m[np.where(framed, v, 0).astype(int), np.where(framed, u, 0).astype(int)]
    return np.where(framed, depth - local[:, 2], np.nan)
