"""The views that a robot keeps until the memory has them."""

from __future__ import annotations

import itertools
from collections import deque
from typing import NamedTuple

from emem_ros.model.view import View

THINNED_GAP_S = 1.0  # the memory's default vote_interval_s: a parked camera's frames in between are no votes
ROOM_MADE = 0.1  # of the budget, each time that it is full
_BYTES_OF_A_RECORD = 1500  # Python's objects around a view or a detection


class Letter(NamedTuple):
    number: int
    view: View
    size: int  # in bytes


class Outbox:
    """When it is full, it thins the oldest views to one a second. Only then does it give up the oldest outright."""

    def __init__(self, budget_bytes: float) -> None:
        self._budget = budget_bytes
        self._letters: deque[Letter] = deque()
        self._numbers = itertools.count(1)
        self.size = 0
        self.delivered = self.thinned = self.lost = 0

    def __len__(self) -> int:
        return len(self._letters)

    def add(self, view: View) -> None:
        self._letters.append(Letter(next(self._numbers), view, _size(view)))
        self.size += self._letters[-1].size
        if self.size > self._budget:
            self._make_room((1 - ROOM_MADE) * self._budget)

    def oldest(self, most: int, most_bytes: int) -> list[Letter]:
        """At least one, if there is any."""
        letters = list(itertools.islice(self._letters, most))
        fitting = sum(total <= most_bytes for total in itertools.accumulate(letter.size for letter in letters))
        return letters[: max(1, fitting)]

    def acknowledge(self, number: int) -> None:
        """The memory has all up to this one."""
        while self._letters and self._letters[0].number <= number:
            self.size -= self._letters.popleft().size
            self.delivered += 1

    def _make_room(self, wanted_bytes: float) -> None:
        kept: deque[Letter] = deque()
        last_kept: dict[str, float] = {}
        for letter in self._letters:
            view = letter.view
            is_frame = view.camera is not None or view.votes  # a whole look decides alone, so no other stands in for it
            is_spare = view.source in last_kept and abs(view.t - last_kept[view.source]) < THINNED_GAP_S
            if self.size > wanted_bytes and is_frame and is_spare:
                self.size -= letter.size
                self.thinned += 1
            else:
                kept.append(letter)
                last_kept[view.source] = view.t
        while self.size > wanted_bytes and len(kept) > 1:
            self.size -= kept.popleft().size
            self.lost += 1
        self._letters = kept


def _size(view: View) -> int:
    size = _BYTES_OF_A_RECORD * (1 + len(view.detections)) + 100 * len(view.labels or ())
    size += sum(each.embedding.vector.nbytes for each in (*view.detections, view.picture) if each and each.embedding)
    return size + (view.camera.depth_m.nbytes if view.camera else 0) + (len(view.picture.jpeg) if view.picture else 0)
