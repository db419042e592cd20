"""Turns the ROS clock into the store's calendar. A simulator's clock starts near zero, every time."""

import math

from emem_ros.common.durations import DAY, spoken
from emem_ros.common.errors import InputError

FIRST_SIMULATED_DAY = 1_767_571_200.0  # Monday, 5 January 2026, 00:00 UTC
REAL_DATES_FROM = 1e9  # a simulated clock beyond this plays a recording, whose stamps are dates already
JITTER_S = 2.0
_CHECK_CLOCKS = "Check that use_sim_time is the same everywhere, and that the machines' clocks agree."


class Calendar:
    """The offset is whole days, so the simulator's time of day is the memory's."""

    def __init__(self, simulated: bool, last_news: float | None = None, offset_s: float | None = None) -> None:
        self.offset_s = 0.0 if not simulated else FIRST_SIMULATED_DAY if offset_s is None else offset_s
        self._simulated = simulated
        self._latest = last_news or 0.0

    def now(self, clock_s: float) -> float:
        """The date for a reading of the ROS clock.

        A simulator that starts over goes on the day after its last news. A recording that loops stays at its end.
        """
        if not self._simulated:
            return clock_s
        if clock_s == 0.0:  # no /clock yet
            return self._latest or self.offset_s
        if clock_s >= REAL_DATES_FROM:
            self.offset_s = 0.0
        elif (behind_s := self._latest - (clock_s + self.offset_s)) > JITTER_S:
            self.offset_s += math.ceil(behind_s / DAY) * DAY
        self._latest = max(self._latest, clock_s + self.offset_s)
        return self._latest

    def date(self, stamp_s: float, clock_s: float, max_lead_s: float) -> float:
        """The date of news. A zero stamp means now, and so does one a little ahead: nothing is seen in the future."""
        now = self.now(clock_s)
        t = stamp_s + self.offset_s if stamp_s else now
        if t - now > max_lead_s:
            raise InputError(f"it is stamped {spoken(t - now)} ahead of this node's clock. {_CHECK_CLOCKS}")
        if not self._simulated and t < REAL_DATES_FROM:
            raise InputError(f"its stamp, {stamp_s:.0f}, is no date, but this node runs on wall time. {_CHECK_CLOCKS}")
        return min(t, now)
