"""A memory's file, read beside whoever writes it. The file may come into being, or be replaced, at any time."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from emem_ros.common.errors import StoreError
from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.seal import identity
from emem_ros.model.view import Embedder

_PATIENCE_S = 20.0


class Reader:
    """One thread at a time has the memory. Each kind of question has a reader, so that a slow one holds up no other."""

    def __init__(self, path: Path, embedder: Embedder | None = None) -> None:
        self._path, self._embedder = path, embedder
        self._lock = threading.Lock()
        self._memory: Memory | None = None
        self._identity: object = None

    @contextmanager
    def __call__(self) -> Iterator[Memory]:
        if not self._lock.acquire(timeout=_PATIENCE_S):
            raise StoreError("the memory is still busy with an earlier question: ask again")
        try:
            if self._memory is None or identity(self._path) != self._identity:
                self._close()
                self._identity = identity(self._path)
                self._memory = Memory.open(self._path, read_only=True, embedder=self._embedder)
            yield self._memory
        finally:
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._memory:
            self._memory.close()
        self._memory = None
