"""The planner's tasks. Each blocks until it is over, and returns a `Result`; none raises for what a user can mend."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from emem_ros.common.errors import EmemError, StoreError
from emem_ros.model.client import MemoryClient
from emem_ros.planning.context import Blind, Result, Stop, Supervisor, TaskContext
from emem_ros.planning.human import Human
from emem_ros.planning.robot import Robot
from emem_ros.planning.search.costs import SearchOrder, cheapest_order
from emem_ros.planning.search.dialogue import Asked, Dialogue
from emem_ros.planning.search.finding import Search
from emem_ros.planning.search.request import understand_request
from emem_ros.planning.search.survey import survey
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.tasks.carrying import Carrying
from emem_ros.planning.tasks.patrol import patrol
from emem_ros.planning.tasks.rescan import Attempts, Rescan, must_stand_still, must_stay_home


class Planner:
    def __init__(
        self,
        memory: MemoryClient,
        robot: Robot,
        human: Human,
        settings: Settings | None = None,
        supervisor: Supervisor | None = None,
        order: SearchOrder = cheapest_order,
    ):
        self.memory, self.robot, self.human, self.order = memory, robot, human, order
        self.settings, self.supervisor = settings or Settings(), supervisor or Supervisor()
        self._asked: Asked = {}
        self._attempts: Attempts = {}
        self._busy_until = -math.inf

    def find(self, words: str) -> Result:
        """Goes and sees an object, given by label, name or description."""
        return self.run(lambda skills: self._find(skills, words))

    def fetch(self, words: str, place: str = "") -> Result:
        """Brings an object to a place, or else back here to hand it over."""
        return self.run(lambda skills: self._carrying(skills).fetch(words, place))

    def put_away(self, words: str = "", place: str = "") -> Result:
        """Puts an object, or else what the robot holds, at a place, or else where it belongs."""
        return self.run(lambda skills: self._carrying(skills).put_away(words, place))

    def look_around(self) -> Result:
        return self.run(_look_around)

    def survey(self) -> Result:
        return self.run(_survey)

    def rescan(self, budget_s: float | None = None) -> Result:
        """Looks again at what is not fresh, and comes back. It fails without moving if nothing is worth it."""
        budget = budget_s or self.settings.rescan_budget_s
        return self._unasked(
            "rescan", lambda skills: Rescan(skills, self.supervisor, self._attempts, budget).run(), budget
        )

    def patrol(self) -> Result:
        """Tours the home, and comes back. What holds a rescan back holds it back too."""
        return self._unasked("patrol", lambda skills: patrol(skills, self.supervisor))

    def why_no_rescan(self) -> str | None:
        if self.supervisor.paused():
            return "I am paused"
        return must_stand_still(self.robot) or must_stay_home(self.robot, self.settings, self.supervisor)

    def is_rested(self) -> bool:
        """Whether it is long enough, for an unasked rescan, since a task ended or someone else had the robot in hand.

        Ask often: it knows of the run-stop, the charger and other clients only from when it is asked.
        """
        status = self.robot.status()
        if status.run_stopped or status.charging or status.driven_by_another:
            self._busy_until = self.robot.now()
        return abs(self.robot.now() - self._busy_until) >= self.settings.rescan_rest_s

    def run(self, task: Callable[[Skills], Result]) -> Result:
        """Runs any task that is made of skills, under the same cancel, pause, time-out and keep-out rooms."""
        try:
            return self._perform(task, TaskContext(self.robot, self.supervisor, self.settings.task_timeout_s))
        finally:
            self._busy_until = self.robot.now()

    def _perform(self, task: Callable[[Skills], Result], context: TaskContext) -> Result:
        try:
            skills = Skills(self.memory, self.robot, self.human, self.settings, context)
            skills.arm("stow")  # the last task may have been stopped with the arm out
            result = task(skills)
        except (Stop, EmemError) as error:
            return Result(False, str(error))
        if context.caveat and result.succeeded:
            return replace(result, message=f"{result.message} {context.caveat.strip()}")
        return result

    def _unasked(self, verb: str, task: Callable[[Skills], Result], extra_s: float = 0.0) -> Result:
        """A round trip that nobody waits for."""

        def and_back(skills: Skills) -> Result:
            if skills.navigation_map().is_kept_out(start := skills.pose()):
                return Result(False, f"I do not {verb} now: I could not return to this room, which I must keep out of.")
            try:
                return task(skills)
            except (Blind, StoreError) as error:
                if context.has_driven:
                    skills.report("Going back", str(error))
                    skills.navigate(start)
                raise

        if reason := self.why_no_rescan():
            return Result(False, f"I do not {verb} now: {reason}.")
        context = TaskContext(self.robot, self.supervisor, extra_s + self.settings.task_timeout_s)
        result = self._perform(and_back, context)
        if result.succeeded or context.has_driven:
            self._busy_until = self.robot.now()
        return result

    def _carrying(self, skills: Skills) -> Carrying:
        return Carrying(skills, Dialogue(skills, self._asked), self.order)

    def _find(self, skills: Skills, words: str) -> Result:
        dialogue, request, held = Dialogue(skills, self._asked), understand_request(words, skills), skills.held()
        if held and held.object in (belief.object for belief in request.known(self.memory, self.robot.now())):
            return Result(True, f"I am holding the {held.label}.", held.object, held.place)
        request = dialogue.which(request)
        found = Search(skills, dialogue, request, self.order).run()
        belief = found.belief
        if found.opened:
            skills.close(found.spot)
        skills.gaze.glance()
        skills.gaze.aim(belief.position or found.spot.point)
        message = f"The {request.spoken if request.others else belief.label} is {skills.layout().whereabouts(belief)}."
        return Result(True, message, belief.object, belief.place, belief.position)


def _look_around(skills: Skills) -> Result:
    since = skills.robot.now()
    skills.report("Looking all round", "I was asked to")
    skills.gaze.sweep(all_round=True)
    seen = skills.seen_since(since)
    return Result(True, f"I looked all round and saw {_objects(seen)}.", objects=seen)


def _survey(skills: Skills) -> Result:
    since = skills.robot.now()
    skills.gaze.labels()  # with no camera, fail before driving
    reached, planned = survey(skills)
    if not planned:
        return Result(False, "The map shows no furniture or walls that I can get to.")
    seen = skills.seen_since(since)
    return Result(reached > 0, f"I reached {reached} of {planned} viewpoints and saw {_objects(seen)}.", objects=seen)


def _objects(names: tuple[str, ...]) -> str:
    return "1 object" if len(names) == 1 else f"{len(names)} objects"
