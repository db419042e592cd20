"""The event memory: actions, outcomes and corrections, and the states that outcomes reveal."""

from __future__ import annotations

from emem_ros.common.names import name_key
from emem_ros.memory.storage.events import ALL, EventTable
from emem_ros.model.answers import State, StateName
from emem_ros.model.failures import Failure
from emem_ros.model.records import Correction, Event
from emem_ros.model.settings import Settings

_FEW = 50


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

    def __init__(self, table: EventTable, settings: Settings) -> None:
        self.table, self._settings = table, settings

    def add(self, event: Event) -> None:
        self.table.add(event)

    def add_correction(self, correction: Correction) -> None:
        self.table.add_correction(correction)

    def corrections(self, by: float) -> list[Correction]:
        return self.table.corrections(by)

    def placements(self, by: float) -> list[Event]:
        return self.table.placements(by, 500)

    def about(self, name: str | None, by: float, limit: int) -> list[Event]:
        """The latest events, or those of one object, label or place, oldest first."""
        return self.table.latest(by, limit) if name is None else self.table.naming(name, name_key(name), by, limit)

    def of_object(self, name: str, by: float) -> list[Event]:
        return self.table.of_object(name, by, 20)

    def place_states(self, place: str, t: float) -> tuple[State, ...]:
        since, events = t - self._settings.blocked_validity_s, self.table.manipulations_at(place, t, _FEW)
        if len(events) == _FEW and events[0].t > since:  # at a busy place, what still holds may lie further back
            events = self.table.manipulations_at(place, t, ALL, since)
        return self._states(events, t)

    def object_states(self, name: str, t: float) -> tuple[State, ...]:
        return self._states(self.table.openings_of_object(name, t, _FEW), t)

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
