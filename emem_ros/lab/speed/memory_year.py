"""A year of patrols by a camera that offers a new picture at every stop: the store's size, and the RAM."""

from __future__ import annotations

import resource
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from emem_ros.common.durations import DAY, HOUR, YEAR
from emem_ros.lab.speed.memory_hall import FILLED_T, Hall
from emem_ros.lab.speed.timing import Figure, Options
from emem_ros.memory.memory import Memory
from emem_ros.model.settings import Settings
from emem_ros.model.view import Embedding, Picture, View

HALL = Hall(60, per_bay=12)
PATROL_HOURS = (8, 19)
PICTURE_BYTES = 60_000
AWAY_SHARE = 0.03  # of the objects, at each patrol


def figures(options: Options) -> Iterator[Figure]:
    days, limit_mb = (8, 3.0) if options.quick else (365, 30.0)
    random, sizes_mb, ram_mb = np.random.default_rng(0), [], []
    with tempfile.TemporaryDirectory() as folder:
        with Memory.open(store := Path(folder, "home.db"), Settings(store_limit_mb=limit_mb)) as memory:
            for day in range(days):
                for hour in PATROL_HOURS:
                    for frame in _patrol(FILLED_T - YEAR + day * DAY + hour * HOUR, random):
                        memory.observe(frame, sync=False)
                    memory.tick(frame.t)
                sizes_mb.append(store.stat().st_size / 1e6)
                ram_mb.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
            kept = f"{memory.count()} objects and {len(memory.scenes())} pictures at the end"
        sizes_mb.append(store.stat().st_size / 1e6)
    offered_mb = days * len(PATROL_HOURS) * HALL.bays * PICTURE_BYTES / 1e6
    what = f"the store at its largest in {days} days with {offered_mb:.0f} MB of pictures"
    yield Figure(what, max(sizes_mb), "MB", kept, at_most=limit_mb)
    early, late = max(ram_mb[: days // 2]), max(ram_mb[days // 2 :])
    detail = f"{late:.0f} MB against {early:.0f}"
    yield Figure("RAM in the second half of that time against the first", late / early, "times", detail, at_most=1.05)


def _patrol(t: float, random: np.random.Generator) -> Iterator[View]:
    """Each picture looks unlike the last from that spot, so the memory wants them all."""
    for bay in range(HALL.bays):
        first, *others = HALL.visit(bay, t + 60 * bay)
        present = [detection for detection in first.detections if random.random() > AWAY_SHARE]
        looks = random.standard_normal(64, np.float32)
        picture = Picture(random.bytes(PICTURE_BYTES), Embedding("ready-made", looks / np.linalg.norm(looks)))
        yield replace(first, detections=present, picture=picture)
        yield from (replace(frame, detections=present) for frame in others)
