"""The memory node, for the live page: it takes the edits, and tells the time."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.memory.memory import Memory
from emem_ros.model.client import MemoryClient
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.conversions import seconds
from emem_ros.srv import GetCalendar

_ASK_EVERY_S = 0.5
_TRUSTED_S = 30.0
_PATIENCE_S = 15.0


class MemoryLink:
    def __init__(self, node: Node, otherwise: Callable[[Memory], float]) -> None:
        """`otherwise` tells the time while the memory node does not."""
        self._remote, self._otherwise = RemoteMemory(node, _PATIENCE_S), otherwise
        self._calendar = node.create_client(GetCalendar, "emem/calendar")
        self._asking: Any = None
        self._asked_at = 0.0
        self._told: tuple[float, float] | None = None  # the memory's present, and when that arrived
        node.create_timer(_ASK_EVERY_S, self._ask, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def now(self, memory: Memory) -> float:
        """It never waits, so the page stays quick beside a busy node."""
        told = self._told
        if told is None or time.monotonic() - told[1] > _TRUSTED_S:
            return self._otherwise(memory)
        latest = memory.latest or 0.0
        return max(told[0], latest) if memory.clock == "sim" or latest - told[0] < _TRUSTED_S else told[0]

    @contextmanager
    def writer(self) -> Iterator[tuple[MemoryClient, float]]:
        self._remote.offset_s = self._remote.calendar_offset_s()
        yield self._remote, self._remote.now()

    def _ask(self) -> None:
        if self._asking and not self._asking.done():
            if time.monotonic() - self._asked_at < _PATIENCE_S / 3:
                return
            self._calendar.remove_pending_request(self._asking)
        self._asking, self._asked_at = None, time.monotonic()
        if self._calendar.service_is_ready():
            self._asking = self._calendar.call_async(GetCalendar.Request())
            self._asking.add_done_callback(self._hear)

    def _hear(self, asked: Any) -> None:
        if reply := asked.result():
            self._told = seconds(reply.now) + reply.offset_s, time.monotonic()
