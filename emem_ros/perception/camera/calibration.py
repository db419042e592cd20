"""A camera's lens from its CameraInfo, and its images as a pinhole camera would have taken them."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emem_ros.common.errors import InputError, unknown
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.frame import Rgb

OFF_CENTRE = 0.2  # a principal point further out, as a share of the image, was made for another size
NEGLIGIBLE_PX = 0.5
RADIAL_TANGENTIAL = ("plumb_bob", "rational_polynomial")
FISHEYE = ("equidistant", "fisheye")


@dataclass(frozen=True)
class Lens:
    raw: Intrinsics  # of the image as it comes, with its distortion
    pinhole: Intrinsics  # of the rectified image: the CameraInfo's P, as in image_proc
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    def rectify_color(self, rgb: Rgb) -> Rgb:
        if (sources := _sources(self)) is None:
            return rgb
        import cv2

        return cv2.remap(rgb, *sources, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def rectify_depth(self, depth_m: Floats) -> Floats:
        """By the nearest pixel: a blend of two depths is a surface that is not there."""
        if (sources := _sources(self)) is None:
            return depth_m
        import cv2

        return cv2.remap(depth_m, *sources, cv2.INTER_NEAREST, borderMode=cv2.BORDER_CONSTANT, borderValue=math.nan)


def is_rectified(topic: str) -> bool:
    """No message says so; by convention the topic's name does."""
    return bool({"rect", "rectified", "undistorted"} & set(re.findall(r"[a-z]+", topic.lower())))


def lens_of(info: Any, width: int, height: int, *, rectified: bool = False) -> Lens:
    """The lens of a `width` x `height` image, from a CameraInfo of ROS 1 or 2 that may be for another size."""
    k, p, d = (tuple(map(float, getattr(info, name if hasattr(info, name) else name.upper()))) for name in "kpd")
    of_k, of_p = (k[0], k[4], k[2], k[5]), (p[0], p[5], p[2], p[6])
    if p[0] > 0 and (rectified or not k[0]):
        pinhole = _fitted(of_p, info, width, height)
        return Lens(pinhole, pinhole)
    raw, model = _fitted(of_k, info, width, height), info.distortion_model.strip().lower() or RADIAL_TANGENTIAL[0]
    if rectified or not (any(d) or (d and model in FISHEYE)):
        return Lens(raw, raw)
    if model not in RADIAL_TANGENTIAL + FISHEYE:
        raise unknown("distortion model in the CameraInfo:", model, RADIAL_TANGENTIAL + FISHEYE)
    if not all(map(math.isfinite, d)):
        raise InputError(f"the CameraInfo's distortion is {list(d)}: calibrate the camera")
    distortion = (*d, *[0.0] * 14)[: 4 if model in FISHEYE else 14]  # OpenCV takes only certain lengths
    lens = Lens(raw, raw, distortion, model in FISHEYE)
    try:
        return replace(lens, pinhole=_fitted(of_p, info, width, height))
    except InputError:  # P is unset, or is that of a stereo pair that squints
        return lens


def same_shape(lens: Intrinsics, width: int, height: int) -> bool:
    return math.isclose(lens.width * height, lens.height * width, rel_tol=0.015)


def same_rays(a: Intrinsics, b: Intrinsics) -> bool:
    """Whether the two differ in resolution only."""
    scaled = b.resized(a.width, a.height)
    return math.dist((a.fx, a.fy, a.cx, a.cy), (scaled.fx, scaled.fy, scaled.cx, scaled.cy)) < 0.004 * a.width


def _fitted(numbers: tuple[float, float, float, float], info: Any, width: int, height: int) -> Intrinsics:
    fx, fy, cx, cy = numbers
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


@lru_cache(maxsize=16)
def _sources(lens: Lens) -> tuple[NDArray[np.float32], NDArray[np.float32]] | None:
    """The column and the row of the raw image that each rectified pixel shows; None where that is its own."""
    if lens.raw == lens.pinhole and not lens.distortion:
        return None
    import cv2

    raw, pinhole = (np.array([[m.fx, 0, m.cx], [0, m.fy, m.cy], [0, 0, 1]]) for m in (lens.raw, lens.pinhole))
    width, height = lens.pinhole.width, lens.pinhole.height
    distortion = np.array(lens.distortion or (0.0,) * 4)
    model = cv2.fisheye if lens.fisheye else cv2
    u, v = model.initUndistortRectifyMap(raw, distortion, np.eye(3), pinhole, (width, height), cv2.CV_32FC1)
    shift_px = max(np.abs(u - np.arange(width)).max(), np.abs(v - np.arange(height)[:, None]).max())
    return (u, v) if shift_px > NEGLIGIBLE_PX else None
