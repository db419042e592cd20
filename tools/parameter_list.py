"""Prints config/parameters.yaml from the nodes' own declarations.

./run exec python -m tools.parameter_list > config/parameters.yaml
"""

from __future__ import annotations

import dataclasses
import importlib
import inspect
import re
from collections.abc import Iterator
from typing import Any

import yaml

from emem_ros.common.settings import bounds
from emem_ros.io.parameter_file import NODE_NAMES

HEADER = """\
# Every parameter of every node, with its default. Copy what you want to change into a file for `params_file:=`.
# Parameters are read at start-up. One whose name ends in _s also takes a duration such as `10 min`.
# Written by tools/parameter_list.py."""


def listing() -> str:
    lines = [HEADER]
    for executable, node in NODE_NAMES.items():
        if settings_types := list(_declared_by(executable)):
            lines += ["", f"/**/{node}:", "  ros__parameters:"]
            lines += [line for settings_type in settings_types for line in _lines(settings_type, "    ")]
    return "\n".join(lines) + "\n"


def _declared_by(executable: str) -> Iterator[type]:
    """Read from the source, because starting a node would load its models."""
    module = importlib.import_module(f"emem_ros.nodes.{executable}")
    for name in re.findall(r"\bdeclare\(self, (\w+)\)", inspect.getsource(module)):
        yield getattr(module, name)


def _lines(settings_type: Any, indent: str) -> Iterator[str]:
    for field in dataclasses.fields(settings_type):
        if dataclasses.is_dataclass(field.default):
            yield f"{indent}{field.name}:"
            yield from _lines(field.default, indent + "  ")
        else:
            limits = bounds(field.metadata)
            yield f"{indent}# {field.metadata['help']}" + (f" ({limits})" if limits else "")
            yield f"{indent}{field.name}: {_as_yaml(field.default)}"


def _as_yaml(value: Any) -> str:
    """ROS's own reader refuses `[]`, so an empty list is an empty text."""
    plain = "" if value in (None, ()) else list(value) if isinstance(value, tuple) else value
    return yaml.safe_dump([plain], default_flow_style=True, width=1000).strip()[1:-1]


if __name__ == "__main__":
    print(listing(), end="")
