"""A node's health, once a second on /diagnostics."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

DROP_IS_NEWS_S = 10.0
_OF_NODE: WeakValueDictionary[int, Diagnostics] = WeakValueDictionary()  # by id: the node keeps both alive


class Diagnostics:
    """Reports standing problems, dropped messages, and the figures that `values()` returns."""

    def __init__(self, node: Node, values: Callable[[], Mapping[str, object]] = dict) -> None:
        self._node = node
        _OF_NODE[id(node)] = self
        self._values = values
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._dropped: Counter[str] = Counter()
        self._lost: Counter[str] = Counter()
        self._last_drop = (-DROP_IS_NEWS_S, "")
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        node.create_timer(1.0, self.publish, clock=Clock(clock_type=ClockType.STEADY_TIME))  # also with /clock silent

    def problem(self, key: str, text: str | None, *, error: bool = False) -> None:
        """Raises a problem, which is logged when it begins; None for `text` ends it."""
        if text is None:
            self._problems.pop(key, None)
            return
        if key not in self._problems:
            self._node.get_logger().warning(text)
        self._problems[key] = (DiagnosticStatus.ERROR if error else DiagnosticStatus.WARN, text)

    def drop(self, what: str, why: object) -> None:
        """Counts a message that could not be used, as `dropped <what>`."""
        self._dropped[what] += 1
        self._last_drop = (time.monotonic(), f"dropped {what}: {why}")
        self._node.get_logger().warning(self._last_drop[1], throttle_duration_sec=5.0)

    def lose(self, what: str, count: int) -> None:
        """Counts messages that never reached this node, as `lost <what>`."""
        self._lost[what] += count
        self._last_drop = (
            time.monotonic(),
            f"lost {self._lost[what]} {what} so far: this node or the link cannot keep up",
        )
        self._node.get_logger().warning(self._last_drop[1], throttle_duration_sec=5.0)

    def publish(self) -> None:
        problems = list(self._problems.values())
        if time.monotonic() - self._last_drop[0] < DROP_IS_NEWS_S:
            problems.append((DiagnosticStatus.WARN, self._last_drop[1]))
        values = {**self._values(), **{f"dropped {what}": count for what, count in dict(self._dropped).items()}}
        values |= {f"lost {what}": count for what, count in self._lost.items()}
        status = DiagnosticStatus(
            level=max((level for level, _ in problems), default=DiagnosticStatus.OK),
            name=self._node.get_fully_qualified_name(),
            message="; ".join(text for _, text in problems) or "ok",
            hardware_id="emem_ros",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


def drop(node: Node, what: str, why: object) -> None:
    """`Diagnostics.drop` for any node. One that has no diagnostics only logs it."""
    if id(node) in _OF_NODE:
        _OF_NODE[id(node)].drop(what, why)
    else:
        node.get_logger().warning(f"dropped {what}: {why}", throttle_duration_sec=5.0)
