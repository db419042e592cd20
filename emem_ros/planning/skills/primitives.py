"""What every task is built from: navigate, look, open, close, pick, place and ask. Outcomes go to the event memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, cast

from emem_ros.common.errors import unknown
from emem_ros.geometry.pose import Vec3
from emem_ros.model.answers import Belief
from emem_ros.model.client import MemoryClient
from emem_ros.model.failures import ROBOT_PREFIX, Failure
from emem_ros.model.records import Action, Event, gripper_of
from emem_ros.planning.context import Replan, Stop, TaskContext
from emem_ros.planning.human import Human, Question
from emem_ros.planning.job import Outcome
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.navigation.roadmap import Point
from emem_ros.planning.robot import BasePose, Manipulation, Robot
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.gaze import GazeController
from emem_ros.planning.skills.navigation_map import NavigationMap, navigation_map_of, unmapped_tops
from emem_ros.planning.spots import Layout, Spot, has_state, is_locked

KEPT_OUT = "the way leads into a room that I must keep out of"
UNDER_A_TOP = "the way leads under furniture that the map does not show"
_ARRIVED_M = 0.15  # nearer than this, turning to look does as well as driving
_TRIES = 3

_MOST_REPORTED = 500  # of the objects that a task has seen


class Skills:
    """One task's hold on the robot. Any call may raise `Stop`, and the robot has been told to stand still by then."""

    def __init__(self, memory: MemoryClient, robot: Robot, human: Human, settings: Settings, context: TaskContext):
        self.memory, self.robot, self.settings, self.context = memory, robot, settings, context
        self.gaze = GazeController(memory, robot, settings, context)
        self.report = context.report
        self.gripper = gripper_of(settings.robot_name)
        self._human = human
        self._as_drawn: set[str] = set()  # places that were not where the correction put them
        self._nav_map: tuple[Grid, NavigationMap] | None = None  # with the map that it was made from

    def layout(self) -> Layout:
        now = self.robot.now()
        return Layout(self.memory.places(now), now)

    def navigation_map(self) -> NavigationMap:
        """The map can be replaced at any moment, and its points' numbers with it: ask once for each decision."""
        self.context.until(self.robot.grid, self.settings.view_timeout_s)
        if (grid := self.robot.grid()) is None:
            raise Stop("I have no map: nothing was published on the `map` topic.")
        if self._nav_map is None or self._nav_map[0] is not grid:
            layout, boxes = self.layout(), []
            for name in self.settings.keep_out:
                if not ((status := layout.status(name)) and status.place.box):
                    raise unknown("keep_out room", name, (s.place.name for s in layout.statuses if s.place.box))
                boxes.append(status.place.box)
            floor = grid.indoors if grid.indoors is grid or grid.indoors.is_free(self.pose()[:2]) else grid
            places = (status.place for status in layout.statuses)
            tops = unmapped_tops(floor, places, self.robot.status().floor_z, self.settings)
            self._nav_map = grid, navigation_map_of(floor, self.settings, tuple(boxes), tops)
        return self._nav_map[1]

    def pose(self) -> BasePose:
        return self.gaze.pose()

    def held(self) -> Belief | None:
        in_hand = self.memory.what_is_at(self.gripper, self.robot.now())
        return max(in_hand, key=lambda belief: belief.last_seen, default=None)

    def seen_since(self, t: float) -> tuple[str, ...]:
        latest = self.memory.objects(self.robot.now(), _MOST_REPORTED)
        return tuple(belief.object for belief in latest if belief.last_seen > t)

    def navigate(
        self, goal: BasePose, place: str | None = None, changed: Callable[[], bool] = lambda: False
    ) -> Outcome:
        """Drives to a pose. Raises `Replan` as soon as `changed` says so."""
        self._nav_map = None  # the memory may have found furniture since
        try:
            nav_map = self.navigation_map()
            drive = self._drive_round if nav_map.keep_out or nav_map.tops else self._drive
            outcome = drive(nav_map.clear_of_tops(goal), changed)
        except (Stop, Replan):
            self._record("navigate", Outcome(False, "cancelled", unserved=True), place)
            raise
        self._record("navigate", outcome, place)
        if outcome.unserved:
            raise Stop(f"I cannot drive: {outcome.reason}.")
        return outcome

    def go_back(self, start: BasePose) -> bool:
        return self.navigate(start).succeeded or self.navigate(start).succeeded

    def approach(
        self,
        spot: Spot,
        to_reach: bool = False,
        tried: Sequence[Point] = (),
        changed: Callable[[], bool] = lambda: False,
    ) -> bool:
        """Drives to where a spot can be seen or reached. Where the navigation fails, it tries another side."""
        tried = list(tried)
        for _ in range(_TRIES):
            if (choice := self.navigation_map().stand_off(spot, self.pose(), to_reach, tried)) is None:
                return False
            goal = choice[0]
            if not tried and not to_reach and math.dist(goal[:2], self.pose()[:2]) < _ARRIVED_M:
                return True
            if (outcome := self.navigate(goal, spot.place, changed)).succeeded:
                return True
            self.report(f"Trying another way to {spot.name}", outcome.reason or "the navigation failed")
            tried.append(goal)
        return False

    def path_length_m(self, goal: BasePose) -> float | None:
        """By the navigation's own planner, which knows of shut doors. Infinite for no way; None if it does not say."""
        outcome = self.context.finish(self.robot.plan_path(goal), self.settings.view_timeout_s)
        return None if outcome.unserved else outcome.length_m

    def open(self, spot: Spot) -> Outcome:
        """Opens the container of a spot, unless it is known to be open, or locked. The robot stands within reach."""
        status = self.layout().status(spot.container)
        if status is None or has_state(status, "open"):
            return Outcome(True)
        if is_locked(status):
            return Outcome(False, Failure.LOCKED.value, failure=Failure.LOCKED)
        return self._manipulate(Manipulation("open", place=status.place.name, point=spot.point), spot)

    def close(self, spot: Spot) -> Outcome:
        return self._manipulate(Manipulation("close", place=spot.container or "", point=spot.point), spot)

    def pick(self, belief: Belief, spot: Spot) -> Outcome:
        point = belief.position or spot.point
        return self._manipulate(Manipulation("pick", belief.label, belief.object, belief.place or "", point), spot)

    def place(self, belief: Belief, spot: Spot, purpose: str | None = None) -> Outcome:
        """`purpose` is `delivered` or `put back` where the place is not where the object belongs."""
        return self._manipulate(
            Manipulation("place", belief.label, belief.object, spot.place or "", spot.point), spot, purpose
        )

    def arm(self, action: Literal["offer", "stow"]) -> None:
        """Holds out what it carries, or folds the arm for driving, where the server can."""
        if self.settings.stows_arm and self.robot.status().can_manipulate:
            outcome = self.context.move(
                partial(self.robot.manipulate, Manipulation(action)), self.settings.job_timeout_s
            )
            if not outcome.succeeded and action == "stow":
                raise Stop(f"I could not stow my arm, so I do not drive: {outcome.reason.removeprefix(ROBOT_PREFIX)}.")

    def hand_over(self, belief: Belief) -> Outcome:
        outcome = self.context.move(partial(self.robot.grip, False), self.settings.job_timeout_s)
        self._record("place", outcome, "person", belief.label, belief.object, "delivered")
        return outcome

    def ask(self, question: Question) -> str | None:
        """The person's words; None if there were none in time."""
        self.context.check()
        outcome = self.context.finish(self._human.ask(question), question.timeout_s)
        return outcome.reply if outcome.succeeded else None

    def _drive_round(self, goal: BasePose, changed: Callable[[], bool]) -> Outcome:
        """The navigation knows of no keep-out rooms or tops. So its path is checked first, and the robot watched."""
        nav_map, last = self.navigation_map(), self.pose()

        def watch() -> bool:
            nonlocal last
            before, last = last, self.robot.pose() or last
            if nav_map.trespasses([before, last]):
                raise Stop("The navigation took me into a room that I must keep out of, so I stopped.")
            return changed()

        def objection(*path: Point) -> str:
            return KEPT_OUT if nav_map.trespasses(path) else UNDER_A_TOP if nav_map.runs_into_a_top(path) else ""

        if not (reason := objection(last, *(self._planned_path(goal) or nav_map.direct_path(last, goal)), goal)):
            return Outcome(False, KEPT_OUT) if nav_map.is_kept_out(goal) else self._drive(goal, watch)
        outcome = Outcome(False, reason)
        for leg in nav_map.way_round(last, goal):
            if reason := objection(self.pose(), *self._planned_path(leg)):
                return Outcome(False, reason)
            if not (outcome := self._drive(leg, watch)).succeeded:
                break
        return outcome

    def _planned_path(self, goal: BasePose) -> Sequence[Point]:
        return self.context.finish(self.robot.plan_path(goal), self.settings.view_timeout_s).path

    def _drive(self, goal: BasePose, changed: Callable[[], bool]) -> Outcome:
        length_m = self.navigation_map().roadmap.path_length_m(self.pose(), goal)
        timeout_s = self.settings.job_timeout_s + (4 * length_m / self.settings.speed_m_s if length_m < math.inf else 0)
        start = partial(self.robot.navigate, goal)
        outcome = self.context.drive_when_ready(start, timeout_s, self.settings.navigation_timeout_s, changed)
        if not outcome.succeeded and self.context.until(lambda: self.robot.status().driven_by_another, 0.3):
            raise Stop("Another client sent the robot somewhere, so I stopped.")
        return outcome

    def _manipulate(self, step: Manipulation, spot: Spot, purpose: str | None = None) -> Outcome:
        """What is out of reach is tried from other sides. A lost goal is not sent again: it may have been done."""
        if self.settings.keep_out and self.navigation_map().is_kept_out(step.point or spot.point):
            return Outcome(False, "it is in a room that I must keep out of")
        record = partial(
            self._record, cast(Action, step.action), place=step.place, label=step.label, instance=step.object
        )
        tried: list[Point] = []
        point = step.point or spot.point
        may_be_drawn = step.action != "pick" and step.place not in self._as_drawn
        while True:
            point, aim = self._within_reach(step, point)
            try:
                start = partial(self.robot.manipulate, replace(step, point=aim)) if aim else _out_of_reach
                outcome = self.context.move(start, self.settings.job_timeout_s)
            except Stop:
                record(Outcome(False, "cancelled", unserved=True))
                raise
            record(outcome, purpose=purpose)
            if not outcome.succeeded:
                outcome = replace(outcome, failure=Failure.read(outcome.reason, step.label, step.place))
            if outcome.unserved or outcome.failure is Failure.ROBOT:
                reason = outcome.reason.removeprefix(ROBOT_PREFIX)
                raise Stop(f"I could not {step.action} the {step.label or step.place}: {reason}.")
            # A box that a person drew is in the map's coordinates, which the memory's own may be decimetres from.
            is_unexplained = outcome.failure is Failure.OTHER
            if is_unexplained and may_be_drawn and aim and math.dist(aim, point) > _ARRIVED_M:
                self.report(f"Trying to {step.action} once more", "the place may be where the map has it")
                self._as_drawn.add(step.place)
                may_be_drawn = False
                continue
            tried.append(self.pose())
            if outcome.failure is not Failure.OUT_OF_REACH or len(tried) == _TRIES:
                return outcome
            self.report(f"Trying to {step.action} from another side", "it was out of reach")
            if not self.approach(exactly(point, spot), to_reach=True, tried=tried):
                return outcome

    def _last_look(self, name: str, point: Vec3) -> Vec3:
        """Where an object is as seen from here, which takes out what error registration has left."""
        arrived = self.robot.now()

        def seen() -> list[Vec3]:
            beliefs = self.memory.where(t=self.robot.now(), instance=name)
            return [b.position for b in beliefs if b.position and b.last_seen > arrived and b.status != "missing"]

        self.gaze.look_at(point, lambda: bool(seen()))
        return next(iter(seen()), point)

    def _within_reach(self, step: Manipulation, point: Vec3) -> tuple[Vec3, Vec3 | None]:
        """The point as last seen; and as the arm has to be told it, once the base is measured to be near enough. A
        navigation succeeds anywhere within its tolerance."""
        as_drawn = step.action != "pick" and step.place in self._as_drawn
        for moves in range(_TRIES + 1):
            if moves or step.action != "close":  # which follows another step, from where that was done
                self.gaze.face(point)
            if step.action == "pick":
                point = self._last_look(step.object, point)
            aim, pose = point if as_drawn else self.gaze.to_localiser(point), self.pose()
            if (range_m := math.dist(aim[:2], pose[:2])) <= self.settings.reach_m:
                return point, aim
            goal = self.navigation_map().step_closer(aim, pose, self.settings.goal_tolerance_m)
            if goal is None or moves == _TRIES:
                break
            self.report("Moving closer", f"it is {range_m:.2f} m away, and I reach {self.settings.reach_m:g} m")
            self.navigate(goal)
        return point, None

    def _record(
        self,
        action: Action,
        outcome: Outcome,
        place: str | None,
        label: str = "",
        instance: str = "",
        purpose: str | None = None,
    ) -> None:
        words = f"{ROBOT_PREFIX * outcome.unserved}{outcome.reason.strip() or 'no reason was given'}"[:200]
        reason = purpose if outcome.succeeded else words
        details = (text or None for text in (label, instance, place, reason, None, self.settings.robot_name))
        self.memory.record(Event(self.robot.now(), action, "succeeded" if outcome.succeeded else "failed", *details))


def _out_of_reach() -> Outcome:
    return Outcome(False, Failure.OUT_OF_REACH.value)


def exactly(point: Vec3, spot: Spot) -> Spot:
    """A point of a spot."""
    return Spot(spot.key, point, spot.name, spot.status)
