"""Listens to a running robot as the perception node would, and says what is wrong. It publishes nothing."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Iterator, Sequence

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from emem_ros.geometry.transforms import TransformError
from emem_ros.nodes.camera.input import NEEDED, CameraInput, published_topics, subscribe_to_cameras
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.conversions import seconds
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.losses import Losses
from emem_ros.perception.camera.placement import advice_on
from emem_ros.perception.camera.stream import CameraStream
from emem_ros.perception.checkup import Finding, check_frame
from emem_ros.perception.settings import CameraSettings

SKEW_S = 1.0
SIMULATED_SKEW_S = 30.0  # simulated time may run many times as fast as frames come


def examine(cameras: Sequence[CameraSettings], namespace: str = "", listen_s: float = 6.0) -> list[Finding]:
    captures: dict[CameraStream, Capture] = {}
    losses = Losses()

    def keep(stream: CameraStream, capture: Capture) -> None:
        if not captures:
            losses.clear()  # topics are discovered one by one, so the first images may lack their transforms
        captures[stream] = capture

    with background_node(namespace) as node:
        inputs = subscribe_to_cameras(node, cameras, keep, losses.drop)
        examinations = [_Examination(node, each) for each in inputs]
        time.sleep(listen_s)
        findings: list[Finding] = []
        for each, examination in zip(inputs, examinations, strict=True):
            findings += examination.findings(captures.get(each.stream), losses)
        if captures:  # otherwise the chief cause has been given
            findings += (Finding("note", "dropped", line) for line in losses.lines())
        if not any(finding.level == "fault" for finding in findings):
            findings += _unused_cameras(node, inputs)
        return findings


def _unused_cameras(node: Node, inputs: list[CameraInput]) -> Iterator[Finding]:
    """Depth that is published outside the namespaces of the cameras in use."""
    used = [posixpath.commonpath([each.topic("color"), each.topic("depth")]).rstrip("/") + "/" for each in inputs]
    own = node.get_namespace().rstrip("/") + "/"
    depths = [name for name in published_topics(node, "/Image") if name.startswith(own) and "depth" in name]
    if unused := [name for name in depths if not name.startswith(tuple(used))]:
        yield Finding("note", "cameras", f"not used: {', '.join(unused[:5])}. For more cameras, set other_cameras")


class _Examination:
    def __init__(self, node: Node, camera: CameraInput) -> None:
        self._node = node
        self._input = camera
        self._camera = camera.stream.settings
        self._started = time.monotonic()
        self._sim_time: float | None = None  # /clock, as it stood when the latest image came
        self._images_at_tick = -1
        node.create_subscription(Clock, "/clock", self._tick, qos_profile_sensor_data)

    def findings(self, capture: Capture | None, losses: Losses) -> Iterator[Finding]:
        yield from self._topics()
        yield from self._transforms()
        yield from self._clocks()
        yield from self._frames(capture, losses)

    def _tick(self, message: Clock) -> None:
        if self._input.counts["color"] != self._images_at_tick:
            self._sim_time, self._images_at_tick = seconds(message.clock), self._input.counts["color"]

    def _topics(self) -> Iterator[Finding]:
        listened_s = time.monotonic() - self._started
        for role, name in zip(NEEDED, ("colour", "depth", "camera info"), strict=True):
            if silence := self._input.silence(role, after_s=0.6 * listened_s):
                yield Finding("fault", name, silence)
            else:
                yield Finding("ok", name, f"{self._input.counts[role]} messages on {self._input.topic(role)}")

    def _transforms(self) -> Iterator[Finding]:
        buffer, camera = self._input.transforms, self._camera
        if not buffer.frames:
            topic = self._node.resolve_topic_name("tf")
            others = [name for name, _ in self._node.get_topic_names_and_types() if name.endswith("/tf")]
            heard = [name for name in others if name != topic and self._node.count_publishers(name)]
            mend = (
                f"Remap it, or use the namespace of {heard[0]}"
                if heard
                else "Start robot_state_publisher and localisation"
            )
            yield Finding("fault", "transforms", f"nothing on {topic}. {mend}")
        elif (image := self._input.latest.get("color")) is not None:
            frame = camera.camera_frame or image.message.header.frame_id
            try:
                height_m = buffer.lookup(camera.map_frame, frame).position[2]
                yield Finding("ok", "transforms", f"{frame} is {height_m:.2f} m up in {camera.map_frame}")
            except TransformError as error:
                yield Finding("fault", "transforms", advice_on(error))

    def _clocks(self) -> Iterator[Finding]:
        if (image := self._input.latest.get("color")) is None:
            return
        if image.t == 0:
            yield Finding("fault", "clock", "image stamps are zero: have the driver fill in header.stamp")
            return
        if self._sim_time is None:
            clock, ahead_s = "this computer's clock", image.t - (time.time() - (time.monotonic() - image.arrived))
            mend = "Synchronise the computers (chrony). A simulator or a bag must publish /clock"
        else:
            clock, ahead_s = "/clock (so run with use_sim_time:=true)", image.t - self._sim_time
            mend = "Give the camera's driver use_sim_time:=true"
        if abs(ahead_s) > (SKEW_S if self._sim_time is None else SIMULATED_SKEW_S):
            side = "ahead of" if ahead_s > 0 else "behind"
            yield Finding("fault", "clock", f"image stamps are {abs(ahead_s):.1f} s {side} {clock}. {mend}")
        else:
            yield Finding("ok", "clock", f"image stamps agree with {clock}")

    def _frames(self, capture: Capture | None, losses: Losses) -> Iterator[Finding]:
        stream = self._input.stream
        if capture is not None:
            yield check_frame(stream, capture)
            if 2 * stream.unpaired > min(self._input.counts["color"], self._input.counts["depth"]):
                yield Finding("note", "dropped", f"unpaired images: {stream.unpaired}, because {stream.why_unpaired()}")
        elif all(role in self._input.latest for role in NEEDED):
            why = losses.chief_cause("frames", "images") or "listen for longer to learn why"
            yield Finding("fault", "frames", f"none was complete: {why}")
        for subject, text in stream.warnings.items():
            if text and subject == "floor":
                yield Finding("fault" if stream.floor.is_sure else "note", "floor", text)
            elif text:
                yield Finding("fault", "transforms", text)
