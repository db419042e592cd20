"""A planner node as a process, with a fickle robot and a client of its own."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from diagnostic_msgs.msg import DiagnosticArray
from emem_ros.action import FindObject

from emem_ros.common.resources import resource
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.planner.client import PlannerClient
from emem_ros.nodes.ros.background import background_node
from support.fickle_robot import FickleRobot
from support.waiting import listen, wait_until

PATIENT = {"server_timeout_s": 30.0, "memory_timeout_s": 90.0, "view_timeout_s": 90.0}  # the machine may be busy
QUICK = PATIENT | {"glance": False, "interruption_cost_s": 1.0, "look_frames": 2}


class Graph:
    """One robot with its planner. With `home`, it shares the memory of that namespace."""

    def __init__(self, stack, processes, namespace, home=None, world=None, **parameters):
        options = Options(perception=False, memory=False, namespace=namespace, memory_namespace=home or "")
        *_, self.planner = describe(options, {"planner_node": QUICK | parameters})
        self.processes, self.namespace = processes, namespace
        processes.start(self.planner)
        self.robot = FickleRobot(stack.enter_context(background_node(namespace)), world, home)
        self.node = stack.enter_context(background_node(namespace))
        self.client, self.memory = PlannerClient(self.node, 60.0), RemoteMemory(self.node)
        self.decisions, self._pool = [], stack.enter_context(ThreadPoolExecutor(1))
        self._reports = listen(self.node, DiagnosticArray, "/diagnostics")
        self.ended = threading.Event()
        stack.callback(self.ended.set)

    def until(self, condition, what="the condition"):
        return wait_until(condition, what, processes=self.processes)

    def figures(self):
        """The planner's latest diagnostics."""
        name = f"/{self.namespace}/emem_planner"
        own = [each for report in list(self._reports) for each in report.status if each.name == name]
        return {value.key.replace(" ", "_"): value.value for value in own[-1].values} if own else {}

    def until_it_reports(self, **wanted):
        self._reports.clear()
        try:
            self.until(lambda: all(words in self.figures().get(key, "") for key, words in wanted.items()), wanted)
        except AssertionError as error:
            raise AssertionError(f"{error}; it reports {self.figures()}") from None

    def start(self, name, goal=None):
        def meanwhile():
            assert not self.ended.wait(0.05)

        return self._pool.submit(self.client.run, name, goal, self.decisions.append, meanwhile)

    def find(self, label):
        return self.start("find_object", FindObject.Goal(label=label))

    def drive_off(self):
        """Starts a find whose drive does not end."""
        self.robot.speed = 0.01
        task = self.find("bottle")
        self.until(lambda: self.robot.body.moving or task.done(), "the drive")
        assert not task.done(), (task.result(), self.decisions)
        return task

    def emem(self, *words, typed=""):
        command = [sys.executable, "-m", "emem_ros.cli", *words, "--namespace", self.namespace]
        return subprocess.run(command, input=typed, capture_output=True, text=True, timeout=180)


def memory_spec(folder, namespace):
    places = resource("config/home_places.yaml")
    return NodeSpec("memory_node", [{"db": folder / f"{namespace}.db", "places_file": places}], namespace)
