"""Work that takes simulated time, written as a generator that is sent each step's length in seconds."""

from __future__ import annotations

from collections.abc import Generator

from emem_ros.planning.job import Outcome

Steps = Generator[None, float, Outcome]


class Motion:
    """A `Job` that advances when it is stepped."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._outcome: Outcome | None = None
        self._resume(None)

    def step(self, dt_s: float) -> None:
        if self._outcome is None:
            self._resume(dt_s)

    def poll(self) -> Outcome | None:
        return self._outcome

    def cancel(self) -> None:
        self.stop("cancelled")

    def stop(self, reason: str) -> None:
        self._outcome = self._outcome or Outcome(False, reason)
        self._steps.close()

    def _resume(self, dt_s: float | None) -> None:
        try:
            next(self._steps) if dt_s is None else self._steps.send(dt_s)
        except StopIteration as end:
            self._outcome = end.value


def towards(value: float, target: float, most: float) -> float:
    """One step of at most `most`, which ends exactly on the target."""
    return target if abs(target - value) <= most else value + (most if target > value else -most)


def pause(duration_s: float) -> Generator[None, float, None]:
    while duration_s > 0:
        duration_s -= yield
