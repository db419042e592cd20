"""Tells the legs of furniture, which rise from the floor as any thing does, from things to carry."""

from __future__ import annotations

import numpy as np

from emem_ros.model.view import Detection
from emem_ros.perception.camera.depth import has_reading
from emem_ros.perception.camera.frame import Frame

ON_FLOOR_M = 0.1
ABOVE_M = 0.04  # more than the error of a measured height
BEHIND_M = 0.02


def is_leg(frame: Frame, found: Detection, floor: float | None) -> bool:
    """It stands on the floor, and the camera sees no free space above it. On a shelf that would say nothing."""
    if floor is None or found.position is None or found.size is None:
        return False
    (x, y, z), half_m, lens = found.position, found.size[2] / 2, frame.intrinsics
    if z - half_m - floor > ON_FLOOR_M:
        return False
    above = frame.pose.unapply((x, y, z + half_m + ABOVE_M))
    column, row = lens.project(above).round().clip(0, (lens.width - 1, lens.height - 1)).astype(int)
    depth_m = frame.depth_m[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2]
    return bool(np.mean(has_reading(depth_m) & (depth_m < above[2] + BEHIND_M)) > 0.5)
