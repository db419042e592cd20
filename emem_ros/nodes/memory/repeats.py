"""Tells the second pass of a looping bag from news."""

from __future__ import annotations

from collections import defaultdict


class Repeats:
    """When the clock jumps back, whatever stretch of time each source has covered by then is closed to it."""

    def __init__(self) -> None:
        self._clock_s = 0.0
        self._open: dict[str, tuple[float, float]] = {}
        self._closed: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)

    def follow(self, clock_s: float) -> None:
        if clock_s < self._clock_s:
            for source, stretch in self._open.items():
                self._closed[source].append(stretch)
            self._open.clear()
        self._clock_s = clock_s

    def is_news(self, source: str, t: float) -> bool:
        """News extends its source's stretch."""
        if any(first <= t <= last for first, last in self._closed.get(source, ())):
            return False
        first, last = self._open.get(source, (t, t))
        self._open[source] = min(first, t), max(last, t)
        return True
