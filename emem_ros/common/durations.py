"""Durations as people write and say them."""

import math
import re

from emem_ros.common.errors import InputError, unknown

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
WEEK, MONTH, YEAR = 7 * DAY, 30 * DAY, 365 * DAY

_UNITS = {"year": YEAR, "month": MONTH, "week": WEEK, "day": DAY, "hour": HOUR, "minute": MINUTE, "second": 1.0}
_SHORT = {"y": YEAR, "yr": YEAR, "mo": MONTH, "w": WEEK, "wk": WEEK, "d": DAY, "h": HOUR, "hr": HOUR}
_SHORT |= {"m": MINUTE, "min": MINUTE, "s": 1.0, "sec": 1.0}
_SPELLINGS = _UNITS | _SHORT | {f"{name}s": size for name, size in (_UNITS | _SHORT).items() if len(name) > 1}
_SPELLINGS["ms"] = 0.001
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?"
_PART = re.compile(rf"({_NUMBER})\s*([a-z]+)\.?\s*(?:,\s*)?(?:and\s+)?")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_LONE_CAPITAL_M = re.compile(r"^[^hH]*\d\s*M(?![a-zA-Z])")  # after hours it can only be minutes
_LONGEST_TEXT = 100


def parse_duration(given: object) -> float:
    """Seconds in `15 min`, `10min`, `6 months` or `1h 30m`. A bare number is seconds; a month is 30 days."""
    if isinstance(given, bool) or not isinstance(given, str | int | float) or len(str(given)) > _LONGEST_TEXT:
        raise _not_a_duration(given)
    text = _unambiguous(str(given).strip()).lower()
    seconds = float(text) if re.fullmatch(rf"[+-]?{_NUMBER}", text) else _sum_of_parts(text, given)
    if not 0 < seconds < math.inf:
        raise InputError(f"a duration must be finite and above zero, not {given!r}")
    return seconds


def _unambiguous(text: str) -> str:
    if clock := _CLOCK.fullmatch(text):
        first, second, third = clock.groups()
        if third is None:
            raise InputError(f"the duration {text!r} is ambiguous: write `{first}h {second}m` or `{first}m {second}s`")
        return f"{first}h {second}m {third}s"
    if _LONE_CAPITAL_M.match(text):
        raise InputError(f"the duration {text!r} is ambiguous: for `M` write `min` or `months`")
    return text


def _sum_of_parts(text: str, given: object) -> float:
    seconds, position = 0.0, 0
    while position < len(text) or not position:
        part = _PART.match(text, position)
        if part is None:
            raise _not_a_duration(given)
        if part[2] not in _SPELLINGS:
            raise unknown("unit of time", part[2], [f"{name}s" for name in _UNITS] + list(_SHORT))
        seconds += float(part[1]) * _SPELLINGS[part[2]]
        position = part.end()
    return seconds


def _not_a_duration(given: object) -> InputError:
    return InputError(f"{given!r:.60} is not a duration; write it like `90 s`, `15 min`, `1h 30m` or `6 months`")


def spoken(seconds: float) -> str:
    """A duration rounded as a person would say it: `3 hours`, `1.5 days`."""
    if seconds == math.inf:
        return "for ever"
    seconds = max(seconds, 0.0)
    name = next((name for name, size in _UNITS.items() if seconds >= 0.98 * size), "second")
    count = seconds / _UNITS[name]
    rounded = round(count, 1) if count < 3 and name != "second" else round(count)
    return _counted(rounded, name)


def written(seconds: float) -> str:
    """A duration that `parse_duration` reads back exactly, in the largest unit that divides it."""
    name = next((name for name, size in _UNITS.items() if seconds % size == 0), "second")
    return _counted(seconds / _UNITS[name], name)


def _counted(count: float, unit: str) -> str:
    return f"{int(count) if count == int(count) else count} {unit}{'' if count == 1 else 's'}"
