"""Carries out an instruction in plain words: by the model if there is one, and else by the ordinary planner."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from emem_ros.agent.backends import open_model
from emem_ros.agent.body import RobotBody
from emem_ros.agent.commands import obey
from emem_ros.agent.decider import Decider, Fallback, awaited, in_background
from emem_ros.agent.loop import LONGEST_INSTRUCTION, Loop
from emem_ros.agent.model import Model
from emem_ros.agent.orders import carry_out
from emem_ros.agent.prompts import Form
from emem_ros.agent.settings import AgentSettings
from emem_ros.language.orders import Order, read_command, read_order
from emem_ros.planning.context import Decision, Result
from emem_ros.planning.planner import Planner
from emem_ros.planning.skills.primitives import Skills

_NOT_UNDERSTOOD = (
    "I do not understand that. Give me one task, such as: find the cup; bring me the cup; put the cup on the desk;"
    " put the cup away; go to the kitchen; look around; stop; what is missing; the cup is on the desk;"
    " cups go in the drawer."
)


class Instructor:
    """The model starts to load at once, on a thread of its own. One that fails to is tried again for the next task."""

    def __init__(
        self, planner: Planner, settings: AgentSettings, model: Model | None = None, form: Form | None = None
    ) -> None:
        self._planner, self._settings, self._form = planner, settings, form
        self._open = (lambda: model) if model else partial(open_model, settings)
        self._model = in_background(self._open) if model or settings.model else None

    def instruct(self, text: str) -> Result:
        if not text.strip() or len(text) > LONGEST_INSTRUCTION:
            return Result(
                False, f"An instruction has from 1 to {LONGEST_INSTRUCTION} letters, not {len(text.strip())}."
            )
        if (command := read_command(text)) and (done := obey(command, self._planner)):
            return done
        order = read_order(text)
        if self._model is None or (order and self._needs_no_model(order)):
            return self._by_planner(order)
        try:
            return self._planner.run(partial(self._by_model, text, order))
        except Fallback as fallback:
            self._planner.supervisor.report(Decision("The ordinary planner takes over", str(fallback)))
            result = self._by_planner(order)
            message = f"{result.message} The ordinary planner took over, because {fallback}."
            return replace(result, message=message, fallback=str(fallback))

    def _needs_no_model(self, order: Order) -> bool:
        """A tour holds no decision; and with no arm, carrying is refused before the robot drives."""
        armless = order.carries and not self._planner.robot.status().can_manipulate
        return armless or order.kind in ("look_around", "survey")

    def _by_planner(self, order: Order | None) -> Result:
        return carry_out(order, self._planner) if order else Result(False, _NOT_UNDERSTOOD)

    def _by_model(self, text: str, order: Order | None, skills: Skills) -> Result:
        if self._model is None or (self._model.done() and self._model.exception()):
            self._model = in_background(self._open)
        model = awaited(self._model, "load", self._settings.model_timeout_s, skills.context.check)
        body = RobotBody(skills)
        try:
            return Loop(text, skills.memory, body, Decider(model, self._settings), self._form).run()
        except Fallback:
            if order and order.kind == "fetch" and not order.place:
                body.go_back()  # the planner brings a thing to where its own task begins
            raise
