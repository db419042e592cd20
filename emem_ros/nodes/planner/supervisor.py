"""What a running task knows of the planner node: where its decisions go, what stops it, and the memory."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.planner.claims import Claims
from emem_ros.planning.context import Decision, Result, Supervisor


@dataclass
class Task:
    work: Callable[[], Result]
    feedback: Callable[[Decision], None] = lambda _: None
    done: Callable[[Result], None] = lambda _: None
    handle: Any = None  # of its goal; a rescan or a patrol has none
    kind: str = "task"
    stop_reason: str | None = None


class RetryingMemory(RemoteMemory):
    """Sends writes again too. An outcome that is recorded twice does less harm than a task lost to a restart."""

    def _exchange(self, client: Any, request: Any, repeatable: bool) -> Any:
        return super()._exchange(client, request, repeatable=True)


class NodeSupervisor(Supervisor):
    def __init__(self, node: Node, memory: RemoteMemory):
        self.task: Task | None = None
        self.is_paused = False
        self._node, self._memory = node, memory
        self._claims = Claims(node, "emem/claims")
        self._decisions = node.create_publisher(String, "emem/decisions", 100)

    def report(self, decision: Decision) -> None:
        self._node.get_logger().info(str(decision))
        self._decisions.publish(String(data=str(decision)))
        if self.task:
            self.task.feedback(decision)

    def stop_reason(self) -> str | None:
        return self.task.stop_reason if self.task else None

    def paused(self) -> bool:
        return self.is_paused

    def calendar_offset_s(self) -> float:
        return self._memory.calendar_offset_s()

    def claim(self, spots: frozenset[str]) -> None:
        self._claims.claim(spots)

    def claimed_by_others(self) -> frozenset[str]:
        return self._claims.of_others()
