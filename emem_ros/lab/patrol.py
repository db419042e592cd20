"""Rounds of a home's surfaces in a fixed order, whatever the memory believes."""

from __future__ import annotations

import math
from collections import deque

from emem_ros.lab.home import Furniture, Home
from emem_ros.lab.robot import BUILD
from emem_ros.planning.context import Result
from emem_ros.planning.search.costs import LOOK_S
from emem_ros.planning.skills.primitives import Skills


class Patrol:
    """Its methods are tasks for `Planner.run`. It looks as a search does, and goes on where it last left off."""

    def __init__(self, home: Home) -> None:
        self._roadmap = home.grid.roadmap(BUILD.base_radius_m)
        self._round = deque(self._short_round([home.furniture[name] for name in home.names("surface")]))

    def whole_round(self, skills: Skills) -> Result:
        for _ in range(len(self._round)):
            self._visit_next(skills)
        return Result(True, "I went round.")

    def for_a_while(self, skills: Skills, budget_s: float) -> Result:
        """Comes back within the budget."""
        start = skills.pose()
        for _ in range(len(self._round)):
            stance = self._round[0].stance
            drive_m = self._roadmap.path_length_m(skills.pose(), stance) + self._roadmap.path_length_m(start, stance)
            if skills.context.elapsed_s + drive_m / BUILD.speed_m_s + LOOK_S > budget_s:
                break
            self._visit_next(skills)
        skills.navigate(start)
        return Result(True, "I patrolled.")

    def _visit_next(self, skills: Skills) -> None:
        piece = self._round[0]
        self._round.rotate(-1)
        skills.navigate(piece.stance, piece.name)
        skills.gaze.look_at(piece.point(0.0, 0.0, piece.floor_z), lambda: False)

    def _short_round(self, pieces: list[Furniture]) -> list[Furniture]:
        """Reverses stretches of the round for as long as that shortens it."""
        drive_m = {(a, b): self._roadmap.path_length_m(a.stance, b.stance) for a in pieces for b in pieces}

        def length_m(order: list[Furniture]) -> float:
            return sum(drive_m[leg] for leg in zip(order, order[1:] + order[:1], strict=True))

        shortest_m = math.inf
        while (now_m := length_m(pieces)) < shortest_m - 1e-3:
            spans = [(i, j) for j in range(len(pieces) + 1) for i in range(j)]
            pieces, shortest_m = (
                min((pieces[:i] + pieces[i:j][::-1] + pieces[j:] for i, j in spans), key=length_m),
                now_m,
            )
        return pieces
