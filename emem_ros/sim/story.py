"""The demo's story. Each chapter plays the people, lets the robot act, and checks what it did against the truth."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Vec3
from emem_ros.model.answers import Belief, Change
from emem_ros.model.records import Correction
from emem_ros.model.view import View
from emem_ros.planning.context import Result
from emem_ros.sim.evidence import as_localised, best_view_of, is_blocked
from emem_ros.sim.narration import Chapter
from emem_ros.sim.stage import NO_IDEA, Stage, StoryError, Task

TOLERANCE_M = 0.15  # of a thing that the robot stands before, as its arm would be sent there
FRAME_TOLERANCE_M = 0.5  # of any other: the memory's frame inherits the localiser's error, up to 15 cm, and 5° over 4 m
CAST = {"red cup": "cup", "blue cup": "cup", "bottle": "bottle", "bowl": "bowl", "laptop": "laptop"}
FURNITURE = ("dining table", "couch", "tv", "potted plant")
INTERRUPTION_COST_S = 3.0  # these people like to be asked: a home this small is soon searched


class Story:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._memory, self._say = stage, stage.memory, stage.telling.say
        self._names: dict[str, str] = {}  # the memory's name for each of the cast

    def play(self, with_arm: bool = True, by_sight: bool = False) -> None:
        """Raises `StoryError` at the first thing that does not happen. `by_sight` needs the image-text model."""
        chapters = {
            "Map the home": self._map_the_home,
            "Notice what is stale, and look again": self._let_a_day_pass,
            "Ask when a thing is gone": self._ask_where_the_bottle_went,
            "Find a thing from a description": self._find_by_description,
        }
        if by_sight:
            chapters["Find a thing that has no class"] = self._find_what_has_no_class
        if with_arm:
            chapters["Avoid a locked drawer"] = self._avoid_a_locked_drawer
            chapters["Tidy by a learned rule"] = self._tidy_by_a_learned_rule
        for number, (title, play) in enumerate(chapters.items(), start=1):
            self._stage.telling.begin(Chapter(number, len(chapters), title))
            play()

    def play_a_fetch(self) -> None:
        """For a robot with physics."""
        stage = self._stage
        stage.telling.begin(Chapter(1, 2, "Map the home"))
        stage.script("remove", "blue cup")
        self._map_the_home(("red cup", "bottle", "bowl", "laptop"))
        stage.telling.begin(Chapter(2, 2, "Fetch a cup that has been moved"))
        self._say("story", "Someone takes the cup to the sideboard. Hours later: Bring the cup to the coffee table.")
        stage.script("move", "red cup", "sideboard")
        stage.script("skip", seconds=5 * HOUR)
        cup = self._belief("red cup")
        _expect(cup.status != "fresh", "the robot does not doubt its entry")
        self._say("ok", f"It doubts its entry: the cup is {cup.still_there:.0%} likely to be on the kitchen table.")
        stage.telling.goal("fetch_object", "cup")
        result = stage.ask_robot("fetch_object", "cup", place="coffee table")
        self._say("robot", f'"{result.message}"')
        _expect(result.succeeded, f"the fetch failed: {result.message}")
        self._expect_at("red cup", "coffee table")
        cups = [each.place for each in self._memory.where("cup", stage.now()) if each.status != "missing"]
        _expect(cups == ["coffee table"], f"the memory has cups at {cups}")
        proof = "It found the cup, and carried it to the coffee table by friction alone."
        self._say("ok", proof, self._last_view_of("red cup"))

    def _map_the_home(self, cast: Sequence[str] = tuple(CAST)) -> None:
        stage = self._stage
        stage.script("remove", "banana")  # it has no part in the story, and DETR often gives it another name
        self._say("story", "The robot is new here. It has a floor plan and the names of a few places.")
        self._succeed("survey")
        if missed := [thing for thing in cast if not self._entries_for(thing)]:
            self._say("story", f"The detector missed the {' and the '.join(missed)}, so the robot tours once more.")
            self._succeed("survey")
        for thing in cast:
            near = self._entries_for(thing)
            _expect(len(near) == 1, f"the memory has {len(near)} entries for the {thing}")
            self._names[thing] = near[0].object
        worst_cm = math.ceil(100 * max(self._error_m(self._belief(thing).position, thing) for thing in cast))
        count = len(self._memory.objects(stage.now()))
        proof = f"It remembers {count} objects. Those of the story are within {worst_cm} cm of the truth."
        self._say("ok", proof, self._last_view_of(*cast))

    def _let_a_day_pass(self) -> None:
        stage = self._stage
        stage.park()
        self._say("story", "A day passes. Someone takes the red cup to the desk, and puts a box in front of the bowl.")
        stage.script("move", "red cup", "desk")
        stage.script("hide", "bowl")
        views, changes, decisions, yesterday = len(stage.views), len(stage.changes), len(stage.decisions), stage.now()
        stage.script("skip", seconds=float(DAY))
        self._see_what_went_stale(yesterday, changes)

        def decided(doing: str) -> bool:
            return any(line.startswith(doing) for line in stage.decisions[decisions:])

        stage.wait_for(lambda: decided("Rescanning"), "a rescan")
        stage.wait_for(lambda: decided("Going back") and stage.is_parked(), "the robot's return from its rescan")
        self._see_that_the_bowl_is_not_gone(stage.views[views:], stage.changes[changes:])
        self._see_that_the_cup_moved(stage.views[views:], stage.changes[changes:])
        stage.script("remove", "box")

    def _ask_where_the_bottle_went(self) -> None:
        stage = self._stage
        self._say("story", "Someone takes the bottle from the desk. Then the robot is sent to find it.")
        stage.script("move", "bottle", "coffee table")
        asked = len(stage.questions)
        found = self._succeed("find_object", "bottle", reply="I left it on the coffee table.")
        questions = stage.questions[asked:]
        _expect(len(questions) == 1, f"the robot asked {len(questions)} questions")
        _expect("desk" in questions[0] and "isn't there" in questions[0], f"it asked {questions[0]!r}")
        self._expect_found(found, "bottle")
        proof = "It saw the empty spot and asked, and the answer led it to the same bottle."
        self._say("ok", proof, self._last_view_of("bottle"))

    def _find_by_description(self) -> None:
        self._say("story", '"Find the blue mug." The detector knows only "cup", and there are two.')
        self._expect_found(self._succeed("find_object", "the blue mug", may_ask=False), "blue cup")
        self._say("ok", "It went to the right one, from the description alone.", self._last_view_of("blue cup"))

    def _find_what_has_no_class(self) -> None:
        stage = self._stage
        self._say("story", "Someone leaves a puzzle cube on the sideboard. The detector has no word for it.")
        stage.script("move", "puzzle cube", "sideboard")
        self._succeed("look_around")
        if not self._memory.search("puzzle cube", stage.now()):
            self._say("story", "It did not make the cube out from here, so it tours the home.")
            self._succeed("survey")
        _expect(bool(self._memory.search("puzzle cube", stage.now())), "it has not noticed the puzzle cube")
        _expect(not self._memory.search("the stapler", stage.now()), "it knows of a stapler, and the home has none")
        found = self._succeed("find_object", "my puzzle cube", may_ask=False)
        self._names["puzzle cube"] = found.object or ""
        self._expect_found(found, "puzzle cube")
        proof = "It found the cube by its looks alone, and knows of no stapler."
        self._say("ok", proof, self._last_view_of("puzzle cube"))

    def _avoid_a_locked_drawer(self) -> None:
        stage = self._stage
        self._say("story", '"Cups go in the left drawer. Put both mugs away." But someone has locked that drawer.')
        stage.script("lock", place="left drawer")
        self._memory.correct(Correction(stage.now(), "cup", "left drawer"))
        self._succeed("put_away", "the blue mug", reply="In the right drawer.")
        self._expect_at("blue cup", "right drawer")
        self._succeed("put_away", "the red mug", may_ask=False)
        self._expect_at("red cup", "right drawer")
        tries = [event for event in self._memory.events("left drawer", stage.now()) if event.action == "open"]
        _expect(len(tries) == 1, f"the robot tried the locked drawer {len(tries)} times")
        unusable = [status.place.name for status in self._memory.places(stage.now()) if not status.usable]
        _expect(unusable == ["left drawer"], f"the places that the memory holds unusable are {unusable}")
        proof = "It tried the locked drawer once. With the second mug it went straight to the other one."
        self._say("ok", proof, self._last_view_of("red cup"))

    def _tidy_by_a_learned_rule(self) -> None:
        self._say("story", '"Apples and bananas go on the kitchen table. Put the orange away." No rule names oranges.')
        for fruit in ("apple", "banana"):
            self._memory.correct(Correction(self._stage.now(), fruit, "kitchen table"))
        self._succeed("put_away", "orange", may_ask=False)
        self._expect_at("orange", "kitchen table")
        self._say(
            "ok",
            "It put the orange on the kitchen table, by the rule that it drew from other fruit.",
            self._last_view_of("orange"),
        )

    def _see_what_went_stale(self, since: float, changes: int) -> None:
        stage = self._stage
        beliefs, cup = self._memory.objects(stage.now()), self._belief("red cup")
        unseen = [belief for belief in beliefs if belief.label in FURNITURE and belief.last_seen < since + HOUR]
        unseen = [belief for belief in unseen if belief.note is None]  # a plant pot that was taken for a table has one
        _expect(cup.status == "stale", f"the red cup is {cup.status}, with a chance of {cup.still_there:.0%}")
        _expect(len(unseen) >= 2, "too little furniture is remembered")
        doubted = [belief.object for belief in unseen if belief.status != "fresh"]
        _expect(not doubted, f"furniture is no longer fresh: {', '.join(doubted)}")
        stage.wait_for(lambda: self._news("went_stale", "red cup", stage.changes[changes:]), "news of the stale cup")
        kinds = ", ".join(sorted({belief.label for belief in unseen}))
        self._say("ok", f"The cup is stale ({cup.still_there:.0%} still there). The furniture is fresh: {kinds}.")

    def _see_that_the_cup_moved(self, views: Sequence[View], changes: Sequence[Change]) -> None:
        cup, cups = self._belief("red cup"), self._memory.where("cup", self._stage.now())
        moves = self._news("moved", "red cup", changes)
        _expect(bool(moves), "no move of the red cup was announced")
        there = (
            cup.status == "fresh" and cup.place == "desk" and self._error_m(cup.position, "red cup") < FRAME_TOLERANCE_M
        )
        _expect(there, f"the red cup is {cup.status} at the {cup.place}")
        _expect(len(cups) == 2, f"the memory has {len(cups)} cups")
        deciding = min(views, key=lambda view: abs(view.t - moves[-1].t))
        self._say("ok", f"Unasked, it rescanned and found that the red cup, {cup.object}, moved to the desk.", deciding)

    def _see_that_the_bowl_is_not_gone(self, views: Sequence[View], changes: Sequence[Change]) -> None:
        bowl, spot = self._belief("bowl"), self._stage.script("where", "bowl").position
        blocked = [view for view in views if spot and is_blocked(view, spot)]
        _expect(bool(blocked), "the robot did not look at the box in front of the bowl")
        gone = bowl.status == "missing" or self._news("vanished", "bowl", changes)
        _expect(not gone, "the bowl was declared gone")
        _expect(self._error_m(bowl.position, "bowl") < FRAME_TOLERANCE_M, "the bowl is believed to be elsewhere")
        self._say("ok", f"The box hid the bowl in {len(blocked)} frames, yet it was never declared gone.", blocked[-1])

    def _succeed(self, task: Task, words: str = "", reply: str = NO_IDEA, may_ask: bool = True) -> Result:
        asked = len(self._stage.questions)
        self._stage.telling.goal(task, words)
        result = self._stage.ask_robot(task, words, reply)
        self._say("robot", f'"{result.message}"')
        _expect(result.succeeded, f"{task} failed: {result.message}")
        _expect(may_ask or len(self._stage.questions) == asked, "the robot had to ask")
        return result

    def _expect_found(self, result: Result, thing: str) -> None:
        truth, view, off_m = self._stage.script("where", thing).position, self._stage.views[-1], math.inf
        if result.position and truth:
            off_m = math.dist(self._memory.pose_correction().unapply(result.position), as_localised(view, truth))
        _expect(off_m < TOLERANCE_M, f"the {thing} is {off_m:.2f} m from {result.position}")
        _expect(result.object == self._names[thing], f"{result.object} was found, not {self._names[thing]}")

    def _expect_at(self, thing: str, place: str) -> None:
        truth = self._stage.script("where", thing)
        _expect(truth.place == place, f"the {thing} is at the {truth.place}, not the {place}")

    def _entries_for(self, thing: str) -> list[Belief]:
        beliefs = self._memory.where(CAST[thing], self._stage.now())
        return [belief for belief in beliefs if self._error_m(belief.position, thing) < FRAME_TOLERANCE_M]

    def _belief(self, thing: str) -> Belief:
        beliefs = self._memory.where(t=self._stage.now(), instance=self._names[thing])
        _expect(bool(beliefs), f"the {thing} was forgotten")
        return beliefs[0]

    def _news(self, kind: str, thing: str, changes: Sequence[Change]) -> list[Change]:
        return [change for change in changes if change.kind == kind and change.object == self._names[thing]]

    def _last_view_of(self, *things: str) -> View | None:
        spots = [spot for thing in things if (spot := self._stage.script("where", thing).position)]
        return best_view_of(spots, self._stage.views)

    def _error_m(self, position: Vec3 | None, thing: str) -> float:
        truth = self._stage.script("where", thing).position
        return math.dist(position, truth) if position and truth else math.inf


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise StoryError(otherwise)
