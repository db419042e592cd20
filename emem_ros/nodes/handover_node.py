"""An example server of `emem/manipulate` for a robot that cannot grasp by itself: it asks a person for each step."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from emem_ros.action import Ask
from emem_ros.language import consent
from emem_ros.language.replies import calls_off
from emem_ros.model.failures import ROBOT_PREFIX, Failure
from emem_ros.nodes.planner.goals import Goals
from emem_ros.nodes.planner.manipulate_server import serve_manipulate
from emem_ros.nodes.planner.ros_robot import Gripper, GripperSettings
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.planning.job import Job, Outcome

REQUESTS = {
    "pick": "Please hand me the {label}, and tell me when you have.",
    "place": "Please take hold of the {label} to put it at the {place}, and tell me when I can let go.",
    "open": "Please open the {place}, and tell me when you have.",
    "close": "Please close the {place}, and tell me when you have.",
}
_TROUBLES = {
    "pick": (Failure.NOT_THERE, Failure.LOCKED),
    "place": (Failure.FULL, Failure.LOCKED),
    "open": (Failure.LOCKED,),
    "close": (Failure.FULL, Failure.LOCKED),
}


class HandoverNode(Node):
    """With an empty `gripper_action` the person sets the object on the robot, on a tray, say."""

    def __init__(self, **node_options: Any) -> None:
        super().__init__("emem_handover", **node_options)
        settings = declare(self, GripperSettings)
        self._gripper = Gripper(self, settings)
        self._questions = Goals(self, Ask, "emem/ask", settings.server_timeout_s, _reply)
        self._server = serve_manipulate(self, REQUESTS, self._perform, "waiting for a person's help")

    def _perform(self, handle: Any) -> Outcome:
        return self._manipulate(handle.request, lambda job: _finish(job, lambda: handle.is_cancel_requested))

    def _manipulate(self, goal: Any, finish: Callable[[Job], Outcome]) -> Outcome:
        """Put your own manipulation here."""
        steps: list[Callable[[], Job]] = [lambda: self._ask(goal, finish)]
        if self._gripper.goals and goal.action == "pick":
            steps = [lambda: self._gripper.grip(closed=False), *steps, lambda: self._gripper.grip(closed=True)]
        elif self._gripper.goals and goal.action == "place":
            steps.append(lambda: self._gripper.grip(closed=False))
        for step in steps:
            if not (outcome := finish(step())).succeeded:
                return Outcome(False, f"{ROBOT_PREFIX}{outcome.reason}") if outcome.unserved else outcome
        return Outcome(True)

    def _ask(self, goal: Any, finish: Callable[[Job], Outcome]) -> Outcome:
        """Succeeds only on a clear yes. Any reply but that, a trouble with the place or "never mind" is asked again."""
        text = request = REQUESTS[goal.action].format(label=goal.label or "object", place=goal.place or "place")
        is_yes = consent.has_hold if goal.action == "place" else consent.has_helped
        for _ in range(consent.ASKS):
            asked = finish(self._questions.send(Ask.Goal(text=text)))
            if not asked.succeeded or is_yes(asked.reply):
                return asked
            if (failure := Failure.read(asked.reply, goal.label, goal.place)) in _TROUBLES[goal.action]:
                return Outcome(False, failure.value)
            if calls_off(asked.reply):
                break
            text = f"{consent.ASKING_AGAIN} {request}"
        return Outcome(False, "the person did not say yes", unserved=True)


def _finish(job: Job, cancelled: Callable[[], bool]) -> Outcome:
    while (outcome := job.poll()) is None:
        job.cancel() if cancelled() else time.sleep(0.05)
    return outcome


def _reply(_succeeded: bool, result: Any) -> Outcome:
    if not result.answered:
        return Outcome(False, "nobody came to help", unserved=True)
    return Outcome(True, reply=result.reply)


def main() -> int:
    return run_node(HandoverNode)
