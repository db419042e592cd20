"""Depth from another lens, or from a point cloud, brought onto the colour image's pixels."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose

COARSER = 0.8  # than the points' own spacing, so that no pixel goes without


def resize_depth(depth_m: Floats, width: int, height: int) -> Floats:
    """By the nearest pixel: a blend of two depths is a surface that is not there."""
    if depth_m.shape == (height, width):
        return depth_m
    rows = ((np.arange(height) + 0.5) * depth_m.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * depth_m.shape[1] / width).astype(int)
    return depth_m.take(columns, axis=1).take(rows, axis=0)


def register_depth(depth_m: Floats, depth_lens: Intrinsics, pose_depth_in_color: Pose, lens: Intrinsics) -> Floats:
    """The depth as the colour camera, with `lens`, would have measured it."""
    v, u = np.nonzero(np.isfinite(depth_m))
    points = pose_depth_in_color.apply(depth_lens.unproject(u, v, depth_m[v, u]))
    return _z_buffer(points, lens, depth_lens.fx / lens.fx)


def depth_of_points(points_in_camera: Floats, lens: Intrinsics) -> Floats:
    """A cloud does not say how dense it is: that is counted, in the parts of the image that it covers."""
    pixels, _ = _in_view(points_in_camera, lens)
    if not len(pixels):
        return np.full((lens.height, lens.width), np.nan, np.float32)
    patch_px = math.ceil(4 * math.sqrt(lens.width * lens.height / len(pixels)))  # 16 points each, if evenly spread
    counts = np.bincount(pixels // lens.width // patch_px * lens.width + pixels % lens.width // patch_px)
    return _z_buffer(points_in_camera, lens, math.sqrt(np.median(counts[counts > 0])) / patch_px)


def _z_buffer(points: Floats, lens: Intrinsics, points_per_px: float) -> Floats:
    scale = min(1.0, COARSER * points_per_px)
    coarse = lens.resized(max(1, round(lens.width * scale)), max(1, round(lens.height * scale)))
    nearest = np.full(coarse.height * coarse.width, np.inf, np.float32)
    np.minimum.at(nearest, *_in_view(points, coarse))
    nearest[np.isinf(nearest)] = np.nan
    return resize_depth(nearest.reshape(coarse.height, coarse.width), lens.width, lens.height)


def _in_view(points: Floats, lens: Intrinsics) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """The flat index of the pixel, and the depth, of each point that the image shows."""
    u, v = np.rint(lens.project(points)).T
    visible = (points[:, 2] > 0) & (u >= 0) & (u < lens.width) & (v >= 0) & (v < lens.height)
    return (v * lens.width + u)[visible].astype(np.intp), points[visible, 2].astype(np.float32)
