"""The table of objects: looked up by name, label, place or position, at a cost that does not grow with the map."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.schema import NAMING_OBJECTS
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.track import Track

CELL_M = 1.0
CACHED = 20_000

_Index = tuple[str, bool, bool, str | None, int | None, int | None]


def _index(track: Track) -> _Index:
    x, y = (math.floor(v / CELL_M) for v in track.position[:2]) if track.position else (None, None)
    return track.label, track.confirmed, track.missing_at is not None, track.place, x, y


class TrackTable:
    """A write-back cache over the store. What the indexes need is written at once, and the rest at `flush`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[str, tuple[Track, _Index]] = {}
        self._dirty: dict[str, Track] = {}

    def get(self, name: str) -> Track | None:
        if cached := self._cache.get(name):
            return cached[0]
        for state, appearance in self._store.rows("SELECT state, appearance FROM things WHERE name = ?", name):
            track = codec.decode_track(state, appearance)
            self._cache[name] = track, _index(track)
            return track
        return None

    def _select(self, where: str, *values: object) -> list[Track]:
        return self._named(self._store.column(f"SELECT name FROM things WHERE {where}", *values))

    def _named(self, names: Iterable[str]) -> list[Track]:
        return [track for name in sorted(names) if (track := self.get(name))]

    def labelled(self, label: str, glimpses: bool = False) -> list[Track]:
        return self._select("label = ? AND confirmed >= ?", label, not glimpses)

    def kin(self, label: str, limit: int = 64) -> list[Track]:
        """Confirmed objects of a label: the missing ones first, then the newest, and no more than `limit`."""
        return self._select("label = ? AND confirmed = 1 ORDER BY missing DESC, rowid DESC LIMIT ?", label, limit)

    def at(self, place: str) -> list[Track]:
        return self._select("place = ?", place)

    def near(self, point: Vec3, radius_m: float) -> list[Track]:
        """Objects and glimpses whose centre is within a horizontal distance."""
        x0, x1, y0, y1 = (math.floor((v + d) / CELL_M) for v in point[:2] for d in (-radius_m, radius_m))
        columns = f"IN ({','.join(map(str, range(x0, x1 + 1)))})" if x1 - x0 < 64 else f"BETWEEN {x0} AND {x1}"
        boxed = self._select(f"cell_x {columns} AND cell_y BETWEEN ? AND ?", y0, y1)
        return [track for track in boxed if track.position and math.dist(track.position[:2], point[:2]) <= radius_m]

    def due(self, t: float, limit: int) -> list[Track]:
        self.flush()
        return self._select("due <= ? ORDER BY due LIMIT ?", t, limit)

    def tentative_since(self, before: float) -> list[Track]:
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

    def each(self, glimpses: bool = False) -> Iterator[Track]:
        for name in self._store.column("SELECT name FROM things WHERE confirmed >= ? ORDER BY name", not glimpses):
            self.trim()
            if track := self.get(name):
                yield track

    def recent(self, limit: int) -> list[Track]:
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

    def save(self, track: Track) -> None:
        cached, index = self._cache.get(track.name), _index(track)
        if cached is None or cached[1] != index:
            self._store.write(
                "INSERT INTO things VALUES (?, ?, ?, ?, ?, ?, ?, NULL, '', NULL) ON CONFLICT (name) DO UPDATE SET"
                " label = ?2, confirmed = ?3, missing = ?4, place = ?5, cell_x = ?6, cell_y = ?7",
                track.name,
                *index,
            )
            self._cache[track.name] = track, index
        self._dirty[track.name] = track

    def remove(self, track: Track, heir: str | None = None) -> None:
        """Drops an object. Its history, pictures and events pass to `heir`; with none, only the events stay."""
        self._cache.pop(track.name, None)
        self._dirty.pop(track.name, None)
        self._store.write("DELETE FROM things WHERE name = ?", track.name)
        for table in NAMING_OBJECTS:
            if heir or table == "events":
                self._store.write(f"UPDATE {table} SET object = ? WHERE object = ?", heir, track.name)
            else:
                self._store.write(f"DELETE FROM {table} WHERE object = ?", track.name)

    def hand_over(self, name: str, heir: str, since: float) -> None:
        """What was recorded of an object from a time on was of another."""
        for table in ("sightings", "events"):
            self._store.write(f"UPDATE {table} SET object = ? WHERE object = ? AND t >= ?", heir, name, since)
        later = "object = ? AND scene IN (SELECT id FROM scenes WHERE t >= ?)"
        for table in ("scene_objects", "caption_jobs"):
            self._store.write(f"UPDATE {table} SET object = ? WHERE {later}", heir, name, since)

    def flush(self) -> None:
        rows = [(track.due, *codec.encode_track(track), track.name) for track in self._dirty.values()]
        self._store.write_many("UPDATE things SET due = ?, state = ?, appearance = ? WHERE name = ?", rows)
        self._dirty.clear()

    def trim(self) -> None:
        """Bounds the cache. Call it only where no `Track` is held and yet to be saved."""
        if len(self._cache) > CACHED:
            self.flush()
            self._cache = dict(list(self._cache.items())[-CACHED // 2 :])
