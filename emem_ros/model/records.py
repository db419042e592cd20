"""What the memory is told, beside views: places, the robot's actions, and people's words."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from emem_ros.geometry.box import Box
from emem_ros.model.failures import Failure

PlaceKind = Literal["surface", "container", "room"]
Action = Literal["navigate", "open", "close", "pick", "place", "note"]
Result = Literal["succeeded", "failed"]
EditKind = Literal["edit", "merge", "split", "gone", "dismiss", "remove_place", "rename_place"]
WatchKind = Literal["leaves", "arrives", "moves"]

GRIPPER = "gripper"  # the place of whatever a single robot holds


def gripper_of(robot: str | None) -> str:
    """The place of whatever one robot of a fleet holds."""
    return f"{robot}/{GRIPPER}" if robot else GRIPPER


def is_gripper(place_key: str | None) -> bool:
    """Whether a place is any robot's gripper."""
    return place_key is not None and place_key.rpartition("/")[2] == GRIPPER


@dataclass(frozen=True)
class Place:
    name: str
    kind: PlaceKind = "surface"
    box: Box | None = None
    room: str | None = None


@dataclass(frozen=True)
class Event:
    """What the robot did, and what came of it. A `note` gives, as its `reason`, states of an object or else a place."""

    t: float
    action: Action
    result: Result
    label: str | None = None
    instance: str | None = None  # an object's name in the memory, or an identity that a source gave
    target: str | None = None  # a place
    reason: str | None = None  # free text; `locked`, `full` and `not there` are understood
    id: str | None = None
    robot: str | None = None  # in a fleet, whose gripper a pick fills and a place empties; it is not stored

    @property
    def failure(self) -> Failure | None:
        return Failure.read(self.reason, self.label, self.target) if self.result == "failed" else None


@dataclass(frozen=True)
class Told:
    """A person said where an object is now."""

    t: float
    label: str
    place: str
    instance: str | None = None


@dataclass(frozen=True)
class Correction:
    """A person said where such an object goes."""

    t: float
    label: str
    belongs_in: str
    id: str | None = None


@dataclass(frozen=True)
class Edit:
    """A person puts the memory right."""

    t: float
    kind: EditKind
    subjects: tuple[str, ...]  # one object or place; for `merge` the objects, of which the first keeps its name
    name: str | None = None  # the new one, for `edit` and `rename_place`
    label: str | None = None  # for `edit`
    since: float | None = None  # for `split`: from when on it was another object; by default its last move


@dataclass(frozen=True)
class Watch:
    """Something that a person wants to be told of."""

    when: WatchKind
    subject: str | None = None  # an object's name, or words for it; None for anything
    place: str | None = None  # a place, a room or `floor`; None for anywhere
    id: int = 0  # given by the memory
