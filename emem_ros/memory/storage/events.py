"""The tables of events and corrections. Every list is of what had happened by a time, oldest first."""

from __future__ import annotations

from emem_ros.memory.storage.store import Store
from emem_ros.model.records import Correction, Event

ALL = -1  # a limit, as SQLite reads it
_MOST_NOTES = 1000
_NOTE_OF_PLACE = "action = 'note' AND label ISNULL"  # with a label, the place only says which object is meant
_EVENT = "t, action, result, label, object, target, reason, coalesce(id, 'event-' || seq)"


class EventTable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, event: Event) -> None:
        self._store.write(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(event.id, event.t, event.action, event.result, event.label, event.instance, event.target, event.reason),
        )

    def add_correction(self, correction: Correction) -> None:
        self._store.write(
            "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?)",
            *(correction.id, correction.t, correction.label, correction.belongs_in),
        )

    def corrections(self, by: float) -> list[Correction]:
        sql = "SELECT t, label, place, coalesce(id, 'correction-' || seq) FROM corrections WHERE t <= ? ORDER BY t, seq"
        return [Correction(*row) for row in self._store.rows(sql, by)]

    def latest(self, by: float, limit: int) -> list[Event]:
        return self._latest("1", by, limit)

    def placements(self, by: float, limit: int) -> list[Event]:
        """Where the robot has put things away. Handing a thing over, or putting it back, says nothing of that."""
        done = "action = 'place' AND result = 'succeeded' AND label NOTNULL AND target NOTNULL"
        return self._latest(f"{done} AND coalesce(reason, '') NOT IN ('delivered', 'put back')", by, limit)

    def naming(self, name: str, key: str, by: float, limit: int) -> list[Event]:
        """Those of the object `name`, or of the label or place `key`."""
        return self._latest("(object = ? OR ? IN (label, target))", by, limit, name, key)

    def of_object(self, name: str, by: float, limit: int) -> list[Event]:
        return self._latest("object = ?", by, limit, name)

    def states_of_object(self, name: str, by: float, limit: int) -> list[Event]:
        return self._latest("object = ? AND action IN ('open', 'close', 'note')", by, limit, name)

    def notes_of_object(self, name: str, by: float) -> list[Event]:
        return self._latest("object = ? AND action = 'note'", by, _MOST_NOTES, name)

    def notes_of_place(self, place: str, by: float) -> list[Event]:
        return self._latest(f"target = ? AND {_NOTE_OF_PLACE}", by, _MOST_NOTES, place)

    def manipulations_at(self, place: str, by: float, limit: int, since: float = float("-inf")) -> list[Event]:
        about_it = f"(action NOT IN ('navigate', 'note') OR {_NOTE_OF_PLACE})"
        return self._latest(f"target = ? AND {about_it} AND t >= ?", by, limit, place, since)

    def _latest(self, where: str, by: float, limit: int, *values: str | float) -> list[Event]:
        sql = f"SELECT {_EVENT} FROM events WHERE {where} AND t <= ? ORDER BY t DESC, seq DESC LIMIT ?"
        return [Event(*row) for row in reversed(self._store.rows(sql, *values, by, limit))]

    def prune(self, before: float) -> None:
        """Corrections are all kept, and so is the last note in the same words of an object or a place."""
        last_notes = (
            "SELECT seq FROM (SELECT seq, max(t) FROM events WHERE action = 'note' AND (object NOTNULL OR label ISNULL)"
            " GROUP BY coalesce(object, target), reason, result)"
        )
        self._store.write(f"DELETE FROM events WHERE t < ? AND seq NOT IN ({last_notes})", before)

    def clear(self) -> None:
        self._store.write("DELETE FROM events")
        self._store.write("DELETE FROM corrections")
