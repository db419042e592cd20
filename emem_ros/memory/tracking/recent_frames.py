"""The depth of the last frames from each viewpoint, in RAM: only they know that a spot with no entry was empty."""

from __future__ import annotations

import math

from emem_ros.geometry.pose import Vec3
from emem_ros.model.view import Camera

VIEWPOINT_M, VIEWPOINT_SHARE = 0.5, 0.25  # the cells of position, and of the line of sight as a unit vector
MOST_BYTES = 20_000_000
_BYTES_OF_A_FRAME = 2000  # beside its depth

Taken = tuple[float, str, Camera]  # time and source


class RecentFrames:
    def __init__(self, per_viewpoint: int) -> None:
        self._per_viewpoint = per_viewpoint
        self._frames: dict[tuple[int, ...], list[Taken]] = {}  # the viewpoint that was used longest ago comes first
        self._bytes = 0

    def add(self, t: float, source: str, camera: Camera) -> None:
        cell = (
            *(round(value / VIEWPOINT_M) for value in camera.pose.position),
            *(round(value / VIEWPOINT_SHARE) for value in camera.pose.rotation[:, 2].tolist()),
        )
        before = self._frames.pop(cell, [])
        self._frames[cell] = sorted([*before, (t, source, camera)], key=lambda taken: taken[0])[-self._per_viewpoint :]
        self._bytes += _size(self._frames[cell]) - _size(before)
        while self._bytes > MOST_BYTES:
            self._bytes -= _size(self._frames.pop(next(iter(self._frames))))

    def clear(self) -> None:
        self._frames, self._bytes = {}, 0

    def after(self, t: float, point: Vec3, range_m: float) -> list[Taken]:
        """Those that were taken later, and within range of a point; the newest first."""
        later = (taken for frames in self._frames.values() for taken in frames if taken[0] > t)
        near = [taken for taken in later if math.dist(taken[2].pose.position, point) <= range_m]
        return sorted(near, key=lambda taken: -taken[0])


def _size(frames: list[Taken]) -> int:
    return sum(camera.depth_m.nbytes + _BYTES_OF_A_FRAME for _, _, camera in frames)
