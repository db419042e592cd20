"""Finds damage in a store, and saves what is sound into a new one."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.schema import APPLICATION_ID, FORMAT, JSON_COLUMNS
from emem_ros.memory.storage.seal import StoreFile
from emem_ros.memory.storage.store import FAULTS, Store, explained

_SECTOR = bytes(512)  # no JPEG has such a run
_INTERIOR_PAGES = (b"\x02", b"\x05")  # SQLite's first byte
_CLOSE_TRIES = 1000  # row numbers that are tried one by one after damage, before the steps grow


def verify(store: Store) -> None:
    """Reads everything. This is what can be checked with no seal; a sealed store was checked as it was opened."""
    try:
        store.begin_reading() if store.read_only else store.begin()
        store.check_structure("integrity_check")
        for table, column in JSON_COLUMNS.items():
            if store.value(f"SELECT 1 FROM {table} WHERE NOT json_valid({column}) AND {column} NOT LIKE '%Infinity%'"):
                raise sqlite3.DatabaseError(f"malformed row in `{table}`")
        if any(_SECTOR in store.value("SELECT jpeg FROM scenes WHERE id = ?", id) for id in _pictures(store)):
            raise sqlite3.DatabaseError("malformed picture")
    except FAULTS as error:
        raise store.explain(error) from error
    finally:
        store.end_reading() if store.read_only else store.commit()


def _pictures(store: Store) -> list[int]:
    return store.column("SELECT id FROM scenes WHERE substr(jpeg, 1, 2) = x'FFD8'")


def salvage(path: Path, target: Path) -> dict[str, tuple[int, bool]]:
    """Fills the empty file `target`. For each table, the rows that were saved and whether any were lost."""
    blot, scratch = os.urandom(4), target.with_name(f"{target.name}-source")
    try:
        _copy_with_damage_blotted(path, scratch, blot)
        with closing(sqlite3.connect(scratch)) as source, closing(sqlite3.connect(target)) as copy:
            marks = [source.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")]
            if marks[0] != APPLICATION_ID or not 1 <= marks[1] <= FORMAT:
                raise StoreError(f"nothing can be saved from {path}: it is no memory of a known format")
            schema = source.execute(
                "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'"
            ).fetchall()
            copy.executescript(";".join(sql for *_, sql in schema))
            copy.executescript(f"PRAGMA application_id = {marks[0]}; PRAGMA user_version = {marks[1]}")
            with copy:
                saved = {name: _copy_table(source, copy, name, blot) for kind, name, _ in schema if kind == "table"}
                _mend_references(copy)
            return saved
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise StoreError(f"nothing can be saved from {path}: {explained(error)}") from error


def _copy_with_damage_blotted(path: Path, scratch: Path, blot: bytes) -> None:
    """A page that fails its checksum is made unreadable, or its rows would be taken for sound ones.

    Pages that only point to others stay, and so does the first: whole tables hang on them.
    """
    file = StoreFile.of(path, writable=False)
    with scratch.open("w+b") as copy:
        copy.writelines(file.chunks())
        for page in file.damaged_pages() or ():
            copy.seek(page.start)
            if page.start and copy.read(1) not in _INTERIOR_PAGES:
                copy.seek(page.start)
                copy.write(b"\xff" * 4 + blot * (len(page) // 4 - 1))
    with suppress(FileNotFoundError):
        Path(f"{scratch}-wal").write_bytes(Path(f"{path.resolve()}-wal").read_bytes())


def _copy_table(source: sqlite3.Connection, copy: sqlite3.Connection, table: str, blot: bytes) -> tuple[int, bool]:
    columns = copy.execute(f'PRAGMA table_info("{table}")').fetchall()
    json_at = [number for number, name, *_ in columns if name == JSON_COLUMNS.get(table)]
    insert, saved, lost = f'INSERT OR IGNORE INTO "{table}" VALUES ({",".join("?" * len(columns))})', 0, False
    keys = [name for _, name, *_, in_key in sorted(columns, key=lambda column: column[-1]) if in_key]
    numbered = (
        "WITHOUT ROWID" not in copy.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()[0]
    )
    for row in _by_number(source, table) if numbered else _from_both_ends(source, table, keys):
        try:
            if row is None or any(isinstance(value, bytes) and blot * 2 in value for value in row):
                raise ValueError
            for at in json_at:
                json.loads(row[at])
            saved += copy.execute(insert, row).rowcount
        except (ValueError, TypeError, sqlite3.IntegrityError):
            lost = True
    return saved, lost


def _by_number(source: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...] | None]:
    """The rows that can be read, and None where some cannot."""
    last = failures = 0
    while last < 2**62:
        try:
            sql = f'SELECT rowid, * FROM "{table}" WHERE rowid > ? ORDER BY rowid LIMIT 1'
            if (row := source.execute(sql, (last,)).fetchone()) is None:
                return
            if row[0] <= last:
                raise sqlite3.DatabaseError
            last, failures = row[0], 0
            yield row[1:]
        except sqlite3.DatabaseError:
            failures += 1
            last += int(1.05 ** max(0, failures - _CLOSE_TRIES))
            yield None


def _from_both_ends(source: sqlite3.Connection, table: str, keys: list[str]) -> Iterator[tuple[Any, ...] | None]:
    for way in ("ASC", "DESC"):
        try:
            yield from source.execute(f'SELECT * FROM "{table}" ORDER BY {", ".join(f"{key} {way}" for key in keys)}')
            return
        except sqlite3.DatabaseError:
            yield None


def _mend_references(copy: sqlite3.Connection) -> None:
    for table in ("scene_objects", "caption_jobs"):
        copy.execute(f"DELETE FROM {table} WHERE scene NOT IN (SELECT id FROM scenes)")
    copy.execute("INSERT OR REPLACE INTO meta SELECT 'scene_bytes', coalesce(sum(bytes), 0) FROM scenes")
    copy.execute("INSERT OR IGNORE INTO meta SELECT 'latest', max(until) + 0.001 FROM sightings")
