"""What the demo's story needs of a home with a robot in it, over ROS or in one process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from emem_ros.geometry.pose import Vec3
from emem_ros.model.answers import Change
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import View
from emem_ros.planning.context import Result
from emem_ros.sim.narration import Narration

Task = Literal["survey", "look_around", "find_object", "fetch_object", "put_away"]
NO_IDEA = "I don't know."


class StoryError(Exception):
    """A step of the story did not happen."""


@dataclass(frozen=True)
class Truth:
    place: str | None
    position: Vec3 | None


class Stage(Protocol):
    """The lists grow as things happen."""

    memory: MemoryClient
    telling: Narration
    views: list[View]
    changes: list[Change]
    decisions: list[str]
    questions: list[str]

    def now(self) -> float: ...

    def script(self, action: str, object: str = "", place: str = "", seconds: float = 0.0) -> Truth:
        """One request of `srv/Script.srv`. Returns where the object truly is afterwards."""

    def ask_robot(self, task: Task, words: str = "", reply: str = NO_IDEA, place: str = "") -> Result:
        """Runs a task to its end. A person gives `reply` to any question."""

    def park(self) -> None:
        """Sends the robot to its dock, as any other program could, and turns its head to the front."""

    def is_parked(self) -> bool: ...

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        """Leaves the robot to itself. Raises `StoryError` if the condition does not come."""
