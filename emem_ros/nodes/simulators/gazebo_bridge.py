"""Does what `ros_gz_bridge` would for our topics, where that is not installed. It runs in Gazebo's own Python."""

from __future__ import annotations

import array
import contextlib
import importlib
import os
import pkgutil
from collections.abc import Callable
from types import ModuleType
from typing import Any

import gz
import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool, Float64, Header
from tf2_msgs.msg import TFMessage

from emem_ros.nodes.simulators.gazebo_topics import BRIDGED_TOPICS, BridgedTopic

ENCODINGS = {3: "rgb8", 13: "32FC1"}  # by gz.msgs.PixelFormatType


def gz_library(name: str) -> ModuleType:
    """Up to Ionic the bindings carry their version in their name, as in `gz.transport14`."""
    found = [module.name for module in pkgutil.iter_modules(gz.__path__) if module.name.rstrip("0123456789") == name]
    return importlib.import_module(f"gz.{max(found, default=name)}")


def _named(header: Any, key: str) -> str:
    return next((entry.value[0].replace("::", "/") for entry in header.data if entry.key == key), "")


def _header(header: Any) -> Header:
    return Header(stamp=Time(sec=header.stamp.sec, nanosec=header.stamp.nsec), frame_id=_named(header, "frame_id"))


def _transforms(poses: Any) -> TFMessage:
    message = TFMessage()
    for pose in poses.pose:
        p, q = pose.position, pose.orientation
        shift, turn = Vector3(x=p.x, y=p.y, z=p.z), Quaternion(x=q.x, y=q.y, z=q.z, w=q.w)
        stamped = TransformStamped(header=_header(pose.header), transform=Transform(translation=shift, rotation=turn))
        stamped.child_frame_id = _named(pose.header, "child_frame_id")
        message.transforms.append(stamped)
    return message


def _image(image: Any) -> Image:
    message = Image(header=_header(image.header), height=image.height, width=image.width, step=image.step)
    message.encoding, message.data = ENCODINGS[image.pixel_format_type], array.array("B", image.data)
    return message


def _camera_info(info: Any) -> CameraInfo:
    message = CameraInfo(header=_header(info.header), height=info.height, width=info.width)
    message.distortion_model, message.d = "plumb_bob", list(info.distortion.k)
    message.k, message.p = list(info.intrinsics.k), list(info.projection.p)
    return message


CONVERTERS: dict[str, tuple[type, Callable[[Any], Any]]] = {  # to a ROS message, or to a Gazebo message's fields
    "Pose_V": (TFMessage, _transforms),
    "Image": (Image, _image),
    "CameraInfo": (CameraInfo, _camera_info),
    "Double": (Float64, lambda message: {"data": message.data}),
    "Boolean": (Bool, lambda message: {"data": message.data}),
}


def bridge(bridged: BridgedTopic, node: Node, gz_node: Any) -> None:
    ros_type, convert = CONVERTERS[bridged.gz_type]
    file = "camera_info" if bridged.gz_type == "CameraInfo" else bridged.gz_type.lower()
    gz_type = getattr(importlib.import_module(f"{gz_library('msgs').__name__}.{file}_pb2"), bridged.gz_type)
    if bridged.to_ros:
        to_ros = node.create_publisher(ros_type, bridged.topic, 10)
        gz_node.subscribe(gz_type, f"/{bridged.topic}", lambda message: to_ros.publish(convert(message)))
    else:
        to_gz = gz_node.advertise(f"/{bridged.topic}", gz_type)
        node.create_subscription(ros_type, bridged.topic, lambda ros: to_gz.publish(gz_type(**convert(ros))), 10)


def main() -> None:
    rclpy.init()
    node, gz_node = Node("emem_gz_bridge"), gz_library("transport").Node()
    for bridged in BRIDGED_TOPICS:
        bridge(bridged, node, gz_node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
    os._exit(0)  # Gazebo's bindings can abort while Python shuts down


if __name__ == "__main__":
    main()
