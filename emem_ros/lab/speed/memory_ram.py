"""The real memory node with 100,000 objects, over DDS: its start, its RAM over a million sightings, and its markers."""

from __future__ import annotations

import importlib.util
import itertools
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.common.durations import HOUR
from emem_ros.lab.speed.memory_hall import FILLED_T, FRAMES_PER_BAY, VISIT_S, Hall, expect
from emem_ros.lab.speed.memory_scale import large_hall
from emem_ros.lab.speed.timing import Figure, Options
from emem_ros.nodes.launching.processes import NodeSpec, Processes, private_domain
from emem_ros.perception.models import log_warning

if TYPE_CHECKING:
    from emem_ros.nodes.memory.feeder import Feeder

MOST_MB = 500.0
MOST_GROWTH = 1.05  # the allocator's own ups and downs
FRAMES_PER_DELIVERY = 10
READINGS = 10
NODE = "memory_node"


def figures(options: Options) -> Iterator[Figure]:
    if sys.platform != "linux" or importlib.util.find_spec("rclpy") is None:
        log_warning("The memory node is not measured: that takes Linux, with ROS 2 sourced")
        return
    from emem_ros.nodes.memory.feeder import feeder_of_the_memory

    hall = Hall(400) if options.quick else large_hall(options)
    with tempfile.TemporaryDirectory() as name, private_domain(), Processes(Path(name)) as processes:
        store, began = hall.copy_into(Path(name)), time.monotonic()
        processes.start(NodeSpec(NODE, [{"db": store}]))
        with feeder_of_the_memory(processes.check) as feeder:
            taken_s = _cpu_s(processes.pid(NODE)) if options.cpu_time else time.monotonic() - began
            yield Figure(f"the memory node with {hall.objects:,} objects answers after", taken_s, "s")
            yield from _ram(hall, 1 if options.quick else 2, feeder, processes.pid(NODE))


def _ram(hall: Hall, tours: int, feeder: Feeder, pid: int) -> Iterator[Figure]:
    """A robot tours the hall, an hour apart, and sees every object in five frames. Markers are watched all along."""
    visits = itertools.product(range(1, tours + 1), range(hall.bays))
    frames = (frame for tour, bay in visits for frame in hall.visit(bay, FILLED_T + tour * HOUR + bay * VISIT_S))
    count, after_mb = tours * hall.bays * FRAMES_PER_BAY, []
    for _ in range(READINGS):
        for _ in range(count // READINGS // FRAMES_PER_DELIVERY):
            feeder.deliver(list(itertools.islice(frames, FRAMES_PER_DELIVERY)))
        after_mb.append(_megabytes(pid, "VmRSS"))
    expect("frames in the memory", feeder.views_of("camera"), count)
    yield Figure("its RAM at the most", _megabytes(pid, "VmHWM"), "MB", at_most=MOST_MB)
    half = READINGS // 2
    what = f"its most RAM in the second half of {count * hall.per_bay:,} sightings against the first"
    detail = f"{', '.join(f'{mb:.0f}' for mb in after_mb)} MB"
    yield Figure(what, max(after_mb[half:]) / max(after_mb[:half]), "times", detail, at_most=MOST_GROWTH)
    detail = f"of {feeder.markers:,} that were sent"
    yield Figure("markers that were sent again unchanged", feeder.unchanged_markers, "markers", detail, at_most=0)


def _megabytes(pid: int, field: str) -> float:
    lines = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(lines[field].split()[0]) * 1024 / 1e6


def _cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
