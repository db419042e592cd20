"""Finding one object: at each step look, or ask, whichever is expected to cost least."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from emem_ros.common.durations import spoken
from emem_ros.model.answers import Belief
from emem_ros.planning.context import Replan, Stop
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.belief import SearchBelief
from emem_ros.planning.search.costs import LOOK_S, OPEN_S, STOP_S, Odds, SearchOrder, ask_or_look_s
from emem_ros.planning.search.dialogue import Dialogue, last_news
from emem_ros.planning.search.request import Request
from emem_ros.planning.search.spot_search import Found, SpotSearch
from emem_ros.planning.search.survey import survey
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.planning.spots import Layout, Spot, is_locked

_MOST_SPOTS = 30  # weighed at once; the rest wait their turn
_NO_WAY_M = 100.0  # the detour that stands for a path that the navigation cannot plan now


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
            elif self._belief.named:  # none of them can be got to, or opened
                self._belief.named = []
            elif not self._toured:
                self._toured = True
                skills.report("Touring the rest of the home", "it is at no place that I know")
                tour = SpotSearch(skills, self._request)
                survey(skills, tour.has_seen, [spot.point for spot in self._belief.visited])
                if found := tour.found():
                    return found
            else:
                raise Stop(self._failure(layout, beliefs))

    def _beliefs(self) -> list[Belief]:
        """Those of the request; for want of any, earlier glimpses in another colour, which a frame can get wrong."""
        memory, now, request = self._skills.memory, self._skills.robot.now(), self._request
        if beliefs := request.beliefs(memory, now):
            return beliefs
        if request.color is None:
            return []
        sure = {belief.object for belief in memory.where(request.label, now)}
        unsure = (b for b in memory.search(request.label, now) if b.object not in sure and b.label == request.label)
        return [belief for belief in unsure if belief.last_seen < self._began_at]

    def _opens(self, spot: Spot, chance: float) -> bool:
        if not (spot.is_shut and spot.status):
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
                obstacle = "I must keep out of" if nav_map.is_kept_out(spot.point) else "I cannot get to"
                self._belief.note(spot, chances[spot], obstacle)
            elif len(spots) < _MOST_SPOTS:
                spots.append(spot)
                anchors.append(nav_map.anchor(spot, pose))
                first_m.append(stand_off[1])
        between_m = np.array([nav_map.roadmap.distances_from_node_m(node)[anchors] for node in anchors])
        detours_m = np.array([self._detours_m.get(spot, 0.0) for spot in spots])
        extra_s = STOP_S + LOOK_S + OPEN_S * np.array([bool(spot.container) for spot in spots]) + detours_m / speed_m_s
        chance = np.array([chances[spot] for spot in spots])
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
        for_the_arm = (
            self._to_pick and expected is not None and expected.position and len(sides) < 2 and not spot.container
        )
        target = exactly(expected.position, spot) if for_the_arm and expected and expected.position else spot
        try:
            changed = self._watch(spot, layout)
            there = skills.approach(target, bool(spot.container or for_the_arm), sides, changed)
            there = there or (bool(for_the_arm) and skills.approach(spot, False, sides, changed))
        except Replan:
            skills.report("Planning anew", f"the memory has news of the {self._request.label}")
            return None
        if not there:
            self._belief.give_up_on(spot, chance, "I cannot get to")
            return None
        return self._look(target, chance, expected)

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
        if spot in self._belief.named:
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

    def _look(self, spot: Spot, chance: float, expected: Belief | None) -> Found | None:
        skills, search = self._skills, SpotSearch(self._skills, self._request)
        if isinstance(result := search.run(spot), Outcome):
            skills.report(f"Leaving {spot.name}", f"it does not open: {result.reason}")
            self._belief.give_up_on(spot, chance, "does not open")
            return None
        if result:
            return result
        if not skills.gaze.has_looked_for(self._request.labels, self._began_at):
            return self._on_trust(spot, expected)
        self._belief.looked(spot, skills.pose(), skills.layout())
        if search.still_expected(spot):
            self._belief.note(spot, chance, "I could not see well")
        elif expected and not (self._swept or spot.container):
            self._swept = True
            skills.report("Looking around", f"the {self._request.label} is not at {spot.name}")
            skills.gaze.sweep(search.has_seen)
        return search.found()

    def _on_trust(self, spot: Spot, expected: Belief | None) -> Found:
        """Only another source can see such a thing, so to look on would be in vain."""
        if expected is None or expected.status == "stale":
            doubt = f"I cannot see the {self._request.label} myself, and no other source has seen it lately"
            raise Stop(f"{doubt}. I went to {spot.name}, where it is likeliest to be.")
        age = spoken(self._skills.robot.now() - expected.last_seen)
        self._skills.context.caveat += f" I cannot see it myself: the last news of it is {age} old."
        return Found(expected, spot)

    def _failure(self, layout: Layout, beliefs: Sequence[Belief]) -> str:
        last = max(beliefs, key=lambda belief: belief.last_seen, default=None)
        news = last_news(self._request, last, layout, self._skills.robot.now(), hidden=True)
        doubts = [f" It may be at {spot.name}, which {obstacle}." for spot, obstacle in self._belief.obstacles.items()]
        return f"I could not find it. {news}{''.join(dict.fromkeys(doubts))}"
