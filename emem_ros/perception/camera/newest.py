"""A hand-over between threads that holds one item, so that a slow worker never has a queue."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Newest(Generic[T]):
    def __init__(self) -> None:
        self.skipped = 0
        self._item: T | None = None
        self._closed = False
        self._changed = threading.Condition()

    def put(self, item: T) -> None:
        with self._changed:
            self.skipped += self._item is not None
            self._item = item
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def __iter__(self) -> Iterator[T]:
        """Waits for each item, until closed."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._item is not None)
                item, self._item = self._item, None
            if self._closed or item is None:
                return
            yield item
