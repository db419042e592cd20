"""What frames show of points whose truth is known. The story judges by this, not by the memory's own tests."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.model.view import View

_NEAR_M = 2.5
_JUST_IN_FRONT_M = (0.12, 0.6)
_SAME_THING_M = 0.45  # a drawer carries things so far


def is_blocked(view: View, point: Vec3) -> bool:
    """Whether a frame faces a point from near by, and has something just in front of it."""
    gap_m = _gap_m(view, point)
    return gap_m is not None and _JUST_IN_FRONT_M[0] < gap_m < _JUST_IN_FRONT_M[1]


def best_view_of(points: Sequence[Vec3], views: Sequence[View]) -> View | None:
    """Of the last visit to any of the points, the last frame with a whole thing there, or else the last of all."""
    facing = [view for view in views if any(_gap_m(view, point) is not None for point in points)]
    visit = [view for view in facing if math.dist(_eye(view), _eye(facing[-1])) < 0.1 and facing[-1].t - view.t < 60]
    for view in reversed(visit):
        whole = [each.position for each in view.detections if each.position and not each.truncated]
        if any(
            math.dist(position, as_localised(view, point)) < _SAME_THING_M for position in whole for point in points
        ):
            return view
    return visit[-1] if visit else None


def as_localised(view: View, point: Vec3) -> Vec3:
    """A simulator's odometry frame is the truth."""
    return vec3(view.camera.odom.apply(point)) if view.camera and view.camera.odom else point


def _eye(view: View) -> Vec3:
    return view.camera.pose.position if view.camera else (0.0, 0.0, 0.0)


def _gap_m(view: View, point: Vec3) -> float | None:
    """How far in front of a point the depth ends; None if the point is far, or out of the frame."""
    if view.camera is None:
        return None
    lens, depth_m, in_camera = (
        view.camera.intrinsics,
        view.camera.depth_m,
        view.camera.pose.unapply(as_localised(view, point)),
    )
    if not 0 < in_camera[2] < _NEAR_M:
        return None
    u, v = lens.project(in_camera) / (lens.width, lens.height)
    if not (0 <= u < 1 and 0 <= v < 1):
        return None
    return float(in_camera[2] - depth_m[int(v * depth_m.shape[0]), int(u * depth_m.shape[1])])
