"""A hall full of objects, in bays on a grid, each with a ready-made embedding."""

from __future__ import annotations

import math
import shutil
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.common.errors import EmemError
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.memory.memory import Memory
from emem_ros.model.view import Camera, Detection, Embedding, View

LABELS = ("cup", "bowl", "book", "bottle", "cell phone", "remote", "scissors", "vase", "fork", "apple")
SINGULAR_BAYS = 50  # in each of the first so many, one object has a label that no other has
DIMENSIONS = 384
PITCH_M, SPACING_M, HEIGHT_M = 3.0, 0.2, 0.8
FRAME_S, FRAMES_PER_BAY = 0.1, 5  # of a robot that passes; the memory node also ticks every five frames
VISIT_S = FRAMES_PER_BAY * FRAME_S
FILLED_T = time.time() - 2 * DAY  # a memory node takes no stamps from the future
_LENS = Intrinsics(525.0, 525.0, 319.5, 239.5, 640, 480)
_LOOKING_DOWN = Pose.looking_at((-1.0, 0.0, 1.5), (0.3, 0.0, HEIGHT_M)).orientation
_DEPTH_M = np.full((60, 80), 1.2, np.float32)  # the bay's own front, which hides the bays behind it


@dataclass(frozen=True)
class Hall:
    objects: int
    per_bay: int = 20

    @property
    def bays(self) -> int:
        return self.objects // self.per_bay

    def corner(self, bay: int) -> Vec3:
        """Bays fill a square that grows from the origin, so the first ones lie alike in halls of any size."""
        ring = math.isqrt(bay)
        along = bay - ring**2
        return PITCH_M * min(along, ring), PITCH_M * min(2 * ring - along, ring), HEIGHT_M

    def detections(self, bay: int) -> list[Detection]:
        x, y, z = self.corner(bay)
        vectors = np.random.default_rng(bay).standard_normal((self.per_bay, DIMENSIONS), np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return [
            Detection(
                singular_label(bay) if slot == 0 and bay < SINGULAR_BAYS else LABELS[slot % len(LABELS)],
                (x + SPACING_M * (slot % 4), y + SPACING_M * (slot // 4), z),
                (0.1, 0.1, 0.1),
                score=0.9,
                embedding=Embedding("ready-made", vector),
            )
            for slot, vector in enumerate(vectors)
        ]

    def visit(self, bay: int, t: float) -> list[View]:
        """A passing camera's frames of one bay. Each is far enough from the last to make a new vote."""
        (x, y, _), detections, frames = self.corner(bay), self.detections(bay), []
        for step in range(FRAMES_PER_BAY):
            camera = Camera(Pose((x - 1.0, y + 0.3 + 0.04 * step, 1.5), _LOOKING_DOWN), _LENS, _DEPTH_M)
            frames.append(View(t + FRAME_S * step, detections, "camera", camera=camera, labels=frozenset(LABELS)))
        return frames

    def copy_into(self, folder: Path) -> Path:
        """A store that knows every object. It is filled once, however many sections ask."""
        return Path(shutil.copy(Path(_filled(self).name, "hall.db"), tempfile.mkdtemp(dir=folder)))


def singular_label(bay: int) -> str:
    return f"tool {bay}"


def expect(what: str, found: int, wanted: int) -> None:
    if found != wanted:
        raise EmemError(f"the benchmark found {found} {what} and not {wanted}, so its figures would mislead")


@cache
def _filled(hall: Hall) -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()  # goes when the program ends
    with Memory.open(Path(folder.name, "hall.db")) as memory, memory.batch():
        for bay in range(hall.bays):
            memory.observe(View(FILLED_T + FRAME_S * bay, hall.detections(bay), "survey"))
        expect("objects", memory.count(), hall.objects)
    return folder
