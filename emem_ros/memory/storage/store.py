"""The one SQLite file that is the memory: opening it safely, transactions, and errors that name their cause."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.lock import take_lock
from emem_ros.memory.storage.migration import migrate
from emem_ros.memory.storage.schema import APPLICATION_ID, FORMAT, LEARNED, LEARNED_KEYS, SCHEMA
from emem_ros.memory.storage.seal import StoreFile, identity

_CAUSES = {
    "full": "the disk is full; what was acknowledged before is safe",
    "no space": "the disk is full; what was acknowledged before is safe",
    "readonly": "it, or its folder, is read-only",
    "read-only": "it, or its folder, is read-only",
    "permission": "it, or its folder, is read-only",
    "i/o error": "the disk failed or is full; what was acknowledged before is safe",
}
_SIGNS_OF_DAMAGE = ("not a database", "malformed", "could not decode", "unsupported file format", "no such ")
FAULTS = (sqlite3.Error, json.JSONDecodeError)  # SQLite does not notice damage within a row
_PATIENCE_S = 30
LOG_KEPT_BYTES = 16 * 2**20  # the write-ahead log grows past this only while a reader or a batch needs it to

logger = logging.getLogger(__name__)


class StoreDamagedError(StoreError):
    def __init__(self, path: Path | None, sign: str) -> None:
        super().__init__(
            f"cannot use {path or 'the memory'}: it is damaged ({sign}); restore a backup, or run `emem check`"
        )
        self.sign = sign


def explained(error: Exception) -> str:
    words = getattr(error, "strerror", None) or str(error)
    cause = next((cause for sign, cause in _CAUSES.items() if sign in words.lower()), None)
    return f"{cause} ({words})" if cause else words


def _in_ram() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", uri=True, isolation_level=None, check_same_thread=False)


def _on_disk(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=_PATIENCE_S)


class Store:
    """A writer migrates an older format with its first commit. A reader leaves the file, and migrates a copy in RAM."""

    def __init__(self, path: Path | None, read_only: bool = False, owner: str | None = None) -> None:
        self.path, self.read_only = path, read_only
        self._lock: IO[str] | None = None
        self._version: int | None = None
        self._savepoints = 0
        self.was_sealed = self._to_seal = False
        self._bytes: StoreFile | None = None
        self._identities: dict[Path, tuple[int, int] | None] = {}  # of the files that are being written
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
        if not self.read_only:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = take_lock(path, owner)
            return _on_disk(path, "mode=rwc")
        if not path.exists():
            raise StoreError(f"there is no memory at {path}")
        db = _on_disk(path, "mode=ro")
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.OperationalError:
            # SQLite cannot make its side files in a read-only folder or on a full disk. With no log, it needs none.
            log = Path(f"{path.resolve()}-wal")
            if not (log.exists() and log.stat().st_size):
                db.close()
                return _on_disk(path, "immutable=1")
        except sqlite3.DatabaseError:
            pass  # the next read meets it again
        return db

    def _check_format(self) -> None:
        ours = self.value("PRAGMA application_id") == APPLICATION_ID
        outdated = ours and self._is_outdated()
        if self.path:
            self._bytes = StoreFile.of(self.path, writable=not self.read_only)
            if ours and (damaged := self._bytes.damaged_pages()):
                sign = f"{len(damaged)} of its pages changed after it was closed, the first at byte {damaged[0].start}"
                raise StoreDamagedError(self.path, sign)
            self.was_sealed = ours and damaged is not None
        empty = self.value("SELECT count(*) FROM sqlite_master") == 0
        if not (ours or empty):
            raise StoreError(f"{self.path} is a database of another program, not a memory")
        if not self.read_only:
            self._prepare_to_write(empty, outdated)
        elif empty:
            raise StoreError(f"{self.path} holds no memory yet")
        else:
            self.begin_reading()
            self.end_reading()

    def _prepare_to_write(self, empty: bool, outdated: bool) -> None:
        if not (empty or self.was_sealed):
            self.check_structure("integrity_check" if outdated else "quick_check")
        if self._bytes:
            self._bytes.unseal()
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
            f" PRAGMA secure_delete = ON; PRAGMA journal_size_limit = {LOG_KEPT_BYTES}"
        )
        if empty:
            marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            self._db.executescript(f"BEGIN; {SCHEMA} {marks} COMMIT")
        elif outdated:
            migrate(self._db)
        if self.path:
            self.get("latest")  # the log is made at the first read
            self._identities = {
                file: identity(file) for file in (self.path.resolve(), Path(f"{self.path.resolve()}-wal"))
            }
            self._to_seal = True

    def check_structure(self, check: str) -> None:
        if (verdict := self.value(f"PRAGMA {check}(1)")) != "ok":
            raise sqlite3.DatabaseError(f"malformed: {verdict.splitlines()[-1]}")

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
            if self._version is None:
                self.check_structure("integrity_check")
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
        words = "a row cannot be read" if isinstance(error, json.JSONDecodeError) else str(error)
        if isinstance(error, json.JSONDecodeError) or (
            isinstance(error, sqlite3.Error) and any(sign in words.lower() for sign in _SIGNS_OF_DAMAGE)
        ):
            self._to_seal = False
            return StoreDamagedError(self.path, words.replace("file is not a database", "or is not a memory"))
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
        if self._db.in_transaction and (gone := self._missing_file()):
            raise StoreError(f"cannot use {self.path}: {gone.name} was deleted or replaced while in use; open it again")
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

    def _missing_file(self) -> Path | None:
        """SQLite goes on writing to a deleted file, and all that is lost when it closes."""
        return next((file for file, known in self._identities.items() if identity(file) != known), None)

    def empty_log(self) -> bool:
        """Moves all into the file, so that no older page lies beside it. False if a reader is in the way."""
        self._db.execute("PRAGMA busy_timeout = 1000")
        try:
            return not self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE_S}")

    def used_bytes(self) -> int:
        """Free pages are used again before the file grows."""
        return int(
            (self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")) * self.value("PRAGMA page_size")
        )

    def scrub(self) -> None:
        """Rewrites the file. Deleted rows are zeroed anyway, but copies stay where rows have moved, and in the log."""
        try:
            self._db.execute("VACUUM")
            why = None if self.empty_log() else "another program is reading it"
        except sqlite3.OperationalError as error:
            why = explained(error)
        if why:
            logger.warning("traces of what was forgotten may stay in %s for now: %s", self.path, why)

    def compact_into(self, path: Path) -> None:
        """A copy in an empty file, in the format that this one has."""
        self._file.execute("VACUUM INTO ?", (path.resolve().as_uri(),))

    def copy_from(self, other: Store) -> None:
        other._db.backup(self._db)

    def close(self) -> None:
        if self._to_seal and self._bytes:
            self._to_seal = False
            with suppress(sqlite3.Error, OSError):  # on a full disk, it stays as after a kill
                self.rollback()
                if not self._missing_file() and self.empty_log():
                    self._bytes.seal()
        if hasattr(self, "_db"):
            self._drop_copy()
            self._file.close()
        self._bytes = None
        if self._lock:
            self._lock.close()
