"""Finding one object: at each step look, or ask, whichever is expected to cost least."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.common.durations import spoken
from emem_ros.model.answers import Belief
from emem_ros.planning.context import Replan, Stop
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.belief import OVERLOOKED, SearchBelief, may_have_become
from emem_ros.planning.search.costs import LOOK_S, OPEN_S, STOP_S, Odds, SearchOrder, ask_or_look_s
from emem_ros.planning.search.dialogue import Dialogue, last_news
from emem_ros.planning.search.request import Request
from emem_ros.planning.search.survey import survey
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.planning.spots import Layout, Spot, has_state, is_locked

_MOST_SPOTS = 30  # weighed at once; the rest wait their turn
_NO_WAY_M = 100.0  # the detour that stands for a path that the navigation cannot plan now


@dataclass(frozen=True)
class Found:
    belief: Belief
    spot: Spot
    opened: bool = False  # the robot opened the spot's container, and it is still open


class Search:
    def __init__(self, skills: Skills, dialogue: Dialogue, request: Request, order: SearchOrder, to_pick: bool = False):
        self._skills, self._dialogue, self._request = skills, dialogue, request
        self._order, self._to_pick, self._belief = order, to_pick, SearchBelief()
        self._began_at = skills.robot.now()
        self._detours_m: dict[Spot, float] = {}
        self._asked = self._swept = self._toured = False

    def run(self) -> Found:
        """Raises `Stop` when there is nowhere left to look. It can be run again, and goes on where it was."""
        skills = self._skills
        while True:
            skills.context.check()
            layout, beliefs = skills.layout(), self._beliefs()
            spots, odds = self._odds(
                {s: p for s, p in self._belief.chances(layout, beliefs).items() if self._opens(s, p)}
            )
            order = self._order(odds) if spots else []
            if reason := self._reason_to_ask(beliefs, odds, order):
                self._asked = True
                self._belief.hear(self._dialogue.where(self._request, beliefs, reason, bool(self._belief.obstacles)))
            elif order:
                if found := self._try(spots[order[0]], float(odds.chance[order[0]]), layout, beliefs):
                    return found
            elif not self._toured:
                self._toured = True
                skills.report("Touring the rest of the home", "it is at no place that I know")
                since = skills.robot.now()
                survey(skills, self._seen_since(since), [spot.point for spot in self._belief.visited])
                if found := self._found(since):
                    return found
            else:
                raise Stop(self._failure(layout, beliefs))

    def rule_out(self, spot: Spot) -> None:
        """What was seen at a spot was not there after all."""
        self._belief.visit(spot, OVERLOOKED, self._skills.robot.now(), self._skills.pose())

    def _beliefs(self) -> list[Belief]:
        """Those of the request, and glimpses that may be the object: a newer one that looks the same, or, for want of
        anything better, an earlier one in another colour, which a frame or two can get wrong."""
        memory, now, request = self._skills.memory, self._skills.robot.now(), self._request
        beliefs = request.beliefs(memory, now)
        if newest := max(beliefs, key=lambda belief: belief.last_seen, default=None):
            alike = (other for other in memory.search(newest.label, now) if may_have_become(newest, other))
            return beliefs + [other for other in alike if other.object not in request.others]
        if request.color is None:
            return []
        sure = {belief.object for belief in memory.where(request.label, now)}
        unsure = (b for b in memory.search(request.label, now) if b.object not in sure and b.label == request.label)
        return [belief for belief in unsure if belief.last_seen < self._began_at]

    def _opens(self, spot: Spot, chance: float) -> bool:
        if not (spot.container and spot.status) or has_state(spot.status, "open"):
            return True
        if is_locked(spot.status) or not self._skills.robot.status().can_manipulate:
            self._belief.note(spot, chance, "is locked" if is_locked(spot.status) else "I cannot open")
            return False
        return True

    def _odds(self, chances: dict[Spot, float]) -> tuple[list[Spot], Odds]:
        nav_map, pose, speed_m_s = self._skills.navigation_map(), self._skills.pose(), self._skills.settings.speed_m_s
        spots: list[Spot] = []
        anchors, first_m = [], []
        for spot in sorted(chances, key=lambda spot: -chances[spot]):
            if (stand_off := nav_map.stand_off(spot, pose)) is None:
                self._belief.note(
                    spot, chances[spot], "I must keep out of" if nav_map.is_kept_out(spot.point) else "I cannot get to"
                )
            elif len(spots) < _MOST_SPOTS:
                spots.append(spot)
                anchors.append(nav_map.anchor(spot, pose))
                first_m.append(stand_off[1])
        between_m = np.array([nav_map.roadmap.distances_from_node_m(node)[anchors] for node in anchors])
        detours_m = np.array([self._detours_m.get(spot, 0.0) for spot in spots])
        extra_s = STOP_S + LOOK_S + OPEN_S * np.array([bool(spot.container) for spot in spots]) + detours_m / speed_m_s
        chance = np.array([(1 - OVERLOOKED / 2) * chances[spot] for spot in spots])
        return spots, Odds(chance, np.array(first_m) / speed_m_s + extra_s, between_m / speed_m_s + extra_s)

    def _reason_to_ask(self, beliefs: Sequence[Belief], odds: Odds, order: Sequence[int]) -> str | None:
        interruption_s = self._skills.settings.interruption_cost_s
        if self._asked or not self._dialogue.may_ask_where(self._request, beliefs):
            return None
        if not order:
            return "I know of no other place to look"
        if interruption_s == 0:
            return "a question costs nothing"
        if not self._belief.visited and any(belief.status == "fresh" for belief in beliefs):
            return None
        ask_s, look_s = ask_or_look_s(odds, order, interruption_s)
        return f"asking should cost {ask_s:.0f} s, and searching on {look_s:.0f} s" if ask_s < look_s else None

    def _try(self, spot: Spot, chance: float, layout: Layout, beliefs: Sequence[Belief]) -> Found | None:
        skills = self._skills
        expected = next((b for b in beliefs if b.status != "missing" and layout.last_spot(b) == spot), None)
        sides = self._belief.sides_tried(spot)
        if self._is_a_longer_way(spot):
            return None
        skills.report(
            f"Looking for the {self._request.spoken} at {spot.name}", self._why(spot, chance, expected, sides)
        )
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
            self._give_up_on(spot, chance, "I cannot get to")
            return None
        return self._look_inside(spot, chance) if spot.container else self._look(target, chance, expected is not None)

    def _is_a_longer_way(self, spot: Spot) -> bool:
        """The map knows of no shut door or parked pram, so the navigation is asked once before each drive."""
        if spot in self._detours_m or not (
            stand_off := self._skills.navigation_map().stand_off(spot, self._skills.pose())
        ):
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
        if spot in self._belief.hinted:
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
        for _ in range(2):  # while it is still believed to be there, a few more frames cost less than another drive
            skills.gaze.look_at(spot.point, self._seen_since(since))
            if found := self._found(since):
                return found
            layout, beliefs = skills.layout(), self._beliefs()
            there = [b for b in beliefs if b.status != "missing" and b.position and layout.last_spot(b) == spot]
            if all(belief.unverifiable for belief in there):
                break
        hidden = any(belief.unverifiable or not belief.note for belief in there)  # a note: it was seen to be empty
        chance *= OVERLOOKED if expected and not there else 1.0  # it took several frames to prove the spot empty
        self._belief.looked_in_vain(spot, chance, hidden, skills.robot.now(), skills.pose(), layout)
        if expected and not (hidden or self._swept or spot.container):
            self._swept = True
            skills.report("Looking around", f"the {self._request.label} is not at {spot.name}")
            skills.gaze.sweep(self._seen_since(since))
        return self._found(since)

    def _look_inside(self, spot: Spot, chance: float) -> Found | None:
        skills, was_open = self._skills, bool(spot.status and has_state(spot.status, "open"))
        if not (outcome := skills.open(spot)).succeeded:
            skills.report(f"Leaving {spot.name}", f"it does not open: {outcome.reason}")
            self._give_up_on(spot, chance, "does not open")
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

    def _give_up_on(self, spot: Spot, chance: float, obstacle: str) -> None:
        self._belief.note(spot, chance, obstacle)
        self._belief.visit(spot, 0.0, self._skills.robot.now(), self._skills.pose())

    def _failure(self, layout: Layout, beliefs: Sequence[Belief]) -> str:
        last = max(beliefs, key=lambda belief: belief.last_seen, default=None)
        news = last_news(self._request, last, layout, self._skills.robot.now(), hidden=True)
        doubts = [f" It may be at {spot.name}, which {obstacle}." for spot, obstacle in self._belief.obstacles.items()]
        return f"I could not find it. {news}{''.join(dict.fromkeys(doubts))}"
