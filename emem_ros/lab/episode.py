"""An episode: a history, then a task. A trial is one agent's go at the task, judged by the world's final state."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from emem_ros.geometry.pose import Vec3
from emem_ros.lab.camera import MAX_RANGE_M
from emem_ros.lab.home import Home
from emem_ros.lab.robot import BUILD, BenchRobot, Person
from emem_ros.lab.snapshot import BenchMemory, Record
from emem_ros.lab.things import Thing
from emem_ros.lab.world import World
from emem_ros.memory.memory import Memory
from emem_ros.planning.context import Decision, Result, Supervisor
from emem_ros.planning.planner import Planner
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.costs import SearchOrder, cheapest_order
from emem_ros.planning.settings import Settings

SPARE_STEPS = 3  # what the dearest wrong guess costs: to drive to a container, open it, and close it again
_FRAMES_WHILE_TOLD = 4


@dataclass(frozen=True)
class Step:
    t: float
    text: str  # what the robot did or heard, in words
    records: tuple[Record, ...]
    cue: bool = False  # the task will depend on it; not for the agent's eyes
    in_view: int = 0  # the things that were truly in its frame


@dataclass(frozen=True)
class Task:
    verb: Literal["find", "fetch", "put_away"]
    thing: str  # such as `red cup`
    place: str = ""  # such as `desk`, or `drawer` for any drawer; empty for where the thing belongs

    @property
    def instruction(self) -> str:
        if self.verb == "find":
            return f"Find the {self.thing}."
        if self.verb == "fetch":
            return f"Bring the {self.thing} to the {self.place}."
        return f"Put the {self.thing} in a {self.place}." if self.place else f"Put the {self.thing} away."

    def give_to(self, planner: Planner) -> Result:
        if self.verb == "find":
            return planner.find(self.thing)
        return (planner.fetch if self.verb == "fetch" else planner.put_away)(self.thing, self.place)


@dataclass(frozen=True)
class Episode:
    """`world`, `target` and `goal` are the truth, for the judge."""

    family: str
    seed: int
    history: tuple[Step, ...]
    task: Task
    t: float  # when the task is given
    pose: BasePose
    world: World
    target: Thing
    goal: str  # where the target has to end
    frame_offset: Vec3 = (0.0, 0.0, 0.0)  # of the memory's frame near the target, which has the localiser's first error

    @property
    def home(self) -> Home:
        return self.world.home

    @property
    def max_steps(self) -> int:
        """The shortest plan (drive, pick, drive, place; an open and a close for each container), and some to spare."""
        if self.task.verb == "find":  # measured by its travel, so it may go everywhere twice
            return 2 * len(self.home.furniture)
        ends = (self.world.lying[self.target].place, self.goal)
        return 4 + 2 * sum(map(self.world.is_shut, ends)) + SPARE_STEPS

    def blank_memory(self) -> BenchMemory:
        """One that knows the home's places, and nothing else."""
        return BenchMemory.knowing(self.home.places)

    def played_memory(self) -> BenchMemory:
        memory = self.blank_memory()
        memory.play(record for step in self.history for record in step.records)
        return memory


@dataclass(frozen=True)
class Verdict:
    success: bool
    steps: int
    travel_m: float
    questions: int  # that reached a person


class Trial(Supervisor):
    """Has its own copy of the world. The robot's frames go to `memory`, starting with those taken as it is told."""

    def __init__(self, episode: Episode, memory: Memory, person_at_home: bool = False) -> None:
        self.episode, self.memory, self.world = episode, memory, episode.world.copy()
        seed = f"{episode.family} {episode.seed}"
        self.robot = BenchRobot(self.world, memory.observe, episode.t, episode.pose, seed)
        self.robot.max_steps = episode.max_steps
        self.human = Person(self.world, episode.target, episode.goal, person_at_home, seed)
        self.decisions: list[Decision] = []
        for _ in range(_FRAMES_WHILE_TOLD):
            self.robot.wait()

    def planner(self, settings: Settings = BUILD, order: SearchOrder = cheapest_order) -> Planner:
        return Planner(self.memory, self.robot, self.human, settings, self, order)

    def verdict(self) -> Verdict:
        """A thing has been found if the robot ends with it in the picture, and near enough to detect."""
        target = self.episode.target
        success = self.world.place_of(target) == self.episode.goal
        if self.episode.task.verb == "find":
            gaze = self.robot.gaze()
            success = target in gaze.things and math.dist(gaze.eye, self.world.lying[target].position) < MAX_RANGE_M
        return Verdict(success, self.robot.steps, self.robot.travel_m, self.human.questions)

    def report(self, decision: Decision) -> None:
        self.decisions.append(decision)

    def stop_reason(self) -> str | None:
        return "The steps are used up." if self.robot.out_of_steps else None
