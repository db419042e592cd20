"""Gazebo's RGB-D camera, as the built-in home's: one frame for each request, under the home's clock."""

from __future__ import annotations

from collections import deque
from functools import partial

import numpy as np
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Bool

from emem_ros.nodes.ros.conversions import seconds, to_header
from emem_ros.nodes.simulators import gazebo_topics as topics
from emem_ros.nodes.simulators.sim_camera import CAMERA_FRAME, CameraSettings, PacedCamera

_MOMENTS_KEPT = 1000
_PARTS = 3


class GazeboCamera(PacedCamera):
    """The home's clock skips hours and waits for the detector, and Gazebo's does not: `follow` relates the two."""

    def __init__(self, node: Node, settings: CameraSettings) -> None:
        super().__init__(node, settings)
        self._moments: deque[tuple[float, float]] = deque([(0.0, 0.0)], _MOMENTS_KEPT)  # Gazebo's time, and the home's
        self._asked_gazebo_t: float | None = None
        self._is_wanted = False
        self._frames: dict[float, dict[Publisher, Image | CameraInfo]] = {}  # by Gazebo's stamp
        self._trigger = node.create_publisher(Bool, topics.TRIGGER.topic, 1)
        node.create_subscription(Image, topics.COLOR.topic, partial(self._gather, self._color), 2)
        node.create_subscription(Image, topics.DEPTH.topic, partial(self._gather, self._depth), 2)
        node.create_subscription(CameraInfo, topics.CAMERA_INFO.topic, partial(self._gather, self._info), 2)

    def follow(self, gazebo_t: float, t: float, shows_the_world: bool) -> None:
        """Call it at each step. Until Gazebo has moved what people moved, no frame is asked for or passed on."""
        if gazebo_t == self._moments[-1][0]:
            self._moments.pop()
        self._moments.append((gazebo_t, t))
        if not shows_the_world:
            self.retake()
        elif self._is_wanted:
            self._is_wanted, self._asked_gazebo_t = False, self._asked_gazebo_t or gazebo_t
            self._trigger.publish(Bool(data=True))
        for stamp in [stamp for stamp, parts in self._frames.items() if len(parts) == _PARTS and stamp <= gazebo_t][:1]:
            self._pass_on(stamp)

    def retake(self) -> None:
        """The frame that is on its way shows how things were."""
        self._is_wanted = self._is_wanted or self._asked_gazebo_t is not None
        self._asked_gazebo_t = None
        self._frames.clear()

    def _send(self, t: float) -> None:
        self._is_wanted = True

    def _gather(self, publisher: Publisher, message: Image | CameraInfo) -> None:
        gazebo_t = seconds(message.header.stamp)
        if self._asked_gazebo_t is not None and gazebo_t >= self._asked_gazebo_t:
            self._frames.setdefault(gazebo_t, {})[publisher] = message

    def _pass_on(self, gazebo_t: float) -> None:
        parts = self._frames[gazebo_t]
        if not any(parts[self._color].data):  # Gazebo's first image is black
            self.retake()
            return
        self._asked_gazebo_t = None
        self._frames.clear()
        moments = np.array(self._moments)
        header = to_header(float(np.interp(gazebo_t, moments[:, 0], moments[:, 1])), CAMERA_FRAME)
        for publisher in (self._info, self._color, self._depth):
            parts[publisher].header = header
            publisher.publish(parts[publisher])
