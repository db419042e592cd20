"""Places from a room's geometry: tops and boards that no detector names, and the true extent of those that one does."""

from __future__ import annotations

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import area_m2, over, share_within
from emem_ros.geometry.pose import Floats, Vec3
from emem_ros.memory.places import editing, naming, rooms
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.planes import LEVEL, Plane, find_planes
from emem_ros.memory.places.registry import level_with
from emem_ros.memory.tracking.sensor import SensorModel
from emem_ros.memory.tracking.submap import RADIUS_M, Submap
from emem_ros.memory.tracking.update import Update

SMALLEST_M2, SMALLEST_IN_USE_M2 = 0.3, 0.08  # a chair's seat is no place; a nightstand is, with something on it
NARROWEST_M, WIDE_FOOT_M = 0.15, 0.25
FLOOR_WIDE_M = 2.6  # no furniture is as wide: it is a floor that is not at z = 0, or a landing
DRAWN_OFF_M = 0.3  # how far a box that a person drew may be from where the depth shows it
SHRUNK, GONE = 0.7, 0.25  # the share of its surfels that a place is left with


def refresh(update: Update, sensor: SensorModel) -> None:
    """Brings the places around a frame up to date, if it changed the geometry or what stands there."""
    parts, moved = update.parts, [*update.arrivals, *(track for track, _ in update.moves)]
    if update.after_a_pause:
        naming.settle(parts)
    submap = parts.submaps.get(sensor.submap)
    if submap and sensor.eye and (moved or submap.surfels is not parts.places.surveyed):
        parts.places.surveyed = submap.surfels
        _Survey(update, submap, sensor.eye[2]).run()
    rooms.notice(parts, [track for track in moved if update.holds(track)])
    if moved:
        naming.improve(parts, update.t)


class _Survey:
    def __init__(self, update: Update, submap: Submap, eye_z: float) -> None:
        self._parts, self._t, self._submap, self._eye_z = update.parts, update.t, submap, eye_z
        self._reach_m = RADIUS_M + self._parts.settings.max_range_m / 2
        self._surfels = submap.seen_from((0.0, 0.0, 0.0))
        self._level = self._surfels[self._surfels[:, 5] > LEVEL, :3].astype(float)
        self._changed = False

    def run(self) -> None:
        parts, points = self._parts, self._level
        known = [place for place in parts.places.around(self._submap.origin, self._reach_m) if place.kind != "room"]
        drawn = [place.box for place in known if place.box and place.kind == "surface" and not place.found]
        drawn += parts.places.removed("surface")
        things = parts.tracks.near(self._submap.origin, self._reach_m) if len(points) else []
        feet = [foot for track in things if track.present and (box := track.box) for foot in _feet(box)]
        found, fitted = [place for place in known if place.found and place.kind == "surface"], set[str]()
        for plane in find_planes(points, np.reshape(feet, (-1, 3))):
            if any(_is_drawn(plane.box, box) for box in drawn):
                continue
            same = [place for place in found if place.key not in fitted and _is_same(place, plane.box)]
            if _one_piece(same):
                same.sort(key=lambda place: (not (place.anchor or place.declared), -place.surfels))
                self._fit(same[0], same[1:], plane.box)
            elif not same and self._is_a_place(plane):
                self._add(plane.box)
            fitted.update(place.key for place in same)
        for place in found:
            its_own = place.submap == self._submap.number and not (
                place.key in fitted or place.anchor or place.declared
            )
            if its_own and place.box and self._count(place.box) < GONE * place.surfels:
                editing.remove(parts, place)
        if self._changed:
            naming.improve(parts, self._t)

    def _count(self, box: Box) -> int:
        return int(_on(box, self._level, 0.0).sum())

    def _fit(self, place: KnownPlace, parts_of_it: list[KnownPlace], box: Box) -> None:
        """It grows with what is seen of it, and shrinks only by what its own submap has seen through."""
        parts, old, number = self._parts, place.box, self._submap.number
        assert old
        if place.submap not in (None, number) and parts.submaps.layer_of(place.submap) not in (
            None,
            self._submap.layer,
        ):
            return  # another storey's
        for other in parts_of_it:
            editing.join(parts, other, place)
        own, count = place.submap in (None, number), self._count(old)
        shrunk = own and count < SHRUNK * place.surfels
        if shrunk or not over(old, box.corners(), 0.08).all():
            box = box if shrunk or (own and area_m2(box) > SHRUNK * area_m2(old)) else old.widened_to(box)
            parts.places.reshape(place, box)
            editing.rehome(parts, box)
        elif own and count > place.surfels:
            box = old
        else:
            return
        if own:
            place.submap, place.surfels = number, self._count(box)
        if self._t < place.naming_until:
            place.looks_like, self._changed = self._looks_like(box), True
        parts.places.save(place)

    def _is_a_place(self, plane: Plane) -> bool:
        """Not a sink's basin, a microwave's top, or the floor of an open drawer."""
        box = plane.box
        if area_m2(box) < (SMALLEST_IN_USE_M2 if plane.bears else SMALLEST_M2):
            return False
        for other in self._parts.places.around(box.center):
            if other.box is None or other.kind == "room" or share_within(box, other.box, 0.15) < 0.7:
                continue
            rise_m = box.top - other.box.top
            if other.kind == "container":
                if other.box.bottom - 0.05 < box.top < other.box.top + (-0.08 if other.found else 0.05):
                    return False
            elif abs(rise_m) < 0.15 or (-0.25 < rise_m < 0.5 and area_m2(other.box) > 2.5 * area_m2(box)):
                return False
        return NARROWEST_M <= box.size[1] < FLOOR_WIDE_M

    def _add(self, box: Box) -> None:
        parts, looks_like = self._parts, self._looks_like(box)
        place = parts.places.mention(editing.free_name(parts, looks_like, unheard_of=True))
        place.found, place.submap, place.surfels = True, self._submap.number, self._count(box)
        place.looks_like, place.naming_until, self._changed = looks_like, self._t + naming.PROVISIONAL_S, True
        parts.places.reshape(place, box)
        editing.rehome(parts, box)

    def _looks_like(self, box: Box) -> str:
        return naming.by_shape(box, self._surfels, self._eye_z)


def _feet(box: Box) -> list[Vec3]:
    """The middle of its underside; and for a microwave, which hides much of a top, points halfway to its sides."""
    (x, y, _), (length, width, _) = box.center, box.size
    steps = [(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)][: 5 if min(length, width) > WIDE_FOOT_M else 1]
    return [(x + i * length / 4, y + j * width / 4, box.bottom) for i, j in steps]


def _on(box: Box, points: Floats, margin_m: float) -> np.ndarray:
    return over(box, points, margin_m) & (points[:, 2] > box.bottom - 0.06) & (points[:, 2] < box.top + 0.08)


def _is_drawn(plane: Box, drawn: Box) -> bool:
    shares = share_within(plane, drawn, DRAWN_OFF_M), share_within(drawn, plane, DRAWN_OFF_M)
    return level_with(drawn, plane) and max(shares) > 0.5


def _is_same(place: KnownPlace, box: Box) -> bool:
    if place.box is None or not level_with(place.box, box, 0.07):
        return False
    return max(share_within(place.box, box), share_within(box, place.box)) > 0.4


def _one_piece(places: list[KnownPlace]) -> bool:
    """Two tables that are pushed together stay two, if each was detected or named."""
    return bool(places) and sum(bool(place.anchor or place.declared) for place in places) < 2
