"""What the planner needs of a person."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol

from emem_ros.planning.job import Job, Outcome

QuestionKind = Literal["where", "which", "belongs", "help"]


@dataclass(frozen=True)
class Question:
    """`where` is it now; `which` of several is meant; where it `belongs`; or `help`, such as taking an object."""

    kind: QuestionKind
    text: str
    label: str = ""
    object: str = ""  # its name in the memory, where it has one
    options: tuple[str, ...] = ()  # replies that will be understood; any other words are welcome too
    timeout_s: float = 60.0


class Human(Protocol):
    def ask(self, question: Question) -> Job:
        """The outcome's `reply` holds the person's words. The planner cancels the job when its time is up."""


class Nobody:
    """An empty home."""

    def ask(self, question: Question) -> Job:
        return Outcome(False, "nobody is there")
