"""Times of day as people write them: quiet hours, and the times of patrols."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from emem_ros.common.errors import InputError

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SETS_OF_DAYS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekends": "sat-sun"}
_TO = r"\s*(?:-|–|\bto\b|(?<=\d)to)\s*"
_TIME = re.compile(r"(\d{1,2})(?::([0-5]\d))?\s*([ap]m)?")


class Schedule:
    """Times are seconds since the Unix epoch. Hours are those of the wall clock, so they follow summer time."""

    def __init__(self, quiet_hours: Sequence[str], patrol_times: Sequence[str], time_zone: str):
        try:
            self._zone = ZoneInfo(time_zone) if time_zone else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"time_zone {time_zone!r} is not a name such as Europe/Paris") from None
        self._quiet = [_span(text) for text in quiet_hours]
        self._patrols = [_weekly(text) for text in patrol_times]

    def is_quiet(self, t: float) -> bool:
        now = datetime.fromtimestamp(t, self._zone).time()
        return any(start <= now < end if start < end else not end <= now < start for start, end in self._quiet)

    def next_patrol(self, after: float) -> datetime | None:
        """A time that the clocks pass twice counts once, and one that they skip comes an hour later."""
        today = datetime.fromtimestamp(after, self._zone).date()
        dates = [today + timedelta(days) for days in range(8)]
        times = (
            datetime.combine(date, at, self._zone)
            for days, at in self._patrols
            for date in dates
            if date.weekday() in days
        )
        return min((each for each in times if each.timestamp() > after), key=datetime.timestamp, default=None)


def _span(text: str) -> tuple[time, time]:
    try:
        start, end = map(_time_of_day, re.split(_TO, text.strip().lower()))
    except ValueError:
        raise InputError(f"quiet_hours must be spans such as 22:00-07:00, not {text!r}") from None
    return start, end


def _weekly(text: str) -> tuple[frozenset[int], time]:
    days, clock = re.split(r"(?=\d)|$", text.strip().lower(), maxsplit=1)
    try:
        stretches = re.sub(_TO, "-", days).replace(",", " ").split() or ["daily"]
        return frozenset(day for stretch in stretches for day in _days(stretch)), _time_of_day(clock)
    except ValueError:
        raise InputError(f"patrol_times must be such as 08:00 or mon-fri 18:30, not {text!r}") from None


def _days(stretch: str) -> list[int]:
    ends = _SETS_OF_DAYS.get(stretch, stretch).split("-", maxsplit=1)
    (first,), (last,) = ([n for n, day in enumerate(_DAYS) if day.startswith(word)] for word in (ends[0], ends[-1]))
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


def _time_of_day(text: str) -> time:
    parts = _TIME.fullmatch(text)
    if not parts or int(parts[1]) not in (range(1, 13) if parts[3] else range(25)):
        raise ValueError(text)
    hour = int(parts[1]) % 12 + 12 * (parts[3] == "pm") if parts[3] else int(parts[1]) % 24
    return time(hour, int(parts[2] or 0))
