"""Draws beliefs for RViz. Only what changed is sent, and everything now and then, or for a new listener."""

from __future__ import annotations

import colorsys
import itertools
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rclpy.duration import Duration as Timeout
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from emem_ros.common.durations import DAY, HOUR, MINUTE
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.model.answers import Belief, Change
from emem_ros.model.records import Place
from emem_ros.nodes.ros.conversions import to_point, to_pose, to_vector

Color = tuple[float, float, float, float]
Key = tuple[str, str, int]  # RViz namespace, the object or place, and which of its markers

UNKNOWN_SIZE = (0.1, 0.1, 0.1)
LEAST_GHOST_PROBABILITY = 0.05
ARROW_SHOWN_S = HOUR
REFRESH_S = 10.0  # RViz's Reset clears its markers, and tells nobody
REFRESHED_PER_S = 100  # markers, at most, on average
TEXT_HEIGHT_M = 0.1
FURNITURE_M = 0.6  # what is longer is drawn faintly, with its label at its foot, so that things on it stand out
REDNESS = {"fresh": (0.0, 0.35), "suspect": (0.5, 0.75), "stale": (0.9, 1.0), "missing": (1.0, 1.0)}


@dataclass(frozen=True)
class Shape:
    type: int
    position: Vec3
    scale: Vec3
    color: Color
    yaw: float = 0.0
    text: str = ""
    points: tuple[Vec3, ...] = ()


def draw(beliefs: Iterable[Belief], places: Sequence[Place], moves: Mapping[str, Change], t: float) -> dict[Key, Shape]:
    boxes = {place.name: place.box for place in places if place.box and place.kind != "room"}
    shapes = {
        ("places", name, 0): Shape(Marker.CUBE, box.center, _visible(box.size), (0.6, 0.6, 0.7, 0.25), box.yaw)
        for name, box in boxes.items()
    }
    for belief in beliefs:
        shapes.update(_draw_object(belief, boxes, t))
        if (move := moves.get(belief.object)) and t - move.t < ARROW_SHOWN_S:
            start, end = _spot(move.from_position, move.from_place, boxes), _spot(move.position, move.place, boxes)
            if start and end and start != end:
                arrow = Shape(Marker.ARROW, (0, 0, 0), (0.025, 0.08, 0.12), (0.2, 0.6, 1.0, 1.0), points=(start, end))
                shapes["moves", belief.object, 0] = arrow
    return shapes


def _draw_object(belief: Belief, boxes: Mapping[str, Box], t: float) -> Iterator[tuple[Key, Shape]]:
    size, yaw = _visible(belief.size or UNKNOWN_SIZE), round(belief.yaw or 0.0, 2)
    spot = _spot(belief.position, belief.place, boxes)
    if spot:
        yield ("objects", belief.object, 0), Shape(Marker.CUBE, spot, size, _color(belief, size), yaw)
        odds = "missing" if belief.status == "missing" else f"{belief.still_there:.0%}"
        text = f"{belief.object}\n{_age(t - belief.last_seen)}/{odds}"
        yield ("labels", belief.object, 0), _label(text, spot, size, alpha=1.0)
    for slot, candidate in enumerate(belief.candidates):
        ghost = _spot(candidate.position, candidate.place, boxes)
        if ghost and ghost != spot and candidate.probability >= LEAST_GHOST_PROBABILITY:
            color = (0.7, 0.7, 1.0, round(0.3 + 0.5 * candidate.probability, 1))
            text = f"{belief.object}?\n{candidate.probability:.0%}"
            yield ("ghosts", belief.object, 2 * slot), Shape(Marker.CUBE, ghost, size, color, yaw)
            yield ("ghosts", belief.object, 2 * slot + 1), _label(text, ghost, size, alpha=0.6)


def _spot(position: Vec3 | None, place: str | None, boxes: Mapping[str, Box]) -> Vec3 | None:
    """To the centimetre, so that sensor noise sends no markers."""
    if position is None and place is not None and place in boxes:
        position = (*boxes[place].center[:2], boxes[place].top + UNKNOWN_SIZE[2] / 2)
    return None if position is None else vec3(round(value, 2) for value in position)


def _visible(size: Vec3) -> Vec3:
    return vec3(max(round(side, 2), 0.02) for side in size)


def _color(belief: Belief, size: Vec3) -> Color:
    """Green through yellow to red, as the chance that it is still there falls to a half."""
    low, high = REDNESS[belief.status]
    redness = round(min(max(2 * (1 - belief.still_there), low), high), 1)
    red, green, blue = colorsys.hsv_to_rgb((1 - redness) / 3, 0.9, 0.95)
    return red, green, blue, 0.3 if belief.status == "missing" or max(size) > FURNITURE_M else 0.9


def _label(text: str, spot: Vec3, size: Vec3, alpha: float) -> Shape:
    up_m = -size[2] / 2 if max(size) > FURNITURE_M else size[2] / 2 + 2 * TEXT_HEIGHT_M
    at, text = (spot[0], spot[1], spot[2] + up_m), text.replace(" ", "_")  # RViz 2 draws a space far too wide
    return Shape(Marker.TEXT_VIEW_FACING, at, (0.0, 0.0, TEXT_HEIGHT_M), (1.0, 1.0, 1.0, alpha), text=text)


def _age(age_s: float) -> str:
    for unit_s, unit in ((DAY, "d"), (HOUR, "h"), (MINUTE, "min")):
        if age_s >= unit_s:
            return f"{age_s // unit_s:.0f}{unit}"
    return "now"


class MarkerPublisher:
    def __init__(self, node: Node, frame: str) -> None:
        self._node = node
        self._frame = frame
        self._publisher = node.create_publisher(MarkerArray, "emem/markers", 20)
        self._shown: dict[Key, tuple[int, Shape]] = {}
        self._ids = itertools.count()
        self._refreshed = time.monotonic()
        self._audience: tuple[int, frozenset[bytes]] = (0, frozenset())

    def is_watched(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def show(self, shapes: Mapping[Key, Shape]) -> None:
        markers = []
        is_due = time.monotonic() - self._refreshed > max(REFRESH_S, len(shapes) / REFRESHED_PER_S)
        if self._someone_joined() or is_due:
            self._refreshed, self._ids = time.monotonic(), itertools.count()
            self._shown.clear()
            markers.append(self._marker(Marker.DELETEALL))  # whatever an earlier run left there
        for key in self._shown.keys() - shapes.keys():
            markers.append(self._marker(Marker.DELETE, key[0], self._shown.pop(key)[0]))
        for key, shape in shapes.items():
            marker_id, shown = self._shown.get(key) or (next(self._ids), None)
            if shape != shown:
                self._shown[key] = (marker_id, shape)
                markers.append(_with_shape(self._marker(Marker.ADD, key[0], marker_id), shape))
        if markers:
            self._publisher.publish(MarkerArray(markers=markers))

    def clear(self) -> None:
        self._shown.clear()
        self._publisher.publish(MarkerArray(markers=[self._marker(Marker.DELETEALL)]))
        self._publisher.wait_for_all_acked(Timeout(seconds=2))  # the process may end next

    def _someone_joined(self) -> bool:
        """The count tells when DDS has connected a listener; the ids tell when one has replaced another."""
        endpoints = self._node.get_subscriptions_info_by_topic(self._publisher.topic_name)
        count, ids = self._audience
        self._audience = self._publisher.get_subscription_count(), frozenset(bytes(e.endpoint_gid) for e in endpoints)
        return self._audience[0] > count or not self._audience[1] <= ids

    def _marker(self, action: int, group: str = "", marker_id: int = 0) -> Marker:
        marker = Marker(action=action, ns=group, id=marker_id)
        marker.header.frame_id = self._frame  # with no stamp, RViz takes the latest transform
        return marker


def _with_shape(marker: Marker, shape: Shape) -> Marker:
    marker.type, marker.text = shape.type, shape.text
    marker.pose = to_pose(Pose.planar(shape.position[0], shape.position[1], shape.yaw, shape.position[2]))
    marker.scale = to_vector(shape.scale)
    marker.color = ColorRGBA(**dict(zip("rgba", shape.color, strict=True)))
    marker.points = [to_point(point) for point in shape.points]
    return marker
