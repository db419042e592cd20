"""Fetching and tidying: find it, pick it up, and take it somewhere that works."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from emem_ros.common.errors import unknown
from emem_ros.common.names import name_key
from emem_ros.language.phrases import read_name, word_fit
from emem_ros.language.replies import places_meant
from emem_ros.memory.episodic.rules import where_to_put
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.model.records import Correction
from emem_ros.planning.context import Result, Stop
from emem_ros.planning.job import Outcome
from emem_ros.planning.search.costs import SearchOrder
from emem_ros.planning.search.dialogue import Dialogue
from emem_ros.planning.search.finding import Search
from emem_ros.planning.search.request import Request, understand_request
from emem_ros.planning.skills.handling import free_spot, pick_up, set_down_at
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.planning.spots import Layout, Spot, at_place, has_state

_DISCOVERY_S = 3.0  # for a server that has only just started to be noticed
_MOST_PICKS = 4
_MISPLACED_S = 60.0  # what a thing in the wrong place costs


class Carrying:
    def __init__(self, skills: Skills, dialogue: Dialogue, order: SearchOrder):
        if not skills.context.until(lambda: skills.robot.status().can_manipulate, _DISCOVERY_S):
            raise Stop("I cannot pick anything up: no manipulation server is running.")
        self._skills, self._dialogue, self._order = skills, dialogue, order
        self._failed: list[str] = []  # places that would not take it
        self._origin: Spot | None = None

    def fetch(self, words: str, place: str) -> Result:
        skills, start = self._skills, self._skills.pose()
        options = self._named(place) if place.strip() else []
        if not options and skills.navigation_map().is_kept_out(start):
            raise Stop("I cannot bring it here, since I must keep out of this room. Name another place.")
        belief = self._take(self._request(words))
        if options:
            return self._deliver(belief, options, "I was asked to bring it there", "delivered")
        skills.report(f"Bringing the {belief.label}", "I was asked for it here")
        if not skills.go_back(start):
            raise Stop(f"I have the {belief.label}, but I cannot get back to where I started.")
        skills.arm("offer")
        taken = self._dialogue.offer(belief) and skills.hand_over(belief).succeeded
        skills.arm("stow")
        if taken:
            return Result(True, f"I handed over the {belief.label}.", belief.object, "person")
        return Result(True, f"I brought the {belief.label}, and I am still holding it.", belief.object, skills.gripper)

    def put_away(self, words: str, place: str) -> Result:
        skills = self._skills
        options, reason = (self._named(place), "I was asked to put it there") if place.strip() else ([], "")
        request = self._request(words)
        if len(options) == 1:
            skills.memory.correct(Correction(skills.robot.now(), request.label, options[0].place.name))
        if not options:
            options, reason = self._where_it_belongs(request.label)
        if not options:
            raise Stop(f"I do not know where the {request.label} goes, so I left it.")
        return self._deliver(self._take(request, leave_at=options[0].place.name), options, reason)

    def _request(self, words: str) -> Request:
        held = self._skills.held()
        if held and not words.strip():
            return Request((name_key(held.label),), frozenset({held.object}))
        if not words.strip():
            raise Stop("I am holding nothing: say what to take.")
        request = understand_request(words, self._skills)
        if held is None:
            return self._dialogue.which(request)
        if held.object in (belief.object for belief in request.known(self._skills.memory, self._skills.robot.now())):
            return request
        raise Stop(f"I am still holding the {held.label}. Have me put it away first.")

    def _named(self, words: str) -> list[PlaceStatus]:
        """The places that a goal's words name, if any of them can be used. A room stands for its surfaces."""
        statuses = [status for status in self._skills.layout().statuses if status.place.box]
        if not (meant := self._nearest_first(places_meant(words, statuses))):
            raise unknown("place", words, (status.place.name for status in statuses if status.place.kind != "room"))
        if not any(status.usable for status in meant):
            states = " and ".join(state for state in ("locked", "full") if has_state(meant[0], state))
            raise Stop(f"I cannot use the {meant[0].place.name}: it is {states or 'blocked'}.")
        return meant

    def _nearest_first(self, statuses: Sequence[PlaceStatus]) -> list[PlaceStatus]:
        layout, nav_map, pose = self._skills.layout(), self._skills.navigation_map(), self._skills.pose()
        drives_m: dict[str, tuple[float, PlaceStatus]] = {}
        for status in statuses:
            for spot in layout.spots(status.place.name):
                if spot.status and not (status.place.kind == "room" and spot.container):
                    stand_off = nav_map.stand_off(spot, pose)
                    drives_m.setdefault(spot.status.place.name, (stand_off[1] if stand_off else math.inf, spot.status))
        return [status for _, status in sorted(drives_m.values(), key=lambda entry: entry[0])]

    def _where_it_belongs(self, label: str) -> tuple[list[PlaceStatus], str]:
        """By experience; a person is asked if there is none, or if a wrong guess is expected to cost more."""
        skills, layout = self._skills, self._skills.layout()
        self._report_avoided(self._blocked_homes(label, layout))
        known = [
            (option, places)
            for option in skills.memory.where_to_put(label, skills.robot.now())
            if (status := layout.status(option.place)) and (places := self._usable(self._nearest_first([status])))
        ]
        doubt = 1 - known[0][0].probability if known else 1.0
        if not known or (doubt > 0.5 and doubt * _MISPLACED_S > skills.settings.interruption_cost_s):
            why = f"my best guess has only {1 - doubt:.0%}" if known else "experience names no place that I can use"
            if told := self._usable(self._nearest_first(self._dialogue.belongs(label, self._failed, why))):
                return told, "I was told that it goes there"
        if not known:
            return self._like_the_failed(), f"it is the nearest thing like the {(self._failed or ['last'])[-1]}"
        reason = f"experience says that it goes there ({1 - doubt:.0%}, from {', '.join(known[0][0].because[:3])})"
        return known[0][1], reason

    def _like_the_failed(self) -> list[PlaceStatus]:
        """The other drawer, when this one is locked."""
        heads = [read_name(name)[0].head for name in self._failed]
        usable = self._usable(self._skills.layout().statuses)
        return self._nearest_first(
            [s for s in usable if any(word_fit(h, read_name(s.place.name)[0].head) for h in heads)]
        )

    def _usable(self, statuses: Sequence[PlaceStatus]) -> list[PlaceStatus]:
        return [status for status in statuses if status.usable and status.place.name not in self._failed]

    def _take(self, request: Request, leave_at: str | None = None) -> Belief:
        """Finds an object and picks it up; but one that is at `leave_at` already stays there."""
        skills = self._skills
        if held := skills.held():
            return held
        search, outcome = Search(skills, self._dialogue, request, self._order, to_pick=True), Outcome(False)
        for _ in range(_MOST_PICKS):
            found = search.run()
            belief = found.belief
            stays = leave_at is not None and name_key(belief.place or "") == name_key(leave_at)
            outcome = Outcome(True) if stays else pick_up(skills, belief, found.spot)
            if found.opened:
                skills.close(found.spot)
            if outcome.succeeded:
                self._origin = exactly(belief.position or found.spot.point, found.spot)
                skills.gaze.glance()
                return belief
            skills.report("Planning anew", f"I could not pick up the {belief.label}: {outcome.reason}")
        raise Stop(f"I could not pick up the {request.label}: {outcome.reason or 'the arm gave no reason'}.")

    def _deliver(
        self, belief: Belief, options: Sequence[PlaceStatus], reason: str, purpose: str | None = None
    ) -> Result:
        skills = self._skills
        if skills.held() is None and name_key(belief.place or "") == name_key(options[0].place.name) and not purpose:
            message = f"The {belief.label} is {at_place(options[0].place)} already."
            return Result(True, message, belief.object, belief.place, belief.position)
        self._report_avoided(options)
        while options := self._usable(options):
            place = options[0].place
            skills.report(f"Putting the {belief.label} {at_place(place)}", reason)
            spot = free_spot(skills, options[0])
            if (outcome := set_down_at(skills, belief, spot, purpose)).succeeded:
                skills.gaze.glance()
                return Result(
                    True, f"I put the {belief.label} {at_place(place)}.", belief.object, place.name, spot.point
                )
            skills.report("Planning anew", f"the {place.name} would not take it: {outcome.reason}")
            self._failed.append(place.name)
            if not self._usable(options) and purpose is None:
                options, reason = self._where_it_belongs(belief.label)
        trouble = f"I could not put the {belief.label} at the {' or the '.join(self._failed)}"
        if self._origin and self._origin.status:
            skills.report(f"Putting the {belief.label} back", "no place that I know of takes it")
            if set_down_at(skills, belief, self._origin, "put back").succeeded:
                raise Stop(f"{trouble}, so I put it back.")
        raise Stop(f"{trouble}, and I am still holding it.")

    def _report_avoided(self, statuses: Iterable[PlaceStatus]) -> None:
        for status in statuses:
            if not (status.usable or status.place.name in self._failed):
                state = "full" if has_state(status, "full") else "locked"
                self._skills.report(f"Avoiding the {status.place.name}", f"it was {state} when I last tried")

    def _blocked_homes(self, label: str, layout: Layout) -> list[PlaceStatus]:
        """Where people have said that such a thing goes, if the memory leaves it out because it does not work now."""
        if all(status.usable for status in layout.statuses):
            return []
        corrections = self._skills.memory.corrections(self._skills.robot.now())
        homes = (layout.status(option.place) for option in where_to_put(name_key(label), corrections, (), None)[:1])
        return [status for status in homes if status and not status.usable]
