"""The built-in home in Gazebo: the same topics and actions, with Gazebo's images and a robot on physical wheels."""

from __future__ import annotations

import math
import time

from std_msgs.msg import Float64
from tf2_msgs.msg import TFMessage

from emem_ros.common.errors import EmemError, InputError
from emem_ros.nodes.ros.conversions import from_transform, seconds
from emem_ros.nodes.ros.running import run_node
from emem_ros.nodes.sim_node import SimNode
from emem_ros.nodes.simulators import gazebo_topics as topics
from emem_ros.nodes.simulators.gazebo_camera import GazeboCamera
from emem_ros.nodes.simulators.gazebo_server import GazeboServer
from emem_ros.planning.robot import BasePose
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.wheeled import Measurement, WheeledManipulator
from emem_ros.sim.world import World

START_TIMEOUT_S = 180.0
REPEAT_S = 1.0


class GazeboNode(SimNode):
    _robot: WheeledManipulator
    _camera: GazeboCamera

    def __init__(self) -> None:
        super().__init__()
        settings = self._settings
        if settings.detector != "none":
            raise InputError("the ground-truth detector needs the built-in renderer: use sim:=home")
        self._measured_t = self._used_t = 0.0  # on Gazebo's clock
        self._reported_t = 0.0
        self._started = time.monotonic()
        self._servos = [self.create_publisher(Float64, joint.topic, 1) for joint in topics.JOINTS]
        self._goals_rad: tuple[float, ...] = ()
        self._commanded = 0.0  # on the wall's clock
        self.create_subscription(TFMessage, topics.POSES.topic, self._measure, 1)
        self._gazebo = GazeboServer(self._world, self.get_namespace(), settings.camera.width, settings.clock_rate)

    def destroy_node(self) -> None:
        self._gazebo.close()
        super().destroy_node()

    def _make_robot(self, localiser: Localiser) -> WheeledManipulator:
        return WheeledManipulator(World(), localiser)

    def _make_camera(self) -> GazeboCamera:
        return GazeboCamera(self, self._settings.camera)

    def _measure(self, message: TFMessage) -> None:
        poses = {each.child_frame_id.rpartition("/")[2]: each for each in message.transforms}
        if "robot" not in poses or (t := seconds(poses["robot"].header.stamp)) <= self._measured_t:
            return
        base = from_transform(poses["robot"].transform)
        head, left, right = (  # each link's x axis, in the base's frame
            from_transform(poses[link].transform).rotation[:, 0] for link in ("head", "left_wheel", "right_wheel")
        )
        wheels_rad = math.atan2(-left[2], left[0]), math.atan2(-right[2], right[0])
        pan_rad, tilt_rad = math.atan2(head[1], head[0]), math.asin(head[2])
        measurement = Measurement(BasePose(*base.position[:2], base.yaw), wheels_rad, pan_rad, tilt_rad)
        self._robot.measure(measurement, t - self._measured_t)
        self._measured_t = t

    def _elapsed_s(self) -> float:
        dt_s, self._used_t = self._measured_t - self._used_t, self._measured_t
        return 0.0 if self._camera.holds_the_clock() and not self._robot.moving else dt_s

    def _advance(self, dt_s: float) -> None:
        super()._advance(dt_s)
        self._camera.follow(self._used_t, self._t, self._gazebo.shows_the_world)

    def _report_pose(self) -> None:
        """Every node wakes for a report, so none is sent while the clock stands, but for a newcomer now and then."""
        if self._t != self._reported_t or time.monotonic() - self._reported > REPEAT_S:
            self._reported_t = self._t
            super()._report_pose()

    def _skip(self, duration_s: float) -> None:
        self._camera.retake()
        super()._skip(duration_s)

    def _tick(self) -> None:
        self._gazebo.poll()
        if not self._measured_t:
            if time.monotonic() - self._started > START_TIMEOUT_S:
                raise EmemError(f"Gazebo sent no pose within {START_TIMEOUT_S:.0f} s; its own messages are above")
            return
        super()._tick()
        self._command_servos()

    def _command_servos(self) -> None:
        """Goals are repeated now and then, since the first may leave before the bridge listens."""
        goals_rad = (*self._robot.wheel_goal_rad, *self._robot.head_goal_rad)
        if goals_rad != self._goals_rad or time.monotonic() - self._commanded > REPEAT_S:
            self._goals_rad, self._commanded = goals_rad, time.monotonic()
            for servo, angle_rad in zip(self._servos, goals_rad, strict=True):
                servo.publish(Float64(data=float(angle_rad)))


def main() -> int:
    return run_node(GazeboNode)
