"""Detectors are trained on upright photos, and robots' cameras are not always upright."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.model.view import PixelBox
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D, Detector

STEEPEST_SINE = 0.2  # within 12 degrees of straight up or down, an image has no up


def quarter_turns(pose_camera_in_map: Pose) -> int:
    """How many anticlockwise quarter turns (`np.rot90`) bring the image nearest to upright."""
    up_x, up_y, _ = pose_camera_in_map.rotation[2]
    if math.hypot(up_x, up_y) < STEEPEST_SINE:
        return 0
    return round(math.atan2(up_x, -up_y) / (math.pi / 2)) % 4


def turn_image(rgb: Rgb, turns: int) -> Rgb:
    return np.ascontiguousarray(np.rot90(rgb, turns))


def detect_upright(detector: Detector, rgb: Rgb, pose_camera_in_map: Pose) -> list[Box2D]:
    """Boxes in `rgb` as it is, found in its upright copy."""
    turns = quarter_turns(pose_camera_in_map)
    upright = turn_image(rgb, turns)
    return [_turn_back(found, turns, *upright.shape[:2]) for found in detector.detect(upright)]


def turn_box(box: PixelBox, turns: int, height: int, width: int) -> PixelBox:
    """A box of an image of that size, after so many clockwise quarter turns."""
    x0, y0, x1, y1 = box
    for _ in range(turns):
        x0, y0, x1, y1 = height - y1, x0, height - y0, x1
        height, width = width, height
    return x0, y0, x1, y1


def _turn_back(found: Box2D, turns: int, height: int, width: int) -> Box2D:
    mask = None if found.mask is None else np.rot90(found.mask, -turns)
    return Box2D(found.label, turn_box(found.box, turns, height, width), found.score, mask)
