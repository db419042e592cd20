"""Intrinsics from a CameraInfo, and depth brought onto the colour image's pixels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose

OFF_CENTRE = 0.2  # a principal point further out, as a share of the image, was made for another size


def intrinsics_of(info: Any, width: int, height: int, *, rectified: bool = False) -> Intrinsics:
    """The intrinsics of a `width` x `height` image, from a CameraInfo of ROS 1 or 2 that may be for another size."""
    k, p, distortion = (getattr(info, name if hasattr(info, name) else name.upper()) for name in "kpd")
    fx, fy, cx, cy = map(float, (k[0], k[4], k[2], k[5]))
    if p[0] > 0 and (not fx or (rectified and any(distortion))):
        fx, fy, cx, cy = map(float, (p[0], p[5], p[2], p[6]))
    if not (fx > 0 and fy > 0):
        raise InputError("the CameraInfo has no focal length: calibrate the camera")
    lens = Intrinsics(fx, fy, cx, cy, int(info.width) or width, int(info.height) or height)
    if max(abs(cx / lens.width - 0.5), abs(cy / lens.height - 0.5)) > OFF_CENTRE:
        raise InputError(
            f"the CameraInfo's centre ({cx:g}, {cy:g}) does not fit its {lens.width}x{lens.height} image: "
            "its intrinsics were made for another resolution"
        )
    roi = info.roi
    if roi.width and roi.height:
        lens = Intrinsics(fx, fy, cx - roi.x_offset, cy - roi.y_offset, int(roi.width), int(roi.height))
    if not same_shape(lens, width, height):
        raise InputError(
            f"the CameraInfo is for {lens.width}x{lens.height}, which does not scale to the {width}x{height} image: "
            "use the CameraInfo of that image's own stream"
        )
    return lens if (lens.width, lens.height) == (width, height) else lens.resized(width, height)


def same_shape(lens: Intrinsics, width: int, height: int) -> bool:
    return math.isclose(lens.width * height, lens.height * width, rel_tol=0.015)


def same_rays(a: Intrinsics, b: Intrinsics) -> bool:
    """Whether the two differ in resolution only."""
    scaled = b.resized(a.width, a.height)
    return math.dist((a.fx, a.fy, a.cx, a.cy), (scaled.fx, scaled.fy, scaled.cx, scaled.cy)) < 0.004 * a.width


def resize_depth(depth_m: Floats, width: int, height: int) -> Floats:
    """By the nearest pixel: a blend of two depths is a surface that is not there."""
    if depth_m.shape == (height, width):
        return depth_m
    rows = ((np.arange(height) + 0.5) * depth_m.shape[0] / height).astype(int)
    columns = ((np.arange(width) + 0.5) * depth_m.shape[1] / width).astype(int)
    return depth_m.take(columns, axis=1).take(rows, axis=0)


def register_depth(depth_m: Floats, depth_lens: Intrinsics, pose_depth_in_color: Pose, lens: Intrinsics) -> Floats:
    """The depth as the colour camera, with `lens`, would have measured it."""
    scale = min(1.0, 0.8 * depth_lens.fx / lens.fx)  # a little coarser than the depth, so that no pixel goes without
    coarse = lens.resized(max(1, round(lens.width * scale)), max(1, round(lens.height * scale)))
    v, u = np.nonzero(np.isfinite(depth_m))
    points = pose_depth_in_color.apply(depth_lens.unproject(u, v, depth_m[v, u]))
    u, v = np.rint(coarse.project(points)).T
    visible = (points[:, 2] > 0) & (u >= 0) & (u < coarse.width) & (v >= 0) & (v < coarse.height)
    nearest = np.full(coarse.height * coarse.width, np.inf, np.float32)
    np.minimum.at(nearest, (v * coarse.width + u)[visible].astype(int), points[visible, 2].astype(np.float32))
    nearest[np.isinf(nearest)] = np.nan
    return resize_depth(nearest.reshape(coarse.height, coarse.width), lens.width, lens.height)
