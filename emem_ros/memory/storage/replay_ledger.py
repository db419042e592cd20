"""Fingerprints of the records that logs and bags have brought, so that a second copy counts once."""

from __future__ import annotations

import logging

from emem_ros.memory.storage.store import Store

TIMELESS = 0.0  # the time under which a fingerprint is kept for ever
KEPT_ANYWAY = 10_000

logger = logging.getLogger(__name__)


class ReplayLedger:
    """Old fingerprints give way to the stretch of time that they covered, which is then closed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._closed: list[float] | None = store.get("played_between")
        self._warned = False

    def has(self, t: float, digest: bytes) -> bool:
        if self._closed and self._closed[0] <= t <= self._closed[1]:
            if not self._warned:
                logger.warning("leaving out records from a time that was played, and is past `retention_s`")
            self._warned = True
            return True
        return bool(self._store.value("SELECT 1 FROM played WHERE t = ? AND digest = ?", t, digest))

    def note(self, t: float, digest: bytes) -> None:
        self._store.write("INSERT OR IGNORE INTO played VALUES (?, ?)", t, digest)

    def prune(self, before: float) -> None:
        old = "FROM played WHERE t > ? AND t < ?"
        [(count, first, last)] = self._store.rows(f"SELECT count(*), min(t), max(t) {old}", TIMELESS, before)
        if count > (0 if self._closed else KEPT_ANYWAY):
            times = [first, last, *(self._closed or ())]
            self._closed = [min(times), max(times)]
            self._store.set("played_between", self._closed)
            self._store.write(f"DELETE {old}", TIMELESS, before)
