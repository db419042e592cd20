"""A view that is a whole look: one detection creates or moves an object, and an inspected place has no others."""

from __future__ import annotations

import math
from dataclasses import replace

from emem_ros.memory.parts import Parts
from emem_ros.memory.places import furniture
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import site_of
from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking.identity import arrival_cost, mismatch, pair_off
from emem_ros.memory.tracking.sight import Sight, answers_to, could_be_called, looks_different, offset_m, size_ratio
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change
from emem_ros.model.view import View

NEIGHBOURHOOD_M = 1.0  # a look that finds a thing would have found another this close to it
_NOT_FOUND = "an inspection did not find it"


def observe_whole_look(parts: Parts, view: View) -> list[Change]:
    update = Update(parts, view.t, view.source)
    for name in (*view.inspected, *(detection.place for detection in view.detections if detection.place)):
        parts.places.mention(name)
    inspected = _searched_places(parts, view)
    sights = [Sight.of(detection) for detection in view.detections]
    for sight in sights if len(view.inspected) == 1 else ():
        if sight.position is None and sight.place is None:
            sight.place = inspected[0].key

    known = _identify(update, sights, {place.key for place in inspected})
    found = set()
    for sight in sorted(sights, key=lambda sight: not sight.large):  # furniture first: the rest stands on it
        found.add(_note(update, sight, known.get(sight) or _tagged(parts, sight)).name)
    furniture.settle(update)

    recall = parts.settings.inspection_recall
    for place in inspected:
        for thing in parts.things.at(place.key):
            sought = thing.name not in found and (view.labels is None or thing.label in view.labels)
            if not (sought and thing.confirmed and parts.things.get(thing.name) is thing):
                continue
            if thing.last_seen < view.t:
                update.lose(thing, _NOT_FOUND, recall)
            elif thing.last_seen == view.t:  # another source saw it at this very moment
                update.miss(thing, 0.0)
        if update.late:
            _file_late_absences(update, place, found)
    parts.history.note_inspection([place.key for place in inspected], view.t, view.source)
    return update.finish({site_of(place): recall for place in inspected}, view.labels)


def _searched_places(parts: Parts, view: View) -> list[KnownPlace]:
    """A room includes its places, but to search a room is not to open its drawers."""
    searched = {}
    for place in map(parts.places.mention, view.inspected):
        searched[place.key] = place
        for inner in parts.places.within(place) if place.kind == "room" else ():
            if inner.kind != "container" or parts.events.holds(inner.key, view.t, "open"):
                searched[inner.key] = inner
    return list(searched.values())


def _tagged(parts: Parts, sight: Sight) -> Thing | None:
    return parts.things.get(sight.detection.instance) if sight.detection.instance else None


def _note(update: Update, sight: Sight, thing: Thing | None) -> Thing:
    parts, detection = update.parts, sight.detection
    trust = 1 - (1 - detection.score) / 2
    if thing and thing.confirmed:
        update.place_at(thing, sight, "seen", trust)
    else:
        thing = update.sketch(sight, detection.instance or parts.things.new_name(sight.label))
        thing.tagged = detection.instance is not None
        update.introduce(thing, "seen", trust)
        furniture.find_room(parts, thing)
    if thing.last_seen == update.t and not any(moved is thing for moved, _ in update.moves):
        furniture.furnish(parts, thing, detection.supports)
    return thing


def _identify(update: Update, sights: list[Sight], inspected: set[str]) -> dict[Sight, Thing]:
    """Pairs the detections that carry no identity with known objects: on their spot, near it, then from elsewhere."""
    things = update.parts.things
    taken = {sight.detection.instance for sight in sights}
    pairs: dict[Sight, Thing] = {}

    def nearby(sight: Sight) -> list[tuple[float | None, Thing]]:
        place = update.place_of(sight)
        around = things.near(sight.position, NEIGHBOURHOOD_M) if sight.position else []
        if place and (sight.place or place.kind != "room"):
            around += things.at(place.key)
        if update.late or (place.kind == "room" if place else sight.position is None):
            around += things.kin(sight.label)
        return [
            (_local_cost(update, _as_of(update, thing), sight, place), thing) for thing in around if thing.confirmed
        ]

    def from_afar(sight: Sight) -> list[tuple[float | None, Thing]]:
        kin = [thing for thing in things.kin(sight.label, 8) if thing.name not in taken]
        return [(arrival_cost(update, thing, sight, thing.place in inspected, False), thing) for thing in kin]

    for costs in (nearby, from_afar):
        options = [
            (cost, sight, thing)
            for sight in sights
            if sight.detection.instance is None and sight not in pairs
            for cost, thing in costs(sight)
            if cost is not None and thing.name not in taken
        ]
        pairs.update(pair_off(options))
        taken |= {thing.name for thing in pairs.values()}
    return pairs


def _as_of(update: Update, thing: Thing) -> Thing:
    """Late news is matched against where an object was then."""
    if update.t < thing.last_seen and (row := update.parts.history.located(thing.name, update.t)):
        return replace(thing, place=row.place, position=row.position, missing_at=None)
    return thing


def _local_cost(update: Update, thing: Thing, sight: Sight, place: KnownPlace | None) -> float | None:
    named = answers_to(thing, sight.label)
    if not (named or (thing.position and sight.position)) or looks_different(
        thing, sight.color, sight.detection.embedding
    ):
        return None
    late_comer = 0.5 * (thing.missing_at is not None)
    known = update.parts.places.get(thing.place)
    if thing.position and sight.position:
        offset = offset_m(thing, sight)
        if offset <= 1.4 * update.parts.settings.shift_m and size_ratio(thing.extent, sight.extent) < 2:
            if named:
                return late_comer + mismatch(thing, sight)
            if thing.missing_at is None and could_be_called(thing, sight):
                return 1.5
        apart = known and place and known is not place and "room" not in (known.kind, place.kind)
        if not named or apart or (thing.large and offset > 0.1 and sight.detection.truncated):
            return None
        on_one_surface = place is not None and known is place and place.kind != "room"
        if on_one_surface or math.dist(thing.position, sight.position) <= NEIGHBOURHOOD_M:
            return 2 + late_comer + mismatch(thing, sight)
        return None
    if place is None:
        return 3.0 if sight.position is None else None
    chains = update.parts.places.enclosing
    if known is place or (known and known in chains(place.key)) or place in chains(thing.place, thing.position):
        return 2 + late_comer + (known is not place) + mismatch(thing, sight)
    return None


def _file_late_absences(update: Update, place: KnownPlace, found: set[str]) -> None:
    """An inspection from the past did not find objects that were at the place then, and have been seen since."""
    history = update.parts.history
    for label in history.labels_ever_at(place.key):
        for thing in update.parts.things.kin(label):
            then = history.located(thing.name, update.t) if thing.last_seen > update.t else None
            if then and then.place == place.key and then.until < update.t and thing.name not in found:
                row = Row(
                    "absent", update.t, update.t, 1, then.site, then.place, then.position, update.source, _NOT_FOUND
                )
                history.insert(thing.name, row)
