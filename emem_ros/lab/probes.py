"""The three staleness probes: questions, the first navigation goal, and a task during which a thing is changed."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from emem_ros.common.durations import DAY, HOUR, MINUTE, WEEK
from emem_ros.geometry.pose import vec3
from emem_ros.lab.episode import Episode, Task, Trial
from emem_ros.lab.home import generate_home
from emem_ros.lab.patrol import Patrol
from emem_ros.lab.script import MONDAY, Script
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.things import BELONGINGS, Thing, make_thing
from emem_ros.lab.world import World
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief

AGES_S = {"5 min": 5 * MINUTE, "2 hours": 2 * HOUR, "1 day": DAY, "1 week": WEEK}
SHIFT_M, FURNITURE_SHIFT_M = (0.2, 0.5), 0.5
RIGHT_M, RIGHT_RAD = 0.1, math.radians(25)
REVISIT_FRAMES = 10
THINGS_IN_TASK = 3


def _shift(world: World, thing: Thing, rng: random.Random) -> None:
    at = world.lying[thing]
    near = [p for p in world.free_points(at.place) if SHIFT_M[0] <= math.dist(p[:2], at.position[:2]) <= SHIFT_M[1]]
    world.set_down(thing, at.place, *rng.choice(near)[:2])


def _turn(world: World, thing: Thing, rng: random.Random) -> None:
    world.lying[thing] = replace(world.lying[thing], yaw=world.lying[thing].yaw + math.pi / 2)


def _hide(world: World, thing: Thing, rng: random.Random) -> None:
    """Behind a board, which the detector has no label for."""
    at = world.lying[thing]
    (x, y, _), eye = at.position, world.furniture[at.place].stance
    share, board = (
        0.15 / math.dist((x, y), eye[:2]),
        replace(make_thing(rng, thing.label), size=(0.2, 0.02, 0.3), recall=0.0),
    )
    world.set_down(board, at.place, x + share * (eye.x - x), y + share * (eye.y - y))


def _remove(world: World, thing: Thing, rng: random.Random) -> None:
    """To another room."""
    room = world.furniture[world.lying[thing].place].room
    world.put(thing, rng.choice([name for name, piece in world.furniture.items() if piece.room != room]), rng)


CHANGES: dict[str, Callable[[World, Thing, random.Random], None]] = {
    "none": lambda world, thing, rng: None,
    "shift": _shift,
    "turn": _turn,
    "hide": _hide,
    "remove": _remove,
    "furniture_moved": lambda world, thing, rng: world.slide(world.lying[thing].place, FURNITURE_SHIFT_M),
}


@dataclass(frozen=True)
class Probe:
    """`before` and `after` are either side of one revisit of the thing's old place."""

    change: str
    age: str
    confidence_before: float  # that it is where it was seen
    right_before: bool
    right_after: bool
    past_right: bool  # where it had been, asked after the revisit
    error_before_m: float | None
    error_after_m: float | None
    adapt_s: float | None  # from arriving until the memory is right and stays so
    first_goal_right_before: bool
    first_goal_right_after: bool
    task_success: bool
    task_steps: int


def probe_home(
    seed: int, changes: tuple[str, ...] = tuple(CHANGES), ages: tuple[str, ...] = tuple(AGES_S)
) -> list[Probe]:
    """The robot goes round once. Each probe starts from a copy of that, and picks its own thing."""
    script = Script(generate_home(seed, containers=False), f"probes {seed}")
    rng, surfaces = script.rng, script.home.names("surface")
    things = [
        script.add(label, place)
        for label, place in zip(BELONGINGS, itertools.cycle(rng.sample(surfaces, len(surfaces))))
    ]
    start = script.home.furniture[script.place].stance
    first = Episode("probes", seed, (), Task("find", ""), MONDAY, start, script.world, things[0], "")
    tour = Trial(first, explored := first.blank_memory())
    tour.planner().run(Patrol(script.home).whole_round)
    probes = []
    for change, age in itertools.product(changes, ages):
        far = [it for it in things if script.world.place_of(it) in script.outside(script.place)]
        target = rng.choice([it for it in far if change != "turn" or it.size[0] > it.size[1]])
        task, t = Task("find", target.label), tour.robot.t + AGES_S[age]
        episode = replace(first, seed=rng.getrandbits(32), task=task, t=t, target=target, goal=script.place)
        others = rng.sample(
            [it for it in far if script.world.place_of(it) != script.world.place_of(target)], THINGS_IN_TASK - 1
        )
        probes.append(_probe(episode, explored, change, age, others))
    return probes


def _probe(episode: Episode, explored: BenchMemory, change: str, age: str, others: list[Thing]) -> Probe:
    target, old = episode.target, episode.world.lying[episode.target]
    mapped = _belief(explored, target, episode.t)
    offset = np.subtract(mapped.position, old.position) if mapped and mapped.position else (0.0, 0.0, 0.0)
    changed = replace(episode, world=episode.world.copy(), frame_offset=vec3(offset))
    CHANGES[change](changed.world, target, random.Random(episode.seed))
    before, memory = _belief(explored, target, episode.t), BenchMemory.copy_of(explored)
    rights = _revisit(Trial(changed, memory), old.place, change)
    later = replace(changed, t=(memory.latest or episode.t) + MINUTE)
    after, past = _belief(memory, target, later.t), memory.where_was(target.label, at=explored.latest or 0.0)
    wrong_s = [number + 1 for number, right in enumerate(rights) if not right]
    task = _task_with_a_change(episode, BenchMemory.copy_of(explored), change, others)
    return Probe(
        change,
        age,
        before.still_there if before else 0.0,
        _is_right(before, changed, change),
        rights[-1],
        bool(past) and past[0].place == old.place,
        _error_m(before, changed),
        _error_m(after, changed),
        float(max(wrong_s) + 1) if wrong_s and rights[-1] else None,
        _first_goal_is_right(changed, BenchMemory.copy_of(explored), old.place),
        _first_goal_is_right(later, memory, old.place),
        all(task.world.place_of(thing) == episode.goal for thing in (*others, target)),
        task.robot.steps,
    )


def _belief(memory: Memory, thing: Thing, t: float) -> Belief | None:
    return next(iter(memory.where(thing.label, t)), None)


def _error_m(belief: Belief | None, episode: Episode) -> float | None:
    """None where the memory names no position, as for a thing that it knows to be gone."""
    if belief is None or belief.position is None or belief.status == "missing":
        return None
    return math.dist(belief.position, np.add(episode.world.lying[episode.target].position, episode.frame_offset))


def _is_right(belief: Belief | None, episode: Episode, change: str) -> bool:
    if belief is None or belief.status == "missing":
        return belief is not None and change == "remove"
    error_m, yaw = _error_m(belief, episode), episode.world.lying[episode.target].yaw
    turned_right = belief.yaw is None or abs(math.remainder(belief.yaw - yaw, math.pi)) < RIGHT_RAD
    return error_m is not None and error_m < RIGHT_M and turned_right


def _revisit(trial: Trial, place: str, change: str) -> list[bool]:
    """Whether the memory is right after each frame, a second apart."""
    robot, piece, rights = trial.robot, trial.world.furniture[place], []
    robot.navigate(piece.stance)
    for _ in range(REVISIT_FRAMES):
        robot.wait()
        rights.append(_is_right(_belief(trial.memory, trial.episode.target, robot.t), trial.episode, change))
    return rights


def _first_goal_is_right(episode: Episode, memory: Memory, old_place: str) -> bool:
    """It faces the thing's place; for a thing that was taken elsewhere, any but the old one."""
    trial = Trial(episode, memory)
    trial.robot.max_steps = 1
    episode.task.give_to(trial.planner())
    if not trial.robot.goals:
        return episode.target in trial.robot.gaze().things
    (x, y, yaw), pieces = trial.robot.goals[0], episode.world.furniture
    faced = min(pieces, key=lambda name: pieces[name].box.distance_xy((x + math.cos(yaw), y + math.sin(yaw), 0.0)))
    return (faced == old_place) == (episode.world.place_of(episode.target) == old_place)


def _task_with_a_change(episode: Episode, memory: Memory, change: str, others: list[Thing]) -> Trial:
    """Three things are brought to one place. The last is changed once the robot has picked up the first."""
    trial = Trial(episode, memory)
    trial.robot.max_steps = 4 * THINGS_IN_TASK + len(episode.home.furniture)  # enough to search the whole home once

    def strike() -> None:
        if trial.world.held and episode.target in trial.world.lying:
            trial.robot.before_frame = lambda: None
            CHANGES[change](trial.world, episode.target, random.Random(episode.seed))

    trial.robot.before_frame = strike
    planner = trial.planner()
    for thing in (*others, episode.target):
        planner.fetch(thing.label, episode.goal)
    return trial
