"""A lived-in home: people move things by a daily routine that the robot is not told, and now and then at random."""

from __future__ import annotations

import random
from collections import deque
from typing import NamedTuple

from emem_ros.common.durations import DAY, HOUR
from emem_ros.lab.home import generate_home
from emem_ros.lab.robot import BenchRobot
from emem_ros.lab.script import MONDAY
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.lab.things import BELONGINGS, SIZES, Thing, make_thing
from emem_ros.lab.world import World
from emem_ros.planning.human import Nobody
from emem_ros.planning.planner import Planner

WAKING_HOURS = 7, 22
REGULARS, WANDERERS, FIXTURES = 8, 2, 10
KEPT, STRAYED, JITTER_S = 0.8, 0.1, 0.5 * HOUR  # a move of the routine; the rest of the time it is left out
_WANDERS_PER_DAY = 2


class Move(NamedTuple):
    t: float
    thing: Thing
    place: str
    seed: float  # where at the place


class Household:
    """Its moves are drawn in advance, so every agent meets the same days."""

    def __init__(self, seed: int, days: int) -> None:
        self.seed, self.rng = seed, random.Random(f"household {seed}")
        self.home = generate_home(seed, containers=False)
        self.world, self._places = World.empty(self.home), self.home.names("surface")
        labels = self.rng.sample(list(BELONGINGS), REGULARS + WANDERERS)
        self.movers = [make_thing(self.rng, label) for label in labels]
        others = self.rng.sample([label for label in SIZES if label not in labels], FIXTURES)
        self.things = self.movers + [make_thing(self.rng, label) for label in others]
        for thing in self.things:
            self.world.put(thing, self.rng.choice(self._places), self.rng)
        moves = [move for thing in self.movers[:REGULARS] for move in self._routine(thing, days)]
        moves += [move for thing in self.movers[REGULARS:] for move in self._wandering(thing, days)]
        self.moves = sorted(moves, key=lambda move: move.t)

    def _routine(self, thing: Thing, days: int) -> list[Move]:
        """Two to four places a day, each from its own hour, and last back to where it spends the night."""
        rng, bed = self.rng, self.world.lying[thing].place
        places = [*rng.sample([place for place in self._places if place != bed], rng.randint(1, 3)), bed]
        hours = sorted(rng.sample(range(8, 22, 2), len(places)))
        return [
            self._move(MONDAY + day * DAY + hour * HOUR + rng.gauss(0, JITTER_S), thing, place if roll < KEPT else None)
            for day in range(days)
            for hour, place in zip(hours, places, strict=True)
            if (roll := rng.random()) < KEPT + STRAYED
        ]

    def _wandering(self, thing: Thing, days: int) -> list[Move]:
        times = (
            MONDAY + self.rng.randrange(days) * DAY + self.rng.uniform(*WAKING_HOURS) * HOUR
            for _ in range(_WANDERS_PER_DAY * days)
        )
        return [self._move(t, thing, None) for t in times]

    def _move(self, t: float, thing: Thing, place: str | None) -> Move:
        return Move(t, thing, place or self.rng.choice(self._places), self.rng.random())


class Life:
    """A robot and its memory in a household, as time passes."""

    def __init__(self, household: Household, memory: BenchMemory, world: World, t: float) -> None:
        self.household, self.memory, self.world = household, memory, world
        dock = next(iter(household.home.furniture.values())).stance
        self.robot = BenchRobot(world, memory.observe, t, dock, f"life {household.seed} {t}")
        self.robot.before_frame = self._catch_up
        self.planner = Planner(memory, self.robot, Nobody())
        self.dock, self._moves = dock, deque(move for move in household.moves if move.t > t)

    @staticmethod
    def begin(household: Household) -> Life:
        return Life(household, BenchMemory.knowing(household.home.places), household.world.copy(), MONDAY)

    def fork(self) -> Life:
        self._catch_up()
        return Life(self.household, BenchMemory.copy_of(self.memory), self.world.copy(), self.robot.t)

    def rest_until(self, t: float) -> None:
        """With the camera off."""
        self.robot.t = max(self.robot.t, t)
        self._catch_up()

    def _catch_up(self) -> None:
        while self._moves and self._moves[0].t <= self.robot.t:
            _, thing, place, seed = self._moves.popleft()
            if self.world.place_of(thing) != place and self.world.free_points(place):
                self.world.put(thing, place, random.Random(seed))
