"""Examples from a user's own memory: its objects, places and keyframes. No robot moves, and the file is only read."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator, Sequence

from emem_ros.agent.body import Situation
from emem_ros.agent.calls import Call
from emem_ros.agent.prompts import Form
from emem_ros.common.durations import DAY, MINUTE
from emem_ros.lab.models.lessons import Lesson, taught
from emem_ros.lab.models.pairs import Moment, Pair
from emem_ros.lab.models.phrasing import Goal, Speaker
from emem_ros.lab.models.teacher import Teacher, noting
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief, Scene
from emem_ros.model.failures import Failure
from emem_ros.model.records import is_gripper
from emem_ros.planning.context import Result

_SAME_VIEW_M, _SAME_VIEW_RAD = 0.5, 0.35
_LEAST_GAP_S = 10.0
_MOST_LISTED = 8


class _Rehearsal:
    """Stands in for the robot and the person, with the object at one of the places where the memory expects it."""

    def __init__(self, t: float, label: str, truth: str, speaker: Speaker, teacher: Teacher) -> None:
        self._teacher = teacher
        self._t, self._label, self._truth, self._speaker, self._holding = t, label, truth, speaker, False

    def situation(self) -> Situation:
        return Situation(self._t, self._label if self._holding else None, frozenset({self._label}), may_ask=True)

    def check(self) -> None:
        """Nothing ends a rehearsal."""

    def report(self, doing: str, reason: str) -> None:
        """Nobody listens."""

    def act(self, call: Call) -> Result:
        if call.tool in ("look", "pick") and call.arguments["place"] != self._truth:
            return Result(False, Failure.NOT_THERE.value)
        self._holding = call.tool == "pick"
        return Result(True, "", place=call.arguments.get("place"))

    def ask(self, label: str, about: str) -> str | None:
        if about != "where" or not self._truth:  # where a thing belongs is not for a rehearsal to invent
            return None
        self._teacher.last_reply = noting("told", label, self._truth)
        return self._speaker.say("reply where", place=self._truth)


def lessons_from(memory: Memory, beliefs: Sequence[Belief], rng: random.Random, unseen: bool) -> list[Lesson]:
    """For each object a task, at some time after the memory's last news, and what a person might say of it.

    The rehearsals write to `memory`, so give this a copy.
    """
    latest, lessons = memory.latest or 0.0, list[Lesson]()
    places = {s.place.name: s.place.kind == "container" for s in memory.places() if s.place.kind != "room"}
    speaker, news = Speaker(rng, places, unseen), []
    ages_s = sorted(math.exp(rng.uniform(math.log(MINUTE), math.log(2 * DAY))) for _ in beliefs)
    for belief, age_s in zip(beliefs, ages_s, strict=True):
        t, label = latest + age_s, belief.label
        candidates = [c for each in memory.where(t=t, instance=belief.object) for c in each.candidates]
        leads = [(c.place, c.probability + 0.05) for c in candidates if c.place in places and not is_gripper(c.place)]
        truth = rng.choices(*zip(*leads, strict=True))[0] if leads else ""
        homes = memory.where_to_put(label, t)
        goal = Goal(rng.choice(("find", "fetch", "put_away") if homes else ("find", "fetch")), label, label)
        _rehearse(memory, goal, t, truth, speaker, lessons)
        news += [Goal("told", label, label, truth)] * bool(truth)
        news += [Goal("correction", label, label, home.place) for home in homes[:1]]
    for goal in news:
        _rehearse(memory, goal, latest + ages_s[-1], "", speaker, lessons)
    return lessons


def _rehearse(memory: Memory, goal: Goal, t: float, truth: str, speaker: Speaker, lessons: list[Lesson]) -> None:
    teacher = Teacher(goal, memory, lambda: t, Form())
    taught(speaker.order(goal), memory, _Rehearsal(t, goal.label, truth, speaker, teacher), teacher, Form(), lessons)


def pairs_from(memory: Memory, beliefs: Sequence[Belief], rng: random.Random) -> Iterator[Pair]:
    """For each object, a place where it was sighted, then and at its next sighting. A move is preferred."""
    for belief in beliefs:
        rows = [row for row in memory.history(belief.object) if row.kind in ("seen", "told", "handled", "absent")]
        spans = [
            (a, b)
            for a, b in itertools.pairwise(rows)
            if a.place and not is_gripper(a.place) and b.t - a.t >= _LEAST_GAP_S
        ]
        moves = [(a, b) for a, b in spans if a.place != b.place or b.kind == "absent"]
        if spans:
            first, second = rng.choice(moves or spans)
            others = [each for each in beliefs if each is not belief and each.place == first.place]
            cast, place = [belief, *others][:_MOST_LISTED], first.place or ""
            yield Pair(place, *(Moment(t, _things_at(memory, cast, place, t)) for t in (first.t, second.t)))


def pictured_pairs_from(memory: Memory) -> Iterator[Pair]:
    """Each keyframe with the next one from about the same pose. What the memory did not see go is still there."""
    scenes = memory.scenes()
    for number, first in enumerate(scenes):
        second = next((later for later in scenes[number + 1 :] if _same_view(first, later)), None)
        cast = list({belief.object: belief for belief in (*first.objects, *second.objects)}.values()) if second else []
        if second and cast:
            moments = (
                Moment(s.t, _things_shown(memory, cast, s, o), s.jpeg) for s, o in ((first, second), (second, first))
            )
            yield Pair(first.room or "room", *moments)


def _things_at(memory: Memory, cast: Sequence[Belief], place: str, t: float) -> tuple[str, ...]:
    then = (each for belief in cast for each in memory.where_was(at=t, instance=belief.object))
    return tuple(dict.fromkeys(b.label for b in then if b.place == place and b.status != "missing"))


def _things_shown(memory: Memory, cast: Sequence[Belief], scene: Scene, other: Scene) -> tuple[str, ...]:
    """Those that were detected in it, and those that the memory had at the same spot at the time of both pictures."""
    detected, shown = {belief.object for belief in scene.objects}, []
    for belief in cast:
        here, there = (next(iter(memory.where_was(at=s.t, instance=belief.object)), None) for s in (scene, other))
        stayed = here and there and here.status != "missing" and here.place == there.place and _near(here, there)
        shown += [belief.label] if belief.object in detected or stayed else []
    return tuple(dict.fromkeys(shown))


def _near(one: Belief, other: Belief) -> bool:
    return not (one.position and other.position) or math.dist(one.position, other.position) < _SAME_VIEW_M


def _same_view(first: Scene, second: Scene) -> bool:
    near = math.dist(first.pose.position, second.pose.position) < _SAME_VIEW_M
    return near and second.t - first.t >= _LEAST_GAP_S and first.pose.angle_to(second.pose) < _SAME_VIEW_RAD
