"""The planner's `Robot` over ROS: Nav2, joint trajectory controllers and a manipulation server."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import PointStamped
from nav2_msgs.action import ComputePathToPose, NavigateToPose, Spin
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from emem_ros.action import Manipulate
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.pose import Pose
from emem_ros.nodes.memory.clock import MemoryClock, memory_is_elsewhere
from emem_ros.nodes.planner.goals import ActiveGoals, Goals
from emem_ros.nodes.planner.nav2_results import motion_outcome, path_outcome
from emem_ros.nodes.planner.robot_state import RobotState, StateSettings
from emem_ros.nodes.ros.conversions import now_s, to_duration, to_header, to_point, to_pose_stamped
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose, Manipulation, RobotStatus

_MOMENT_S = 0.05
_LATEST = 0.0  # as a stamp: use the newest transform
_HEAD_RAD_S = 1.2
_HEAD_ARRIVED_RAD, _HEAD_NEAR_RAD = 0.02, 0.15
_HEAD_STILL_S = 0.4
_SPIN_ALLOWANCE_S = 60.0
_UNWATCHED_S = 3.0  # the longest that the base drives on while the planner waits for the memory


@dataclass(frozen=True)
class GripperSettings(Checked):
    gripper_action: str = setting("gripper_controller/follow_joint_trajectory", "The gripper's action; empty for none")
    gripper_joints: tuple[str, ...] = setting(("gripper_finger",), "The gripper's joints, which move alike")
    gripper_open: float = setting(0.04, "The joints' position when the gripper is open")
    gripper_closed: float = setting(0.0, "The joints' position when the gripper is closed")
    server_timeout_s: float = setting(10.0, "How long an action server has to appear, and to accept a goal", 0.1, 600.0)


@dataclass(frozen=True)
class RobotSettings(StateSettings, GripperSettings):
    head_action: str = setting(
        "head_controller/follow_joint_trajectory", "The head's action; empty to turn the base instead"
    )
    head_joints: tuple[str, str] = setting(
        ("head_pan", "head_tilt"), "The pan and tilt joints; positive is left and up"
    )
    drive_while_charging: bool = setting(True, "Whether a task may drive off the charger; a rescan never does")
    other_drive_actions: tuple[str, ...] = setting(
        ("navigate_through_poses", "follow_waypoints", "dock_robot", "undock_robot"),
        "Actions, beside navigate_to_pose, with which other clients drive the robot",
    )


class Gripper:
    def __init__(self, node: Node, settings: GripperSettings, head: Goals | None = None):
        """Where one action serves the `head` too, as on Stretch, two clients would cancel each other's goals."""
        self._settings, name = settings, settings.gripper_action
        self.goals = head if head and head.name == name else None
        if name and not self.goals:
            self.goals = Goals(node, FollowJointTrajectory, name, settings.server_timeout_s)

    def grip(self, closed: bool) -> Job:
        if self.goals is None:
            return Outcome(False, "the robot has no gripper", unserved=True)
        joints = self._settings.gripper_joints
        position = self._settings.gripper_closed if closed else self._settings.gripper_open
        return self.goals.send(trajectory(joints, [position] * len(joints), 1.0))


class RosRobot:
    """Made on the executor's thread, and used from the planner's. `halt` may be called from either."""

    def __init__(self, node: Node, settings: RobotSettings, diagnostics: Diagnostics):
        self._node, self._settings, timeout_s = node, settings, settings.server_timeout_s
        self._state = RobotState(node, diagnostics, settings)
        self._memory_clock = MemoryClock(node) if memory_is_elsewhere(node) else None
        self._navigation = Goals(node, NavigateToPose, "navigate_to_pose", timeout_s, motion_outcome)
        self._drives = [self._navigation.active, *(ActiveGoals(node, name) for name in settings.other_drive_actions)]
        self._spin = Goals(node, Spin, "spin", timeout_s, motion_outcome)
        self._paths = Goals(node, ComputePathToPose, "compute_path_to_pose", timeout_s, path_outcome)
        self._arm = Goals(node, Manipulate, "emem/manipulate", timeout_s, _manipulation_outcome)
        self._head = (
            Goals(node, FollowJointTrajectory, settings.head_action, timeout_s) if settings.head_action else None
        )
        self._gripper = Gripper(node, settings, self._head)
        self._movers = [g for g in (self._navigation, self._spin, self._arm, self._head, self._gripper.goals) if g]
        node.create_timer(0.5, self._keep_watch, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def now(self) -> float:
        """In a fleet, the memory's time: the uplink dates this robot's views by it."""
        return self._memory_clock.now() if self._memory_clock else now_s(self._node)

    def knows_the_time(self) -> bool:
        return self._memory_clock is None or self._memory_clock.is_known

    def steady_s(self) -> float:
        return time.monotonic()

    def wait(self) -> None:
        time.sleep(_MOMENT_S)

    def grid(self) -> Grid | None:
        return self._state.grid

    def pose(self) -> BasePose | None:
        return self._state.pose()

    def status(self) -> RobotStatus:
        return RobotStatus(
            has_head=self._head is not None,
            can_manipulate=self._arm.is_served(),
            battery=self._state.battery,
            charging=self._state.charging,
            tethered=self._state.charging and not self._settings.drive_while_charging,
            unheard=self._state.unheard,
            run_stopped=self._state.run_stopped,
            driven_by_another=any(goals.any_foreign() for goals in self._drives),
            floor_z=self._state.floor_z,
        )

    def navigate(self, goal: BasePose) -> Job:
        return self._navigation.send(NavigateToPose.Goal(pose=self._stamped(goal)))

    def plan_path(self, goal: BasePose) -> Job:
        return _if_served(self._paths, ComputePathToPose.Goal(goal=self._stamped(goal)))

    def spin(self, angle_rad: float) -> Job:
        return _if_served(
            self._spin, Spin.Goal(target_yaw=float(angle_rad), time_allowance=to_duration(_SPIN_ALLOWANCE_S))
        )

    def point_head(self, pan_rad: float, tilt_rad: float) -> Job:
        if self._head is None:
            return Outcome(False, "the robot has no head", unserved=True)
        joints, target = self._settings.head_joints, (pan_rad, tilt_rad)
        before = self._state.joints(joints)
        duration_s = max(0.15, _apart(before, target) / _HEAD_RAD_S) if before else 2.0
        job = self._head.send(trajectory(joints, target, duration_s))
        return _Arrival(job, lambda: self._state.joints(joints), target, self._settings.server_timeout_s)

    def grip(self, closed: bool) -> Job:
        return self._gripper.grip(closed)

    def manipulate(self, manipulation: Manipulation) -> Job:
        step = manipulation
        goal = Manipulate.Goal(action=step.action, label=step.label, object=step.object, place=step.place)
        if step.point:
            header = to_header(now_s(self._node), self._settings.map_frame)
            goal.point, goal.has_point = PointStamped(header=header, point=to_point(step.point)), True
        return self._arm.send(goal)

    def halt(self) -> None:
        """Cancels whatever moves, at once."""
        for goals in self._movers:
            goals.halt()

    def settle(self) -> None:
        """Halts, and waits a short while for the servers to confirm it."""
        self.halt()
        while not all(goals.is_idle() for goals in self._movers):
            self.wait()

    def _keep_watch(self) -> None:
        self._state.refresh()
        self._navigation.halt_if_unwatched(_UNWATCHED_S)
        for goals in self._movers:
            goals.cancel_strays()

    def _stamped(self, goal: BasePose) -> Any:
        return to_pose_stamped(Pose.planar(*goal), _LATEST, self._settings.map_frame)


class _Arrival:
    """Controllers report success early, so this waits until the joints are at the target, or still and near it."""

    def __init__(
        self, job: Job, measure: Callable[[], Sequence[float] | None], target: Sequence[float], timeout_s: float
    ):
        self._job, self._measure, self._target, self._timeout_s = job, measure, target, timeout_s
        self._still: tuple[Sequence[float], float] | None = None  # where, and since when

    def poll(self) -> Outcome | None:
        outcome, measured = self._job.poll(), self._measure()
        if not (outcome and outcome.succeeded and measured) or _apart(measured, self._target) <= _HEAD_ARRIVED_RAD:
            return outcome
        if self._still is None or _apart(measured, self._still[0]) > _HEAD_ARRIVED_RAD / 4:
            self._still = measured, time.monotonic()
        still_s, off_rad = time.monotonic() - self._still[1], _apart(measured, self._target)
        if still_s > _HEAD_STILL_S and off_rad <= _HEAD_NEAR_RAD:
            return outcome
        return Outcome(False, f"it stopped {off_rad:.2f} rad from its goal") if still_s > self._timeout_s else None

    def cancel(self) -> None:
        self._job.cancel()


def _apart(some: Sequence[float], others: Sequence[float]) -> float:
    return max(abs(one - other) for one, other in zip(some, others, strict=True))


def _if_served(goals: Goals, goal: Any) -> Job:
    """The planner can do without these, so it does not wait for their servers."""
    return goals.send(goal) if goals.is_served() else Outcome(False, f"no server offers {goals.name}", unserved=True)


def trajectory(joints: Sequence[str], positions: Sequence[float], duration_s: float) -> Any:
    point = JointTrajectoryPoint(positions=[float(each) for each in positions], time_from_start=to_duration(duration_s))
    return FollowJointTrajectory.Goal(trajectory=JointTrajectory(joint_names=list(joints), points=[point]))


def _manipulation_outcome(succeeded: bool, result: Any) -> Outcome:
    reason = " ".join(result.reason.replace("_", " ").lower().split())
    return Outcome(True) if succeeded and result.succeeded else Outcome(False, reason or "the goal was aborted")
