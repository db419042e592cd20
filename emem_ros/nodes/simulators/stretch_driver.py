"""The topics, services and action of `stretch_driver`, over the simulated Stretch."""

from __future__ import annotations

from functools import partial
from typing import Any, get_args

from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool, Trigger

from emem_ros.common.errors import InputError
from emem_ros.manipulation.driver import ACTION, CONTACT, STOWED, Mode
from emem_ros.nodes.ros.conversions import to_header, to_pose, to_transform
from emem_ros.nodes.simulators.robot_servers import RobotServers
from emem_ros.planning.job import Job, Outcome
from emem_ros.sim.motion import Motion, Steps
from emem_ros.sim.stretch.body import StretchBody
from emem_ros.sim.stretch.model import CAMERA

_FRAMES = ("laser", "link_lift", "link_arm_l0", "link_grasp_center", "camera_link", CAMERA)
_VOLTS = (10.5, 12.8)
_CONTACT_CODE = 100


class StretchDriver:
    def __init__(self, node: Node, body: StretchBody, servers: RobotServers) -> None:
        self._body = body
        self._joints = node.create_publisher(JointState, "joint_states", 1)
        self._odometry = node.create_publisher(Odometry, "odom", 1)
        self._battery = node.create_publisher(BatteryState, "battery", 1)
        self._mode = node.create_publisher(String, "mode", 1)
        self._homed = node.create_publisher(Bool, "is_homed", 1)
        servers.serve(FollowJointTrajectory, ACTION, self._follow, _report)
        for mode in get_args(Mode):
            node.create_service(Trigger, f"/switch_to_{mode}_mode", _trigger(partial(setattr, body, "mode", mode)))
        node.create_service(Trigger, "/stop_the_robot", _trigger(body.halt))
        node.create_service(Trigger, "/stow_the_robot", _trigger(partial(body.move, STOWED)))
        node.create_service(SetBool, "/runstop", self._run_stop)

    def report(self, t: float) -> list[TransformStamped]:
        """Publishes the joints and the odometry, and returns the transforms."""
        joints, base = self._body.joints(), self._body.measured_pose
        self._joints.publish(JointState(header=to_header(t, ""), name=list(joints), position=list(joints.values())))
        odometry = Odometry(header=to_header(t, "odom"), child_frame_id="base_link")
        odometry.pose.pose = to_pose(base)
        self._odometry.publish(odometry)
        links = (
            to_transform(base.inverse() @ self._body.world.pose_of(name), t, "base_link", name) for name in _FRAMES
        )
        return [to_transform(base, t, "odom", "base_link"), *links]

    def report_switches(self, t: float) -> None:
        volts = _VOLTS[0] + self._body.battery * (_VOLTS[1] - _VOLTS[0])
        battery = BatteryState(header=to_header(t, ""), voltage=volts, percentage=float("nan"), present=False)
        battery.power_supply_status = BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
        self._battery.publish(battery)
        self._mode.publish(String(data="runstopped" if self._body.run_stopped else self._body.mode))
        self._homed.publish(Bool(data=True))

    def _follow(self, goal: Any) -> Job:
        names, points = goal.trajectory.joint_names, goal.trajectory.points
        if not names or not points or any(len(point.positions) != len(names) for point in points):
            raise InputError("the trajectory needs points with one position for each joint that it names")
        return _Polled(self._through([dict(zip(names, point.positions, strict=True)) for point in points]))

    def _through(self, points: list[dict[str, float]]) -> Steps:
        for point in points:
            job = self._body.move(point)
            try:
                while (outcome := job.poll()) is None:
                    yield
            finally:
                job.cancel()
            if not outcome.succeeded:
                return outcome
        return Outcome(True)

    def _run_stop(self, request: Any, response: Any) -> Any:
        self._body.run_stopped, response.success = request.data, True
        return response


class _Polled(Motion):
    def poll(self) -> Outcome | None:
        self.step(0.0)
        return super().poll()


def _trigger(act: Any) -> Any:
    def serve(_request: Any, response: Any) -> Any:
        act()
        response.success = True
        return response

    return serve


def _report(result: Any, outcome: Outcome) -> None:
    failed = _CONTACT_CODE if CONTACT in outcome.reason else result.INVALID_JOINTS
    result.error_code, result.error_string = result.SUCCESSFUL if outcome.succeeded else failed, outcome.reason
