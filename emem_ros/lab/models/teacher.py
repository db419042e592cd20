"""The rule-based policy that labels the examples. It knows what people meant, and never where things truly are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Literal

from emem_ros.agent.calls import Call, Menu, read_call
from emem_ros.agent.model import Message, Reply
from emem_ros.agent.prompts import TOOLS, Form
from emem_ros.agent.tools import use
from emem_ros.lab.models.phrasing import Goal
from emem_ros.language.replies import places_meant
from emem_ros.model.client import MemoryClient

DecisionKind = Literal["write", "query", "act", "end"]
_KINDS: dict[str, DecisionKind] = {
    **dict.fromkeys(("told", "correction", "skip"), "write"),
    **dict.fromkeys(("where", "search", "where_to_put"), "query"),
    **dict.fromkeys(("done", "give_up"), "end"),
}
_WORTH_A_DRIVE, _BEYOND_DOUBT = 0.15, 0.5  # between these chances, to look and to ask are both right
_AS_LIKELY = 0.8


@dataclass(frozen=True)
class Decision:
    messages: tuple[Message, ...]
    menu: Menu
    right: tuple[Call, ...]  # the first is the one that is taught

    @property
    def kind(self) -> DecisionKind:
        return _KINDS.get(self.right[0].tool, "act")


class Teacher:
    """Plays a model's part in the loop, and keeps each decision with all the calls that would have been right."""

    def __init__(self, goal: Goal, memory: MemoryClient, now: Callable[[], float], form: Form) -> None:
        self.decisions: list[Decision] = []
        self.last_reply = Call("skip")  # what the person's latest reply meant
        self._goal, self._memory, self._now = goal, memory, now
        self._sees_odds = type(form) is Form
        self._told = ""  # where a person said that it is
        self._did: list[Call] = []

    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        offered = {tool.name: tool for tool in menu}
        if "skip" in offered:
            wanted = [self.last_reply]
            self._told = self.last_reply.arguments.get("place", self._told)
        else:
            finished = self._did and self._did[-1].tool in self._last_steps() and messages[-1]["content"] == "ok"
            wanted = [Call("done")] if finished else self._next(menu)
        right = tuple(call for call in wanted if _allowed(call, menu)) or (Call("give_up"),)
        self.decisions.append(Decision(tuple(messages), menu, right))
        self._did.append(right[0])
        return Reply(str(right[0]))

    def _last_steps(self) -> tuple[str, ...]:
        return ("look",) if self._goal.kind == "find" else ("put", "hand_over", self._goal.kind)

    def _next(self, menu: Menu) -> list[Call]:
        goal, names = self._goal, {tool.name for tool in menu}
        if goal.kind in ("told", "correction"):
            return [noting(goal.kind, goal.label, goal.place)]
        if "hand_over" in names:
            delivers = goal.place or goal.kind == "put_away"
            return [Call("put", {"place": place}) for place in self._homes(menu)] if delivers else [Call("hand_over")]
        questions = [call for call in self._questions() if _allowed(call, menu)]
        if goal.kind == "put_away" and not goal.place:
            belongs = Call("where_to_put", {"label": goal.label})
            if belongs not in self._did and _allowed(belongs, menu):
                return [belongs, *questions]
            if not self._homes(menu):
                return [Call("ask", {"label": goal.label, "about": "belongs"})]
        return questions or self._seek(menu)

    def _questions(self) -> list[Call]:
        """A label that the memory has no object of may yet have been glimpsed, which only `search` tells."""
        goal = self._goal
        where, search = Call("where", {"label": goal.label}), Call("search", {"text": goal.thing})
        if search in self._did or (where in self._did and use(self._memory, self._now(), where)["objects"]):
            return []
        if where in self._did:
            return [search]
        return [where, search] if goal.thing == goal.label else [search, where]

    def _seek(self, menu: Menu) -> list[Call]:
        goal, tool = self._goal, "look" if self._goal.kind == "find" else "pick"
        ask = Call("ask", {"label": goal.label, "about": "where"})

        def going(place: str) -> Call:
            return Call(tool, {"label": goal.thing, "place": place})

        leads = [(chance, going(place)) for chance, place in self._leads() if _allowed(going(place), menu)]
        best = max((chance for chance, _ in leads), default=0.0)
        visits = [call for chance, call in leads if chance >= _AS_LIKELY * best]
        if best < _WORTH_A_DRIVE:
            return [ask] if _allowed(ask, menu) else visits
        return [*visits, *([ask] if best < _BEYOND_DOUBT else [])]

    def _leads(self) -> list[tuple[float, str]]:
        """The likeliest first, by no more than the prompt shows."""
        goal = self._goal
        asked = [call for call in self._did if call.tool in ("where", "search")] or [
            Call("search", {"text": goal.thing})
        ]
        entries = use(self._memory, self._now(), asked[-1])["objects"]
        leads = [(2.0, self._told)]
        for entry in entries[:4]:
            if entry["label"] == goal.label and goal.thing in (goal.label, f"{entry.get('color')} {goal.label}"):
                chances = [
                    (each["probability"], each["place"] or entry.get("last_place")) for each in entry["candidates"]
                ]
                leads += chances if self._sees_odds else [(1.0, entry.get("last_place"))]
        return sorted(((chance, place) for chance, place in leads if place), key=lambda lead: -lead[0])

    def _homes(self, menu: Menu) -> list[str]:
        """Where it may be put. What refused it is no longer on the menu."""
        goal, now = self._goal, self._now()
        if goal.place:
            return [s.place.name for s in places_meant(goal.place, self._memory.places(now)) if s.usable]
        known = [option.place for option in self._memory.where_to_put(goal.label, now)[: 3 if self._sees_odds else 1]]
        holding = any(tool.name == "put" for tool in menu)
        return [place for place in known if not holding or _allowed(Call("put", {"place": place}), menu)][:1]


def noting(tool: str, label: str, place: str) -> Call:
    return Call(tool, {"label": label, TOOLS[tool].arguments[-1].name: place})


def _allowed(call: Call, menu: Menu) -> bool:
    try:
        return read_call(str(call), menu) == call
    except ValueError:
        return False
