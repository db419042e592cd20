"""The planner's actions, questions and pause, for programs that are not nodes: commands, the demo, tests."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.node import Node
from std_srvs.srv import SetBool

from emem_ros import action, msg
from emem_ros.common.errors import EmemError, InputError
from emem_ros.nodes.planner.goals import Goals
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.conversions import from_point
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.context import Decision, Result
from emem_ros.planning.job import Outcome
from emem_ros.srv import Answer

ACTIONS = {
    "find_object": action.FindObject,
    "fetch_object": action.FetchObject,
    "put_away": action.PutAway,
    "look_around": action.LookAround,
    "survey": action.Survey,
    "instruct": action.Instruct,
}


@contextmanager
def connect(namespace: str = "", timeout_s: float = 20.0) -> Iterator[PlannerClient]:
    with background_node(namespace) as node:
        yield PlannerClient(node, timeout_s)


class PlannerClient:
    """Each call blocks, so make it from any thread but the one that spins `node`."""

    def __init__(self, node: Node, timeout_s: float = 20.0):
        self.question: Any = None  # the open one
        self._node, self._timeout_s = node, timeout_s
        self._goals: dict[str, Goals] = {}
        self._answer = node.create_client(Answer, "emem/answer")
        self._pause = node.create_client(SetBool, "emem/pause")
        node.create_subscription(msg.Question, "emem/question", self._on_question, LATCHED)

    def run(
        self,
        name: str,
        goal: Any = None,
        on_decision: Callable[[Decision], object] = lambda _: None,
        meanwhile: Callable[[], object] = lambda: time.sleep(0.05),
    ) -> Result:
        """Sends a goal to `emem/<name>` and waits, calling `meanwhile`. An exception, such as Ctrl-C, cancels it."""
        action_type, results = ACTIONS[name], []

        def keep(_succeeded: bool, result: Any) -> Outcome:
            results.append(result)
            return Outcome(True)

        self.wait_for_planner()
        if name not in self._goals:
            self._goals[name] = Goals(self._node, action_type, f"emem/{name}", self._timeout_s)
        goals = self._goals[name]
        goals.read, goals.on_feedback = keep, lambda feedback: on_decision(Decision(feedback.doing, feedback.reason))
        job = goals.send(goal or action_type.Goal())
        try:
            while (outcome := job.poll()) is None:
                meanwhile()
        finally:
            job.cancel()
            while not goals.is_idle():
                time.sleep(0.02)
        return _result(results[0]) if results else Result(False, f"The task is over: {outcome.reason}.")

    def answer(self, text: str, question_id: str = "") -> None:
        response = self._call(self._answer, Answer.Request(id=question_id, text=text))
        if not response.accepted:
            raise InputError(response.message)

    def pause(self, paused: bool) -> None:
        self._call(self._pause, SetBool.Request(data=paused))

    def wait_for_planner(self) -> None:
        if not self._answer.wait_for_service(self._timeout_s):
            where = self._node.get_namespace()
            raise EmemError(f"no planner node runs in the namespace {where}: is one running, with this ROS_DOMAIN_ID?")

    def _call(self, client: Any, request: Any) -> Any:
        self.wait_for_planner()
        client.wait_for_service(self._timeout_s)
        future, deadline = client.call_async(request), time.monotonic() + self._timeout_s
        while not future.done():
            if time.monotonic() > deadline:
                raise EmemError(f"the planner node did not answer {client.srv_name} within {self._timeout_s:g} s")
            time.sleep(0.01)
        return future.result()

    def _on_question(self, question: Any) -> None:
        self.question = question if question.open else None


def _result(message: Any) -> Result:
    located = hasattr(message, "position") and message.position.header.frame_id
    return Result(
        message.succeeded,
        message.message,
        getattr(message, "object", "") or None,
        getattr(message, "place", "") or None,
        from_point(message.position.point) if located else None,
        tuple(getattr(message, "objects", ())),
        getattr(message, "fallback", ""),
    )
