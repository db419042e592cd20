"""An open store with its configuration, and the transactions around every question and record."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict

from emem_ros.common.errors import InputError, StoreError
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.store import FAULTS, Store
from emem_ros.model.settings import Settings
from emem_ros.model.validity import Validity

_CLOCKS = {"wall": "wall time", "sim": "simulated time"}


class Connection:
    """A store remembers the configuration that it was last given, so that every reader answers alike."""

    def __init__(
        self,
        store: Store,
        settings: Settings | None,
        validity: Validity | None,
        clock: str | None = None,
        map_name: str | None = None,
    ) -> None:
        self.store = store
        self._given = settings, validity
        self._batches = 0
        self.needs_scrubbing = False  # something was forgotten, and the next commit is to leave no trace of it
        claims = self._claims(clock, map_name)  # a refusal comes before the first write
        self.load()
        if not store.read_only:
            with self.writing():
                for key, value in claims.items():
                    store.set(key, value)

    def load(self) -> None:
        store, (settings, validity), known = self.store, self._given, Settings.__dataclass_fields__
        kept = {name: value for name, value in store.get("settings", {}).items() if name in known}
        self.settings = settings or Settings.from_mapping(kept)
        periods = store.get("validity")
        self.validity = validity or (Validity.from_mapping(periods, str(store.path)) if periods else Validity.default())
        self._parts: Parts | None = None
        if not store.read_only:
            with self.writing():
                if settings:
                    store.set("settings", asdict(settings))
                if validity:
                    store.set("validity", validity.to_mapping())

    def _claims(self, clock: str | None, map_name: str | None) -> dict[str, str | None]:
        """Refuses to mix simulated with wall time, or one map's coordinates with another's."""
        if clock not in (None, *_CLOCKS):
            raise InputError(f"clock must be 'wall' or 'sim', not {clock!r}")
        path, had_clock, had_map = self.store.path, self.store.get("clock"), self.store.get("map")
        if clock and had_clock and clock != had_clock:
            raise StoreError(f"{path} runs on {_CLOCKS[had_clock]}, not {_CLOCKS[clock]}: give each a store of its own")
        if map_name and had_map and map_name != had_map:
            raise StoreError(
                f"{path} belongs to the map {had_map!r}, not {map_name!r}: re-anchor it, or use another store"
            )
        return {"clock": had_clock or clock, "map": had_map or map_name}

    @property
    def parts(self) -> Parts:
        if self._parts is None:
            self._parts = Parts(self.store, self.settings, self.validity)
        return self._parts

    def drop_caches(self) -> None:
        self._parts = None

    @contextmanager
    def reading(self) -> Iterator[Parts]:
        """Beside a writer in another process, a question sees the store as of one commit."""
        try:
            if self.store.read_only and self.store.begin_reading():
                self._parts = None
            yield self.parts
            self.parts.tracks.trim()
            self.parts.submaps.trim()
        except FAULTS as error:
            raise self.store.explain(error) from error
        finally:
            if self.store.read_only:
                self.store.end_reading()

    @contextmanager
    def writing(self, sync: bool = True) -> Iterator[Parts]:
        """All or nothing, and with `sync` on disk at the end unless within a batch."""
        if self.store.read_only:
            raise StoreError(f"{self.store.path} was opened for reading only")
        try:
            yield self.parts
            self.parts.tracks.trim()
            self.parts.submaps.trim()
        except BaseException as error:
            self._abandon(error)
            raise
        if sync:
            self.sync()

    def sync(self) -> None:
        if not self._batches:
            self.commit()

    @contextmanager
    def batch(self) -> Iterator[None]:
        """All or nothing, apart from what `commit` has kept."""
        if self.store.read_only:
            yield
            return
        with self.writing(sync=False) as parts:
            parts.flush()  # what came before stays, whatever becomes of the batch
        self._batches += 1
        try:
            with self.store.savepoint():
                yield
        except BaseException as error:
            self.drop_caches()
            if isinstance(error, FAULTS):
                raise self.store.explain(error) from error
            raise
        finally:
            self._batches -= 1
            self.sync()

    def commit(self) -> None:
        if self.store.path or self._batches:  # a temporary memory has only a failing batch to be safe from
            self.save()

    def save(self) -> None:
        if self.store.read_only:
            return
        try:
            self.parts.flush()
            self.store.commit()
            if self.needs_scrubbing and self.store.path and not self._batches:
                self.needs_scrubbing = False
                self.store.scrub()
        except BaseException as error:
            self._abandon(error)
            raise

    def _abandon(self, error: BaseException) -> None:
        """Goes back to the last commit: the caches may be half changed."""
        if self.store.path:
            with suppress(sqlite3.Error):
                self.store.rollback()
            self.drop_caches()
        if isinstance(error, FAULTS):
            raise self.store.explain(error) from error
