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
from emem_ros.planning.tasks.patrol import PatrolTimer

_IDLE_PERIOD_S = 2.0  # between thoughts of a rescan; the first also gives discovery time to find other clients' goals
_LAST_RECORD_S = 1.5
_SHUTTING_DOWN = "The planner is shutting down."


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
        self._patrols, self._no_patrol = PatrolTimer(settings.schedule), ""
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
        """Ctrl-C ends the memory node and the robot's servers at the same moment, and launch waits only 5 seconds."""
        self._stopping = True
        self._memory.give_up_after(_LAST_RECORD_S)
        self._end_newest(_SHUTTING_DOWN)
        self._waiting.put(None)
        self._robot.settle()
        self._worker.join(timeout=5.0)
        for _ in range(4):  # for the last result to leave
            self._robot.wait()

    def _submit(self, task: Task) -> None:
        if self._stopping:
            task.done(Result(False, _SHUTTING_DOWN))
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
                self._when_idle()
                continue
            if task is None:
                return
            result = self._perform(task)
            self.get_logger().info(result.message)
            task.done(result)

    def _when_idle(self) -> None:
        """The robot never moves unasked, unless `rescan` or `patrol_times` is set."""
        has_patrols = bool(self.planner.settings.patrol_times)
        if not (self._settings.rescan or has_patrols):
            return
        try:
            self._no_rescan = self._why_no_rescan()
            is_due = has_patrols and self._memory.is_ready() and self._patrols.is_due(self._calendar_time())
        except EmemError as error:
            self._no_rescan, is_due = str(error), False
        if is_due:
            self._patrol()
        elif self._settings.rescan and not self._no_rescan:
            self._rescan()

    def _calendar_time(self) -> float:
        if not self._robot.knows_the_time():
            raise EmemError("I have no time from the memory")
        return self._robot.now() + self._supervisor.calendar_offset_s()

    def _patrol(self) -> None:
        before, self._no_patrol = self._no_patrol, self._no_rescan
        if self._no_patrol and self._no_patrol != before:
            self.get_logger().info(f"The patrol waits: {self._no_patrol}.")
        if not self._no_patrol and (result := self._unasked(Task(self.planner.patrol, kind="patrol"))):
            self._patrols.done()
            self._no_patrol = "" if result.succeeded else result.message
            self.get_logger().info(result.message)

    def _rescan(self) -> None:
        if result := self._unasked(Task(self.planner.rescan, kind="rescan")):
            self._no_rescan = "" if result.succeeded else result.message
            if result.succeeded or result.message != self._last_rescan:
                self.get_logger().info(result.message)
            self._last_rescan = result.message

    def _unasked(self, task: Task) -> Result | None:
        with self._lock:
            if self._newest or self._stopping:
                return None
            self._newest = task
        return self._perform(task)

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
            result = Result(False, task.stop_reason) if task.stop_reason else task.work()
            return result if result.succeeded or not self._stopping else Result(False, _SHUTTING_DOWN)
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
        busy = "idle" if task is None else task.kind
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
            "next patrol": f"{self._patrols.next:%A %H:%M}" if self._patrols.next else "none",
            "no patrol because": self._no_patrol,
        }


def main() -> int:
    return run_node(PlannerNode)
