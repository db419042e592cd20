"""What ten times as many objects of one label and one look cost, all in one view."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose
from emem_ros.lab.speed.memory_hall import FILLED_T, expect
from emem_ros.lab.speed.timing import Figure, Options, side_by_side
from emem_ros.memory.memory import Memory
from emem_ros.model.view import Camera, Detection, Embedding, View

MOST_GROWTH = 15.0
VISITS, FRAMES, SPACING_M = 4, 5, 0.15
_LOOK = Embedding("ready-made", np.full(64, 1 / 8, np.float32))
_ABOVE = Pose((0.0, 0.0, 3.0), (1.0, 0.0, 0.0, 0.0))
_CAMERA = Camera(_ABOVE, Intrinsics(400.0, 400.0, 319.5, 239.5, 640, 480), np.full((60, 80), 3.0, np.float32))


def figures(options: Options) -> Iterator[Figure]:
    counts = (4, 40) if options.quick else (20, 200)
    for what, frames in (("frames", FRAMES), ("whole looks", 1)):
        runs = [partial(_visits, count, frames) for count in counts]
        few_s, many_s = side_by_side(runs, VISITS * frames, 1 if options.quick else 3, options)
        detail = f"{1e3 * many_s:,.2f} ms against {1e3 * few_s:,.2f} ms"
        title = f"{what} of {counts[1]} like cups against {counts[0]}"
        yield Figure(title, many_s / few_s, "times", detail, at_most=MOST_GROWTH)


def _visits(count: int, frames: int) -> Iterator[object]:
    """Cups stand on a grid. They are new on the first visit, and before each other one a tenth go to free spots."""
    random, side = np.random.default_rng(0), math.ceil(math.sqrt(1.25 * count))
    spots = [(SPACING_M * (k % side - side / 2), SPACING_M * (k // side - side / 2), 0.05) for k in range(side**2)]
    order, moving, views = random.permutation(len(spots)).tolist(), math.ceil(count / 10), []
    for visit in range(VISITS):
        cups = [Detection("cup", spots[k], (0.08, 0.08, 0.1), place="tray", embedding=_LOOK) for k in order[:count]]
        how = {"camera": _CAMERA} if frames > 1 else {"inspected": ["tray"]}
        views += [View(FILLED_T + visit * HOUR + k, cups, **how) for k in range(frames)]  # type: ignore[arg-type]
        order = order[moving:] + order[:moving]
    memory = Memory.open()

    def steps() -> Iterator[object]:
        for view in views:
            memory.observe(view)
            if view is views[-1]:
                expect("objects", memory.count(), count)
            yield view

    return steps()
