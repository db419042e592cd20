"""Absence needs proof: counts a frame against the objects that it should have shown and did not."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.geometry.box import Box
from emem_ros.memory.tracking.sight import Sight, answers_to, gap_m
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Spot, Verdict, judge
from emem_ros.memory.tracking.witness import Witness

CLEAR = {"wine glass", "glass", "drinking glass", "jar", "vase", "bottle"}  # depth may pass through these
FREE_SPACE = "the depth showed free space where it stood"
_PRIOR_FRAMES = 4.0


def look_for(update: Update, thing: Thing, shown: Sequence[tuple[Thing, Sight]], witness: Witness) -> Verdict:
    box, camera = thing.box, witness.camera
    if box is None or camera is None or not witness.steady:
        return Verdict(Spot.UNSEEN)
    replacements, neighbours = [], []
    for entry, sight in shown:
        other = sight.box
        if other is not None and gap_m(box, other) < 0.1:
            if _replaces(thing, box, sight, other) and not _was_there_too(entry, thing):
                replacements.append(other)
            elif not other.contains(box.center):
                neighbours.append(other)
    verdict = judge(camera, box, witness.settings.max_range_m, replacements, neighbours)
    if verdict.spot is Spot.UNSEEN:
        return verdict
    place = update.parts.places.get(thing.place)
    if place and place.kind == "container" and update.parts.events.holds(place.key, update.t, "closed", "locked"):
        return Verdict(Spot.HIDDEN, verdict.depth_m)
    if verdict.spot is Spot.EMPTY and thing.label in CLEAR and not thing.solid and not replacements:
        return Verdict(Spot.OPEN, verdict.depth_m)
    return verdict


def _replaces(thing: Thing, box: Box, sight: Sight, other: Box) -> bool:
    """The object itself, shifted; or another that stands on its spot and is too small to cover it."""
    if answers_to(thing, sight.label):
        return gap_m(box, other) == 0 and not sight.detection.truncated
    return (
        other.distance_xy(box.center) == 0 and gap_m(box, other) == 0 and max(other.size[:2]) < 1.5 * max(box.size[:2])
    )


def _was_there_too(other: Thing, thing: Thing) -> bool:
    """A plant has not replaced the pot that was once boxed apart from it."""
    return other.confirmed and other.first_seen <= thing.last_seen and not (other.previous and thing.against)


def count_against(update: Update, thing: Thing, verdict: Verdict, witness: Witness, nameable: bool) -> None:
    """One vote, weighted by what it proves. `nameable` says that the detector knows the object's label."""
    if verdict.spot is Spot.EMPTY and not thing.against:  # the depth there has changed
        thing.ballot = None
    if verdict.spot is Spot.UNSEEN or not witness.votes_on(thing, verdict.depth_m):
        return
    thing.unanswered += verdict.spot is not Spot.HIDDEN and nameable
    if verdict.spot is Spot.EMPTY:
        thing.against += 1
        why = FREE_SPACE
    elif verdict.spot is Spot.OPEN and nameable:
        thing.against += min(0.75, -math.log10(1 - _recall(thing, witness)))
        why = "the detector kept missing it in close, open view"
    else:
        thing.hidden += 1
        why = ""
    update.parts.things.save(thing)
    if why and thing.confirmed and (verdict.spot is Spot.EMPTY or thing.against >= 1):
        update.doubt(thing, why)


def seems_gone(thing: Thing, spot: Spot | None) -> bool:
    """Enough to take a look-alike elsewhere for the object. Misses are weak, unless its spot is in view beside it."""
    return thing.against >= (1 if thing.doubt == FREE_SPACE or spot is Spot.OPEN else 2)


def _recall(thing: Thing, witness: Witness) -> float:
    """How often the detector finds this very object, starting from its recall in general.

    A low score was nearly a miss. Misses come in runs, so each says less than the one before.
    """
    found = thing.hits * thing.score**2 + witness.settings.detector_recall * _PRIOR_FRAMES
    return min(0.99, found / (thing.hits + thing.misses + thing.unanswered - 1 + _PRIOR_FRAMES))
