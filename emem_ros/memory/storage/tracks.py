"""The table of objects: looked up by name, label, place or position, at a cost that does not grow with the map."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.schema import NAMING_OBJECTS
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.track import Track

CELL_M = 1.0
CACHED = 20_000

_Index = tuple[str, bool, bool, str | None, int | None, int | None, str | None, str | None]


def _index(track: Track) -> _Index:
    x, y = (math.floor(v / CELL_M) for v in track.position[:2]) if track.position else (None, None)
    color = None if track.background else track.color
    return track.label, track.listed, track.missing_at is not None, track.place, x, y, color, track.caption


class TrackTable:
    """A write-back cache over the store. What the indexes need is written at once, and the rest at `flush`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[str, tuple[Track, _Index]] = {}
        self._dirty: dict[str, Track] = {}
        self._aliases: dict[str, str] = store.get("aliases", {})  # from a name's key to the object
        self._pinned: list[str] = store.get("pinned", [])  # the objects that a person has edited

    def get(self, name: str) -> Track | None:
        """Also by a name that it had before a person's edit."""
        return self._read(name) or (self.called(name) if self._aliases else None)

    def _read(self, name: str) -> Track | None:
        if cached := self._cache.get(name):
            return cached[0]
        for state, appearance in self._store.rows("SELECT state, appearance FROM things WHERE name = ?", name):
            track = codec.decode_track(state, appearance)
            self._cache[name] = track, _index(track)
            return track
        return None

    def called(self, name: str) -> Track | None:
        """By a name that a person gave or replaced, in any letter case."""
        found = self._aliases.get(name_key(name))
        return self._read(found) if found else None

    def aliases(self) -> list[str]:
        return list(self._aliases)

    def aliases_of(self, track: Track) -> list[str]:
        return [alias for alias, name in self._aliases.items() if name == track.name]

    def set_aliases(self, track: Track, aliases: Iterable[str]) -> None:
        others = {alias: name for alias, name in self._aliases.items() if name != track.name}
        self._aliases = others | dict.fromkeys(map(name_key, aliases), track.name)
        self._store.set("aliases", self._aliases)

    def pin(self, track: Track) -> None:
        self.save(track)
        if track.name not in self._pinned:
            self._pinned.append(track.name)
            self._store.set("pinned", self._pinned)

    def is_pinned(self, track: Track) -> bool:
        return track.name in self._pinned

    def pinned(self, label: str) -> list[Track]:
        """Those that a detector may call so."""
        return [track for track in self._named(self._pinned) if track.goes_by(label) or label in track.label_votes]

    def _select(self, where: str, *values: object) -> list[Track]:
        return self._named(self._store.column(f"SELECT name FROM things WHERE {where}", *values))

    def _named(self, names: Iterable[str]) -> list[Track]:
        return [track for name in sorted(names) if (track := self.get(name))]

    def labelled(self, label: str, glimpses: bool = False) -> list[Track]:
        return self._select("label = ? AND confirmed >= ?", label, not glimpses)

    def kin(self, label: str, limit: int = 64) -> list[Track]:
        """Confirmed objects of a label: the missing ones first, then the newest, and no more than `limit`."""
        found = self._select("label = ? AND confirmed = 1 ORDER BY missing DESC, rowid DESC LIMIT ?", label, limit)
        return found + [t for t in self.pinned(label) if t.listed and t.label != label and t.goes_by(label)]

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
        return self._select("confirmed = 0 AND last_seen < ?", before)

    def count(self, label: str | None = None, up_to: int = -1) -> int:
        """Of confirmed objects. It costs as much as it counts."""
        which, values = ("", ()) if label is None else ("AND label = ?", (label,))
        sql = f"SELECT count(*) FROM (SELECT 1 FROM things WHERE confirmed {which} LIMIT ?)"
        return int(self._store.value(sql, *values, up_to))

    def longest_unseen(self, label: str, doubted: bool, limit: int) -> Iterator[Track]:
        """Of those that something speaks against, or else of the others. Each is read only when it is asked for."""
        return filter(None, map(self.get, self._by_age(label, doubted, "ASC", limit)))

    def last_seen(self, label: str, limit: int) -> list[Track]:
        """Those that nothing speaks against come first."""
        names = self._by_age(label, False, "DESC", limit)
        return self._named([*names, *self._by_age(label, True, "DESC", limit - len(names))])

    def _by_age(self, label: str, doubted: bool, order: str, limit: int) -> list[str]:
        self.flush()
        sql = (
            f"SELECT name FROM things WHERE confirmed AND label = ? AND doubted = ? ORDER BY last_seen {order} LIMIT ?"
        )
        return self._store.column(sql, label, doubted, limit)

    def captioned(self) -> list[Track]:
        return self._select("caption NOTNULL")

    def mentioning(self, words: Sequence[str], labels: Sequence[str], limit: int) -> list[Track]:
        """Those with the most of some words in their caption and colour. Having one of `labels` counts as one more."""
        if not words:
            return []
        hits = " + ".join(["(instr(lower(coalesce(caption, '') || ' ' || coalesce(color, '')), ?) > 0)"] * len(words))
        return self._select(
            f"rowid IN (SELECT id FROM (SELECT rowid AS id, label, {hits} AS hits FROM things"
            " INDEXED BY things_by_words WHERE caption NOTNULL OR color NOTNULL) WHERE hits"
            " ORDER BY hits + (label IN (SELECT value FROM json_each(?))) DESC, id DESC LIMIT ?)",
            *(*words, codec.encode(labels), limit),
        )

    def labels(self) -> list[str]:
        """One look-up in the index for each."""
        labels: list[str] = []
        while label := self._store.value("SELECT min(label) FROM things WHERE label > ?", labels[-1] if labels else ""):
            labels.append(label)
        return labels

    def each(self, glimpses: bool = False) -> Iterator[Track]:
        for name in self._store.column("SELECT name FROM things WHERE confirmed >= ? ORDER BY name", not glimpses):
            self.trim()
            if track := self.get(name):
                yield track

    def recent(self, limit: int) -> list[Track]:
        """The objects of the newest rows of history, filled up with the newest objects."""
        newest = (
            "SELECT object FROM sightings CROSS JOIN things ON name = object WHERE confirmed ORDER BY id DESC LIMIT ?"
        )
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
                "INSERT INTO things VALUES (?, ?, ?, ?, ?, ?, ?, NULL, '', NULL, ?, ?, NULL, NULL)"
                " ON CONFLICT (name) DO UPDATE SET label = ?2, confirmed = ?3, missing = ?4, place = ?5, cell_x = ?6,"
                " cell_y = ?7, color = ?8, caption = ?9",
                track.name,
                *index,
            )
        self._cache[track.name] = track, index
        self._dirty[track.name] = track

    def remove(self, track: Track, heir: str | None = None) -> None:
        """Drops an object. Its history, pictures and events pass to `heir`; with none, only the events stay."""
        if aliases := self.aliases_of(track):
            self._aliases = {alias: name for alias, name in self._aliases.items() if name != track.name}
            self._aliases |= dict.fromkeys(aliases, heir) if heir else {}
            self._store.set("aliases", self._aliases)
        if track.name in self._pinned:
            self._pinned = [heir or name if name == track.name else name for name in self._pinned]
            self._pinned = [name for name in dict.fromkeys(self._pinned) if name != track.name]
            self._store.set("pinned", self._pinned)
        self._cache.pop(track.name, None)
        self._dirty.pop(track.name, None)
        self._store.write("DELETE FROM things WHERE name = ?", track.name)
        for table in NAMING_OBJECTS:
            if heir or table == "events":
                self._store.write(f"UPDATE {table} SET object = ? WHERE object = ?", heir, track.name)
            else:
                self._store.write(f"DELETE FROM {table} WHERE object = ?", track.name)

    def rename(self, track: Track, name: str) -> None:
        """The old name still finds it."""
        old = track.name
        self.remove(track, heir=name)
        track.name = name
        self.save(track)
        self.set_aliases(track, [*self.aliases_of(track), old, name])

    def rows_of(self, track: Track) -> dict[str, list[int]]:
        """Its rows in the other tables, so that they can be given back after a merge."""
        return {
            table: self._store.column(f"SELECT {key} FROM {table} WHERE object = ?", track.name)
            for table, key in NAMING_OBJECTS.items()
        }

    def give_back(self, rows: dict[str, list[int]], name: str, heir: str) -> None:
        for table, keys in rows.items():
            which = f"object = ? AND {NAMING_OBJECTS[table]} IN (SELECT value FROM json_each(?))"
            self._store.write(f"UPDATE {table} SET object = ? WHERE {which}", heir, name, codec.encode(keys))

    def hand_over(self, name: str, heir: str, since: float) -> None:
        """What was recorded of an object from a time on was of another."""
        for table in ("sightings", "events", "crops"):
            self._store.write(f"UPDATE {table} SET object = ? WHERE object = ? AND t >= ?", heir, name, since)
        later = "object = ? AND scene IN (SELECT id FROM scenes WHERE t >= ?)"
        for table in ("scene_objects", "caption_jobs"):
            self._store.write(f"UPDATE {table} SET object = ? WHERE {later}", heir, name, since)

    def flush(self) -> None:
        rows = [
            (t.due, t.missing_at is not None or t.doubt is not None, t.last_seen, *codec.encode_track(t), t.name)
            for t in self._dirty.values()
        ]
        sql = "UPDATE things SET due = ?, doubted = ?, last_seen = ?, state = ?, appearance = ? WHERE name = ?"
        self._store.write_many(sql, rows)
        self._dirty.clear()

    def trim(self) -> None:
        """Bounds the cache. Call it only where no `Track` is held and yet to be saved."""
        if len(self._cache) > CACHED:
            self.flush()
            self._cache = dict(list(self._cache.items())[-CACHED // 2 :])
