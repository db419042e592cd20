"""The story as lines on a terminal, each with the minutes and seconds since it began."""

from __future__ import annotations

import time
from collections.abc import Callable

from emem_ros.memory.answers import Change

_UNTOLD = ("Asking", "Glancing")  # the question itself is told, and a glance follows every step


class Telling:
    def __init__(self, write: Callable[[str], object]) -> None:
        self.headline = ""  # the last that was narrated
        self.latest = ""  # the last that happened since
        self.proven: list[str] = []
        self.on_proof: Callable[[], object] = lambda: None
        self._write, self._began = write, time.monotonic()

    def narrate(self, line: str, proven: bool = False) -> None:
        if proven:
            self.proven.append(line)
            self._line("ok", line)
            self.on_proof()
        else:
            self._write("")
            self._line("", line)
            self.headline, self.latest = line, ""

    def decision(self, line: str) -> None:
        if not line.startswith(_UNTOLD):
            self._line("planner", line)

    def change(self, change: Change) -> None:
        came_from = f" from the {change.from_place}" if change.kind == "moved" and change.from_place else ""
        where = f" {'to' if change.kind == 'moved' else 'at'} the {change.place}" if change.place else ""
        self._line("memory", f"{change.object} {change.kind.replace('_', ' ')}{came_from}{where}")

    def dialogue(self, question: str, reply: str) -> None:
        self._line("robot", f'"{question}"')
        self._line("person", f'"{reply}"')
        self.latest = f'robot: "{question}"  person: "{reply}"'

    def result(self, message: str) -> None:
        self._line("robot", f'"{message}"')

    def _line(self, who: str, text: str) -> None:
        self.latest = f"{who}: {text}"
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self._write(f"{minutes}:{seconds:02}  {f'  {who:<8}' if who else ''}{text}")
