import math

from emem_ros.memory.memory import Memory
from emem_ros.planning.context import Supervisor
from emem_ros.planning.job import Outcome
from emem_ros.planning.navigation.rooms import find_rooms
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import Settings
from emem_ros.sim.narration import Narration
from emem_ros.sim.people import ACTIONS, Chore
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.stage import NO_IDEA, StoryError, Truth
from emem_ros.sim.story import INTERRUPTION_COST_S
from emem_ros.sim.world import World

MONDAY_MORNING = 1_767_603_600.0


class LocalStage(Supervisor):
    """The story's stage in one process, with no ROS. It is the planner's supervisor and its human too."""

    def __init__(self, named=True, **robot_options):
        self.views, self.changes, self.decisions, self.questions = [], [], [], []
        self.memory, self.world, self.telling = Memory.open(None), World(), Narration(print)
        for place in self.world.home.places:
            if named or place.kind == "container":  # no geometry shows a drawer
                self.memory.add_place(place)
        self.memory.set_map_rooms(find_rooms(self.world.home.grid))
        self.robot = SimulatedRobot(self.world, self.observe, MONDAY_MORNING, **robot_options)
        self.planner = Planner(self.memory, self.robot, self, Settings(interruption_cost_s=INTERRUPTION_COST_S), self)
        self.now, self._dock, self._reply = self.robot.now, self.robot.pose(), ""

    def observe(self, view):
        self.views.append(view)
        self._note(self.memory.observe(view) + self.memory.tick(view.t))

    def report(self, decision):
        self.decisions.append(str(decision))
        self.telling.decision(str(decision))

    def ask(self, question):
        self.questions.append(question.text)
        self.telling.dialogue(question.text, self._reply)
        return Outcome(True, reply=self._reply)

    def script(self, action, object="", place="", seconds=0.0):
        if action in ACTIONS:
            Chore(action, object, place).do(self.world)
        self.robot.skip(seconds)
        self._note(self.memory.tick(self.now()))
        return Truth(self.world.place_of(object), self.world.position_of(object)) if object else Truth(None, None)

    def ask_robot(self, task, words="", reply=NO_IDEA):
        self._reply = reply
        if task == "survey":
            return self.planner.survey()
        return self.planner.find(words) if task == "find_object" else self.planner.put_away(words)

    def park(self):
        self.robot.navigate(self._dock)
        self.robot.point_head(0.0, -0.35)
        while self.robot.body.moving:
            self.robot.wait()

    def is_parked(self):
        return math.dist(self.robot.pose()[:2], self._dock[:2]) < 0.2

    def wait_for(self, condition, what):
        if not condition() and self.planner.is_rested():
            self.planner.rescan()
        if not condition():
            raise StoryError(f"gave up waiting for {what}")

    def _note(self, changes):
        self.changes += changes
        for change in changes:
            self.telling.change(change)
