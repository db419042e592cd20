"""Brings a store of an earlier format up to this one.

Each step works on the tables and JSON keys of its own two formats, and uses none of today's classes.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from emem_ros.memory.storage.schema import FORMAT

State = dict[str, Any]
_ROWS_AT_ONCE = 1000


def migrate(db: sqlite3.Connection) -> None:
    """Begins one transaction, and leaves it for the caller to commit: until then the file is as it was."""
    db.execute("BEGIN IMMEDIATE")
    for version in range(db.execute("PRAGMA user_version").fetchone()[0], FORMAT):
        _STEPS[version](db)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _from_format_1(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE geometry (cell_x INTEGER, cell_y INTEGER, layer INTEGER, t REAL NOT NULL, data BLOB NOT NULL,"
        " PRIMARY KEY (cell_x, cell_y, layer))"
    )
    _convert_states(db, "things", _track_from_format_1)
    _convert_states(db, "sources", _source_from_format_1)


def _track_from_format_1(state: State) -> State:
    """Format 1 leaves out each key that is at its default."""
    return state


def _source_from_format_1(state: State) -> State:
    return state


def _convert_states(db: sqlite3.Connection, table: str, convert: Callable[[State], State]) -> None:
    last, select = 0, f"SELECT rowid, state FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}"
    while rows := db.execute(select, (last,)).fetchall():
        converted = [(json.dumps(convert(json.loads(text)), separators=(",", ":")), row) for row, text in rows]
        db.executemany(f"UPDATE {table} SET state = ? WHERE rowid = ?", converted)
        last = rows[-1][0]


_STEPS = {1: _from_format_1}
