"""Observe, write, retrieve, act, feed back: one instruction, with a model making each decision."""

from __future__ import annotations

from collections.abc import Sequence

from emem_ros.agent.body import Body
from emem_ros.agent.calls import Call
from emem_ros.agent.decider import Decider, Fallback
from emem_ros.agent.menus import Progress, hearing_menu, menu
from emem_ros.agent.model import Message, message
from emem_ros.agent.prompts import INSTRUCTIONS, Form, heard, plain
from emem_ros.agent.tools import MEMORY_TOOLS, Answer, use
from emem_ros.common.errors import InputError
from emem_ros.language.orders import read_order, things_named
from emem_ros.language.replies import places_meant
from emem_ros.model.answers import PlaceStatus
from emem_ros.model.client import MemoryClient
from emem_ros.planning.context import Result

LONGEST_INSTRUCTION = 500


class Loop:
    """A person's reply is read in a conversation of its own, which can only write where one thing is or belongs."""

    def __init__(self, text: str, memory: MemoryClient, body: Body, decider: Decider, form: Form | None = None):
        self._memory, self._body, self._decider, self._form = memory, body, decider, form or Form()
        situation, places, order = body.situation(), self._places(), read_order(text)
        labels = situation.labels or {belief.label for belief in memory.objects(situation.t)}
        things = things_named(order.what if order else text, labels, places)
        things += [situation.held] if situation.held else []
        self._progress = Progress(text, order, things, self._form.retrieves)
        self._question: Call | None = None  # the last one about objects; its answer is refreshed after a failure
        self._sought: Answer = {}  # the first object in that answer
        self._idle_calls: list[Call] = []  # since the robot or the memory last changed
        self._result = Result(False, "")
        holding = f"You hold: {plain(situation.held)}\n" if situation.held else ""
        self.conversations: list[list[Message]] = []
        self._messages = self._converse(f"{holding}Order: {plain(text, LONGEST_INSTRUCTION)}")

    def run(self) -> Result:
        """Raises `Fallback` if the model cannot finish, and `Stop` if the task is ended."""
        while True:
            offered = menu(self._progress, self._body.situation(), self._places())
            call = self._decider.decide(self._messages, offered, self._body.check, self._vet)
            self._messages.append(message("assistant", str(call)))
            if call.tool == "done":
                return self._result
            if call.tool == "give_up":
                raise Fallback("the model gave up")
            self._announce(call)
            try:
                self._messages.append(message("user", self._perform(call)))
            except InputError as error:
                raise Fallback(f"the model's call was refused ({plain(str(error), 300)})") from error

    def _perform(self, call: Call) -> str:
        """Returns the feedback."""
        writes = call.tool in MEMORY_TOOLS and MEMORY_TOOLS[call.tool].writes
        retrieves = call.tool in MEMORY_TOOLS and not writes
        self._idle_calls = [*self._idle_calls, call] if call.tool in MEMORY_TOOLS else [call]
        if retrieves:
            return self._retrieve(call)
        if writes:
            self._result, self._progress.achieved = Result(True, self._write(call)), call
            return "ok"
        if call.tool == "ask":
            return self._ask(call.arguments["label"], call.arguments["about"])
        result = self._body.act(call)
        if not result.succeeded:
            self._progress.failed.add((call.tool == "put", call.arguments.get("place", "")))
            self._body.report("Planning anew", result.message)
            refreshed = f"\n{self._retrieve(self._question)}" if self._question and call.tool != "put" else ""
            return f"failed: {result.message}{refreshed}"
        self._result, self._progress.achieved = result, call
        if call.tool != "look":
            self._progress.failed.clear()
        return "ok"

    def _retrieve(self, call: Call) -> str:
        answer = use(self._memory, self._body.situation().t, call)
        if "objects" in answer:
            self._question, self._sought = call, next(iter(answer["objects"]), {})
            self._progress.things += [entry["label"] for entry in answer["objects"]]
        return self._form.answer(answer)

    def _write(self, call: Call) -> str:
        label, place = call.arguments["label"], call.arguments.get("place") or call.arguments["belongs_in"]
        if call.tool == "told" and self._sought.get("label") == label:  # of several cups, the one that is meant
            call = Call("told", {**call.arguments, "instance": self._sought["object"]})
        use(self._memory, self._body.situation().t, call)
        self._progress.failed.discard((call.tool == "correction", place))
        return f"Noted: the {label} {'is' if call.tool == 'told' else 'belongs'} at the {place}."

    def _ask(self, label: str, about: str) -> str:
        self._progress.asked.add(about)
        if not (reply := self._body.ask(label, about)):
            return "no answer"
        aside = self._converse(heard(reply, label, about))
        labels = things_named(label, self._body.situation().labels, ())[:1] or [label]
        call = self._decider.decide(aside, hearing_menu(labels[0], self._places()), self._body.check, lambda _: None)
        aside.append(message("assistant", str(call)))
        if call.tool == "skip":
            return "no answer"
        self._announce(call)
        return plain(self._write(call), LONGEST_INSTRUCTION)

    def _vet(self, call: Call) -> None:
        if call.tool == "done" and not self._meets_the_order():
            raise InputError("the order is not carried out yet")
        if call in self._idle_calls:
            raise InputError(f"it goes round in a loop, as {call.tool} was just called with these arguments")

    def _meets_the_order(self) -> bool:
        """Where the ordinary planner can read the order, a model's word that it is done is not taken on trust."""
        order, last = self._progress.order, self._progress.achieved
        if order is None or last is None or not order.carries:
            return last is not None
        if not order.place:
            return last.tool == ("put" if order.kind == "put_away" else "hand_over")
        meant = {status.place.name for status in places_meant(order.place, self._places())}
        there = [{s.place.name, s.place.room} for s in self._places() if s.place.name == self._result.place]
        return last.tool == "put" and any(not meant or names & meant for names in there)

    def _announce(self, call: Call) -> None:
        self._body.report(f"{call.tool}({', '.join(call.arguments.values())})", "the model chose it")

    def _converse(self, opening: str) -> list[Message]:
        home = self._form.home(self._places())
        self.conversations.append([message("system", INSTRUCTIONS), message("user", f"{home}\n{opening}")])
        return self.conversations[-1]

    def _places(self) -> Sequence[PlaceStatus]:
        return self._memory.places(self._body.situation().t)
