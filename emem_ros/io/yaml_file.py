"""Reads YAML as people save it: as 1.2, in which `1:30` is no number, and with `yes` and `no` as in ROS's files."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key

LARGEST_FILE = 4 * 2**20
DEEPEST = 32
_SPARE_VALUES = 100_000  # that aliases may add: a few of them can unfold into millions
_TAG = "tag:yaml.org,2002:"
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}
_PADDED = re.compile(r"0\d+")


class Located(dict[str, Any]):
    """A mapping, with the line on which it starts."""

    line = 0


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """Keys stay as they are written, and so do dates and `010`. With `as_text` all values do, in `Located` mappings."""
    try:
        with path.open("rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(raw) > LARGEST_FILE:
        raise InputError(f"{path} is larger than the limit of {LARGEST_FILE // 2**20} MiB")
    try:
        text = raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
        root = YAML(typ="safe", pure=True).compose(text)
        return root and _Builder(as_text, len(text) + _SPARE_VALUES).value(root, 0)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start + 1} is not UTF-8; save the file as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: nested deeper than the limit of {DEEPEST}") from None
    except MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        tabs = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}{tabs}") from None
    except (YAMLError, ValueError, AssertionError) as error:  # the last for a `%YAML` version that is unknown
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


class _Builder:
    def __init__(self, as_text: bool, most_values: int) -> None:
        self._as_text, self._left = as_text, most_values
        self._constructor = YAML(typ="safe", pure=True).constructor

    def value(self, node: Node, depth: int) -> Any:
        self._left -= 1
        if self._left < 0:
            raise _fault(node, "its aliases unfold too far")
        if depth > DEEPEST:
            raise RecursionError
        if not str(node.tag).startswith(_TAG) or "python/" in str(node.tag):
            raise _fault(node, f"the tag {node.tag} is not known; a text that starts with `!` needs quotes")
        if isinstance(node, ScalarNode):
            return self._scalar(node)
        if isinstance(node, MappingNode):
            return self._mapping(node, depth)
        return [self.value(item, depth + 1) for item in node.value]

    def _scalar(self, node: ScalarNode) -> Any:
        kind, text = str(node.tag).removeprefix(_TAG), node.value
        if kind == "null":
            return None
        if self._as_text or _PADDED.fullmatch(text):
            return text
        if kind not in ("int", "float", "bool"):
            return text if node.style else _SWITCHES.get(text.lower(), text)
        try:
            return self._constructor.construct_object(node)
        except (ValueError, LookupError):
            raise _fault(node, f"{text!r:.60} is not a value for `!!{kind}`") from None

    def _mapping(self, node: MappingNode, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        keys = set()
        for key, item in node.value:
            value = self.value(item, depth + 1)
            if not isinstance(key, ScalarNode):
                raise _fault(key, "a key must be a name")
            if key.tag == f"{_TAG}merge":
                for other in value if isinstance(value, list) else [value]:
                    if not isinstance(other, dict):
                        raise _fault(key, "`<<` takes mappings")
                    merged = other | merged
            elif name_key(key.value) in keys:
                raise _fault(key, f"{key.value!r:.60} is given twice")
            else:
                keys.add(name_key(key.value))
                own[key.value] = value
        if not self._as_text:
            return merged | own
        located = Located(merged | own)
        located.line = node.start_mark.line + 1
        return located


def _fault(node: Node, problem: str) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
