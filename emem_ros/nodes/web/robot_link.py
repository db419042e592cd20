"""The robot, for the live page: its pose from tf, and the planner's tasks, questions and pause."""

from __future__ import annotations

import math
import threading
import time
import uuid
from dataclasses import replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from emem_ros.common.errors import EmemError
from emem_ros.geometry.transforms import TransformError
from emem_ros.nodes.planner.client import ACTIONS, PlannerClient
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.planning.context import Decision, Result
from emem_ros.web.live.robot import Asked, Errand, RobotView, Task

_SILENT_S = 10.0  # after this, the pose and the planner's state are no longer known
_PATIENCE_S = 15.0


class _CalledOffError(Exception):
    pass


class RosRobotLink:
    """Call it from any thread but the one that spins `node`."""

    def __init__(self, node: Node, map_frame: str = "map", base_frame: str = "base_link") -> None:
        self._frames, self._transforms = (map_frame, base_frame), TfListener(node).buffer
        self._pose_stamp: tuple[float | None, float] = None, 0.0  # the newest, and when it last changed
        self._planner = PlannerClient(node, _PATIENCE_S)
        self._planner_name = f"{node.get_namespace().rstrip('/')}/emem_planner"
        self._state: tuple[str | None, float] = None, -math.inf  # the planner's, and when it arrived
        self._task: Task | None = None
        self._lock = threading.Lock()
        self._running: tuple[threading.Thread, threading.Event] | None = None
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def view(self) -> RobotView:
        (state, heard_at), question = self._state, self._planner.question
        state = state if time.monotonic() - heard_at < _SILENT_S else None
        asked = Asked(question.id, question.text, tuple(question.options)) if question and state else None
        return RobotView(self._pose(), state, asked, self._task)

    def send(self, errand: Errand, what: str, place: str) -> None:
        name = f"{errand}_object"
        goal = ACTIONS[name].Goal(label=what, **({"place": place} if errand == "fetch" else {}))
        with self._lock:
            before, called_off = self._call_off(), threading.Event()
            self._task = task = Task(uuid.uuid4().hex[:8], f"{errand.capitalize()} {what}", "Sent.")
            thread = threading.Thread(target=self._run, args=(task, name, goal, before, called_off), daemon=True)
            self._running = thread, called_off
            thread.start()

    def stop(self) -> None:
        """The pause also halts what others have sent, and the planner's own rounds."""
        with self._lock:
            self._call_off()
        self._planner.pause(True)
        self._state = "paused", time.monotonic()

    def resume(self) -> None:
        self._planner.pause(False)
        self._state = "idle", time.monotonic()

    def answer(self, question: str, text: str) -> None:
        self._planner.answer(text, question)

    def close(self) -> None:
        """A task that nobody could watch or stop any more is cancelled."""
        with self._lock:
            running = self._call_off()
        if running:
            running.join(5.0)

    def _call_off(self) -> threading.Thread | None:
        if self._running is None:
            return None
        self._running[1].set()
        return self._running[0]

    def _run(self, task: Task, name: str, goal: Any, before: threading.Thread | None, off: threading.Event) -> None:
        def report(news: str, succeeded: bool | None = None) -> None:
            with self._lock:
                if self._task and self._task.id == task.id and self._task.succeeded is None:
                    self._task = replace(task, news=news, succeeded=succeeded)

        def hear(decision: Decision) -> None:
            report(str(decision))

        def wait() -> None:
            if off.wait(0.05):
                raise _CalledOffError

        try:
            if before:
                before.join()
            self._planner.wait_for_planner()
            wait()
            result = self._planner.run(name, goal, hear, wait)
        except _CalledOffError:
            result = Result(False, "Stopped.")
        except EmemError as error:
            result = Result(False, str(error))
        report(result.message, result.succeeded)

    def _pose(self) -> tuple[float, float, float] | None:
        try:
            stamp, pose = self._transforms.latest_time(*self._frames), self._transforms.lookup(*self._frames)
        except TransformError:
            return None
        if stamp is None or stamp != self._pose_stamp[0]:
            self._pose_stamp = stamp, time.monotonic()
        return (*pose.position[:2], pose.yaw) if time.monotonic() - self._pose_stamp[1] < _SILENT_S else None

    def _on_diagnostics(self, report: Any) -> None:
        for status in report.status:
            if status.name == self._planner_name:
                self._state = (
                    next((each.value for each in status.values if each.key == "state"), None),
                    time.monotonic(),
                )
