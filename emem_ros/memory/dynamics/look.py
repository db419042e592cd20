"""What the object map tells the learner, and what it asks back.

A *site* is an opaque key for somewhere that an object can be: the key of a place, or, starting with `@`, a spot at no
known place. Labels are keys too (`name_key`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Seen:
    object: str
    label: str
    site: str
    how: Literal["seen", "told", "handled"] = "seen"  # `handled`: the robot put it there, which is no habit
    trust: float = 1.0  # the chance that this sighting is true
    shifted: bool = False  # at the same site as before, but it has been moved within it


@dataclass(frozen=True)
class Missed:
    """One object's own spot was looked at. This replaces, for that object, the look's `searched` entry for the site."""

    object: str
    site: str
    recall: float  # the chance that it would have been seen had it been there; 0 where its spot was hidden


@dataclass(frozen=True)
class Look:
    """A whole look: a `view` line, a person's word, an action's outcome, or the frames of one visit."""

    t: float
    seen: Sequence[Seen] = ()
    searched: Mapping[str, float] = field(default_factory=dict)  # site: the chance of seeing a thing that is there
    missed: Sequence[Missed] = ()
    labels: frozenset[str] | None = None  # `searched` speaks only of these labels; None for all


@dataclass(frozen=True)
class Recalled:
    """What an object's history says of a past time."""

    site: str  # of its last sighting by then
    t: float
    how: Literal["seen", "told", "handled"] = "seen"
    missed: Sequence[tuple[float, float]] = ()  # when that site was then found without it, and with what recall


@dataclass(frozen=True)
class Forecast:
    sites: Mapping[str, float]  # sums to 1 with `elsewhere`; always lists the site of the last sighting
    elsewhere: float
    validity_s: float  # the age at which, with no further looks, the chance that it stayed put falls to 0.8
