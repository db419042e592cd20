"""Notices stamps from a clock that was not set, or was set wrongly. The memory has no clock to check them by."""

from __future__ import annotations

import logging
import time

from emem_ros.common.durations import YEAR, spoken

LEAP_S = YEAR  # news that is further from the rest is suspect

logger = logging.getLogger(__name__)


def date_of(t: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(t))


class ClockWatch:
    """Warns once for each year that suspect stamps fall in."""

    def __init__(self) -> None:
        self._years: set[int] = set()

    def check(self, t: float, latest: float | None) -> None:
        if latest is None or abs(t - latest) <= LEAP_S or (year := time.gmtime(t).tm_year) in self._years:
            return
        self._years.add(year)
        logger.warning(
            "a record is stamped %s, %s %s the memory's newest news (%s): was a clock wrong, or not yet set?"
            " Whatever has the earlier stamp counts as the older news",
            *(date_of(t), spoken(abs(t - latest)), "after" if t > latest else "before", date_of(latest)),
        )
