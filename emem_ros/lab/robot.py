"""The planner's `Robot` and `Human` in a generated home. Every job is over at once, and the clock jumps by its time."""

from __future__ import annotations

import math
import random
from collections.abc import Callable

from emem_ros.geometry.pose import Pose, wrap_angle
from emem_ros.lab.camera import Gaze, NoisyCamera
from emem_ros.lab.things import Thing
from emem_ros.lab.world import World
from emem_ros.model.view import View
from emem_ros.planning.human import Question
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose, Manipulation, RobotStatus
from emem_ros.planning.settings import Settings

BUILD = Settings()  # the robot has the size, speed and reach that the planner assumes by default
FRAME_S, HANDLING_S, TURN_RAD_S = 1.0, 10.0, 1.0
PERSON_KNOWS = 0.8
_GRASP_M = 0.1  # the gripper takes whatever is this near to where it is sent
_OUT_OF_STEPS = Outcome(False, "the steps are used up", unserved=True)


class BenchRobot:
    """A step is a drive, or an open, close, pick or place. Turning and looking take time, but no steps."""

    def __init__(self, world: World, observe: Callable[[View], object], t: float, pose: BasePose, seed: str) -> None:
        self.world, self.t = world, t
        self.max_steps, self.out_of_steps = math.inf, False
        self.steps, self.travel_m = 0, 0.0
        self.goals: list[BasePose] = []
        self.before_frame: Callable[[], None] = lambda: None  # lets the world change
        self._observe, self._camera = observe, NoisyCamera(world, seed)
        self._pose, self._pan, self._tilt = pose, 0.0, -0.4

    def now(self) -> float:
        return self.t

    def steady_s(self) -> float:
        return self.t

    def wait(self) -> None:
        self.t += FRAME_S
        self.before_frame()
        self._observe(self._camera.view(self.t, self.gaze()))

    def gaze(self) -> Gaze:
        x, y, yaw = self._true_pose()
        return Gaze(self.world, x, y, yaw + self._pan, self._tilt)

    def _true_pose(self) -> BasePose:
        """It stops where its localiser says that the goal is."""
        return BasePose(*(said - off for said, off in zip(self._pose, self._camera.error, strict=True)))

    def grid(self) -> Grid:
        return self.world.home.grid

    def pose(self) -> BasePose:
        return self._pose

    def status(self) -> RobotStatus:
        return RobotStatus()

    def plan_path(self, goal: BasePose) -> Outcome:
        length_m = self.grid().roadmap(BUILD.base_radius_m).path_length_m(self._pose, goal)
        return Outcome(True, length_m=length_m) if length_m < math.inf else Outcome(False, "there is no way there")

    def navigate(self, goal: BasePose) -> Job:
        if not self._take_step():
            return _OUT_OF_STEPS
        if (path := self.plan_path(goal)).succeeded:
            self.goals.append(goal)
            self._pose, self.travel_m = goal, self.travel_m + path.length_m
            self.t += path.length_m / BUILD.speed_m_s
            self._camera.relocalize()
        return path

    def spin(self, angle_rad: float) -> Job:
        self._pose = self._pose._replace(yaw=wrap_angle(self._pose.yaw + angle_rad))
        self.t += abs(angle_rad) / TURN_RAD_S
        return Outcome(True)

    def point_head(self, pan_rad: float, tilt_rad: float) -> Job:
        self.t += abs(pan_rad - self._pan) / TURN_RAD_S
        self._pan, self._tilt = pan_rad, tilt_rad
        return Outcome(True)

    def grip(self, closed: bool) -> Job:
        if not closed:
            self.world.held = None
        return Outcome(True)

    def manipulate(self, manipulation: Manipulation) -> Job:
        if not self._take_step():
            return _OUT_OF_STEPS
        self.t += HANDLING_S
        if manipulation.point is None or math.dist(manipulation.point[:2], self._pose[:2]) > BUILD.reach_m:
            return Outcome(False, "out of reach")
        x, y, _ = (Pose.planar(*self._true_pose()) @ Pose.planar(*self._pose).inverse()).apply(manipulation.point)
        trouble = self._pick(x, y) if manipulation.action == "pick" else self._use_place(manipulation, x, y)
        return Outcome(trouble is None, trouble or "")

    def _take_step(self) -> bool:
        self.out_of_steps = self.steps >= self.max_steps
        self.steps += not self.out_of_steps
        return not self.out_of_steps

    def _pick(self, x: float, y: float) -> str | None:
        world = self.world
        if world.held:
            return "robot: the gripper is not empty"
        gaps_m = {t: math.dist(at.position[:2], (x, y)) for t, at in world.lying.items() if not world.is_shut(at.place)}
        nearest = min(gaps_m, key=gaps_m.__getitem__, default=None)
        if nearest is None or gaps_m[nearest] > _GRASP_M:
            return "not there"
        world.held = nearest
        del world.lying[nearest]
        return None

    def _use_place(self, manipulation: Manipulation, x: float, y: float) -> str | None:
        world, place = self.world, manipulation.place
        if place not in world.furniture or world.furniture[place].box.distance_xy((x, y, 0.0)) > 0:
            return "no such place is there"
        if manipulation.action == "close":
            world.open.discard(place)
        elif world.blocked.get(place) == "locked":
            return "locked"
        elif manipulation.action == "open":
            world.open.add(place)
        elif world.held is None:
            return "robot: the gripper is empty"
        elif world.is_shut(place):
            return "closed"
        elif place in world.blocked or not (free := world.free_points(place)):
            return "full"
        else:
            world.set_down(world.held, place, *min(free, key=lambda point: math.dist(point[:2], (x, y)))[:2])
            world.held = None
        return None


class Person:
    """Knows which thing is wanted and where it belongs, and mostly where it is. Away from home, never answers."""

    def __init__(self, world: World, wanted: Thing, belongs: str | None, at_home: bool, seed: str) -> None:
        self._world, self._wanted, self._belongs, self._at_home = world, wanted, belongs, at_home
        self._knows = random.Random(f"person {seed}").random() < PERSON_KNOWS
        self.questions = 0

    def ask(self, question: Question) -> Job:
        if not self._at_home:
            return Outcome(False, "nobody is there")
        self.questions += 1
        reply = {
            "which": f"the {self._wanted.color} one",
            "where": self._world.place_of(self._wanted) if self._knows else None,
            "belongs": self._belongs,
            "help": "ok",
        }[question.kind]
        return Outcome(True, reply=reply or "I don't know")
