"""Named places, and which of them a position is at."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage.places import PlaceTable
from emem_ros.memory.tracking.observation import moved_box
from emem_ros.model.records import Place, is_gripper

ABOVE_M = 0.35  # how far over a surface a thing's centre can be
EDGE_M, SUNK_M = 0.05, 0.15
DECLARED_EDGE_M = 0.15  # a box that a person gave is not registered, so it is off by a localiser's error
BY_THE_WALL_M = 0.6  # a map's room may end at the front of the furniture along its wall
SPOT_M = 0.5  # the grain of sites at no known place
_CELL_M = 4.0
_WIDE_M = 60.0  # a place that is larger is looked at for every position, rather than filed under each cell


class Places:
    def __init__(self, table: PlaceTable) -> None:
        self._table = table
        self._places = {place.key: place for place in table.all()}
        self._dirty: dict[str, KnownPlace] = {}
        self._cells: dict[tuple[int, int] | None, list[KnownPlace]] | None = None
        self._site_grid = table.site_grid()
        self._renamed = table.renamed()
        self._removed = table.removed()
        self.surveyed: object = None  # the surfels in which places were last looked for

    def __iter__(self) -> Iterator[KnownPlace]:
        return iter(list(self._places.values()))

    def get(self, key: str | None) -> KnownPlace | None:
        return (self._places.get(key) or self._places.get(self._renamed.get(key, ""))) if key else None

    def spell(self, key: str | None) -> str | None:
        return place.name if (place := self.get(key)) else key

    def mention(self, name: str) -> KnownPlace:
        """The place of that name, which exists from now on."""
        key = name_key(name)
        if (place := self.get(key)) is None:
            self.save(place := KnownPlace(key, name.strip()))
        return place

    def declare(self, given: Place) -> KnownPlace:
        if self._renamed.pop(name_key(given.name), None):
            self._table.set_renamed(self._renamed)
        place = self.mention(given.name)
        place.kind, place.declared, place.found = given.kind, True, False
        if given.room:
            room = self.mention(given.room)
            if not room.declared:
                room.kind = "room"
                self.save(room)
            place.room = room.key
        self.reshape(place, given.box or place.box)
        return place

    def reshape(self, place: KnownPlace, box: Box | None) -> None:
        place.box, self._cells = box, None
        self.save(place)

    def save(self, place: KnownPlace) -> None:
        self._places[place.key] = self._dirty[place.key] = place

    def removed(self, kind: str) -> list[Box]:
        """Where a person has said that there is no such place."""
        return [box for each, box in self._removed if each == kind]

    def remove(self, place: KnownPlace, for_good: bool = False) -> None:
        if for_good and place.box:
            self._removed.append((place.kind, place.box))
            self._table.set_removed(self._removed)
        del self._places[place.key]
        self._dirty.pop(place.key, None)
        self._cells = None
        self._table.delete(place.key)

    def rename(self, old: KnownPlace, new: KnownPlace) -> None:
        """What was learned under the old name is still filed under it, so it stays as a second name."""
        self.remove(old)
        renamed = {former: new.key if key == old.key else key for former, key in self._renamed.items()}
        self._renamed = {former: key for former, key in renamed.items() if former != new.key} | {old.key: new.key}
        self._table.set_renamed(self._renamed)

    def forget_name(self, former: str) -> None:
        self._renamed.pop(former, None)
        self._table.set_renamed(self._renamed)

    def bring_back(self, place: KnownPlace) -> None:
        self._removed = [(kind, box) for kind, box in self._removed if box != place.box]
        self._table.set_removed(self._removed)
        self.reshape(place, place.box)

    def flush(self) -> None:
        self._table.write(self._dirty.values())
        self._dirty.clear()

    def around(self, point: Vec3, radius_m: float = 0.0) -> list[KnownPlace]:
        """The places with a box that may come within a distance of a point."""
        if self._cells is None:
            self._cells = defaultdict(list)
            for place in self._places.values():
                if place.box:
                    reach = math.hypot(*place.box.size[:2]) / 2 + EDGE_M
                    for cell in _cells(place.box.center, reach) if reach < _WIDE_M else [None]:
                        self._cells[cell].append(place)
        found = {place.key: place for cell in (*_cells(point, radius_m), None) for place in self._cells.get(cell, ())}
        return list(found.values())

    def at(self, position: Vec3, but: str | None = None, height_m: float = 0.0) -> KnownPlace | None:
        """The innermost place of a position. `but` is the object in question, which does not stand on itself."""
        ranked = []
        for place in self.around(position):
            box, edge_m = place.box, DECLARED_EDGE_M if place.declared and place.kind != "room" else EDGE_M
            if box is None or (but and place.anchor == but) or box.distance_xy(position) > edge_m:
                continue
            over = position[2] - box.top
            if place.kind == "room":
                if place.mapped or not place.found:
                    ranked.append((3, _outside_m(box, position), math.prod(box.size[:2]), place.key))
            elif box.bottom - 0.02 <= position[2] and over <= max(ABOVE_M, height_m / 2 + 0.1):
                inside = place.kind == "container" and box.contains(position)
                rank = 0 if inside else 2 if place.kind == "container" else 1
                if place.found and rank == 1 and over - height_m / 2 < -SUNK_M:  # a couch is not on its own seat
                    continue
                if inside and place.found and self._is_built_in(box, position):
                    continue
                if rank < 2 or not place.found:  # what stands on a fridge is not in it
                    ranked.append((rank, box.distance_xy(position) + max(0.0, over), math.prod(box.size), place.key))
        return self._places[min(ranked)[-1]] if ranked else None

    def _is_built_in(self, container: Box, position: Vec3) -> bool:
        """A top runs through it, as a counter does through the box of an oven, and the position is on that top."""
        tops = (place.box for place in self.around(position) if place.kind == "surface" and place.box)
        return any(
            container.bottom + 0.1 < top.top < position[2] + 0.1 and not top.distance_xy(position) for top in tops
        )

    def enclosing(self, key: str | None, position: Vec3 | None = None) -> list[KnownPlace]:
        """A place, whatever carries it, and last its room."""
        chain: list[KnownPlace] = []
        while (place := self.get(key)) and place not in chain:
            chain.append(place)
            key = place.parent or place.room
        if not chain or (chain[-1].kind != "room" and not is_gripper(chain[-1].key)):
            middle = next((place.box.center for place in chain if place.box), None)
            # A thing at the back of a counter is nearly in the next room.
            for point in (middle, position) if chain and chain[0].found else (position or middle,):
                if point and (room := self.room_at(point)):
                    return [*chain, room]
        return chain

    def room_at(self, point: Vec3) -> KnownPlace | None:
        """Of a map's rooms the smallest, as the box of one that turns a corner takes in its neighbour."""
        rooms = [
            (
                (room.found, room.found and not room.mapped, _outside_m(room.box, point)),
                math.prod(room.box.size[:2]) if room.mapped else math.dist(room.box.center[:2], point[:2]),
                room.key,
            )
            for room in self.around(point, BY_THE_WALL_M)
            if room.kind == "room" and room.box and room.box.distance_xy(point) <= BY_THE_WALL_M * room.mapped
        ]
        return self._places[min(rooms)[-1]] if rooms else None

    def room_of(self, key: str | None, position: Vec3 | None = None) -> KnownPlace | None:
        return next((place for place in self.enclosing(key, position) if place.kind == "room"), None)

    def within(self, outer: KnownPlace) -> list[KnownPlace]:
        """A place and all that it includes: a room's furniture, or a box on a shelf."""
        possible = (place for place in self if place is outer or place.parent or place.room or outer.kind == "room")
        return [place for place in possible if outer in self.enclosing(place.key)]

    def site_at(self, place: KnownPlace | None, position: Vec3 | None) -> str:
        """A surface or container is one site. Anywhere else, where the position is known, a site is a small cube."""
        if position is None or (place and place.kind != "room"):
            return site_of(place) if place else "@"
        local = position if self._site_grid is None else self._site_grid.unapply(position)
        return "@" + ",".join(str(math.floor(value / SPOT_M)) for value in local)

    def middle_of(self, site: str) -> Vec3 | None:
        """The middle of a site that is at no place."""
        if not site[1:]:
            return None
        local = vec3((int(cell) + 0.5) * SPOT_M for cell in site[1:].split(","))
        return local if self._site_grid is None else vec3(self._site_grid.apply(local))

    def reanchor_sites(self, old_in_new: Pose) -> None:
        """What was learned is filed under the cubes of the first map, so these go along."""
        grid = self._site_grid = old_in_new @ (self._site_grid or Pose())
        self._table.set_site_grid(grid)
        self._removed = [(kind, moved_box(box, old_in_new)) for kind, box in self._removed]
        self._table.set_removed(self._removed)

    def public(self, place: KnownPlace) -> Place:
        room = None if place.kind == "room" else self.room_of(place.key)
        return Place(place.name, place.kind, place.box, room.name if room else None)


def site_of(place: KnownPlace) -> str:
    return f" {place.key}" if place.key.startswith("@") else place.key  # no key starts with a space


def place_of(site: str) -> str | None:
    """The key of the place that a site stands for, if it does."""
    return None if site.startswith("@") else site.removeprefix(" ")


def level_with(box: Box, plane: Box, within_m: float = 0.12) -> bool:
    return box.bottom - within_m <= plane.top <= box.top + within_m


def _outside_m(room: Box, point: Vec3) -> float:
    """Rooms are often drawn flat, so height only chooses between storeys."""
    return room.distance_xy(point) + max(0.0, point[2] - room.top) + 10 * max(0.0, room.bottom - point[2])


def _cells(point: Vec3, radius_m: float) -> list[tuple[int, int]]:
    x0, x1, y0, y1 = (math.floor((v + d) / _CELL_M) for v in point[:2] for d in (-radius_m, radius_m))
    return [(x, y) for x in range(x0, x1 + 1) for y in range(y0, y1 + 1)]
