"""What is recorded of a story for its animation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from emem_ros.model.answers import Belief, Change
from emem_ros.model.view import View
from emem_ros.planning.robot import BasePose
from emem_ros.sim.narration import Line


@dataclass(frozen=True, eq=False)
class Photo:
    jpeg: bytes
    view: View


@dataclass(frozen=True)
class Knowledge:
    beliefs: Sequence[Belief]
    unusable: Sequence[str]  # places
    moves: Sequence[Change]  # of this chapter


@dataclass(frozen=True)
class Moment:
    t: float  # from the first day's midnight
    line: Line  # the last that was told
    photo: Photo  # the last that was taken
    robot: BasePose
    knowledge: Knowledge
