"""Optical frames (z forward, y down) and body frames (x forward, z up), which drivers and simulators mix up."""

from __future__ import annotations

from emem_ros.geometry.pose import Pose

OPTICAL_IN_BODY = Pose(orientation=(-0.5, 0.5, -0.5, 0.5))
SAME_WAY = 0.9  # the cosine between the lines of sight of one camera's lenses is more than this


def facing_forward(pose_in_optical: Pose) -> Pose | None:
    """The optical frame of a lens that looks the same way, whichever axes it has. None if it looks elsewhere."""
    poses = pose_in_optical, pose_in_optical @ OPTICAL_IN_BODY
    return next((pose for pose in poses if pose.rotation[2, 2] > SAME_WAY), None)


def looks_like_a_body_frame(pose_in_map: Pose) -> bool:
    """Taken as optical, it would lie on its side and look at the ceiling."""
    _, y_up, z_up = pose_in_map.rotation[2]
    return bool(abs(y_up) < 0.3 and z_up > 0.5)
