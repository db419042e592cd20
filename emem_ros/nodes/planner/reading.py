"""One value that a driver publishes, whatever the message's type. Drivers agree on no type, nor on a QoS."""

from __future__ import annotations

import importlib
import numbers
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from emem_ros.common.errors import InputError
from emem_ros.nodes.ros.diagnostics import Diagnostics


class Reading:
    """`name` is `topic.field`, or a topic whose message has `data` or `percentage`; empty for none."""

    def __init__(self, node: Node, diagnostics: Diagnostics, name: str):
        self.name, self.message = name, None  # the last one
        self._node, self._diagnostics = node, diagnostics
        topic, _, field = name.partition(".")
        self._fields = (field,) if field else ("data", "percentage")
        try:
            self._topic = node.resolve_topic_name(topic) if topic else ""
        except (RuntimeError, ValueError):
            raise InputError(f"{name!r} is not a topic or a topic.field, such as dock_status.is_docked") from None
        self._offer: tuple[str, bool] | None = None  # the type that is published, and whether it is latched
        self._subscription: Any = None

    @property
    def value(self) -> float | None:
        values = (getattr(self.message, field, None) for field in self._fields)
        return next((float(value) for value in values if isinstance(value, numbers.Real)), None)

    @property
    def is_unheard(self) -> bool:
        """Whether the topic has had a publisher, and yet there is no value."""
        return self._offer is not None and self.value is None

    def follow_publishers(self) -> None:
        """Subscribes to suit them. Call it now and then, on the executor."""
        if not (publishers := self._topic and self._node.get_publishers_info_by_topic(self._topic)):
            return
        latched = all(
            (each.qos_profile.durability, each.qos_profile.reliability)
            == (DurabilityPolicy.TRANSIENT_LOCAL, ReliabilityPolicy.RELIABLE)
            for each in publishers
        )
        if (offer := (publishers[0].topic_type, latched)) != self._offer:
            self._offer = offer
            self._subscribe(*offer)

    def _subscribe(self, type_name: str, latched: bool) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        package, _, kind = type_name.rpartition("/")
        try:
            message_type = getattr(importlib.import_module(package.replace("/", ".")), kind)
        except (ImportError, AttributeError, ValueError):
            self._diagnostics.problem(self.name, f"cannot read {self._topic}: {type_name} is not installed here")
            return
        if latched:
            qos = QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        else:
            qos = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription = self._node.create_subscription(message_type, self._topic, self._on_message, qos)

    def _on_message(self, message: Any) -> None:
        self.message = message
        fault = f"{self._topic} has no number or truth value called {' or '.join(self._fields)}"
        self._diagnostics.problem(self.name, fault if self.value is None else None)
