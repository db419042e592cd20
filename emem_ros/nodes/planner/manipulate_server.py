"""The action `emem/manipulate`, for any node that can do its steps."""

from __future__ import annotations

import threading
from collections.abc import Callable, Container
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.node import Node
from rclpy.task import Future

from emem_ros.action import Manipulate
from emem_ros.nodes.planner.goals import on_executor
from emem_ros.planning.job import Outcome


def serve_manipulate(node: Node, actions: Container[str], perform: Callable[[Any], Outcome], doing: str = "") -> Any:
    """`perform` takes a goal's handle, on a thread, one goal at a time. `doing` is each goal's first feedback."""
    one_at_a_time = threading.Lock()

    async def execute(handle: Any) -> Any:
        ended = Future(executor=node.executor)

        def work() -> None:
            with one_at_a_time:
                outcome = perform(handle)
            on_executor(node, lambda: ended.set_result(outcome))

        if doing:
            handle.publish_feedback(Manipulate.Feedback(doing=doing))
        threading.Thread(target=work, daemon=True).start()
        outcome = await ended
        if handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.succeed() if outcome.succeeded else handle.abort()
        return Manipulate.Result(succeeded=outcome.succeeded, reason=outcome.reason)

    return ActionServer(
        node,
        Manipulate,
        "emem/manipulate",
        execute,
        goal_callback=lambda goal: GoalResponse.ACCEPT if goal.action in actions else GoalResponse.REJECT,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
    )
