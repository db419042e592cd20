"""One RGB-D frame with its pose: what perception starts from."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emem_ros.common.errors import InputError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose

Rgb = NDArray[np.uint8]  # height x width x 3
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Frame:
    t: float
    depth_m: Floats  # along z; 0, NaN and inf mean no reading
    intrinsics: Intrinsics  # of depth and colour alike
    pose: Pose  # the optical frame in the map
    color: Rgb | None = None
    source: str = ""
    pose_sigma_m: float = 0.0
    pose_sigma_rad: float = 0.0
    turn_rate_rad_s: float = 0.0
    odom: Pose | None = None  # the odometry frame in the map, where there is one

    def __post_init__(self) -> None:
        height, width = self.intrinsics.height, self.intrinsics.width
        if self.depth_m.shape != (height, width):
            raise InputError(f"depth has shape {self.depth_m.shape}, but the intrinsics are for {width}x{height}")
        if self.color is not None and self.color.shape != (height, width, 3):
            raise InputError(f"colour has shape {self.color.shape}, but depth is {width}x{height}")
