"""Assembles frames from one camera's messages, which come late, out of step, or not at all.

A message is anything with the fields of its ROS type, so a node and a bag reader share this. `now` is seconds on any
steady clock: the stream only measures waits with it.
"""

from __future__ import annotations

import math
import zlib
from collections import Counter, deque
from typing import Any

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose
from emem_ros.geometry.transforms import TransformBuffer, TransformError, TransformTooOld
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.decoding import is_cloud
from emem_ros.perception.camera.floor_check import FloorCheck
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.camera.losses import Drop
from emem_ros.perception.camera.pairing import Arrival, Pairing
from emem_ros.perception.camera.placement import CameraLocator, advice_on
from emem_ros.perception.settings import CameraSettings

CAPACITY = 90  # images of each kind, and frames that wait for a transform
JUMP_S = 0.5  # a stamp this far before the last is a jump in time, not a message out of turn
UNPAIRED_LIMIT = 10
REMEMBERED_FRAMES = 50_000
ZERO_STAMP = "is zero, so nothing says when it was taken: have its driver fill in header.stamp"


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
        self.settings = settings
        self.floor = FloorCheck()
        self._locator = CameraLocator(settings, transforms)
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
        self._counts: Counter[str] = Counter()  # of colour images, depth images and pairs

    @property
    def warnings(self) -> dict[str, str | None]:
        """What looks wrong but stops no frame, by subject; None where it is well again."""
        return {**self._locator.warnings, "floor": self.floor.warning}

    @property
    def unpaired(self) -> int:
        """Images that found no partner. What one stream has more than the other is no loss."""
        waiting = max(len(self._pairing.colors), len(self._pairing.depths))
        slower = min(self._counts["color"], self._counts["depth"])
        return slower if not self._counts["pairs"] else max(0, slower - self._counts["pairs"] - bool(waiting))

    def decode(self, capture: Capture) -> Frame:
        """May be called on another thread than the rest."""
        frame = capture.decode()
        self.floor.add(capture, frame)
        return frame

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
            self._counts["pairs"] += 1
        if min(self._unpaired.values()) >= UNPAIRED_LIMIT:
            self._unpaired = dict.fromkeys(self._unpaired, 0)
            self._drop("images", self.why_unpaired())
        ready = []
        while self._waiting:
            color, depth = self._waiting[0]
            overdue = now - max(color.arrived, depth.arrived) >= self.settings.transform_wait_s
            overdue |= len(self._waiting) > CAPACITY
            try:
                capture = self._capture(color, depth, overdue)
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
        if image.t == 0:
            self._drop("images", f"the stamp on {self._topic(role)} {ZERO_STAMP}")
            return
        if image.t < self._newest[role] - JUMP_S:
            queue.clear()
            if role == "depth":
                while self._waiting:
                    self._waiting.pop()
                    self._drop("frames", "time jumped back while they waited for a transform")
                self._transforms.rewind(image.t + JUMP_S)
        elif image.t < self._newest[role]:
            self._drop("images", f"one on {self._topic(role)} came after a later one: has it two publishers?")
            return
        self._counts[role] += 1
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

    def _capture(self, color: Arrival, depth: Arrival, overdue: bool) -> Capture:
        settings, cloud = self.settings, is_cloud(depth.message)
        if "info" not in self._infos:
            raise InputError(f"no CameraInfo has come on {settings.camera_info_topic}")
        info, named = self._infos["info"], color.message.header.frame_id
        frame = (settings.camera_frame or named or info.header.frame_id).lstrip("/")
        if not frame:
            raise InputError(f"neither {settings.color_topic} nor its CameraInfo has a frame_id: set camera_frame")
        depth_frame = depth.message.header.frame_id
        if depth_frame in ("", named) or (settings.camera_frame and not cloud):
            depth_frame = frame
        at = self._locator.locate(frame, depth_frame.lstrip("/"), depth.t, is_cloud=cloud, overdue=overdue)
        source = settings.source or f"{self._namespace}/{frame}".strip("/")
        return Capture(
            depth.t,
            source,
            color.message,
            depth.message,
            info,
            self._infos.get("depth_info"),
            pose_sigmas=self._pose_sigmas,
            settings=settings,
            **at._asdict(),
        )

    def _topic(self, role: str) -> str:
        return self.settings.color_topic if role == "color" else self.settings.range_topic

    def why_unpaired(self) -> str:
        gap, often = (
            abs(self._newest["color"] - self._newest["depth"]),
            "not always" if self._counts["pairs"] else "never",
        )
        return (
            f"colour and depth are {often} stamped within {self.settings.pair_within_s:g} s of each other (the latest "
            f"are {gap:.3f} s apart): turn on the driver's synchronisation, or raise pair_within_s"
        )
