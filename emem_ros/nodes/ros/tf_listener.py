"""Fills a `TransformBuffer` from `tf` and `tf_static`. The names are relative, so they follow the node's namespace."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage

from emem_ros.geometry.transforms import TransformBuffer
from emem_ros.perception.camera.losses import Drop
from emem_ros.perception.camera.stream import add_transforms


class TfListener:
    """`buffer` changes on the executor's thread, and may be read on any. `drop(what, why)` hears of faults."""

    def __init__(
        self,
        node: Node,
        drop: Drop | None = None,
        on_change: Callable[[], object] | None = None,
    ) -> None:
        self.buffer = TransformBuffer()
        self._drop = drop
        self._on_change = on_change
        moving = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears either kind of publisher
        fixed = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(TFMessage, "tf", lambda message: self._add(message, False), moving)
        node.create_subscription(TFMessage, "tf_static", lambda message: self._add(message, True), fixed)

    def _add(self, message: TFMessage, static: bool) -> None:
        for fault in add_transforms(self.buffer, message, static=static):
            if self._drop:
                self._drop("transforms", fault)
        if self._on_change:
            self._on_change()
