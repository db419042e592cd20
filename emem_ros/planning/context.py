"""One running task: who it reports to, what stops it, and how it waits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from emem_ros.geometry.pose import Vec3
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import Robot

_WATCH_PERIOD_S = 0.5
_SEND_AGAIN_S = 2.0
_STATUS_LAG_S = 1.0  # a manipulation server may have driven the base itself, a moment ago


@dataclass(frozen=True)
class Decision:
    doing: str
    reason: str

    def __str__(self) -> str:
        return f"{self.doing} ({self.reason})" if self.doing.endswith("?") else f"{self.doing}: {self.reason}"


@dataclass(frozen=True)
class Result:
    succeeded: bool
    message: str  # one sentence for a person
    object: str | None = None
    place: str | None = None
    position: Vec3 | None = None
    objects: tuple[str, ...] = ()  # those that a tour saw
    fallback: str = ""  # why the ordinary planner took over from a model


class Stop(Exception):
    """The task cannot go on. The message is a sentence for a person."""


class Blind(Stop):
    """The camera or the head has failed. The base still works."""


class Replan(Exception):
    """The memory changed while the robot drove. It has stopped."""


class Supervisor:
    """Whoever runs the planner. This one hears nothing, stops nothing, and has no other robots."""

    def report(self, decision: Decision) -> None:
        """Hears each decision."""

    def stop_reason(self) -> str | None:
        """A sentence, once the running task has to end."""
        return None

    def paused(self) -> bool:
        return False

    def calendar_offset_s(self) -> float:
        """What turns the robot's clock into seconds since the Unix epoch."""
        return 0.0

    def claim(self, spots: frozenset[str]) -> None:
        """Tells other robots which spots this one is about to rescan."""

    def claimed_by_others(self) -> frozenset[str]:
        return frozenset()


class TaskContext:
    """Every wait of a task goes through here, so a cancel, a pause or a time-out always stops the job in hand."""

    def __init__(self, robot: Robot, supervisor: Supervisor, timeout_s: float):
        self._robot, self._supervisor, self._timeout_s = robot, supervisor, timeout_s
        self._started_s = robot.steady_s()
        self.has_driven = False
        self.caveat = ""  # a sentence that a report of success has to end with
        self.veto: Callable[[], str | None] = lambda: None  # a task's own reasons to end at once

    @property
    def elapsed_s(self) -> float:
        """Pauses do not count."""
        return self._robot.steady_s() - self._started_s

    def report(self, doing: str, reason: str) -> None:
        self._supervisor.report(Decision(" ".join(doing.split()), " ".join(reason.split())))

    def check(self) -> None:
        if reason := self._supervisor.stop_reason() or self.veto():
            raise Stop(reason)
        if self._robot.status().run_stopped:  # letting go of the button must not set the robot moving
            raise Stop("I stopped, since the run-stop is pressed.")
        if self.elapsed_s > self._timeout_s:
            raise Stop(f"I gave up after {self._timeout_s:g} seconds.")

    def until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        """Waits for a condition, and says whether it came in time."""
        deadline_s = self.elapsed_s + timeout_s
        while not condition():
            self.check()
            if self.elapsed_s > deadline_s:
                return False
            self._robot.wait()
        return True

    def finish(self, job: Job, timeout_s: float) -> Outcome:
        """Waits for a job that moves nothing."""
        try:
            self.until(job.poll, timeout_s)
            return job.poll() or Outcome(False, f"no answer in {timeout_s:g} seconds")
        finally:
            job.cancel()

    def drive(self, start: Callable[[], Job], timeout_s: float, changed: Callable[[], bool] = lambda: False) -> Outcome:
        """As `move`, for the base. It never takes the base from another client, nor off a charger that holds it."""

        def start_if_free() -> Job:
            status = self._robot.status()
            if status.driven_by_another:
                raise Stop("Another client is driving the robot, so I stopped.")
            if status.tethered:
                raise Stop("I am on the charger: unplug or undock me first.")
            self.has_driven = True
            return start()

        self.until(lambda: not self._robot.status().driven_by_another, _STATUS_LAG_S)
        return self.move(start_if_free, timeout_s, changed)

    def drive_when_ready(
        self, start: Callable[[], Job], timeout_s: float, patience_s: float, changed: Callable[[], bool] = lambda: False
    ) -> Outcome:
        """Nav2's servers appear as they are configured, and refuse goals until the robot is localised and they are
        active. One that lost a goal gets it once more."""
        outcome = self.drive(start, timeout_s, changed)
        if outcome.unserved and not outcome.not_ready:
            self.report("Sending the goal again", outcome.reason)
            outcome = self.drive(start, timeout_s, changed)
        deadline_s = self.elapsed_s + patience_s
        if outcome.not_ready and patience_s:
            self.report("Waiting for the navigation", outcome.reason)
        while outcome.not_ready and self.elapsed_s < deadline_s:
            self.until(lambda: False, _SEND_AGAIN_S)
            outcome = self.drive(start, timeout_s, changed)
        if outcome.not_ready:
            return replace(outcome, reason=f"{outcome.reason}, so check that Nav2 is active and has an initial pose")
        return outcome

    def move(self, start: Callable[[], Job], timeout_s: float, changed: Callable[[], bool] = lambda: False) -> Outcome:
        """Runs a job that moves the robot. A pause cancels it, and it starts anew afterwards."""
        while True:
            self._hold()
            job = start()
            try:
                if outcome := self._follow(job, timeout_s, changed):
                    return outcome
            finally:
                job.cancel()

    def _follow(self, job: Job, timeout_s: float, changed: Callable[[], bool]) -> Outcome | None:
        deadline_s, watched_s = self.elapsed_s + timeout_s, self.elapsed_s
        while not ((outcome := job.poll()) and outcome.succeeded):
            self.check()
            if self._supervisor.paused() or (outcome and outcome.halted):
                return None
            if outcome and outcome.interrupted:
                raise Stop(f"I stopped, since {outcome.reason}.")
            if outcome:
                break
            if self.elapsed_s > deadline_s:
                return Outcome(False, f"no result in {timeout_s:.0f} seconds", unserved=True)
            if self.elapsed_s >= watched_s + _WATCH_PERIOD_S:
                watched_s = self.elapsed_s
                if changed():
                    raise Replan
            self._robot.wait()
        return outcome

    def _hold(self) -> None:
        self.check()
        if self._supervisor.paused():
            self.report("Standing still", "I was paused")
            elapsed_s = self.elapsed_s
            while self._supervisor.paused():
                self._robot.wait()
                self._started_s = self._robot.steady_s() - elapsed_s
                self.check()
            self.report("Going on", "I may move again")
