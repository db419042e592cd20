"""Whether depth puts the floor where TF does. Nothing in a camera's messages states the unit of its depth."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.frame import Frame

COLUMNS = 40  # of the grid that is sampled
LEVEL = 0.9  # the upward part of a level surface's normal
LEAST_SHARE = 0.03  # of the image, for a surface to count
AGREES = 0.7, 1.3  # the floor's distance below the camera by depth, over that by TF
BASE_LINK_UP_M = 0.6  # at most: only base_footprint is on the floor
WIDE = 2.0  # a surface that reaches less far than this times its distance below the camera is more likely a table
LOWEST_CAMERA_M = 0.1
REMEMBERED = 50  # frames
BASELINE_M = 0.05, 0.2  # a longer one favours the larger scale, by which more of the two views overlaps
SAME_DEPTH_M = 0.04  # not a share of the depth: the larger scale would then hide any error of the pose
CLEARLY = 0.1  # the share of an image, and of the moves, that one scale explains and the other does not


class FloorCheck:
    """One camera's. The lowest level surface may be only a table: once the camera moves, parallax tells."""

    def __init__(self) -> None:
        self.warning: str | None = None
        self.is_sure = False
        self._seen_lower = False
        self._is_wide = False
        self._levels: deque[tuple[float, bool]] = deque(maxlen=REMEMBERED)  # by depth over by TF, and if too deep
        self._earlier: Frame | None = None
        self._moves = 0
        self._parallax = 0  # moves that bear out the floor's scale, less those that bear out the depth's own

    def add(self, capture: Capture, frame: Frame) -> None:
        if min(frame.depth_m.shape) < COLUMNS or capture.base is None or capture.base.camera_up_m < LOWEST_CAMERA_M:
            return
        base, up_m = capture.base
        lowest_m, level_m, reach_m = _lowest(frame)
        self._seen_lower |= lowest_m > AGREES[0] * up_m
        if 0 < lowest_m < AGREES[1] * level_m:  # no floor has anything below it
            self._is_wide |= reach_m > WIDE * level_m
            too_deep = level_m > AGREES[1] * up_m + (0.0 if "footprint" in base else BASE_LINK_UP_M)
            self._levels.append((level_m / up_m, too_deep))
        too_deep = 2 * sum(deep for _, deep in self._levels) > len(self._levels)
        if not self._levels or (self._seen_lower and not too_deep):
            self.warning = None
            return
        ratio = float(np.quantile([each for each, _ in self._levels], 0.75))  # some are of tables
        if not too_deep:
            self._weigh_parallax(frame, 1 / ratio)
        self.is_sure = too_deep or self._parallax > CLEARLY * self._moves
        is_likely = self.is_sure or (self._is_wide and not self._moves)
        self.warning = _advice(capture, base, up_m, ratio) if is_likely else None

    def _weigh_parallax(self, frame: Frame, scale: float) -> None:
        earlier = self._earlier = self._earlier or frame
        baseline_m = math.dist(earlier.pose.position, frame.pose.position)
        if baseline_m < BASELINE_M[0]:
            return
        gain = _explained(earlier, frame, scale) - _explained(earlier, frame, 1.0)
        if abs(gain) > CLEARLY or baseline_m > BASELINE_M[1]:
            self._earlier = frame
            self._moves += 1
            self._parallax += (gain > CLEARLY) - (gain < -CLEARLY)


def _advice(capture: Capture, base: str, up_m: float, ratio: float) -> str:
    mend = "check the camera's mount in TF, and that its depth is in metres"
    if capture.has_integer_depth:
        scale = capture.settings.depth_scale
        mend = f"set depth_scale to about {scale / ratio:.2g}, not {scale:g}, or check the camera's mount in TF"
    return (
        f"the floor is not where TF puts it: the lowest level surface in the depth is {ratio * up_m:.2f} m below the "
        f"camera, and {base} is {up_m:.2f} m below. If that surface is the floor, {mend}"
    )


def _sampled(frame: Frame) -> Floats:
    """Points in the camera's frame, shape (rows, columns, 3)."""
    step = max(1, frame.intrinsics.width // COLUMNS)
    v, u = np.mgrid[: frame.intrinsics.height : step, : frame.intrinsics.width : step]
    return frame.intrinsics.unproject(u, v, frame.depth_m[v, u])


def _lowest(frame: Frame) -> tuple[float, float, float]:
    """How far below the camera it sees, how far below its lowest level surface is (or 0), and how far that reaches."""
    points = _sampled(frame) @ frame.pose.rotation.T
    normals = np.cross(points[1:-1, 2:] - points[1:-1, :-2], points[2:, 1:-1] - points[:-2, 1:-1])
    is_level = np.abs(normals[..., 2]) > LEVEL * np.linalg.norm(normals, axis=-1)
    below_m, least = -points[1:-1, 1:-1, 2], max(1, round(LEAST_SHARE * is_level.size))
    lowest_m, level_m = (
        float(np.sort(np.where(chosen & (below_m > 0), below_m, 0), axis=None)[-least]) for chosen in (True, is_level)
    )
    on_it = points[1:-1, 1:-1][is_level & (below_m > AGREES[0] * level_m)]
    return lowest_m, level_m, float(np.hypot(*on_it.T[:2]).max(initial=0.0))


def _explained(earlier: Frame, frame: Frame, scale: float) -> float:
    """The share of the earlier frame's points that are where the later one sees them, with all depth scaled."""
    lens, points = frame.intrinsics, frame.pose.unapply(earlier.pose.apply(scale * _sampled(earlier).reshape(-1, 3)))
    u, v = np.rint(lens.project(points)).T
    seen = (points[:, 2] > 0) & (u >= 0) & (u < lens.width) & (v >= 0) & (v < lens.height)
    measured_m = scale * frame.depth_m[v[seen].astype(int), u[seen].astype(int)]
    return int(np.count_nonzero(np.abs(measured_m - points[seen, 2]) < SAME_DEPTH_M)) / len(points)
