"""Finds the frames that would put false things in the memory, or take true things out, and says why."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from emem_ros.geometry.pose import Floats, Pose
from emem_ros.perception.camera.frame import Frame, Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.surfaces import Surfaces

logger = logging.getLogger(__name__)

DARK, BLOWN_OUT = 16, 250  # of 255
BLIND_SHARE = 0.97  # of the image
MOVED_M, TURNED_RAD = 0.03, math.radians(2)
FEWEST_DEPTHS = 16  # an image with fewer distinct readings is blank or drawn, and may well repeat
GRAVITY_PERIOD_S = 2.0
FEWEST_NORMALS = 100


class FrameFault(Enum):
    BLIND = "the colour image is too dark or too bright for a detector, so it proves no absence"
    UNIT_BOXES = "every box lies between 0 and 1. Boxes are [x0, y0, x1, y1] in pixels, not in shares of the image"
    EMPTY_BOXES = "no box covers any of the image. Boxes are [x0, y0, x1, y1] in pixels, not [x, y, width, height]"
    FROZEN_DEPTH = "the depth image stays exactly the same while the camera moves. Has the depth stream frozen?"
    QUATERNION_ORDER = (
        "by the pose, floors and walls are tilted, and with its quaternion read as [w, x, y, z] they are not. "
        "Orientations are [x, y, z, w]"
    )


class FaultLog:
    """Counts faults by source, and reports the 1st, the 10th, the 100th and so on."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, FrameFault]] = Counter()
        self.total = 0

    def add(self, frame: Frame, fault: FrameFault) -> None:
        self.total += 1
        self.counts[frame.source, fault] += 1
        count = self.counts[frame.source, fault]
        if count == 10 ** (len(str(count)) - 1):
            source = f" from {frame.source}" if frame.source else ""
            logger.warning("a frame%s at t = %.1f is not trusted (%d so far): %s", source, frame.t, count, fault.value)


def is_blind(color: Rgb) -> bool:
    red, green, blue = thumbnail(color).reshape(-1, 3).T
    dark = np.count_nonzero(np.maximum(np.maximum(red, green), blue) < DARK)
    blown_out = np.count_nonzero(np.minimum(np.minimum(red, green), blue) > BLOWN_OUT)
    return bool(dark + blown_out >= BLIND_SHARE * len(red) and min(dark, blown_out) < (1 - BLIND_SHARE) * len(red))


def thumbnail(image: Rgb) -> Rgb:
    step = max(1, len(image) // 24)
    return image[::step, ::step]


def box_fault(given: Sequence[Box2D], frame: Frame) -> FrameFault | None:
    if given and min(frame.depth_m.shape) > 8 and all(-0.5 < edge < 1.5 for found in given for edge in found.box):
        return FrameFault.UNIT_BOXES
    inverted = all(found.box[2] < found.box[0] or found.box[3] < found.box[1] for found in given)
    return FrameFault.EMPTY_BOXES if given and inverted else None


@dataclass(frozen=True, eq=False)
class _FirstUse:
    """The frame that a depth image first came with."""

    depth_m: Floats  # pooled
    pose: Pose  # in the odometry frame, where there is one
    content: object  # what the colour camera showed


class GeometryCheck:
    """Whether one camera's depth and poses belong together."""

    def __init__(self) -> None:
        self._first_use: _FirstUse | None = None
        self._gravity_checked_t = -math.inf
        self._misordered = False

    def fault(self, frame: Frame, pooled_m: Floats, boxes: Sequence[Box2D] | None) -> FrameFault | None:
        if self._is_frozen(frame, pooled_m, boxes):
            return FrameFault.FROZEN_DEPTH
        if self._misordered or abs(frame.t - self._gravity_checked_t) >= GRAVITY_PERIOD_S:
            self._gravity_checked_t = frame.t
            self._check_gravity(Surfaces.of(frame))
        return FrameFault.QUATERNION_ORDER if self._misordered else None

    def _is_frozen(self, frame: Frame, pooled_m: Floats, boxes: Sequence[Box2D] | None) -> bool:
        """A pose also jumps when a still robot relocalises, so odometry or the colour image must show the motion."""
        pose = frame.odom.inverse() @ frame.pose if frame.odom else frame.pose
        content = [tuple(each.box) for each in boxes or ()] if frame.color is None else thumbnail(frame.color).tobytes()
        first = self._first_use
        if first is None or first.depth_m.tobytes() != pooled_m.tobytes():
            self._first_use = _FirstUse(pooled_m, pose, content)
            return False
        moved = math.dist(first.pose.position, pose.position) > MOVED_M or first.pose.angle_to(pose) > TURNED_RAD
        confirmed = frame.odom is not None or content != first.content
        return bool(moved and confirmed and len(np.unique(pooled_m)) >= FEWEST_DEPTHS)

    def _check_gravity(self, surfaces: Surfaces) -> None:
        """Most of a room is level or upright. A frame that favours neither order leaves the verdict as it is."""
        if len(surfaces.normals) < FEWEST_NORMALS:
            return
        w, x, y, z = surfaces.pose.orientation
        (level, upright), (other_level, other_upright) = (
            (surfaces.level(pose).mean(), surfaces.upright(pose).mean())
            for pose in (surfaces.pose, Pose(surfaces.pose.position, (x, y, z, w)))
        )
        # Any one plane is upright under many wrong poses, but level under few.
        if other_level > max(0.1, 4 * level) and other_level + other_upright > max(0.35, level + upright + 0.1):
            self._misordered = True
        elif level + upright >= other_level + other_upright:
            self._misordered = False
