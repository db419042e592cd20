"""Stretch's single moves. Each is a generator that yields while it waits, and raises `Failed` if it cannot be done."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping
from typing import Literal, TypeVar

from emem_ros.geometry.pose import Floats, Pose, Vec3, wrap_angle
from emem_ros.manipulation.driver import (
    APERTURE,
    APERTURE_PER_RAD,
    ARM,
    CONTACT,
    EYE_M,
    FINGER,
    LIFT,
    LIMITS,
    PAN,
    ROTATE,
    STOWED,
    TILT,
    TRANSLATE,
    YAW,
    Driver,
    Mode,
)
from emem_ros.manipulation.last_look import points_of
from emem_ros.model.failures import ROBOT_PREFIX, Failure
from emem_ros.planning.job import Job

T = TypeVar("T")
Waiting = Generator[None, None, T]

SQUEEZE = -0.03  # an aperture
_HOLDS_M = 0.015
_SETTLED, _SETTLING_S = 0.002, 0.3  # metres or radians, in so long
_PATIENCE_S = 60.0


class Failed(Exception):
    """The message is the goal's `reason`."""

    def __init__(self, reason: Failure | str, may_move: bool = True) -> None:
        super().__init__(reason.value if isinstance(reason, Failure) else reason)
        self.may_move = may_move


class Moves:
    def __init__(self, driver: Driver) -> None:
        self._driver = driver

    def joint(self, name: str) -> float:
        if name not in (joints := self._driver.joints()):
            raise Failed(f"{ROBOT_PREFIX}the driver reports no {name}", may_move=False)
        return joints[name]

    def base(self, frame: Literal["map", "odom"]) -> Pose:
        if (pose := self._driver.base(frame)) is None:
            raise Failed(f"{ROBOT_PREFIX}there is no transform from {frame} to the base", may_move=False)
        return pose

    def holds_something(self) -> bool:
        """Once the gripper has been told to close."""
        return APERTURE_PER_RAD * self.joint(FINGER) > _HOLDS_M

    def is_stowed(self) -> bool:
        return all(abs(self.joint(name) - value) < 0.03 for name, value in STOWED.items())

    def switch(self, mode: Mode) -> Waiting[None]:
        yield from self._finish(self._driver.switch(mode))

    def to(self, joints: Mapping[str, float]) -> Waiting[None]:
        for name, value in joints.items():
            if name in LIMITS and not LIMITS[name][0] <= value <= LIMITS[name][1]:
                raise Failed(Failure.OUT_OF_REACH)
        yield from self._finish(self._driver.move(joints))
        yield from self._settle()

    def drive(self, ahead_m: float) -> Waiting[None]:
        if abs(ahead_m) > 0.004:
            yield from self.to({TRANSLATE: ahead_m})

    def turn(self, angle_rad: float) -> Waiting[None]:
        goal = self.base("odom").yaw + angle_rad
        for _ in range(2):
            if abs(left := wrap_angle(goal - self.base("odom").yaw)) > 0.02:
                yield from self.to({ROTATE: left})

    def look(self, point: Vec3) -> Waiting[Floats]:
        """What the camera sees towards a point, in the base's frame."""
        pan = math.atan2(point[1], point[0])
        tilt = math.atan2(point[2] - EYE_M, math.hypot(*point[:2]))
        yield from self.to({PAN: pan - math.tau * (pan > LIMITS[PAN][1]), TILT: max(tilt, LIMITS[TILT][0])})
        since = self._driver.now()
        while (frame := self._driver.frame(since)) is None:
            yield from self._wait(since, "no depth image comes")
        return points_of(frame)

    def stow(self, clear_lift: float) -> Waiting[None]:
        """The way that it came: off the surface, back, up to where the wrist swings freely, in, and down."""
        if self.is_stowed():
            return
        if self.joint(ARM) > 0.01:
            yield from self.to({LIFT: min(self.joint(LIFT) + 0.02, LIMITS[LIFT][1])})
            yield from self.to({ARM: 0.0})
        if abs(self.joint(YAW) - STOWED[YAW]) > 0.03:
            yield from self.to({LIFT: min(max(clear_lift, self.joint(LIFT)), LIMITS[LIFT][1]), APERTURE: SQUEEZE})
        yield from self.to({name: value for name, value in STOWED.items() if name != LIFT})
        yield from self.to({LIFT: STOWED[LIFT]})

    def _finish(self, job: Job) -> Waiting[None]:
        began = self._driver.now()
        try:
            while (outcome := job.poll()) is None:
                yield from self._wait(began, "the driver does not finish a move")
        finally:
            job.cancel()
        if not outcome.succeeded:
            yield from self._wait(began, "")
            if CONTACT in outcome.reason:
                raise Failed(f"it touched something ({outcome.reason.rstrip('.')})")
            raise Failed(f"{ROBOT_PREFIX}{outcome.reason}", may_move=False)

    def _settle(self) -> Waiting[None]:
        """The driver reports a turn of the base 6 degrees early, and a tilt of the head 30."""
        began = since = self._driver.now()
        last = self._measures()
        while self._driver.now() - since < _SETTLING_S:
            yield from self._wait(began, "the joints do not come to rest")
            now = self._measures()
            if max(abs(wrap_angle(a - b)) for a, b in zip(now, last, strict=True)) > _SETTLED:
                since, last = self._driver.now(), now

    def _measures(self) -> list[float]:
        base = self.base("odom")
        return [*base.position[:2], base.yaw, *map(self.joint, (*STOWED, PAN, TILT, FINGER))]

    def _wait(self, began: float, trouble: str) -> Waiting[None]:
        yield
        if self._driver.is_run_stopped():
            raise Failed(f"{ROBOT_PREFIX}the run-stop is pressed", may_move=False)
        if trouble and self._driver.now() - began > _PATIENCE_S:
            raise Failed(f"{ROBOT_PREFIX}{trouble}", may_move=False)
