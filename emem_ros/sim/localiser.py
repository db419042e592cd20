"""A localiser that is as wrong as AMCL in a home: its error changes as the base drives, and stays while it stands."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, wrap_angle
from emem_ros.planning.robot import BasePose

DEFAULT_ERROR = 1.0  # the simulators' `localization_error`
_OFF_M, _OFF_RAD = (0.05, 0.15), (math.radians(2), math.radians(5))
_STATED_M, _STATED_RAD = 0.22, 0.23  # AMCL states the spread of its whole cloud, which is wider than its error
_UPDATE_M = 0.25  # its `update_min_d`: a shorter drive changes nothing


class Localiser:
    """The error is an offset in x, y and yaw. Each drive takes it evenly to a new, independent one. `scale` is a factor
    on the error and on what is stated of it; 0 is an exact localiser."""

    def __init__(self, scale: float = 0.0, seed: int = 0) -> None:
        self.sigma_m, self.sigma_rad = scale * _STATED_M, scale * _STATED_RAD
        self._scale, self._rng = scale, np.random.default_rng(seed)
        self._before = self._after = self._draw()
        self._odometer_m = (0.0, _UPDATE_M)  # at the start and at the end of the drive

    def estimate(self, pose: BasePose, driven_m: float) -> BasePose:
        """What it reports for a true pose, with the odometer at `driven_m`."""
        return _shifted(pose, self._error(driven_m)) if self._scale else pose

    def true_in_map(self, pose: BasePose, driven_m: float) -> Pose:
        """`map -> odom`, where odometry is exact."""
        return Pose.planar(*self.estimate(pose, driven_m)) @ Pose.planar(*pose).inverse() if self._scale else Pose()

    def begin_drive(self, pose: BasePose, goal: BasePose, driven_m: float) -> BasePose:
        """The true pose at which it will report the goal."""
        if not self._scale:
            return goal
        self._before = self._after = self._error(driven_m)
        if math.dist(self.estimate(pose, driven_m)[:2], goal[:2]) >= _UPDATE_M:
            self._after = self._draw()
        end = _shifted(goal, -self._after)
        self._odometer_m = driven_m, driven_m + max(0.8 * math.dist(pose[:2], end[:2]), 1e-3)  # wheels stop a bit short
        return end

    def _error(self, driven_m: float) -> Floats:
        return self._before + np.interp(driven_m, self._odometer_m, (0.0, 1.0)) * (self._after - self._before)

    def _draw(self) -> Floats:
        off_m, heading = self._rng.uniform(*_OFF_M), self._rng.uniform(0.0, math.tau)
        off_rad = self._rng.uniform(*_OFF_RAD) * self._rng.choice((-1, 1))
        return self._scale * np.array([off_m * math.cos(heading), off_m * math.sin(heading), off_rad])


def _shifted(pose: BasePose, offset: Floats) -> BasePose:
    x, y, yaw = np.add(pose, offset).tolist()
    return BasePose(x, y, wrap_angle(yaw))
