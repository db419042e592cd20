"""A memory that can be copied, so that every variant of an episode starts from one played history."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.connection import Connection
from emem_ros.memory.storage.store import Store
from emem_ros.memory.tracking.track import Track
from emem_ros.model.records import Correction, Event, Place, Told
from emem_ros.model.settings import Settings
from emem_ros.model.validity import Validity
from emem_ros.model.view import View

Record = View | Event | Told | Correction
M = TypeVar("M", bound="BenchMemory")


class BenchMemory(Memory):
    """The product's memory, temporary, with ways to copy it and to empty one of its parts."""

    @classmethod
    def knowing(cls: type[M], places: Iterable[Place]) -> M:
        memory = cls(Connection(Store(None), None, None), None)
        for place in places:
            memory.add_place(place)
        return memory

    @classmethod
    def copy_of(
        cls: type[M], other: BenchMemory, settings: Settings | None = None, validity: Validity | None = None
    ) -> M:
        other._opened.save()
        store = Store(None)
        store.copy_from(other.store)
        return cls(Connection(store, settings, validity), None)

    def play(self, records: Iterable[Record]) -> None:
        for record in records:
            if isinstance(record, View):
                self.observe(record)
            elif isinstance(record, Event):
                self.record(record)
            elif isinstance(record, Told):
                self.tell(record)
            else:
                self.correct(record)

    def entries(self) -> list[Track]:
        """Objects and glimpses."""
        return list(self._opened.parts.tracks.each(glimpses=True))

    def drop_scenes(self) -> None:
        """All that was only seen in passing."""
        for entry in self.entries():
            if not entry.confirmed:
                self.forget(entry.name)

    def drop_appearance(self) -> None:
        for entry in self.entries():
            entry.color_votes, entry.embedding, entry.caption = {}, None, None
            self._opened.parts.tracks.save(entry)

    def drop_objects(self) -> None:
        for entry in self.entries():
            if entry.confirmed:
                self.forget(entry.name)

    def drop_events(self) -> None:
        self._opened.parts.flush()
        self._opened.parts.events.table.clear()
        self._opened.drop_caches()
