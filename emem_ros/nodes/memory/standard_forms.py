"""What the memory believes, in the forms that other stacks read. Each is worked out only while something listens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesis, ObjectHypothesisWithPose

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import over
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.memory import Memory
from emem_ros.memory.tracking.observation import moved_box
from emem_ros.memory.tracking.track import UNKNOWN_EXTENT
from emem_ros.model.answers import Belief
from emem_ros.model.records import Place
from emem_ros.nodes.ros.conversions import now_s, to_header, to_pose, to_vector
from emem_ros.nodes.ros.maps import grid_to_message
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.navigation.grid import FREE, OCCUPIED, Grid

MOST_OBJECTS = 500  # those that were seen last
CELL_M, MOST_CELLS = 0.05, 4000  # along a side; a larger site gets coarser cells


@dataclass(frozen=True)
class OutputSettings(Checked):
    collision_objects: bool = setting(False, "Publish emem/collision_objects for MoveIt, which needs moveit_msgs")
    keepout_heights_m: tuple[float, float] = setting((0.1, 1.5), "The z in the map of the tops that emem/keepout has")


class StandardForms:
    def __init__(self, node: Node, memory: Memory, frame: str, settings: OutputSettings) -> None:
        self._node, self._memory, self._frame, self._heights_m = node, memory, frame, settings.keepout_heights_m
        self._objects = node.create_publisher(Detection3DArray, "emem/objects_3d", 1)
        self._mask = node.create_publisher(OccupancyGrid, "emem/keepout", LATCHED)
        self._scene = _PlanningScene(node, frame) if settings.collision_objects else None
        self._masked: list[Box] | None = None

    def publish(self, t: float) -> None:
        wants_objects, wants_mask = (each.get_subscription_count() > 0 for each in (self._objects, self._mask))
        scene = self._scene if self._scene and self._scene.is_watched() else None
        surfaces = self._surfaces(t) if wants_mask or scene else []
        beliefs = self._memory.objects(t, limit=MOST_OBJECTS) if wants_objects or scene else []
        believed = [(belief, box) for belief in beliefs if belief.still_there >= 0.5 and (box := _box(belief))]
        header = to_header(now_s(self._node), self._frame)
        if wants_objects:
            self._objects.publish(
                Detection3DArray(header=header, detections=[_detection(*it, header) for it in believed])
            )
        tops = [it.box for it in surfaces if it.box and self._heights_m[0] <= it.box.top <= self._heights_m[1]]
        if wants_mask and tops != self._masked:
            self._masked = tops
            self._mask.publish(grid_to_message(keepout_mask(tops), now_s(self._node), self._frame))
        if scene:
            # The box of a table or a shelf would take in what stands there, so its surfaces stand for it.
            catalog, to_localiser = self._memory.validity.catalog, self._memory.pose_correction().inverse()
            boxes = {it.object: box for it, box in believed if catalog[it.label].place_kind != "surface"}
            boxes |= {f"place/{it.name}": it.box for it in surfaces if it.box}
            scene.show({name: _rounded(moved_box(box, to_localiser)) for name, box in boxes.items()})

    def _surfaces(self, t: float) -> list[Place]:
        return [status.place for status in self._memory.places(t) if status.place.kind == "surface"]


def keepout_mask(tops: Sequence[Box]) -> Grid:
    corners = np.vstack([top.corners()[:, :2] for top in tops] or [np.zeros((1, 2))])
    low, high = corners.min(axis=0) - CELL_M, corners.max(axis=0) + CELL_M
    cell_m = max(CELL_M, float((high - low).max()) / MOST_CELLS)
    cells = np.full(np.ceil((high - low) / cell_m).astype(int)[::-1], FREE, np.int8)
    for top in tops:
        (x0, y0), (x1, y1) = ((end(top.corners()[:, :2], axis=0) - low) // cell_m for end in (np.min, np.max))
        rows, columns = np.mgrid[int(y0) : min(int(y1) + 1, len(cells)), int(x0) : min(int(x1) + 1, cells.shape[1])]
        under = over(top, low + cell_m * (np.dstack([columns, rows]) + 0.5), cell_m / 2)
        cells[rows[under], columns[under]] = OCCUPIED
    return Grid(cells, cell_m, (float(low[0]), float(low[1]), 0.0))


class _PlanningScene:
    """Only what has changed is sent, and everything for a new listener."""

    def __init__(self, node: Node, frame: str) -> None:
        try:
            from moveit_msgs.msg import CollisionObject
        except ImportError:
            raise InputError("collision_objects needs the package moveit_msgs, which is not installed") from None
        self._type, self._frame = CollisionObject, frame
        self._publisher = node.create_publisher(CollisionObject, "emem/collision_objects", 4 * MOST_OBJECTS)
        self._shown: dict[str, Box | None] = {}
        self._listeners = 0

    def is_watched(self) -> bool:
        before, self._listeners = self._listeners, self._publisher.get_subscription_count()
        if self._listeners > before:
            self._shown = dict.fromkeys(self._shown)
        return self._listeners > 0

    def show(self, boxes: dict[str, Box]) -> None:
        from shape_msgs.msg import SolidPrimitive

        header = to_header(0.0, self._frame)
        for name in self._shown.keys() - boxes.keys():
            self._publisher.publish(self._type(header=header, id=name, operation=self._type.REMOVE))
        for name, box in boxes.items():
            if self._shown.get(name) != box:
                solid = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=list(box.size))
                shape = {"pose": to_pose(box.pose), "primitives": [solid], "primitive_poses": [to_pose(Pose())]}
                self._publisher.publish(self._type(header=header, id=name, operation=self._type.ADD, **shape))
        self._shown = dict(boxes)


def _box(belief: Belief) -> Box | None:
    return belief.position and Box(belief.position, belief.size or UNKNOWN_EXTENT, belief.yaw or 0.0)


def _rounded(box: Box) -> Box:
    """To the centimetre, so that sensor noise sends nothing."""
    center, size = vec3(np.round(box.center, 2)), vec3(np.round(box.size, 2).clip(0.01))
    return replace(box, center=center, size=size, yaw=round(box.yaw, 2))


def _detection(belief: Belief, box: Box, header: Any) -> Detection3D:
    result = ObjectHypothesisWithPose(hypothesis=ObjectHypothesis(class_id=belief.label, score=belief.still_there))
    detection = Detection3D(header=header, id=belief.object, results=[result])
    detection.bbox.center = result.pose.pose = to_pose(box.pose)
    detection.bbox.size = to_vector(box.size)
    return detection
