"""The real memory node with 100,000 objects, over DDS: its start, its RAM over a million sightings, and its markers."""

from __future__ import annotations

import importlib.util
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.bench.speed.memory_hall import FILLED_T, FRAME_S, Hall, expect
from emem_ros.bench.speed.memory_scale import large_hall
from emem_ros.bench.speed.timing import Figure, Options
from emem_ros.memory.durations import HOUR
from emem_ros.nodes.processes import NodeSpec, Processes, private_domain
from emem_ros.perception.models import log_warning

if TYPE_CHECKING:
    from emem_ros.nodes.memory_feeder import Feeder

MOST_MB = 500.0
MOST_GROWTH = 1.05  # the allocator's own ups and downs
FRAMES_PER_DELIVERY = 20
NODE = "memory_node"


def figures(options: Options) -> Iterator[Figure]:
    if sys.platform != "linux" or importlib.util.find_spec("rclpy") is None:
        log_warning("The memory node is not measured: that takes Linux, with ROS 2 sourced")
        return
    from emem_ros.nodes.memory_feeder import feeder_of_the_memory

    hall = large_hall(options)
    with tempfile.TemporaryDirectory() as name, private_domain(), Processes(Path(name)) as processes:
        store, began = hall.copy_into(Path(name)), time.monotonic()
        processes.start(NodeSpec(NODE, [{"db": store}]))
        with feeder_of_the_memory(processes.check) as feeder:
            yield Figure(f"the memory node with {hall.objects:,} objects answers after", time.monotonic() - began, "s")
            yield from _ram(hall, 2 if options.quick else 10, feeder, processes.pid(NODE))


def _ram(hall: Hall, tours: int, feeder: Feeder, pid: int) -> Iterator[Figure]:
    """A robot tours the hall, an hour apart, and sees every object each time. Markers are watched all along."""
    after_mb = []
    for tour in range(1, tours + 1):
        for first in range(0, hall.bays, FRAMES_PER_DELIVERY):
            bays = range(first, min(hall.bays, first + FRAMES_PER_DELIVERY))
            feeder.deliver([hall.frame(bay, FILLED_T + tour * HOUR + bay * FRAME_S) for bay in bays])
        after_mb.append(_megabytes(pid, "VmRSS"))
    expect("frames in the memory", feeder.views_of("camera"), tours * hall.bays)
    yield Figure("its RAM at the most", _megabytes(pid, "VmHWM"), "MB", at_most=MOST_MB)
    what = f"its RAM after {tours * hall.objects:,} sightings against after the first {hall.objects:,}"
    detail = f"{', '.join(f'{mb:.0f}' for mb in after_mb)} MB"
    yield Figure(what, after_mb[-1] / after_mb[0], "times", detail, at_most=MOST_GROWTH)
    detail = f"of {feeder.markers:,} that were sent"
    yield Figure("markers that were sent again unchanged", feeder.unchanged_markers, "markers", detail, at_most=0)


def _megabytes(pid: int, field: str) -> float:
    lines = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(lines[field].split()[0]) * 1024 / 1e6
