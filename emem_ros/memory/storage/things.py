"""The table of objects: looked up by name, label, place or position, at a cost that does not grow with the map."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.schema import NAMING_OBJECTS
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.thing import Thing

CELL_M = 1.0
CACHED = 20_000

_Index = tuple[str, bool, bool, str | None, int | None, int | None]


def _index(thing: Thing) -> _Index:
    x, y = (math.floor(v / CELL_M) for v in thing.position[:2]) if thing.position else (None, None)
    return thing.label, thing.confirmed, thing.missing_at is not None, thing.place, x, y


class Things:
    """A write-back cache over the store. What the indexes need is written at once, and the rest at `flush`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[str, tuple[Thing, _Index]] = {}
        self._dirty: dict[str, Thing] = {}

    def get(self, name: str) -> Thing | None:
        if cached := self._cache.get(name):
            return cached[0]
        for state, appearance in self._store.rows("SELECT state, appearance FROM things WHERE name = ?", name):
            thing = codec.decode_thing(state, appearance)
            self._cache[name] = thing, _index(thing)
            return thing
        return None

    def _select(self, where: str, *values: object) -> list[Thing]:
        return self._named(self._store.column(f"SELECT name FROM things WHERE {where}", *values))

    def _named(self, names: Iterable[str]) -> list[Thing]:
        return [thing for name in sorted(names) if (thing := self.get(name))]

    def labelled(self, label: str, glimpses: bool = False) -> list[Thing]:
        return self._select("label = ? AND confirmed >= ?", label, not glimpses)

    def kin(self, label: str, limit: int = 64) -> list[Thing]:
        """Confirmed objects of a label: the missing ones first, then the newest, and no more than `limit`."""
        return self._select("label = ? AND confirmed = 1 ORDER BY missing DESC, rowid DESC LIMIT ?", label, limit)

    def at(self, place: str) -> list[Thing]:
        return self._select("place = ?", place)

    def near(self, point: Vec3, radius_m: float) -> list[Thing]:
        """Objects and glimpses whose centre is within a horizontal distance."""
        x0, x1, y0, y1 = (math.floor((v + d) / CELL_M) for v in point[:2] for d in (-radius_m, radius_m))
        columns = f"IN ({','.join(map(str, range(x0, x1 + 1)))})" if x1 - x0 < 64 else f"BETWEEN {x0} AND {x1}"
        boxed = self._select(f"cell_x {columns} AND cell_y BETWEEN ? AND ?", y0, y1)
        return [thing for thing in boxed if thing.position and math.dist(thing.position[:2], point[:2]) <= radius_m]

    def due(self, t: float, limit: int) -> list[Thing]:
        self.flush()
        return self._select("due <= ? ORDER BY due LIMIT ?", t, limit)

    def tentative_since(self, before: float) -> list[Thing]:
        """Glimpses that were last seen before a time."""
        self.flush()
        return self._select("confirmed = 0 AND json_extract(state, '$.last_seen') < ?", before)

    def count(self) -> int:
        return int(self._store.value("SELECT count(*) FROM things WHERE confirmed"))

    def captions(self) -> list[tuple[str, str]]:
        """The name and caption of each that has one."""
        self.flush()
        sql = """SELECT name, json_extract(state, '$.caption') FROM things WHERE instr(state, '"caption":')"""
        return [(name, caption) for name, caption in self._store.rows(sql) if caption]

    def labels(self) -> list[str]:
        return self._store.column("SELECT DISTINCT label FROM things")

    def each(self, glimpses: bool = False) -> Iterator[Thing]:
        for name in self._store.column("SELECT name FROM things WHERE confirmed >= ? ORDER BY name", not glimpses):
            self.trim()
            if thing := self.get(name):
                yield thing

    def recent(self, limit: int) -> list[Thing]:
        """The objects of the newest rows of history, filled up with the newest objects."""
        newest = "SELECT object FROM sightings ORDER BY id DESC LIMIT ?"
        names = self._store.column(newest, 10 * limit)
        names += self._store.column("SELECT name FROM things WHERE confirmed ORDER BY rowid DESC LIMIT ?", limit)
        return self._named(list(dict.fromkeys(names))[:limit])

    def new_name(self, stem: str) -> str:
        """The next free `stem-N`. A name is never given twice, even after its object is forgotten."""
        number = self._store.get(f"count/{stem}", 0) + 1
        while self.get(f"{stem}-{number}"):
            number += 1
        self._store.set(f"count/{stem}", number)
        return f"{stem}-{number}"

    def save(self, thing: Thing) -> None:
        cached, index = self._cache.get(thing.name), _index(thing)
        if cached is None or cached[1] != index:
            self._store.write(
                "INSERT INTO things VALUES (?, ?, ?, ?, ?, ?, ?, NULL, '', NULL) ON CONFLICT (name) DO UPDATE SET"
                " label = ?2, confirmed = ?3, missing = ?4, place = ?5, cell_x = ?6, cell_y = ?7",
                thing.name,
                *index,
            )
            self._cache[thing.name] = thing, index
        self._dirty[thing.name] = thing

    def remove(self, thing: Thing, heir: str | None = None) -> None:
        """Drops an object. Its history, pictures and events pass to `heir`; with none, only the events stay."""
        self._cache.pop(thing.name, None)
        self._dirty.pop(thing.name, None)
        self._store.write("DELETE FROM things WHERE name = ?", thing.name)
        for table in NAMING_OBJECTS:
            if heir or table == "events":
                self._store.write(f"UPDATE {table} SET object = ? WHERE object = ?", heir, thing.name)
            else:
                self._store.write(f"DELETE FROM {table} WHERE object = ?", thing.name)

    def flush(self) -> None:
        rows = [(thing.due, *codec.encode_thing(thing), thing.name) for thing in self._dirty.values()]
        self._store.write_many("UPDATE things SET due = ?, state = ?, appearance = ? WHERE name = ?", rows)
        self._dirty.clear()

    def trim(self) -> None:
        """Bounds the cache. Call it only where no `Thing` is held and yet to be saved."""
        if len(self._cache) > CACHED:
            self.flush()
            self._cache = dict(list(self._cache.items())[-CACHED // 2 :])
