"""Expected costs, in seconds of the robot's time: in what order to search, and whether to ask first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emem_ros.geometry.pose import Floats

LOOK_S = 4.0
STOP_S = 10.0  # what a goal of its own adds to a drive: to plan, turn, brake and line up
OPEN_S = 20.0  # to open a container and close it again
NOT_FOUND_S = 300.0  # what it costs when no known place has it
_PERSON_KNOWS = 0.8


@dataclass(frozen=True)
class Odds:
    """A search over n spots."""

    chance: Floats  # (n,): that a look at each finds the object; the rest is the chance that none does
    first_s: Floats  # (n,): to drive to each from here, and look
    next_s: Floats  # (n, n): to drive from one to another, and look

    def steps_s(self, order: ArrayLike) -> Floats:
        """This and the next two take one order of the spots' indices, or several as rows."""
        spots = np.asarray(order, dtype=np.intp)
        return np.concatenate([self.first_s[spots[..., :1]], self.next_s[spots[..., :-1], spots[..., 1:]]], axis=-1)

    def not_yet(self, order: ArrayLike) -> Floats:
        """The chance that the object is still to be found before each look, and after the last."""
        found = np.cumsum(self.chance[np.asarray(order, dtype=np.intp)], axis=-1)
        return np.maximum(1 - np.concatenate([0 * found[..., :1], found], axis=-1), 1e-9)

    def expected_s(self, order: ArrayLike) -> Floats:
        return np.sum(self.steps_s(order) * self.not_yet(order)[..., :-1], axis=-1)


SearchOrder = Callable[[Odds], Sequence[int]]


def cheapest_order(odds: Odds) -> Sequence[int]:
    """Starts from the most chance per second at each step, which is short-sighted, and rearranges while that pays."""
    order, rearrangements = np.array(_greedy_order(odds)), _rearrangements(len(odds.chance))
    while best := int(np.argmin(odds.expected_s(order[rearrangements]).round(6))):
        order = order[rearrangements[best]]
    return [int(spot) for spot in order]


def _greedy_order(odds: Odds) -> list[int]:
    order, rate = [int(np.argmax(odds.chance / odds.first_s))], (odds.chance + 1e-12) / odds.next_s
    for _ in range(len(odds.chance) - 1):
        rate[:, order[-1]] = -1.0
        order.append(int(rate[order[-1]].argmax()))
    return order


@cache
def _rearrangements(count: int) -> NDArray[np.intp]:
    """No change first; then each stretch reversed, and rotated by one or two steps either way."""
    same, changed = list(range(count)), set()
    for start, end in itertools.combinations(range(count + 1), 2):
        stretch = same[start:end]
        for other in (stretch[::-1], *(stretch[turn:] + stretch[:turn] for turn in (1, 2, -1, -2))):
            changed.add((*same[:start], *other, *same[end:]))
    return np.array(sorted(changed))


def ask_or_look_s(odds: Odds, order: Sequence[int], interruption_s: float) -> tuple[float, float]:
    """The expected cost of asking now, and of looking first, with the question kept for its best moment."""
    steps_s, not_yet = odds.steps_s(order), odds.not_yet(order)
    direct_s = float(np.mean(odds.first_s))  # to a place that the person names, if it is none of the likely ones
    alone_s = NOT_FOUND_S
    ask_s = interruption_s + _PERSON_KNOWS * direct_s + (1 - _PERSON_KNOWS) * alone_s
    look_s, told_sum_s = alone_s, not_yet[-1] * direct_s
    for step in reversed(range(len(order))):
        miss = not_yet[step + 1] / not_yet[step]
        look_s = steps_s[step] + miss * min(ask_s, look_s)
        alone_s = steps_s[step] + miss * alone_s
        told_sum_s += odds.chance[order[step]] * odds.first_s[order[step]]
        ask_s = interruption_s + _PERSON_KNOWS * told_sum_s / not_yet[step] + (1 - _PERSON_KNOWS) * alone_s
    return float(ask_s), float(look_s)
