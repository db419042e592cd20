"""The simulated mobile manipulator: a round base, a pan-tilt head with the camera, a gripper and a battery."""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, vec3, wrap_angle
from emem_ros.model.records import GRIPPER
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim import arm
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.motion import Motion, Steps, pause, towards
from emem_ros.sim.world import World

RADIUS_M = 0.2
CAMERA_HEIGHT_M = 1.2
PAN_LIMITS_RAD = (-1.6, 1.6)
TILT_LIMITS_RAD = (-1.1, 0.5)
FINGER_OPEN_M = 0.04
SPEED_M_S, TURN_RAD_S, HEAD_RAD_S = 0.5, 1.2, 1.5
MANIPULATION_S = 3.0
RANGE_ON_A_CHARGE_M = 5000.0
OPTICAL_IN_HEAD = Pose(orientation=(-0.5, 0.5, -0.5, 0.5))
_LONGEST_STEP_S = 0.1


def camera_in_base(pan_rad: float, tilt_rad: float) -> Pose:
    """The optical frame. Positive is left and up."""
    tilt = Pose(orientation=(0.0, math.sin(-tilt_rad / 2), 0.0, math.cos(-tilt_rad / 2)))
    return Pose.planar(0.0, 0.0, pan_rad, CAMERA_HEIGHT_M) @ tilt @ OPTICAL_IN_HEAD


class Manipulator:
    """Base, head and arm each do one thing at a time: a new goal pre-empts the last.

    `pose` is the truth. Goals are in the map as the localiser has it, which is exact unless one is given.
    """

    radius_m, speed_m_s, turn_rad_s = RADIUS_M, SPEED_M_S, TURN_RAD_S

    def __init__(self, world: World, localiser: Localiser | None = None) -> None:
        self.world, self.localiser = world, localiser or Localiser()
        self.pose = BasePose(*world.home.dock.position[:2], world.home.dock.yaw)
        self.pan_rad, self.tilt_rad, self.finger_m = 0.0, -0.35, 0.0
        self.battery = 1.0
        self.driven_m = 0.0
        self.run_stopped = False
        self._motions: dict[str, Motion] = {}

    @property
    def pose_camera_in_map(self) -> Pose:
        return Pose.planar(*self.pose) @ camera_in_base(self.pan_rad, self.tilt_rad)

    @property
    def estimated_pose(self) -> BasePose:
        return self.localiser.estimate(self.pose, self.driven_m)

    @property
    def odom_in_map(self) -> Pose:
        """Odometry is exact, so this takes a true point to where the localiser puts it."""
        return self.localiser.true_in_map(self.pose, self.driven_m)

    @property
    def moving(self) -> bool:
        return any(motion.poll() is None for motion in self._motions.values())

    @property
    def camera_moving(self) -> bool:
        return self.moving and [part for part, motion in self._motions.items() if motion.poll() is None] != ["arm"]

    def step(self, dt_s: float) -> None:
        while dt_s > 0 and self.moving:
            for motion in self._motions.values():
                motion.stop("the run-stop is pressed") if self.run_stopped else motion.step(min(dt_s, _LONGEST_STEP_S))
            dt_s -= _LONGEST_STEP_S

    def path_to(self, goal: BasePose, start: BasePose | None = None) -> Floats | None:
        """The corners of the way, shape (n, 2); None where there is none, or the base does not fit at the goal."""
        grid = self.world.home.grid
        if not all(map(math.isfinite, (*goal, *(start or ())))) or not grid.is_free(goal[:2], self.radius_m - 0.03):
            return None
        return grid.roadmap(self.radius_m).path(start or self.pose, goal)

    def navigate(self, goal: BasePose) -> Job:
        """It stops where the localiser says that the goal is; if something stands there, as near to that as it can."""
        if (
            self.path_to(goal) is not None
            and (end := self.localiser.begin_drive(self.pose, goal, self.driven_m)) != goal
        ):
            ends = (BasePose(x, y, end.yaw) for x, y in np.linspace(end[:2], goal[:2], 6).tolist())
            goal = next((each for each in ends if self.path_to(each) is not None), goal)
        return self._start("base", self._drive(goal))

    def spin(self, angle_rad: float) -> Job:
        return self._start("base", self._spin(angle_rad))

    def point_head(self, pan_rad: float, tilt_rad: float) -> Job:
        return self._start("head", self._point_head(pan_rad, tilt_rad))

    def grip(self, closed: bool) -> Job:
        return self._start("arm", self._grip(closed))

    def manipulate(self, manipulation: Manipulation) -> Job:
        return self._start("arm", self._manipulate(manipulation))

    def _start(self, part: str, steps: Steps) -> Job:
        if part in self._motions:
            self._motions[part].stop("pre-empted")
        self._motions[part] = Motion(steps)
        return self._motions[part]

    def _drive(self, goal: BasePose) -> Steps:
        path = self.path_to(goal)
        if path is None:
            return Outcome(False, "there is no way there")
        for x, y in path[1:].tolist():
            left_m, heading = math.dist((x, y), self.pose[:2]), math.atan2(y - self.pose.y, x - self.pose.x)
            if left_m > 0.1:  # a shorter way is shuffled
                yield from self._turn(wrap_angle(heading - self.pose.yaw))
            while left_m > 0:
                step_m = min(left_m, self.speed_m_s * (yield))
                left_m -= step_m
                self.pose = BasePose(x - left_m * math.cos(heading), y - left_m * math.sin(heading), self.pose.yaw)
                self.driven_m += step_m
                self.battery = max(0.0, self.battery - step_m / RANGE_ON_A_CHARGE_M)
        yield from self._turn(wrap_angle(goal.yaw - self.pose.yaw))
        return Outcome(True)

    def _spin(self, angle_rad: float) -> Steps:
        if not math.isfinite(angle_rad):
            return Outcome(False, f"{angle_rad} is not an angle")
        yield from self._turn(angle_rad)
        return Outcome(True)

    def _turn(self, angle_rad: float) -> Generator[None, float, None]:
        start, turned = self.pose.yaw, 0.0
        while turned != angle_rad:
            turned = towards(turned, angle_rad, self.turn_rad_s * (yield))
            self.pose = self.pose._replace(yaw=wrap_angle(start + turned))

    def _point_head(self, pan_rad: float, tilt_rad: float) -> Steps:
        for joint, angle, (low, high) in (("pan", pan_rad, PAN_LIMITS_RAD), ("tilt", tilt_rad, TILT_LIMITS_RAD)):
            if not low <= angle <= high:
                return Outcome(False, f"a {joint} of {angle:.2f} rad is outside {low} to {high}")
        while (self.pan_rad, self.tilt_rad) != (pan_rad, tilt_rad):
            most = HEAD_RAD_S * (yield)
            self.pan_rad, self.tilt_rad = towards(self.pan_rad, pan_rad, most), towards(self.tilt_rad, tilt_rad, most)
        return Outcome(True)

    def _grip(self, closed: bool) -> Steps:
        yield from pause(0.5)
        self.finger_m = 0.0 if closed else FINGER_OPEN_M
        if not closed:
            for name in self.world.items_at(GRIPPER):  # the person takes it
                self.world.remove(name)
        return Outcome(True)

    def _manipulate(self, manipulation: Manipulation) -> Steps:
        yield from pause(MANIPULATION_S)
        point = manipulation.point and vec3(self.odom_in_map.unapply(manipulation.point))
        return arm.manipulate(self.world, self.pose, replace(manipulation, point=point))
