"""Which of a bag's topics are the camera's and the robot's."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.perception.camera.decoding import DEPTH_ENCODINGS
from emem_ros.perception.settings import CameraSettings, info_topic_beside

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
POSE_TYPE = "geometry_msgs/msg/PoseWithCovarianceStamped"
_DEFAULTS = CameraSettings()


def find_topics(wanted: CameraSettings, types: Mapping[str, str], first_of: Callable[[str], Any]) -> CameraSettings:
    """`wanted`, with topics as the bag spells them. Those that were left at their defaults are looked for."""
    images = {topic: first_of(topic) for topic, kind in types.items() if kind in IMAGE_TYPES}
    infos = [topic for topic, kind in types.items() if kind == INFO_TYPE]
    poses = [topic for topic, kind in types.items() if kind == POSE_TYPE]
    depths = [topic for topic, image in images.items() if _is_depth(topic, image)]
    colors = [topic for topic in images if topic not in depths]

    def choose(setting: str, named_among: Iterable[str], candidates: list[str], merit: Callable[[str], Any]) -> str:
        name = getattr(wanted, setting)
        if name != getattr(_DEFAULTS, setting):
            if (topic := _spelt(name, named_among)) is None:
                raise unknown(f"{setting} in this bag", name, named_among)
            return topic
        if not candidates:
            held = ", ".join(sorted(types)[:30]) or "nothing"
            raise InputError(f"no topic could be the {setting.replace('_', ' ')}; the bag holds {held}")
        return max(sorted(candidates), key=merit)

    def color_merit(topic: str) -> tuple[bool, bool, bool, bool]:
        is_color = not re.match(r"mono|8uc1|16uc1", _form(images[topic])) and not _words(topic) & {"ir", "infra"}
        has_depth = any(_frame(images[depth]) == _frame(images[topic]) for depth in depths)
        return is_color, has_depth, _spelt(info_topic_beside(topic), infos) is not None, types[topic] == IMAGE_TYPES[0]

    def depth_merit(topic: str) -> tuple[bool, bool, int, bool]:
        aligned = bool(_words(topic) & {"aligned", "registered"})
        return (
            _frame(images[topic]) == _frame(images[color]),
            aligned,
            _kinship(topic, color),
            types[topic] == IMAGE_TYPES[0],
        )

    def info_merit(topic: str) -> tuple[bool, bool, int]:
        return (
            topic == info_topic_beside(color),
            _frame(first_of(topic)) == _frame(images[color]),
            _kinship(topic, color),
        )

    if wanted.depth_topic != _DEFAULTS.depth_topic and (named := _spelt(wanted.depth_topic, depths)):
        depths = [named]
    color = choose("color_topic", images, colors, color_merit)
    depth = choose("depth_topic", images, depths, depth_merit)
    info = choose("camera_info_topic", infos, infos, info_merit)
    depth_info = choose("depth_info_topic", infos, [""], len) or _spelt(info_topic_beside(depth), infos)
    localizers = [topic for topic in poses if topic.endswith("/" + _DEFAULTS.localization_topic)] or [""]
    localization = wanted.localization_topic and choose(
        "localization_topic", poses, localizers, lambda t: _kinship(t, color)
    )
    return replace(
        wanted,
        color_topic=color,
        depth_topic=depth,
        camera_info_topic=info,
        depth_info_topic=depth_info if depth_info and depth_info != info else "",
        localization_topic=localization,
    )


def transform_topics(types: Mapping[str, str], color_topic: str) -> list[str]:
    """The TF topics of the camera's own robot, where a bag holds several robots; otherwise all of them."""
    every = [topic for topic, kind in types.items() if kind in TF_TYPES]
    namespaces = {topic: topic.rpartition("/")[0] + "/" for topic in every}
    own = [topic for topic in every if color_topic.startswith(namespaces[topic])]
    if not every:
        raise InputError("it holds no transforms, so the camera's pose is not known: record /tf and /tf_static too")
    return own or every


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


def _frame(message: Any) -> str | None:
    return None if message is None else message.header.frame_id.lstrip("/")


def _words(topic: str) -> set[str]:
    return set(re.findall(r"[a-z]+", topic.lower()))


def _kinship(a: str, b: str) -> int:
    """How many leading namespaces two topics share."""
    return len(posixpath.commonpath([f"/{a}", f"/{b}"]).rstrip("/").split("/"))
