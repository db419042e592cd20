"""The robot as a model may use it. Every move is one of the planner's skills, so their limits hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from emem_ros.agent.calls import Call
from emem_ros.common.durations import spoken
from emem_ros.common.names import name_key
from emem_ros.language import replies
from emem_ros.model.answers import Belief
from emem_ros.model.failures import Failure
from emem_ros.planning.context import Result, Stop
from emem_ros.planning.human import Question
from emem_ros.planning.job import Outcome
from emem_ros.planning.navigation.roadmap import Point
from emem_ros.planning.search.dialogue import Dialogue
from emem_ros.planning.search.request import Request, understand_request
from emem_ros.planning.search.spot_search import SpotSearch
from emem_ros.planning.settings import NEVER_ASK_S
from emem_ros.planning.skills.handling import pick_up, set_down
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.planning.spots import Spot, at_place

_NO_WAY, _KEPT_OUT = "no way there", "I must keep out"
# A server's other words do not reach the model.
_TOLD = (
    Failure.LOCKED,
    Failure.FULL,
    Failure.NOT_THERE,
    Failure.OUT_OF_REACH,
)


@dataclass(frozen=True)
class Situation:
    t: float
    held: str | None = None  # its label
    labels: frozenset[str] = frozenset()  # what the robot can see
    can_manipulate: bool = True
    may_ask: bool = False


class Body(Protocol):
    def situation(self) -> Situation: ...

    def check(self) -> None:
        """Raises `Stop` once the task has to end."""

    def report(self, doing: str, reason: str) -> None: ...

    def act(self, call: Call) -> Result:
        """Does `look`, `pick`, `put` or `hand_over`. A failure's message is a short reason."""

    def ask(self, label: str, about: str) -> str | None:
        """A person's words on `where` a thing is or where it `belongs`; None if there are none."""


class RobotBody:
    def __init__(self, skills: Skills) -> None:
        self._skills, self._start = skills, skills.pose()
        self.check, self.report = skills.context.check, skills.report

    def situation(self) -> Situation:
        skills, held = self._skills, self._skills.held()
        may_ask = skills.settings.interruption_cost_s < NEVER_ASK_S
        labels, has_arm = skills.gaze.labels(), skills.robot.status().can_manipulate
        return Situation(skills.robot.now(), held.label if held else None, labels, has_arm, may_ask)

    def act(self, call: Call) -> Result:
        if call.tool in ("look", "pick"):
            return self._seek(call.arguments["label"], call.arguments["place"], to_pick=call.tool == "pick")
        if (held := self._skills.held()) is None:
            return Result(False, "I hold nothing")
        return self._put(held, call.arguments["place"]) if call.tool == "put" else self._hand_over(held)

    def ask(self, label: str, about: str) -> str | None:
        skills, timeout_s = self._skills, self._skills.settings.answer_timeout_s
        if about == "belongs":
            question = Question("belongs", f"Where does the {label} go?", label, timeout_s=timeout_s)
        else:
            question = Question("where", f"{self._last_news(label)}Where is the {label}?", label, timeout_s=timeout_s)
        reply = skills.ask(question)
        if reply and replies.calls_off(reply) and not replies.places_meant(reply, skills.layout().statuses):
            raise Stop("I was told to leave it.")
        return reply

    def go_back(self) -> bool:
        """To where the instruction was given."""
        return self._skills.pose() == self._start or self._skills.navigate(self._start).succeeded

    def _last_news(self, label: str) -> str:
        now, layout = self._skills.robot.now(), self._skills.layout()
        for last in self._skills.memory.where(label, now)[:1]:
            return f"I last saw it {layout.whereabouts(last)} {spoken(now - last.last_seen)} ago. "
        return ""

    def _seek(self, words: str, place: str, to_pick: bool) -> Result:
        skills, layout = self._skills, self._skills.layout()
        request, result = understand_request(words, skills), Result(False, _NO_WAY)
        expected = {
            spot: exactly(belief.position, spot) if belief.position and not spot.container else spot
            for belief in request.beliefs(skills.memory, skills.robot.now())[::-1]
            if _at(belief, place) and (spot := layout.last_spot(belief))
        }
        for spot in [*reversed(expected.values()), *(each for each in layout.spots(place) if each not in expected)]:
            result = self._visit(request, spot, to_pick, to_pick and spot in expected)
            if result.message == Failure.NOT_THERE.value and self._may_be_hidden(request, spot):
                result = self._visit(request, spot, to_pick, False, tried=[skills.pose()])
            if result.succeeded:
                break
        return result

    def _visit(self, request: Request, spot: Spot, to_pick: bool, near: bool, tried: Sequence[Point] = ()) -> Result:
        approach = self._skills.approach
        there = (near or spot.container) and approach(spot, to_reach=True)
        if there or (not spot.container and approach(spot, tried=tried)):
            return self._seek_at(request, spot, to_pick)
        return Result(False, self._why_no_way(spot))

    def _may_be_hidden(self, request: Request, spot: Spot) -> bool:
        """The look did not change the memory's mind, so another side is worth a try."""
        return not spot.container and bool(SpotSearch(self._skills, request).still_expected(spot))

    def _seek_at(self, request: Request, spot: Spot, to_pick: bool) -> Result:
        skills = self._skills
        if spot.is_shut and not skills.robot.status().can_manipulate:
            return Result(False, "I cannot open it")
        search = SpotSearch(skills, request, lambda b: _at(b, spot.place or "") or skills.layout().last_spot(b) == spot)
        if (found := search.run(spot)) is None:
            return Result(False, Failure.NOT_THERE.value)
        if isinstance(found, Outcome):
            return _failure(found)
        belief = found.belief
        if not to_pick:
            message = f"The {belief.label} is {skills.layout().whereabouts(belief)}."
            result = Result(True, message, belief.object, belief.place, belief.position)
        elif (picked := pick_up(skills, belief, spot)).succeeded:
            result = Result(True, f"I am holding the {belief.label}.", belief.object, skills.gripper)
        else:
            result = _failure(picked)
        if found.opened:
            skills.close(spot)
        return result

    def _put(self, held: Belief, place: str) -> Result:
        layout = self._skills.layout()
        if not ((status := layout.status(place)) and (spots := layout.spots(place))):
            return Result(False, _NO_WAY)
        if not self._skills.navigation_map().stand_off(spots[0], self._skills.pose()):
            return Result(False, self._why_no_way(spots[0]))
        # As a delivery, so that the memory does not learn where things belong from a model's guess.
        if not (outcome := set_down(self._skills, held, status, "delivered")).succeeded:
            return _failure(outcome)
        return Result(True, f"I put the {held.label} {at_place(status.place)}.", held.object, status.place.name)

    def _hand_over(self, held: Belief) -> Result:
        if not self.go_back():
            return Result(False, _NO_WAY)
        if Dialogue(self._skills, {}).offer(held) and self._skills.hand_over(held).succeeded:
            return Result(True, f"I handed over the {held.label}.", held.object, "person")
        return Result(
            True, f"I brought the {held.label}, and I am still holding it.", held.object, self._skills.gripper
        )

    def _why_no_way(self, spot: Spot) -> str:
        return _KEPT_OUT if self._skills.navigation_map().is_kept_out(spot.point) else _NO_WAY


def _at(belief: Belief, place: str) -> bool:
    return name_key(place) in (name_key(belief.place or "?"), name_key(belief.room or "?"))


def _failure(outcome: Outcome) -> Result:
    return Result(False, outcome.failure.value if outcome.failure in _TOLD else "it did not work")
