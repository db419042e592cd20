"""The built-in home's RGB-D camera on the graph, and when it takes a frame."""

from __future__ import annotations

import array
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.msg import View
from emem_ros.nodes.ros.conversions import seconds, to_header
from emem_ros.sim.ground_truth import GroundTruthDetector
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.pacing import Pacing
from emem_ros.sim.renderer import Renderer, camera_intrinsics

CAMERA_FRAME, DEPTH_TOPIC = "camera_optical_frame", "camera/depth/image_raw"


@dataclass(frozen=True)
class CameraSettings(Checked):
    width: int = setting(640, "Of the images, in pixels; the height is three quarters of it", 64, 1920)
    rate_hz: float = setting(3.0, "The most frames in a second of the wall's clock", 0.01, 25.0)
    lockstep: bool = setting(
        False, "Take a frame only at rest, once the last gave a view; the clock waits for a slow detector"
    )


class PacedCamera(ABC):
    """A simulator's camera topics. The simulator asks `is_due` at each step, and then calls `publish`."""

    def __init__(self, node: Node, settings: CameraSettings, depth_topic: str = DEPTH_TOPIC) -> None:
        self._color = node.create_publisher(Image, "camera/color/image_raw", 2)
        self._depth = node.create_publisher(Image, depth_topic, 2)
        self._info = node.create_publisher(CameraInfo, "camera/color/camera_info", 2)
        self._node, self._pacing = node, Pacing(settings.rate_hz)
        self._views = node.create_subscription(View, "emem/views", self._on_view, 5) if settings.lockstep else None

    def is_due(self, t: float, moving: bool) -> bool:
        """With no perception node to keep step with, the camera runs freely."""
        self._pacing.lockstep = self._views is not None and self._node.count_publishers(self._views.topic_name) > 0
        if moving:
            self._pacing.note_motion(t, time.monotonic())
        return self._pacing.is_due(t, time.monotonic())

    def holds_the_clock(self) -> bool:
        return self._pacing.holds_the_clock(time.monotonic())

    def publish(self, t: float) -> None:
        if self._color.get_subscription_count() or self._depth.get_subscription_count():
            self._pacing.note_frame(t, time.monotonic())
            self._send(t)

    @abstractmethod
    def _send(self, t: float) -> None:
        """Publishes one frame."""

    def _on_view(self, view: View) -> None:
        self._pacing.note_view(seconds(view.header.stamp), time.monotonic())


class SimCamera(PacedCamera):
    def __init__(
        self,
        node: Node,
        robot: Manipulator,
        settings: CameraSettings,
        truth: GroundTruthDetector | None,
        seed: int,
        mounted: tuple[Intrinsics, str, str] | None = None,
    ) -> None:
        """`mounted` is another camera's lens, frame and depth topic."""
        plain = camera_intrinsics(settings.width, settings.width * 3 // 4), CAMERA_FRAME, DEPTH_TOPIC
        self._intrinsics, self._frame, depth_topic = mounted or plain
        super().__init__(node, settings, depth_topic)
        self._robot, self._ground_truth = robot, truth
        self._renderer, self._rng = Renderer(robot.world), np.random.default_rng(seed)
        self._renderer.render(robot.pose_camera_in_map, self._intrinsics)  # Open3D takes seconds to load

    def _send(self, t: float) -> None:
        shot = self._renderer.render(self._robot.pose_camera_in_map, self._intrinsics)
        header = to_header(t, self._frame)
        if self._ground_truth is not None:
            self._ground_truth.expect(shot)
        depth_mm = np.nan_to_num(1000 * shot.depth_m(self._rng)).round().astype("<u2")
        color = _to_image(shot.color, "rgb8", header)
        self._info.publish(_to_camera_info(self._intrinsics, header))
        self._color.publish(color)
        self._depth.publish(_to_image(depth_mm, "16UC1", header))


def _to_image(pixels: NDArray[np.generic], encoding: str, header: Header) -> Image:
    height, width = pixels.shape[:2]
    data = array.array("B", pixels.tobytes())
    return Image(header=header, height=height, width=width, encoding=encoding, step=len(data) // height, data=data)


def _to_camera_info(lens: Intrinsics, header: Header) -> CameraInfo:
    k = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    info = CameraInfo(header=header, width=lens.width, height=lens.height, distortion_model="plumb_bob", d=[0.0] * 5)
    info.k, info.r, info.p = k.ravel(), np.eye(3).ravel(), np.column_stack([k, np.zeros(3)]).ravel()
    return info
