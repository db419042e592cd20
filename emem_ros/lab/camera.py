"""A camera and detector that err, and cost little: no image is rendered, and the depth is cast against boxes."""

from __future__ import annotations

import cmath
import math
import random
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats, Pose, Vec3
from emem_ros.lab.home import Furniture
from emem_ros.lab.things import APPEARANCE_SIZE, COLORS, LABELS, SIZES, Thing, make_thing
from emem_ros.lab.world import World
from emem_ros.model.view import Camera, Detection, Embedding, View
from emem_ros.planning.robot import BasePose

HEIGHT_M = 1.2
WRONG_LABEL, WRONG_COLOR, FALSE_ALARMS_PER_FRAME = 0.04, 0.04, 0.1
REPEATS = 0.6  # the chance that the detector's luck with a thing is that of the frame before, until the next drive
OFF_M, OFF_RAD = (0.05, 0.15), (math.radians(2), math.radians(5))  # the localiser's error
STATED_M, STATED_RAD = 0.22, 0.23  # and what it says of it, as AMCL does
POSITION_SIGMA_M = 0.01
CLEAR_RANGE_M, MAX_RANGE_M = 2.0, 3.0  # between them, recall falls to nothing

_LENS = Intrinsics(554.0, 554.0, 319.5, 239.5, 640, 480)
_ROWS, _COLUMNS = 48, 64
_FOCAL_CELLS = _LENS.fx * _COLUMNS / _LENS.width
_RIGHT = ((np.arange(_COLUMNS) + 0.5 - _COLUMNS / 2) / _FOCAL_CELLS)[None, :]
_DOWN = ((np.arange(_ROWS) + 0.5 - _ROWS / 2) / _FOCAL_CELLS)[:, None]
_APPEARANCE_SIGMA = 0.35 / math.sqrt(APPEARANCE_SIZE)  # two sights of one thing are about 0.89 alike
_MISTAKEN_FOR = {
    label: [other for other in SIZES if other != label and SIZES[other] == SIZES[label]] for label in SIZES
}


class Outline(NamedTuple):
    """A box in the depth image, in cells."""

    depth_m: float
    u: float
    v: float
    half_u: float
    half_v: float

    def hides(self, other: Outline) -> bool:
        nearer = self.depth_m < other.depth_m
        return nearer and abs(self.u - other.u) < self.half_u and abs(self.v - other.v) < self.half_v


class Gaze:
    """What is truly in front of the camera. It sees into one room at a time."""

    def __init__(self, world: World, x: float, y: float, yaw: float, tilt: float) -> None:
        self.eye, self.yaw, self.tilt = (x, y, HEIGHT_M), yaw, tilt
        self._turn = math.cos(yaw), math.sin(yaw), math.cos(tilt), math.sin(tilt)
        room = world.home.room_at(x + 0.5 * math.cos(yaw), y + 0.5 * math.sin(yaw))
        self._room = world.home.rooms[room]
        here = [piece for piece in world.furniture.values() if piece.room == room]
        self.uncovered = [piece for piece in here if not world.is_shut(piece.name)]
        names = {piece.name for piece in self.uncovered}
        things = {
            thing: outline
            for thing, lying in world.lying.items()
            if lying.place in names and (outline := self.outline(Box(lying.position, thing.size, lying.yaw)))
        }
        shut = (self.outline(piece.box) for piece in here if piece.name not in names)
        self._outlines = [*things.values(), *filter(None, shut)]
        near = [thing for thing, at in things.items() if abs(at.u - _COLUMNS / 2) < _COLUMNS / 2 + at.half_u]
        self._solids = [Box(world.lying[thing].position, thing.size, world.lying[thing].yaw) for thing in near]
        self._solids += [_board(piece) if piece.name in names else piece.box for piece in here]
        self.things = [thing for thing, outline in things.items() if self.shows(outline)]

    def outline(self, box: Box) -> Outline | None:
        cos, sin, cos_tilt, sin_tilt = self._turn
        dx, dy, dz = box.center[0] - self.eye[0], box.center[1] - self.eye[1], box.center[2] - HEIGHT_M
        ahead_m = cos * dx + sin * dy
        depth_m = cos_tilt * ahead_m + sin_tilt * dz
        if depth_m < 0.25:
            return None
        along, across = abs(math.cos(box.yaw - self.yaw)), abs(math.sin(box.yaw - self.yaw))
        wide_m, deep_m = across * box.size[0] + along * box.size[1], along * box.size[0] + across * box.size[1]
        scale = _FOCAL_CELLS / depth_m
        u, v = _COLUMNS / 2 + scale * (sin * dx - cos * dy), _ROWS / 2 + scale * (sin_tilt * ahead_m - cos_tilt * dz)
        return Outline(depth_m, u, v, scale * wide_m / 2, scale * (abs(sin_tilt) * deep_m + cos_tilt * box.size[2]) / 2)

    def shows(self, outline: Outline) -> bool:
        framed = 0 < outline.u < _COLUMNS and 0 < outline.v < _ROWS
        return framed and not any(other.hides(outline) for other in self._outlines)

    def depth_m(self) -> Floats:
        """By rays against the room, what things stand on, shut containers and the things' boxes."""
        cos, sin, cos_tilt, sin_tilt = self._turn
        ahead = cos_tilt + sin_tilt * _DOWN
        parts = np.broadcast_arrays(cos * ahead + sin * _RIGHT, sin * ahead - cos * _RIGHT, sin_tilt - cos_tilt * _DOWN)
        per_m = 1 / (np.stack(parts) + 1e-9)

        def span_m(box: Box) -> tuple[Floats, Floats]:
            """Where each ray enters and leaves a box, which stands square to the walls."""
            size = box.size if abs(math.cos(box.yaw)) > 0.5 else (box.size[1], box.size[0], box.size[2])
            middle = np.subtract(box.center, self.eye)[:, None, None] * per_m
            half = np.abs(np.multiply(size, 0.5)[:, None, None] * per_m)
            return (middle - half).max(axis=0), (middle + half).min(axis=0)

        depth: Floats = np.maximum(span_m(self._room)[1], 0.1)
        for enters, leaves in map(span_m, self._solids):
            np.minimum(depth, enters, out=depth, where=(enters < leaves) & (enters > 0))
        return depth


class _Luck(NamedTuple):
    roll: float  # it is found if this is under its recall
    label: str
    color: str


class NoisyCamera:
    def __init__(self, world: World, seed: str) -> None:
        self._world, self._rng = world, random.Random(seed)
        self._vectors = np.random.default_rng(self._rng.getrandbits(64))
        self.relocalize()

    def relocalize(self) -> None:
        """Draws the pose error, which lasts until the next drive."""
        rng = self._rng
        off_m, heading, off_rad = rng.uniform(*OFF_M), rng.uniform(0, math.tau), rng.uniform(*OFF_RAD)
        self.error = BasePose(off_m * math.cos(heading), off_m * math.sin(heading), rng.choice((-1, 1)) * off_rad)
        self._luck: dict[Thing, _Luck] = {}
        self._ghost: tuple[Thing, Vec3, float] | None = None

    def view(self, t: float, gaze: Gaze) -> View:
        rng, detections, has_driven = self._rng, [], not self._luck
        for thing in gaze.things:
            lying = self._world.lying[thing]
            nearness = (MAX_RANGE_M - math.dist(gaze.eye, lying.position)) / (MAX_RANGE_M - CLEAR_RANGE_M)
            if (luck := self._luck_with(thing)).roll < thing.recall * min(1.0, nearness):
                detections.append(self._detection(thing, lying.position, lying.yaw, gaze, luck))
        if has_driven or rng.random() >= REPEATS:
            self._ghost = self._false_alarm(gaze) if rng.random() < FALSE_ALARMS_PER_FRAME else None
        if self._ghost and (outline := gaze.outline(Box(self._ghost[1], self._ghost[0].size))) and gaze.shows(outline):
            detections.append(self._detection(*self._ghost, gaze, self._luck_with(self._ghost[0])))
        error = self.error
        pose = _optical_pose(gaze.eye[0] + error.x, gaze.eye[1] + error.y, gaze.yaw + error.yaw, gaze.tilt)
        camera = Camera(pose, _LENS, gaze.depth_m(), STATED_M, STATED_RAD)
        return View(t, detections, "camera", camera=camera, labels=LABELS)

    def _luck_with(self, thing: Thing) -> _Luck:
        rng = self._rng
        if thing not in self._luck or rng.random() >= REPEATS:
            label = rng.choice(_MISTAKEN_FOR[thing.label]) if rng.random() < WRONG_LABEL else thing.label
            self._luck[thing] = _Luck(
                rng.random(), label, rng.choice(COLORS) if rng.random() < WRONG_COLOR else thing.color
            )
        return self._luck[thing]

    def _false_alarm(self, gaze: Gaze) -> tuple[Thing, Vec3, float] | None:
        rng = self._rng
        ghost = make_thing(rng, rng.choice(list(SIZES)))
        for piece in rng.sample(gaze.uncovered, len(gaze.uncovered)):
            along_m, out_m = (rng.uniform(-0.4, 0.4) * side for side in piece.box.size[:2])
            point = piece.point(along_m, out_m, piece.floor_z + ghost.size[2] / 2)
            if (outline := gaze.outline(Box(point, ghost.size))) and gaze.shows(outline):
                return ghost, point, piece.box.yaw
        return None

    def _detection(self, thing: Thing, point: Vec3, yaw: float, gaze: Gaze, luck: _Luck) -> Detection:
        rng, error = self._rng, self.error
        turned = complex(point[0] - gaze.eye[0], point[1] - gaze.eye[1]) * cmath.exp(1j * error.yaw)
        x = gaze.eye[0] + error.x + turned.real + rng.gauss(0, POSITION_SIGMA_M)
        y = gaze.eye[1] + error.y + turned.imag + rng.gauss(0, POSITION_SIGMA_M)
        scale, vector = rng.uniform(0.9, 1.1), self._vectors.normal(thing.appearance, _APPEARANCE_SIGMA)
        return Detection(
            luck.label,
            (x, y, point[2] + rng.gauss(0, POSITION_SIGMA_M / 2)),
            (scale * thing.size[0], scale * thing.size[1], scale * thing.size[2]),
            yaw + error.yaw + rng.gauss(0, 0.08) if thing.size[0] > thing.size[1] else None,
            rng.uniform(0.5, 0.95),
            color=luck.color,
            embedding=Embedding("bench", vector / math.sqrt(vector @ vector)),
        )


def _board(piece: Furniture) -> Box:
    """What things stand on."""
    (x, y, _), (length_m, width_m, _) = piece.box.center, piece.box.size
    return Box((x, y, piece.floor_z - 0.02), (length_m, width_m, 0.04), piece.box.yaw)


def _optical_pose(x: float, y: float, yaw: float, tilt: float) -> Pose:
    """A turn about the map's z, after one about x that takes the optical z from straight up to the tilt."""
    turn, lean = (yaw - math.pi / 2) / 2, (tilt - math.pi / 2) / 2
    cos, sin, cos_lean, sin_lean = math.cos(turn), math.sin(turn), math.cos(lean), math.sin(lean)
    return Pose((x, y, HEIGHT_M), (cos * sin_lean, sin * sin_lean, sin * cos_lean, cos * cos_lean))
