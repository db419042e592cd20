"""Shows the planner's questions in a terminal, and sends what is typed."""

from __future__ import annotations

import os
import select
import sys
import time
from typing import TYPE_CHECKING

from emem_ros.common.errors import InputError

if TYPE_CHECKING:
    from emem_ros.nodes.planner.client import PlannerClient

_MOMENT_S = 0.05


class Conversation:
    def __init__(self, planner: PlannerClient):
        self._planner = planner
        self._input_ended = False
        self._replies: list[str] = []
        self._shown = ""  # the id of the question that waits for a reply
        self._last = ""

    @property
    def is_listening(self) -> bool:
        """Whether another reply may come."""
        return bool(self._replies) or not self._input_ended

    def step(self) -> None:
        """Takes a moment at most, so that a question that times out is not left on the screen as open."""
        question = self._planner.question
        if self._shown and not (question and question.id == self._shown):
            self._shown = ""
            print("(That question is closed.)", flush=True)
        if question and question.id != self._last:
            self._shown = self._last = question.id
            print(f"Robot: {question.text}", flush=True)
            if question.options:
                print(f"       For example: {', '.join(question.options[:12])}", flush=True)
        self._listen()
        if self._shown and self._replies:
            question_id, self._shown = self._shown, ""
            try:
                self._planner.answer(self._replies.pop(0), question_id)
            except InputError as error:
                print(f"(Not taken: {error}.)", flush=True)

    def _listen(self) -> None:
        """Piped lines wait for their questions. One that is typed with no question open must not answer the next."""
        if self._input_ended or self._replies:
            time.sleep(_MOMENT_S)
        elif _has_input() and (reply := self._read_line().strip()):
            if self._shown or not sys.stdin.isatty():
                self._replies.append(reply)
            else:
                print("(No question is open.)", flush=True)

    def _read_line(self) -> str:
        """Unbuffered, so that a further line that is piped in still shows as waiting."""
        line = b""
        while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b""):
            line += byte
        self._input_ended = not byte
        return line.decode(errors="replace")


def _has_input() -> bool:
    """A job in the background of a terminal would be suspended if it read."""
    if sys.stdin.isatty() and os.tcgetpgrp(sys.stdin.fileno()) != os.getpgrp():
        time.sleep(_MOMENT_S)
        return False
    return bool(select.select([sys.stdin], [], [], _MOMENT_S)[0])
