"""Long work is started, polled and cancelled, whether a robot or a person does it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Protocol

from emem_ros.model.failures import Failure


class Job(Protocol):
    def poll(self) -> Outcome | None:
        """What came of it; None while it runs. Never blocks."""

    def cancel(self) -> None:
        """Stops it. Harmless once it is over."""


@dataclass(frozen=True)
class Outcome:
    """What came of a job. It is a finished `Job` too, so whoever works in no time can just return one."""

    succeeded: bool
    reason: str = ""  # why it failed; `locked`, `full`, `not there` and `out of reach` are understood
    reply: str = ""  # a person's words
    length_m: float = math.inf  # of a path
    path: tuple[tuple[float, float], ...] = ()  # its points in the map, where the navigation gives them
    unserved: bool = False  # the server was absent, refused or fell silent, which says nothing of the world
    not_ready: bool = False  # unserved, as by a server that has not finished starting: nothing was done
    interrupted: bool = False  # someone else cancelled it, and would not want it tried again
    halted: bool = False  # it was stopped for safety's sake, and may be started anew
    failure: Failure | None = None  # the planner reads it from the `reason` of a step of manipulation

    def poll(self) -> Outcome:
        return self

    def cancel(self) -> None:
        """It is over already."""
