"""Patrols: at set times of day, tour all that a survey would, however fresh it is, and come back."""

from __future__ import annotations

import math
from datetime import datetime

from emem_ros.planning.context import Result, Stop, Supervisor
from emem_ros.planning.schedule import Schedule
from emem_ros.planning.search.survey import survey
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.tasks.rescan import must_stand_still, must_stay_home

LATEST_START_S = 1800.0  # after its time; later than this, nobody expects the robot to drive off


class PatrolTimer:
    """A time that passed before it was first asked does not count, so a restart never sets the robot moving."""

    def __init__(self, schedule: Schedule):
        self._schedule, self._done_until, self._asked_at = schedule, math.inf, math.inf
        self.next: datetime | None = None

    def is_due(self, t: float) -> bool:
        self._done_until, self._asked_at = min(self._done_until, t), t  # a simulator's clock may start over
        self.next = self._schedule.next_patrol(max(self._done_until, t - LATEST_START_S))
        return self.next is not None and self.next.timestamp() <= t

    def done(self) -> None:
        """With all that were due."""
        self._done_until = self._asked_at


def patrol(skills: Skills, supervisor: Supervisor) -> Result:
    context, robot, start, since = skills.context, skills.robot, skills.pose(), skills.robot.now()

    def stand_still() -> str | None:
        return (reason := must_stand_still(robot)) and f"I stopped the patrol: {reason}."

    def go_home() -> str | None:
        return (reason := must_stay_home(robot, skills.settings, supervisor)) and f"I cut the patrol short: {reason}."

    skills.report("Patrolling", "it is the time that was set")
    context.veto = lambda: stand_still() or go_home()
    try:
        reached, planned = survey(skills)
        result = Result(reached > 0, f"I patrolled {reached} of {planned} viewpoints.")
    except Stop as stop:
        if str(stop) != go_home():
            raise
        result = Result(False, str(stop))
    context.veto = stand_still
    if context.has_driven:
        skills.report("Going back", "the patrol is over")
        if not skills.go_back(start):
            return Result(False, f"{result.message} I cannot get back to where I started.")
    return Result(result.succeeded, result.message, objects=skills.seen_since(since))
