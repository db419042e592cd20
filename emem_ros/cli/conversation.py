"""Shows the planner's questions in a terminal, and sends what is typed."""

from __future__ import annotations

import os
import select
import sys
import time
from typing import TYPE_CHECKING

from emem_ros.errors import InputError

if TYPE_CHECKING:
    from emem_ros.nodes.planner_client import PlannerClient

_MOMENT_S = 0.05


class Conversation:
    def __init__(self, planner: PlannerClient):
        self.is_listening = True  # until standard input ends
        self._planner = planner
        self._shown = ""  # the id of the question that waits for a reply
        self._last = ""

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
        if not (self._shown and self.is_listening):
            time.sleep(_MOMENT_S)
        elif select.select([sys.stdin], [], [], _MOMENT_S)[0] and (reply := self._read_line().strip()):
            question_id, self._shown = self._shown, ""
            try:
                self._planner.answer(reply, question_id)
            except InputError as error:
                print(f"(Not taken: {error}.)", flush=True)

    def _read_line(self) -> str:
        """Unbuffered, so that a further line that is piped in still shows as waiting."""
        line = b""
        while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b""):
            line += byte
        self.is_listening = bool(byte)
        return line.decode(errors="replace")
