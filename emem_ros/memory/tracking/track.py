"""A track: one object as last known. What is believed of it now is worked out from this and the dynamics."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3
from emem_ros.model.view import UNNAMED, Embedding

How = Literal["seen", "told", "handled"]
UNKNOWN_EXTENT: Vec3 = (0.1, 0.1, 0.1)
LARGE_M = 0.6  # a thing that is larger is often seen in parts


class Boxed:
    """What a track and an observation share: a box along the map's axes."""

    __slots__ = ()
    position: Vec3 | None
    extent: Vec3 | None

    @property
    def box(self) -> Box | None:
        return None if self.position is None else Box(self.position, self.extent or UNKNOWN_EXTENT)

    @property
    def large(self) -> bool:
        return self.extent is not None and max(self.extent) > LARGE_M


@dataclass(slots=True, eq=False)
class Track(Boxed):
    name: str
    label: str
    first_seen: float
    last_seen: float
    site: str  # what the dynamics know its location as
    place: str | None = None  # a place's key
    position: Vec3 | None = None
    how: How = "seen"
    since: float = 0.0  # when it was first seen on this spot

    # Its box: see `extent`.
    extent: Vec3 | None = None  # along the map's axes
    size: Vec3 | None = None  # along its own, where `yaw` is known
    yaw: float | None = None
    partial: bool = False  # never yet seen whole
    faces: list[list[float]] = field(default_factory=list)  # a large thing's last measurements of each side
    weight: float = 0.0  # of the measurements in `position`
    eye: Vec3 | None = None  # where it was measured from
    sigma_m: float = 0.0  # the pose error of those measurements
    submap: int | None = None  # what that pose was registered to
    turn_votes: float = 0.0
    slide_votes: float = 0.0
    slide_seen_at: float = 0.0  # by the first of those

    # Whether it is on its spot: see `existence`.
    confirmed: bool = True  # or else tentative
    log_odds: float = 0.0  # in votes: for a tentative track all of them, else those since it was last seen
    missing_at: float | None = None  # when it was lost
    doubt: str | None = None  # what speaks against its spot
    doubted_at: float | None = None
    hits: float = 0.0  # frames that found it
    misses: float = 0.0  # frames before the last of those that overlooked it in plain view
    miss_run: float = 0.0  # and after it
    unresolved: float = 0.0  # frames since then that faced its spot and settled nothing
    score: float = 0.0  # the detector's, of late
    solid: bool = False  # the depth has shown its body, so free space there will mean that it is gone

    # Which object it is: see `association`.
    tagged: bool = False  # its name is an identity that a source gave
    background: bool = False  # it has no class, and nobody has named it or asked for it: no listing shows it
    dismissed: bool = False  # a person said that it is no object
    given_label: str | None = None  # a person's, which no vote overrules
    also_boxed: list[tuple[str, float]] = field(default_factory=list)  # label and distance of each of its parts
    label_votes: dict[str, float] = field(default_factory=dict)
    color_votes: dict[str, float] = field(default_factory=dict)
    embedding: Embedding | None = None
    link: tuple[str, float] | None = None  # another track, and the chance that this object is really that one
    left_by: tuple[str, float] | None = None  # it only marks the spot that this object is thought to have left then
    neighbours: list[str] = field(default_factory=list)  # tracks on its spot that were seen beside it, so are not it
    spots: dict[str, Vec3] = field(default_factory=dict)  # its last position at each site
    previous: tuple[str, Vec3 | None] | None = None  # site and position before its last move

    caption: str | None = None
    captioned_at: float | None = None
    scene: int | None = None
    wants_caption: bool = True
    carries: list[str] = field(default_factory=list)  # the places that it is, or has
    planes: list[list[float]] = field(default_factory=list)  # while tentative, its level planes: centre, size and yaw
    row: int | None = None  # its first interval in the history since it last moved or was doubted
    due: float | None = None  # when to check whether it has gone stale

    @property
    def color(self) -> str | None:
        return max(self.color_votes, key=self.color_votes.__getitem__, default=None)

    @property
    def detected_as(self) -> str:
        """Any class says more than none, however often it was seen without."""
        votes = self.label_votes
        return max(votes, key=lambda label: (label != UNNAMED, votes[label]), default=self.label)

    def goes_by(self, label: str) -> bool:
        """Whether that is its label, or one that detectors go on giving it after a person's word."""
        if label == self.label or self.given_label is None:
            return label == self.label
        return self.label_votes.get(label, 0.0) > 0.2 * min(5.0, max(self.label_votes.values(), default=0.0))

    @property
    def unnamed(self) -> bool:
        """No detector named it when it was last seen, so `appearance.unnamed` follows it and not the tracker."""
        return UNNAMED in self.label_votes

    @unnamed.setter
    def unnamed(self, unnamed: bool) -> None:
        if unnamed:
            self.label_votes.setdefault(UNNAMED, 1.0)
        else:
            self.label_votes.pop(UNNAMED, None)

    @property
    def listed(self) -> bool:
        return self.confirmed and not self.background

    @property
    def present(self) -> bool:
        return self.confirmed and self.missing_at is None

    @property
    def last_news(self) -> float:
        return max(t for t in (self.last_seen, self.missing_at, self.doubted_at) if t is not None)

    def take_box(self, other: Track) -> None:
        for name in ("position", "extent", "size", "yaw", "partial", "faces", "weight", "eye", "sigma_m", "submap"):
            setattr(self, name, getattr(other, name))

    def take_whereabouts(self, other: Track) -> None:
        """Takes over where another track is, and how well that is known."""
        self.take_box(other)
        for name in (
            "last_seen",
            "since",
            "how",
            "site",
            "place",
            "missing_at",
            "doubt",
            "doubted_at",
            "miss_run",
            "unresolved",
        ):
            setattr(self, name, getattr(other, name))
        self.log_odds, self.neighbours = other.log_odds if other.confirmed else 0.0, other.neighbours
        self.row, self.due, self.link, self.unnamed = other.row, other.due, None, other.unnamed
