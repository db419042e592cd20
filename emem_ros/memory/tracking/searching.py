"""What the frames of a visit say about the places that they covered."""

from __future__ import annotations

from emem_ros.memory.places.coverage import cover
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import site_of
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.witness import Witness

SEARCHED = 0.85  # the coverage at which a place that lacks an object has been seen empty


def search(
    update: Update, witness: Witness, labels: frozenset[str] | None, waiting: set[str]
) -> tuple[dict[str, float], frozenset[str] | None]:
    """Which sites were searched how well, and for which labels. A glimpse that is `waiting` may be any of its label."""
    searched = {}
    for place, recall in cover(update.parts, witness):
        _note_unseen(update, place, recall, labels, waiting)
        if recall:
            searched[site_of(place)] = recall
    if searched and waiting:
        labels = (frozenset(update.parts.things.labels()) if labels is None else labels) - waiting
    return searched, labels


def _note_unseen(
    update: Update, place: KnownPlace, recall: float, labels: frozenset[str] | None, waiting: set[str]
) -> None:
    """An object with a known spot answers to that spot alone; one known by its place goes when all of that is seen."""
    assert place.visit
    votes, things = update.parts.settings.votes, update.parts.things
    searched_well = place.visit.coverage >= SEARCHED and place.visit.votes >= votes
    for thing in things.at(place.key) if recall or searched_well else ():
        if not thing.confirmed or thing.missing_at is not None or thing.last_seen >= update.t:
            continue
        if thing.position:
            update.miss(thing, 0.0)
        elif searched_well and (labels is None or thing.label in labels) and thing.label not in waiting:
            thing.against += 1
            things.save(thing)
            if thing.against >= votes:
                update.lose(thing, f"{place.name} was searched", place.visit.found)
