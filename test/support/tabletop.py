"""A camera over a table of solids, whose frames go through perception into a memory."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from emem_ros import Box, Memory, Place, Pose
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import PerceptionSettings
from support.solids import LENS, ROOM, TABLE, Solid, camera, depths

SMALL_LENS = LENS.resized(320, 240)
START = 1_767_600_000.0


def standing(x, y, size=(0.09, 0.09, 0.1), color=(200, 30, 30), round=True):
    """A solid on the table."""
    return Solid((x, y, 0.75 + size[2] / 2), size, round=round, color=color)


@lru_cache(maxsize=512)
def _depth_of(solid, pose):
    return depths([solid], pose, SMALL_LENS)[0]


class Tabletop:
    """`things` maps a name, whose label is what comes before any `#`, to its solid. `clutter` is never detected."""

    def __init__(self, things, memory=None, furniture=(TABLE,), supports=False, pictures=False):
        self.things, self.clutter, self.furniture = dict(things), [], list(furniture)
        self.memory = memory or Memory.open()
        self.t, self.changes, self.in_color = START, [], True
        self.labels = None
        self._random = np.random.default_rng(0)
        settings = PerceptionSettings(picture_period_s=1.0 * pictures, supports_period_s=2.0 * supports)
        self._perception = Perception(settings)

    def name_the_table(self):
        self.memory.add_place(Place("table", box=Box(TABLE.center, TABLE.size)))

    def move(self, name, dx=0.0, dy=0.0):
        x, y, z = self.things[name].center
        self.things[name] = replace(self.things[name], center=(x + dx, y + dy, z))

    def look(self, frames=4, every_s=1.0, **how):
        """Returns the changes, as kind and object."""
        changes = []
        for _ in range(frames):
            self.t += every_s
            changes += self.memory.observe(self.view(**how))
        self.changes += changes
        return [(change.kind, change.object) for change in changes]

    def view(
        self,
        pose=None,
        error=None,
        missed=(),
        called=None,
        stray=(),
        holes=(),
        noise=0.0,
        odom=None,
        unnamed=False,
        **fields,
    ):
        """`error` is the localiser's: the frame is taken from `pose`, and said to be taken from `error @ pose`."""
        pose = pose or camera()
        solids = [*self.things.values(), *self.clutter, *self.furniture, *ROOM]
        each = np.stack([_depth_of(solid, pose) for solid in solids])
        nearest, depth = each.argmin(axis=0), each.min(axis=0)
        depth = np.where(np.isinf(depth), np.nan, depth)
        boxes = list(stray)
        for number, name in enumerate(self.things):
            rows, columns = np.nonzero(nearest == number)
            if len(rows) > max(20, 0.4 * np.isfinite(each[number]).sum()) and name not in missed:
                box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], float)
                box += self._random.normal(size=4) * 200 * noise
                boxes.append(Box2D((called or {}).get(name, name.split("#")[0]), tuple(box), 0.95))
        for solid in holes:
            depth[np.isfinite(_depth_of(solid, pose))] = np.nan
        if noise:
            depth += self._random.normal(size=depth.shape) * noise * depth**2
        color = np.array([solid.color for solid in solids], np.uint8)[nearest] if self.in_color else None
        frame = Frame(self.t, depth.astype(np.float32), SMALL_LENS, (error or Pose()) @ pose, color, **fields)
        view = self._perception.view(frame, boxes, unnamed=unnamed)
        return replace(view, camera=replace(view.camera, odom=odom), labels=self.labels or view.labels)

    def where(self, label):
        return self.memory.where(label, self.t)

    def statuses(self):
        return {belief.object: belief.status for belief in self.memory.objects(self.t)}
