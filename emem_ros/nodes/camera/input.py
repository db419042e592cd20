"""Subscribes to cameras and to TF, hands on complete frames, and explains topics that stay silent."""

from __future__ import annotations

import difflib
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import NameValidationException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2

from emem_ros.common.errors import InputError
from emem_ros.geometry.transforms import TransformBuffer
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.losses import Drop
from emem_ros.perception.camera.pairing import Arrival
from emem_ros.perception.camera.stream import CameraStream, stamp_of
from emem_ros.perception.settings import CameraSettings, info_topic_beside

SILENT_AFTER_S = 4.0
NEEDED = {"color": "color_topic", "depth": "depth_topic", "info": "camera_info_topic"}  # role: its parameter
IMAGES_KEPT = 5
MATCH_PERIOD_S = 0.25  # between looks at what the publishers offer

OnCapture = Callable[[CameraStream, Capture], object]


def subscribe_to_cameras(
    node: Node, cameras: Sequence[CameraSettings], on_capture: OnCapture, drop: Drop
) -> list[CameraInput]:
    inputs: list[CameraInput] = []

    def hand_on() -> None:
        for each in inputs:
            each.hand_on()

    transforms = TfListener(node, drop, hand_on).buffer
    for number, camera in enumerate(cameras):  # a source is named after its frame, and two cameras may share that name
        prefix = node.resolve_topic_name(_checked(camera.color_topic)).rpartition("/")[0] if number else None
        stream = CameraStream(camera, transforms, drop, prefix or node.get_namespace())
        inputs.append(CameraInput(node, stream, transforms, on_capture))
    node.create_timer(0.1, hand_on, clock=Clock(clock_type=ClockType.STEADY_TIME))
    return inputs


class CameraInput:
    def __init__(self, node: Node, stream: CameraStream, transforms: TransformBuffer, on_capture: OnCapture) -> None:
        self.stream = stream
        self.transforms = transforms
        self.latest: dict[str, Arrival] = {}  # by role
        self.counts: Counter[str] = Counter()
        self._node = node
        self._on_capture = on_capture
        self._started = time.monotonic()
        self._subscriptions: dict[str, tuple[QoSProfile, Any]] = {}

        settings = stream.settings
        self._wanted = {
            "color": (_image_type(settings.color_topic), _checked(settings.color_topic)),
            "depth": (
                PointCloud2 if settings.cloud_topic else _image_type(settings.depth_topic),
                _checked(settings.range_topic),
            ),
            "info": (CameraInfo, _checked(settings.camera_info_topic)),
        }
        depth_info_topic = settings.depth_info_topic or info_topic_beside(settings.depth_topic)
        if depth_info_topic != settings.camera_info_topic and not settings.cloud_topic:
            self._wanted["depth_info"] = CameraInfo, _checked(depth_info_topic)
        if settings.localization_topic:  # AMCL latches it, and sends nothing while parked; other localisers don't latch
            for each in (LATCHED, QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)):
                self._subscribe("localization", PoseWithCovarianceStamped, _checked(settings.localization_topic), each)
        self._match_publishers()
        node.create_timer(MATCH_PERIOD_S, self._match_publishers, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def topic(self, role: str) -> str:
        return self._node.resolve_topic_name(self._wanted[role][1])

    def silence(self, role: str, after_s: float = SILENT_AFTER_S) -> str | None:
        """Why one of the `NEEDED` topics is silent, and what to do; None while it is not."""
        quiet_s = time.monotonic() - (self.latest[role].arrived if role in self.latest else self._started)
        if quiet_s < after_s or (role == "info" and role in self.latest):
            return None
        return f"nothing on {self.topic(role)} for {quiet_s:.0f} s: {self._likely_cause(role)}"

    def hand_on(self) -> None:
        for capture in self.stream.captures(time.monotonic()):
            self._on_capture(self.stream, capture)

    def _match_publishers(self) -> None:
        """Reliable wherever that is offered: best effort loses a large image with any one of its datagrams."""
        for role, (message_type, topic) in self._wanted.items():
            qos, current = self._qos_for(role), self._subscriptions.get(role)
            if qos is not None and (current is None or current[0] != qos):
                if current is not None:
                    self._node.destroy_subscription(current[1])
                self._subscriptions[role] = qos, self._subscribe(role, message_type, topic, qos)

    def _qos_for(self, role: str) -> QoSProfile | None:
        """None while there is no publisher to follow."""
        wish, offers = self.stream.settings.qos, [each.qos_profile for each in self._publishers(role)]
        if wish == "auto" and not offers:
            return None
        reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in offers)
        reliable = reliable if wish == "auto" else wish == "reliable"
        latched = bool(offers) and all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers)
        latched &= role.endswith("info")  # some drivers send it once
        return QoSProfile(
            depth=IMAGES_KEPT,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )

    def _publishers(self, role: str) -> list[Any]:
        return self._node.get_publishers_info_by_topic(self.topic(role))

    def _subscribe(self, role: str, message_type: type, topic: str, qos: QoSProfile) -> Any:
        def receive(message: Any) -> None:
            self.counts[role] += 1
            self.latest[role] = Arrival(stamp_of(message), time.monotonic(), message)
            self.stream.add(role, message, self.latest[role].arrived)
            self.hand_on()

        return self._node.create_subscription(message_type, topic, receive, qos)

    def _likely_cause(self, role: str) -> str:
        wanted, wish = f"sensor_msgs/msg/{self._wanted[role][0].__name__}", self.stream.settings.qos
        if not (publishers := self._publishers(role)):
            return self._no_publisher(role)
        if all(publisher.topic_type != wanted for publisher in publishers):
            mend = ". Name it as cloud_topic" if publishers[0].topic_type.endswith("PointCloud2") else ""
            return f"it carries {publishers[0].topic_type}, not {wanted}{mend}"
        best_effort = all(each.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for each in publishers)
        if best_effort and wish == "reliable":
            return "QoS mismatch, as its publisher is best effort. Set qos to auto"
        lost = "it has a publisher, which has stalled, or whose messages get lost on the way"
        if best_effort:
            return f"{lost}. Make the driver's QoS reliable, or use a compressed topic"
        return f"{lost}. Set qos to auto" if wish == "best_effort" else lost

    def _no_publisher(self, role: str) -> str:
        topic, taken = self.topic(role), {self.topic(each) for each in NEEDED}
        cloud = role == "depth" and bool(self.stream.settings.cloud_topic)
        published = published_topics(
            self._node, "CameraInfo" if role == "info" else "PointCloud2" if cloud else "Image"
        )
        others = difflib.get_close_matches(topic, [name for name in published if name not in taken], n=3, cutoff=0)
        if "aligned_depth_to_color" in topic and published:
            return "nobody publishes it. A RealSense aligns depth only if it is started with align_depth.enable:=true"
        mends = [f"{'cloud_topic' if cloud else NEEDED[role]}; these are published: {', '.join(others)}"] * bool(others)
        if role == "depth" and not cloud and (clouds := published_topics(self._node, "PointCloud2")):
            mends.append(f"cloud_topic, for {', '.join(clouds[:3])}")
        if mends:
            return f"nobody publishes it. Set {'. Or set '.join(mends)}"
        return "nobody publishes it. Is the camera's driver running, with this ROS_DOMAIN_ID?"


def published_topics(node: Node, kind: str) -> list[str]:
    return [
        name
        for name, types in node.get_topic_names_and_types()
        if any(each.endswith(kind) for each in types) and node.count_publishers(name)
    ]


def _checked(topic: str) -> str:
    try:
        expand_topic_name(topic, "node", "/")
    except (NameValidationException, ValueError) as error:
        raise InputError(f"{topic!r} is not a ROS topic name") from error
    return topic


def _image_type(topic: str) -> type:
    return CompressedImage if topic.endswith(("/compressed", "/compressedDepth")) else Image
