"""A place as the memory knows it."""

from __future__ import annotations

from dataclasses import dataclass, field

from emem_ros.geometry.box import Box
from emem_ros.model.records import PlaceKind


@dataclass
class Visit:
    """How much of a place the frames of one visit have seen."""

    last: float
    points: int = 0  # one bit for each sample point
    coverage: float = 0.0
    found: float = 0.0  # the chance of having found a thing there, as far as the learner has been told
    votes: int = 0
    previous: float | None = None  # the end of the last visit before it that saw most of the place


@dataclass
class KnownPlace:
    key: str
    name: str
    kind: PlaceKind = "surface"
    box: Box | None = None
    room: str | None = None  # a room's key
    declared: bool = False  # a person described it; otherwise it was only mentioned, or found
    found: bool = False  # from detected furniture, the geometry or the map
    anchor: str | None = None  # the object that it is, or is part of
    parent: str | None = None  # the place where that object stands
    mapped: bool = False  # a room that the occupancy map gave its walls
    submap: int | None = None  # the geometry that shows it
    surfels: int = 0  # and with how many
    looks_like: str | None = None  # a surface by its shape, or a room by what is in it
    naming_until: float = 0.0  # till when a better name may replace the one that it was found under
    visit: Visit | None = field(default=None, compare=False)
