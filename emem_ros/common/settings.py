"""The one settings system. A frozen dataclass of `setting`s serves as Python arguments, ROS parameters, launch
arguments and keys of a file, and its values are read from what people write in the same way for each."""

from __future__ import annotations

import contextlib
import math
import types
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from emem_ros.common.durations import parse_duration
from emem_ros.common.errors import InputError, unknown

C = TypeVar("C", bound="Checked")

TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_RATES = {"_m_s": "metres per second", "_rad_s": "radians per second"}  # they end in `_s`, yet are no durations


def setting(
    default: Any, help: str, low: float | None = None, high: float | None = None, choices: Sequence[str] = ()
) -> Any:
    """A field of type bool, int, float or str, a tuple of one of these, or one of these `| None`."""
    limits = {"min": low, "max": high, "choices": choices or None}
    return field(
        default=default, metadata={"help": help} | {k: limit for k, limit in limits.items() if limit is not None}
    )


@dataclass(frozen=True)
class Checked:
    """Settings that refuse a value outside their limits. A field that is itself `Checked` is a group."""

    def __post_init__(self) -> None:
        for part in fields(self):
            value, limits = getattr(self, part.name), part.metadata
            if "choices" in limits and value not in limits["choices"]:
                raise unknown(part.name, value, limits["choices"])
            if bounds(limits) and not limits.get("min", -math.inf) <= value <= limits.get("max", math.inf):
                raise InputError(f"{part.name} must be {bounds(limits)}, not {value}")

    @classmethod
    def from_mapping(cls: type[C], given: Mapping[str, Any]) -> C:
        return cls(**coerced(cls, given))


def bounds(limits: Mapping[str, Any]) -> str:
    """`from 1 to 100`, from a setting's metadata; empty where it has none."""
    return " ".join(f"{word} {limits[end]:.12g}" for word, end in (("from", "min"), ("to", "max")) if end in limits)


def coerced(kind: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Values for a dataclass's fields, each in its declared type."""
    hints, parts, values = get_type_hints(kind), {part.name: part for part in fields(kind)}, {}
    for name, value in given.items():
        if name not in parts:
            raise unknown("setting", name, parts)
        value = _convert(name, value, hints[name])
        values[name] = value.strip().lower() if "choices" in parts[name].metadata else value
    return values


def _convert(name: str, given: Any, hint: Any) -> Any:
    arguments = get_args(hint)
    if get_origin(hint) is types.UnionType:
        is_unset = given in (None, "") or (arguments[0] is bool and str(given).strip().lower() == "auto")
        return None if is_unset else _convert(name, given, arguments[0])
    if get_origin(hint) is tuple:
        items = _as_list(name, given)
        if Ellipsis not in arguments and len(items) != len(arguments):
            raise InputError(f"{name} must be {len(arguments)} values, not {items}")
        return tuple(_convert(name, item, arguments[0]) for item in items)
    value = _from_text(name, given, hint) if isinstance(given, str) and hint is not str else given
    if type(value) in (int, float) and hint is not bool:
        with contextlib.suppress(OverflowError):
            if not math.isnan(value) and (hint is not int or float(value).is_integer()):
                return hint(value)
    elif type(value) is hint:
        return value
    raise InputError(f"{name} must be {_IN_WORDS[hint]}, not {given!r:.60}")


def _as_list(name: str, given: Any) -> list[Any]:
    """ROS has no empty list, so an empty text stands for one."""
    if given in (None, "", [""]):
        return []
    if isinstance(given, str) and "," in given:
        raise InputError(f"{name}: {given!r:.60} may be one name or several; write a list, such as [a, b]")
    return list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]


def _from_text(name: str, text: str, hint: type) -> Any:
    if hint is bool:
        return TRUTH.get(text.strip().lower(), text)
    with contextlib.suppress(ValueError):
        return float(text)
    if unit := next((unit for suffix, unit in _RATES.items() if name.endswith(suffix)), None):
        raise InputError(f"{name}: {text!r:.60} is ambiguous; write a plain number, in {unit}")
    try:
        return parse_duration(text) if name.endswith("_s") else text
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
