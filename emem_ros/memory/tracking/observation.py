"""A detection in the memory's terms."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, Vec3, vec3, wrap_angle
from emem_ros.memory.tracking.track import Boxed, Track
from emem_ros.model.view import Detection

_COLOR = re.compile(r"\b(red|orange|yellow|green|blue|purple|pink|brown|black|gray|grey|white)\b")


@dataclass(slots=True, eq=False)
class Observation(Boxed):
    label: str
    position: Vec3 | None
    extent: Vec3 | None  # along the map's axes
    place: str | None  # a key, where the source named the place
    color: str | None
    detection: Detection
    yaw: float | None = None
    supports: tuple[Box, ...] = ()

    @staticmethod
    def of(detection: Detection) -> Observation:
        label = name_key(detection.label)
        extent = None if detection.size is None else extent_of(vec3(detection.size), detection.yaw or 0.0)
        position = None if detection.position is None else vec3(detection.position)
        place = name_key(detection.place) if detection.place else None
        color = detection.color or _color_in(detection.caption, label)
        return Observation(label, position, extent, place, color, detection, detection.yaw, detection.supports)

    @staticmethod
    def named(label: str, place: str | None) -> Observation:
        """What a word or an action says."""
        return Observation.of(Detection(label, place=place))

    @staticmethod
    def summing_up(track: Track) -> Observation:
        """All that a track's frames measured, as one observation."""
        detection = Detection(
            track.label, size=track.size, score=track.score, truncated=track.partial, embedding=track.embedding
        )
        place = None if track.position else track.place
        return Observation(track.label, track.position, track.extent, place, track.color, detection, track.yaw)

    def correct(self, correction: Pose, turn_rad: float) -> None:
        """From the localiser's frame to the memory's. `turn_rad` is the correction's yaw."""
        if self.position is None:
            return
        (x, y, z), (dx, dy, dz), cos, sin = self.position, correction.position, math.cos(turn_rad), math.sin(turn_rad)
        self.position = cos * x - sin * y + dx, sin * x + cos * y + dy, z + dz
        if self.yaw is not None and self.detection.size:
            self.yaw = wrap_angle(self.yaw + turn_rad)
            self.extent = extent_of(vec3(self.detection.size), self.yaw)
        self.supports = tuple(moved_box(plane, correction) for plane in self.supports)


def extent_of(size: Vec3, yaw: float) -> Vec3:
    """A turned box's size along the map's axes."""
    cos, sin = abs(math.cos(yaw)), abs(math.sin(yaw))
    return cos * size[0] + sin * size[1], sin * size[0] + cos * size[1], size[2]


def moved_box(box: Box, pose: Pose) -> Box:
    return replace(box, center=vec3(pose.apply(box.center)), yaw=wrap_angle(box.yaw + pose.yaw))


def gap_m(a: Box, b: Box) -> float:
    """The space between two boxes that lie along the map's axes."""
    sides = zip(a.center, b.center, a.size, b.size, strict=True)
    return math.hypot(*(max(0.0, abs(p - q) - (s + r) / 2) for p, q, s, r in sides))


def _color_in(caption: str | None, label: str) -> str | None:
    """The colour that a caption gives its subject: one word, which comes before any mention of the surroundings."""
    if not caption:
        return None
    subject = re.split(r"\b(?:on|in|near|with|beside|next|by|under|behind)\b", name_key(caption))[0]
    colors = set(_COLOR.findall(subject)) - set(label.split())
    return colors.pop().replace("grey", "gray") if len(colors) == 1 else None
