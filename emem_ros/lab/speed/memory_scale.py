"""The same frames and questions, put to a memory of 1,000 objects and to one of 100,000."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from emem_ros.common.durations import HOUR
from emem_ros.lab.speed.memory_hall import (
    FILLED_T,
    FRAMES_PER_BAY,
    LABELS,
    SINGULAR_BAYS,
    VISIT_S,
    Hall,
    expect,
    singular_label,
)
from emem_ros.lab.speed.timing import Figure, Options, side_by_side
from emem_ros.memory.memory import Memory

MOST_GROWTH, MOST_FOR_A_FRAME = 2.0, 1.2
SMALL = Hall(1000)

Work = Callable[[Memory, Hall, float], Iterator[object]]  # as a `Run`, given a memory, its hall and the time


def large_hall(options: Options) -> Hall:
    return Hall(2000 if options.quick else 100_000)


def figures(options: Options) -> Iterator[Figure]:
    halls, bays = (SMALL, large_hall(options)), 3 if options.quick else SINGULAR_BAYS
    sizes = f"{halls[1].objects:,} objects against {SMALL.objects:,}"
    with tempfile.TemporaryDirectory() as folder:
        stores = [hall.copy_into(Path(folder)) for hall in halls]
        compare = partial(_compare, dict(zip(halls, stores, strict=True)), options)

        goals = {
            "one frame's update": (_frames, bays * FRAMES_PER_BAY, MOST_FOR_A_FRAME),
            "one where": (_where_one, bays, MOST_GROWTH),
        }
        for what, (work, steps, most) in goals.items():
            small_s, large_s = compare(work, steps)
            yield Figure(f"{what}, {sizes}", large_s / small_s, "times", _ms(large_s, small_s), at_most=most)

        small_s, large_s = compare(_where_many, 1)
        few, many = (hall.objects // len(LABELS) for hall in halls)
        what = f"where for a label that {many:,} objects share against {few:,}, for each that it lists"
        yield Figure(what, (large_s / many) / (small_s / few), "times", f"in all {_ms(large_s, small_s)}")


def _compare(stores: dict[Hall, Path], options: Options, work: Work, steps: int) -> list[float]:
    """Each round opens the stores anew, so that neither size starts with its objects in RAM."""
    opened: dict[Hall, Memory] = {}

    def run(hall: Hall) -> Iterator[object]:
        if hall in opened:
            opened.pop(hall).close()
        memory = opened[hall] = Memory.open(stores[hall])
        return work(memory, hall, max(FILLED_T + HOUR, (memory.latest or 0.0) + 60))

    try:
        return side_by_side([partial(run, hall) for hall in stores], steps, 1 if options.quick else 3, options)
    finally:
        for memory in opened.values():
            memory.close()


def _frames(memory: Memory, hall: Hall, t: float) -> Iterator[object]:
    """A robot goes from bay to bay, and commits as the memory node does. The bays are spread over the whole hall."""
    bays = range(0, hall.bays, hall.bays // SINGULAR_BAYS)
    frames = [frame for number, bay in enumerate(bays) for frame in hall.visit(bay, t + VISIT_S * number)]

    def steps() -> Iterator[object]:
        for number, frame in enumerate(frames, start=1):
            expect("changes", len(memory.observe(frame, sync=False)), 0)
            if number % FRAMES_PER_BAY == 0:
                memory.commit()
            yield frame

    return steps()


def _where_one(memory: Memory, _hall: Hall, t: float) -> Iterator[object]:
    for bay in range(SINGULAR_BAYS):
        expect("objects", len(memory.where(singular_label(bay), t)), 1)
        yield bay


def _where_many(memory: Memory, hall: Hall, t: float) -> Iterator[object]:
    expect("objects", len(memory.where(LABELS[1], t)), hall.objects // len(LABELS))
    yield t


def _ms(large_s: float, small_s: float) -> str:
    return f"{1e3 * large_s:,.2f} ms against {1e3 * small_s:,.2f} ms"
