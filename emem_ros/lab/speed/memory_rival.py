"""Writes and nearby queries with 10,000 objects, against the PyPI package `emem`, another robot memory."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.common.errors import InputError
from emem_ros.lab.speed.memory_hall import FILLED_T, FRAMES_PER_BAY, VISIT_S, Hall, expect
from emem_ros.lab.speed.timing import Figure, Options
from emem_ros.memory.memory import Memory
from emem_ros.model.view import View
from emem_ros.perception.models import log_warning

LEAST_SPEED_UP = 2.0
PER_FRAME = 10
RADIUS_M = 1.5  # takes in one bay
BAYS_PER_TURN = 10
HOW_TO_INSTALL = "`python3 -m venv rival && rival/bin/pip install emem`, and then pass --rival rival/bin/python"

Ask = Callable[[str, Sequence[int]], Any]


def figures(options: Options) -> Iterator[Figure]:
    if not options.rival:
        log_warning(f"Not compared with the PyPI package emem. For that, run {HOW_TO_INSTALL}")
        return
    hall, turns = Hall(200 if options.quick else 10_000, PER_FRAME), 1 if options.quick else 10
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save_objects(hall, hall.bays + turns * BAYS_PER_TURN, folder)
        with _rival(options, folder) as (version, ask), Memory.open(hall.copy_into(folder)) as memory:
            ask("write", range(hall.objects))
            race = _Race(hall, memory, ask, options, turns)
            against = f"{hall.objects:,} objects, against emem {version}"
            for what, (ours_s, theirs_s), goal in race.run():
                detail = f"{1e6 * ours_s:.0f} us against {1e6 * theirs_s:.0f} us"
                yield Figure(f"{what}, {against}", theirs_s / ours_s, "times as fast", detail, at_least=goal)


class _Race:
    """The two take turns of ten frames or queries. Each one's figure is its median turn."""

    def __init__(self, hall: Hall, memory: Memory, ask: Ask, options: Options, turns: int) -> None:
        self._hall, self._memory, self._ask, self._clock = hall, memory, ask, options.clock
        self._t = FILLED_T + HOUR
        known = np.random.default_rng(0).permutation(hall.bays)[: turns * BAYS_PER_TURN]
        self._known = known.reshape(turns, -1).tolist()
        self._new = (hall.bays + np.arange(known.size)).reshape(turns, -1).tolist()

    def run(self) -> Iterator[tuple[str, list[float], float | None]]:
        """Queries come first, while both hold one entry for each object."""
        hall = self._hall
        self._queries(self._nearby)  # neither is timed on a cold cache
        yield "a nearby query", self._queries(self._nearby), LEAST_SPEED_UP
        yield "a nearby query with a full belief for each object", self._queries(self._believed), None
        yield "a write of a new object", self._writes(self._new, self._look), LEAST_SPEED_UP
        yield "a write of a known object", self._writes(self._known, self._look), LEAST_SPEED_UP
        frames = self._writes([bays[: BAYS_PER_TURN // FRAMES_PER_BAY] for bays in self._known], hall.visit)
        yield "a write in a camera's frame, which also tests for absence", frames, LEAST_SPEED_UP
        expect("objects", self._memory.count(), hall.objects + PER_FRAME * np.size(self._new))

    def _look(self, bay: int, t: float) -> list[View]:
        return [View(t, self._hall.detections(bay))]

    def _nearby(self, bay: int) -> int:
        return len(self._memory.near(self._hall.corner(bay), RADIUS_M))

    def _believed(self, bay: int) -> int:
        nearby = self._memory.near(self._hall.corner(bay), RADIUS_M)
        return sum(len(self._memory.where(instance=each.object, t=self._t)) for each in nearby)

    def _queries(self, query: Callable[[int], int]) -> list[float]:
        turns_s = []
        for bays in self._known:
            began = self._clock()
            found = sum(map(query, bays))
            ours_s, (theirs_s, they_found) = self._clock() - began, self._ask("near", [PER_FRAME * b for b in bays])
            for count in (found, they_found):
                expect("objects nearby", count, PER_FRAME * len(bays))
            turns_s.append((ours_s, theirs_s))
        return (np.median(turns_s, axis=0) / BAYS_PER_TURN).tolist()

    def _writes(self, turns: list[list[int]], views_of: Callable[[int, float], list[View]]) -> list[float]:
        """An hour after the last, so that the memory learns from them. Each view is on disk before the next."""
        self._t += HOUR
        turns_s = []
        for bays in turns:
            views = [
                (bay, view) for number, bay in enumerate(bays) for view in views_of(bay, self._t + VISIT_S * number)
            ]
            self._t += VISIT_S * len(bays)
            began = self._clock()
            for _, view in views:
                self._memory.observe(view)
            ours_s = self._clock() - began
            rows = [PER_FRAME * bay + slot for bay, _ in views for slot in range(PER_FRAME)]
            turns_s.append((ours_s / len(rows), self._ask("write", rows)[0] / len(rows)))
        return np.median(turns_s, axis=0).tolist()


def _save_objects(hall: Hall, bays: int, folder: Path) -> None:
    objects = [detection for bay in range(bays) for detection in hall.detections(bay)]
    np.savez(
        folder / "objects.npz",
        labels=np.array([each.label for each in objects]),
        positions=np.array([each.position for each in objects]),
        vectors=np.array([each.embedding.vector for each in objects if each.embedding]),
    )


@contextmanager
def _rival(options: Options, folder: Path) -> Iterator[tuple[str, Ask]]:
    script = Path(__file__).with_name("memory_rival_worker.py")
    command = [options.rival, "-I", str(script), str(folder), options.clock.__name__, str(RADIUS_M)]
    with open(folder / "errors", "w+") as errors:
        try:
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True)
        except OSError as error:
            raise InputError(f"--rival: {error}. Run {HOW_TO_INSTALL}") from error

        def hear() -> Any:
            assert worker.stdout
            if line := worker.stdout.readline():
                return json.loads(line)
            errors.seek(0)
            last_words = errors.read().strip().rpartition("\n")[2]
            raise InputError(f"--rival: {options.rival} failed ({last_words}). Run {HOW_TO_INSTALL}")

        def ask(job: str, rows: Sequence[int]) -> Any:
            print(json.dumps([job, list(rows)]), file=worker.stdin, flush=True)
            return hear()

        with worker:
            yield hear(), ask
