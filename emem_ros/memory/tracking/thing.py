"""One tracked object, as last known. What is believed of it now is worked out from this and the learner."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3
from emem_ros.model.view import Embedding

How = Literal["seen", "told", "handled"]
UNKNOWN_EXTENT: Vec3 = (0.1, 0.1, 0.1)
LARGE_M = 0.6  # a thing that is larger is often seen in parts


class Boxed:
    """What an object and a detection share: a box along the map's axes."""

    __slots__ = ()
    position: Vec3 | None
    extent: Vec3 | None

    @property
    def box(self) -> Box | None:
        return None if self.position is None else Box(self.position, self.extent or UNKNOWN_EXTENT)

    @property
    def large(self) -> bool:
        return self.extent is not None and max(self.extent) > LARGE_M


@dataclass(slots=True)
class Thing(Boxed):
    name: str
    label: str
    first_seen: float
    last_seen: float
    site: str  # what the learner knows its location as
    place: str | None = None  # a place's key
    position: Vec3 | None = None
    how: How = "seen"
    confirmed: bool = True  # False for a glimpse, which has not had its votes
    tagged: bool = False  # its name is an identity that a source gave
    brought: bool = False  # frames first showed it at a place that had been searched before
    label_votes: dict[str, float] = field(default_factory=dict)

    extent: Vec3 | None = None  # along the map's axes
    size: Vec3 | None = None  # along its own, where `yaw` is known
    yaw: float | None = None
    partial: bool = False  # never yet seen whole
    faces: list[list[float]] = field(default_factory=list)  # a large thing's last measurements of each side
    weight: float = 0.0  # of the measurements in `position`
    eye: Vec3 | None = None  # where it was measured from
    sigma_m: float = 0.0  # the pose error of those measurements
    anchored_at: float | None = None  # the last jump of the map that its position has been put right for

    missing_at: float | None = None
    doubt: str | None = None  # why it is contradicted, but not outvoted
    doubted_at: float | None = None
    doubt_holds_until: float | None = None
    spots: dict[str, Vec3] = field(default_factory=dict)  # its last position at each site
    previous: tuple[str, Vec3 | None] | None = None  # site and position before its last move
    inferred_at: float | None = None  # the time of that move, if the spot that it left was not seen empty

    ballot: tuple[float, ...] | None = None  # the last frame that voted on it: time, depth there, camera pose
    hits: float = 0.0  # frames that found it
    streak: int = 0  # for a glimpse, how many of them came in a row
    score: float = 0.0  # the detector's, of late
    misses: float = 0.0  # frames that overlooked it in plain view
    unanswered: int = 0  # frames in plain view that have not found it since it was last seen
    against: float = 0.0  # votes for its absence since then
    hidden: int = 0  # frames since then that faced its spot and settled nothing
    turn_votes: int = 0
    solid: bool = False  # the depth has shown its body, so free space there will mean that it is gone
    neighbours: list[str] = field(default_factory=list)  # look-alikes that were seen beside it, so are not it

    embedding: Embedding | None = None
    color_votes: dict[str, float] = field(default_factory=dict)
    caption: str | None = None
    captioned_at: float | None = None
    scene: int | None = None
    wants_caption: bool = True

    carries: list[str] = field(default_factory=list)  # the places that it is, or has
    planes: list[list[float]] = field(default_factory=list)  # a glimpse's level planes: centre, size and yaw
    row: int | None = None  # its first interval in the history since it last moved or was doubted
    due: float | None = None  # when to check whether it has gone stale

    @property
    def color(self) -> str | None:
        return max(self.color_votes, key=self.color_votes.__getitem__, default=None)

    @property
    def last_news(self) -> float:
        return max(t for t in (self.last_seen, self.missing_at, self.doubted_at) if t is not None)

    def take_whereabouts(self, other: Thing) -> None:
        """Takes over where another entry is, and how well that is known."""
        for name in _WHEREABOUTS:
            setattr(self, name, getattr(other, name))


_WHEREABOUTS = (
    *("last_seen", "how", "site", "place", "position", "extent", "size", "yaw", "partial", "weight", "eye", "sigma_m"),
    *("missing_at", "doubt", "doubted_at", "ballot", "against", "hidden", "unanswered", "neighbours", "row", "due"),
    "faces",
)
