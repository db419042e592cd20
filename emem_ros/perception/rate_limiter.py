"""Spreads costly work over a camera's frames."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

from emem_ros.perception.camera.frame import Frame


class RateLimiter:
    """Allows costly work once a period, and for labels that are new in it, since they may be in no other frame."""

    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._periods: dict[str, tuple[float, Counter[str]]] = {}

    def allows(self, frame: Frame, labels: Iterable[str]) -> bool:
        if not self._period_s:
            return False
        present = Counter(labels)
        began, served = self._periods.get(frame.source, (-math.inf, Counter()))
        if abs(frame.t - began) >= self._period_s:
            self._periods[frame.source] = frame.t, present
            return True
        self._periods[frame.source] = began, served | present
        return bool(present - served)
