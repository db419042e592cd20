"""A dead captioner cannot report itself, so the node that it works for listens to its heartbeat."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.nodes.ros.diagnostics import Diagnostics

DEAD_AFTER_S = 6.0


class CaptionerWatch:
    def __init__(self, node: Node, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._name = node.get_namespace().rstrip("/") + "/emem_captioner"
        self._heard_at: float | None = None  # None until one has run: a robot need not have a captioner
        node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 50)
        node.create_timer(1.0, self._check, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _hear(self, report: DiagnosticArray) -> None:
        if any(status.name == self._name for status in report.status):
            self._heard_at = time.monotonic()

    def _check(self) -> None:
        quiet_s = 0.0 if self._heard_at is None else time.monotonic() - self._heard_at
        dead = f"the captioner has been dead for {quiet_s:.0f} s; detection and memory carry on, and pictures wait"
        self._diagnostics.problem("captioner", dead if quiet_s > DEAD_AFTER_S else None)
