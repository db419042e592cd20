"""Rooms: those of the occupancy map, named after what is seen in them; with no map, the surroundings of such things."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import area_m2, share_within
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import editing
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking.track import Track

REACH_M = 1.5  # how far a room without walls goes beyond what implies it
FIXTURE_S = 28 * 86400.0  # the validity period from which a thing belongs to its room
FIXTURE, LEAD = 3, 2  # votes: of a fixture, where each other class has one; and by which a new name must lead
CORRIDOR = "corridor"


def set_mapped(parts: Parts, boxes: Sequence[Box]) -> None:
    """Each keeps the identity of the room that it shares most with. What a person drew, named or removed, stays so."""
    places = parts.places
    theirs = [place.box for place in places if place.kind == "room" and place.box and not place.found]
    boxes = [box for box in boxes if all(share_within(box, other) < 0.5 for other in theirs)]
    boxes = [box for box in boxes if all(_likeness(box, other) < 0.5 for other in places.removed("room"))]
    old = {place.key: place for place in places if place.kind == "room" and place.found and place.box}
    pairs = [(_likeness(box, room.box), key, n) for n, box in enumerate(boxes) for key, room in old.items() if room.box]
    rooms: dict[int, KnownPlace] = {}
    for likeness, key, n in sorted(pairs, reverse=True):
        if likeness > 0 and key in old and n not in rooms and old[key].mapped:
            rooms[n] = old.pop(key)
    changed = [n for n, box in enumerate(boxes) if n not in rooms or rooms[n].box != box]
    for n in changed:
        room = rooms[n] = rooms.get(n) or places.mention(editing.free_name(parts, "room", number=1, unheard_of=True))
        room.kind, room.found, room.mapped = "room", True, True
        places.reshape(room, boxes[n])
    for room in old.values():
        assert room.box
        heir = max(rooms, key=lambda n: (boxes[n].distance_xy(room.box.center) == 0, -area_m2(boxes[n])), default=None)  # type: ignore[union-attr]
        if heir is not None and boxes[heir].distance_xy(room.box.center) == 0:
            editing.join(parts, room, rooms[heir])
        elif room.mapped:
            editing.remove(parts, room)
    for n in changed:
        for track in parts.tracks.at(rooms[n].key):
            track.place = None if track.position else track.place
            parts.tracks.save(track)
    for n in changed:
        editing.rehome(parts, boxes[n])
        _name(parts, rooms[n])


def _likeness(a: Box, b: Box) -> float:
    """About the intersection over the union."""
    if math.dist(a.center[:2], b.center[:2]) > (math.hypot(*a.size[:2]) + math.hypot(*b.size[:2])) / 2:
        return 0.0
    shared_m2 = share_within(a, b) * area_m2(a)
    return shared_m2 / max(1e-9, area_m2(a) + area_m2(b) - shared_m2)


def notice(parts: Parts, tracks: Sequence[Track]) -> None:
    """Things have come, which may say what their rooms are."""
    for track in tracks:
        if track.box and (kind := parts.validity.catalog[track.label].room):
            _notice(parts, kind, track.place, track.box)


def notice_furniture(parts: Parts, place: KnownPlace, noun: str) -> None:
    """It is in the room that it helps to name, all along its length."""
    if place.box and (kind := parts.validity.catalog[noun].room):
        _notice(parts, kind, place.key, place.box)


def _notice(parts: Parts, kind: str, place: str | None, box: Box) -> None:
    places = parts.places
    if (room := places.room_of(place, box.center)) and (room.mapped or not room.found):
        _name(parts, room)
        return
    around = Box((*box.center[:2], 1.25), (box.size[0] + 2 * REACH_M, box.size[1] + 2 * REACH_M, 2.5), box.yaw)
    if _votes(parts, around)[kind] < FIXTURE or any(old.distance_xy(box.center) == 0 for old in places.removed("room")):
        return
    for room in places.around(box.center, REACH_M):
        near = room.box and room.box.distance_xy(box.center) < REACH_M
        if room.box and near and room.found and not room.mapped and room.key.startswith(kind):
            if share_within(around, room.box) < 1:
                places.reshape(room, room.box.widened_to(around))
            return
    room = places.mention(editing.free_name(parts, kind))
    room.kind, room.found, room.looks_like = "room", True, kind
    places.reshape(room, around)


def _votes(parts: Parts, box: Box, room: KnownPlace | None = None) -> Counter[str]:
    """For each kind of room, from the classes of the things in a box, and from what its surfaces look like."""
    places, catalog, reach_m = parts.places, parts.validity.catalog, math.hypot(*box.size[:2]) / 2

    def is_in(key: str | None, inner: Box | None) -> bool:
        return bool(
            inner and (places.room_of(key, inner.center) is room if room else not box.distance_xy(inner.center))
        )

    tracks = [
        track for track in parts.tracks.near(box.center, reach_m) if track.confirmed and catalog[track.label].room
    ]
    weights = {place.looks_like: 1 for place in places.around(box.center, reach_m) if is_in(place.key, place.box)}
    for track in tracks:
        if is_in(track.place, track.box):
            weights[track.label] = FIXTURE if parts.validity.period_s(track.label) >= FIXTURE_S else 1
            if (place := places.get(track.place)) and place.looks_like == "table":
                weights["desk"] = weights.get("desk", catalog[track.label].room == catalog["desk"].room) or 0
    votes: Counter[str] = Counter()
    for label, weight in weights.items():
        if label and (kind := catalog[label].room):
            votes[kind] += weight
    return votes


def _name(parts: Parts, room: KnownPlace) -> None:
    if room.declared or not room.mapped or room.box is None:
        return
    places, votes, (length_m, width_m, _) = parts.places, _votes(parts, room.box, room), room.box.size
    for place in places.around(room.box.center, length_m / 2):  # a places file may name a room and give it no box
        said = places.get(place.room)
        if said and said.box is None and place.box and places.room_at(place.box.center) is room:
            said.declared = True
            editing.rename(parts, room, said.name)
            return
    if length_m > max(6.0, 3 * width_m) and width_m < 3.5:
        votes[CORRIDOR] = FIXTURE
    for kind, count in sorted(votes.items(), key=lambda item: (-item[1], item[0]))[:1]:
        if count >= votes[room.looks_like or ""] + LEAD:
            room.looks_like = kind
            editing.rename(parts, room, editing.free_name(parts, kind, room))
