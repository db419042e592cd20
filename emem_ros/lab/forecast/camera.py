"""Weeks in the built-in home, seen through the camera alone: no instance ids, no `inspected`, and twin cups."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.lab.forecast.households import FIRST_MONDAY
from emem_ros.lab.forecast.marks import Mark, Marks, by_place, mark
from emem_ros.lab.forecast.trial import waking_times
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief
from emem_ros.model.view import View
from emem_ros.planning.job import Job
from emem_ros.planning.robot import BasePose
from emem_ros.sim.home import Home, Support, built_in_home
from emem_ros.sim.people import People
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.world import World

ASKED = ("banana", "bottle", "bowl", "cup", "laptop")  # the classes that the people move
PATROLS_A_DAY, QUESTIONS_A_DAY = 6, 30
VISITED = 0.7  # the share of the surfaces that a patrol goes to
_STAND_OFF_M = 1.25
_PANS_RAD = (-0.2, -0.1, 0.0, 0.1, 0.2)
_SAME_THING_M = 0.5  # the memory's frame inherits some of the localiser's error


class Whereabouts(NamedTuple):
    label: str | None
    place: str | None
    position: Vec3 | None


@dataclass(frozen=True)
class Moment:
    """A frame, or with no `view` a time at which the memory is asked; and where each item truly was."""

    t: float
    view: View | None
    truth: dict[str, Whereabouts]


class CameraResult(NamedTuple):
    frames: int
    each_object: Marks  # every entry that an answer lists, against the very item that the entry last saw
    first_answer: Marks  # the first entry of each answer, against any item of the class
    cups: int  # entries at the end; the home has two


def home_with_twin_cups() -> Home:
    home = built_in_home()
    model = next(item.model for item in home.items if item.label == "cup")
    return replace(
        home, items=tuple(replace(item, model=model) if item.label == "cup" else item for item in home.items)
    )


def live(days: int, seed: int) -> Iterator[Moment]:
    """The people keep their routine, and the robot patrols at random times."""
    world, rng, moments = World(home_with_twin_cups()), random.Random(seed), list[Moment]()

    def note(view: View | None) -> None:
        truth = {
            name: Whereabouts(item.label, world.place_of(name), world.position_of(name))
            for name, item in world.items.items()
        }
        moments.append(Moment(robot.now(), view, truth))

    robot = SimulatedRobot(world, note, FIRST_MONDAY, people=People(world, FIRST_MONDAY, seed=seed), seed=seed)
    span = range(int(FIRST_MONDAY // DAY), int(FIRST_MONDAY // DAY) + days)
    agenda = [(t, True) for t in waking_times(span, PATROLS_A_DAY, rng)]
    agenda += [(t, False) for t in waking_times(span, QUESTIONS_A_DAY, rng)]
    for t, is_patrol in sorted(agenda):
        robot.skip(max(t - robot.now(), 0.0))
        if is_patrol:
            _patrol(robot, rng)
        else:
            note(None)
        yield from moments
        moments.clear()


def _patrol(robot: SimulatedRobot, rng: random.Random) -> None:
    home = robot.world.home
    for support in home.supports:
        if not support.is_drawer and rng.random() < VISITED:
            _visit(robot, support, rng)
    _finish(robot, robot.navigate(BasePose(*home.dock.position[:2], home.dock.yaw)))


def _visit(robot: SimulatedRobot, support: Support, rng: random.Random) -> None:
    stand = support.pose @ Pose.planar(_STAND_OFF_M + rng.uniform(-0.1, 0.1), rng.uniform(-0.2, 0.2), math.pi)
    _finish(robot, robot.navigate(BasePose(*stand.position[:2], stand.yaw)))
    tilt_rad = math.atan2(support.middle[2] - robot.body.pose_camera_in_map.position[2], _STAND_OFF_M)
    for pan_rad in _PANS_RAD:
        _finish(robot, robot.point_head(pan_rad, tilt_rad))
        robot.wait()


def _finish(robot: SimulatedRobot, job: Job) -> None:
    while job.poll() is None:
        robot.wait()


def score_camera(moments: Iterable[Moment]) -> CameraResult:
    filmed: dict[float, dict[str, Whereabouts]] = {}
    each_object: list[Mark] = []
    first_answer: list[Mark] = []
    with Memory.open() as memory:
        for place in built_in_home().places:
            memory.add_place(place)
        for moment in moments:
            if moment.view is not None:
                filmed[moment.t] = moment.truth
                memory.observe(moment.view)
                continue
            for label in ASKED:
                beliefs = memory.where(label, moment.t)
                each_object += [_mark_entry(belief, filmed[belief.last_seen], moment.truth) for belief in beliefs]
                first_answer += [_mark_answer(belief, moment.truth) for belief in beliefs[:1]]
        return CameraResult(len(filmed), Marks.of(each_object), Marks.of(first_answer), len(memory.where("cup")))


def _mark_entry(belief: Belief, then: dict[str, Whereabouts], now: dict[str, Whereabouts]) -> Mark:
    """Twins cannot be told apart, so an entry stands for the item that was at its spot when it was last seen."""
    gaps_m = {
        name: math.dist(item.position, belief.position)
        for name, item in then.items()
        if item.position and belief.position and item.label == belief.label
    }
    name = min(gaps_m, key=gaps_m.__getitem__, default=None)
    return mark(by_place(belief), now[name].place if name and gaps_m[name] <= _SAME_THING_M else None)


def _mark_answer(belief: Belief, now: dict[str, Whereabouts]) -> Mark:
    shares = by_place(belief)
    places = [item.place for item in now.values() if item.label == belief.label]
    return mark(shares, max(places, key=lambda place: shares.get(place, 0.0)))
