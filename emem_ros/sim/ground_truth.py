"""The ground-truth detector: no model, but the renderer's own true boxes with noise added. It is for fast tests."""

from __future__ import annotations

import threading
import zlib
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np

from emem_ros.model.view import PixelBox
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.sim.home import Home
from emem_ros.sim.renderer import Outline, Shot

LOOK_ALIKES = {"cup": "bowl", "bowl": "cup", "bottle": "vase", "vase": "bottle", "apple": "orange", "tv": "laptop"}
_SMALLEST_RAD = 0.018  # the square root of the solid angle under which nothing is found: a cup at 5 m
_SHOTS_KEPT = 64


@dataclass(frozen=True)
class Noise:
    miss_rate: float = 0.08  # for each object in each frame
    wrong_label_rate: float = 0.03  # likewise, for those that have a look-alike
    false_alarm_rate: float = 0.03  # for each frame
    box_jitter: float = 0.02  # of each edge, as a share of the box's side


NO_NOISE = Noise(0.0, 0.0, 0.0, 0.0)


class GroundTruthDetector:
    """A `Detector` for the pictures that it was told to `expect`; or, with no colour image, call `boxes`."""

    def __init__(self, home: Home, noise: Noise | None = None, seed: int = 0) -> None:
        shown = [*(body.label for body in home.obstacles), *(item.label for item in home.items)]
        self.labels = frozenset(filter(None, shown)) | {"person"}  # it would find people, were any drawn
        self._noise, self._rng = noise or Noise(), np.random.default_rng(seed)
        self._expected: OrderedDict[int, list[Box2D]] = OrderedDict()
        self._lock = threading.Lock()

    def boxes(self, shot: Shot) -> list[Box2D]:
        lens, rng = shot.intrinsics, self._rng
        large = [outline for outline in shot.outlines if outline.mask.sum() >= (_SMALLEST_RAD * lens.fx) ** 2]
        found = [self._reported(outline) for outline in large if rng.random() >= self._noise.miss_rate]
        if rng.random() < self._noise.false_alarm_rate:
            x, y, side = (rng.uniform((0, 0, 0.04), (0.85, 0.6, 0.12)) * lens.width).tolist()
            found.append(Box2D(str(rng.choice(sorted(self.labels))), (x, y, x + side, y + side), rng.uniform(0.6, 0.8)))
        return found

    def expect(self, shot: Shot) -> None:
        """Notes a picture that is about to be sent. `detect` may then be given it on any thread."""
        key, boxes = _fingerprint(shot.color), self.boxes(shot)
        with self._lock:
            self._expected[key] = boxes
            self._expected.move_to_end(key)
            if len(self._expected) > _SHOTS_KEPT:
                self._expected.popitem(last=False)

    def detect(self, rgb: Rgb) -> list[Box2D]:
        with self._lock:
            return self._expected.get(_fingerprint(rgb), [])

    def _reported(self, outline: Outline) -> Box2D:
        x0, y0, x1, y1 = outline.box_px
        dx0, dy0, dx1, dy1 = (self._rng.normal(0, self._noise.box_jitter, 4) * ((x1 - x0, y1 - y0) * 2)).tolist()
        height, width = outline.mask.shape
        box: PixelBox = (  # an edge that the image cuts stays cut
            x0 and x0 + dx0,
            y0 and y0 + dy0,
            x1 if x1 == width else x1 + dx1,
            y1 if y1 == height else y1 + dy1,
        )
        mistaken = self._rng.random() < self._noise.wrong_label_rate
        label = LOOK_ALIKES.get(outline.label, outline.label) if mistaken else outline.label
        return Box2D(label, box, self._rng.uniform(0.85, 1.0))


def _fingerprint(rgb: Rgb) -> int:
    return zlib.crc32(rgb.tobytes())
