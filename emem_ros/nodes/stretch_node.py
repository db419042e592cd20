"""Serves `emem/manipulate` on a Stretch, through `stretch_driver` and the head camera."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from control_msgs.action import FollowJointTrajectory
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from emem_ros.action import Manipulate
from emem_ros.common.errors import EmemError
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.geometry.transforms import TransformError
from emem_ros.manipulation.driver import ACTION, Mode
from emem_ros.manipulation.stretch import ACTIONS, StretchManipulation
from emem_ros.model.failures import ROBOT_PREFIX
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.planner.goals import Goals, on_executor
from emem_ros.nodes.planner.manipulate_server import serve_manipulate
from emem_ros.nodes.planner.ros_robot import trajectory
from emem_ros.nodes.ros.conversions import from_point, now_s, seconds
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.perception.camera.decoding import depth_of
from emem_ros.perception.camera.frame import Frame
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import Manipulation

_POLL_S = 0.02


@dataclass(frozen=True)
class NodeSettings(Checked):
    depth_topic: str = setting("camera/aligned_depth_to_color/image_raw", "The head camera's depth, raw")
    camera_info_topic: str = setting("camera/color/camera_info", "Of that depth")
    joint_states_topic: str = setting("joint_states", "The driver's")
    map_frame: str = setting("map", "The frame of the goals")
    server_timeout_s: float = setting(10.0, "How long the driver and the memory have to answer", 0.1, 600.0)


class RosDriver:
    """Made on the executor's thread, and used from another."""

    def __init__(self, node: Node, settings: NodeSettings) -> None:
        self._node, self._settings = node, settings
        self.goals = Goals(node, FollowJointTrajectory, ACTION, settings.server_timeout_s)
        self._modes = {
            mode: node.create_client(Trigger, f"/switch_to_{mode}_mode") for mode in ("navigation", "position")
        }
        self._transforms = TfListener(node).buffer
        self._last: dict[type, Any] = {}
        self._joints: dict[str, float] = {}
        for kind, topic in ((CameraInfo, settings.camera_info_topic), (Bool, "is_runstopped")):
            node.create_subscription(kind, topic, self._keep, qos_profile_sensor_data)
        node.create_subscription(Image, settings.depth_topic, self._keep, 1)  # best effort would lose large images
        node.create_subscription(JointState, settings.joint_states_topic, self._measure, qos_profile_sensor_data)

    def move(self, joints: Mapping[str, float]) -> Job:
        return self.goals.send(trajectory(list(joints), list(joints.values()), 1.0))

    def switch(self, mode: Mode) -> Job:
        client, deadline = self._modes[mode], time.monotonic() + self._settings.server_timeout_s
        if client.wait_for_service(self._settings.server_timeout_s):
            reply = client.call_async(Trigger.Request())
            while not reply.done() and time.monotonic() < deadline:
                time.sleep(_POLL_S)
            if reply.done():
                return Outcome(reply.result().success, reply.result().message)
        return Outcome(False, f"stretch_driver does not answer {client.srv_name}")

    def joints(self) -> Mapping[str, float]:
        return self._joints

    def base(self, frame: Literal["map", "odom"]) -> Pose | None:
        try:
            return self._transforms.lookup(self._settings.map_frame if frame == "map" else frame, "base_link")
        except TransformError:
            return None

    def frame(self, after: float) -> Frame | None:
        image, info = self._last.get(Image), self._last.get(CameraInfo)
        if image is None or info is None or (t := seconds(image.header.stamp)) <= after:
            return None
        try:
            pose = self._transforms.lookup("base_link", image.header.frame_id)  # the head stands still
        except TransformError:
            return None
        fx, _, cx, _, fy, cy, *_ = map(float, info.k)
        lens = Intrinsics(fx, fy, cx, cy, info.width, info.height)
        return Frame(t, depth_of(image), lens.resized(image.width, image.height), pose)

    def now(self) -> float:
        return now_s(self._node)

    def is_run_stopped(self) -> bool:
        return Bool in self._last and bool(self._last[Bool].data)

    def _keep(self, message: Any) -> None:
        self._last[type(message)] = message

    def _measure(self, message: Any) -> None:
        self._joints = self._joints | dict(zip(message.name, message.position, strict=False))


class StretchNode(Node):
    def __init__(self) -> None:
        super().__init__("emem_stretch")
        self._settings = settings = declare(self, NodeSettings)
        self._driver = RosDriver(self, settings)
        self._arm = StretchManipulation(self._driver, RemoteMemory(self, settings.server_timeout_s))
        self._stopping = False
        self._server = serve_manipulate(self, ACTIONS, self._perform)

    def stop(self) -> None:
        self._stopping = True
        self._driver.goals.halt()
        time.sleep(0.3)  # for the cancel to leave

    def _perform(self, handle: Any) -> Outcome:
        goal = handle.request

        def say(doing: str) -> None:
            self.get_logger().info(doing)
            on_executor(self, lambda: handle.is_active and handle.publish_feedback(Manipulate.Feedback(doing=doing)))

        if goal.has_point and goal.point.header.frame_id not in ("", self._settings.map_frame):
            return Outcome(False, f"{ROBOT_PREFIX}the point must be in the frame {self._settings.map_frame}")
        deadline = time.monotonic() + self._settings.server_timeout_s
        while not self._driver.joints() and time.monotonic() < deadline:
            time.sleep(_POLL_S)
        point = vec3(from_point(goal.point.point)) if goal.has_point else None
        self._arm.say = say
        job = self._arm.start(Manipulation(goal.action, goal.label, goal.object, goal.place, point))
        try:
            while (outcome := job.poll()) is None:
                job.cancel() if handle.is_cancel_requested or self._stopping else time.sleep(_POLL_S)
            return outcome
        except Exception as error:  # the joints must stop, and the goal must end
            self._driver.goals.halt()
            return Outcome(False, f"{ROBOT_PREFIX}{error if isinstance(error, EmemError) else repr(error)}")


def main() -> int:
    return run_node(StretchNode)
