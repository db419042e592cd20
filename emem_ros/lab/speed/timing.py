"""Times rivals side by side, and states their ratio against a goal."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Run = Callable[[], Iterator[object]]  # does its set-up when called, and then one step of work for each item


@dataclass(frozen=True)
class Options:
    quick: bool = False  # small sizes: shows that the benchmark runs, and little about speed
    cpu_time: bool = False  # on a busy computer: steadier, but blind to waits for the disk
    detector: str = ""  # YOLO weights to time in place of YOLO11n
    rival: str = ""  # a Python that has the PyPI package emem

    @property
    def clock(self) -> Callable[[], float]:
        return time.process_time if self.cpu_time else time.perf_counter


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    detail: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def missed(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return too_high or (self.at_least is not None and self.value < self.at_least)

    def __str__(self) -> str:
        goals = [
            f"  [{word} {goal:g}: {'MISSED' if self.missed else 'met'}]"
            for word, goal in (("at most", self.at_most), ("at least", self.at_least))
            if goal is not None
        ]
        value = f"{self.value:,}" if isinstance(self.value, int) else f"{self.value:.2f}"
        return f"{self.what}: {value} {self.unit}{f' ({self.detail})' if self.detail else ''}{''.join(goals)}"


def side_by_side(runs: Sequence[Run], steps: int, rounds: int, options: Options) -> list[float]:
    """Each run's mean seconds for a step. The runs take turns, so that a change of load hits all alike.

    A step counts with its quickest round, which drops what other programs cost it, but not what only some steps do.
    """
    taken_s = np.empty((rounds, steps, len(runs)))
    for round_taken_s in taken_s:
        started = [run() for run in runs]
        for step, turn in itertools.product(range(steps), range(len(runs))):
            which = (step + turn) % len(runs)  # none always finds the caches warm
            before = options.clock()
            next(started[which])
            round_taken_s[step, which] = options.clock() - before
    return taken_s.min(axis=0).mean(axis=0).tolist()
