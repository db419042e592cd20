"""ROS action goals as the planner's jobs, against servers that may be absent, refuse, fall silent or restart.

Jobs are polled and cancelled from any thread. Whatever touches an action client runs on the executor's.
"""

from __future__ import annotations

import hashlib
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default
from unique_identifier_msgs.msg import UUID

from emem_ros.planning.job import Outcome

_ACTIVE = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)
_ASK_AGAIN_S = 3.0  # a server that has restarted says that it does not know the goal, but only when asked
_WIND_DOWN_S = 3.0

Reader = Callable[[bool, Any], Outcome]  # from whether the goal's status is `succeeded`, and the result message


_QUEUES: WeakKeyDictionary[Executor, deque[Callable[[], object]]] = WeakKeyDictionary()


def on_executor(node: Node, work: Callable[[], object]) -> None:
    """In the order of the calls, though before Kilted an executor runs its newest task first."""
    if (executor := node.executor) is not None:
        waiting = _QUEUES.setdefault(executor, deque())
        waiting.append(work)
        executor.create_task(lambda: waiting.popleft()())


def by_status(succeeded: bool, result: Any) -> Outcome:
    words = getattr(result, "error_string", "")
    return Outcome(succeeded, "" if succeeded else words or "the goal was aborted")


class ActiveGoals:
    """Who is using an action. A goal's id begins with a mark of the node's name, which outlives the process."""

    def __init__(self, node: Node, action: str):
        self.mark = hashlib.sha256(node.get_fully_qualified_name().encode()).digest()[:6]
        self._ids: list[bytes] = []
        self._node = node
        topic = f"{action}/_action/status"
        self._topic = node.create_subscription(
            GoalStatusArray, topic, self._on_status, qos_profile_action_status_default
        ).topic_name

    def own(self) -> list[bytes]:
        return [goal_id for goal_id in self._ids if goal_id.startswith(self.mark)]

    def any_foreign(self) -> bool:
        if self._ids and not self._node.count_publishers(self._topic):  # the goals went with their server
            self._ids = []
        return len(self._ids) > len(self.own())

    def _on_status(self, message: GoalStatusArray) -> None:
        self._ids = [bytes(each.goal_info.goal_id.uuid) for each in message.status_list if each.status in _ACTIVE]


class Goals:
    """One action's client. It has one goal at a time, and cancels any other goal of this node's that still runs."""

    def __init__(self, node: Node, action_type: Any, name: str, timeout_s: float, read: Reader = by_status):
        self.node, self.name, self.timeout_s, self.read = node, name, timeout_s, read
        self.client = ActionClient(node, action_type, name)
        self.active = ActiveGoals(node, name)
        self._cancel = node.create_client(CancelGoal, f"{name}/_action/cancel_goal")
        self._job: GoalJob | None = None
        self.on_feedback: Callable[[Any], object] = lambda _: None

    def is_served(self) -> bool:
        return bool(self.client.server_is_ready())

    def send(self, goal: Any) -> GoalJob:
        self.halt()
        self._job = GoalJob(self, goal, after=self._job)
        self._job.poll()
        return self._job

    def halt(self) -> None:
        if self._job:
            self._job.halt()

    def halt_if_unwatched(self, longest_s: float) -> None:
        """A dead man's switch: whoever sent the goal may be held up, and could not stop it."""
        if self._job and time.monotonic() - self._job.polled_at > longest_s:
            self._job.halt()

    def is_idle(self) -> bool:
        return self._job is None or self._job.has_wound_down()

    def cancel_strays(self) -> None:
        """Those of a planner that was killed, and those whose first cancel was lost. Call it on the executor."""
        job = self._job
        for goal_id in self.active.own():
            if not (job and job.id == goal_id and job.is_wanted()):
                self.cancel_by_id(goal_id)

    def cancel_by_id(self, goal_id: bytes) -> None:
        if self._cancel.service_is_ready():
            self._cancel.call_async(CancelGoal.Request(goal_info=GoalInfo(goal_id=UUID(uuid=list(goal_id)))))


class GoalJob:
    def __init__(self, goals: Goals, goal: Any, after: GoalJob | None):
        self.id = goals.active.mark + os.urandom(10)
        self._goals, self._goal, self._after = goals, goal, after
        self._lock = threading.RLock()
        self._outcome: Outcome | None = None
        self._handle: Any = None
        self._sent = self._ended = False  # as the server sees it
        self._since = self.polled_at = time.monotonic()  # the first is when the present wait began

    def poll(self) -> Outcome | None:
        with self._lock:
            self.polled_at = time.monotonic()
            if self._outcome is None:
                self._advance(self.polled_at - self._since)
            return self._outcome

    def cancel(self) -> None:
        self._give_up(Outcome(False, "cancelled"))

    def halt(self) -> None:
        self._give_up(Outcome(False, "halted", halted=True))

    def is_wanted(self) -> bool:
        return self._outcome is None

    def has_wound_down(self) -> bool:
        """Whether the server is done with it, or has had time enough to be."""
        is_pending = self._sent and self._goals.is_served() and time.monotonic() <= self._since + _WIND_DOWN_S
        return self._ended or not (self.is_wanted() or is_pending)

    def _advance(self, waited_s: float) -> None:
        goals = self._goals
        if not self._sent:  # Nav2 drops a new goal along with one that it is still cancelling
            if goals.is_served() and (self._after is None or self._after.has_wound_down()):
                self._sent, self._since, self._after = True, time.monotonic(), None
                on_executor(goals.node, self._send)
            elif waited_s > goals.timeout_s and not goals.is_served():
                self._lose(f"no server offers {goals.name}", not_ready=True)
        elif self._handle is None:
            if waited_s > goals.timeout_s:
                self._lose(f"{goals.name} did not answer in {goals.timeout_s:g} seconds")
        elif waited_s > _ASK_AGAIN_S:
            self._since = time.monotonic()
            if goals.is_served():
                on_executor(goals.node, self._ask_for_result)
            else:
                self._lose(f"the server of {goals.name} went away")

    def _lose(self, reason: str, not_ready: bool = False) -> None:
        self._give_up(Outcome(False, reason, unserved=True, not_ready=not_ready))

    def _give_up(self, outcome: Outcome) -> None:
        with self._lock:
            if self._outcome is None:
                self._outcome, self._since, self._after = outcome, time.monotonic(), None
                if self._sent and not self._ended:
                    on_executor(self._goals.node, lambda: self._goals.cancel_by_id(self.id))

    def _send(self) -> None:
        if not self.is_wanted():
            self._ended = True
            return
        goals, goal_id = self._goals, UUID(uuid=list(self.id))
        sent = goals.client.send_goal_async(self._goal, lambda message: goals.on_feedback(message.feedback), goal_id)
        sent.add_done_callback(lambda answer: self._on_answer(answer.result()))

    def _on_answer(self, handle: Any) -> None:
        if not handle.accepted:
            self._ended = True
            self._lose(f"{self._goals.name} refused the goal", not_ready=True)
            return
        self._handle = handle
        self._ask_for_result()
        if not self.is_wanted():  # the cancel may have come before the goal
            self._goals.cancel_by_id(self.id)

    def _ask_for_result(self) -> None:
        self._handle.get_result_async().add_done_callback(lambda answer: self._on_result(answer.result()))

    def _on_result(self, response: Any) -> None:
        self._ended = True
        if response.status == GoalStatus.STATUS_UNKNOWN:
            self._lose(f"the server of {self._goals.name} restarted, and lost the goal")
        elif response.status == GoalStatus.STATUS_CANCELED:
            self._give_up(Outcome(False, "another client cancelled the goal", interrupted=True))
        else:
            self._give_up(self._goals.read(response.status == GoalStatus.STATUS_SUCCEEDED, response.result))
