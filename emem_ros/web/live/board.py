"""Every object's belief, kept up to date a little at a time. A belief costs about a millisecond, and few change."""

from __future__ import annotations

import math
import secrets
import threading
import time
from dataclasses import dataclass

from emem_ros.memory.overview import Known, Overview
from emem_ros.web.data import Json, belief_data, object_data, place_data
from emem_ros.web.vocabulary import vocabulary

MOST_OBJECTS = 5000  # those that were seen last
WORK_S = 0.25  # for one request; what is left is done for the next
_AGEING_WORK_S = 0.03  # and of that, for beliefs that only time has changed
_SOONEST_S, _LATEST_S = 2.0, 60.0  # a belief is worked out again after a twentieth of its age, within these
_AT_ONCE = 25


@dataclass
class _Entry:
    revision: int | None  # of the record that it was worked out from
    t: float
    data: Json | None  # None if there is nothing to show
    version: int

    def lateness(self, t: float) -> float:
        """From 1 on, it is due."""
        age_s = t - self.data["seen"] if self.data else math.inf
        return abs(t - self.t) / min(max(age_s / 20, _SOONEST_S), _LATEST_S)


def entry_data(known: Known) -> Json:
    return object_data(known.belief) | belief_data(known)


def words_of(objects: list[Json]) -> dict[str, tuple[str, ...]]:
    return vocabulary({each[key] for each in objects for key in ("label", "color")})


class Board:
    """All viewers share it. Each has a cursor, and is sent what has changed since."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._id, self._version = secrets.token_hex(4), 0
        self._entries: dict[str, _Entry] = {}
        self._edition: object = None
        self._revisions: dict[str, int] = {}
        self._left_out = 0
        self._places: list[Json] = []
        self._places_t, self._places_version = -math.inf, 0

    def news(self, overview: Overview, t: float, cursor: str) -> Json:
        with self._lock:
            pending = self._refresh(overview, t)
            id, _, version = cursor.partition(":")
            since = int(version) if id == self._id and version.isdecimal() and len(version) < 20 else -1
            changed = {name: entry.data for name, entry in self._entries.items() if entry.version > since}
            objects = list(filter(None, changed.values()))
            places = self._places if self._places_version > since else None
            return {
                "cursor": f"{self._id}:{self._version}",
                "whole": since < 0,
                "objects": objects,
                "gone": [name for name, data in changed.items() if data is None and since >= 0],
                "places": places,
                "words": words_of(objects) | vocabulary(place["name"] for place in places or ()),
                "pending": pending,
                "leftOut": self._left_out,
            }

    def _refresh(self, overview: Overview, t: float) -> int:
        """Returns how many objects have news that is yet to be worked out."""
        began = time.monotonic()
        if len(self._entries) > 2 * MOST_OBJECTS:  # most of them long gone
            self._start_afresh()
        self._version += 1
        edition = overview.edition()
        if edition is not self._edition:
            self._revisions = overview.revisions(MOST_OBJECTS)
            self._left_out = overview.count() - MOST_OBJECTS if len(self._revisions) == MOST_OBJECTS else 0
            for name in self._entries.keys() - self._revisions.keys():
                self._keep(name, None, t)
        if edition is not self._edition or abs(t - self._places_t) > _SOONEST_S:
            self._read_places(overview, t)
        self._edition, entries = edition, self._entries
        late = {name: entries[name].lateness(t) for name in self._revisions if name in entries}
        urgent = [name for name in late if entries[name].revision != self._revisions[name]]
        urgent += [name for name in self._revisions if name not in entries]
        urgent += [name for name, lateness in late.items() if lateness > 10]  # nobody has been looking
        left = self._work_out(overview, list(dict.fromkeys(urgent)), t, began + WORK_S)
        if not left:
            aged = sorted((name for name in late if entries[name].lateness(t) >= 1), key=lambda name: -late[name])
            self._work_out(overview, aged, t, time.monotonic() + _AGEING_WORK_S)
        return left

    def _read_places(self, overview: Overview, t: float) -> None:
        places = list(map(place_data, overview.places_then(t)))
        if {place["name"] for place in places} != {place["name"] for place in self._places}:
            for entry in self._entries.values():  # a belief spells its places and its room
                entry.t = -math.inf
        if places != self._places:
            self._places, self._places_version = places, self._version
        self._places_t = t

    def _work_out(self, overview: Overview, names: list[str], t: float, deadline: float) -> int:
        for start in range(0, len(names), _AT_ONCE):
            if start and time.monotonic() > deadline:
                return len(names) - start
            for name, known in overview.known(names[start : start + _AT_ONCE], t).items():
                self._keep(name, known and entry_data(known), t)
        return 0

    def _keep(self, name: str, data: Json | None, t: float) -> None:
        old = self._entries.get(name)
        version = old.version if old and old.data == data else self._version
        self._entries[name] = _Entry(self._revisions.get(name), t, data, version)
