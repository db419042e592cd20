"""A coarse set of a frame's surface normals, for questions about the whole scene."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats, Pose
from emem_ros.perception.camera.depth import has_reading
from emem_ros.perception.camera.frame import Frame, Mask

CELLS = 32 * 24
ALIGNED_RAD = math.radians(12)


@dataclass(frozen=True, eq=False)
class Surfaces:
    pose: Pose
    cells: int  # with or without a reading
    points: Floats  # (n, 3), in the optical frame
    normals: Floats  # (n, 3), likewise, towards the camera

    @staticmethod
    def of(frame: Frame) -> Surfaces:
        step = math.ceil(math.sqrt(frame.depth_m.size / CELLS))
        v, u = np.mgrid[step // 2 : frame.intrinsics.height : step, step // 2 : frame.intrinsics.width : step]
        depth_m = frame.depth_m[v, u]
        grid = frame.intrinsics.unproject(u, v, np.where(has_reading(depth_m), depth_m, np.nan))
        points = grid[:-1, :-1]
        normals = np.cross(grid[1:, :-1] - points, grid[:-1, 1:] - points) if points.size else points
        length = np.sqrt((normals**2).sum(axis=2))
        valid = length > 0
        return Surfaces(frame.pose, valid.size, points[valid], normals[valid] / length[valid, None])

    def level(self, pose: Pose) -> Mask:
        """Which face upwards, were the camera turned as `pose` is."""
        return self.normals @ pose.rotation[2] > math.cos(ALIGNED_RAD)

    def upright(self, pose: Pose) -> Mask:
        return np.abs(self.normals @ pose.rotation[2]) < math.sin(ALIGNED_RAD)
