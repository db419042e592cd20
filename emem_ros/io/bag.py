"""Frames from ROS 2 bags (MCAP, SQLite) and ROS 1 bags, with no ROS installed."""

from __future__ import annotations

import hashlib
import math
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError
from emem_ros.geometry.transforms import TransformBuffer
from emem_ros.io.bag_topics import find_topics, transform_topics
from emem_ros.memory.memory import Memory
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.camera.stream import CameraStream, Drop, add_transforms
from emem_ros.perception.models import Notify, log_warning
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import CameraSettings

METADATA = "metadata.yaml"
OTHER_FIXED_FRAMES = ("world", "odom")  # in a bag that was recorded with no map


def is_bag(path: str | os.PathLike[str]) -> bool:
    path = Path(path)
    return path.is_dir() or path.name == METADATA or path.suffix.lower() in (".bag", ".mcap", ".db3")


def play_bag(
    memory: Memory,
    path: str | os.PathLike[str],
    perception: Perception,
    camera: CameraSettings | None = None,
    *,
    every_s: float = 0.0,
    notify: Notify = log_warning,
) -> int:
    """Gives the memory a view of each frame that it has not had before, and says how many that was."""
    played = 0
    with memory.batch():
        for frame in bag_frames(path, camera, every_s=every_s, notify=notify):
            digest = hashlib.blake2b(f"bag frame of {frame.source}".encode(), digest_size=12).digest()
            if not memory.has_played(frame.t, digest):
                memory.observe(perception.view(frame))
                memory.note_played(frame.t, digest)
                memory.commit()
                played += 1
    return played


def bag_frames(
    path: str | os.PathLike[str],
    camera: CameraSettings | None = None,
    *,
    every_s: float = 0.0,
    notify: Notify = log_warning,
) -> Iterator[Frame]:
    """Frames at least `every_s` apart. Bad ones are counted and skipped; a bag with no good one is an `InputError`."""
    dropped: Counter[str] = Counter()
    reasons: dict[str, object] = {}

    def drop(what: str, why: object) -> None:
        dropped[what] += 1
        reasons[what] = why

    count, last_t = 0, -math.inf
    with _opened(Path(path)) as reader:
        for capture in _Bag(reader, drop).captures(camera or CameraSettings(), notify):
            if abs(capture.t - last_t) < every_s:
                continue
            try:
                frame = capture.decode()
            except InputError as error:
                drop("images", error)
                continue
            count, last_t = count + 1, frame.t
            yield frame
        if not count:
            why = reasons.get("images") or reasons.get("frames") or next(iter(reasons.values()), None)
            raise InputError(f"no usable frame: {why or 'no colour and depth images are stamped close together'}")
    for what, number in dropped.items():
        notify(f"Skipped {what}: {number}, the last because {reasons[what]}")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    if not path.exists():
        raise InputError(f"{path} does not exist")
    paths = [path.parent if path.name == METADATA else path]
    if path.is_dir() and not (path / METADATA).exists():  # a recorder that was killed writes none
        paths = sorted(file for file in path.iterdir() if file.is_file() and is_bag(file))
        if not paths:
            raise InputError(f"{path} is not a bag: it holds no {METADATA}, and no .mcap, .db3 or .bag file")
    try:
        reader = AnyReader(paths, default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        reader.open()
    except Exception as error:  # each format's reader has its own ways to fail
        mend = "If its recorder was killed, try `mcap recover`, `ros2 bag reindex` or `rosbag reindex`"
        raise InputError(f"{path} cannot be read as a bag: {_cause(error)}. {mend}") from error
    try:
        yield reader
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    finally:
        reader.close()


class _Bag:
    def __init__(self, reader: Any, drop: Drop) -> None:
        self._reader = reader
        self._drop = drop
        self._types = {each.topic: each.msgtype for each in reader.connections if each.msgcount}

    def captures(self, wanted: CameraSettings, notify: Notify) -> Iterator[Capture]:
        from tqdm import tqdm

        camera = find_topics(wanted, self._types, self._first_of)
        tf_topics = transform_topics(self._types, camera.color_topic)
        static_topics = [topic for topic in tf_topics if topic.endswith("static")]
        camera = replace(camera, map_frame=self._fixed_frame(camera.map_frame, tf_topics))
        topics = camera.color_topic, camera.depth_topic, camera.camera_info_topic
        notify(f"Reading {', '.join(topics)}, with poses in the frame {camera.map_frame}")
        roles = {
            camera.color_topic: "color",
            camera.depth_topic: "depth",
            camera.camera_info_topic: "info",
            camera.depth_info_topic: "depth_info",
            camera.localization_topic: "localization",
        }
        transforms = TransformBuffer()
        stream = CameraStream(camera, transforms, self._drop)

        # What is sent once may lie anywhere in the bag, and holds from its start.
        for _, _, message in self._messages(static_topics):
            add_transforms(transforms, message, static=True)
        for topic in (camera.camera_info_topic, camera.depth_info_topic):
            if (info := self._first_of(topic)) is not None:
                stream.add(roles[topic], info, 0.0)

        images = self._reader.topics[camera.depth_topic].msgcount
        with tqdm(total=images, unit="frame", mininterval=0.2 if sys.stderr.isatty() else 10.0) as progress:
            for topic, now, message in self._messages([*roles, *tf_topics], self._drop):
                if topic in roles:
                    stream.add(roles[topic], message, now)
                else:
                    for fault in add_transforms(transforms, message, static=topic in static_topics):
                        self._drop("transforms", fault)
                yield from stream.captures(now)
                progress.update(topic == camera.depth_topic)
            yield from stream.captures(math.inf)

    def _fixed_frame(self, wanted: str, tf_topics: list[str]) -> str:
        if wanted != CameraSettings.map_frame:
            return wanted
        parents = set()
        for _, _, message in self._messages(tf_topics):
            parents |= {each.header.frame_id.lstrip("/") for each in message.transforms}
            if wanted in parents:
                return wanted
        kinds = (wanted, *OTHER_FIXED_FRAMES)
        return next((frame for kind in kinds for frame in sorted(parents) if frame.rpartition("/")[2] == kind), wanted)

    def _first_of(self, topic: str) -> Any | None:
        return next((message for _, _, message in self._messages([topic])), None)

    def _messages(self, topics: Iterable[str], drop: Drop = lambda *_: None) -> Iterator[tuple[str, float, Any]]:
        """Each sound message of these topics, with its topic and the time that it was recorded."""
        connections = [each for each in self._reader.connections if each.topic in topics]
        if not connections:
            return
        try:
            for connection, nanoseconds, raw in self._reader.messages(connections):
                try:
                    message = self._reader.deserialize(raw, connection.msgtype)
                except Exception as error:
                    drop("messages", f"one on {connection.topic} is malformed ({_cause(error)})")
                else:
                    yield connection.topic, nanoseconds * 1e-9, message
        except Exception as error:
            raise InputError(f"the bag is damaged: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    return str(error).rstrip(".") or type(error).__name__
