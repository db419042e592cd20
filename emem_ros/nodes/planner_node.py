"""The planner node: goals in, one task at a time on a worker thread, decisions and results out."""

from __future__ import annotations

import math
import queue
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from geometry_msgs.msg import PointStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import SetBool

from emem_ros.action import FetchObject, FindObject, Instruct, LookAround, PutAway, Survey
from emem_ros.agent.instruct import Instructor
from emem_ros.agent.settings import AgentSettings
from emem_ros.common.errors import EmemError
from emem_ros.common.settings import Checked, setting
from emem_ros.nodes.planner.goals import on_executor
from emem_ros.nodes.planner.question_server import QuestionServer
from emem_ros.nodes.planner.ros_robot import RobotSettings, RosRobot
from emem_ros.nodes.planner.supervisor import NodeSupervisor, RetryingMemory, Task
from emem_ros.nodes.ros.conversions import now_s, to_header, to_point
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.planning.context import Decision, Result
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.gaze import own_sources

_IDLE_PERIOD_S = 2.0  # between thoughts of a rescan; the first also gives discovery time to find other clients' goals


@dataclass(frozen=True)
class NodeSettings(Checked):
    rescan: bool = setting(False, "When idle, drive off unasked to look again at what is no longer fresh")
    memory_timeout_s: float = setting(30.0, "How long a task waits for a memory node that is away", 0.1, 3600.0)


class PlannerNode(Node):
    """A new goal pre-empts the task or rescan that runs. Cancel, pause and shutdown halt the robot from the executor's
    thread, so they work even while the worker waits for the memory."""

    def __init__(self, **node_options: Any) -> None:
        super().__init__("emem_planner", **node_options)
        self._settings, robot_settings = declare(self, NodeSettings), declare(self, RobotSettings)
        settings = declare(self, Settings)
        name = self.get_namespace().strip("/")
        in_a_fleet = bool(name) and self.resolve_service_name("emem/record") != f"/{name}/emem/record"
        settings = replace(
            settings, source=settings.source or name, robot_name=settings.robot_name or name * in_a_fleet
        )
        self._map_frame, self._no_rescan = robot_settings.map_frame, ""
        self._diagnostics = Diagnostics(self, self._figures)
        self._memory = RetryingMemory(self, self._settings.memory_timeout_s)
        self._robot = RosRobot(self, robot_settings, self._diagnostics)
        self._supervisor = NodeSupervisor(self, self._memory)
        question_server = QuestionServer(self, settings.answer_timeout_s)
        self.planner = planner = Planner(self._memory, self._robot, question_server, settings, self._supervisor)

        self._lock = threading.Lock()
        self._newest: Task | None = None
        self._waiting: queue.SimpleQueue[Task | None] = queue.SimpleQueue()
        self._stopping = False
        self._last_view, self._last_rescan = math.inf, ""
        self._servers: list[ActionServer] = []
        self.serve(FindObject, "emem/find_object", lambda goal: planner.find(goal.label))
        self.serve(FetchObject, "emem/fetch_object", lambda goal: planner.fetch(goal.label, goal.place))
        self.serve(PutAway, "emem/put_away", lambda goal: planner.put_away(goal.label, goal.place))
        self.serve(LookAround, "emem/look_around", lambda _: planner.look_around())
        self.serve(Survey, "emem/survey", lambda _: planner.survey())
        instructor = Instructor(planner, declare(self, AgentSettings))
        self.serve(Instruct, "emem/instruct", lambda goal: instructor.instruct(goal.text))
        self.create_service(SetBool, "emem/pause", self._on_pause)
        self._worker = threading.Thread(target=self._work, name="planner", daemon=True)
        self._worker.start()

    def serve(self, action: Any, name: str, work: Callable[[Any], Result]) -> None:
        """Offers a task as an action. `work(goal)` runs on the worker; the result's fields are filled by name."""

        async def execute(handle: Any) -> Any:
            ended = Future(executor=self.executor)

            def feedback(decision: Decision) -> None:
                message = action.Feedback(doing=decision.doing, reason=decision.reason)
                on_executor(self, lambda: handle.is_active and handle.publish_feedback(message))

            def done(result: Result) -> None:
                on_executor(self, lambda: ended.set_result(result))

            self._submit(Task(lambda: work(handle.request), feedback, done, handle))
            result = await ended
            if handle.is_cancel_requested:
                handle.canceled()
            else:
                handle.succeed() if result.succeeded else handle.abort()
            return self._to_message(result, action.Result())

        self._servers.append(ActionServer(self, action, name, execute, cancel_callback=self._on_cancel))

    def stop(self) -> None:
        self._stopping = True
        self._end_newest("The planner is shutting down.")
        self._waiting.put(None)
        self._robot.settle()
        self._worker.join(timeout=5.0)
        for _ in range(4):  # for the last result to leave
            self._robot.wait()

    def _submit(self, task: Task) -> None:
        if self._stopping:
            task.done(Result(False, "The planner is shutting down."))
            return
        if task.handle.is_cancel_requested:
            task.stop_reason = "I was cancelled."
        self._end_newest("A newer goal took over.", then=task)
        self._waiting.put(task)

    def _end_newest(self, reason: str, then: Task | None = None) -> None:
        with self._lock:
            if self._newest:
                self._newest.stop_reason = self._newest.stop_reason or reason
                self._robot.halt()
            self._newest = then

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if (task := self._newest) and task.handle is handle:
            self._end_newest("I was cancelled.")
        return CancelResponse.ACCEPT

    def _on_pause(self, request: Any, response: Any) -> Any:
        self._supervisor.is_paused = request.data
        if request.data:
            self._robot.halt()
        response.success, response.message = True, "paused" if request.data else "resumed"
        return response

    def _work(self) -> None:
        while True:
            try:
                task = self._waiting.get(timeout=_IDLE_PERIOD_S)
            except queue.Empty:
                if self._settings.rescan:
                    self._rescan()
                continue
            if task is None:
                return
            result = self._perform(task)
            self.get_logger().info(result.message)
            task.done(result)

    def _rescan(self) -> None:
        try:
            self._no_rescan = self._why_no_rescan()
        except EmemError as error:
            self._no_rescan = str(error)
        if self._no_rescan:
            return
        task = Task(self.planner.rescan)
        with self._lock:
            if self._newest or self._stopping:
                return
            self._newest = task
        result = self._perform(task)
        self._no_rescan = "" if result.succeeded else result.message
        if result.succeeded or result.message != self._last_rescan:
            self.get_logger().info(result.message)
        self._last_rescan = result.message

    def _why_no_rescan(self) -> str:
        rested = self.planner.is_rested()
        needs = {"memory node": self._memory.is_ready(), "map": self._robot.grid(), "pose": self._robot.pose()}
        needs["time from the memory"] = self._robot.knows_the_time()
        if lacking := [name for name, there in needs.items() if not there]:
            return f"I have no {' and no '.join(lacking)}"
        if reason := self.planner.why_no_rescan():
            return reason
        views = [source.last_view for source in own_sources(self._memory, self.planner.settings)]
        before, self._last_view = self._last_view, max(views, default=-math.inf)
        if not rested:
            return "I rest after a task, or after someone else had the robot"
        return "" if self._last_view > before else "no new view has come from the camera"

    def _perform(self, task: Task) -> Result:
        self._supervisor.task = task
        try:
            self._await_the_time(task)
            return Result(False, task.stop_reason) if task.stop_reason else task.work()
        except EmemError as error:
            return Result(False, str(error))
        except Exception as error:  # a fault in one task must not leave the robot driving, or end the node
            self.get_logger().error(traceback.format_exc())
            return Result(False, f"The planner failed: {error!r}")
        finally:
            self._robot.settle()
            with self._lock:
                self._supervisor.task, self._newest = None, None if self._newest is task else self._newest

    def _await_the_time(self, task: Task) -> None:
        deadline = time.monotonic() + self._settings.memory_timeout_s
        while not (self._robot.knows_the_time() or task.stop_reason):
            if time.monotonic() > deadline:
                raise EmemError("no memory node tells me the time: is one running, with this ROS_DOMAIN_ID?")
            self._robot.wait()

    def _to_message(self, result: Result, message: Any) -> Any:
        for name in ("succeeded", "message", "object", "place", "objects", "fallback"):
            if hasattr(message, name) and (value := getattr(result, name)) is not None:
                setattr(message, name, list(value) if isinstance(value, tuple) else value)
        if result.position and hasattr(message, "position"):
            header = to_header(now_s(self), self._map_frame)
            message.position = PointStamped(header=header, point=to_point(result.position))
        return message

    def _figures(self) -> dict[str, object]:
        task, status = self._supervisor.task, self._robot.status()
        busy = "idle" if task is None else "task" if task.handle else "rescan"
        return {
            "state": "paused" if self._supervisor.is_paused else busy,
            "map": self._robot.grid() is not None,
            "pose": self._robot.pose() is not None,
            "memory": self._memory.is_ready(),
            "manipulation": status.can_manipulate,
            "run stop": status.run_stopped,
            "battery": status.battery,
            "charging": status.charging,
            "no rescan because": self._no_rescan if self._settings.rescan else "the rescan parameter is false",
        }


def main() -> int:
    return run_node(PlannerNode)
