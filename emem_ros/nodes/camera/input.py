"""Subscribes to a camera and to TF, hands on complete frames, and explains topics that stay silent."""

from __future__ import annotations

import difflib
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from emem_ros.common.errors import InputError
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.pairing import Arrival
from emem_ros.perception.camera.stream import CameraStream, Drop, stamp_of
from emem_ros.perception.settings import CameraSettings, info_topic_beside

SILENT_AFTER_S = 4.0
NEEDED = {"color": "color_topic", "depth": "depth_topic", "info": "camera_info_topic"}  # role: its parameter


class CameraInput:
    def __init__(
        self,
        node: Node,
        settings: CameraSettings,
        on_capture: Callable[[Capture], object],
        drop: Drop,
    ) -> None:
        self._node = node
        self._settings = settings
        self._on_capture = on_capture
        self._started = time.monotonic()
        self.latest: dict[str, Arrival] = {}  # by role
        self._subscriptions: dict[str, Any] = {}
        self.counts: Counter[str] = Counter()
        self.transforms = TfListener(node, drop, self._hand_on).buffer
        self._stream = CameraStream(settings, self.transforms, drop, node.get_namespace())

        reliability = ReliabilityPolicy.RELIABLE if settings.qos == "reliable" else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=5, reliability=reliability)
        self._subscribe("color", _image_type(settings.color_topic), settings.color_topic, qos)
        self._subscribe("depth", _image_type(settings.depth_topic), settings.depth_topic, qos)
        self._subscribe("info", CameraInfo, settings.camera_info_topic, qos)
        depth_info_topic = settings.depth_info_topic or info_topic_beside(settings.depth_topic)
        if depth_info_topic != settings.camera_info_topic:
            self._subscribe("depth_info", CameraInfo, depth_info_topic, qos)
        if settings.localization_topic:  # AMCL latches it, and sends nothing while parked; other localisers don't latch
            for each in (LATCHED, QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)):
                self._subscribe("localization", PoseWithCovarianceStamped, settings.localization_topic, each)
        node.create_timer(0.1, self._hand_on, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def topic(self, role: str) -> str:
        return self._subscriptions[role].topic_name

    def silence(self, role: str, after_s: float = SILENT_AFTER_S) -> str | None:
        """Why one of the `NEEDED` topics is silent, and what to do; None while it is not."""
        quiet_s = time.monotonic() - (self.latest[role].arrived if role in self.latest else self._started)
        if quiet_s < after_s or (role == "info" and role in self.latest):
            return None
        return f"nothing on {self.topic(role)} for {quiet_s:.0f} s: {self._likely_cause(role)}"

    def _subscribe(self, role: str, message_type: type, topic: str, qos: QoSProfile) -> None:
        def receive(message: Any) -> None:
            self.counts[role] += 1
            self.latest[role] = Arrival(stamp_of(message), time.monotonic(), message)
            self._stream.add(role, message, self.latest[role].arrived)
            self._hand_on()

        try:
            self._subscriptions[role] = self._node.create_subscription(message_type, topic, receive, qos)
        except (NameValidationException, ValueError) as error:
            raise InputError(f"{topic!r} is not a ROS topic name") from error

    def _hand_on(self) -> None:
        for capture in self._stream.captures(time.monotonic()):
            self._on_capture(capture)

    def _likely_cause(self, role: str) -> str:
        topic, wanted = self.topic(role), f"sensor_msgs/msg/{self._subscriptions[role].msg_type.__name__}"
        publishers = self._node.get_publishers_info_by_topic(topic)
        if not publishers:
            return self._no_publisher(role, topic)
        if all(publisher.topic_type != wanted for publisher in publishers):
            return f"it carries {publishers[0].topic_type}, not {wanted}"
        best_effort = all(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers)
        if best_effort and self._settings.qos == "reliable":
            return "QoS mismatch, as its publisher is best effort. Set qos to best_effort"
        if not best_effort and self._settings.qos != "reliable":
            return "it has a publisher, which has stalled, or whose messages get lost on the way. Try qos: reliable"
        return "it has a publisher, which has stalled, or whose messages get lost on the way"

    def _no_publisher(self, role: str, topic: str) -> str:
        kind = "CameraInfo" if role == "info" else "Image"
        published = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if any(each.endswith(kind) for each in types) and self._node.count_publishers(name)
        ]
        taken = {self.topic(each) for each in NEEDED}
        others = difflib.get_close_matches(topic, [name for name in published if name not in taken], n=3, cutoff=0)
        if "aligned_depth_to_color" in topic and published:
            return "nobody publishes it. A RealSense aligns depth only if it is started with align_depth.enable:=true"
        if others:
            return f"nobody publishes it. Set {NEEDED[role]}; these are published: {', '.join(others)}"
        return "nobody publishes it. Is the camera's driver running, with this ROS_DOMAIN_ID?"


def _image_type(topic: str) -> type:
    return CompressedImage if topic.endswith(("/compressed", "/compressedDepth")) else Image
