"""A submap: the static geometry of about one room, which is rigid in itself and only loosely tied to the map."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, Vec3, vec3
from emem_ros.memory.tracking.scan_matching import LEVER_M

RADIUS_M = 4.0  # it serves the frames that look at a point this near to its origin
MOST_SURFELS = 40_000
KEPT_FIXES, LEAST_FIXES = 32, 4
FIX_EVERY_S, FIX_EVERY_M, YOUNG_S = 120.0, 1.0, 600.0
SIGNIFICANT, LEFT_OVER = 2.5, 1.5  # standard errors


@dataclass(eq=False)
class Submap:
    number: int
    layer: int  # rooms that share their coordinates, as storeys may, lie on different layers
    origin: Vec3
    anchored_at: float  # when it last took its coordinates from the localiser
    last_seen: float
    # One row for each visit or stop: its time, where the localiser put the camera (x, y), where the submap has
    # it, and the turn between them.
    fixes: list[list[float]] = field(default_factory=list)
    surfels: Floats = field(default_factory=lambda: np.zeros((0, 6), np.float32))  # their points are from `origin`

    def seen_from(self, eye: Vec3) -> Floats:
        return self.surfels + np.array([*np.subtract(self.origin, eye), 0, 0, 0], np.float32)

    def move(self, pose: Pose, with_the_map: bool = False) -> None:
        """`with_the_map`: the localiser's coordinates have changed in the same way."""
        self.origin = vec3(pose.apply(self.origin))
        self.surfels = (self.surfels.reshape(-1, 3) @ pose.rotation.T.astype(np.float32)).reshape(-1, 6)
        for fix in self.fixes:
            fix[3:5] = pose.apply((*fix[3:5], 0.0))[:2].tolist()
            if with_the_map:
                fix[1:3] = pose.apply((*fix[1:3], 0.0))[:2].tolist()
            else:
                fix[5] += pose.yaw

    def is_due(self, fix: list[float], has_moved: bool) -> bool:
        """Whether the localiser's error is likely to be a new one since the last fix."""
        return not self.fixes or self._is_a_first_stop(fix) or (has_moved and fix[0] - self.fixes[-1][0] > FIX_EVERY_S)

    def take_fix(self, fix: list[float], after_a_jump: bool, least_m: float) -> Pose | None:
        """Returns the move that follows: on the first tour at once, later only what chance cannot explain."""
        at_once = after_a_jump or self._is_a_first_stop(fix)
        self.fixes = [*self.fixes, fix][-KEPT_FIXES:]
        return self._best_fit() if at_once else self._consensus(least_m)

    def _is_a_first_stop(self, fix: list[float]) -> bool:
        is_young = bool(self.fixes) and fix[0] - self.fixes[0][0] < YOUNG_S
        return is_young and math.dist(fix[1:3], self.fixes[-1][1:3]) > FIX_EVERY_M

    def _best_fit(self) -> Pose:
        """The move that fits its fixes by least squares."""
        fixes = np.array(self.fixes)
        stated, own = fixes[:, 1:3] @ (1, 1j), fixes[:, 3:5] @ (1, 1j)
        turns = (stated - stated.mean()) * (own - own.mean()).conj() + LEVER_M**2 * np.exp(-1j * fixes[:, 5])
        yaw = float(np.angle(turns.sum()))
        shift = stated.mean() - own.mean() * np.exp(1j * yaw)
        return Pose.planar(shift.real, shift.imag, yaw)

    def _consensus(self, least_m: float) -> Pose | None:
        """The move that brings it towards where its visits, on average, say that it is; None while chance explains it.

        It began where the localiser's first, possibly wrong, word put it.
        """
        if len(self.fixes) < LEAST_FIXES:
            return None
        fixes = np.array(self.fixes)
        errors = np.column_stack([fixes[:, 1:3] - fixes[:, 3:5], -fixes[:, 5]])
        mean, (sigma_x, sigma_y, sigma_rad) = errors.mean(axis=0), errors.std(axis=0, ddof=1) / math.sqrt(len(fixes))
        shift = _significant_share(math.hypot(*mean[:2]), math.hypot(sigma_x, sigma_y), least_m) * mean[:2]
        yaw = _significant_share(abs(mean[2]), sigma_rad, least_m / 2) * mean[2]
        if not (shift.any() or yaw):
            return None
        x, y = fixes[:, 3:5].mean(axis=0).tolist()
        return Pose.planar(x + shift[0], y + shift[1], yaw) @ Pose((-x, -y, 0.0))


def _significant_share(size: float, standard_error: float, least: float) -> float:
    return 1 - LEFT_OVER * standard_error / size if size > max(least, SIGNIFICANT * standard_error) else 0.0
