"""Generated floor plans: six rooms in two rows, joined by doors, with furniture along the walls."""

from __future__ import annotations

import itertools
import math
import random
from dataclasses import dataclass
from functools import cached_property, lru_cache

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3, wrap_angle
from emem_ros.model.records import Place, PlaceKind
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose

_FURNITURE = {  # surfaces, and containers
    "kitchen": (("counter", "kitchen table", "trolley"), ("kitchen drawer", "cupboard")),
    "living room": (("coffee table", "sideboard", "side table"), ("chest",)),
    "bedroom": (("nightstand", "dressing table", "ottoman"), ("bedroom drawer", "wardrobe")),
    "study": (("desk", "bookshelf", "workbench"), ("study drawer", "locker")),
    "bathroom": (("washstand", "towel shelf"), ("cabinet", "hamper")),
    "hall": (("console table", "bench"), ("hall drawer", "crate")),
}
_COLUMNS, _ROWS = 3, 2
_WALL_M, _DOOR_M, _CELL_M = 0.2, 1.0, 0.1
_STAND_OFF_M = 1.3

Cell = tuple[int, int]


@dataclass(frozen=True)
class Furniture:
    """Its box's own y axis points into the room."""

    name: str
    kind: PlaceKind
    room: str
    box: Box

    def point(self, along_m: float, out_m: float, z: float) -> Vec3:
        cos, sin, (x, y, _) = math.cos(self.box.yaw), math.sin(self.box.yaw), self.box.center
        return x + along_m * cos - out_m * sin, y + along_m * sin + out_m * cos, z

    @property
    def floor_z(self) -> float:
        """The height at which things stand."""
        return self.box.top if self.kind == "surface" else self.box.bottom + 0.02

    @property
    def stance(self) -> BasePose:
        """Where a robot stands to see all of it."""
        x, y, _ = self.point(0.0, _STAND_OFF_M, 0.0)
        return BasePose(x, y, wrap_angle(self.box.yaw - math.pi / 2))


@dataclass(frozen=True, eq=False)
class Home:
    seed: int
    rooms: dict[str, Box]
    furniture: dict[str, Furniture]
    grid: Grid

    @cached_property
    def places(self) -> tuple[Place, ...]:
        """What every agent is told of the home, beside its map."""
        rooms = (Place(name, "room", box) for name, box in self.rooms.items())
        return *rooms, *(Place(each.name, each.kind, each.box, each.room) for each in self.furniture.values())

    def names(self, kind: PlaceKind) -> list[str]:
        return [name for name, each in self.furniture.items() if each.kind == kind]

    def room_at(self, x: float, y: float) -> str:
        return min(self.rooms, key=lambda name: self.rooms[name].distance_xy((x, y, 0.0)))


@lru_cache(maxsize=2)
def generate_home(seed: int, containers: bool = True) -> Home:
    rng = random.Random(f"home {seed}")
    xs, ys = ([0.0, *itertools.accumulate(rng.randint(43, 50) * _CELL_M for _ in range(n))] for n in (_COLUMNS, _ROWS))
    cells = list(itertools.product(range(_COLUMNS), range(_ROWS)))
    rooms, furniture = dict[str, Box](), dict[str, Furniture]()
    for (column, row), name in zip(cells, rng.sample(list(_FURNITURE), len(cells)), strict=True):
        (x0, x1), (y0, y1) = xs[column : column + 2], ys[row : row + 2]
        rooms[name] = Box(((x0 + x1) / 2, (y0 + y1) / 2, 1.25), (x1 - x0 - _WALL_M, y1 - y0 - _WALL_M, 2.5))
        pieces = _furnish(rng, name, rooms[name], outer_wall=2 * row)
        furniture |= {each.name: each for each in pieces if containers or each.kind == "surface"}
    obstacles = [*_walls(xs, ys, _doors(rng, cells)), *(each.box for each in furniture.values())]
    margin_m = _WALL_M / 2
    grid = Grid.from_boxes(obstacles, (-margin_m, -margin_m), (xs[-1] + margin_m, ys[-1] + margin_m), _CELL_M)
    return Home(seed, rooms, furniture, grid)


def _furnish(rng: random.Random, room: str, box: Box, outer_wall: int) -> list[Furniture]:
    """One piece at the start of each wall, which leaves the doors free, and a fifth further along the outer wall."""
    surfaces, containers = _FURNITURE[room]
    names = rng.sample([*surfaces, *containers], len(surfaces) + len(containers))
    pieces = []
    for name, (wall, from_corner_m) in zip(names, [*((n, 0.8) for n in range(4)), (outer_wall, 2.6)], strict=False):
        size = (1.2, 0.6, 0.04) if name in surfaces else (0.6, 0.45, 0.3)
        along_m, out_m = from_corner_m - box.size[wall % 2] / 2, (size[1] - box.size[1 - wall % 2]) / 2
        yaw = wall * math.pi / 2
        x, y, _ = Furniture(room, "room", room, Box(box.center, box.size, yaw)).point(along_m, out_m, 0.0)
        kind: PlaceKind = "surface" if name in surfaces else "container"
        pieces.append(Furniture(name, kind, room, Box((x, y, rng.uniform(0.5, 0.75)), size, yaw)))
    return pieces


def _doors(rng: random.Random, cells: list[Cell]) -> set[tuple[Cell, Cell]]:
    """Between all neighbours but one pair, so every room can be reached."""
    pairs = [(a, b) for a, b in itertools.combinations(cells, 2) if math.dist(a, b) == 1]
    return set(rng.sample(pairs, len(pairs) - 1))


def _walls(xs: list[float], ys: list[float], doors: set[tuple[Cell, Cell]]) -> list[Box]:
    walls = []
    for line, y in enumerate(ys):
        for column, span in enumerate(itertools.pairwise(xs)):
            stretches = _stretches(*span, ((column, line - 1), (column, line)) in doors)
            walls += [Box((middle, y, 1.25), (length, _WALL_M, 2.5)) for middle, length in stretches]
    for line, x in enumerate(xs):
        for row, span in enumerate(itertools.pairwise(ys)):
            stretches = _stretches(*span, ((line - 1, row), (line, row)) in doors)
            walls += [Box((x, middle, 1.25), (_WALL_M, length, 2.5)) for middle, length in stretches]
    return walls


def _stretches(start: float, end: float, door: bool) -> list[tuple[float, float]]:
    """The middle and length of each solid part of a wall."""
    middle = (start + end) / 2
    parts = [(start, middle - _DOOR_M / 2), (middle + _DOOR_M / 2, end)] if door else [(start, end)]
    return [((low + high) / 2, high - low) for low, high in parts]
