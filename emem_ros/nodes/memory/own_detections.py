"""A user's own `vision_msgs/Detection3DArray`, as a view."""

from __future__ import annotations

import math

import numpy as np
from vision_msgs.msg import Detection3D, Detection3DArray

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.model.view import Detection, View
from emem_ros.nodes.ros.conversions import from_point, from_pose, seconds

UPRIGHT = math.cos(math.radians(15))


def view_from_detections(message: Detection3DArray, pose_frame_in_map: Pose, source: str, trust_ids: bool) -> View:
    """With no depth to prove an absence, such views can create, confirm and move objects, but find none gone."""
    detections = [_detection(each, pose_frame_in_map, trust_ids) for each in message.detections if each.results]
    return View(seconds(message.header.stamp), detections, source, votes=True)


def _detection(message: Detection3D, pose_frame_in_map: Pose, trust_ids: bool) -> Detection:
    best, *rivals = sorted(message.results, key=lambda result: -result.hypothesis.score)
    if not best.hypothesis.class_id.strip() or not all(0 <= each.hypothesis.score <= 1 for each in message.results):
        raise InputError("a detection needs a class_id, and scores from 0 to 1")
    size = from_point(message.bbox.size)
    box_is_filled = any(size) or any(from_point(message.bbox.center.position))
    pose = pose_frame_in_map @ from_pose(message.bbox.center if box_is_filled else best.pose.pose)
    # A box that lies along its frame's axes says nothing of which way the object faces.
    has_yaw = min(size) > 0 and abs(pose.rotation[2, 2]) >= UPRIGHT and message.bbox.center.orientation.w != 1.0
    return Detection(
        label=best.hypothesis.class_id,
        position=pose.position,
        size=None if min(size) <= 0 else size if has_yaw else vec3(np.abs(pose.rotation) @ size),
        yaw=pose.yaw if has_yaw else None,
        score=best.hypothesis.score or 1.0,  # many detectors leave it unset
        instance=(message.id or None) if trust_ids else None,
        other_labels={rival.hypothesis.class_id: rival.hypothesis.score for rival in rivals},
    )
