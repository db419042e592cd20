"""Brings a store of an earlier format up to this one.

Each step works on the tables and JSON keys of its own two formats, and uses none of today's classes.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from emem_ros.memory.storage.schema import FORMAT

State = dict[str, Any]
_ROWS_AT_ONCE = 1000
_JOURNAL_OF_FORMAT_2 = """
CREATE TABLE journal (
    id INTEGER PRIMARY KEY, t REAL NOT NULL, kind TEXT NOT NULL, object TEXT NOT NULL, label TEXT NOT NULL, place TEXT,
    position TEXT, from_place TEXT, from_position TEXT);
CREATE INDEX journal_by_time ON journal (t);
CREATE INDEX journal_by_object ON journal (object, t);
CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT NOT NULL, subject TEXT, place TEXT);
CREATE TABLE notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT, change INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    watch TEXT NOT NULL, sentence TEXT NOT NULL);
CREATE INDEX notices_by_change ON notices (change);
"""


def migrate(db: sqlite3.Connection) -> None:
    """Begins one transaction, and leaves it for the caller to commit: until then the file is as it was."""
    db.execute("BEGIN IMMEDIATE")
    for version in range(db.execute("PRAGMA user_version").fetchone()[0], FORMAT):
        _STEPS[version](db)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _from_format_1(db: sqlite3.Connection) -> None:
    db.execute(
        "CREATE TABLE submaps (id INTEGER PRIMARY KEY AUTOINCREMENT, layer INTEGER NOT NULL, cell_x INTEGER NOT NULL,"
        " x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL, anchored_at REAL NOT NULL, last_seen REAL NOT NULL,"
        " fixes TEXT NOT NULL, surfels BLOB NOT NULL)"
    )
    db.execute("CREATE INDEX submaps_by_position ON submaps (cell_x, y, x, z)")
    db.execute(
        "CREATE TABLE crops (id INTEGER PRIMARY KEY AUTOINCREMENT, object TEXT, name TEXT,"
        " unlike INTEGER NOT NULL DEFAULT 0, t REAL NOT NULL, model TEXT, colors BLOB NOT NULL, thumbnail BLOB,"
        " vector BLOB, jpeg BLOB)"
    )
    for index, columns in (("object", "object, t"), ("name", "name, t"), ("model", "model")):
        db.execute(f"CREATE INDEX crops_by_{index} ON crops ({columns})")
    _convert_states(db, "things", _track_from_format_1)
    _convert_states(db, "sources", _source_from_format_1)
    _index_format_2(db)
    _journal_from_format_1(db)


def _track_from_format_1(state: State) -> State:
    """Format 1 leaves out each key that is at its default. It kept votes for and against apart."""
    against, streak = state.pop("against", 0.0), state.pop("streak", 0)
    if not state.get("confirmed", True):
        state["log_odds"] = float(min(streak, 2))
    elif state.get("missing_at") is None:
        state["log_odds"] = -max(against, float("doubt" in state))
    state |= {
        "miss_run": state.pop("unanswered", 0),
        "unresolved": state.pop("hidden", 0),
        "since": state["first_seen"],
    }
    for key in ("brought", "anchored_at", "doubt_holds_until", "inferred_at", "ballot"):
        state.pop(key, None)
    return state


def _source_from_format_1(state: State) -> State:
    """What it knew of its last poses was good for seconds."""
    return {key: state[key] for key in ("last_view", "views", "labels", "undecided") if key in state}


def _index_format_2(db: sqlite3.Connection) -> None:
    """Columns that repeat parts of a track's state, for questions to choose by."""
    for column in ("color TEXT", "caption TEXT", "doubted INTEGER", "last_seen REAL"):
        db.execute(f"ALTER TABLE things ADD COLUMN {column}")
    for row, state in _states(db, "things"):
        colors, doubted = state.get("color_votes", {}), "missing_at" in state or "doubt" in state
        values = max(colors, key=colors.get, default=None), state.get("caption"), doubted, state["last_seen"], row
        db.execute("UPDATE things SET color = ?, caption = ?, doubted = ?, last_seen = ? WHERE rowid = ?", values)
    db.execute("CREATE INDEX things_by_age ON things (label, doubted, last_seen) WHERE confirmed")
    db.execute("CREATE INDEX things_by_words ON things (caption, color, label) WHERE caption NOTNULL OR color NOTNULL")
    db.execute("CREATE INDEX sightings_by_place ON sightings (place, object) WHERE place NOTNULL")


def _journal_from_format_1(db: sqlite3.Connection) -> None:
    """Format 1 kept no journal, but its history shows each first sighting, change of site and absence."""
    for statement in _JOURNAL_OF_FORMAT_2.split(";"):
        db.execute(statement)
    db.execute(
        """
        WITH steps AS (
            SELECT t, kind, object, label, site, sightings.place AS place,
                CASE WHEN x NOTNULL THEN json_array(x, y, z) END AS position,
                json_extract(state, '$.first_seen') AS first
            FROM sightings JOIN things ON name = object
            WHERE confirmed AND kind IN ('seen', 'told', 'handled', 'carried', 'absent')),
        pairs AS (
            SELECT *, lag(kind) OVER each AS last, lag(site) OVER each AS last_site, lag(place) OVER each AS last_place,
                lag(position) OVER each AS last_position
            FROM steps WINDOW each AS (PARTITION BY object ORDER BY t))
        INSERT INTO journal
        SELECT NULL, t, 'vanished', object, label, NULL, NULL, place, position FROM pairs WHERE kind = 'absent'
        UNION ALL
        SELECT NULL, t, 'moved', object, label, place, position, last_place, last_position FROM pairs
        WHERE kind != 'absent' AND site != last_site
        UNION ALL
        SELECT NULL, t, 'appeared', object, label, place, position, NULL, NULL FROM pairs
        WHERE kind != 'absent' AND ((last ISNULL AND t < first + 3600) OR (last = 'absent' AND site = last_site))
        """
    )


def _convert_states(db: sqlite3.Connection, table: str, convert: Callable[[State], State]) -> None:
    for row, state in _states(db, table):
        text = json.dumps(convert(state), separators=(",", ":"))
        db.execute(f"UPDATE {table} SET state = ? WHERE rowid = ?", (text, row))


def _states(db: sqlite3.Connection, table: str) -> Iterator[tuple[int, State]]:
    last, select = 0, f"SELECT rowid, state FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}"
    while rows := db.execute(select, (last,)).fetchall():
        yield from ((row, json.loads(text)) for row, text in rows)
        last = rows[-1][0]


_STEPS = {1: _from_format_1}
