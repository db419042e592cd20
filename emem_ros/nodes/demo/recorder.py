"""Keeps what the demo's animation shows: the camera's frames, their views, the memory's beliefs and the robot's way."""

from __future__ import annotations

import math
from collections import deque

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from emem_ros.nodes.conversions import seconds
from emem_ros.nodes.demo.stage import RosStage
from emem_ros.perception.decoding import color_of
from emem_ros.sim.film import Moment
from emem_ros.sim.telling import Telling

_IMAGES_KEPT = 30  # while their views are on the way
_TRAIL_STEP_M = 0.05


class Recorder:
    def __init__(self, node: Node, stage: RosStage, telling: Telling) -> None:
        self.moments: list[Moment] = []
        self._stage, self._telling = stage, telling
        self._images: deque[Image] = deque(maxlen=_IMAGES_KEPT)
        self._trail: list[tuple[float, float]] = []
        self._recorded: tuple[int, str] = (0, "")
        self._headline, self._first_change = "", 0
        node.create_subscription(Image, "camera/color/image_raw", self._on_image, qos_profile_sensor_data)

    def watch(self, is_proof: bool = False) -> None:
        """Keeps a moment if there is a new view or a new line to tell. Call it often, from the story's thread."""
        stage, telling = self._stage, self._telling
        if not telling.headline:
            return
        if telling.headline != self._headline:
            self._headline, self._first_change, self._trail = telling.headline, len(stage.changes), []
        x, y, _ = stage.pose().position
        if not self._trail or math.dist(self._trail[-1], (x, y)) > _TRAIL_STEP_M:
            self._trail.append((x, y))
        if (len(stage.views), telling.latest) == self._recorded:
            return
        self._recorded, view = (len(stage.views), telling.latest), stage.views[-1]
        image = next((image for image in list(self._images) if abs(seconds(image.header.stamp) - view.t) < 1e-3), None)
        if image is not None:
            moves = [change for change in stage.changes[self._first_change :] if change.kind == "moved"]
            t = stage.now()
            shown = (color_of(image), view, stage.memory.objects(t), moves, list(self._trail))
            self.moments.append(Moment(t, telling.headline, telling.latest, is_proof, *shown))

    def _on_image(self, image: Image) -> None:
        self._images.append(image)
