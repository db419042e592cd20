"""The floor's height in the map, which need not be 0: a map may start at the camera, or span several storeys."""

from __future__ import annotations

import numpy as np

from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.surfaces import Surfaces

CAMERA_HEIGHT_M = (0.05, 2.3)  # over the floor that the robot stands on
PERIOD_S = 1.0
BAND_M = 0.1
LEAST_SHARE = 0.03  # of the image, to make a plane
WIDER_THAN_FURNITURE_M = 2.2
DEEPER_THAN_FURNITURE_M = 0.9  # below the camera


class FloorEstimator:
    """One camera's floor: the lowest level plane that it has seen. Until then z = 0, unless the depth refutes that."""

    def __init__(self) -> None:
        self._measured: float | None = None
        self._latest: tuple[float, float, float | None] | None = None  # the time, the camera's height, the floor's

    def height(self, frame: Frame) -> float | None:
        """None where nothing says where the floor is."""
        camera_z, latest = frame.pose.position[2], self._latest
        if latest is None or abs(frame.t - latest[0]) >= PERIOD_S or abs(camera_z - latest[1]) > BAND_M:
            self._latest = latest = frame.t, camera_z, self._measure(Surfaces.of(frame))
        return latest[2]

    def _measure(self, surfaces: Surfaces) -> float | None:
        camera_z = surfaces.pose.position[2]
        points = surfaces.pose.apply(surfaces.points)
        enough = max(1, round(LEAST_SHARE * surfaces.cells))

        def possible(z: float | None) -> float | None:
            if z is None or not CAMERA_HEIGHT_M[0] < camera_z - z < CAMERA_HEIGHT_M[1]:
                return None
            return z if np.count_nonzero(points[:, 2] < z - 2 * BAND_M) < enough else None

        self._measured = possible(self._measured)
        expected = possible(0.0) if self._measured is None else self._measured
        level = points[surfaces.level(surfaces.pose)]
        heights = np.sort(level[:, 2])
        starts = np.flatnonzero(np.searchsorted(heights, heights + BAND_M) - np.arange(len(heights)) >= enough)
        if not len(starts):
            return expected
        plane = level[np.abs(level[:, 2] - heights[starts[0] + enough // 2]) < BAND_M]
        lowest = float(np.median(plane[:, 2]))
        wide = np.ptp(plane[:, :2], axis=0).min() > WIDER_THAN_FURNITURE_M
        if expected is None:
            is_floor = wide or camera_z - lowest > DEEPER_THAN_FURNITURE_M
        else:
            is_floor = lowest < expected + 2 * BAND_M or (wide and self._measured is None)
        if is_floor:
            self._measured = expected = lowest
        return expected
