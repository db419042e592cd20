"""Frames that come after newer ones, as from a robot that was cut off, are read against where objects were then."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.tracking.absence import FREE_SPACE, look_for
from emem_ros.memory.tracking.identity import NUDGE_M, QUICKEST_MOVE_S, mismatch
from emem_ros.memory.tracking.sight import LOOKS_SAME, Sight, looks_different, similarity
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Spot
from emem_ros.memory.tracking.witness import Witness
from emem_ros.model.answers import Change

SAME_VISIT_S = 5.0  # late frames that are closer together share a row of the history


def there_then(update: Update, sight: Sight) -> Thing | None:
    """An object with newer news that was on this spot then. As a glimpse, the sight would linger as its double."""
    for thing in update.parts.things.kin(sight.label) if update.late and sight.position else ():
        has_news = update.t < max(thing.last_seen, thing.missing_at or 0.0)
        if has_news and not looks_different(thing, sight.color, sight.detection.embedding):
            then = update.parts.history.located(thing.name, update.t)
            if then and _is_near(then.position, sight.position):
                if update.t - then.until >= SAME_VISIT_S:
                    update.place_at(thing, sight, "seen")
                return thing
    return None


def late_cost(
    update: Update, thing: Thing, sight: Sight, witness: Witness, shown: Sequence[tuple[Thing, Sight]]
) -> float | None:
    """How poorly an object that has been seen since explains a late sighting, or None if it cannot be the one."""
    if looks_different(thing, sight.color, sight.detection.embedding):
        return None
    history = update.parts.history
    then = history.located(thing.name, update.t)
    if then is None:  # it was first seen later
        return 1 + mismatch(thing, sight)
    if _is_near(then.position, sight.position):
        return 0.0
    newcomers = [(replace(other, confirmed=False), seen) for other, seen in shown]  # any of them may have its spot
    spot = look_for(update, replace(thing, position=then.position, place=then.place), newcomers, witness).spot
    if spot in (Spot.EMPTY, Spot.OPEN) or history.rows(thing.name, update.t, 1)[0].kind == "absent":
        return 0.5 + mismatch(thing, sight)
    if spot is Spot.TAKEN or _is_near(then.position, thing.position):  # so far as is known, it never left
        return None
    alike = (similarity(thing, sight.detection.embedding) or 0.0) >= LOOKS_SAME
    least_s = update.parts.validity.period_s(thing.label, thing.site) / 10
    had_time = update.t - then.until >= (min(least_s, QUICKEST_MOVE_S) if alike else least_s)
    return 1 + mismatch(thing, sight) if had_time else None


def gone_since(update: Update, witness: Witness) -> list[Change]:
    """Keeps this frame, and holds what it has newly placed against the frames that were taken after it."""
    parts, changes = update.parts, []
    for thing in (*update.arrivals, *(thing for thing, _ in update.moves)) if update.late else ():
        if thing.position and thing.last_seen == update.t and (proof := _seen_empty(update, thing)):
            later = Update(parts, *proof)
            later.lose(thing, FREE_SPACE)
            changes += later.finish()
    if witness.camera and witness.steady:
        parts.recent_frames.add(update.t, update.source, witness.camera)
    return changes


def _seen_empty(update: Update, thing: Thing) -> tuple[float, str] | None:
    """The time and source of the newest frame that showed the object's spot, if enough of the newest found it free."""
    assert thing.position
    settings, proofs = update.parts.settings, []
    for t, source, camera in update.parts.recent_frames.after(update.t, thing.position, settings.max_range_m):
        spot = look_for(update, thing, [], Witness(t, camera, settings)).spot
        if spot is Spot.TAKEN:
            return None
        proofs += [(t, source)] if spot is Spot.EMPTY else []
        if len(proofs) >= settings.votes:
            return proofs[0]
    return None


def _is_near(one: Vec3 | None, other: Vec3 | None) -> bool:
    return one is not None and other is not None and math.dist(one, other) < NUDGE_M
