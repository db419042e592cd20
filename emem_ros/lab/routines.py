"""Experiments in a lived-in home: the travel that it takes to find a thing, and rescans against a patrol."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from emem_ros.common.durations import DAY, HOUR
from emem_ros.lab.episode import Episode, Task, Verdict
from emem_ros.lab.household import WAKING_HOURS, Household, Life
from emem_ros.lab.patrol import Patrol
from emem_ros.lab.script import MONDAY
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.things import Thing
from emem_ros.lab.variants import VARIANTS
from emem_ros.planning.context import Result
from emem_ros.planning.search.costs import LOOK_S
from emem_ros.planning.skills.primitives import Skills

SETTLING_DAYS, ROUNDS_PER_DAY = 10, 4
RESCAN_BUDGET_S = 120.0
REQUESTS_PER_HOME, _WITH_A_PERSON_EVERY = 30, 10

ALONE = ("full", "last_seen", "no_learning", "oracle")  # on every request, with nobody to ask
WITH_A_PERSON = tuple(name for name in VARIANTS if name == "no_memory" or not name.endswith(("_memory", "_appearance")))


class Answer(NamedTuple):
    """What the memory said of one thing at one moment, and what was true."""

    age_s: float
    probability: float
    right: bool  # its likeliest place
    last_seen_right: bool
    error_m: float | None  # of the likeliest position, where it gave one


@dataclass
class HomeResult:
    alone: dict[str, list[Verdict]] = field(default_factory=dict)  # by variant
    with_a_person: dict[str, list[Verdict]] = field(default_factory=dict)
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # by how the memory was kept up
    upkeep_m: dict[str, float] = field(default_factory=dict)  # driven in the day for that


def live_in(seed: int, settling_days: int = SETTLING_DAYS, requests: int = REQUESTS_PER_HOME) -> HomeResult:
    """The robot goes round for some days. Each experiment then has its own copy of the next one."""
    household, result = Household(seed, settling_days + 1), HomeResult()
    settled, patrol, day = Life.begin(household), Patrol(household.home), MONDAY + settling_days * DAY
    for earlier in range(settling_days):
        for t in _round_times(household, MONDAY + earlier * DAY):
            _go_round(settled, patrol, t)
    settled.rest_until(day)
    for number, (episode, memory) in enumerate(_requests(settled.fork(), patrol, day, requests)):
        for name in ALONE:
            result.alone.setdefault(name, []).append(VARIANTS[name].verdict(episode, memory))
        for name in WITH_A_PERSON if number % _WITH_A_PERSON_EVERY == seed % _WITH_A_PERSON_EVERY else ():
            result.with_a_person.setdefault(name, []).append(VARIANTS[name].verdict(episode, memory, True))
    upkeeps: dict[str, Callable[[Life], object]] = {
        "rescans": lambda life: life.planner.rescan(RESCAN_BUDGET_S),
        "patrol": lambda life: life.planner.run(partial(patrol.for_a_while, budget_s=RESCAN_BUDGET_S)),
        "oracle": lambda life: life.planner.run(partial(_mend_what_is_wrong, life)),
        "no_rescans": lambda life: None,
    }
    for name, upkeep in upkeeps.items():
        life = settled.fork()
        result.answers[name], result.upkeep_m[name] = list(_keep_up(life, upkeep, day)), life.robot.travel_m
    return result


def _round_times(household: Household, day: float) -> list[float]:
    """One at some time in each equal part of the waking day."""
    rng, part_h = random.Random(f"rounds {household.seed} {day}"), (WAKING_HOURS[1] - WAKING_HOURS[0]) / ROUNDS_PER_DAY
    return [day + (WAKING_HOURS[0] + (part + rng.random()) * part_h) * HOUR for part in range(ROUNDS_PER_DAY)]


def _go_round(life: Life, patrol: Patrol, t: float) -> None:
    life.rest_until(t)
    life.planner.run(patrol.whole_round)
    life.robot.navigate(life.dock)


def _requests(life: Life, patrol: Patrol, day: float, count: int) -> Iterator[tuple[Episode, BenchMemory]]:
    """At random moments between the day's rounds, from random places. Each is tried on copies, so changes no other."""
    household = life.household
    rng, rounds = random.Random(f"requests {household.seed}"), _round_times(household, day)
    for t in sorted(day + rng.uniform(*WAKING_HOURS) * HOUR for _ in range(count)):
        while rounds and rounds[0] < t:
            _go_round(life, patrol, rounds.pop(0))
        life.rest_until(t)
        thing, start = rng.choice(household.movers), rng.choice(list(household.home.furniture.values())).stance
        task, place = Task("find", thing.label), life.world.lying[thing].place
        yield (
            Episode("routines", rng.getrandbits(32), (), task, life.robot.t, start, life.world, thing, place),
            life.memory,
        )


def _mend_what_is_wrong(life: Life, skills: Skills) -> Result:
    """Knows which entries are wrong and where those things are, and drives there, the nearest first."""
    start, roadmap, tried = skills.pose(), skills.navigation_map().roadmap, set[str]()
    while wrong := {life.world.lying[it].place for it in life.household.movers if not _answer(life, it).right} - tried:
        pieces = (life.world.furniture[place] for place in sorted(wrong))
        piece = min(pieces, key=lambda each: roadmap.path_length_m(skills.pose(), each.stance))
        tried.add(piece.name)
        drive_m = roadmap.path_length_m(skills.pose(), piece.stance) + roadmap.path_length_m(start, piece.stance)
        if skills.context.elapsed_s + drive_m / skills.settings.speed_m_s + LOOK_S <= RESCAN_BUDGET_S:
            skills.navigate(piece.stance, piece.name)
            skills.gaze.look_at(piece.point(0.0, 0.0, piece.floor_z), lambda: False)
    skills.navigate(start)
    return Result(True, "")


def _keep_up(life: Life, upkeep: Callable[[Life], object], day: float) -> Iterator[Answer]:
    """Once in each waking hour. The memory is checked in the middle of each half of that hour."""
    for hour in range(*WAKING_HOURS):
        life.rest_until(day + hour * HOUR)
        upkeep(life)
        for share in (0.25, 0.75):
            life.rest_until(day + (hour + share) * HOUR)
            yield from (_answer(life, thing) for thing in life.household.things)


def _answer(life: Life, thing: Thing) -> Answer:
    t, truth = life.robot.t, life.world.lying[thing]
    belief = next(iter(life.memory.where(thing.label, t)), None)
    if belief is None or not belief.candidates:
        return Answer(math.inf, 0.0, False, False, None)
    best, last_seen_right = belief.candidates[0], belief.place == truth.place and belief.status != "missing"
    error_m = best.position and math.dist(best.position, truth.position)
    return Answer(t - belief.last_seen, best.probability, best.place == truth.place, last_seen_right, error_m or None)
