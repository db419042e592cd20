"""The pinhole camera, in the optical frame: x right, y down, z forward. Pixel (0, 0) is centred on u = v = 0."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Floats


@dataclass(frozen=True)
class Intrinsics:
    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int

    def __post_init__(self) -> None:
        finite = all(map(math.isfinite, (self.fx, self.fy, self.cx, self.cy)))
        if not finite or min(self.fx, self.fy, self.width, self.height) <= 0:
            raise InputError(f"intrinsics need finite values, and a positive focal length and image size: {self}")

    def project(self, points_in_camera: ArrayLike) -> Floats:
        """Pixels (u, v), shape (..., 2). Only points with z > 0 give a meaningful one."""
        points = np.asarray(points_in_camera)
        return points[..., :2] / np.maximum(points[..., 2:], 1e-6) * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, u: ArrayLike, v: ArrayLike, depth_m: ArrayLike) -> Floats:
        """Points in the camera frame, shape (..., 3), from pixels and their depth along z."""
        z = np.asarray(depth_m)
        x, y = (np.asarray(u) - self.cx) / self.fx * z, (np.asarray(v) - self.cy) / self.fy * z
        return np.stack(np.broadcast_arrays(x, y, z), axis=-1)

    def resized(self, width: int, height: int) -> Intrinsics:
        sx, sy = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * sx - 0.5, (self.cy + 0.5) * sy - 0.5
        return Intrinsics(self.fx * sx, self.fy * sy, cx, cy, width, height)
