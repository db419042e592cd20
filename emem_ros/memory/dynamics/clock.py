"""The home's wall clock, which its daily and weekly rhythms follow."""

from datetime import datetime, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.common.errors import unknown
from emem_ros.geometry.pose import Floats

SLOTS = 48  # rhythms are learned on a grid of this many slots a day
SLOT_S = DAY / SLOTS
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONDAY_BEFORE_EPOCH_S = 3 * DAY
_LAST_T = 2e11  # `datetime` ends soon after


@lru_cache(maxsize=16)
def closeness(width_h: float, slots: int = SLOTS) -> Floats:
    """How much each slot of the day says about each other one."""
    apart = np.abs(np.subtract.outer(np.arange(slots), np.arange(slots)))
    hours = np.minimum(apart, slots - apart) * 24 / slots
    weights: Floats = np.exp(-0.5 * (hours / width_h) ** 2)
    return np.where(weights > 1e-12, weights, 0.0)  # denormal numbers are slow


class HomeClock:
    def __init__(self, time_zone: str) -> None:
        self._zone: tzinfo = timezone.utc
        if time_zone.upper() != "UTC":
            try:
                self._zone = ZoneInfo(time_zone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise unknown("time zone", time_zone, sorted(available_timezones())) from None

    def local_s(self, t: float) -> float:
        """Seconds on the wall clock since a Monday's midnight."""
        if self._zone is timezone.utc:
            return t + _MONDAY_BEFORE_EPOCH_S
        offset = datetime.fromtimestamp(min(max(t, 0.0), _LAST_T), self._zone).utcoffset()
        return t + _MONDAY_BEFORE_EPOCH_S + (offset.total_seconds() if offset else 0.0)
