"""The demo's story. Each chapter plays the people, lets the robot act, and checks what it did against the truth."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.answers import Belief, Change, State
from emem_ros.memory.client import MemoryClient
from emem_ros.memory.durations import HOUR
from emem_ros.memory.records import Correction
from emem_ros.memory.view import View
from emem_ros.planning.errand import Result

TOLERANCE_M = 0.15
CAST = {"red cup": "cup", "blue cup": "cup", "bottle": "bottle", "bowl": "bowl", "laptop": "laptop"}
FURNITURE = ("dining table", "couch", "tv", "potted plant")
HOURS_AWAY = 10
INTERRUPTION_COST_S = 3.0  # these people like to be asked: a home this small is soon searched
Task = Literal["survey", "find_object", "put_away"]


class StoryError(Exception):
    """A step of the story did not happen."""


@dataclass(frozen=True)
class Truth:
    place: str | None
    position: Vec3 | None


class Stage(Protocol):
    """A home with a robot in it. The lists grow as things happen."""

    memory: MemoryClient
    views: list[View]
    changes: list[Change]
    decisions: list[str]
    questions: list[str]

    def now(self) -> float: ...

    def script(self, action: str, object: str = "", place: str = "", seconds: float = 0.0) -> Truth:
        """One request of `srv/Script.srv`. Returns where the object truly is afterwards."""

    def ask_robot(self, task: Task, words: str = "", reply: str = "I don't know.") -> Result:
        """Runs a task to its end. A person gives `reply` to any question."""

    def park(self) -> None:
        """Sends the robot to its dock, as any other program could, and turns its head to the front."""

    def is_parked(self) -> bool: ...

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        """Leaves the robot to itself. Raises `StoryError` if the condition does not come."""

    def narrate(self, line: str, proven: bool = False) -> None:
        """Says what happens next; or, `proven`, what was checked and found true."""


class Story:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._memory = stage, stage.memory
        self._names: dict[str, str] = {}  # the memory's name for each of the cast

    def play(self, with_arm: bool = True) -> None:
        self.map_the_home()
        self.let_a_day_pass()
        self.ask_where_the_bottle_went()
        self.find_by_description()
        if with_arm:
            self.avoid_a_locked_drawer()
            self.tidy_by_a_learned_rule()

    def map_the_home(self) -> None:
        stage = self._stage
        stage.narrate("The robot is new here. It has a floor plan and the names of a few places, and tours the home.")
        self._succeed("survey")
        for thing, label in CAST.items():
            near = [b for b in self._memory.where(label, stage.now()) if self._error_m(b.position, thing) < TOLERANCE_M]
            self._expect(len(near) == 1, f"the memory has {len(near)} entries for the {thing}")
            self._names[thing] = near[0].object
        worst_m = max(self._error_m(self._belief(thing).position, thing) for thing in CAST)
        count = len(self._memory.objects(stage.now()))
        stage.narrate(
            f"It remembers {count} objects. Cups, bottle, bowl and laptop are within {100 * worst_m:.0f} cm.", True
        )

    def let_a_day_pass(self) -> None:
        stage = self._stage
        stage.park()
        stage.narrate(
            f"{HOURS_AWAY} hours pass at the dock. Someone takes the red cup to the desk, and hides the bowl with a box."
        )
        stage.script("move", "red cup", "desk")
        stage.script("hide", "bowl")
        views, changes, decisions, evening = len(stage.views), len(stage.changes), len(stage.decisions), stage.now()
        stage.script("skip", seconds=float(HOURS_AWAY * HOUR))
        self._see_what_went_stale(evening, changes)

        stage.wait_for(lambda: any(line.startswith("Rescanning") for line in stage.decisions[decisions:]), "a rescan")
        stage.wait_for(
            lambda: any(line.startswith("Going back") for line in stage.decisions[decisions:]) and stage.is_parked(),
            "the robot's return from its rescan",
        )
        self._see_that_the_cup_moved(stage.changes[changes:])
        self._see_that_the_bowl_is_not_gone(stage.views[views:], stage.changes[changes:])
        stage.script("remove", "box")

    def ask_where_the_bottle_went(self) -> None:
        stage = self._stage
        stage.narrate('Someone takes the bottle from the desk. Then: "Find the bottle."')
        stage.script("move", "bottle", "coffee table")
        asked = len(stage.questions)
        found = self._succeed("find_object", "bottle", reply="I left it on the coffee table.")
        questions = stage.questions[asked:]
        self._expect(len(questions) == 1, f"the robot asked {len(questions)} questions")
        self._expect("desk" in questions[0] and "isn't there" in questions[0], f"it asked {questions[0]!r}")
        self._expect_found(found, "bottle")
        stage.narrate("It saw the empty spot and asked, and the answer led it to the same bottle.", True)

    def find_by_description(self) -> None:
        stage = self._stage
        stage.narrate('"Find the blue mug." The detector knows only "cup", and there are two.')
        asked = len(stage.questions)
        self._expect_found(self._succeed("find_object", "the blue mug"), "blue cup")
        self._expect(len(stage.questions) == asked, "the robot had to ask")
        stage.narrate("It went to the right one, from the description alone.", True)

    def avoid_a_locked_drawer(self) -> None:
        stage = self._stage
        stage.narrate('"Cups go in the left drawer. Put both mugs away." But someone has locked that drawer.')
        stage.script("lock", place="left drawer")
        self._memory.correct(Correction(stage.now(), "cup", "left drawer"))
        self._put_away("the blue mug", "blue cup", "right drawer", reply="In the right drawer.")
        failure = self._locks("left drawer")
        self._expect(len(failure) == 1 and not self._locks("right drawer"), "the memory has the wrong drawers locked")
        self._put_away("the red mug", "red cup", "right drawer", reply="In the right drawer.")
        self._expect(self._locks("left drawer") == failure, "the robot tried the locked drawer again")
        stage.narrate("It tried the locked drawer once. With the second mug it went straight to the other one.", True)

    def tidy_by_a_learned_rule(self) -> None:
        stage = self._stage
        stage.narrate(
            '"Apples and bananas go on the kitchen table. Put the orange away." Nobody said where oranges go.'
        )
        for fruit in ("apple", "banana"):
            self._memory.correct(Correction(stage.now(), fruit, "kitchen table"))
        asked = len(stage.questions)
        self._put_away("orange", "orange", "kitchen table")
        self._expect(len(stage.questions) == asked, "the robot had to ask")
        stage.narrate("It put the orange on the kitchen table, by the rule that it drew from other fruit.", True)

    def _see_what_went_stale(self, since: float, changes: int) -> None:
        stage = self._stage
        beliefs, cup = self._memory.objects(stage.now()), self._belief("red cup")
        unseen = [belief for belief in beliefs if belief.label in FURNITURE and belief.last_seen < since + HOUR]
        self._expect(cup.status == "stale", f"the red cup is {cup.status}, with a chance of {cup.still_there:.0%}")
        self._expect(len(unseen) >= 2, "too little furniture is remembered")
        self._expect(all(belief.status == "fresh" for belief in unseen), "some furniture is no longer fresh")
        stage.wait_for(
            lambda: self._happened("went_stale", "red cup", stage.changes[changes:]), "news of the stale cup"
        )
        kinds = ", ".join(sorted({belief.label for belief in unseen}))
        stage.narrate(f"The cup is stale ({cup.still_there:.0%} still there). The furniture is fresh: {kinds}.", True)

    def _see_that_the_cup_moved(self, changes: Sequence[Change]) -> None:
        cup, cups = self._belief("red cup"), self._memory.where("cup", self._stage.now())
        self._expect(self._happened("moved", "red cup", changes), "no move of the red cup was announced")
        there = cup.status == "fresh" and cup.place == "desk" and self._error_m(cup.position, "red cup") < TOLERANCE_M
        self._expect(there, f"the red cup is {cup.status} at the {cup.place}")
        self._expect(len(cups) == 2, f"the memory has {len(cups)} cups")
        self._stage.narrate(f"Unasked, it rescanned and found that {cup.object} has moved to the desk.", True)

    def _see_that_the_bowl_is_not_gone(self, views: Sequence[View], changes: Sequence[Change]) -> None:
        bowl, spot = self._belief("bowl"), self._stage.script("where", "bowl").position
        blocked = [view for view in views if spot and _is_blocked(view, spot)]
        self._expect(len(blocked) >= 2, "the robot did not look at the box in front of the bowl")
        gone = bowl.status == "missing" or self._happened("vanished", "bowl", changes)
        self._expect(not gone and self._error_m(bowl.position, "bowl") < TOLERANCE_M, "the bowl was declared gone")
        since = "It saw it from another side." if bowl.status == "fresh" else f"The entry is {bowl.status}."
        self._stage.narrate(
            f"The box hid the bowl in {len(blocked)} frames, and it never declared it gone. {since}", True
        )

    def _put_away(self, words: str, thing: str, place: str, reply: str = "I don't know.") -> None:
        self._succeed("put_away", words, reply)
        truth = self._stage.script("where", thing)
        self._expect(truth.place == place, f"the {thing} is at the {truth.place}, not the {place}")

    def _succeed(self, task: Task, words: str = "", reply: str = "I don't know.") -> Result:
        result = self._stage.ask_robot(task, words, reply)
        self._expect(result.succeeded, f"{task} failed: {result.message}")
        return result

    def _expect_found(self, result: Result, thing: str) -> None:
        self._expect(self._error_m(result.position, thing) < TOLERANCE_M, f"the {thing} is not at {result.position}")
        self._expect(result.object == self._names[thing], f"{result.object} was found, not {self._names[thing]}")

    def _belief(self, thing: str) -> Belief:
        beliefs = self._memory.where(t=self._stage.now(), instance=self._names[thing])
        self._expect(bool(beliefs), f"the {thing} was forgotten")
        return beliefs[0]

    def _locks(self, place: str) -> list[State]:
        statuses = [status for status in self._memory.places(self._stage.now()) if status.place.name == place]
        return [state for status in statuses for state in status.states if state.name == "locked"]

    def _happened(self, kind: str, thing: str, changes: Sequence[Change]) -> bool:
        return any(change.kind == kind and change.object == self._names[thing] for change in changes)

    def _error_m(self, position: Vec3 | None, thing: str) -> float:
        truth = self._stage.script("where", thing).position
        return math.dist(position, truth) if position and truth else math.inf

    @staticmethod
    def _expect(holds: bool, otherwise: str) -> None:
        if not holds:
            raise StoryError(otherwise)


def _is_blocked(view: View, point: Vec3) -> bool:
    """Whether a frame faces a point from near by, and has something just in front of it."""
    if view.camera is None:
        return False
    lens, depth_m, in_camera = view.camera.intrinsics, view.camera.depth_m, view.camera.pose.unapply(point)
    u, v = lens.project(in_camera) / (lens.width, lens.height)
    if not (0 < in_camera[2] < 2.5 and 0 <= u < 1 and 0 <= v < 1):
        return False
    return bool(0.12 < in_camera[2] - depth_m[int(v * depth_m.shape[0]), int(u * depth_m.shape[1])] < 0.6)
