"""The story as lines on a terminal, each with the minutes and seconds since it began."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from emem_ros.model.answers import Change
from emem_ros.model.view import View

Speaker = Literal["story", "goal", "planner", "memory", "robot", "person", "ok"]
_UNTOLD = ("Asking", "Glancing")  # the question itself is told, and a glance follows every step


@dataclass(frozen=True)
class Chapter:
    number: int
    of: int
    title: str

    def __str__(self) -> str:
        return f"{self.number}/{self.of} {self.title}"


@dataclass(frozen=True)
class Line:
    chapter: Chapter
    speaker: Speaker
    text: str
    evidence_t: float | None = None  # the stamp of a frame that shows it


class Narration:
    """Use it from one thread."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self.chapter = Chapter(0, 0, "Starting the nodes")
        self.lines: list[Line] = []
        self.on_line: Callable[[], object] = lambda: None
        self._write, self._began = write, time.monotonic()

    @property
    def proven(self) -> list[str]:
        return [line.text for line in self.lines if line.speaker == "ok"]

    def begin(self, chapter: Chapter) -> None:
        self.chapter = chapter
        self._write(f"\n{chapter}")

    def say(self, speaker: Speaker, text: str, evidence: View | None = None) -> None:
        self.lines.append(Line(self.chapter, speaker, text, evidence.t if evidence else None))
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        self._write(f"{minutes}:{seconds:02}  {speaker:<8} {text}")
        self.on_line()

    def decision(self, text: str) -> None:
        if not text.startswith(_UNTOLD):
            self.say("planner", text)

    def change(self, change: Change) -> None:
        came_from = f" from the {change.from_place}" if change.kind == "moved" and change.from_place else ""
        where = f" {'to' if change.kind == 'moved' else 'at'} the {change.place}" if change.place else ""
        self.say("memory", f"{change.object} {change.kind.replace('_', ' ')}{came_from}{where}")

    def goal(self, task: str, words: str) -> None:
        self.say("goal", f'{task} "{words}"' if words else task)

    def dialogue(self, question: str, reply: str) -> None:
        self.say("robot", f'"{question}"')
        self.say("person", f'"{reply}"')
