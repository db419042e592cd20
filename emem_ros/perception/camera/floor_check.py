"""Whether depth puts the floor where TF does. Nothing else in a camera's messages gives away a wrong unit of depth."""

from __future__ import annotations

from collections import deque

import numpy as np

from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.frame import Frame

COLUMNS = 40  # of the grid that is sampled
LEVEL = 0.9  # the upward part of a level surface's normal
LEAST_SHARE = 0.03  # of the image, for a surface to count
AGREES = 0.7, 1.3  # the floor's distance below the camera by depth, over that by TF
BASE_LINK_UP_M = 0.6  # at most: only base_footprint is on the floor
WIDE = 2.0  # how far a surface reaches, over how far below the camera it is, for it to be more likely floor than table
LOWEST_CAMERA_M = 0.1
REMEMBERED = 50


class FloorCheck:
    """One camera's. A surface below the floor is wrong; one above it may be a table, until the floor itself is seen."""

    def __init__(self) -> None:
        self.warning: str | None = None
        self.is_sure = False
        self._seen_lower = False
        self._ratios: deque[tuple[float, bool]] = deque(maxlen=REMEMBERED)  # and whether that is too deep

    def add(self, capture: Capture, frame: Frame) -> None:
        if min(frame.depth_m.shape) < COLUMNS or capture.base is None or capture.base.camera_up_m < LOWEST_CAMERA_M:
            return
        base, up_m = capture.base
        lowest_m, level_m, reach_m = _lowest(frame)
        self._seen_lower |= lowest_m > AGREES[0] * up_m
        if self._seen_lower and not self.is_sure:
            self.warning = None
        if level_m <= 0 or lowest_m > AGREES[1] * level_m:  # no floor has anything below it
            return
        too_deep = level_m > AGREES[1] * up_m + (0.0 if "footprint" in base else BASE_LINK_UP_M)
        if level_m < AGREES[0] * up_m and reach_m < WIDE * level_m:
            return
        self._ratios.append((level_m / up_m, too_deep))
        self.is_sure = 2 * sum(deep for _, deep in self._ratios) > len(self._ratios)
        self.warning = None
        if self.is_sure or not self._seen_lower:
            ratio = float(np.quantile([each for each, _ in self._ratios], 0.75))  # some are of tables
            mend = "check the camera's mount in TF, and that its depth is in metres"
            if capture.has_integer_depth:
                scale = capture.settings.depth_scale
                mend = f"set depth_scale to about {scale / ratio:.2g}, not {scale:g}, or check the camera's mount in TF"
            self.warning = (
                f"the floor is not where TF puts it: the lowest level surface in the depth is {ratio * up_m:.2f} m "
                f"below the camera, and {base} is {up_m:.2f} m below. If that surface is the floor, {mend}"
            )


def _lowest(frame: Frame) -> tuple[float, float, float]:
    """How far below the camera it sees, how far below its lowest level surface is (or 0), and how far that reaches."""
    step = max(1, frame.intrinsics.width // COLUMNS)
    v, u = np.mgrid[: frame.intrinsics.height : step, : frame.intrinsics.width : step]
    points = frame.intrinsics.unproject(u, v, frame.depth_m[v, u]) @ frame.pose.rotation.T
    normals = np.cross(points[1:-1, 2:] - points[1:-1, :-2], points[2:, 1:-1] - points[:-2, 1:-1])
    is_level = np.abs(normals[..., 2]) > LEVEL * np.linalg.norm(normals, axis=-1)
    below_m, least = -points[1:-1, 1:-1, 2], max(1, round(LEAST_SHARE * is_level.size))
    lowest_m, level_m = (
        float(np.sort(np.where(chosen & (below_m > 0), below_m, 0), axis=None)[-least]) for chosen in (True, is_level)
    )
    on_it = points[1:-1, 1:-1][is_level & (below_m > AGREES[0] * level_m)]
    return lowest_m, level_m, float(np.hypot(*on_it.T[:2]).max(initial=0.0))
