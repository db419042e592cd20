"""What the page needs of a robot. `nodes/web` has it over ROS."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Protocol

Errand = Literal["find", "fetch"]


@dataclass(frozen=True)
class Asked:
    id: str
    text: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """The last one that was sent from the page."""

    id: str
    what: str
    news: str  # what the robot does and why, or how it ended
    succeeded: bool | None = None  # None while it runs


@dataclass(frozen=True)
class RobotView:
    pose: tuple[float, float, float] | None  # x, y and yaw in the localiser's map
    planner: str | None  # idle, task, rescan or paused; None while no planner is heard
    question: Asked | None
    task: Task | None


class RobotLink(Protocol):
    def view(self) -> RobotView:
        """It never waits."""

    def send(self, errand: Errand, what: str, place: str) -> None:
        """Starts a task, which takes over from any other."""

    def stop(self) -> None:
        """Halts all motion until `resume`, and ends the page's task."""

    def resume(self) -> None: ...

    def answer(self, question: str, text: str) -> None: ...
