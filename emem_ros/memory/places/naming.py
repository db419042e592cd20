"""What a person would call a surface that was found: by its shape, by what stands on it, and by its room."""

from __future__ import annotations

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import over
from emem_ros.geometry.pose import Floats
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import editing, rooms
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking.surfels import VOXEL_M

PROVISIONAL_S = 3600.0  # for so long, or until the robot's next outing, a name follows what is learned of the place
LOW_M, COUNTER_M, HIGH_M = 0.58, 0.82, 1.15
_ANY_TABLE = ("table", "dining table")  # COCO has no other word for a desk or a counter
_IN_MANY_ROOMS = ("table", "counter", "shelf")


def by_shape(box: Box, surfels: Floats, eye_z: float) -> str:
    lowest = float(surfels[:, 2].min())
    height_m = box.top - (0.0 if lowest > -0.2 and eye_z < 2.5 else lowest - 0.05)  # a map's floor may be at any z
    if box.size[1] < 0.36 or height_m > HIGH_M:
        return "shelf"
    if height_m >= COUNTER_M:
        return "counter"
    below = surfels[(np.abs(box.top - 0.3 - surfels[:, 2]) < 0.15) & over(box, surfels, 0.05)]
    front = ((below[:, :2] - box.center[:2]) * below[:, 3:5]).sum(axis=1) > 0.1  # a wall behind it faces inwards
    if front.sum() * VOXEL_M**2 > 0.5 * 0.3 * box.size[0]:
        return "sideboard"
    return "coffee table" if height_m < LOW_M else "table"


def improve(parts: Parts, t: float) -> None:
    for place in parts.places:
        if place.found and place.kind == "surface" and t < place.naming_until and (noun := _noun(parts, place)):
            assert place.box
            rooms.notice_furniture(parts, place, noun)
            room = parts.places.room_of(place.key)
            qualified = f"{room.name} {noun}" if room and (room.looks_like or room.declared or not room.found) else noun
            taken = editing.free_name(parts, noun, place) != noun
            name = editing.free_name(parts, qualified if taken or noun in _IN_MANY_ROOMS else noun, place)
            if name != place.name:
                editing.rename(parts, place, name)


def settle(parts: Parts) -> None:
    """People may have heard the names by now."""
    for place in parts.places:
        if place.naming_until:
            place.naming_until = 0.0
            parts.places.save(place)


def _noun(parts: Parts, place: KnownPlace) -> str | None:
    catalog, anchor = parts.validity.catalog, parts.tracks.get(place.anchor or "")
    if anchor and anchor.label not in _ANY_TABLE:
        return anchor.label
    things = [catalog[track.label] for track in parts.tracks.at(place.key) if track.confirmed]
    if place.looks_like in ("table", "sideboard") and any(each.room == catalog["desk"].room for each in things):
        return "desk"
    room = parts.places.room_of(place.key)
    if anchor and place.looks_like in ("table", "sideboard", "shelf", None):
        return "table" if room and catalog["counter"].room in (room.looks_like, room.key) else anchor.label
    return place.looks_like
