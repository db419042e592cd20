"""Finding one object: at each step look, or ask, whichever is expected to cost least."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from emem_ros.memory.answers import Belief
from emem_ros.memory.durations import spoken
from emem_ros.planning.costs import LOOK_S, OPEN_S, Odds, SearchOrder, ask_or_look_s
from emem_ros.planning.dialogue import Dialogue, last_news
from emem_ros.planning.errand import Replan, Stop
from emem_ros.planning.request import Request
from emem_ros.planning.robot import BasePose
from emem_ros.planning.skills import Skills, exactly
from emem_ros.planning.spots import Layout, Spot, has_state, is_locked
from emem_ros.planning.survey import survey

_AT_A_KNOWN_PLACE = 0.7  # the share of `elsewhere` that lies on or in places that the memory knows
_HINT_TRUST = 0.85
_OVERLOOKED, _HIDDEN = 0.1, 0.5  # what a vain look leaves of a spot's chance: in the open, and where it settled nothing
_WORTH_A_SECOND_LOOK = 0.15
_MOST_LOOKS = 3
_SAME_LOOK_M = 0.4
_MOST_SPOTS = 30  # weighed at once; the rest wait their turn
_NO_WAY_M = 100.0  # the detour that stands for a path that the navigation cannot plan now


@dataclass(frozen=True)
class Found:
    belief: Belief
    spot: Spot
    opened: bool = False  # the robot opened the spot's container, and it is still open


@dataclass
class _Visits:
    """This search's looks at one spot."""

    t: float
    chance: float  # what is left
    again: bool
    sides: list[BasePose] = field(default_factory=list)


class Search:
    def __init__(self, skills: Skills, dialogue: Dialogue, request: Request, order: SearchOrder, to_pick: bool = False):
        self._skills, self._dialogue, self._request, self._order, self._to_pick = (
            skills,
            dialogue,
            request,
            order,
            to_pick,
        )
        self._visits: dict[Spot, _Visits] = {}
        self._detours_m: dict[Spot, float] = {}
        self._hinted: list[Spot] = []
        self._obstacles: dict[Spot, str] = {}  # why a likely spot could not be seen
        self._asked = self._swept = self._toured = False

    def run(self) -> Found:
        """Raises `Stop` when there is nowhere left to look. It can be run again, and goes on where it was."""
        skills = self._skills
        while True:
            skills.errand.check()
            layout, beliefs = skills.layout(), self._request.beliefs(skills.memory, skills.robot.now())
            spots, odds = self._odds(self._chances(layout, beliefs))
            order = self._order(odds) if spots else []
            if reason := self._reason_to_ask(beliefs, odds, order):
                self._asked = True
                self._take_hint(self._dialogue.where(self._request, beliefs, reason, bool(self._obstacles)))
            elif order:
                if found := self._try(spots[order[0]], float(odds.chance[order[0]]), layout, beliefs):
                    return found
            elif not self._toured:
                self._toured = True
                skills.report("Touring the rest of the home", "it is at no place that I know")
                since = skills.robot.now()
                survey(skills, self._seen_since(since), [spot.point for spot in self._visits])
                if found := self._found(since):
                    return found
            else:
                raise Stop(self._failure(layout, beliefs))

    def rule_out(self, spot: Spot) -> None:
        """What was seen at a spot was not there after all."""
        self._visited(spot, _OVERLOOKED, again=True)

    def _chances(self, layout: Layout, beliefs: Sequence[Belief]) -> dict[Spot, float]:
        """The memory's probabilities, with what this search has heard and has seen for itself."""
        chances = (
            {} if beliefs else {s: _AT_A_KNOWN_PLACE * share for s, share in layout.spread(layout.spots()).items()}
        )
        for belief in beliefs:
            for spot, chance in layout.chances(belief, _AT_A_KNOWN_PLACE).items():
                chances[spot] = 1 - (1 - chances.get(spot, 0.0)) * (1 - chance)
        if hinted := layout.spread([spot for spot in self._hinted if spot not in self._visits]):
            chances = {spot: (1 - _HINT_TRUST) * chance for spot, chance in chances.items()}
            for spot, share in hinted.items():
                chances[spot] = chances.get(spot, 0.0) + _HINT_TRUST * share
        nowhere = max(0.0, 1 - sum(chances.values()))
        sighted = {layout.last_spot(belief): belief.last_seen for belief in beliefs if belief.status != "missing"}
        for spot, visits in self._visits.items():
            if len(visits.sides) >= _MOST_LOOKS or not (visits.again or sighted.get(spot, -math.inf) > visits.t):
                chances.pop(spot, None)
            elif sighted.get(spot, -math.inf) <= visits.t:
                chances[spot] = visits.chance
        total = nowhere + sum(chances.values())
        return {spot: chance / total for spot, chance in chances.items() if chance > 0 and self._opens(spot, chance)}

    def _opens(self, spot: Spot, chance: float) -> bool:
        if not (spot.container and spot.status) or has_state(spot.status, "open"):
            return True
        if is_locked(spot.status) or not self._skills.robot.status().can_manipulate:
            self._note(spot, chance, "is locked" if is_locked(spot.status) else "I cannot open")
            return False
        return True

    def _odds(self, chances: dict[Spot, float]) -> tuple[list[Spot], Odds]:
        floor, pose, speed_m_s = self._skills.floor(), self._skills.pose(), self._skills.settings.speed_m_s
        spots: list[Spot] = []
        anchors, first_m = [], []
        for spot in sorted(chances, key=lambda spot: -chances[spot]):
            if (stand_off := floor.stand_off(spot, pose)) is None:
                self._note(
                    spot, chances[spot], "I must keep out of" if floor.is_kept_out(spot.point) else "I cannot get to"
                )
            elif len(spots) < _MOST_SPOTS:
                spots.append(spot)
                anchors.append(floor.anchor(spot, pose))
                first_m.append(stand_off[1])
        between_m = np.array([floor.roadmap.distances_from_node_m(node)[anchors] for node in anchors])
        extra_s = np.array(
            [LOOK_S + OPEN_S * bool(spot.container) + self._detours_m.get(spot, 0.0) / speed_m_s for spot in spots]
        )
        chance = np.array([(1 - _OVERLOOKED / 2) * chances[spot] for spot in spots])
        return spots, Odds(chance, np.array(first_m) / speed_m_s + extra_s, between_m / speed_m_s + extra_s)

    def _reason_to_ask(self, beliefs: Sequence[Belief], odds: Odds, order: Sequence[int]) -> str | None:
        interruption_s = self._skills.settings.interruption_cost_s
        if self._asked or not self._dialogue.may_ask_where(self._request, beliefs):
            return None
        if not order:
            return "I know of no other place to look"
        if interruption_s == 0:
            return "a question costs nothing"
        if not self._visits and any(belief.status == "fresh" for belief in beliefs):
            return None
        ask_s, look_s = ask_or_look_s(odds, order, interruption_s)
        return f"asking should cost {ask_s:.0f} s, and searching on {look_s:.0f} s" if ask_s < look_s else None

    def _take_hint(self, spots: list[Spot]) -> None:
        self._hinted = spots
        for spot in spots:
            self._visits.pop(spot, None)

    def _try(self, spot: Spot, chance: float, layout: Layout, beliefs: Sequence[Belief]) -> Found | None:
        skills = self._skills
        expected = next((b for b in beliefs if b.status != "missing" and layout.last_spot(b) == spot), None)
        alike = [other for other in self._obstacles if other.name == spot.name and other != spot]
        sides = [side for each in (spot, *alike) if each in self._visits for side in self._visits[each].sides]
        if self._is_a_longer_way(spot):
            return None
        skills.report(f"Looking for the {self._request.label} at {spot.name}", self._why(spot, chance, expected, sides))
        for_the_arm = self._to_pick and expected is not None and expected.position and not sides and not spot.container
        target = exactly(expected.position, spot) if for_the_arm and expected and expected.position else spot
        try:
            changed = self._watch(spot, layout)
            there = skills.approach(target, bool(spot.container or for_the_arm), sides, changed)
            there = there or (bool(for_the_arm) and skills.approach(spot, False, sides, changed))
        except Replan:
            skills.report("Planning anew", f"the memory has news of the {self._request.label}")
            return None
        if not there:
            self._note(spot, chance, "I cannot get to")
            self._visited(spot, chance, again=False)
            return None
        return self._look_inside(spot, chance) if spot.container else self._look(target, chance, expected is not None)

    def _is_a_longer_way(self, spot: Spot) -> bool:
        """The map knows of no shut door or parked pram, so the navigation is asked once before each drive."""
        if spot in self._detours_m or not (stand_off := self._skills.floor().stand_off(spot, self._skills.pose())):
            return False
        goal, mapped_m = stand_off
        planned_m = self._skills.path_length_m(goal) if mapped_m > 0.5 else None
        longer = planned_m is not None and planned_m > 1.3 * mapped_m + 1.0
        self._detours_m[spot] = min(planned_m - mapped_m, _NO_WAY_M) if longer and planned_m else 0.0
        if longer:
            self._skills.report("Planning anew", f"the way to {spot.name} is blocked, or longer than the map shows")
        return longer

    def _why(self, spot: Spot, chance: float, expected: Belief | None, sides: Sequence[BasePose]) -> str:
        if sides:
            return f"from another side, since it may have been hidden ({chance:.0%})"
        if spot in self._hinted:
            return "I was told that it is there"
        if expected:
            age = spoken(self._skills.robot.now() - expected.last_seen)
            return f"I saw it there {age} ago, and the entry is {expected.status} ({chance:.0%})"
        return f"the best chance for the drive ({chance:.0%})"

    def _watch(self, goal: Spot, layout: Layout) -> Callable[[], bool]:
        """Whether, on the way to a spot, the object has been seen somewhere else, or has gone missing."""

        def news() -> set[tuple[str, Spot | None, str]]:
            known = self._request.known(self._skills.memory, self._skills.robot.now())
            last = ((belief.object, layout.last_spot(belief), belief.status) for belief in known)
            return {(name, spot, status) for name, spot, status in last if status == "missing" or spot != goal}

        before = news()
        return lambda: any(status in ("fresh", "missing") for _, _, status in news() - before)

    def _look(self, spot: Spot, chance: float, expected: bool) -> Found | None:
        skills, since = self._skills, self._skills.robot.now()
        skills.eyes.look_at(spot.point, self._seen_since(since))
        if found := self._found(since):
            return found
        layout, known = skills.layout(), self._request.known(skills.memory, skills.robot.now())
        hidden = any(b.status != "missing" and b.position and layout.last_spot(b) == spot for b in known)
        if hidden:
            self._note(spot, chance, "I could not see well")
        else:
            self._obstacles.pop(spot, None)
        self._visited(spot, chance * (_HIDDEN if hidden else _OVERLOOKED), hidden or chance >= _WORTH_A_SECOND_LOOK)
        for other in layout.spots():  # places overlap: a named table and the detected one, a couch and its arm
            if not (other in self._visits or other.container) and math.dist(other.point, spot.point) < _SAME_LOOK_M:
                self._visited(other, 0.0, again=False)
        if expected and not (hidden or self._swept or spot.container):
            self._swept = True
            skills.report("Looking around", f"the {self._request.label} is not at {spot.name}")
            skills.eyes.sweep(self._seen_since(since))
        return self._found(since)

    def _look_inside(self, spot: Spot, chance: float) -> Found | None:
        skills, was_open = self._skills, bool(spot.status and has_state(spot.status, "open"))
        if not (outcome := skills.open(spot)).succeeded:
            skills.report(f"Leaving {spot.name}", f"it does not open: {outcome.reason}")
            self._note(spot, chance, "does not open")
            self._visited(spot, chance, again=False)
            return None
        found = self._look(spot, chance, expected=False)
        if found and found.spot.container == spot.container:
            return Found(found.belief, spot, opened=not was_open)
        if not was_open:
            skills.close(spot)
        return found

    def _sighted(self, since: float) -> list[Belief]:
        known = self._request.known(self._skills.memory, self._skills.robot.now())
        return [belief for belief in known if belief.last_seen > since and belief.status != "missing"]

    def _seen_since(self, since: float) -> Callable[[], bool]:
        return lambda: bool(self._sighted(since))

    def _found(self, since: float) -> Found | None:
        """An object counts as found once it is seen from near by. One that is seen from afar is only a good lead."""
        skills = self._skills
        if not (sighted := self._sighted(since)):
            return None
        layout, pose = skills.layout(), skills.pose()
        for belief in sighted:
            spot = layout.last_spot(belief)
            if spot and math.dist(pose[:2], spot.point[:2]) <= skills.settings.view_range_m + 0.3 + spot.width_m:
                return Found(belief, spot)
        return None

    def _visited(self, spot: Spot, chance_left: float, again: bool) -> None:
        sides = self._visits[spot].sides if spot in self._visits else []
        self._visits[spot] = _Visits(self._skills.robot.now(), chance_left, again, [*sides, self._skills.pose()])

    def _note(self, spot: Spot, chance: float, obstacle: str) -> None:
        if chance >= 0.3:
            self._obstacles[spot] = obstacle

    def _failure(self, layout: Layout, beliefs: Sequence[Belief]) -> str:
        last = max(beliefs, key=lambda belief: belief.last_seen, default=None)
        news = last_news(self._request, last, layout, self._skills.robot.now(), hidden=True)
        doubts = [f" It may be at {spot.name}, which {obstacle}." for spot, obstacle in self._obstacles.items()]
        return f"I could not find it. {news}{''.join(dict.fromkeys(doubts))}"
