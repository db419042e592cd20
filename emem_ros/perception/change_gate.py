"""When a camera's frames are worth searching for things of no class: while they change, and seldom otherwise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.model.view import Detection
from emem_ros.perception.camera.frame import Frame, Rgb

SETTLING_S, QUIET_PERIOD_S = 7.0, 15.0
CHANGED = 16  # of 255, in any cell of the thumbnail: a pen does that, and noise does not
MOVED_M, TURNED_RAD = 0.01, 0.005


class ChangeGate:
    """For one camera. What was found holds while the image and the pose stay the same. It is repeated for as long as
    the memory needs to count its votes, and after that only now and then."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._checked_at = self._changed_at = self._given_at = -math.inf
        self._seen: tuple[np.ndarray, Pose] | None = None
        self._found: Sequence[Detection] = ()

    def found(self, frame: Frame, search: Callable[[], Sequence[Detection]]) -> Sequence[Detection] | None:
        """None where this frame has nothing to say."""
        t = frame.t
        if frame.color is None or not self._period_s or abs(t - self._checked_at) < self._period_s:
            return None
        if abs(t - self._checked_at) > 2 * QUIET_PERIOD_S:  # another visit
            self._changed_at = t
        self._checked_at, thumbnail = t, _thumbnail(frame.color)
        if self._differs(thumbnail, frame.pose):
            self._seen, self._changed_at, self._found = (thumbnail, frame.pose), t, search()
        elif abs(t - self._changed_at) > SETTLING_S and abs(t - self._given_at) < QUIET_PERIOD_S:
            return None
        self._given_at = t
        return self._found

    def _differs(self, thumbnail: np.ndarray, pose: Pose) -> bool:
        if self._seen is None:
            return True
        before, then = self._seen
        moved = math.dist(pose.position, then.position) > MOVED_M or pose.angle_to(then) > TURNED_RAD
        return moved or bool(np.abs(thumbnail - before).max() > CHANGED)


def _thumbnail(rgb: Rgb) -> np.ndarray:
    import cv2

    return cv2.resize(rgb, (80, 60), interpolation=cv2.INTER_AREA).astype(np.int16)
