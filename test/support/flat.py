"""The real planner and memory in the built-in home, with a camera that costs nothing: each frame is a whole look."""

import math
from dataclasses import replace

from emem_ros.geometry.pose import wrap_angle
from emem_ros.memory.memory import Memory
from emem_ros.model.view import Detection, View
from emem_ros.planning.context import Supervisor
from emem_ros.planning.job import Outcome
from emem_ros.planning.planner import Planner
from emem_ros.planning.robot import RobotStatus
from emem_ros.planning.settings import Settings
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.world import World

NINE_AM = 1767603600.0  # UTC
HOUR = 3600.0
LABELS = frozenset({"cup", "bowl", "orange", "banana", "laptop", "bottle", "apple", "vase"})


def detection(world, name):
    color = name.split()[0] if " " in name else None
    return Detection(
        world.items[name].label, world.position_of(name), (0.1,) * 3, place=world.place_of(name), color=color
    )


def view_of_everything(world, t):
    """What a survey would have seen."""
    shown = [name for name in world.spots if world.items[name].label and world.position_of(name)]
    return View(t, [detection(world, name) for name in shown], "camera", labels=LABELS)


def view_from(world, pose, pan_rad, t, source="camera"):
    """The things in front of the camera. A place with all of its things in sight counts as searched."""

    def in_sight(point):
        off_axis = wrap_angle(math.atan2(point[1] - pose.y, point[0] - pose.x) - pose.yaw - pan_rad)
        near = math.dist(pose[:2], point[:2]) < 2.3 and abs(off_axis) < 0.75
        return near and world.home.grid.line_of_sight(pose[:2], point[:2], over_furniture=True)

    open_places = [name for name in world.supports if name not in world.drawers or world.drawers[name].open]
    places = [name for name in open_places if in_sight(world.supports[name].middle)]
    shown = [name for place in places for name in world.items_at(place) if world.items[name].label]
    return View(t, [detection(world, name) for name in shown], source, places, labels=LABELS)


class Person:
    """Gives the replies in turn, and then stays silent."""

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def ask(self, question):
        self.asked.append(question)
        return Outcome(True, reply=self.replies.pop(0)) if self.replies else Silence()


class Silence:
    def poll(self):
        return None

    def cancel(self):
        pass


class Flat(Supervisor):
    """Robot and supervisor in one. `each_moment` are called as time passes, to change the world or the orders."""

    def __init__(self, *replies, known=True, **settings):
        self.world, self.memory, self.person = World(), Memory.open(None), Person(*replies)
        self.body = Manipulator(self.world)
        self.spin, self.point_head, self.grip = self.body.spin, self.body.point_head, self.body.grip
        self.t, self.steady, self.state = NINE_AM, 0.0, RobotStatus()
        self.decisions, self.goals, self.steps, self.track, self.each_moment = [], [], [], [], []
        self.stop, self.pause, self.blind, self.claims, self.taken = None, False, False, [], frozenset()
        for place in self.world.home.places:
            self.memory.add_place(place)
        if known:
            self.memory.observe(view_of_everything(self.world, self.t))
        self.planner = Planner(self.memory, self, self.person, Settings(time_zone="UTC", **settings), self)

    def set(self, **status):
        self.state = replace(self.state, **status)

    def when(self, condition, then):
        """Does something once, at the first moment at which the condition holds."""

        def watch():
            if condition():
                self.each_moment.remove(watch)
                then()

        self.each_moment.append(watch)

    def said(self, words):
        return [str(decision) for decision in self.decisions if words in str(decision)]

    def now(self):
        return self.t

    def steady_s(self):
        return self.steady

    def wait(self):
        still = not self.body.moving
        self.body.step(0.5)
        self.t, self.steady = self.t + 0.5, self.steady + 0.5
        self.track.append(self.body.pose)
        if still and not self.blind:
            self.memory.observe(view_from(self.world, self.body.pose, self.body.pan_rad, self.t))
        for happen in list(self.each_moment):
            happen()

    def grid(self):
        return self.world.home.grid

    def pose(self):
        return self.body.pose

    def status(self):
        return self.state

    def navigate(self, goal):
        self.goals.append(goal)
        return self.body.navigate(goal)

    def plan_path(self, goal):
        return Outcome(True, length_m=self.grid().roadmap(0.2).path_length_m(self.pose(), goal))

    def manipulate(self, step):
        self.steps.append((step.action, step.place))
        return self.body.manipulate(step)

    def report(self, decision):
        self.decisions.append(decision)

    def stop_reason(self):
        return self.stop

    def paused(self):
        return self.pause

    def claim(self, spots):
        self.claims.append(spots)

    def claimed_by_others(self):
        return self.taken
