"""Which known object, if any, has turned up at a new spot."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeVar

from emem_ros.memory.places.registry import place_of, site_of
from emem_ros.memory.tracking.sight import LOOKS_SAME, Sight, looks_different, similarity
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.model.records import is_gripper

NUDGE_M = 0.2  # a thing that moved no further than this may hide or touch its old spot
QUICKEST_MOVE_S = 120.0  # two sightings that are closer in time, with no spot seen empty, are of two objects
EXPECTED = 0.03  # at a place where it has been before, this chance of turning up beats a brand-new object
CARRIED_ABOUT_S = 2 * 86400.0  # the longest validity period of things that people carry about
IN_SETS = {"cup", "mug", "glass", "wine glass", "bowl", "plate", "bottle", "fork", "knife", "spoon", "chair", "book"}
IN_SETS |= {"apple", "orange", "banana", "carrot", "donut", "potted plant", "towel", "box", "shoe"}

A = TypeVar("A")
B = TypeVar("B")


def pair_off(options: Iterable[tuple[float, A, B]]) -> list[tuple[A, B]]:
    """One to one, the cheapest pairs first."""
    taken: set[int] = set()
    pairs = []
    for _, a, b in sorted(options, key=lambda option: option[0]):
        if id(a) not in taken and id(b) not in taken:
            taken |= {id(a), id(b)}
            pairs.append((a, b))
    return pairs


def mismatch(thing: Thing, sight: Sight) -> float:
    """From 0 to 1, to choose among objects that could all be the one: by appearance, and then by distance."""
    alike = similarity(thing, sight.detection.embedding)
    distance_m = math.dist(thing.position, sight.position) if thing.position and sight.position else 3.0
    unlike = 0.15 * (sight.color != thing.color) if alike is None else min(1.0, max(0.0, 1 - alike))
    return 0.9 * unlike + 0.1 * distance_m / (distance_m + 3)


def arrival_cost(update: Update, thing: Thing, sight: Sight, vacated: bool, needs_likeness: bool) -> float | None:
    """How poorly an object from elsewhere explains a newcomer: under 3, or None if a new object explains it better.

    An object whose spot was seen empty comes first. One whose spot was not looked at has to be old enough in the
    memory to have moved, or two cups in two rooms would become one.
    """
    embedding = sight.detection.embedding
    if looks_different(thing, sight.color, embedding):
        return None
    if vacated or thing.missing_at is not None:
        return mismatch(thing, sight)
    if needs_likeness and (is_gripper(thing.place) or (similarity(thing, embedding) or 0.0) < LOOKS_SAME):
        return None
    if is_gripper(thing.place) and thing.how == "handled" and update.t - thing.last_seen < 3600:
        return None
    age_s = abs(update.t - thing.last_seen)
    sites = update.parts.learner.forecast(thing.name, thing.last_seen + age_s).sites
    stays, place = sites[thing.site], update.place_of(sight)
    if stays >= 0.5 and _never_left(update, thing, sight):
        return None
    site = site_of(place) if place and site_of(place) != thing.site else ""
    if (expected := sites.get(site, 0.0)) >= EXPECTED and site in thing.spots:
        return 2 - expected + mismatch(thing, sight)
    lone = len(update.parts.things.kin(thing.label, 2)) < 2
    if thing.how != "told" and stays >= (0.8 if lone else 0.5) and not _recognised(update, thing, sight):
        return None
    return 1 + stays + mismatch(thing, sight)


def _never_left(update: Update, thing: Thing, sight: Sight) -> bool:
    """It shows on the very spot that it was only inferred to have left: so there were two all along."""
    if thing.inferred_at is None or thing.previous is None:
        return False
    (site, position), searched_at = thing.previous, _last_searched(update, sight)
    if position and sight.position:
        return math.dist(position, sight.position) <= NUDGE_M and searched_at < thing.inferred_at
    return place_of(site) == sight.place and -math.inf < searched_at < thing.inferred_at


def _recognised(update: Update, thing: Thing, sight: Sight) -> bool:
    """A newcomer that is like one known object, and like no other, is that object, however rarely it moves.

    What comes in sets must also be new to its place. With no embedding to go by, only what people carry about counts.
    """
    if thing.large or update.t - thing.last_seen < QUICKEST_MOVE_S:
        return False
    present = (other for other in update.parts.things.kin(thing.label, 16) if other.missing_at is None)
    if [other.name for other in present if _is_like(other, sight)] != [thing.name]:
        return False
    new_here = is_new_here(update, sight)
    if similarity(thing, sight.detection.embedding) is not None:
        return new_here or thing.label not in IN_SETS
    if thing.label in IN_SETS:
        return bool(sight.color and sight.color == thing.color)
    return new_here or update.parts.validity.period_s(thing.label, thing.site) <= CARRIED_ABOUT_S


def _is_like(thing: Thing, sight: Sight) -> bool:
    alike = similarity(thing, sight.detection.embedding)
    return not looks_different(thing, sight.color, None) if alike is None else alike >= LOOKS_SAME


def is_new_here(update: Update, sight: Sight) -> bool:
    """Its place has been searched before, so it has come from somewhere."""
    return _last_searched(update, sight) > -math.inf


def _last_searched(update: Update, sight: Sight) -> float:
    """When the newcomer's place was last searched, before this visit."""
    place = update.place_of(sight)
    if place is None:
        return -math.inf
    visited = place.visit.previous if place.visit else None
    times = update.parts.history.last_inspection(place.key, update.t - 1e-3), visited
    return max((t for t in times if t is not None), default=-math.inf)
