"""A hand-over between threads that holds one item of each camera, so that a slow worker never has a queue."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Newest(Generic[T]):
    def __init__(self) -> None:
        self.skipped = 0
        self._items: dict[Hashable, T] = {}  # a newer item keeps its key's place in the line
        self._closed = False
        self._changed = threading.Condition()

    def put(self, key: Hashable, item: T) -> None:
        with self._changed:
            self.skipped += key in self._items
            self._items[key] = item
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def __iter__(self) -> Iterator[T]:
        """Waits for each item, until closed."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._items)
                if self._closed:
                    return
                item = self._items.pop(next(iter(self._items)))
            yield item
