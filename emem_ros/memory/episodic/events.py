"""The event memory: actions, outcomes and corrections, and the states that outcomes reveal."""

from __future__ import annotations

from emem_ros.common.names import name_key
from emem_ros.memory.storage.store import Store
from emem_ros.model.answers import State, StateName
from emem_ros.model.failures import Failure
from emem_ros.model.records import Correction, Event
from emem_ros.model.settings import Settings

_EVENT = "t, action, result, label, object, target, reason, coalesce(id, 'event-' || seq)"
_FEW, _ALL = 50, -1  # limits, as SQLite reads them


def _revealed(event: Event) -> tuple[tuple[StateName, ...], tuple[StateName, ...]]:
    """The states that an outcome sets on its target, and those that it clears."""
    failure, reaches_in = event.failure, event.action in ("pick", "place")
    if event.result == "succeeded":
        if event.action == "open":
            return ("open",), ("closed", "locked")
        if event.action == "close":
            return ("closed",), ("open",)
        return (), ("closed", "locked", "full") if reaches_in else ()
    if event.action == "close":
        if failure is Failure.FULL:
            return ("open", "full"), ("closed",)
        return (("open",), ("closed",)) if failure in (Failure.UNSTATED, Failure.LOCKED) else ((), ())
    if event.action == "navigate":
        return (), ()
    if failure is Failure.LOCKED or (event.action == "open" and failure is Failure.UNSTATED):
        return ("closed", "locked"), ("open",)
    if failure is Failure.CLOSED:
        return ("closed",), ("open",)
    return ("full",) if event.action == "place" and failure is Failure.FULL else (), ()


class Events:
    """Labels and places are kept as keys. States are worked out from the events, so late news finds its order."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings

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

    def placements(self, by: float) -> list[Event]:
        """Where the robot has put things away. Handing a thing over, or putting it back, says nothing of that."""
        done = "action = 'place' AND result = 'succeeded' AND label NOTNULL AND target NOTNULL"
        return self._latest(f"{done} AND coalesce(reason, '') NOT IN ('delivered', 'put back')", by, 500)

    def about(self, name: str | None, by: float, limit: int) -> list[Event]:
        """The latest events, or those of one object, label or place, oldest first."""
        if name is None:
            return self._latest("1", by, limit)
        return self._latest("(object = ? OR ? IN (label, target))", by, limit, name, name_key(name))

    def of_object(self, name: str, by: float) -> list[Event]:
        return self._latest("object = ?", by, 20, name)

    def _latest(self, where: str, by: float, limit: int, *values: str | float) -> list[Event]:
        sql = f"SELECT {_EVENT} FROM events WHERE {where} AND t <= ? ORDER BY t DESC, seq DESC LIMIT ?"
        return [Event(*row) for row in reversed(self._store.rows(sql, *values, by, limit))]

    def place_states(self, place: str, t: float) -> tuple[State, ...]:
        there, since = "target = ? AND action != 'navigate'", t - self._settings.blocked_validity_s
        events = self._latest(there, t, _FEW, place)
        if len(events) == _FEW and events[0].t > since:  # at a busy place, what still holds may lie further back
            events = self._latest(f"{there} AND t >= ?", t, _ALL, place, since)
        return self._states(events, t)

    def object_states(self, name: str, t: float) -> tuple[State, ...]:
        return self._states(self._latest("object = ? AND action IN ('open', 'close')", t, _FEW, name), t)

    def _states(self, events: list[Event], t: float) -> tuple[State, ...]:
        states: dict[StateName, State] = {}
        for event in events:
            gained, lost = _revealed(event)
            for name in lost:
                states.pop(name, None)
            for name in gained:
                door = name in ("open", "closed")
                holds_s = self._settings.door_validity_s if door else self._settings.blocked_validity_s
                states[name] = State(name, event.t, t - event.t > holds_s, event.id or "")
        return tuple(states.values())

    def holds(self, place: str, t: float, *names: StateName) -> bool:
        """Whether a place is known, and not from stale news, to be in one of these states."""
        return any(state.name in names and not state.stale for state in self.place_states(place, t))
