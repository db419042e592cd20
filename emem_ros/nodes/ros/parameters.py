"""Declares settings as ROS parameters, each described and bounded, and reads them back."""

from __future__ import annotations

import dataclasses
import difflib
import math
import sys
from collections.abc import Mapping
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, coerced

C = TypeVar("C", bound=Checked)


def declare(node: Node, kind: type[C], prefix: str = "") -> C:
    """Declares every setting, read-only, and returns them with the user's values. A group's are `group.name`."""
    groups = {f.name: type(f.default) for f in dataclasses.fields(kind) if isinstance(f.default, Checked)}
    plain = [field for field in dataclasses.fields(kind) if field.name not in groups]
    values = {name: declare(node, group, f"{prefix}{name}.") for name, group in groups.items()}
    given = {field.name: _given(node, prefix + field.name, field.default) for field in plain}
    try:
        settings = kind(**values, **coerced(kind, given))
    except InputError as error:
        raise InputError(f"the parameters{f' of {prefix[:-1]}' if prefix else ''}: {error}") from None
    for field in plain:
        value = getattr(settings, field.name)
        node.declare_parameter(prefix + field.name, _plain(value), _described(value, field.metadata), True)
    return settings


def misspelt(node: Node) -> list[str]:
    """A warning for each given parameter that is nearly one of the node's. Others may be meant for another node."""
    declared = list(node.get_parameters_by_prefix(""))
    others = [name for name in getattr(node, "_parameter_overrides", {}) if name not in declared]
    guesses = {name: difflib.get_close_matches(name.lower(), declared, n=1, cutoff=0.85) for name in others}
    return [f"unknown parameter {name!r}. Did you mean {near[0]!r}?" for name, near in guesses.items() if near]


def _given(node: Node, name: str, default: Any) -> Any:
    """A typed declaration would refuse `1` for `1.0`, and `[]`; so this one takes anything, and is undone."""
    value = node.declare_parameter(name, _plain(default), ParameterDescriptor(dynamic_typing=True)).value
    node.undeclare_parameter(name)
    return value


def _plain(value: Any) -> Any:
    return "" if value is None else list(value) if isinstance(value, tuple) else value


def _described(value: Any, limits: Mapping[str, Any]) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=limits["help"], read_only=True, dynamic_typing=value in (None, ()))
    if type(value) is int:
        low, high = int(limits.get("min", -sys.maxsize)), int(limits.get("max", sys.maxsize))
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    elif type(value) is float and math.isfinite(value):
        ends = float(limits.get("min", -sys.float_info.max)), float(limits.get("max", sys.float_info.max))
        descriptor.floating_point_range = [FloatingPointRange(from_value=ends[0], to_value=ends[1])]
    return descriptor
