"""Places that are objects: found from detected furniture, and moving when it moves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import area_m2, share_within
from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import naming, rooms
from emem_ros.memory.places.editing import free_name, join, rehome
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import level_with
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.records import PlaceKind, is_gripper

UNSETTLING_M = 0.5  # furniture that moved this far leaves what stood on it in doubt
_KEPT_PLANES = 8


def settle(update: Update) -> None:
    """Draws what follows, for places and their contents, from the objects that an update brought or moved."""
    for track in update.arrivals:
        _bind_by_name(update.parts, track, track.position)
    for track, old_position in update.moves:
        if track in update.settled:
            continue
        update.settled.add(track)
        _bind_by_name(update.parts, track, old_position)
        _carry(update, track, old_position, depth=0)


def furnish(parts: Parts, track: Track, supports: Sequence[Box], by_depth: bool = False) -> None:
    """Makes places of a piece of furniture that was just seen, or brings them up to date.

    With no depth to find planes in, a table's top is taken to be the top of its box.
    """
    kind = parts.validity.catalog[track.label]
    if kind.place_kind is None or track.extent is None or (box := track.box) is None:
        return
    if not track.confirmed:  # planes are costly, so only some frames have them
        track.planes = [*track.planes, *([*plane.center, *plane.size, plane.yaw] for plane in supports)][-_KEPT_PLANES:]
        return
    planes = [*(Box(vec3(kept[:3]), vec3(kept[3:6]), kept[6]) for kept in track.planes), *supports]
    size, track.planes = track.size or box.size, []
    if kind.place_kind == "container":
        _find(parts, track, "container", Box(box.center, size, track.yaw or 0.0))
    elif planes or by_depth:
        for plane in sorted(planes, key=area_m2, reverse=True):
            if kind.shelved or _is_main_surface(parts, track, plane):
                _find(parts, track, "surface", plane)
    elif kind.flat_topped and not track.carries:
        _find(parts, track, "surface", Box((*box.center[:2], box.top - 0.01), (*size[:2], 0.02), track.yaw or 0.0))


def _is_main_surface(parts: Parts, track: Track, plane: Box) -> bool:
    """A couch's arms and a pile on a desk are no places. A much larger plane shows that the first was such a one."""
    for place in filter(None, map(parts.places.get, track.carries)):
        if place.box and not level_with(place.box, plane):
            if not place.found or area_m2(plane) < 1.5 * area_m2(place.box):
                return False
            parts.places.reshape(place, plane)
            rehome(parts, plane)
    return True


def _find(parts: Parts, track: Track, kind: PlaceKind, box: Box) -> None:
    places = parts.places
    assert track.box
    for place in sorted(places.around(track.box.center, math.hypot(*track.box.size[:2]) / 2), key=lambda p: p.found):
        if (
            place.box
            and place.kind != "room"
            and (_same_place(place, box, kind) or (kind == "surface" and _same_top(place, box, track)))
        ):
            if place.anchor is None:
                _bind(parts, track, place)
                take_over_found(parts, place)
            grown = place.box.widened_to(box) if kind == "surface" else box
            if place.found and place.anchor == track.name and area_m2(grown) > 1.15 * area_m2(place.box):
                places.reshape(place, grown)
                rehome(parts, grown)
            return
    if any(level_with(old, box) and old.distance_xy(box.center) == 0 for old in places.removed(kind)):
        return
    unboxed = (places.get(key) for key in (*track.carries, name_key(track.name), track.label))
    place = next((p for p in unboxed if p and p.box is None and p.anchor in (None, track.name)), None)  # type: ignore
    if place is None:
        place = places.mention(free_name(parts, track.name if track.tagged else track.label))
        place.naming_until = 0.0 if track.tagged or not track.submap else track.last_seen + naming.PROVISIONAL_S
    if not place.declared:
        place.kind, place.found = kind, True
    _bind(parts, track, place)
    places.reshape(place, box)
    rehome(parts, box)


def _same_place(place: KnownPlace, box: Box, kind: PlaceKind) -> bool:
    assert place.box
    if kind == "container":
        return place.kind == kind and (place.box.contains(box.center, 0.05) or box.contains(place.box.center))
    apart_m = min(place.box.distance_xy(box.center), box.distance_xy(place.box.center))
    return level_with(place.box, box) and apart_m < 0.1


def _same_top(place: KnownPlace, plane: Box, track: Track) -> bool:
    """Another part of the same furniture, at the same height."""
    assert place.box and track.box
    its_own = place.anchor == track.name or track.box.distance_xy(place.box.center) < 0.1
    return place.kind == "surface" and its_own and level_with(place.box, plane)


def take_over_found(parts: Parts, named: KnownPlace) -> None:
    """A name that a person gives to furniture replaces the one that it was found under."""
    box = named.box
    assert box
    for found in parts.places.around(box.center, max(box.size[:2]) / 2 + rooms.REACH_M):
        if not (found.found and found is not named and _stands_for(named, found)):
            continue
        if anchor := parts.tracks.get(found.anchor or ""):
            _bind(parts, anchor, named)
        join(parts, found, named)


def _stands_for(named: KnownPlace, found: KnownPlace) -> bool:
    assert named.box and found.box
    if named.kind != found.kind:
        return False
    if named.kind == "room":
        return named.box.distance_xy(found.box.center) == 0 and (
            not found.mapped or share_within(found.box, named.box) >= 0.5
        )
    one_piece = named.anchor is not None and named.anchor == found.anchor and level_with(named.box, found.box)
    return one_piece or _same_place(found, named.box, named.kind)


def _bind(parts: Parts, track: Track, place: KnownPlace) -> None:
    if place.key not in track.carries:
        track.carries.append(place.key)
    place.anchor, place.parent = track.name, None if track.place == place.key else track.place
    if not (place.declared or place.found or parts.validity.catalog[track.label].place_kind == "surface"):
        place.kind = "container"
    parts.places.save(place)
    parts.tracks.save(track)


def _bind_by_name(parts: Parts, track: Track, position: Vec3 | None) -> None:
    """A place called `box` is the object of that name or label; and so is one that its contents have just named."""
    for key in (name_key(track.name), track.label):
        place = parts.places.get(key)
        if place is None or place.anchor or place.kind == "room":
            continue
        if not (place.box and position) or place.box.distance_xy(position) < UNSETTLING_M:
            _bind(parts, track, place)
    holder = parts.places.get(track.place)
    if holder and holder.anchor is None and holder.box is None and holder.kind != "room" and not is_gripper(holder.key):
        named = parts.tracks.get(holder.name) or parts.tracks.get(holder.key)
        namesakes = [named] if named else parts.tracks.kin(holder.key, 2)
        if len(namesakes) == 1 and namesakes[0] is not track:
            _bind(parts, namesakes[0], holder)


def _carry(update: Update, carrier: Track, old_position: Vec3 | None, depth: int) -> None:
    shift = vec3(map(float.__sub__, carrier.position, old_position)) if carrier.position and old_position else None
    for place in filter(None, map(update.parts.places.get, carrier.carries)):
        place.parent = None if carrier.place == place.key else carrier.place
        place.room = None if place.parent or place.kind == "container" else place.room
        shift_place(update, place, shift, carrier, depth)
        if place.box is None and place.kind == "container" and carrier.extent:
            update.parts.places.reshape(place, carrier.box)


def shift_place(
    update: Update, place: KnownPlace, shift: Vec3 | None, carrier: Track | None = None, depth: int = 0
) -> None:
    """A place has moved, by `shift` if that is known, and takes its things along: a container surely, and furniture the
    less surely the further it went. A surface that was only described anew, with no `carrier`, takes nothing."""
    parts, inside = update.parts, place.kind == "container"
    moved = place.box and shift and replace(place.box, center=_plus(place.box.center, shift))
    parts.places.reshape(place, moved or None)
    for track in parts.tracks.at(place.key):
        seen_since = track.last_seen >= min(update.t, carrier.since if carrier and not depth else update.t)
        if track.name == place.anchor or seen_since or not track.present:
            continue
        if inside or (carrier and shift):
            old_position = track.position
            track.position, track.row = _plus(old_position, shift) if old_position and shift else None, None
            track.faces, track.log_odds, track.doubt = [], 0.0, None
            update.carried.add(track)
            parts.tracks.save(track)
            parts.history.add(track, "carried", update.t, update.source, f"with {place.name}")
            if depth < 8:  # boxes in boxes; a careless log can put them in each other
                _carry(update, track, old_position, depth + 1)
        if not inside and (shift is None or math.hypot(*shift) >= UNSETTLING_M - 1e-6):
            update.doubt(track, f"{place.name}, on which it stood, has moved", votes=1.0)


def _plus(point: Vec3, shift: Vec3) -> Vec3:
    return point[0] + shift[0], point[1] + shift[1], point[2] + shift[2]
