"""A behaviour tree, with py_trees: find the first of some things that can be found, and say where it is.

./run exec python examples/find_tree.py "the red mug" cup --ros-args -r __ns:=/robot1
"""

from __future__ import annotations

import sys
from typing import Any

import py_trees
import rclpy
from emem_ros.action import FindObject
from py_trees.common import Status
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.utilities import remove_ros_args


class Find(py_trees.behaviour.Behaviour):
    """Sends one goal each time that it is entered, and cancels it if the tree moves on."""

    def __init__(self, client: ActionClient, words: str) -> None:
        super().__init__(f"find {words}")
        self._client, self._words = client, words
        self._goal: Any = None
        self._result: Any = None

    def initialise(self) -> None:
        self._goal = self._result = None

    def update(self) -> Status:
        if self._goal is None and self._client.server_is_ready():
            self._goal = self._client.send_goal_async(FindObject.Goal(label=self._words))
        if self._goal is None or not self._goal.done():
            return Status.RUNNING
        if not self._goal.result().accepted:
            return Status.FAILURE
        self._result = self._result or self._goal.result().get_result_async()
        if not self._result.done():
            return Status.RUNNING
        result = self._result.result().result
        print(result.message, flush=True)
        return Status.SUCCESS if result.succeeded else Status.FAILURE

    def terminate(self, new_status: Status) -> None:
        if new_status == Status.INVALID and self._result and not self._result.done():
            self._goal.result().cancel_goal_async()


def main() -> int:
    rclpy.init()
    node = Node("find_tree")
    client = ActionClient(node, FindObject, "emem/find_object")
    wanted = [Find(client, words) for words in remove_ros_args()[1:]]
    tree = py_trees.composites.Selector("any of them", memory=True, children=wanted)
    while tree.status not in (Status.SUCCESS, Status.FAILURE):
        tree.tick_once()
        rclpy.spin_once(node, timeout_sec=0.1)
    return int(tree.status == Status.FAILURE)


if __name__ == "__main__":
    sys.exit(main())
