"""Declares a dataclass's fields as ROS parameters, each described and bounded, and reads them back."""

from __future__ import annotations

import contextlib
import dataclasses
import difflib
import math
import sys
import types
from collections.abc import Mapping
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from emem_ros.common.durations import parse_duration
from emem_ros.common.errors import InputError, unknown

SettingsT = TypeVar("SettingsT")
_IN_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def parameter(default: Any, help: str, min: float | None = None, max: float | None = None) -> Any:
    """A dataclass field with what `declare` needs to know of it."""
    return dataclasses.field(default=default, metadata={"help": help, "min": min, "max": max})


def declare(node: Node, settings_type: type[SettingsT], prefix: str = "") -> SettingsT:
    """Declares every field, read-only, and returns the settings with the user's values in them.

    A field is a bool, int, float, str, `Literal` of strings, `str | None` (empty for None), a tuple of one of these,
    or a dataclass, whose parameters are then called `field.name`. A float named `..._s` also takes `10 min`.
    """
    hints = get_type_hints(settings_type)
    values = {}
    for field in dataclasses.fields(settings_type):  # type: ignore[arg-type]
        name, hint = prefix + field.name, hints[field.name]
        if isinstance(hint, type) and dataclasses.is_dataclass(hint):
            values[field.name] = declare(node, hint, f"{name}.")
        else:
            values[field.name] = _declare_one(node, name, hint, field.default, field.metadata)
    return settings_type(**values)


def misspelt(node: Node) -> list[str]:
    """A warning for each given parameter that is nearly one of the node's. Others may be meant for another node."""
    declared = list(node.get_parameters_by_prefix(""))
    strangers = [name for name in getattr(node, "_parameter_overrides", {}) if name not in declared]
    guesses = {name: difflib.get_close_matches(name.lower(), declared, n=1, cutoff=0.85) for name in strangers}
    return [f"unknown parameter {name!r}. Did you mean {near[0]!r}?" for name, near in guesses.items() if near]


def _declare_one(node: Node, name: str, hint: Any, default: Any, metadata: Mapping[str, Any]) -> Any:
    optional = get_origin(hint) in (Union, types.UnionType)
    if optional:
        hint = get_args(hint)[0]

    # A typed declaration would refuse `1` for `1.0`, and `[]`; so look first at what was given.
    given = node.declare_parameter(name, _plain(default), ParameterDescriptor(dynamic_typing=True)).value
    node.undeclare_parameter(name)
    value = None if optional and given == "" else _convert(name, given, hint)

    descriptor = ParameterDescriptor(description=metadata.get("help", ""), read_only=True)
    descriptor.dynamic_typing = value in (None, ())
    if value is not None and hint in (int, float):
        _bound(descriptor, name, value, metadata.get("min"), metadata.get("max"))
    node.declare_parameter(name, _plain(value), descriptor, ignore_override=True)
    return value


def _plain(value: Any) -> Any:
    return "" if value is None else list(value) if isinstance(value, tuple | frozenset) else value


def _convert(name: str, given: Any, hint: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (tuple, frozenset):
        items = [] if given in (None, "", [""]) else [given] if isinstance(given, str | int | float) else list(given)
        if origin is tuple and Ellipsis not in arguments and len(items) != len(arguments):
            raise InputError(f"parameter {name} takes {len(arguments)} values, not {items}")
        return origin(_convert(name, item, arguments[0]) for item in items)
    if origin is Literal:
        if (word := str(given).strip().lower()) not in arguments:
            raise unknown(f"value of parameter {name}", given, arguments)
        return word
    if hint in (int, float) and isinstance(given, str):
        with contextlib.suppress(ValueError):
            given = float(given)
    if hint is float and isinstance(given, str) and name.endswith("_s"):
        try:
            return parse_duration(given)
        except InputError as error:
            raise InputError(f"parameter {name}: {error}") from error
    if type(given) in (int, float) and not math.isnan(given):
        if hint in (float, str) or (hint is int and float(given).is_integer()):
            return hint(given)
    elif type(given) is hint and hint is not float:
        return given
    raise InputError(f"parameter {name} takes {_IN_WORDS[hint]}, not {given!r}")


def _bound(descriptor: ParameterDescriptor, name: str, value: float, low: float | None, high: float | None) -> None:
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if not low <= value <= high:
        raise InputError(f"parameter {name} must be between {low:g} and {high:g}, not {value:g}")
    if isinstance(value, int):
        limits = int(max(low, -sys.maxsize)), int(min(high, sys.maxsize))
        descriptor.integer_range = [IntegerRange(from_value=limits[0], to_value=limits[1])]
    elif math.isfinite(value):
        ends = max(float(low), -sys.float_info.max), min(float(high), sys.float_info.max)
        descriptor.floating_point_range = [FloatingPointRange(from_value=ends[0], to_value=ends[1])]
