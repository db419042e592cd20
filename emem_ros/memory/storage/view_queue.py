"""The file in which a robot's uplink keeps views. It is no part of a memory, but shares its lock and its errors."""

from __future__ import annotations

import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.lock import take_lock
from emem_ros.memory.storage.store import LOG_KEPT_BYTES, explained

_APPLICATION_ID = 0x454D4F42  # "EMOB"
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
PRAGMA journal_size_limit = {LOG_KEPT_BYTES}; PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE IF NOT EXISTS run (name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS views (
    number INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, is_frame INTEGER NOT NULL, boot TEXT NOT NULL,
    moment REAL NOT NULL, memory_t REAL, robot_t REAL NOT NULL, message BLOB NOT NULL);
"""


class Dating(NamedTuple):
    """When a view was taken, by three clocks."""

    boot: str  # the steady clock holds only until the computer starts again
    moment: float  # on that clock
    memory_t: float | None  # None if the memory had not yet told its time
    robot_t: float


class QueueEntry(NamedTuple):
    number: int
    source: str
    is_frame: bool
    moment: float
    size: int  # in bytes


class ViewQueue:
    """Each change is on disk when its call returns. With no path it is in RAM.

    `run` names the series of its numbers, which goes on across restarts for as long as views wait.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        with self._explained():
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = take_lock(path, None) if path else None
            self._db = sqlite3.connect(path or ":memory:")
            if (
                self._db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID
                and (self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])
            ):
                raise sqlite3.DatabaseError("it is a database of another kind")
            if (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(f"it is damaged: {verdict.splitlines()[-1]}")
            self._db.executescript(_SCHEMA)
            with self._db:
                self._db.execute("DELETE FROM run WHERE NOT EXISTS (SELECT 1 FROM views)")
                self._db.execute("INSERT INTO run SELECT ? WHERE NOT EXISTS (SELECT 1 FROM run)", (uuid.uuid4().hex,))
            self.run: str = self._db.execute("SELECT name FROM run").fetchone()[0]

    def entries(self) -> list[QueueEntry]:
        with self._explained():
            sql = "SELECT number, source, is_frame, moment, length(message) FROM views ORDER BY number"
            return list(map(QueueEntry._make, self._db.execute(sql)))

    def add(self, source: str, is_frame: bool, dating: Dating, message: bytes) -> QueueEntry:
        with self._explained(), self._db:
            sql = "INSERT INTO views VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
            number = self._db.execute(sql, (source, is_frame, *dating, message)).lastrowid
        assert number
        return QueueEntry(number, source, is_frame, dating.moment, len(message))

    def get(self, number: int) -> tuple[Dating, bytes]:
        with self._explained():
            sql = "SELECT boot, moment, memory_t, robot_t, message FROM views WHERE number = ?"
            *dating, message = self._db.execute(sql, (number,)).fetchone()
        return Dating(*dating), message

    def delete(self, numbers: Iterable[int]) -> None:
        with self._explained(), self._db:
            self._db.executemany("DELETE FROM views WHERE number = ?", [(number,) for number in numbers])

    def close(self) -> None:
        self._db.close()
        if self._lock:
            self._lock.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot use the outbox {self._path}: {explained(error)}") from error
