"""The table of submaps, behind a write-back cache."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator

import numpy as np

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.submap import Submap

CELL_M = 8.0
CACHED = 32


class SubmapTable:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: dict[int, Submap] = {}
        self._dirty: dict[int, Submap] = {}

    def get(self, number: int | None) -> Submap | None:
        if number is None or number in self._cache:
            return self._cache.get(number or 0)
        sql = "SELECT layer, x, y, z, anchored_at, last_seen, fixes, surfels FROM submaps WHERE id = ?"
        for layer, x, y, z, anchored_at, last_seen, fixes, blob in self._store.rows(sql, number):
            surfels = np.frombuffer(blob, "<f2").reshape(-1, 6).astype(np.float32)
            self._cache[number] = Submap(number, layer, (x, y, z), anchored_at, last_seen, json.loads(fixes), surfels)
        return self._cache.get(number)

    def layer_of(self, number: int | None) -> int | None:
        layer: int | None = self._store.value("SELECT layer FROM submaps WHERE id = ?", number)
        return layer

    def near(self, point: Vec3, radius_m: float) -> list[Submap]:
        x0, x1 = (math.floor((point[0] + d) / CELL_M) for d in (-radius_m, radius_m))
        sql = "SELECT id, x, y, z FROM submaps WHERE cell_x = ? AND y BETWEEN ? AND ?"
        rows = [
            row for x in range(x0, x1 + 1) for row in self._store.rows(sql, x, point[1] - radius_m, point[1] + radius_m)
        ]
        return [submap for row in rows if math.dist(row[1:], point) <= radius_m and (submap := self.get(row[0]))]

    def each(self) -> Iterator[Submap]:
        for number in self._store.column("SELECT id FROM submaps"):
            self.trim()
            if submap := self.get(number):
                yield submap

    def add(self, layer: int, origin: Vec3, t: float) -> Submap:
        sql = "INSERT INTO submaps VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '[]', x'')"
        number = self._store.write(sql, layer, math.floor(origin[0] / CELL_M), *origin, t, t).lastrowid
        assert number is not None
        self._cache[number] = Submap(number, layer, vec3(origin), t, t)
        return self._cache[number]

    def save(self, submap: Submap, moved: bool = False) -> None:
        self._cache[submap.number] = self._dirty[submap.number] = submap
        if moved:
            self.flush()

    def prune(self, before: float) -> None:
        self.flush()
        self._store.write("DELETE FROM submaps WHERE last_seen < ?", before)
        self._cache.clear()

    def flush(self) -> None:
        self._store.write_many(
            "UPDATE submaps SET cell_x = ?, x = ?, y = ?, z = ?, anchored_at = ?, last_seen = ?, fixes = ?, surfels = ?"
            " WHERE id = ?",
            [
                (
                    math.floor(s.origin[0] / CELL_M),
                    *s.origin,
                    s.anchored_at,
                    s.last_seen,
                    codec.encode(s.fixes),
                    s.surfels.astype("<f2").tobytes(),
                    s.number,
                )
                for s in self._dirty.values()
            ],
        )
        self._dirty.clear()

    def trim(self) -> None:
        """Bounds the cache. Call it only where no `Submap` is held."""
        if len(self._cache) > CACHED:
            self.flush()
            self._cache = dict(list(self._cache.items())[-CACHED // 2 :])
