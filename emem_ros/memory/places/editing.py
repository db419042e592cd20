"""Renames, joins and removes places, with all that refers to them."""

from __future__ import annotations

import math
from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace


def free_name(parts: Parts, stem: str, own: KnownPlace | None = None, number: int = 0, unheard_of: bool = False) -> str:
    """The first of `stem`, `stem 2`, ... that no other place has, or has had.

    A place with no box and no object is there to be found, so its name is free, unless it must be `unheard_of`.
    """
    name = f"{stem} {number}" if number else stem
    while (
        (place := parts.places.get(name_key(name))) and place is not own and (unheard_of or place.box or place.anchor)
    ):
        number = max(1, number) + 1
        name = f"{stem} {number}"
    return name


def rename(parts: Parts, place: KnownPlace, name: str) -> KnownPlace:
    """The old name goes on working. The new one must be free, or that of a place that was only mentioned."""
    renamed, mentioned = replace(place, key=name_key(name), name=name.strip()), parts.places.get(name_key(name))
    if mentioned and mentioned is not place:  # a person's word for it, so it stays
        renamed.declared, renamed.room, renamed.naming_until = mentioned.declared, mentioned.room, 0.0
    parts.places.reshape(renamed, renamed.box)
    if renamed.key != place.key:
        join(parts, place, renamed)
    return renamed


def join(parts: Parts, gone: KnownPlace, kept: KnownPlace) -> None:
    """Two places are one, which `gone` remains a name of."""
    _redirect(parts, gone, kept)
    parts.places.rename(gone, kept)
    parts.history.rename_place(gone.key, kept.key)


def remove(parts: Parts, place: KnownPlace, for_good: bool = False) -> None:
    """What was there keeps its position. `for_good`: it is not found again."""
    _redirect(parts, place, None)
    parts.places.remove(place, for_good)
    if place.box:
        rehome(parts, place.box)


def _redirect(parts: Parts, old: KnownPlace, new: KnownPlace | None) -> None:
    key = new.key if new else None
    for track in parts.tracks.at(old.key):
        track.place = key
        parts.tracks.save(track)
        parts.history.note_visitor(track)
    if (anchor := parts.tracks.get(old.anchor or "")) and old.key in anchor.carries:
        anchor.carries.remove(old.key)
        if new and new.anchor == anchor.name and new.key not in anchor.carries:
            anchor.carries.append(new.key)
        parts.tracks.save(anchor)
    for place in parts.places:
        if old.key in (place.room, place.parent):
            place.room, place.parent = (key if each == old.key else each for each in (place.room, place.parent))
            parts.places.save(place)


def rehome(parts: Parts, box: Box) -> None:
    """Objects that were at no place that a person gave, are at a place that has just been given its box."""
    for track in parts.tracks.near(box.center, math.hypot(*box.size[:2]) / 2 + 0.1):
        old = parts.places.get(track.place)
        if track.position and (old is None or old.kind == "room" or old.found):
            place = parts.places.at(track.position, track.name, track.extent[2] if track.extent else 0.0)
            if place and place is not old:
                track.place = place.key
                parts.tracks.save(track)
                parts.history.note_visitor(track)
