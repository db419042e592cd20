"""Fetches by the simulated Stretch, with the product's memory and with a static map. Outcomes are read from physics."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.common.resources import resource
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.io.parameter_file import read_parameters
from emem_ros.memory.memory import Memory
from emem_ros.planning.context import Decision, Result, Supervisor
from emem_ros.planning.human import Question
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import NEVER_ASK_S, Settings
from emem_ros.planning.skills.handling import set_down
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.stretch.robot import SimulatedStretch
from emem_ros.sim.stretch.world import PhysicalWorld

START_T = 1767603600.0
THINGS = ("red cup", "bottle", "apple", "orange")
ERROR_M, ERROR_RAD = 0.10, math.radians(3)
_UNSEEN_S = 3 * HOUR


class SteadyError(Localiser):
    """Always as far off, in a new direction after each drive."""

    def _draw(self) -> Floats:
        heading = self._rng.uniform(0.0, math.tau)
        return np.array(
            [ERROR_M * math.cos(heading), ERROR_M * math.sin(heading), self._rng.choice((-1, 1)) * ERROR_RAD]
        )


class _NobodyHome:
    def ask(self, question: Question) -> Job:
        return Outcome(False)


class _Listener(Supervisor):
    def __init__(self, hear: Callable[[str], object]) -> None:
        self._hear = hear

    def report(self, decision: Decision) -> None:
        self._hear(str(decision))


def stretch_settings() -> Settings:
    """Those of `robot:=stretch`."""
    profile = read_parameters(resource("config/robots/stretch.yaml"), "", "emem_planner")
    own = {name: value for name, value in profile.items() if name in Settings.__dataclass_fields__}
    return Settings(**own, stows_arm=True, interruption_cost_s=NEVER_ASK_S, time_zone="UTC")


@dataclass(frozen=True)
class Episode:
    seed: int
    number: int

    @property
    def thing(self) -> str:
        return THINGS[self.number // 2 % len(THINGS)]

    @property
    def moved(self) -> bool:
        return self.number % 2 == 1

    def home(self, later: bool) -> tuple[PhysicalWorld, str]:
        """As the robot maps it, or `later` as it finds it; and where the thing is wanted."""
        world, rng = PhysicalWorld(), np.random.default_rng([self.seed, self.number])
        surfaces = [name for name, support in world.supports.items() if not support.is_drawer]
        first, second, wanted = rng.permutation(surfaces)[:3].tolist()
        for name in ("blue cup", "banana", *THINGS):
            world.remove(name)

        def put(name: str, place: str) -> bool:
            across_m = world.room_for(name, place, rng.uniform(-0.4, 0.4) * world.supports[place].width_m)
            if across_m is not None:
                world.put(name, place, across_m)
            return across_m is not None

        put(self.thing, first)
        for name in (name for name in THINGS if name != self.thing):
            any(put(name, place) for place in rng.permutation(surfaces).tolist() if place not in (second, wanted))
        if later and self.moved:
            put(self.thing, second)
        return world, wanted


def play(episode: Episode, hear: Callable[[str], object] = lambda _: None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        mapped, (world, wanted) = Path(folder, "mapped.db"), episode.home(later=False)
        with Memory.open() as memory:
            for place in world.home.places:
                memory.add_place(place)
            planner = _planner(episode, world, memory, START_T, hear)
            planner.run(_look_at_each_surface)
            memory.backup(mapped)
            t = planner.robot.now() + _UNSEEN_S
        label = world.items[episode.thing].label or ""
        ours = _attempt(episode, mapped, t, hear, lambda planner: planner.fetch(label, wanted))
        static = _attempt(episode, mapped, t, hear, lambda planner: planner.run(partial(_by_static_map, label, wanted)))
    return {
        "episode": episode.number,
        "object": label,
        "to": wanted,
        "moved": episode.moved,
        **ours,
        "static_map": static,
    }


def _planner(
    episode: Episode, world: PhysicalWorld, memory: Memory, t: float, hear: Callable[[str], object]
) -> Planner:
    seed = int(np.random.default_rng([episode.seed, episode.number, t > START_T]).integers(2**31))
    robot = SimulatedStretch(world, memory, t, SteadyError(1.0, seed), seed)
    robot.server.say = hear
    return Planner(memory, robot, _NobodyHome(), stretch_settings(), _Listener(hear))


def _attempt(
    episode: Episode, mapped: Path, t: float, hear: Callable[[str], object], task: Callable[[Planner], Result]
) -> dict[str, Any]:
    world, wanted = episode.home(later=True)
    origin = world.place_of(episode.thing) or ""
    with Memory.open() as memory:
        memory.restore(mapped)
        planner = _planner(episode, world, memory, t, hear)
        result = task(planner)
        seconds = planner.robot.now() - t
    world.step(2.0, woken=True)
    upset = [name for name in world.spots if not world.stands(name) and world.place_of(name) != "gripper"]
    delivered = world.place_of(episode.thing) == wanted and world.stands(episode.thing)
    return {
        "from": origin,
        "height_m": world.supports[origin].pose.position[2],
        "delivered": bool(delivered),
        "knocked_over": bool(upset),
        "seconds": round(seconds),
        "cause": None if delivered else f"the {upset[0]} fell over" if upset else result.message,
    }


def _look_at_each_surface(skills: Skills) -> Result:
    layout = skills.layout()
    for status in layout.statuses:
        for spot in layout.spots(status.place.name) if status.place.kind == "surface" else ():
            if skills.approach(spot):
                skills.gaze.inspect(spot.point, lambda: False)
    return Result(True, "")


def _by_static_map(label: str, wanted: str, skills: Skills) -> Result:
    """Goes to where the map has the thing, and has the same server pick it up there."""
    layout = skills.layout()
    known = max(skills.memory.where(label, skills.robot.now()), key=lambda belief: belief.last_seen, default=None)
    spot, goal = known and layout.last_spot(known), layout.status(wanted)
    if not (known and known.position and spot and goal):
        return Result(False, f"the map has no {label}")
    if not skills.approach(target := exactly(vec3(known.position), spot), to_reach=True):
        return Result(False, "there is no way to it")
    skills.gaze.look_at(target.point)  # so that it is as well localised
    if (outcome := skills.pick(known, target)).succeeded:
        outcome = set_down(skills, known, goal)
    return Result(outcome.succeeded, outcome.reason)
