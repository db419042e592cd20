"""Stamps, points and poses, to and from their ROS messages."""

from __future__ import annotations

import math
from collections.abc import Iterable

from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, PoseStamped, Quaternion, Transform, TransformStamped, Vector3
from geometry_msgs.msg import Pose as PoseMessage
from rclpy.node import Node
from std_msgs.msg import Header

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose, Vec3, vec3

NANOSECONDS = 1_000_000_000


def now_s(node: Node) -> float:
    return node.get_clock().now().nanoseconds / NANOSECONDS


def seconds(stamp: Time | Duration) -> float:
    return stamp.sec + stamp.nanosec / NANOSECONDS


def to_stamp(t: float) -> Time:
    if not abs(t) < 2**31 - 1:
        raise InputError(f"the time {t} does not fit in a ROS stamp")
    whole = math.floor(t)
    return Time(sec=whole, nanosec=min(round((t - whole) * NANOSECONDS), NANOSECONDS - 1))


def to_duration(duration_s: float) -> Duration:
    stamp = to_stamp(duration_s)
    return Duration(sec=stamp.sec, nanosec=stamp.nanosec)


def to_header(t: float, frame: str) -> Header:
    return Header(stamp=to_stamp(t), frame_id=frame)


def to_point(position: Iterable[float]) -> Point:
    x, y, z = vec3(position)
    return Point(x=x, y=y, z=z)


def to_vector(values: Iterable[float]) -> Vector3:
    x, y, z = vec3(values)
    return Vector3(x=x, y=y, z=z)


def from_point(message: Point | Vector3) -> Vec3:
    point = message.x, message.y, message.z
    if not all(map(math.isfinite, point)):
        raise InputError(f"not a point: {point}")
    return point


def to_pose(pose: Pose) -> PoseMessage:
    x, y, z, w = pose.orientation
    return PoseMessage(position=to_point(pose.position), orientation=Quaternion(x=x, y=y, z=z, w=w))


def from_pose(message: PoseMessage) -> Pose:
    q = message.orientation
    return Pose(from_point(message.position), (q.x, q.y, q.z, q.w))


def to_pose_stamped(pose: Pose, t: float, frame: str) -> PoseStamped:
    return PoseStamped(header=to_header(t, frame), pose=to_pose(pose))


def to_transform(pose_child_in_parent: Pose, t: float, parent: str, child: str) -> TransformStamped:
    pose = pose_child_in_parent
    transform = Transform(translation=to_vector(pose.position), rotation=to_pose(pose).orientation)
    return TransformStamped(header=to_header(t, parent), child_frame_id=child, transform=transform)


def from_transform(message: Transform) -> Pose:
    q = message.rotation
    return Pose(from_point(message.translation), (q.x, q.y, q.z, q.w))
