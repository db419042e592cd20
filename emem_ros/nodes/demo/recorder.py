"""Keeps what the demo's animation shows: the camera's frames, their views, the memory's beliefs and the robot's way."""

from __future__ import annotations

import io
import math
from collections import deque

import PIL.Image
from rclpy.node import Node
from sensor_msgs.msg import Image

from emem_ros.model.records import GRIPPER
from emem_ros.model.view import View
from emem_ros.nodes.demo.stage import RosStage
from emem_ros.nodes.ros.conversions import seconds
from emem_ros.perception.camera.decoding import color_of
from emem_ros.planning.robot import BasePose
from emem_ros.sim.film.moment import Knowledge, Moment, Photo

_IMAGES_KEPT = 10  # while their views are on the way
_STEP_M = 0.1


class Recorder:
    def __init__(self, node: Node, stage: RosStage) -> None:
        self.moments: list[Moment] = []
        self._stage = stage
        self._images: deque[Image] = deque(maxlen=_IMAGES_KEPT)
        self._photo: Photo | None = None
        self._chapter_began_t = 0.0
        node.create_subscription(Image, "camera/color/image_raw", self._on_image, _IMAGES_KEPT)

    def has_photo(self) -> bool:
        if self._stage.views and (self._photo is None or self._photo.view is not self._stage.views[-1]):
            self._photo = self._photo_of(self._stage.views[-1]) or self._photo
        return self._photo is not None

    def watch(self) -> None:
        """Keeps a moment if there is a new line, photo or position. Call it often, from the story's thread."""
        stage, last = self._stage, self.moments[-1] if self.moments else None
        if not (stage.telling.lines and self.has_photo() and self._photo):
            return
        line, pose = stage.telling.lines[-1], stage.pose()
        robot = BasePose(*pose.position[:2], pose.yaw)
        if last is None or line is not last.line or self._photo is not last.photo:
            t = stage.now()
            if last is None or line.chapter != last.line.chapter:
                self._chapter_began_t = t
            self.moments.append(Moment(t, line, self._photo, robot, self._knowledge(t)))
        elif math.dist(robot[:2], last.robot[:2]) > _STEP_M:
            self.moments.append(Moment(last.t, line, last.photo, robot, last.knowledge))

    def _knowledge(self, t: float) -> Knowledge:
        memory = self._stage.memory
        moves = [change for change in self._stage.changes if change.kind == "moved" and change.place != GRIPPER]
        unusable = [status.place.name for status in memory.places(t) if not status.usable]
        return Knowledge(memory.objects(t), unusable, [move for move in moves if move.t > self._chapter_began_t])

    def _photo_of(self, view: View) -> Photo | None:
        for image in list(self._images):
            if abs(seconds(image.header.stamp) - view.t) < 1e-3:
                PIL.Image.fromarray(color_of(image)).save(jpeg := io.BytesIO(), "JPEG", quality=95, subsampling=0)
                return Photo(jpeg.getvalue(), view)
        return None

    def _on_image(self, image: Image) -> None:
        self._images.append(image)
