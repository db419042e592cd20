"""What the memory node and the uplink subscribe to: views and a user's own detections, checked and dated."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from vision_msgs.msg import Detection3DArray

from emem_ros import msg
from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.pose import Pose
from emem_ros.geometry.transforms import TransformError
from emem_ros.model.view import View
from emem_ros.nodes.memory.own_detections import view_from_detections
from emem_ros.nodes.memory.repeats import Repeats
from emem_ros.nodes.ros.conversions import now_s, seconds
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.lost_messages import subscribe_counting
from emem_ros.nodes.ros.messages import view_from_message
from emem_ros.nodes.ros.tf_listener import TfListener

PATIENCE_S = 1.5  # on the wall's clock: how long a message waits for its transform, or for /clock to catch up
MOST_WAITING = 1000


@dataclass(frozen=True)
class InputSettings(Checked):
    map_frame: str = setting("map", "The frame that positions are remembered in")
    max_clock_lead_s: float = setting(60.0, "A stamp further ahead of this node's clock is refused", 0.0, 86400.0)
    trust_detection_ids: bool = setting(False, "Take a Detection3D's id as the object's lasting name, as of a tag")


class ViewInput:
    """Hands views to `take` in the order they came. Those that are lost or cannot be used are counted."""

    def __init__(
        self,
        node: Node,
        settings: InputSettings,
        date: Callable[[float, float, float], float],  # as `Calendar.date`
        take: Callable[[View], None],
        diagnostics: Diagnostics,
    ) -> None:
        self._node, self._settings, self._date, self._take = node, settings, date, take
        self._drop = diagnostics.drop
        self._simulated = node.get_parameter("use_sim_time").value
        self._waiting: deque[tuple[float, msg.View | Detection3DArray]] = deque()
        self._repeats = Repeats()
        self.repeated = 0  # views that a looping bag brought again
        self._tf: TfListener | None = None  # listening costs CPU, and only detections in another frame need it
        either_kind = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
        for kind, topic, qos, what in (
            (msg.View, "emem/views", MOST_WAITING, "views"),
            (Detection3DArray, "emem/detections_3d", either_kind, "detections"),
        ):
            subscribe_counting(node, kind, topic, self._receive, qos, partial(diagnostics.lose, what))

    def pass_on(self) -> None:
        """Call this now and then: it passes on what had to wait."""
        if self._simulated:
            self._repeats.follow(now_s(self._node))
        while self._waiting:
            came, message = self._waiting[0]
            may_wait = time.monotonic() - came < PATIENCE_S and len(self._waiting) < MOST_WAITING
            if may_wait and self._is_early(message):
                return
            self._waiting.popleft()
            try:
                if view := self.admit(message):
                    self._take(view)
            except Exception as error:  # whatever a message holds, it must not stop the node
                self._drop("views" if isinstance(message, msg.View) else "detections", error)

    def admit(self, message: msg.View | Detection3DArray) -> View | None:
        """The dated view, or None for a repeat. A message that cannot be used raises."""
        view = self._dated(self._to_view(message))
        if self._simulated and not self._repeats.is_news(view.source, view.t):
            self.repeated += 1
            return None
        return view

    def _receive(self, message: msg.View | Detection3DArray) -> None:
        self._waiting.append((time.monotonic(), message))
        self.pass_on()

    def _is_early(self, message: msg.View | Detection3DArray) -> bool:
        if self._simulated and seconds(message.header.stamp) > now_s(self._node):
            return True
        try:
            if isinstance(message, Detection3DArray):
                self._pose_in_map(message)
        except TransformError:
            return True
        return False

    def _to_view(self, message: msg.View | Detection3DArray) -> View:
        if isinstance(message, Detection3DArray):
            source = f"detections_3d:{message.header.frame_id}"
            return view_from_detections(message, self._pose_in_map(message), source, self._settings.trust_detection_ids)
        if not self._is_map(message.header.frame_id):
            raise InputError(f"its frame is {message.header.frame_id!r}, but map_frame is {self._settings.map_frame!r}")
        return view_from_message(message)

    def _pose_in_map(self, message: Detection3DArray) -> Pose:
        if self._is_map(message.header.frame_id):
            return Pose()
        self._tf = self._tf or TfListener(self._node, self._drop)
        t = seconds(message.header.stamp) or None
        return self._tf.buffer.lookup(self._settings.map_frame, message.header.frame_id, t)

    def _is_map(self, frame: str) -> bool:
        return frame.lstrip("/") in ("", self._settings.map_frame)

    def _dated(self, view: View) -> View:
        return replace(view, t=self._date(view.t, now_s(self._node), self._settings.max_clock_lead_s))
