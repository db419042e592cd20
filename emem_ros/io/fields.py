"""Reads the fields of a JSON or YAML object. Every error starts with the field's path."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.model.checks import check_time

_ISO = re.compile(
    r"(\d{4})[-/]?(\d\d)[-/]?(\d\d)(?:[T ]+(\d\d?):?(\d\d)(?::?(\d\d(?:[.,]\d+)?))?)?"
    r" *(?:Z|UTC|GMT|([-+])(\d\d)(?::?(\d\d))?)?",
    re.IGNORECASE | re.ASCII,
)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)


def parse_time(value: object, field: str = "t") -> float:
    """Seconds since the epoch, or an ISO 8601 time, which is in UTC where it names no zone."""
    text = value.strip() if isinstance(value, str) else ""
    if text and not (_NUMBER.fullmatch(text) and len(text) != 8) and (match := _ISO.fullmatch(text)):
        year, month, day, hour, minute, second, sign, zone_h, zone_min = match.groups("0")
        offset = timedelta(hours=int(zone_h), minutes=int(zone_min)) * (-1 if sign == "-" else 1)
        try:
            moment = datetime(int(year), int(month), int(day), int(hour), int(minute), tzinfo=timezone(offset))
        except ValueError as error:
            raise InputError(f"{field}: {_shown(value)} is not a time: {error}") from None
        if (seconds := float(second.replace(",", "."))) < 61:
            return check_time(moment.timestamp() + seconds, field)
    if (number := _number(value)) is None:
        raise InputError(f"{field}: {_shown(value)} is neither seconds since 1970 nor a time like 2026-01-05T09:00:00Z")
    return check_time(number, field)


def _number(value: object) -> float | None:
    if isinstance(value, bool) or (isinstance(value, str) and not _NUMBER.fullmatch(value.strip())):
        return None
    try:
        number = float(value) if isinstance(value, int | float | str) else math.nan
    except OverflowError:
        return None
    return number if math.isfinite(number) else None


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


class Fields:
    """A null counts as absent, and a key matches whatever its letter case and outer spaces."""

    def __init__(self, values: object, path: str = "") -> None:
        if not isinstance(values, dict):
            raise InputError(f"{path or 'the line'}: must be an object with named fields, not {_shown(values)}")
        self.values: dict[str, Any] = {str(key).strip().lower(): v for key, v in values.items() if v is not None}
        self._path = f"{path}." if path else ""

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def error(self, name: str, problem: str) -> InputError:
        return InputError(f"{self._path}{name}: {problem}")

    def _wrong(self, name: str, wanted: str) -> InputError:
        return self.error(name, f"must be {wanted}, not {_shown(self.values[name])}")

    def raw(self, name: str) -> Any:
        if name not in self.values:
            nearest = difflib.get_close_matches(name, self.values, n=1, cutoff=0.75)
            raise self.error(
                name, "is missing" + (f" (there is {nearest[0]!r}: did you mean {name!r}?)" if nearest else "")
            )
        return self.values[name]

    def only(self, valid: Sequence[str]) -> None:
        for name in self.values:
            if name not in valid:
                raise self.error(name, str(unknown("key", name, valid)))

    def text(self, name: str) -> str:
        value = self.raw(name)
        if not isinstance(value, str):
            raise self._wrong(name, "text")
        if not value.isascii():
            try:
                value.encode()
            except UnicodeEncodeError:
                raise self._wrong(name, "valid Unicode") from None
        return value

    def optional_text(self, name: str) -> str | None:
        """An empty text counts as absent."""
        return self.text(name) if name in self and self.text(name).strip() else None

    def identity(self, name: str) -> str | None:
        """An id, which is often written as a number."""
        return str(self.values[name]) if type(self.values.get(name)) is int else self.optional_text(name)

    def choice(self, name: str, valid: Sequence[str], default: str | None = None) -> Any:
        if default and name not in self:
            return default
        chosen = name_key(self.text(name)).replace(" ", "_")
        if chosen not in valid:
            raise self.error(name, str(unknown(name, self.values[name], valid)))
        return chosen

    def time(self, name: str = "t") -> float:
        return parse_time(self.raw(name), self._path + name)

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self:
            return default
        if (number := _number(self.raw(name))) is None:
            raise self._wrong(name, "a finite number")
        return number

    def numbers(self, name: str, count: int) -> tuple[float, ...]:
        values = self.raw(name)
        numbers = [_number(value) for value in values] if isinstance(values, list) else []
        if len(numbers) != count or None in numbers:
            raise self._wrong(name, f"a list of {count} finite numbers")
        return tuple(number or 0.0 for number in numbers)

    def optional_vector(self, name: str) -> Vec3 | None:
        return vec3(self.numbers(name, 3)) if name in self else None

    def child(self, name: str) -> Fields:
        return Fields(self.raw(name), self._path + name)

    def _list(self, name: str) -> list[Any]:
        if not isinstance(values := self.raw(name), list):
            raise self._wrong(name, "a list")
        return values

    def children(self, name: str) -> Iterator[Fields]:
        return (Fields(item, f"{self._path}{name}[{k}]") for k, item in enumerate(self._list(name)))

    def identities(self, name: str) -> list[str]:
        return (
            [str(item) for item in self._list(name)]
            if {*map(type, self._list(name))} <= {int, str}
            else self.texts(name)
        )

    def texts(self, name: str) -> list[str]:
        items = Fields({f"{name}[{k}]": item for k, item in enumerate(self._list(name))}, self._path[:-1])
        return [items.text(f"{name}[{k}]") for k in range(len(self.values[name]))]
