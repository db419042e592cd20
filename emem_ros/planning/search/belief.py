"""Where one search may look next. Every probability is the memory's, which hears of each look and each reply itself;
the search keeps only where it has stood, so that it tries other sides, and ends."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.model.answers import Belief
from emem_ros.planning.robot import BasePose
from emem_ros.planning.spots import AT_A_KNOWN_PLACE, Layout, Spot

_WORTH_ANOTHER_SIDE = 0.15  # what the memory must still give a spot after a look
_WORTH_A_MENTION = 0.3
_SIDES_IF_NAMED, _MOST_SIDES = 2, 3
_SAME_LOOK_M = 0.4


class SearchBelief:
    def __init__(self) -> None:
        self.named: list[Spot] = []  # by a person
        self.obstacles: dict[Spot, str] = {}  # why a likely spot could not be seen
        self._sides: dict[Spot, list[BasePose]] = {}
        self._closed: set[Spot] = set()

    @property
    def visited(self) -> list[Spot]:
        return list(self._sides)

    def chances(self, layout: Layout, beliefs: Sequence[Belief]) -> dict[Spot, float]:
        """The chance that one of the objects is at each spot that is still worth a look."""
        chances = _any_of(layout, beliefs, anywhere=True)
        nowhere = max(0.0, 1 - sum(chances.values()))
        if named := self._named_to_try():
            chances, nowhere = {spot: chances.get(spot, 0.0) + 1e-6 for spot in named}, 0.0
        else:
            listed = _any_of(layout, beliefs, anywhere=False)
            likely = {spot for spot, chance in listed.items() if chance >= _WORTH_ANOTHER_SIDE}
            spent = self._closed | (self._sides.keys() - likely)
            chances = {spot: chance for spot, chance in chances.items() if spot not in spent}
        total = nowhere + sum(chances.values())
        return {spot: chance / total for spot, chance in chances.items() if chance > 0}

    def _named_to_try(self) -> list[Spot]:
        """Each from one side, and then each from another: a person who is right outweighs one look that misses."""
        tries = {spot: len(self._sides.get(spot, ())) for spot in self.named if spot not in self._closed}
        fewest = min(tries.values(), default=_SIDES_IF_NAMED)
        return [spot for spot, count in tries.items() if count == fewest < _SIDES_IF_NAMED]

    def sides_tried(self, spot: Spot) -> list[BasePose]:
        """Also at other parts of the same place that could not be seen."""
        alike = [other for other in self.obstacles if other.name == spot.name and other != spot]
        return [side for each in (spot, *alike) for side in self._sides.get(each, ())]

    def hear(self, spots: list[Spot]) -> None:
        """What a person names comes first. The memory can be told of one place, but not of "one of the drawers"."""
        self.named = spots
        for spot in spots:
            self._sides.pop(spot, None)
            self._closed.discard(spot)

    def looked(self, spot: Spot, pose: BasePose, layout: Layout) -> None:
        self._sides.setdefault(spot, []).append(pose)
        self.obstacles.pop(spot, None)
        if spot.container or len(self._sides[spot]) == _MOST_SIDES:
            self._closed.add(spot)
        for other in layout.spots():  # places overlap: a named table and the detected one, a couch and its arm
            if not (other in self._sides or other.container) and math.dist(other.point, spot.point) < _SAME_LOOK_M:
                self._sides[other] = [pose]

    def give_up_on(self, spot: Spot, chance: float, obstacle: str) -> None:
        self.note(spot, chance, obstacle)
        self._sides.setdefault(spot, [])
        self._closed.add(spot)

    def note(self, spot: Spot, chance: float, obstacle: str) -> None:
        """Of a spot that cannot be seen."""
        if chance >= _WORTH_A_MENTION:
            self.obstacles[spot] = obstacle


def _any_of(layout: Layout, beliefs: Sequence[Belief], anywhere: bool) -> dict[Spot, float]:
    if not beliefs and anywhere:
        return {spot: AT_A_KNOWN_PLACE * share for spot, share in layout.spread(layout.spots()).items()}
    chances: dict[Spot, float] = {}
    for belief in beliefs:
        for spot, chance in layout.chances(belief, anywhere).items():
            chances[spot] = 1 - (1 - chances.get(spot, 0.0)) * (1 - chance)
    return chances
