"""The simulated manipulator on real wheels: it steers by a measured pose, and a physics engine does the moving.

The wheels are told angles, not speeds, and never more than a short way ahead of where they were measured. So a command
that comes late, as on a busy machine, slows the robot down, and cannot make it overshoot.
"""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import dataclass

from emem_ros.geometry.pose import Floats, wrap_angle
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.manipulator import PAN_LIMITS_RAD, RANGE_ON_A_CHARGE_M, TILT_LIMITS_RAD, Manipulator
from emem_ros.sim.motion import Steps
from emem_ros.sim.world import World

WHEEL_RADIUS_M, HALF_TRACK_M = 0.08, 0.12  # as in worlds/robot.sdf
LEAD_M, LEAD_RAD = 0.22, 0.8  # under half a turn of a wheel, so that its measured angle is never ambiguous
CLEARANCE_M = 0.3
ARRIVED_M, ARRIVED_RAD, HEAD_ARRIVED_RAD = 0.03, 0.03, 0.01
DRIVING_CONE_RAD = 0.3  # further off course than this, it turns on the spot
STILL_PER_S = 0.01  # metres or radians
STUCK_AFTER = 100  # measurements in a row with no progress
_ONE_STEP_S = 0.1


@dataclass(frozen=True)
class Measurement:
    pose: BasePose
    wheels_rad: tuple[float, float]  # left and right, give or take whole turns
    pan_rad: float
    tilt_rad: float


class WheeledManipulator(Manipulator):
    """Call `measure` with each report, then `step`; then send it `wheel_goal_rad` and `head_goal_rad`."""

    def __init__(self, world: World, localiser: Localiser | None = None) -> None:
        super().__init__(world, localiser)
        self._wheels_rad = self.wheel_goal_rad = (0.0, 0.0)
        self.head_goal_rad = (self.pan_rad, self.tilt_rad)
        self._still = False

    @property
    def moving(self) -> bool:
        return super().moving or not self._still

    def measure(self, now: Measurement, dt_s: float) -> None:
        driven_m = math.dist(now.pose[:2], self.pose[:2])
        turns = wrap_angle(now.pose.yaw - self.pose.yaw), now.pan_rad - self.pan_rad, now.tilt_rad - self.tilt_rad
        self._still = max(driven_m, *map(abs, turns)) <= STILL_PER_S * dt_s
        left, right = (old + wrap_angle(new - old) for old, new in zip(self._wheels_rad, now.wheels_rad, strict=True))
        self.pose, self.pan_rad, self.tilt_rad, self._wheels_rad = now.pose, now.pan_rad, now.tilt_rad, (left, right)
        self.driven_m += driven_m
        self.battery = max(0.0, self.battery - driven_m / RANGE_ON_A_CHARGE_M)

    def step(self, dt_s: float) -> None:
        super().step(min(dt_s, _ONE_STEP_S))  # more would only act on the same measurement again

    def path_to(self, goal: BasePose, start: BasePose | None = None) -> Floats | None:
        """Wheels do not follow a line exactly, so it keeps further from walls where it can."""
        tight = super().path_to(goal, start)
        wide = None if tight is None else self.world.home.grid.roadmap(CLEARANCE_M).path(start or self.pose, goal)
        return tight if wide is None else wide

    def _drive(self, goal: BasePose) -> Steps:
        path = self.path_to(goal)
        if path is None:
            return Outcome(False, "there is no way there")
        for x, y in path[1:].tolist():
            if not (yield from self._approach(x, y)):
                return Outcome(False, "the base is stuck")
        yield from self._turn(wrap_angle(goal.yaw - self.pose.yaw))
        return Outcome(True)

    def _approach(self, x: float, y: float) -> Generator[None, float, bool]:
        nearest_m, in_vain = math.inf, 0
        while (left_m := math.dist((x, y), self.pose[:2])) > ARRIVED_M:
            off_rad = wrap_angle(math.atan2(y - self.pose.y, x - self.pose.x) - self.pose.yaw)
            if left_m < 2 * ARRIVED_M and abs(off_rad) > DRIVING_CONE_RAD:  # just beside it: not worth a turn
                break
            nearest_m, in_vain = (left_m, 0) if left_m < nearest_m - ARRIVED_M else (nearest_m, in_vain + 1)
            if in_vain > STUCK_AFTER:
                self._roll(0.0, 0.0)
                return False
            self._roll(min(left_m, LEAD_M) * max(0.0, 1 - abs(off_rad) / DRIVING_CONE_RAD), off_rad)
            yield
        return True

    def _turn(self, angle_rad: float) -> Generator[None, float, None]:
        in_vain = 0
        while in_vain < STUCK_AFTER and (abs(angle_rad) > ARRIVED_RAD or not self._still):
            self._roll(0.0, angle_rad)
            before = self.pose.yaw
            yield
            angle_rad -= wrap_angle(self.pose.yaw - before)
            in_vain = in_vain + 1 if self._still else 0

    def _roll(self, ahead_m: float, turn_rad: float) -> None:
        apart_m = HALF_TRACK_M * max(-LEAD_RAD, min(LEAD_RAD, turn_rad))
        left, right = self._wheels_rad
        self.wheel_goal_rad = left + (ahead_m - apart_m) / WHEEL_RADIUS_M, right + (ahead_m + apart_m) / WHEEL_RADIUS_M

    def _point_head(self, pan_rad: float, tilt_rad: float) -> Steps:
        for joint, angle, (low, high) in (("pan", pan_rad, PAN_LIMITS_RAD), ("tilt", tilt_rad, TILT_LIMITS_RAD)):
            if not low <= angle <= high:
                return Outcome(False, f"a {joint} of {angle:.2f} rad is outside {low} to {high}")
        self.head_goal_rad = (pan_rad, tilt_rad)
        while math.dist(self.head_goal_rad, (self.pan_rad, self.tilt_rad)) > HEAD_ARRIVED_RAD:
            yield
        return Outcome(True)
