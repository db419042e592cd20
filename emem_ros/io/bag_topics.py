"""Which of a bag's topics are each camera's, and its robot's."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.geometry.transforms import TransformBuffer, TransformError
from emem_ros.io.bag_files import TF_TYPES, BagFiles
from emem_ros.perception.camera.axes import facing_forward
from emem_ros.perception.camera.decoding import DEPTH_ENCODINGS
from emem_ros.perception.settings import CameraSettings, info_topic_beside

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
POSE_TYPE = "geometry_msgs/msg/PoseWithCovarianceStamped"
ONE_HOUSING_M = 0.2  # between the lenses of one camera, at most
_DEFAULTS = CameraSettings()
_TOPICS = ("color_topic", "depth_topic", "cloud_topic", "camera_info_topic", "depth_info_topic")


class BagTopics:
    """`mounts` are the bag's static transforms, which tell the lenses of one camera from those of another."""

    def __init__(self, bag: BagFiles, mounts: TransformBuffer) -> None:
        self._bag = bag
        self._mounts = mounts
        self._infos, self._clouds = self._of_type(INFO_TYPE), self._of_type(CLOUD_TYPE)
        self._images = self._of_type(*IMAGE_TYPES)
        self._depths = [topic for topic in self._images if _is_depth(topic, bag.first_of(topic))]
        self._colors = [topic for topic in self._images if topic not in self._depths]

    def camera(self, wanted: CameraSettings) -> CameraSettings:
        """`wanted`, with topics as the bag spells them. Those that were left at their defaults are looked for."""
        ranges = self._depths + self._clouds
        if named := self._named(wanted, "cloud_topic", self._clouds) or self._named(
            wanted, "depth_topic", self._images
        ):
            ranges = [named]
        color = self._named(wanted, "color_topic", self._images)
        color = color or self._best("color_topic", self._colors, lambda topic: self._color_merit(topic, ranges))
        depth = self._best("depth_topic", ranges, lambda topic: self._depth_merit(topic, color))
        info = self._named(wanted, "camera_info_topic", self._infos)
        info = info or self._best("camera_info_topic", self._infos, lambda topic: self._info_merit(topic, color))
        depth_info = self._named(wanted, "depth_info_topic", self._infos) or self._info_beside(depth)
        poses = self._of_type(POSE_TYPE)
        localizers = [topic for topic in poses if topic.endswith("/" + _DEFAULTS.localization_topic)]
        localization = wanted.localization_topic and (
            self._named(wanted, "localization_topic", poses)
            or max(localizers, key=lambda topic: _kinship(topic, color), default="")
        )
        return replace(
            wanted,
            color_topic=color,
            depth_topic=depth,
            cloud_topic=depth if depth in self._clouds else "",
            camera_info_topic=info,
            depth_info_topic=depth_info if depth_info and depth_info != info else "",
            localization_topic=localization,
        )

    def others(self, cameras: list[CameraSettings]) -> list[CameraSettings]:
        """The bag's other RGB-D cameras, with the settings of the first of these."""
        found = list(cameras)
        shared = replace(cameras[0], source="", camera_frame="", **{name: getattr(_DEFAULTS, name) for name in _TOPICS})
        if shared.localization_topic.endswith("/" + _DEFAULTS.localization_topic):
            shared = replace(shared, localization_topic=_DEFAULTS.localization_topic)
        ranges = self._depths + self._clouds
        for color in sorted(self._colors, key=lambda topic: self._color_merit(topic, ranges), reverse=True):
            free = [each for each in ranges if self._together(color, each) and not self._is_taken(each, found)]
            if free and self._is_color(color) and self._info_beside(color) and not self._is_taken(color, found):
                depth = max(free, key=lambda topic: self._depth_merit(topic, color))
                setting = "cloud_topic" if depth in self._clouds else "depth_topic"
                found.append(self.camera(replace(shared, color_topic=color, **{setting: depth})))  # type: ignore[arg-type]
        return found[len(cameras) :]

    def without_depth(self, cameras: list[CameraSettings]) -> list[str]:
        """The colour topics of cameras that have no depth to go with them."""
        colors = [topic for topic in self._colors if self._is_color(topic) and self._info_beside(topic)]
        return [topic for topic in colors if not any(self._together(topic, each.color_topic) for each in cameras)]

    def _of_type(self, *kinds: str) -> list[str]:
        return sorted(topic for topic, kind in self._bag.types.items() if kind in kinds)

    def _named(self, wanted: CameraSettings, setting: str, among: list[str]) -> str | None:
        if (name := getattr(wanted, setting)) == getattr(_DEFAULTS, setting):
            return None
        if (topic := _spelt(name, among)) is None:
            raise unknown(f"{setting} in this bag", name, among)
        return topic

    def _best(self, setting: str, candidates: list[str], merit: Callable[[str], Any]) -> str:
        if not candidates:
            held = ", ".join(sorted(self._bag.types)[:30]) or "nothing"
            needed = "Record a colour image, its CameraInfo, and a depth image or a point cloud"
            raise InputError(f"no topic could be the {setting.replace('_', ' ')}; the bag holds {held}. {needed}")
        return max(candidates, key=merit)

    def _color_merit(self, topic: str, ranges: list[str]) -> tuple[int, ...]:
        return (
            self._is_color(topic),
            any(self._frame(depth) == self._frame(topic) for depth in ranges),
            any(self._together(topic, depth) for depth in ranges),
            self._info_beside(topic) is not None,
            _kinship(topic, ranges[0]) if len(ranges) == 1 else 0,
            self._bag.types[topic] == IMAGE_TYPES[0],
        )

    def _depth_merit(self, topic: str, color: str) -> tuple[int, ...]:
        return (
            self._together(color, topic) is not False,
            topic not in self._clouds,
            self._frame(topic) == self._frame(color),
            bool(_words(topic) & {"aligned", "registered"}),
            _kinship(topic, color),
            self._bag.types[topic] == IMAGE_TYPES[0],
        )

    def _info_merit(self, topic: str, color: str) -> tuple[int, ...]:
        return topic == info_topic_beside(color), self._frame(topic) == self._frame(color), _kinship(topic, color)

    def _info_beside(self, topic: str) -> str | None:
        return info if (info := info_topic_beside(topic)) in self._infos else None

    def _is_color(self, topic: str) -> bool:
        is_grey = re.match(r"mono|8uc1|16uc1", _form(self._bag.first_of(topic)))
        return not is_grey and not _words(topic) & {"ir", "infra"}

    def _is_taken(self, topic: str, cameras: list[CameraSettings]) -> bool:
        """Whether it is another stream of one of these: in its namespace and, as far as TF says, in its housing."""
        return any(
            _kinship(topic, each.color_topic) >= _kinship(each.color_topic, each.depth_topic)
            and self._together(each.color_topic, topic) is not False
            for each in cameras
        )

    def _together(self, a: str, b: str) -> bool | None:
        """Whether two topics come from one housing; None if TF does not say."""
        if self._frame(a) == self._frame(b):
            return True
        try:
            pose = self._mounts.lookup(self._frame(a), self._frame(b))
        except TransformError:
            return None
        same_way = facing_forward(pose) or facing_forward(pose.inverse())
        return bool(same_way) and math.hypot(*pose.position) < ONE_HOUSING_M

    def _frame(self, topic: str) -> str:
        message = self._bag.first_of(topic)
        return "" if message is None else message.header.frame_id.lstrip("/")


def names_a_topic(camera: CameraSettings) -> bool:
    return any(getattr(camera, name) != getattr(_DEFAULTS, name) for name in _TOPICS)


def transform_topics(types: Mapping[str, str], color_topic: str = "") -> list[str]:
    """The TF topics of the camera's own robot, where a bag holds several robots; otherwise all of them."""
    every = [topic for topic, kind in types.items() if kind in TF_TYPES]
    return [topic for topic in every if color_topic.startswith(topic.rpartition("/")[0] + "/")] or every


def _spelt(name: str, topics: Iterable[str]) -> str | None:
    """The topic of that name, or else the one that is that name in a namespace."""
    return min((topic for topic in topics if f"/{topic}".endswith("/" + name.lstrip("/"))), key=len, default=None)


def _is_depth(topic: str, image: Any) -> bool:
    form = _form(image)
    if _words(topic) & {"ir", "infra", "infrared", "confidence", "disparity"}:
        return False
    return (
        "compresseddepth" in form
        or (form.split(";")[0].strip() in DEPTH_ENCODINGS)
        or ("png" in form and topic.endswith("/compressedDepth"))
    )


def _form(image: Any) -> str:
    return str(getattr(image, "encoding", getattr(image, "format", ""))).lower()


def _words(topic: str) -> set[str]:
    return set(re.findall(r"[a-z]+", topic.lower()))


def _kinship(a: str, b: str) -> int:
    """How many leading namespaces two topics share."""
    return len(posixpath.commonpath([f"/{a}", f"/{b}"]).rstrip("/").split("/"))
