"""A simulated robot's action servers, as Nav2 and ros2_control offer them. Any simulator can stand behind them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathToPose, NavigateToPose, Spin
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from emem_ros.common.errors import InputError, unknown
from emem_ros.geometry.pose import Floats, Pose
from emem_ros.nodes.ros.conversions import from_pose, to_duration, to_header, to_pose_stamped
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import BasePose

MAP_FRAME = "map"
HEAD_JOINTS = ("head_pan", "head_tilt")


class Chassis(Protocol):
    """A base. It does one job at a time, and a new job makes the last one fail."""

    @property
    def estimated_pose(self) -> BasePose: ...

    def path_to(self, goal: BasePose, start: BasePose | None = None) -> Floats | None:
        """Waypoints, shape (n, 2); None where there is no way."""

    def navigate(self, goal: BasePose) -> Job: ...

    def spin(self, angle_rad: float) -> Job: ...


@dataclass(frozen=True)
class _Running:
    handle: ServerGoalHandle
    job: Job
    feedback: Callable[[], Any] | None
    ended: Future


class RobotServers:
    """Serves `navigate_to_pose`, `spin` and `compute_path_to_pose`. Call `poll` after each step."""

    def __init__(self, node: Node, chassis: Chassis, now_s: Callable[[], float]) -> None:
        self._node, self._chassis, self._now_s = node, chassis, now_s
        self._running: list[_Running] = []
        self._servers = [ActionServer(node, ComputePathToPose, "compute_path_to_pose", self._compute_path)]
        self.serve(NavigateToPose, "navigate_to_pose", self._navigate, _nav2_result, self._navigation_feedback)
        self.serve(Spin, "spin", lambda goal: chassis.spin(goal.target_yaw), _nav2_result)

    def serve(
        self,
        action: Any,
        name: str,
        start: Callable[[Any], Job],
        fill: Callable[[Any, Outcome], None],
        feedback: Callable[[Any, float], Any] | None = None,
    ) -> None:
        """`start(goal)` begins a job, `fill(result, outcome)` reports it, and `feedback(goal, began_t)` follows it."""

        async def execute(handle: ServerGoalHandle) -> Any:
            goal, began_t, ended = handle.request, self._now_s(), Future(executor=self._node.executor)
            try:
                job = start(goal)
            except InputError as error:
                job = Outcome(False, str(error))
            self._running.append(_Running(handle, job, partial(feedback, goal, began_t) if feedback else None, ended))
            outcome, result = await ended, action.Result()
            fill(result, outcome)
            if handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.succeed() if outcome.succeeded else handle.abort()
            return result

        server = ActionServer(self._node, action, name, execute, cancel_callback=lambda _: CancelResponse.ACCEPT)
        self._servers.append(server)

    def serve_joints(
        self, controller: str, joints: Sequence[str], positions: Callable[[], Sequence[float]], move: Callable[..., Job]
    ) -> None:
        """A controller that goes to a trajectory's last point at its own pace. Joints that are not named stay."""

        def start(goal: FollowJointTrajectory.Goal) -> Job:
            names, points = list(goal.trajectory.joint_names), goal.trajectory.points
            for name in set(names) - set(joints):
                raise unknown("joint", name, joints)
            if not names or not points or len(points[-1].positions) != len(names):
                raise InputError("the trajectory needs a point with one position for each joint that it names")
            given = dict(zip(names, points[-1].positions, strict=True))
            return move(*(given.get(joint, now) for joint, now in zip(joints, positions(), strict=True)))

        self.serve(FollowJointTrajectory, f"{controller}/follow_joint_trajectory", start, _trajectory_result)

    def poll(self) -> None:
        """Passes cancel requests on, and reports progress and outcomes."""
        for running in list(self._running):
            if running.handle.is_cancel_requested:
                running.job.cancel()
            if (outcome := running.job.poll()) is not None:
                self._running.remove(running)
                running.ended.set_result(outcome)
            elif running.feedback is not None:
                running.handle.publish_feedback(running.feedback())

    def _navigate(self, goal: NavigateToPose.Goal) -> Job:
        return self._chassis.navigate(_base_pose(goal.pose))

    def _navigation_feedback(self, goal: NavigateToPose.Goal, began_t: float) -> NavigateToPose.Feedback:
        here, there, t = self._chassis.estimated_pose, goal.pose.pose.position, self._now_s()
        return NavigateToPose.Feedback(
            current_pose=to_pose_stamped(Pose.planar(*here), t, MAP_FRAME),
            navigation_time=to_duration(t - began_t),
            distance_remaining=math.dist(here[:2], (there.x, there.y)),
        )

    def _compute_path(self, handle: ServerGoalHandle) -> ComputePathToPose.Result:
        request, result, t = handle.request, ComputePathToPose.Result(), self._now_s()
        try:
            goal = _base_pose(request.goal)
            waypoints = self._chassis.path_to(goal, _base_pose(request.start) if request.use_start else None)
            if waypoints is None:
                raise InputError("there is no way there")
        except InputError as error:
            _nav2_result(result, Outcome(False, str(error)), "NO_VALID_PATH")
            handle.abort()
            return result
        poses = [to_pose_stamped(Pose.planar(x, y, goal.yaw), t, MAP_FRAME) for x, y in waypoints.tolist()]
        result.path = Path(header=to_header(t, MAP_FRAME), poses=poses)
        handle.succeed()
        return result


def _base_pose(message: PoseStamped) -> BasePose:
    if message.header.frame_id not in ("", MAP_FRAME):
        raise unknown("frame", message.header.frame_id, [MAP_FRAME])
    pose = from_pose(message.pose)
    return BasePose(*pose.position[:2], pose.yaw)


def _nav2_result(result: Any, outcome: Outcome, code: str = "UNKNOWN") -> None:
    """Nav2's results have no error fields on Humble, and gained their codes one release at a time."""
    if not outcome.succeeded and hasattr(result, "error_code"):
        result.error_code = getattr(result, code, 1)
    if hasattr(result, "error_msg"):
        result.error_msg = outcome.reason


def _trajectory_result(result: FollowJointTrajectory.Result, outcome: Outcome) -> None:
    result.error_code = result.SUCCESSFUL if outcome.succeeded else result.INVALID_GOAL
    result.error_string = outcome.reason
