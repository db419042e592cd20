"""Where a camera was when it took a frame, from TF as real robots publish it."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose
from emem_ros.geometry.transforms import TransformBuffer, TransformError, TransformNotYet, TransformTooOld, is_odometry
from emem_ros.perception.camera.axes import OPTICAL_IN_BODY, facing_forward, looks_like_a_body_frame
from emem_ros.perception.settings import CameraSettings

HOLD_S = 0.05  # once the wait is over, a transform this much too old will do
TURN_WINDOW_S = 0.1


class Base(NamedTuple):
    frame: str
    camera_up_m: float


class Placement(NamedTuple):
    pose: Pose  # the colour camera's optical frame in the map
    pose_depth_in_color: Pose
    turn_rate_rad_s: float
    odom: Pose | None  # in the map
    base: Base | None  # of a robot that moves


class CameraLocator:
    def __init__(self, settings: CameraSettings, transforms: TransformBuffer) -> None:
        self.warnings: dict[str, str | None] = {}  # by topic, None where all is well again
        self._settings = settings
        self._transforms = transforms
        self._body_frames: set[str] = set()
        self._has_looked_ahead = False

    def locate(self, frame: str, depth_frame: str, t: float, *, is_cloud: bool, overdue: bool) -> Placement:
        """Raises `TransformError` if TF does not say, or not yet."""
        map_frame, hold_s = self._settings.map_frame.lstrip("/"), HOLD_S if overdue else 0.0
        above = self._transforms.ancestry(frame)
        self._check_publishers({*above, *self._transforms.ancestry(depth_frame)})
        # A loop closure moves the map's child, if that is odometry, and not the robot.
        odom_frame = next((low for low, high in pairwise(above[1:]) if high == map_frame and is_odometry(low)), None)
        pose = self._transforms.lookup(odom_frame or map_frame, frame, t, hold_s=hold_s)
        odom = self._correction(odom_frame, t, overdue) if odom_frame else None
        pose = odom @ pose if odom else pose
        base = self._base(above, pose, t, hold_s)
        offset = self._transforms.lookup(frame, depth_frame, t, hold_s=hold_s)
        if self._is_body_frame(frame, pose):
            pose, offset = pose @ OPTICAL_IN_BODY, OPTICAL_IN_BODY.inverse() @ offset
        if (depth_pose := offset if is_cloud else facing_forward(offset)) is None:
            raise InputError(
                f"by TF, the depth image's frame {depth_frame!r} looks another way than the colour image's {frame!r}: "
                "name the topics of one camera, mend its transforms, or set camera_frame if the depth is aligned"
            )
        turn_rate = self._turn_rate(odom_frame or map_frame, frame, t, hold_s)
        return Placement(pose, depth_pose, turn_rate, odom, base)

    def _correction(self, odom_frame: str, t: float, overdue: bool) -> Pose:
        """It is waited for only if it is about to come: SLAM stamps it with the last scan that it has finished with."""
        settings = self._settings
        try:
            return self._transforms.lookup(settings.map_frame, odom_frame, t, correction_hold_s=0.0)
        except TransformNotYet as error:
            if not overdue and error.ahead_s < settings.transform_wait_s:
                raise
            if error.ahead_s > settings.localization_hold_s:
                raise InputError(
                    f"{error}, where localization_hold_s allows {settings.localization_hold_s:g}: localisation has "
                    "stopped, or the clocks differ (use chrony, and give every node the same use_sim_time)"
                ) from error
            return self._transforms.lookup(settings.map_frame, odom_frame)

    def _base(self, above: list[str], pose: Pose, t: float, hold_s: float) -> Base | None:
        base = next((frame for frame in reversed(above[1:-1]) if "base" in frame), None)
        if base is None or self._transforms.latest_time(above[-1], base) is None:  # an arm may stand on a table
            return None
        base_in_map = pose @ self._transforms.lookup(above[0], base, t, hold_s=hold_s)
        return Base(base, pose.position[2] - base_in_map.position[2])

    def _turn_rate(self, fixed_frame: str, frame: str, t: float, hold_s: float) -> float:
        try:
            now, before = (
                self._transforms.lookup(fixed_frame, frame, at, hold_s=hold_s) for at in (t, t - TURN_WINDOW_S)
            )
        except TransformError:
            return 0.0
        return now.angle_to(before) / TURN_WINDOW_S

    def _is_body_frame(self, frame: str, pose: Pose) -> bool:
        """Gazebo stamps images with an x-forward frame."""
        if self._settings.camera_axes != "auto":
            return self._settings.camera_axes == "body"
        if "optical" in frame:
            self._has_looked_ahead |= not looks_like_a_body_frame(pose)
            self.warnings["axes"] = None
            if not self._has_looked_ahead:
                self.warnings["axes"] = (
                    f"by TF, {frame!r} lies on its side and looks at the ceiling. "
                    "If its x axis points forward, in spite of its name, set camera_axes to body"
                )
        elif frame not in self._body_frames and (looks_like_a_body_frame(pose) or self._has_optical_child(frame)):
            self._body_frames.add(frame)
        return frame in self._body_frames

    def _has_optical_child(self, frame: str) -> bool:
        return any(
            self._transforms.lookup(frame, child).angle_to(OPTICAL_IN_BODY) < 0.1
            for child in self._transforms.frames
            if "optical" in child and frame in self._transforms.ancestry(child)[1:3]
        )

    def _check_publishers(self, frames: set[str]) -> None:
        for frame in frames:
            if conflict := self._transforms.conflict(frame):
                self.warnings[f"publishers of {frame}"] = (
                    f"{conflict}, so objects may be misplaced. Give each camera frames of its own (a RealSense's "
                    "camera_name), and each frame one publisher (a ZED's publish_tf:=false)"
                )


def advice_on(error: Exception) -> str:
    if isinstance(error, TransformNotYet | TransformTooOld):
        return (
            f"{error} for the image. If that lasts, its publisher has stopped or the clocks differ: "
            "synchronise the computers (chrony), and give every node the same use_sim_time"
        )
    if isinstance(error, TransformError):
        return f"{error}. Are localisation and robot_state_publisher running? Check map_frame and camera_frame"
    return str(error)
