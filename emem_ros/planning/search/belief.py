"""Where a sought object may be: the memory's probabilities, with what one search has heard and seen for itself."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from emem_ros.model.answers import Belief
from emem_ros.planning.robot import BasePose
from emem_ros.planning.spots import AT_A_KNOWN_PLACE, Layout, Spot

OVERLOOKED, HIDDEN = 0.1, 0.5  # what a vain look leaves of a spot's chance: in the open, and where it settled nothing
_HINT_TRUST = 0.85
_WORTH_A_SECOND_LOOK = 0.15
_TWINS, _TIME_TO_MOVE_S = 0.4, 120.0
_MOST_LOOKS = 3
_SAME_LOOK_M = 0.4


@dataclass(frozen=True)
class _Visits:
    """This search's looks at one spot."""

    t: float
    chance: float  # what is left; 0 where it is not worth another look
    sides: tuple[BasePose, ...]


class SearchBelief:
    def __init__(self) -> None:
        self.hinted: list[Spot] = []
        self.obstacles: dict[Spot, str] = {}  # why a likely spot could not be seen
        self._visits: dict[Spot, _Visits] = {}

    @property
    def visited(self) -> list[Spot]:
        return list(self._visits)

    def chances(self, layout: Layout, beliefs: Sequence[Belief]) -> dict[Spot, float]:
        chances = _remembered(layout, beliefs)
        if hinted := layout.spread([spot for spot in self.hinted if spot not in self._visits]):
            chances = {spot: (1 - _HINT_TRUST) * chance for spot, chance in chances.items()}
            for spot, share in hinted.items():
                chances[spot] = chances.get(spot, 0.0) + _HINT_TRUST * share
        nowhere = max(0.0, 1 - sum(chances.values()))
        sighted = {layout.last_spot(belief): belief.last_seen for belief in beliefs if belief.status != "missing"}
        for spot, visits in self._visits.items():
            if len(visits.sides) >= _MOST_LOOKS:
                chances.pop(spot, None)
            elif sighted.get(spot, -math.inf) <= visits.t:
                chances[spot] = visits.chance
        total = nowhere + sum(chances.values())
        return {spot: chance / total for spot, chance in chances.items() if chance > 0}

    def sides_tried(self, spot: Spot) -> list[BasePose]:
        """Also at other parts of the same place that could not be seen."""
        alike = [other for other in self.obstacles if other.name == spot.name and other != spot]
        return [side for each in (spot, *alike) if each in self._visits for side in self._visits[each].sides]

    def hear(self, spots: list[Spot]) -> None:
        self.hinted = spots
        for spot in spots:
            self._visits.pop(spot, None)

    def looked_in_vain(self, spot: Spot, chance: float, hidden: bool, t: float, pose: BasePose, layout: Layout) -> None:
        if hidden:
            self.note(spot, chance, "I could not see well")
            self.visit(spot, HIDDEN * chance, t, pose)
        else:
            self.obstacles.pop(spot, None)
            again = chance >= _WORTH_A_SECOND_LOOK and spot not in self._visits
            self.visit(spot, OVERLOOKED * chance * again, t, pose)
        for other in layout.spots():  # places overlap: a named table and the detected one, a couch and its arm
            if not (other in self._visits or other.container) and math.dist(other.point, spot.point) < _SAME_LOOK_M:
                self.visit(other, 0.0, t, pose)

    def visit(self, spot: Spot, chance_left: float, t: float, pose: BasePose) -> None:
        sides = self._visits[spot].sides if spot in self._visits else ()
        self._visits[spot] = _Visits(t, chance_left, (*sides, pose))

    def note(self, spot: Spot, chance: float, obstacle: str) -> None:
        if chance >= 0.3:
            self.obstacles[spot] = obstacle


def _remembered(layout: Layout, beliefs: Sequence[Belief]) -> dict[Spot, float]:
    """The chance that any of the objects is at each spot."""
    if not beliefs:
        return {spot: AT_A_KNOWN_PLACE * share for spot, share in layout.spread(layout.spots()).items()}
    chances: dict[Spot, float] = {}
    for belief in beliefs:
        exists = _TWINS ** sum(may_have_become(belief, other) for other in beliefs)
        for spot, chance in layout.chances(belief).items():
            chances[spot] = 1 - (1 - chances.get(spot, 0.0)) * (1 - exists * chance)
    return chances


def may_have_become(older: Belief, newer: Belief) -> bool:
    """The memory cannot tell two cups of a set from one that was moved. Either way, the newer entry is true."""
    alike = older.color is not None and (older.label, older.color) == (newer.label, newer.color)
    return alike and newer.status != "missing" and newer.last_seen - older.last_seen > _TIME_TO_MOVE_S
