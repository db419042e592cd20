"""Settings that are described, bounded, and read from what people write."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from emem_ros.common.durations import parse_duration
from emem_ros.common.errors import InputError, unknown

C = TypeVar("C", bound="Checked")


def setting(
    default: Any, help: str, low: float | None = None, high: float | None = None, choices: Sequence[str] = ()
) -> Any:
    bounds = {} if low is None else {"min": low, "max": high}
    return field(default=default, metadata={"help": help, **bounds, **({"choices": choices} if choices else {})})


@dataclass(frozen=True)
class Checked:
    def __post_init__(self) -> None:
        for part in fields(self):
            value, limits = getattr(self, part.name), part.metadata
            if "choices" in limits and value not in limits["choices"]:
                raise unknown(part.name, value, limits["choices"])
            if "min" in limits and not limits["min"] <= value <= limits["max"]:
                raise InputError(f"{part.name} must be from {limits['min']:g} to {limits['max']:g}, not {value}")

    @classmethod
    def from_mapping(cls: type[C], given: Mapping[str, Any]) -> C:
        return cls(**coerced(cls, given))


def coerced(kind: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Values for a dataclass's fields, each in the type of its default."""
    defaults = {part.name: part.default for part in fields(kind)}
    for name in given:
        if name not in defaults:
            raise unknown("setting", name, defaults)
    return {name: _coerce(name, value, defaults[name]) for name, value in given.items()}


def _coerce(name: str, value: Any, default: Any) -> Any:
    if name.endswith("_s") and not name.endswith("_rad_s") and isinstance(value, str):
        try:
            return parse_duration(value)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    if isinstance(default, tuple):
        if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
            return tuple(value)
        raise InputError(f"{name} must be a list of names, not {value!r}")
    if type(value) is type(default):
        return value
    if type(default) in (int, float) and type(value) in (int, float, str):
        try:
            if type(default)(float(value)) == float(value):
                return type(default)(float(value))
        except (ValueError, OverflowError):
            pass
    wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[type(default)]
    raise InputError(f"{name} must be {wanted}, not {value!r}")
