"""Training examples on disk: JSON Lines in chat format, with pictures as files beside them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emem_ros.agent.model import Message
from emem_ros.common.errors import InputError

_ROLES = ("system", "user", "assistant")


@dataclass(frozen=True)
class Example:
    messages: list[Message]
    images: tuple[Path, ...] = ()


def read_examples(path: Path) -> list[Example]:
    if not path.is_file():
        raise InputError(f"there are no examples at {path}; `emem dataset` writes them")
    examples = []
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                examples += [_example(json.loads(line), path.parent)] if line.strip() else []
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    return examples


def _example(given: Any, folder: Path) -> Example:
    messages = given.get("messages") if isinstance(given, dict) else None
    if not (isinstance(messages, list) and messages and all(map(_is_message, messages))):
        raise InputError(f"messages: must be a list of objects with a content, and a role among {', '.join(_ROLES)}")
    roles = [said["role"] for said in messages]
    if "assistant" not in roles[1:] or roles[0] == "assistant":
        raise InputError("messages: must hold a prompt, and then an answer with the role assistant")
    names, early = given.get("images") or [], _images_in(messages[: roles.index("assistant")])
    if not (isinstance(names, list) and len(names) == early == _images_in(messages)):
        raise InputError("images: must name one file for each image of the messages, all before the first answer")
    images = tuple(folder / str(name) for name in names)
    for image in images:
        if not image.is_file():
            raise InputError(f"images: there is no file {image}")
    return Example(messages, images)


def _is_message(said: Any) -> bool:
    if not (isinstance(said, dict) and said.get("role") in _ROLES):
        return False
    content = said.get("content")
    return isinstance(content, str) or (isinstance(content, list) and all(map(_is_part, content)))


def _is_part(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind == "image" or (kind == "text" and isinstance(part.get("text"), str))


def _images_in(messages: list[Message]) -> int:
    parts = (part for said in messages if isinstance(said["content"], list) for part in said["content"])
    return sum(part["type"] == "image" for part in parts)
