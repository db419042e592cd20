"""The one SQLite file that is the memory: opening it safely, transactions, and errors that name their cause."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.lock import take_lock
from emem_ros.memory.storage.migration import migrate
from emem_ros.memory.storage.schema import APPLICATION_ID, FORMAT, LEARNED, LEARNED_KEYS, SCHEMA

_CAUSES = {
    "full": "the disk is full; what was acknowledged before is safe",
    "no space": "the disk is full; what was acknowledged before is safe",
    "readonly": "it, or its folder, is read-only",
    "read-only": "it, or its folder, is read-only",
    "permission": "it, or its folder, is read-only",
    "not a database": "it is damaged, or is not a memory; restore a backup",
    "malformed": "it is damaged; restore a backup",
    "could not decode": "it is damaged; restore a backup",
    "i/o error": "the disk failed or is full; what was acknowledged before is safe",
}
FAULTS = (sqlite3.Error, json.JSONDecodeError)  # SQLite does not notice damage within a row


def explained(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{_CAUSES['malformed']} (a row cannot be read)"
    words = getattr(error, "strerror", None) or str(error)
    cause = next((cause for sign, cause in _CAUSES.items() if sign in words.lower()), None)
    return f"{cause} ({words})" if cause else words


def _in_ram() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)


class Store:
    """A writer migrates an older format with its first commit. A reader leaves the file, and migrates a copy in RAM."""

    def __init__(self, path: Path | None, read_only: bool = False, owner: str | None = None) -> None:
        self.path, self.read_only = path, read_only
        self._lock: IO[str] | None = None
        self._version: int | None = None
        self._savepoints = 0
        self._file: sqlite3.Connection
        self._db: sqlite3.Connection  # the file, or a reader's migrated copy of it
        try:
            self._db = self._file = self._connect(owner)
            self._check_format()
        except (*FAULTS, OSError) as error:
            self.close()
            raise self.explain(error) from error
        except BaseException:
            self.close()
            raise

    def _connect(self, owner: str | None) -> sqlite3.Connection:
        path = self.path
        if path is None:
            return _in_ram()
        if path.is_dir():
            raise StoreError(f"{path} is a folder; a memory is a file, such as {path / 'home.db'}")
        if self.read_only:
            if not path.exists():
                raise StoreError(f"there is no memory at {path}")
            # SQLite cannot make its side files in a read-only folder. With no log to read, it needs none.
            frozen = not os.access(path.parent, os.W_OK, effective_ids=True) and not Path(f"{path}-wal").exists()
            mode = "immutable=1" if frozen else "mode=ro"
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = take_lock(path, owner)
            mode = "mode=rwc"
        uri = f"{path.resolve().as_uri()}?{mode}"
        return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)

    def _check_format(self) -> None:
        empty = self.value("SELECT count(*) FROM sqlite_master") == 0
        if empty and self.read_only:
            raise StoreError(f"{self.path} holds no memory yet")
        if not empty and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise StoreError(f"{self.path} is a database of another program, not a memory")
        outdated = not empty and self._is_outdated()
        if self.read_only:
            self.begin_reading()
            self.end_reading()
            return
        if not empty and (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise StoreError(f"cannot use {self.path}: it is damaged; restore a backup ({verdict})")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        if empty:
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            self._db.executescript(f"BEGIN; {SCHEMA} {marks} COMMIT")
        elif outdated:
            migrate(self._db)

    def _is_outdated(self) -> bool:
        found: int = self._file.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise StoreError(f"{self.path} has format {found}, and this emem_ros reads up to {FORMAT}: upgrade it")
        if found < 1:
            raise sqlite3.DatabaseError("malformed format number")
        return found < FORMAT

    def begin_reading(self) -> bool:
        """Holds a reader to one commit of the writer's, and tells whether that is another than the last time."""
        if not self._file.in_transaction:
            self._file.execute("BEGIN")
        outdated = self._is_outdated()  # the first read fixes the snapshot
        version = self._file.execute("PRAGMA data_version").fetchone()[0]
        if version == self._version:
            return False
        self._drop_copy()
        if outdated:
            self._db = _in_ram()
            self._file.backup(self._db)
            migrate(self._db)
            self._db.commit()
        self._version = version
        return True

    def end_reading(self) -> None:
        self._file.rollback()

    def _drop_copy(self) -> None:
        if self._db is not self._file:
            self._db.close()
            self._db = self._file

    def explain(self, error: Exception) -> StoreError:
        return StoreError(f"cannot use {self.path or 'the memory'}: {explained(error)}")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self._db.execute(sql, values)]

    def value(self, sql: str, *values: Any) -> Any:
        row = self._db.execute(sql, values).fetchone()
        return None if row is None else row[0]

    def write(self, sql: str, *values: Any) -> sqlite3.Cursor:
        self.begin()
        return self._db.execute(sql, values)

    def write_many(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            self.begin()
            self._db.executemany(sql, rows)

    def get(self, key: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def set(self, key: str, value: Any) -> None:
        self.write("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def erase_learned(self) -> None:
        """All that was seen, told and learned. The configuration stays."""
        for table in LEARNED:
            self.write(f"DELETE FROM {table}")
        self.write_many("DELETE FROM meta WHERE key = ?", [(key,) for key in LEARNED_KEYS])

    def begin(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN")

    def commit(self) -> None:
        self._db.commit()
        self._savepoints = 0

    def rollback(self) -> None:
        self._savepoints = 0
        self._db.rollback()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the body raises, what it wrote is undone, back to the last commit within it if there was one."""
        self.write("SAVEPOINT batch")
        level = self._savepoints = self._savepoints + 1
        try:
            yield
        except BaseException:
            if self._savepoints == level and self._db.in_transaction:
                self._db.execute("ROLLBACK TO batch")
            else:
                self.rollback()
            raise
        finally:
            if self._savepoints == level:
                self._savepoints -= 1
                self._db.execute("RELEASE batch")

    def copy_to(self, other: sqlite3.Connection) -> None:
        """In the format that the file has."""
        self._file.backup(other)

    def copy_from(self, other: Store) -> None:
        other.copy_to(self._db)

    def close(self) -> None:
        if hasattr(self, "_db"):
            self._drop_copy()
            self._file.close()
        if self._lock:
            self._lock.close()
