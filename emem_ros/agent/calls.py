"""Tools as a model sees them, and the check of a model's call against them. Every argument is text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.model.checks import check_name

_MOST_BRACES = 20  # tried as the start of the JSON, in a reply that has prose too


@dataclass(frozen=True)
class Argument:
    name: str
    description: str
    required: bool = True
    choices: tuple[str, ...] = ()
    free: bool = False  # other text is valid too; only constrained decoding keeps to the choices
    is_time: bool = False  # so a number will do

    @property
    def schema(self) -> dict[str, Any]:
        kind = {"anyOf": [{"type": "string"}, {"type": "number"}]} if self.is_time else {"type": "string"}
        listed = {"enum": list(self.choices)} if self.choices and not self.free else {}
        return {**kind, "description": self.description, **listed}

    def check(self, value: object) -> str:
        if self.is_time and type(value) in (int, float):
            return repr(float(value)) if abs(value) < 1e30 else "inf"  # type: ignore[arg-type]
        if not isinstance(value, str):
            raise InputError(f"{self.name}: must be text, not {value!r:.60}")
        check_name(value, self.name)
        chosen = next((choice for choice in self.choices if name_key(choice) == name_key(value)), None)
        if chosen is None and self.choices and not self.free:
            raise unknown(self.name, value[:60], self.choices)
        return chosen or value


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: tuple[Argument, ...] = ()

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its arguments."""
        return {
            "type": "object",
            "properties": {argument.name: argument.schema for argument in self.arguments},
            "required": [argument.name for argument in self.arguments if argument.required],
            "additionalProperties": False,
        }

    def choices(self, name: str) -> tuple[str, ...]:
        return next(argument.choices for argument in self.arguments if argument.name == name)

    def offered(self, free: bool = False, **choices: Iterable[str]) -> Tool:
        """The tool with just these arguments, each held to the values that make sense now."""
        arguments = (
            replace(each, required=True, choices=tuple(dict.fromkeys(choices[each.name])), free=free)
            for each in self.arguments
            if each.name in choices
        )
        return Tool(self.name, self.description, tuple(arguments))

    def check(self, given: Mapping[str, object]) -> Call:
        names = [argument.name for argument in self.arguments]
        given = {name: value for name, value in given.items() if value is not None}
        for name in given:
            if name not in names:
                raise unknown(f"argument of {self.name}", name[:60], names)
        for argument in self.arguments:
            if argument.required and argument.name not in given:
                raise InputError(f"{self.name} needs the argument {argument.name!r}")
        return Call(self.name, {a.name: a.check(given[a.name]) for a in self.arguments if a.name in given})


Menu = Sequence[Tool]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        """As a model writes it."""
        return json.dumps({"tool": self.tool, **self.arguments}, ensure_ascii=False, separators=(",", ":"))


def tool_named(name: object, menu: Menu) -> Tool:
    for tool in menu:
        if tool.name == name:
            return tool
    raise unknown("tool", str(name)[:60], (tool.name for tool in menu))


def read_call(text: str, menu: Menu) -> Call:
    """The call in a model's reply. Prose or a code fence around it is fine, and so is the `name, arguments` form."""
    found = _first_object(text.rpartition("</think>")[2])
    name = found.pop("tool", None) or found.pop("name", None)
    arguments = found.get("arguments", found)
    return tool_named(name, menu).check(arguments if isinstance(arguments, dict) else _first_object(str(arguments)))


def menu_schema(menu: Menu) -> dict[str, Any]:
    """The JSON Schema of a call to any one of the tools."""
    schemas = [(tool.name, tool.schema) for tool in menu]
    calls = [
        {**own, "properties": {"tool": {"enum": [name]}, **own["properties"]}, "required": ["tool", *own["required"]]}
        for name, own in schemas
    ]
    return {"anyOf": calls}


def _first_object(text: str) -> dict[str, Any]:
    for start in [index for index, character in enumerate(text) if character == "{"][:_MOST_BRACES]:
        try:
            found: dict[str, Any] = json.JSONDecoder().raw_decode(text, start)[0]
        except (ValueError, RecursionError):
            continue
        return found
    raise InputError("the reply holds no JSON object")
