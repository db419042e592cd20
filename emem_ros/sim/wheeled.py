"""The simulated manipulator on real wheels: it steers by a measured pose, and a physics engine does the moving."""

from __future__ import annotations

import math
from collections.abc import Generator

from emem_ros.geometry.pose import wrap_angle
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose
from emem_ros.sim.manipulator import PAN_LIMITS_RAD, SPEED_M_S, TILT_LIMITS_RAD, TURN_RAD_S, Manipulator
from emem_ros.sim.motion import Steps
from emem_ros.sim.world import World

GAIN_PER_S = 2.0  # low enough to be stable when commands arrive a third of a second late
ARRIVED_M, ARRIVED_RAD, HEAD_ARRIVED_RAD = 0.04, 0.04, 0.01
DRIVING_CONE_RAD = 0.35  # further off course than this, it turns on the spot
STILL_PER_S = 0.01  # metres or radians
STUCK_S = 30.0


class WheeledManipulator(Manipulator):
    """Call `measure` with each pose from the simulator; then send it `speed_m_s`, `turn_rad_s` and `head_goal_rad`."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.speed_m_s = self.turn_rad_s = 0.0
        self.head_goal_rad = (self.pan_rad, self.tilt_rad)
        self._still = False

    @property
    def moving(self) -> bool:
        return super().moving or not self._still

    def measure(self, pose: BasePose, pan_rad: float, tilt_rad: float, dt_s: float) -> None:
        driven_m = math.dist(pose[:2], self.pose[:2])
        turns = wrap_angle(pose.yaw - self.pose.yaw), pan_rad - self.pan_rad, tilt_rad - self.tilt_rad
        self._still = max(driven_m, *map(abs, turns)) <= STILL_PER_S * dt_s
        self.pose, self.pan_rad, self.tilt_rad = pose, pan_rad, tilt_rad
        self.driven_m += driven_m

    def step(self, dt_s: float) -> None:
        if dt_s > 0:
            self.speed_m_s = self.turn_rad_s = 0.0  # unless a motion that is still running says otherwise
            super().step(dt_s)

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
        allowed_s = STUCK_S + math.dist((x, y), self.pose[:2]) / SPEED_M_S
        while (left_m := math.dist((x, y), self.pose[:2])) > ARRIVED_M:
            off_rad = wrap_angle(math.atan2(y - self.pose.y, x - self.pose.x) - self.pose.yaw)
            if left_m < 2 * ARRIVED_M and abs(off_rad) > DRIVING_CONE_RAD:  # just beside it: not worth a turn
                break
            self.turn_rad_s = _command(off_rad, TURN_RAD_S)
            self.speed_m_s = _command(left_m, SPEED_M_S) * max(0.0, 1 - abs(off_rad) / DRIVING_CONE_RAD)
            allowed_s -= yield
            if allowed_s < 0:
                return False
        return True

    def _turn(self, angle_rad: float) -> Generator[None, float, None]:
        allowed_s = STUCK_S + abs(angle_rad) / TURN_RAD_S
        while allowed_s > 0 and (abs(angle_rad) > ARRIVED_RAD or not self._still):
            self.turn_rad_s = _command(angle_rad, TURN_RAD_S) if abs(angle_rad) > ARRIVED_RAD else 0.0
            before = self.pose.yaw
            allowed_s -= yield
            angle_rad -= wrap_angle(self.pose.yaw - before)

    def _point_head(self, pan_rad: float, tilt_rad: float) -> Steps:
        for joint, angle, (low, high) in (("pan", pan_rad, PAN_LIMITS_RAD), ("tilt", tilt_rad, TILT_LIMITS_RAD)):
            if not low <= angle <= high:
                return Outcome(False, f"a {joint} of {angle:.2f} rad is outside {low} to {high}")
        self.head_goal_rad = (pan_rad, tilt_rad)
        while math.dist(self.head_goal_rad, (self.pan_rad, self.tilt_rad)) > HEAD_ARRIVED_RAD:
            yield
        return Outcome(True)


def _command(error: float, most: float) -> float:
    return max(-most, min(most, GAIN_PER_S * error))
