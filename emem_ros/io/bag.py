"""Frames from ROS 2 bags (MCAP, SQLite) and ROS 1 bags, with no ROS installed."""

from __future__ import annotations

import hashlib
import math
import os
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from emem_ros.common.errors import InputError
from emem_ros.geometry.transforms import TransformBuffer
from emem_ros.io.bag_files import BagFiles, open_bag, parts_left_out
from emem_ros.io.bag_topics import BagTopics, names_a_topic, transform_topics
from emem_ros.io.camera_file import with_other_cameras
from emem_ros.io.map_file import grid_of
from emem_ros.memory.memory import Memory
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.camera.losses import Losses
from emem_ros.perception.camera.stream import CameraStream, add_transforms
from emem_ros.perception.frame_checks import FaultLog
from emem_ros.perception.harvest import Harvest
from emem_ros.perception.models import Notify, log_warning
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import CameraSettings
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.navigation.rooms import find_rooms

MAP_TYPE = "nav_msgs/msg/OccupancyGrid"
OTHER_FIXED_FRAMES = ("world", "odom")  # in a bag that was recorded with no map

Recording = str | os.PathLike[str] | Sequence[Path]  # a bag, or the files of a split one


def play_bag(
    memory: Memory,
    recording: Recording,
    perception: Perception,
    camera: CameraSettings | None = None,
    *,
    every_s: float = 0.0,
    notify: Notify = log_warning,
) -> Harvest:
    """Gives the memory a view of each frame that it has not had before."""
    perception.faults = FaultLog()
    harvest = Harvest(faults=perception.faults)
    with memory.batch():
        if grid := _map_in(recording, notify):
            memory.set_map_rooms(find_rooms(grid.indoors))
        for frame in bag_frames(recording, camera, every_s=every_s, notify=notify):
            digest = hashlib.blake2b(f"bag frame of {frame.source}".encode(), digest_size=12).digest()
            if not memory.has_played(frame.t, digest):
                view = perception.view(frame)
                memory.observe(view)
                memory.note_played(frame.t, digest)
                memory.commit()
                harvest.add(view)
    return harvest


def _map_in(recording: Recording, notify: Notify) -> Grid | None:
    """The last occupancy map, as SLAM's is the most complete. What is wrong with a bag is said when it is played."""
    with suppress(InputError), open_bag(_paths(recording)) as files:
        topics = [name for name, kind in files.types.items() if kind == MAP_TYPE and name.rpartition("/")[2] == "map"]
        for topic, _, message in deque(files.messages(topics[:1]), maxlen=1) if topics else ():
            notify(f"Finding rooms in {topic}")
            return grid_of(message)
    return None


def _paths(recording: Recording) -> list[Path]:
    return [Path(recording)] if isinstance(recording, str | os.PathLike) else list(recording)


def bag_frames(
    recording: Recording,
    camera: CameraSettings | None = None,
    *,
    every_s: float = 0.0,
    notify: Notify = log_warning,
) -> Iterator[Frame]:
    """Each camera's frames, at least `every_s` apart. A bag with no good one is an `InputError`."""
    paths = _paths(recording)
    try:
        with open_bag(paths) as files:
            try:
                yield from _Playback(files, camera or CameraSettings(), notify).frames(every_s)
            except InputError as error:
                if not files.faults:
                    raise
                causes = [*files.faults.values(), *([f"In what is left, {error}"] if files.types else [])]
                raise InputError(" ".join(cause if cause[-1] in ".?" else f"{cause}." for cause in causes)) from error
    except InputError as error:
        others = parts_left_out(paths)
        hint = f" (this is part of a split bag, with {others[0].name}: name its folder)" if others else ""
        raise InputError(f"{', '.join(map(str, paths))}: {error}{hint}") from error


class _Playback:
    def __init__(self, files: BagFiles, wanted: CameraSettings, notify: Notify) -> None:
        self._files = files
        self._notify = notify
        self._losses = Losses()
        self._buffers: dict[tuple[str, ...], TransformBuffer] = {}  # one for each robot, by its TF topics
        self._streams: list[CameraStream] = []
        self._roles: dict[str, list[tuple[CameraStream, str]]] = defaultdict(list)  # by topic
        self._frames_taken: set[str] = set()
        for camera in self._cameras(wanted):
            self._add_camera(camera)

    def frames(self, every_s: float) -> Iterator[Frame]:
        played: Counter[CameraStream] = Counter()
        last_t: dict[CameraStream, float] = {}
        for stream, capture in self._captures():
            if abs(capture.t - last_t.get(stream, -math.inf)) < every_s:
                continue
            try:
                frame = stream.decode(capture)
            except InputError as error:
                self._losses.drop("frames", error)
                continue
            played[stream], last_t[stream] = played[stream] + 1, frame.t
            yield frame
        for stream in self._streams:
            if stream.unpaired:
                self._losses.drop("unpaired images", stream.why_unpaired(), stream.unpaired)
        warnings = dict.fromkeys(text for stream in self._streams for text in stream.warnings.values() if text)
        if not played:
            why = self._losses.chief_cause("frames", "images", "messages", "unpaired images", "transforms")
            if not any(topic.endswith("static") for topics in self._buffers for topic in topics):
                warnings["the bag has no /tf_static, which usually holds the camera's mount"] = None
            raise InputError(". ".join([f"no usable frame: {why}", *(f"Also, {text}" for text in warnings)]))
        for line in self._losses.lines():
            self._notify(f"Skipped {line}")
        silent = [f"{each.settings.color_topic} gave no frame" for each in self._streams if not played[each]]
        for text in (*self._files.faults.values(), *silent, *warnings):
            self._notify(f"Warning: {text}")

    def _cameras(self, wanted: CameraSettings) -> list[CameraSettings]:
        topics = BagTopics(self._files, self._mounts(transform_topics(self._files.types)))
        cameras = [topics.camera(each) for each in with_other_cameras(wanted)]
        others = topics.others(cameras)
        for topic in topics.without_depth(cameras + others):
            self._notify(f"Leaving out {topic}: no depth goes with it")
        if not names_a_topic(wanted):
            return cameras + others
        for each in others:
            self._notify(f"Leaving out the camera of {each.color_topic}: list it in other_cameras, or name no topics")
        return cameras

    def _add_camera(self, camera: CameraSettings) -> None:
        tf_topics = tuple(transform_topics(self._files.types, camera.color_topic))
        if not tf_topics:
            raise InputError("it holds no transforms, so the camera's pose is not known: record /tf and /tf_static too")
        if tf_topics not in self._buffers:
            self._buffers[tf_topics] = self._mounts(tf_topics)
        camera = replace(camera, map_frame=self._fixed_frame(camera.map_frame, tf_topics))
        # A source is named after its frame, and two cameras may share that name.
        frame = getattr(getattr(self._files.first_of(camera.color_topic), "header", None), "frame_id", "")
        namespace = camera.color_topic.rpartition("/")[0] if frame in self._frames_taken else ""
        self._frames_taken.add(frame)
        stream = CameraStream(camera, self._buffers[tf_topics], self._losses.drop, namespace)
        self._streams.append(stream)
        roles = {
            "color": camera.color_topic,
            "depth": camera.range_topic,
            "info": camera.camera_info_topic,
            "depth_info": camera.depth_info_topic,
            "localization": camera.localization_topic,
        }
        for role, topic in roles.items():
            self._roles[topic].append((stream, role))
            if role.endswith("info") and (info := self._files.first_of(topic)) is not None:
                stream.add(role, info, 0.0)  # what is sent once may lie anywhere in the bag, and holds from its start
        self._notify(f"Reading {', '.join(list(roles.values())[:3])}, with poses in the frame {camera.map_frame}")

    def _captures(self) -> Iterator[tuple[CameraStream, Capture]]:
        from tqdm import tqdm

        depth_topics = {stream.settings.range_topic for stream in self._streams}
        total = sum(self._files.counts[topic] for topic in depth_topics)
        topics = {*self._roles, *(topic for each in self._buffers for topic in each)}
        with tqdm(total=total, unit="frame", mininterval=0.2 if sys.stderr.isatty() else 10.0) as progress:
            for topic, now, message in self._files.messages(topics, self._losses.drop):
                for stream, role in self._roles.get(topic, ()):
                    stream.add(role, message, now)
                for buffer in (each for tf_topics, each in self._buffers.items() if topic in tf_topics):
                    for fault in add_transforms(buffer, message, static=topic.endswith("static")):
                        self._losses.drop("transforms", fault)
                yield from ((stream, capture) for stream in self._streams for capture in stream.captures(now))
                progress.update(topic in depth_topics)
            yield from ((stream, capture) for stream in self._streams for capture in stream.captures(math.inf))

    def _mounts(self, tf_topics: Sequence[str]) -> TransformBuffer:
        buffer = TransformBuffer()
        for _, _, message in self._files.messages([topic for topic in tf_topics if topic.endswith("static")]):
            add_transforms(buffer, message, static=True)
        return buffer

    def _fixed_frame(self, wanted: str, tf_topics: Sequence[str]) -> str:
        if wanted != CameraSettings.map_frame:
            return wanted
        parents = set()
        for _, _, message in self._files.messages(tf_topics):
            parents |= {each.header.frame_id.lstrip("/") for each in message.transforms}
            if wanted in parents:
                return wanted
        kinds = (wanted, *OTHER_FIXED_FRAMES)
        return next((frame for kind in kinds for frame in sorted(parents) if frame.rpartition("/")[2] == kind), wanted)
