"""The fields of a request, checked."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from emem_ros.common.errors import InputError, unknown

LONGEST_TEXT = 2000

T = TypeVar("T", bound=str)


class Form:
    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise InputError("the request must be a JSON object")
        self._fields: dict[str, Any] = fields

    def optional(self, name: str) -> str | None:
        """None for a field that was left empty."""
        value = self._fields.get(name) or ""
        if not isinstance(value, str) or len(value) > LONGEST_TEXT:
            raise InputError(f"{name} must be a text of at most {LONGEST_TEXT} characters")
        if any("\ud800" <= character <= "\udfff" or character == "\0" for character in value):
            raise InputError(f"{name} holds a character that is no text")
        return value if value.strip() else None

    def text(self, name: str) -> str:
        if (value := self.optional(name)) is None:
            raise InputError(f"{name} is empty")
        return value

    def choice(self, name: str, valid: Sequence[T]) -> T:
        given = self.text(name)
        for each in valid:
            if each == given:
                return each
        raise unknown(name, given, valid)

    def number(self, name: str) -> float:
        try:
            value = float(str(self._fields.get(name)).replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{name} must be a number")
        return value

    def time(self, name: str) -> float | None:
        return self.number(name) if self._fields.get(name) not in (None, "") else None
