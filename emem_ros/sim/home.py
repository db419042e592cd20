"""The built-in home's plan: a kitchen, a study and a living room, 6 m by 5.6 m, with its south-west corner at 0, 0."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, cached_property

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.model.records import Place, PlaceKind
from emem_ros.planning.navigation.grid import Grid
from emem_ros.sim import furniture, object_models
from emem_ros.sim.furniture import DRAWER_SIZE, OAK, PAINT, WALNUT
from emem_ros.sim.mesh import Material, Model, block, bounds

EAST, NORTH, WEST, SOUTH = 0.0, math.pi / 2, math.pi, -math.pi / 2
WALL_HEIGHT_M = 2.4
DRAWER_TRAVEL_M = 0.36


@dataclass(frozen=True, eq=False)
class Body:
    """A model somewhere in the map."""

    name: str
    label: str | None  # what a detector of the COCO classes would call it; None if it has no word for it
    model: Model
    pose: Pose

    @cached_property
    def box(self) -> Box:
        own = bounds(self.model)
        return Box(vec3(self.pose.apply(own.center)), own.size, self.pose.yaw)


@dataclass(frozen=True)
class Support:
    """A level rectangle on which things stand: a piece of furniture's top, or a closed drawer's floor."""

    name: str
    room: str
    pose: Pose  # its middle, with x towards its front
    depth_m: float
    width_m: float
    is_drawer: bool = False

    @property
    def middle(self) -> Vec3:
        """Of its place's box."""
        return vec3(self.pose.apply((DRAWER_TRAVEL_M / 2, 0, 0.07) if self.is_drawer else (0, 0, -0.02)).round(3))

    @property
    def place(self) -> Place:
        """As a user would name it. A drawer's box spans its travel, so its contents are in it, open or closed."""
        depth_m, height_m = (self.depth_m + DRAWER_TRAVEL_M, 0.14) if self.is_drawer else (self.depth_m, 0.04)
        size = abs(self.pose.rotation) @ (depth_m, self.width_m, height_m)
        kind: PlaceKind = "container" if self.is_drawer else "surface"
        return Place(self.name, kind, Box(self.middle, vec3(size.round(3))), self.room)


@dataclass(frozen=True)
class Item:
    """A thing that can be moved, and where it is at the start."""

    name: str
    label: str | None
    model: Model
    place: str | None  # None for outside the home
    across_m: float = 0.0  # from the middle of its place; positive is to the right of one who faces the place


@dataclass(frozen=True)
class Home:
    rooms: tuple[Place, ...]
    shell: tuple[Body, ...]  # floor and ceiling
    obstacles: tuple[Body, ...]  # walls and furniture
    supports: tuple[Support, ...]
    items: tuple[Item, ...]
    dock: Pose  # where the robot starts

    @property
    def places(self) -> list[Place]:
        return [*self.rooms, *(support.place for support in self.supports)]

    @cached_property
    def grid(self) -> Grid:
        """The occupancy map: the footprints of walls and furniture."""
        floor = self.shell[0].box.corners()
        low, high = floor.min(axis=0).round(3).tolist(), floor.max(axis=0).round(3).tolist()
        return Grid.from_boxes((body.box for body in self.obstacles), (low[0], low[1]), (high[0], high[1]))


@cache
def built_in_home() -> Home:
    stone = Material((0.42, 0.43, 0.45), shine=0.1, grain=0.04)
    tops = [  # name, room, label, size, x, y, facing
        ("counter", "kitchen", None, (0.55, 1.5, 0.88), 1.75, 5.27, SOUTH),
        ("kitchen table", "kitchen", "dining table", (0.7, 1.1, 0.74), 0.42, 4.0, EAST),
        ("desk", "study", "dining table", (0.65, 1.4, 0.74), 4.5, 5.21, SOUTH),
        ("sideboard", "living room", None, (0.5, 1.6, 0.7), 5.69, 1.3, WEST),
        ("coffee table", "living room", "dining table", (0.55, 0.9, 0.5), 2.9, 0.35, NORTH),
    ]
    cabinets = {"counter": (PAINT, stone, 0.62), "sideboard": (WALNUT, WALNUT, 0.64)}
    obstacles, supports = _walls(), []
    for name, room, label, size, x, y, facing in tops:
        model = furniture.cabinet(size, *cabinets[name]) if name in cabinets else furniture.table(size, OAK)
        obstacles.append(Body(name, label, model, Pose.planar(x, y, facing)))
        supports.append(Support(name, room, Pose.planar(x, y, facing, size[2]), size[0], size[1]))
    for name, x in (("left drawer", 1.38), ("right drawer", 2.12)):
        supports.append(Support(name, "kitchen", Pose.planar(x, 5.22, SOUTH, 0.65), *DRAWER_SIZE[:2], is_drawer=True))
    obstacles += [
        Body("couch", "couch", furniture.couch(), Pose.planar(0.5, 1.3, EAST)),
        Body("chair", "chair", furniture.chair(), Pose.planar(5.62, 4.2, WEST + 0.3)),
        Body("plant", "potted plant", furniture.potted_plant(), Pose.planar(4.0, 0.4, NORTH)),
        Body("television", "tv", furniture.television(), Pose.planar(5.78, 0.95, WEST, 0.7)),
    ]
    items = (
        Item("red cup", "cup", object_models.cup((0.8, 0.1, 0.1)), "kitchen table", -0.25),
        Item("bowl", "bowl", object_models.bowl(), "kitchen table", 0.2),
        Item("orange", "orange", object_models.orange(), "counter", -0.4),
        Item("banana", "banana", object_models.banana(), "counter", 0.35),
        Item("laptop", "laptop", object_models.laptop(), "desk", -0.3),
        Item("bottle", "bottle", object_models.bottle(), "desk", 0.35),
        Item("blue cup", "cup", object_models.cup((0.12, 0.28, 0.75)), "sideboard", -0.45),
        Item("apple", "apple", object_models.apple(), None),
        Item("vase", "vase", object_models.vase(), None),
        Item("puzzle cube", None, object_models.puzzle_cube(), None),
        Item("box", None, object_models.carton(), None),
    )
    rooms = (_room("kitchen", 0, 2.7, 3, 5.6), _room("study", 3, 2.7, 6, 5.6), _room("living room", 0, 0, 6, 2.7))
    shell = (
        _slab("floor", (3, 2.8, -0.05), (6.1, 5.7, 0.1), Material((0.7, 0.62, 0.52), grain=0.1)),
        _slab("ceiling", (3, 2.8, WALL_HEIGHT_M + 0.05), (6.1, 5.7, 0.1), Material((0.95, 0.95, 0.95))),
    )
    return Home(rooms, shell, tuple(obstacles), tuple(supports), items, Pose.planar(3.0, 1.7, WEST))


def _room(name: str, x0: float, y0: float, x1: float, y1: float) -> Place:
    center = ((x0 + x1) / 2, (y0 + y1) / 2, WALL_HEIGHT_M / 2)
    return Place(name, "room", Box(center, (x1 - x0, round(y1 - y0, 3), WALL_HEIGHT_M)))


def _slab(name: str, center: Vec3, size: Vec3, material: Material) -> Body:
    return Body(name, None, (block((0, 0, 0), size, material),), Pose(center))


def _walls() -> list[Body]:
    outer = [(0, 0, 6, 0), (0, 5.6, 6, 5.6), (0, 0, 0, 5.6), (6, 0, 6, 5.6)]
    inner = [(3, 2.7, 3, 5.6), (0, 2.7, 1.3, 2.7), (2.55, 2.7, 3.45, 2.7), (4.7, 2.7, 6, 2.7)]  # the gaps are doors
    plaster = Material((1.0, 0.97, 0.9))
    return [
        _slab(
            f"wall {number}",
            ((x0 + x1) / 2, (y0 + y1) / 2, WALL_HEIGHT_M / 2),
            (x1 - x0 + 0.1, y1 - y0 + 0.1, WALL_HEIGHT_M),
            plaster,
        )
        for number, (x0, y0, x1, y1) in enumerate(outer + inner, start=1)
    ]
