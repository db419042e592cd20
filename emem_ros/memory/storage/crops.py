"""The table of crops: small pictures of objects, and of examples that teach a name, each with its vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.storage.store import Store

KEPT = 4  # of each object, and of each name


class Crop(NamedTuple):
    id: int
    owner: str  # an object, or an example's name
    t: float
    vector: Floats | None  # None while it waits for the model
    colors: Floats


class Waiting(NamedTuple):
    id: int
    object: str | None
    name: str | None
    jpeg: bytes


class CropTable:
    """A row has an `object` or a `name`. A name's rows that are `unlike` are of things known not to be that one."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, object: str, t: float, jpeg: bytes, colors: Floats, thumbnail: bytes) -> None:
        sql = "INSERT INTO crops (object, t, colors, thumbnail, jpeg) VALUES (?, ?, ?, ?, ?)"
        self._store.write(sql, object, t, _encode(colors), thumbnail, jpeg)
        newest = "SELECT id FROM crops WHERE object = ?1 ORDER BY t DESC LIMIT ?2"
        self._store.write(f"DELETE FROM crops WHERE object = ?1 AND id NOT IN ({newest})", object, KEPT)

    def thumbnails(self, object: str) -> list[tuple[int, float, bytes]]:
        """The id, time and thumbnail of each, the newest first."""
        sql = "SELECT id, t, thumbnail FROM crops WHERE object = ? ORDER BY t DESC"
        return self._store.rows(sql, object)

    def renew(self, crop: int, t: float) -> None:
        """The object still looks like this."""
        self._store.write("UPDATE crops SET t = ? WHERE id = ?", t, crop)

    def add_example(self, name: str, t: float, jpeg: bytes, colors: Floats) -> None:
        sql = "INSERT INTO crops (name, t, colors, jpeg) VALUES (?, ?, ?, ?)"
        self._store.write(sql, name, t, _encode(colors), jpeg)
        newest = "SELECT DISTINCT t FROM crops WHERE name = ?1 AND NOT unlike ORDER BY t DESC LIMIT ?2"
        self._store.write(f"DELETE FROM crops WHERE name = ?1 AND t NOT IN ({newest})", name, KEPT)

    def set_look_alikes(self, name: str, t: float, crops: Sequence[int]) -> None:
        """Copies objects' crops, less their pictures."""
        self._store.write("DELETE FROM crops WHERE name = ? AND unlike AND t = ?", name, t)
        sql = "INSERT INTO crops (name, t, unlike, colors, model, vector) SELECT ?, ?, 1, colors, model, vector"
        self._store.write_many(f"{sql} FROM crops WHERE id = ?", [(name, t, crop) for crop in crops])

    def any(self) -> bool:
        return self._store.value("SELECT 1 FROM crops") is not None

    def model(self) -> str:
        """The last that gave vectors."""
        return str(self._store.get("crop_model", ""))

    def names(self) -> list[str]:
        return self._store.column("SELECT DISTINCT name FROM crops WHERE name NOTNULL")

    def forget_name(self, name: str) -> None:
        self._store.write("DELETE FROM crops WHERE name = ?", name)

    def of_objects(self, model: str, most: int) -> list[Crop]:
        """The newest ones, oldest first, as all of these give them."""
        return self._select(model, "object", "name ISNULL", most)

    def examples(self, model: str) -> list[Crop]:
        return self._select(model, "name", "name NOTNULL AND NOT unlike", -1)

    def look_alikes(self, model: str, name: str) -> list[Crop]:
        return self._select(model, "name", "name = ?3 AND unlike AND model = ?1", -1, name)

    def _select(self, model: str, owner: str, where: str, most: int, *values: object) -> list[Crop]:
        sql = f"SELECT id, {owner}, t, CASE model WHEN ?1 THEN vector END, colors FROM crops WHERE {where}"
        rows = self._store.rows(f"{sql} ORDER BY t DESC LIMIT ?2", model, most, *values)
        return [Crop(n, of, t, vector and _decode(vector), _decode(hues)) for n, of, t, vector, hues in rows[::-1]]

    def waiting(self, model: str, limit: int) -> list[Waiting]:
        """The newest first."""
        which = "(model ISNULL OR model < ?1 OR model > ?1) AND jpeg NOTNULL"
        sql = f"SELECT id, object, name, jpeg FROM crops WHERE {which} ORDER BY t DESC, id DESC LIMIT ?2"
        return [Waiting(*row) for row in self._store.rows(sql, model, limit)]

    def set_vectors(self, crops: Sequence[int], model: str, vectors: Floats) -> None:
        self._store.set("crop_model", model)
        rows = [(model, _encode(vector), crop) for crop, vector in zip(crops, vectors, strict=True)]
        self._store.write_many("UPDATE crops SET model = ?, vector = ? WHERE id = ?", rows)

    def drop_pictures(self, before: float) -> None:
        """Vectors stay, and so do examples, which a person chose to give."""
        self._store.write("DELETE FROM crops WHERE name ISNULL AND t < ? AND vector ISNULL", before)
        self._store.write("UPDATE crops SET jpeg = NULL, thumbnail = x'' WHERE name ISNULL AND t < ?", before)


def _encode(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def _decode(data: bytes) -> Floats:
    return np.frombuffer(data, "<f2").astype(np.float32)
