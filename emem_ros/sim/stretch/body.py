"""Stretch as its driver and Nav2 present it. Goals become the servos' set points, and physics does the rest."""

from __future__ import annotations

import math
from collections.abc import Mapping

from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose, wrap_angle
from emem_ros.manipulation import driver
from emem_ros.manipulation.driver import APERTURE, APERTURE_PER_RAD, ARM, LIFT, LIMITS, PAN, ROTATE, TILT, TRANSLATE
from emem_ros.model.records import GRIPPER
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import BasePose
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.motion import Steps, pause, towards
from emem_ros.sim.renderer import camera_intrinsics
from emem_ros.sim.stretch.model import BASE, CAMERA, FINGERS, TELESCOPE
from emem_ros.sim.stretch.world import PhysicalWorld

_CONTROL_S = 0.02
_SPEEDS = {LIFT: 0.15, ARM: 0.14, APERTURE: 0.15, PAN: 1.5, TILT: 1.5, TRANSLATE: 0.12, ROTATE: 0.6}  # others: 1
_GUARDED = {LIFT: 0.015, ARM: 0.02}  # so far behind its set point, a joint has met something
_BASE_GUARDED = 0.08, 0.2  # metres and radians


def head_camera(width: int) -> Intrinsics:
    """A D435's colour camera, which lies on its side."""
    return camera_intrinsics(width, width * 9 // 16, 69.0)


class StretchBody(Manipulator):
    """`pose` is the base's set point, which it follows to a millimetre unless something is in its way."""

    radius_m, speed_m_s, turn_rad_s = driver.TURNING_RADIUS_M, 0.26, 0.8
    world: PhysicalWorld

    def __init__(self, world: PhysicalWorld, localiser: Localiser | None = None) -> None:
        super().__init__(world, localiser)
        self.mode: driver.Mode = "navigation"
        self._set_points = {**driver.STOWED, PAN: self.pan_rad, TILT: self.tilt_rad, APERTURE: 0.0}
        self._turned = self.pose.yaw  # not wrapped
        for name, value in {**dict(zip(BASE, self.pose, strict=True)), **self._set_points}.items():
            if name not in (ARM, APERTURE):
                world.data.joint(name).qpos = value
        self._command()
        world.forward()

    @property
    def pose_camera_in_map(self) -> Pose:
        return self.world.pose_of(CAMERA)

    @property
    def measured_pose(self) -> Pose:
        return self.world.pose_of("base_link")

    @property
    def camera_moving(self) -> bool:
        return self.moving

    def joints(self) -> dict[str, float]:
        """Under the names of the driver's `joint_states`."""
        names = (*(name for name in LIMITS if name not in (ARM, APERTURE)), *TELESCOPE, *FINGERS)
        joints = {name: float(self.world.data.joint(name).qpos[0]) for name in names}
        return {ARM: sum(joints[name] for name in TELESCOPE), **joints}

    def step(self, dt_s: float) -> None:
        for _ in range(steps := math.ceil(dt_s / _CONTROL_S)):
            moving = self.moving
            super().step(dt_s / steps)
            if moving:
                self._command()
            self.world.step(dt_s / steps, moving)
            if moving:
                self._guard_the_base()

    def navigate(self, goal: BasePose) -> Job:
        return super().navigate(goal) if self.mode == "navigation" else self._ignored()

    def spin(self, angle_rad: float) -> Job:
        return super().spin(angle_rad) if self.mode == "navigation" else self._ignored()

    def point_head(self, pan_rad: float, tilt_rad: float) -> Job:
        return self.move({PAN: pan_rad, TILT: tilt_rad})

    def grip(self, closed: bool) -> Job:
        return self.move({APERTURE: 0.0 if closed else 0.15})

    def move(self, joints: Mapping[str, float]) -> Job:
        """A goal of the driver's one trajectory action."""
        goals = {ARM if name == "joint_arm" else name: value for name, value in joints.items()}
        for name in set(FINGERS) & set(goals):
            goals[APERTURE] = APERTURE_PER_RAD * goals.pop(name)
        for name, value in goals.items():
            if name in (TRANSLATE, ROTATE):
                if self.mode != "position" or {TRANSLATE, ROTATE} <= set(goals) or not math.isfinite(value):
                    return Outcome(False, f"{name} needs position mode, and a goal of its own")
            elif name not in LIMITS or not LIMITS[name][0] <= value <= LIMITS[name][1]:
                return Outcome(False, f"{name} cannot go to {value:.2f}")
        return self._start("arm", self._move(goals))

    def halt(self, reason: str = "the robot was told to stop") -> None:
        for motion in self._motions.values():
            motion.stop(reason)

    def _ignored(self) -> Job:
        return Outcome(False, f"the base did not move: the driver is in {self.mode} mode")

    def _drive(self, goal: BasePose) -> Steps:
        outcome = yield from super()._drive(goal)
        yield from pause(0.6)
        return outcome

    def _spin(self, angle_rad: float) -> Steps:
        outcome = yield from super()._spin(angle_rad)
        yield from pause(0.6)
        return outcome

    def _move(self, goals: dict[str, float]) -> Steps:
        if set(goals) == {APERTURE} and goals[APERTURE] > 0.03 and self.joints()[ARM] < 0.05:
            for name in self.world.items_at(GRIPPER):  # with the arm in, it opens for a person, who has hold of it
                self.world.remove(name)
        at = self._set_points
        at |= {TRANSLATE: 0.0, ROTATE: 0.0}
        try:
            while any(at[name] != goal for name, goal in goals.items()):
                dt_s, (ahead_m, turned_rad), (x, y, yaw) = (yield), (at[TRANSLATE], at[ROTATE]), self.pose
                at |= {name: towards(at[name], goal, _SPEEDS.get(name, 1.0) * dt_s) for name, goal in goals.items()}
                ahead_m, yaw = at[TRANSLATE] - ahead_m, wrap_angle(yaw + at[ROTATE] - turned_rad)
                self.pose = BasePose(x + ahead_m * math.cos(yaw), y + ahead_m * math.sin(yaw), yaw)
                self.pan_rad, self.tilt_rad = at[PAN], at[TILT]
                for name in set(goals) & set(_GUARDED):
                    if abs((measured := float(self.world.data.actuator(name).length[0])) - at[name]) > _GUARDED[name]:
                        at[name] = measured
                        return Outcome(False, f"{name} {driver.CONTACT}.")
        finally:
            self._command()
        yield from pause(0.6 if {TRANSLATE, ROTATE} & set(goals) else 0.2)
        return Outcome(True)

    def _command(self) -> None:
        self._turned += wrap_angle(self.pose.yaw - self._turned)
        wanted = dict(zip(BASE, (*self.pose[:2], self._turned), strict=True)) | self._set_points
        wanted[FINGERS[0]] = wanted.pop(APERTURE) / APERTURE_PER_RAD
        for name in wanted.keys() - {TRANSLATE, ROTATE}:
            self.world.data.actuator(name).ctrl = wanted[name]

    def _guard_the_base(self) -> None:
        x, y, yaw = self.world.data.qpos[:3].tolist()
        if math.dist((x, y), self.pose[:2]) > _BASE_GUARDED[0] or abs(yaw - self._turned) > _BASE_GUARDED[1]:
            self.pose = BasePose(x, y, wrap_angle(yaw))
            self._command()
            self.halt(f"the base's {driver.CONTACT}")
