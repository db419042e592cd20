"""Provenance: every sighting of an object, and everything that contradicted one."""

from __future__ import annotations

import math
from typing import NamedTuple

from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import SightingKind

LOCATING = ("seen", "told", "handled", "carried")
_LENGTHEN = """
UPDATE sightings SET until = ?1, count = count + 1, x = ?2, y = ?3, z = ?4
WHERE id = (SELECT id FROM sightings WHERE object = ?6 AND id >= ?5 AND source = ?7 ORDER BY t DESC LIMIT 1)
    AND kind = 'seen' AND ?1 - until BETWEEN 0 AND ?8
"""


class Row(NamedTuple):
    kind: SightingKind
    t: float
    until: float
    frames: int
    site: str
    place: str | None
    position: Vec3 | None
    source: str
    detail: str


class History:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, track: Track, kind: SightingKind, t: float, source: str, detail: str = "") -> int | None:
        """Adds a row at the object's present location."""
        return self.insert(track.name, Row(kind, t, t, 1, track.site, track.place, track.position, source, detail))

    def insert(self, name: str, row: Row) -> int | None:
        return self._store.write(
            "INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            name,
            *row[:6],
            *(row.position or (None, None, None)),
            row.source,
            row.detail,
        ).lastrowid

    def confirm(self, track: Track, t: float, source: str) -> None:
        """A frame's sighting: lengthens its source's open interval, or starts one."""
        values = t, *(track.position or (None, None, None)), track.row, track.name, source, VISIT_GAP_S
        if track.row is None or not self._store.write(_LENGTHEN, *values).rowcount:
            row = self.add(track, "seen", t, source)
            track.row = track.row or row

    def rows(self, name: str, by: float = math.inf, limit: int = -1) -> list[Row]:
        """The last `limit` rows that had begun by a time, oldest first, with intervals cut at that time."""
        found = self._store.rows(
            "SELECT kind, t, min(until, ?1), count, site, place, x, y, z, source, detail FROM sightings"
            " WHERE object = ?2 AND t <= ?1 ORDER BY t DESC, id DESC LIMIT ?3",
            by,
            name,
            limit,
        )
        return [Row._make((*row[:6], None if row[6] is None else row[6:9], *row[9:])) for row in reversed(found)]

    def located(self, name: str, by: float) -> Row | None:
        """The last word on where an object was by a time."""
        return next((row for row in reversed(self.rows(name, by, 20)) if row.kind in LOCATING), None)

    def last_row(self) -> int:
        return int(self._store.value("SELECT max(id) FROM sightings") or 0)

    def drop_word(self, name: str, after_row: int, t: float) -> None:
        sql = "DELETE FROM sightings WHERE object = ? AND id > ? AND t = ? AND source = 'a person'"
        self._store.write(sql, name, after_row, t)

    def prune(self, before: float) -> None:
        """Each object keeps the last word on where it was by then."""
        self._store.write(
            "DELETE FROM sightings WHERE until < ?1 AND t < (SELECT max(t) FROM sightings AS newer"
            " WHERE newer.object = sightings.object AND newer.t < ?1 AND kind IN ('seen', 'told', 'handled'))",
            before,
        )
        self._store.write("DELETE FROM inspections WHERE t < ?", before)

    def reanchor(self, old_in_new: Pose) -> None:
        cos, sin = math.cos(old_in_new.yaw), math.sin(old_in_new.yaw)
        moved = "x = ?1 * x - ?2 * y + ?3, y = ?2 * x + ?1 * y + ?4, z = z + ?5"
        self._store.write(f"UPDATE sightings SET {moved}", cos, sin, *old_in_new.position)

    def note_visitor(self, track: Track) -> None:
        if track.place:
            self._store.write("INSERT OR IGNORE INTO visitors VALUES (?, ?)", track.place, track.label)

    def rename_place(self, old: str, new: str) -> None:
        for table in ("sightings", "visitors", "inspections"):
            self._store.write(f"UPDATE OR REPLACE {table} SET place = ? WHERE place = ?", new, old)
        self._store.write("UPDATE corrections SET place = ? WHERE place = ?", new, old)
        self._store.write("UPDATE events SET target = ? WHERE target = ?", new, old)

    def labels_ever_at(self, place: str) -> list[str]:
        return self._store.column("SELECT label FROM visitors WHERE place = ?", place)

    def objects_seen_at(self, place: str) -> list[str]:
        return self._store.column("SELECT DISTINCT object FROM sightings WHERE place = ?", place)

    def note_inspection(self, places: list[str], t: float, source: str) -> None:
        self._store.write_many("INSERT OR IGNORE INTO inspections VALUES (?, ?, ?)", [(p, t, source) for p in places])

    def inspections(self) -> list[tuple[float, str, str]]:
        return self._store.rows("SELECT t, source, place FROM inspections ORDER BY t, source")

    def next_inspection(self, place: str, after: float) -> tuple[float, str] | None:
        found = self._store.rows("SELECT t, source FROM inspections WHERE place = ? AND t > ? LIMIT 1", place, after)
        return found[0] if found else None

    def last_inspection(self, place: str, by: float) -> float | None:
        t: float | None = self._store.value("SELECT max(t) FROM inspections WHERE place = ? AND t <= ?", place, by)
        return t
