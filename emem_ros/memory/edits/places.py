"""Edits of places. Each returns what its `undo_` needs, as JSON."""

from __future__ import annotations

from typing import Any

from emem_ros.common.names import name_key
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import editing
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage import codec

Json = dict[str, Any]


def rename(parts: Parts, place: KnownPlace, name: str) -> Json:
    """A name that a person gave is never improved on."""
    before = {"name": place.name, "declared": place.declared, "now": name_key(name)}
    renamed = editing.rename(parts, place, name)
    renamed.declared, renamed.naming_until = True, 0.0
    parts.places.save(renamed)
    return before


def undo_rename(parts: Parts, before: Json) -> None:
    if place := parts.places.get(before["now"]):
        place.declared = before["declared"]
        if editing.rename(parts, place, before["name"]).key != before["now"]:
            parts.places.forget_name(before["now"])


def remove(parts: Parts, place: KnownPlace) -> Json:
    """An object that was known only by this place is left with its room, or else with where the place stood."""
    there, room = parts.tracks.at(place.key), None if place.kind == "room" else parts.places.room_of(place.key)
    before = {
        "place": codec.encode_place(place),
        "objects": {track.name: [track.last_seen, track.position is None] for track in there},
        "within": {
            other.key: [other.room, other.parent] for other in parts.places if place.key in (other.room, other.parent)
        },
    }
    editing.remove(parts, place, for_good=True)
    for track in there:
        if track.position is None and room:
            track.place = room.key
        elif track.position is None and place.box:
            track.position = place.box.center
        parts.tracks.save(track)
        parts.history.note_visitor(track)
    return before


def undo_remove(parts: Parts, before: Json) -> None:
    place = codec.decode_place(before["place"])
    parts.places.bring_back(place)
    if anchor := parts.tracks.get(place.anchor or ""):
        anchor.carries = [*anchor.carries, place.key]
        parts.tracks.save(anchor)
    for key, (room, parent) in before["within"].items():
        if other := parts.places.get(key):
            other.room, other.parent = room, parent
            parts.places.save(other)
    for name, (last_seen, unlocated) in before["objects"].items():
        if (track := parts.tracks.get(name)) and track.last_seen == last_seen:
            track.place, track.position = place.key, None if unlocated else track.position
            parts.tracks.save(track)
    if place.box:
        editing.rehome(parts, place.box)
