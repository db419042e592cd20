"""The messages of one frame, not yet decoded: most are dropped for a newer one before anyone needs their pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose
from emem_ros.perception.camera.alignment import depth_of_points, register_depth, resize_depth
from emem_ros.perception.camera.calibration import Lens, is_rectified, lens_of, same_rays, same_shape
from emem_ros.perception.camera.decoding import color_of, depth_of, is_cloud, points_of
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.camera.placement import Base
from emem_ros.perception.settings import CameraSettings

IMPLAUSIBLE_M = 100.0  # for the nearest thing in an image
ALIGN_DEPTH = "turn on the driver's depth alignment, or give depth_info_topic so that it can be registered here"


@dataclass(frozen=True, eq=False)
class Capture:
    t: float
    source: str
    color: Any
    depth: Any  # an image, or a point cloud
    info: Any
    depth_info: Any | None
    pose: Pose  # the colour camera's optical frame in the map
    pose_depth_in_color: Pose
    pose_sigmas: tuple[float, float]  # metres, radians
    turn_rate_rad_s: float
    odom: Pose | None  # in the map
    base: Base | None
    settings: CameraSettings

    @property
    def has_one_viewpoint(self) -> bool:
        offset = self.pose_depth_in_color
        return math.hypot(*offset.position) < 0.002 and offset.angle_to(Pose()) < 0.002

    @property
    def has_integer_depth(self) -> bool:
        form = getattr(self.depth, "encoding", getattr(self.depth, "format", ""))
        return not is_cloud(self.depth) and not form.lower().startswith(("32f", "64f"))

    def decode(self) -> Frame:
        """Raises `InputError` for messages that are malformed or do not fit each other."""
        rgb = color_of(self.color)
        lens = lens_of(self.info, rgb.shape[1], rgb.shape[0], rectified=self._is_rectified)
        depth_m = self._from_cloud(lens.pinhole) if is_cloud(self.depth) else self._from_image(lens)
        glimpse = depth_m[::16, ::16]
        if np.any(glimpse > IMPLAUSIBLE_M) and not np.any(glimpse < IMPLAUSIBLE_M):
            raise InputError(
                f"nothing in the depth image is nearer than {IMPLAUSIBLE_M:g} m: "
                "float depth must be in metres, and 16-bit depth in units of depth_scale"
            )
        motion = *self.pose_sigmas, self.turn_rate_rad_s, self.odom
        return Frame(self.t, depth_m, lens.pinhole, self.pose, lens.rectify_color(rgb), self.source, *motion)

    @property
    def _is_rectified(self) -> bool:
        return self.settings.rectified or is_rectified(self.settings.color_topic)

    def _from_cloud(self, lens: Intrinsics) -> Floats:
        points = points_of(self.depth)
        depth_m = depth_of_points(self.pose_depth_in_color.apply(points), lens)
        if len(points) and np.isnan(depth_m).all():
            raise InputError(
                f"no point of the cloud is in the colour camera's view: are its axes those of its frame, "
                f"{self.depth.header.frame_id!r}? Gazebo's have x forward. Use the depth image, if there is one"
            )
        return depth_m

    def _from_image(self, lens: Lens) -> Floats:
        depth_m = depth_of(self.depth, self.settings.depth_scale)
        (height, width), pinhole = depth_m.shape, lens.pinhole
        rectified = is_rectified(self.settings.depth_topic)
        # Some drivers align the depth and go on publishing the raw sensor's CameraInfo.
        if not (self.has_one_viewpoint and (width, height) == (pinhole.width, pinhole.height)):
            if self.depth_info is not None:
                own = lens_of(self.depth_info, width, height, rectified=rectified)
                if not (self.has_one_viewpoint and same_rays(lens.raw, own.raw)):
                    return register_depth(own.rectify_depth(depth_m), own.pinhole, self.pose_depth_in_color, pinhole)
            elif not self.has_one_viewpoint:
                frames = f"{self.depth.header.frame_id!r} and colour in {self.color.header.frame_id!r}"
                raise InputError(f"depth is not aligned with colour (it is in frame {frames}): {ALIGN_DEPTH}")
            elif not same_shape(pinhole, width, height):
                sizes = f"{width}x{height} and colour {pinhole.width}x{pinhole.height}"
                raise InputError(f"depth is not aligned with colour (it is {sizes}): {ALIGN_DEPTH}")
        if rectified:  # as depth_image_proc registers it: to P, whatever the colour image is
            lens = Lens(lens_of(self.info, pinhole.width, pinhole.height, rectified=True).pinhole, pinhole)
        return lens.rectify_depth(resize_depth(depth_m, pinhole.width, pinhole.height))
