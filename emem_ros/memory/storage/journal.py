"""The tables of changes and of notices. A row keeps the names that its object and places had at the time."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from emem_ros.memory.storage import codec
from emem_ros.memory.storage.store import Store
from emem_ros.model.answers import Change, Notice
from emem_ros.model.records import Watch

_CHANGE = "t, kind, object, label, place, position, from_place, from_position"


class JournalTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, change: Change) -> int | None:
        values = (codec.encode(value) if isinstance(value, tuple) else value for value in astuple(change))
        return self._store.write("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *values).lastrowid

    def between(self, after: float, by: float) -> list[Change]:
        rows = self._store.rows(f"SELECT {_CHANGE} FROM journal WHERE t > ? AND t <= ? ORDER BY t, id", after, by)
        return list(map(_change, rows))

    def last_of(self, name: str) -> Change | None:
        sql = f"SELECT {_CHANGE} FROM journal WHERE object = ? AND kind != 'turned' ORDER BY t DESC, id DESC LIMIT 1"
        return next(map(_change, self._store.rows(sql, name)), None)

    def erase(self, names: Sequence[str]) -> None:
        self._store.write_many("DELETE FROM journal WHERE object = ?", [(name,) for name in names])

    def prune(self, before: float) -> None:
        self._store.write("DELETE FROM journal WHERE t < ?", before)

    def add_notice(self, row: int | None, watch: Watch, sentence: str) -> None:
        self._store.write("INSERT INTO notices VALUES (NULL, ?, ?, ?)", row, codec.encode(astuple(watch)), sentence)

    def notices(self, after: int) -> list[Notice]:
        rows = self._store.rows(
            f"SELECT notices.id, watch, sentence, {_CHANGE} FROM notices JOIN journal ON journal.id = change"
            " WHERE notices.id > ? ORDER BY notices.id",
            after,
        )
        return [Notice(row[0], Watch(*json.loads(row[1])), _change(row[3:]), row[2]) for row in rows]

    def watches(self) -> list[Watch]:
        return [Watch(*row) for row in self._store.rows("SELECT event, subject, place, id FROM watches ORDER BY id")]

    def add_watch(self, watch: Watch) -> None:
        self._store.write("INSERT INTO watches VALUES (NULL, ?, ?, ?)", watch.when, watch.subject, watch.place)

    def remove_watch(self, id: int) -> None:
        self._store.write("DELETE FROM watches WHERE id = ?", id)


def _change(row: Sequence[Any]) -> Change:
    t, kind, name, label, place, position, from_place, from_position = row
    to, left = (text and tuple(json.loads(text)) for text in (position, from_position))
    return Change(t, kind, name, label, place, to, from_place, left)
