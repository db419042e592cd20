"""The views that a robot keeps until the memory has them."""

from __future__ import annotations

import itertools
from collections import deque
from contextlib import suppress

from emem_ros.common.errors import StoreError
from emem_ros.memory.storage.view_queue import Dating, QueueEntry, ViewQueue

THINNED_GAP_S = 1.0  # the memory's default vote_interval_s: a parked camera's frames in between are no votes
ROOM_MADE = 0.1  # of the budget, each time that it is full


class Outbox:
    """When it is full, it thins the oldest views to one a second. Only then does it give up the oldest outright."""

    def __init__(self, queue: ViewQueue, budget_bytes: float) -> None:
        self.queue, self._budget = queue, budget_bytes
        self._entries = deque(queue.entries())
        self.size = sum(entry.size for entry in self._entries)
        self.delivered = self.thinned = self.lost = 0

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, source: str, is_frame: bool, dating: Dating, message: bytes) -> None:
        self._entries.append(self.queue.add(source, is_frame, dating, message))
        self.size += len(message)
        if self.size > self._budget:
            self._make_room((1 - ROOM_MADE) * self._budget)

    def oldest(self, most: int, most_bytes: int) -> list[int]:
        """Their numbers: at least one, if there is any."""
        entries = list(itertools.islice(self._entries, most))
        fitting = sum(total <= most_bytes for total in itertools.accumulate(entry.size for entry in entries))
        return [entry.number for entry in entries[: max(1, fitting)]]

    def acknowledge(self, number: int) -> None:
        """The memory has all up to this one."""
        done = []
        while self._entries and self._entries[0].number <= number:
            done.append(self._entries.popleft())
        self.delivered += len(done)
        self._remove(done)

    def _make_room(self, wanted_bytes: float) -> None:
        kept: deque[QueueEntry] = deque()
        last_kept: dict[str, float] = {}
        gone, size = [], self.size
        for entry in self._entries:
            is_spare = entry.source in last_kept and abs(entry.moment - last_kept[entry.source]) < THINNED_GAP_S
            if size > wanted_bytes and entry.is_frame and is_spare:  # no other view stands in for a whole look
                gone.append(entry)
                size -= entry.size
                self.thinned += 1
            else:
                kept.append(entry)
                last_kept[entry.source] = entry.moment
        while size > wanted_bytes and len(kept) > 1:
            gone.append(kept.popleft())
            size -= gone[-1].size
            self.lost += 1
        self._entries = kept
        self._remove(gone)

    def _remove(self, entries: list[QueueEntry]) -> None:
        self.size -= sum(entry.size for entry in entries)
        with suppress(StoreError):  # on a full disk they go out again after a restart, and count once
            self.queue.delete(entry.number for entry in entries)
