"""The views that a robot keeps until the memory has them."""

from __future__ import annotations

import itertools
from collections import deque
from typing import NamedTuple

from emem_ros.model.view import View

THINNED_GAP_S = 1.0  # the memory's default vote_interval_s: a parked camera's frames in between are no votes
ROOM_MADE = 0.1  # of the budget, each time that it is full
_BYTES_OF_A_RECORD = 1500  # Python's objects around a view or a detection


class QueuedView(NamedTuple):
    number: int
    view: View
    size: int  # in bytes


class Outbox:
    """When it is full, it thins the oldest views to one a second. Only then does it give up the oldest outright."""

    def __init__(self, budget_bytes: float) -> None:
        self._budget = budget_bytes
        self._queued_views: deque[QueuedView] = deque()
        self._numbers = itertools.count(1)
        self.size = 0
        self.delivered = self.thinned = self.lost = 0

    def __len__(self) -> int:
        return len(self._queued_views)

    def add(self, view: View) -> None:
        self._queued_views.append(QueuedView(next(self._numbers), view, _size(view)))
        self.size += self._queued_views[-1].size
        if self.size > self._budget:
            self._make_room((1 - ROOM_MADE) * self._budget)

    def oldest(self, most: int, most_bytes: int) -> list[QueuedView]:
        """At least one, if there is any."""
        queued_views = list(itertools.islice(self._queued_views, most))
        fitting = sum(total <= most_bytes for total in itertools.accumulate(queued.size for queued in queued_views))
        return queued_views[: max(1, fitting)]

    def acknowledge(self, number: int) -> None:
        """The memory has all up to this one."""
        while self._queued_views and self._queued_views[0].number <= number:
            self.size -= self._queued_views.popleft().size
            self.delivered += 1

    def _make_room(self, wanted_bytes: float) -> None:
        kept: deque[QueuedView] = deque()
        last_kept: dict[str, float] = {}
        for queued in self._queued_views:
            view = queued.view
            is_frame = view.camera is not None or view.votes  # a whole look decides alone, so no other stands in for it
            is_spare = view.source in last_kept and abs(view.t - last_kept[view.source]) < THINNED_GAP_S
            if self.size > wanted_bytes and is_frame and is_spare:
                self.size -= queued.size
                self.thinned += 1
            else:
                kept.append(queued)
                last_kept[view.source] = view.t
        while self.size > wanted_bytes and len(kept) > 1:
            self.size -= kept.popleft().size
            self.lost += 1
        self._queued_views = kept


def _size(view: View) -> int:
    size = _BYTES_OF_A_RECORD * (1 + len(view.detections)) + 100 * len(view.labels or ())
    size += sum(each.embedding.vector.nbytes for each in (*view.detections, view.picture) if each and each.embedding)
    return size + (view.camera.depth_m.nbytes if view.camera else 0) + (len(view.picture.jpeg) if view.picture else 0)
