"""Questions that might have to look at everything, put to a memory of 1,000 objects and to one of 100,000."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Sized
from functools import partial
from pathlib import Path

from emem_ros.common.durations import DAY, HOUR
from emem_ros.lab.speed.memory_hall import FILLED_T, Hall, expect, singular_label
from emem_ros.lab.speed.memory_scale import MOST_GROWTH, SMALL, large_hall
from emem_ros.lab.speed.timing import Figure, Options, side_by_side
from emem_ros.memory.memory import Memory
from emem_ros.model.view import Detection, View

MOST_STALEST_S = 0.5
SHELF = "shelf"

Ask = Callable[[Memory], Sized]


def figures(options: Options) -> Iterator[Figure]:
    halls = SMALL, large_hall(options)
    sizes, t = f"{halls[1].objects:,} objects against {SMALL.objects:,}", FILLED_T + DAY
    with tempfile.TemporaryDirectory() as folder:
        stores = [_with_a_shelf(hall, Path(folder)) for hall in halls]

        def compare(ask: Ask) -> list[float]:
            return side_by_side(
                [partial(_asking, store, ask) for store in stores], 1, 1 if options.quick else 3, options
            )

        _, large_s = compare(lambda memory: _counted(memory.what_is_stale(t + 30 * DAY, 100), 100))
        yield Figure(f"the hundred stalest of {halls[1].objects:,} objects", large_s, "s", at_most=MOST_STALEST_S)
        questions: dict[str, Ask] = {
            "what is at a shelf": lambda memory: _counted(memory.what_is_at(SHELF, FILLED_T + 4 * HOUR), 20),
            "ask for a cup by its caption": lambda memory: _first(memory.search("the chipped red cup", t), "chipped"),
            "ask for a label that one object has": lambda memory: memory.search(f"where is the {singular_label(7)}", t),
            "ask what is on a shelf": lambda memory: memory.search(f"what is on the {SHELF}", FILLED_T + 4 * HOUR),
        }
        for what, ask in questions.items():
            small_s, large_s = compare(ask)
            detail = f"{1e3 * large_s:,.0f} ms against {1e3 * small_s:,.0f}"
            yield Figure(f"{what}, {sizes}", large_s / small_s, "times", detail, at_most=MOST_GROWTH)


def _with_a_shelf(hall: Hall, folder: Path) -> Path:
    """Twenty more objects of the common labels stand on it."""
    found = [Detection(each.label, place=SHELF, instance=f"s{n}") for n, each in enumerate(hall.detections(99)[1:])]
    found.append(Detection("cup", place=SHELF, instance="chipped", caption="a chipped red cup", color="red"))
    with Memory.open(store := hall.copy_into(folder)) as memory:
        memory.observe(View(FILLED_T + 4 * HOUR, found, "survey"))
    return store


def _asking(store: Path, ask: Ask) -> Iterator[object]:
    """From a store that has just been opened, so that nothing is in RAM."""
    memory = Memory.open(store, read_only=True)

    def steps() -> Iterator[object]:
        with memory:
            answer = ask(memory)
        expect("answers", int(bool(answer)), 1)
        yield answer

    return steps()


def _counted(answer: Sized, wanted: int) -> Sized:
    expect("objects", len(answer), wanted)
    return answer


def _first(answer: list, name: str) -> Sized:
    return _counted([belief for belief in answer[:1] if belief.object == name], 1)
