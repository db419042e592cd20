"""What the loop needs of a language model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Protocol

from emem_ros.agent.calls import Menu

Message = dict[str, Any]  # `role` and `content`, as chat templates and OpenAI's API take them


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: int = 0  # of the whole prompt and the reply, whatever a cache saved


class Model(Protocol):
    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        """Should hold a call to one of the menu's tools. Once `abandoned` is set, nobody waits for it any more."""


def message(role: str, content: str) -> Message:
    return {"role": role, "content": content}
