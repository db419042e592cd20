"""The truth of a generated home. Only the camera, the arm, the person and the judge read it."""

from __future__ import annotations

import itertools
import math
import random
from dataclasses import dataclass, field, replace

from emem_ros.geometry.pose import Vec3
from emem_ros.lab.home import Furniture, Home
from emem_ros.lab.things import Thing

_SLOTS_M = {  # where things are put, along and out of a piece of furniture
    "surface": list(itertools.product((-0.44, -0.22, 0.0, 0.22, 0.44), (-0.2, 0.0, 0.2))),
    "container": list(itertools.product((-0.2, 0.0, 0.2), (-0.1, 0.1))),
}
_ELBOW_ROOM_M = 0.15


@dataclass(frozen=True)
class Lying:
    place: str
    position: Vec3
    yaw: float


@dataclass
class World:
    home: Home
    furniture: dict[str, Furniture]  # as it stands now; the home has it as it was mapped
    lying: dict[Thing, Lying] = field(default_factory=dict)
    open: set[str] = field(default_factory=set)
    blocked: dict[str, str] = field(default_factory=dict)  # containers that are `locked` or `full`
    held: Thing | None = None

    @staticmethod
    def empty(home: Home) -> World:
        return World(home, dict(home.furniture))

    def copy(self) -> World:
        return World(self.home, dict(self.furniture), dict(self.lying), set(self.open), dict(self.blocked), self.held)

    def place_of(self, thing: Thing) -> str | None:
        return self.lying[thing].place if thing in self.lying else None

    def at(self, place: str) -> list[Thing]:
        return [thing for thing, lying in self.lying.items() if lying.place == place]

    def is_shut(self, place: str) -> bool:
        return self.furniture[place].kind == "container" and place not in self.open

    def free_points(self, place: str) -> list[Vec3]:
        piece, taken = self.furniture[place], [self.lying[thing].position[:2] for thing in self.at(place)]
        points = (piece.point(along_m, out_m, piece.floor_z) for along_m, out_m in _SLOTS_M[piece.kind])
        return [point for point in points if all(math.dist(point[:2], other) > _ELBOW_ROOM_M for other in taken)]

    def put(self, thing: Thing, place: str, rng: random.Random) -> None:
        """On any free part of a place."""
        self.lying.pop(thing, None)
        x, y, _ = rng.choice(self.free_points(place))
        self.set_down(thing, place, x + rng.uniform(-0.02, 0.02), y + rng.uniform(-0.02, 0.02))

    def set_down(self, thing: Thing, place: str, x: float, y: float) -> None:
        piece = self.furniture[place]
        self.lying[thing] = Lying(place, (x, y, piece.floor_z + thing.size[2] / 2), piece.box.yaw)

    def slide(self, place: str, along_m: float) -> None:
        """Pushes a piece of furniture along its wall, with what is on it."""
        piece = self.furniture[place]
        center = piece.point(along_m, 0.0, piece.box.center[2])
        dx, dy = center[0] - piece.box.center[0], center[1] - piece.box.center[1]
        self.furniture[place] = replace(piece, box=replace(piece.box, center=center))
        for thing in self.at(place):
            x, y, z = self.lying[thing].position
            self.lying[thing] = replace(self.lying[thing], position=(x + dx, y + dy, z))
