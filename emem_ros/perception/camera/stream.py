"""Assembles frames from one camera's messages, which come late, out of step, or not at all.

A message is anything with the fields of its ROS type, so a node and a bag reader share this. `now` is seconds on any
steady clock: the stream only measures waits with it.
"""

from __future__ import annotations

import math
import zlib
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose
from emem_ros.geometry.transforms import TransformBuffer, TransformError, TransformNotYet, TransformTooOld
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.pairing import Arrival, Pairing
from emem_ros.perception.settings import CameraSettings

OPTICAL_IN_BODY = Pose(orientation=(-0.5, 0.5, -0.5, 0.5))
CAPACITY = 90  # images of each kind, and frames that wait for a transform
JUMP_S = 0.5  # a stamp this far before the last is a jump in time, not a message out of turn
HOLD_S = 0.05  # once the wait is over, a transform this much too old will do
TURN_WINDOW_S = 0.1
UNPAIRED_LIMIT = 10
REMEMBERED_FRAMES = 50_000

Drop = Callable[[str, object], object]  # hears what kind of thing was given up, and why


def stamp_of(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec * 1e-9


def add_transforms(buffer: TransformBuffer, message: Any, *, static: bool = False) -> list[InputError]:
    """Adds a TFMessage's sound transforms, and returns what is wrong with the others."""
    faults = []
    for each in message.transforms:
        p, q = each.transform.translation, each.transform.rotation
        try:
            pose = Pose((p.x, p.y, p.z), (q.x, q.y, q.z, q.w))
            buffer.add(each.header.frame_id, each.child_frame_id, stamp_of(each), pose, static=static)
        except InputError as error:
            faults.append(InputError(f"{each.child_frame_id!r}: {error}"))
    return faults


class CameraStream:
    def __init__(
        self,
        settings: CameraSettings,
        transforms: TransformBuffer,
        drop: Drop,
        namespace: str = "",
    ) -> None:
        self._settings = settings
        self._transforms = transforms
        self._drop = drop
        self._namespace = namespace
        self._pairing = Pairing(settings.pair_within_s, CAPACITY)
        self._waiting: deque[tuple[Arrival, Arrival]] = deque()
        self._newest = {"color": -math.inf, "depth": -math.inf}
        self._unpaired = {"color": 0, "depth": 0}
        self._seen: dict[tuple[float, int], None] = {}
        self._infos: dict[str, Any] = {}
        self._pose_sigmas = 0.0, 0.0
        self._body_frames: set[str] = set()

    def add(self, role: str, message: Any, now: float) -> None:
        """`role` is color, depth, info, depth_info or localization."""
        if role == "localization":
            variances = [float(message.pose.covariance[i]) for i in (0, 7, 35)]  # of x, y and yaw
            if all(0 <= variance < math.inf for variance in variances):
                self._pose_sigmas = math.sqrt(max(variances[:2])), math.sqrt(variances[2])
            else:
                self._drop("localization", f"its variances are {variances}")
        elif role in self._newest:
            self._add_image(role, Arrival(stamp_of(message), now, message))
        else:
            self._infos[role] = message  # the latest serves: not every driver stamps it in step with the images

    def captures(self, now: float) -> list[Capture]:
        """The frames that have become complete, oldest first. An infinite `now` ends all waiting."""
        for pair in self._pairing.pairs(now):
            self._unpaired = dict.fromkeys(self._unpaired, 0)
            self._waiting.append(pair)
        if min(self._unpaired.values()) >= UNPAIRED_LIMIT:
            self._unpaired = dict.fromkeys(self._unpaired, 0)
            self._drop("images", self._why_unpaired())
        ready = []
        while self._waiting:
            color, depth = self._waiting[0]
            overdue = now - max(color.arrived, depth.arrived) >= self._settings.transform_wait_s
            overdue |= len(self._waiting) > CAPACITY
            try:
                capture = self._capture(color, depth, HOLD_S if overdue else 0.0)
                if self._is_new(depth):
                    ready.append(capture)
            except (TransformError, InputError) as error:
                if not overdue and not isinstance(error, TransformTooOld):
                    break
                self._drop("frames", advice_on(error))
            self._waiting.popleft()
        return ready

    def _add_image(self, role: str, image: Arrival) -> None:
        queue = self._pairing.colors if role == "color" else self._pairing.depths
        if image.t < self._newest[role] - JUMP_S:
            queue.clear()
            if role == "depth":
                self._waiting.clear()
                self._transforms.rewind(image.t + JUMP_S)
        elif image.t < self._newest[role]:
            return
        self._newest[role] = image.t
        self._unpaired[role] += 1
        queue.append(image)

    def _is_new(self, depth: Arrival) -> bool:
        """A looping bag shows the same frames again, and they are not new witnesses."""
        data = memoryview(depth.message.data)
        key = depth.t, zlib.crc32(data[len(data) // 2 :][:16384])
        if key in self._seen:
            self._drop("repeats", f"the frame at {depth.t:.3f} came before; is a bag looping, or are the stamps stuck?")
            return False
        self._seen[key] = None
        if len(self._seen) > REMEMBERED_FRAMES:
            del self._seen[next(iter(self._seen))]
        return True

    def _capture(self, color: Arrival, depth: Arrival, hold_s: float) -> Capture:
        settings, t = self._settings, depth.t
        if "info" not in self._infos:
            raise InputError(f"no CameraInfo has come on {settings.camera_info_topic}")
        info = self._infos["info"]
        frame = (settings.camera_frame or color.message.header.frame_id or info.header.frame_id).lstrip("/")
        depth_frame = (settings.camera_frame or depth.message.header.frame_id or frame).lstrip("/")
        pose = self._transforms.lookup(settings.map_frame, frame, t, hold_s=hold_s)
        offset = self._transforms.lookup(frame, depth_frame, t, hold_s=hold_s)
        odom_frame = self._odom_above(frame)
        odom = self._transforms.lookup(settings.map_frame, odom_frame, t, hold_s=hold_s) if odom_frame else None
        turn_rate = self._turn_rate(odom_frame or settings.map_frame, frame, t, hold_s)
        if self._is_body_frame(frame, pose):
            pose, offset = pose @ OPTICAL_IN_BODY, OPTICAL_IN_BODY.inverse() @ offset
            if "optical" not in depth_frame:
                offset @= OPTICAL_IN_BODY
        source = settings.source or f"{self._namespace}/{frame}".strip("/")
        messages = color.message, depth.message, info, self._infos.get("depth_info")
        return Capture(t, source, *messages, pose, offset, self._pose_sigmas, turn_rate, odom, settings)

    def _odom_above(self, frame: str) -> str | None:
        """The map's child on the way to the camera, if that is odometry: a loop closure moves it, and not the robot."""
        above, map_frame = self._transforms.ancestry(frame)[1:], self._settings.map_frame.lstrip("/")
        return next((child for child, parent in pairwise(above) if parent == map_frame and "odom" in child), None)

    def _turn_rate(self, fixed_frame: str, frame: str, t: float, hold_s: float) -> float:
        try:
            now, before = (
                self._transforms.lookup(fixed_frame, frame, at, hold_s=hold_s) for at in (t, t - TURN_WINDOW_S)
            )
        except TransformError:
            return 0.0
        return now.angle_to(before) / TURN_WINDOW_S

    def _is_body_frame(self, frame: str, pose: Pose) -> bool:
        """Gazebo stamps images with an x-forward frame. Taken as optical, it would look sideways at the ceiling."""
        if self._settings.camera_axes != "auto":
            return self._settings.camera_axes == "body"
        _, y_up, z_up = pose.rotation[2]
        if "optical" not in frame and abs(y_up) < 0.3 and z_up > 0.5:
            self._body_frames.add(frame)
        return frame in self._body_frames

    def _why_unpaired(self) -> str:
        gap = abs(self._newest["color"] - self._newest["depth"])
        return (
            f"colour and depth are never stamped within {self._settings.pair_within_s:g} s of each other (the latest "
            f"are {gap:.3f} s apart): turn on the driver's synchronisation, or raise pair_within_s"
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
