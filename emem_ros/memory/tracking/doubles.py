"""Entries that turn out to be one object: they have come to fill one space, or one was the other's outing."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.memory.tracking.identity import QUICKEST_MOVE_S
from emem_ros.memory.tracking.sight import answers_to, looks_different, size_ratio
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update


def merge(update: Update, shown: Sequence[Thing], nearby: Sequence[Thing]) -> None:
    """The older entry stays. One that is being contradicted is spared: it may have been swapped for the other."""
    settled = [thing for thing in nearby if thing.confirmed and not (thing.tagged or thing.doubt or thing.missing_at)]
    settled = [thing for thing in settled if thing.last_seen <= update.t]  # a late frame knows nothing of the others
    for thing in shown:
        if not (thing.confirmed and thing.position and thing.extent) or thing.tagged or update.t < thing.last_news:
            continue
        reach_m = math.hypot(*thing.extent) / 4
        for other in settled:
            close = other is not thing and other.position and math.dist(other.position, thing.position) < reach_m
            if close and _coincide(thing, other) and all(update.parts.things.get(t.name) is t for t in (thing, other)):
                older, younger = sorted((thing, other), key=lambda entry: entry.first_seen)
                update.fuse(older, younger)


def merge_outing(update: Update, lost: Thing) -> None:
    """An entry that came and went, all while an older look-alike was unwatched, was that one on an outing."""
    if not lost.brought or lost.missing_at is None or lost.tagged:
        return
    since, until = lost.first_seen - QUICKEST_MOVE_S, lost.last_seen + QUICKEST_MOVE_S
    for other in update.parts.things.kin(lost.label, 16):
        if other.first_seen >= since or other.tagged or looks_different(other, lost.color, lost.embedding):
            continue
        if (row := update.parts.history.located(other.name, until)) and row.until < since:
            other.spots |= {lost.site: lost.position} if lost.position else {}
            update.absorb(other, lost)
            return


def _coincide(a: Thing, b: Thing) -> bool:
    assert a.box and b.box
    alike = (answers_to(a, b.label) or answers_to(b, a.label)) and size_ratio(a.extent, b.extent) < 1.7
    return alike and a.box.contains(b.box.center) and b.box.contains(a.box.center)
