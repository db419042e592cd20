"""What the memory answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.model.records import Place, Watch
from emem_ros.model.view import PixelBox

Status = Literal["fresh", "suspect", "stale", "missing"]
ChangeKind = Literal["appeared", "moved", "turned", "vanished", "went_stale", "forgotten"]
SightingKind = Literal["seen", "told", "handled", "carried", "turned", "doubted", "absent"]

SURE_MATCH = 0.8  # from which a search is taken to have found what the words mean


@dataclass(frozen=True)
class Candidate:
    place: str | None
    position: Vec3 | None
    probability: float


@dataclass(frozen=True)
class State:
    """Something that an action found out, or that was noted, about a container or an object."""

    name: str  # `open`, `closed`, `locked`, `full`, or a note's own words
    t: float
    stale: bool
    because: str  # the event's id


@dataclass(frozen=True)
class Relation:
    kind: Literal["on", "in", "near", "in_room"]
    target: str  # a place, or for `near` an object


@dataclass(frozen=True)
class Belief:
    """Where an object is now. The candidates come likeliest first, and sum to 1 with `elsewhere`."""

    object: str
    label: str
    status: Status
    last_seen: float
    candidates: tuple[Candidate, ...]
    elsewhere: float
    place: str | None = None  # this and the next four: as last seen
    room: str | None = None
    position: Vec3 | None = None
    size: Vec3 | None = None
    yaw: float | None = None
    still_there: float = 1.0  # the chance that it is where it was last seen
    validity_s: float = 0.0
    unverifiable: bool = False  # its spot was looked at, and looking could not settle it
    color: str | None = None
    caption: str | None = None
    captioned_at: float | None = None
    relations: tuple[Relation, ...] = ()
    states: tuple[State, ...] = ()
    scene: int | None = None  # a keyframe that shows it
    match: float | None = None  # in a search: how well it fits the words, from 0 to 1
    note: str | None = None  # what the reader should know: why it is in doubt, or where the words disagree


class Nearby(NamedTuple):
    """An object near a point, as last seen. `where` says how far to trust that."""

    distance_m: float
    object: str
    label: str
    position: Vec3
    last_seen: float


@dataclass(frozen=True)
class Change:
    t: float
    kind: ChangeKind
    object: str
    label: str
    place: str | None = None
    position: Vec3 | None = None
    from_place: str | None = None
    from_position: Vec3 | None = None


@dataclass(frozen=True)
class Edited:
    summary: str  # a sentence that says what was done
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Notice:
    """A watch has been met."""

    id: int  # they count up
    watch: Watch
    change: Change
    sentence: str


@dataclass(frozen=True)
class Clearance:
    probability: float  # that nothing is at the place
    objects: tuple[Belief, ...] = ()  # those that are likelier there than not


@dataclass(frozen=True)
class SpokenAnswer:
    sentence: str
    objects: tuple[Belief, ...] = ()  # as from a search
    changes: tuple[Change, ...] = ()  # if the question is what has changed
    understood: bool = True


@dataclass(frozen=True)
class PlaceStatus:
    place: Place
    usable: bool = True  # False while it is known to be locked, jammed or full
    states: tuple[State, ...] = ()
    last_searched: float | None = None
    coverage: float = 0.0  # the share of it that this search saw


@dataclass(frozen=True)
class PutOption:
    place: str
    probability: float
    because: tuple[str, ...]  # ids of events and corrections


@dataclass(frozen=True)
class SourceStatus:
    source: str
    last_view: float
    views: int
    labels: tuple[str, ...]  # what its detector can name; empty where that is not known
    undecided: int = 0  # spots in its last frame that wait for more votes


@dataclass(frozen=True)
class Explanation:
    belief: Belief
    reasons: tuple[str, ...]  # sentences


@dataclass(frozen=True)
class Scene:
    """A keyframe. Prose goes stale worst, so the caption comes with its time and its objects' present beliefs."""

    id: int
    t: float
    source: str
    pose: Pose
    room: str | None
    caption: str | None
    objects: tuple[Belief, ...]
    jpeg: bytes


@dataclass(frozen=True)
class CaptionJob:
    """A picture that waits for words: a whole keyframe, or with `label` and `box` one object in it."""

    id: int
    jpeg: bytes
    label: str | None = None
    box: PixelBox | None = None  # as shares of the picture's width and height, from 0 to 1


@dataclass(frozen=True)
class Sighting:
    """One row of an object's history. Confirmations by successive frames collapse into one interval."""

    object: str
    kind: SightingKind
    t: float
    until: float
    place: str | None
    position: Vec3 | None
    source: str = ""
    count: int = 1
    detail: str = ""
