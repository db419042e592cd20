"""A detection in the memory's terms, and how well it fits a known object."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.tracking.thing import Boxed, Thing
from emem_ros.model.view import Detection, Embedding

LOOKS_SAME, LOOKS_DIFFERENT = 0.85, 0.6

_COLOR = re.compile(r"\b(red|orange|yellow|green|blue|purple|pink|brown|black|gray|grey|white)\b")
_CONFUSED = (
    {"cup", "mug", "bowl", "wine glass", "glass", "vase", "bottle", "potted plant"},
    {"tv", "laptop", "monitor", "microwave"},
    {"cell phone", "phone", "remote", "mouse", "book", "keyboard", "laptop"},
    {"apple", "orange", "sports ball", "donut"},
    {"fork", "knife", "spoon", "toothbrush", "scissors"},
    {"chair", "couch", "bench", "bed", "toilet"},
    {"dining table", "table", "desk", "bench", "bed"},
    {"backpack", "handbag", "suitcase"},
    {"oven", "microwave", "refrigerator"},
)


@dataclass(slots=True, eq=False)
class Sight(Boxed):
    label: str
    position: Vec3 | None
    extent: Vec3 | None  # along the map's axes
    place: str | None  # a key, where the source named the place
    color: str | None
    detection: Detection

    @staticmethod
    def of(detection: Detection) -> Sight:
        label = name_key(detection.label)
        extent = None if detection.size is None else extent_of(vec3(detection.size), detection.yaw or 0.0)
        position = None if detection.position is None else vec3(detection.position)
        place = name_key(detection.place) if detection.place else None
        return Sight(label, position, extent, place, detection.color or _color_in(detection.caption, label), detection)


def extent_of(size: Vec3, yaw: float) -> Vec3:
    """A turned box's size along the map's axes."""
    cos, sin = abs(math.cos(yaw)), abs(math.sin(yaw))
    return cos * size[0] + sin * size[1], sin * size[0] + cos * size[1], size[2]


def _color_in(caption: str | None, label: str) -> str | None:
    """The colour that a caption gives its subject: one word, which comes before any mention of the surroundings."""
    if not caption:
        return None
    subject = re.split(r"\b(?:on|in|near|with|beside|next|by|under|behind)\b", name_key(caption))[0]
    colors = set(_COLOR.findall(subject)) - set(label.split())
    return colors.pop().replace("grey", "gray") if len(colors) == 1 else None


def similarity(thing: Thing, embedding: Embedding | None) -> float | None:
    return thing.embedding.similarity(embedding) if thing.embedding else None


def looks_different(thing: Thing, color: str | None, embedding: Embedding | None) -> bool:
    """Colour words flicker with the light, so where there are embeddings these have the last word."""
    alike = similarity(thing, embedding)
    if alike is not None:
        return alike < LOOKS_DIFFERENT and (color is None or color != thing.color)
    return bool(color and thing.color_votes and color not in thing.color_votes)


def answers_to(thing: Thing, label: str) -> bool:
    """Whether this is the object's label, or one that it is often given."""
    return label == thing.label or thing.label_votes.get(label, 0.0) >= 0.2 * sum(thing.label_votes.values()) > 0


def could_be_called(thing: Thing, sight: Sight) -> bool:
    """Whether another label, on the object's own spot, is likelier a slip of the detector than another object."""
    return (
        sight.label in thing.label_votes
        or thing.label in map(name_key, sight.detection.other_labels)
        or any(sight.label in group and thing.label in group for group in _CONFUSED)
        or (similarity(thing, sight.detection.embedding) or 0.0) > LOOKS_SAME
    )


def offset_m(thing: Thing, sight: Sight) -> float:
    """How far apart two boxes are, less what their sizes explain: a part of a thing lies within the whole."""
    assert thing.position and sight.position
    if not (thing.extent and sight.extent):
        return math.dist(thing.position, sight.position)
    in_parts = (thing.partial or sight.detection.truncated) and (thing.large or sight.large)
    total = 0.0
    for a, b, size_a, size_b in zip(thing.position, sight.position, thing.extent, sight.extent, strict=True):
        excess = abs(a - b) - (size_a + size_b if in_parts else abs(size_a - size_b)) / 2
        if excess > 0:
            total += excess * excess
    return math.sqrt(total)


def size_ratio(a: Vec3 | None, b: Vec3 | None) -> float:
    """How many times the larger box's diagonal holds the smaller one's."""
    if not (a and b):
        return 1.0
    small, large = sorted((math.hypot(*a) + 0.01, math.hypot(*b) + 0.01))
    return large / small


def gap_m(a: Box, b: Box) -> float:
    """The space between two boxes that lie along the map's axes."""
    sides = zip(a.center, b.center, a.size, b.size, strict=True)
    return math.hypot(*(max(0.0, abs(p - q) - (s + r) / 2) for p, q, s, r in sides))
