"""The event memory: actions, outcomes and corrections, and the states that outcomes and notes reveal."""

from __future__ import annotations

from emem_ros.common.names import name_key
from emem_ros.memory.episodic.states import BRIEF, ends, is_lasting, meaning, read_note
from emem_ros.memory.storage.events import ALL, EventTable
from emem_ros.model.answers import State
from emem_ros.model.failures import Failure
from emem_ros.model.records import Correction, Event
from emem_ros.model.settings import Settings

_FEW = 50
_OPPOSITES = {"locked": "unlocked", "full": "empty"}


def _revealed(event: Event) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The states that an outcome sets on its target, and those that it clears."""
    failure, reaches_in = event.failure, event.action in ("pick", "place")
    if event.result == "succeeded":
        if event.action == "open":
            return ("open",), ("closed", "locked")
        if event.action == "close":
            return ("closed",), ("open",)
        return (), ("closed", "locked", "full", "empty") if reaches_in else ()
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
        if len(events) == _FEW:  # at a busy place, what still holds may lie further back
            if events[0].t > since:
                events = self.table.manipulations_at(place, t, ALL, since)
            events = [*filter(_is_beyond_actions, self.table.notes_of_place(place, events[0].t)), *events]
        return self._states(events, t)

    def object_states(self, name: str, t: float) -> tuple[State, ...]:
        events = self.table.states_of_object(name, t, _FEW)
        if len(events) == _FEW:
            events = [*filter(_is_beyond_actions, self.table.notes_of_object(name, events[0].t)), *events]
        return self._states(events, t)

    def _states(self, events: list[Event], t: float) -> tuple[State, ...]:
        found_by: dict[str, Event] = {}
        for event in events:
            if event.action != "note":
                gained, lost = _revealed(event)
                found_by = {name: by for name, by in found_by.items() if name not in lost}
                for name in gained:
                    found_by = {old: by for old, by in found_by.items() if old != _OPPOSITES.get(name)} | {name: event}
            elif event.result == "succeeded":
                for name, holds in read_note(event.reason or ""):
                    if holds:
                        found_by = {old: by for old, by in found_by.items() if not ends(name, old)} | {name: event}
                    else:
                        found_by = {old: by for old, by in found_by.items() if meaning(old) != meaning(name)}
        return tuple(State(name, by.t, self._is_stale(name, t - by.t), by.id or "") for name, by in found_by.items())

    def _is_stale(self, state: str, age_s: float) -> bool:
        holds_s = self._settings.door_validity_s if state in BRIEF else self._settings.blocked_validity_s
        return age_s > holds_s and not is_lasting(state)

    def holds(self, place: str, t: float, *names: str) -> bool:
        """Whether a place is known, and not from stale news, to be in one of these states."""
        return any(state.name in names and not state.stale for state in self.place_states(place, t))


def _is_beyond_actions(note: Event) -> bool:
    """An action that is no longer read may have ended what an older note says of a door."""
    return any(name not in (*_OPPOSITES, "open", "closed") for name, _ in read_note(note.reason or ""))
