"""The messages of one frame, not yet decoded: most are dropped for a newer one before anyone needs their pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose
from emem_ros.perception.camera.calibration import intrinsics_of, register_depth, resize_depth, same_rays, same_shape
from emem_ros.perception.camera.decoding import color_of, depth_of
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.settings import CameraSettings

IMPLAUSIBLE_M = 100.0  # for the nearest thing in an image
ALIGN_DEPTH = "turn on the driver's depth alignment, or give depth_info_topic so that it can be registered here"


@dataclass(frozen=True, eq=False)
class Capture:
    t: float
    source: str
    color: Any
    depth: Any
    info: Any
    depth_info: Any | None
    pose: Pose  # the colour camera's optical frame in the map
    pose_depth_in_color: Pose
    pose_sigmas: tuple[float, float]  # metres, radians
    turn_rate_rad_s: float
    odom: Pose | None  # in the map
    settings: CameraSettings

    @property
    def has_one_viewpoint(self) -> bool:
        offset = self.pose_depth_in_color
        return math.hypot(*offset.position) < 0.002 and offset.angle_to(Pose()) < 0.002

    def decode(self) -> Frame:
        """Raises `InputError` for messages that are malformed or do not fit each other."""
        rgb, depth_m = color_of(self.color), depth_of(self.depth, self.settings.depth_scale)
        glimpse = depth_m[::16, ::16]
        if np.any(glimpse > IMPLAUSIBLE_M) and not np.any(glimpse < IMPLAUSIBLE_M):
            raise InputError(
                f"nothing in the depth image is nearer than {IMPLAUSIBLE_M:g} m: "
                "float depth must be in metres, and 16-bit depth in units of depth_scale"
            )
        lens = intrinsics_of(self.info, rgb.shape[1], rgb.shape[0], rectified="rect" in self.settings.color_topic)
        depth_m = self._aligned(depth_m, lens)
        motion = *self.pose_sigmas, self.turn_rate_rad_s, self.odom
        return Frame(self.t, depth_m, lens, self.pose, rgb, self.source, *motion)

    def _aligned(self, depth_m: Floats, lens: Intrinsics) -> Floats:
        height, width = depth_m.shape
        if self.has_one_viewpoint and (width, height) == (lens.width, lens.height):
            return depth_m  # some drivers align the depth and go on publishing the raw sensor's CameraInfo
        if self.depth_info is not None:
            depth_lens = intrinsics_of(self.depth_info, width, height, rectified="rect" in self.settings.depth_topic)
            if not (self.has_one_viewpoint and same_rays(lens, depth_lens)):
                return register_depth(depth_m, depth_lens, self.pose_depth_in_color, lens)
        elif not self.has_one_viewpoint:
            frames = f"{self.depth.header.frame_id!r} and colour in {self.color.header.frame_id!r}"
            raise InputError(f"depth is not aligned with colour (it is in frame {frames}): {ALIGN_DEPTH}")
        elif not same_shape(lens, width, height):
            sizes = f"{width}x{height} and colour {lens.width}x{lens.height}"
            raise InputError(f"depth is not aligned with colour (it is {sizes}): {ALIGN_DEPTH}")
        return resize_depth(depth_m, lens.width, lens.height)
