"""Reads ROS parameter files, so that a later file always overrides an earlier one.

ROS itself groups all files' blocks by their node patterns first. There, `rescan: true` under a node's name in one file
would beat `rescan:=false` on the command line.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.io.yaml_file import read_yaml

SECTION = "ros__parameters"
NODE_NAMES = {  # by executable
    **{f"{job}_node": f"emem_{job}" for job in ("perception", "memory", "planner", "captioner", "handover", "sim")},
    "uplink_node": "emem_uplink",
    "web_node": "emem_web",
    "stretch_node": "emem_stretch",
    "gazebo_node": "emem_sim",
    "stretch_sim_node": "emem_sim",
}


def read_parameters(path: Path, namespace: str | None, node: str) -> dict[str, Any]:
    """What a file sets for one node, under dotted names. A block that names the node overrides one of wildcards.

    With no `namespace`, the node's blocks of every namespace count.
    """
    values: dict[str, Any] = {}
    try:
        blocks = sorted(_blocks(read_yaml(path) or {}), key=lambda block: not block[0].endswith("*"))
        for pattern, block in blocks:
            _refuse_a_near_miss(pattern.rpartition("/")[2], sorted(set(NODE_NAMES.values())))
            if _applies(pattern, namespace, node):
                values.update(_flattened(block))
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
    return values


def _blocks(tree: Any, pattern: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    if not isinstance(tree, Mapping):
        where = pattern.strip("/") or "the file's content"
        raise InputError(f"{where} must stand under a node's name or /**, and then under {SECTION}")
    for key, branch in tree.items():
        if key == SECTION and pattern and isinstance(branch, Mapping | None):
            yield pattern, branch or {}
        elif key != SECTION and difflib.get_close_matches(str(key).lower(), [SECTION], cutoff=0.8):
            raise unknown("key", key, [SECTION])
        else:
            yield from _blocks(branch, f"{pattern}/{str(key).strip('/')}")


def _refuse_a_near_miss(name: str, all_nodes: Collection[str]) -> None:
    """Other names are left alone: one file often serves a whole robot."""
    if name not in all_nodes and difflib.get_close_matches(name.lower(), all_nodes, cutoff=0.85):
        raise unknown("node", name, all_nodes)


def _applies(pattern: str, namespace: str | None, node: str) -> bool:
    if namespace is None or pattern == f"/{node}":  # a bare name holds in any namespace
        return pattern.rpartition("/")[2] in (node, "*", "**")
    full_name = "/" + f"{namespace.strip('/')}/{node}".strip("/")
    wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
    parts = (wildcards.get(part) or f"/{re.escape(part)}" for part in pattern.split("/")[1:])
    return re.fullmatch("".join(parts), full_name) is not None


def _flattened(block: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in block.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", _as_ros_takes_it(value)


def _as_ros_takes_it(value: Any) -> Any:
    """ROS has no empty value and no list of mixed types. The nodes read texts as numbers where they need to."""
    if value is None or value == []:
        return ""
    if isinstance(value, list):
        items = [_as_ros_takes_it(item) for item in value]
        return items if len(set(map(type, items))) == 1 and not isinstance(items[0], list) else list(map(str, items))
    return value if isinstance(value, bool | int | float) else str(value)
