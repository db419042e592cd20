"""Pairs colour and depth images by their stamps."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

IN_STEP_S = 0.001
PATIENCE_S = 0.1  # for a nearer partner that may be on its way


class Arrival(NamedTuple):
    t: float  # its stamp
    arrived: float
    message: Any


class Pairing:
    def __init__(self, within_s: float, capacity: int) -> None:
        self._within_s = within_s
        self.colors: deque[Arrival] = deque(maxlen=capacity)
        self.depths: deque[Arrival] = deque(maxlen=capacity)

    def pairs(self, now: float) -> Iterator[tuple[Arrival, Arrival]]:
        """Takes out each colour and depth that are each other's nearest, and drops images that can have no partner."""
        while self.colors and self.depths:
            early, late = sorted((self.colors, self.depths), key=lambda queue: queue[0].t)
            gap = late[0].t - early[0].t
            if gap > self._within_s + 1e-6 or (len(early) > 1 and abs(late[0].t - early[1].t) < gap):
                early.popleft()
            elif gap < IN_STEP_S or len(early) > 1 or now - late[0].arrived >= PATIENCE_S:
                yield self.colors.popleft(), self.depths.popleft()
            else:
                return
