"""The clock of a memory node on another computer, measured by asking it the time."""

from __future__ import annotations

import math
import time
from functools import cache, partial
from pathlib import Path
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.memory.storage.view_queue import Dating
from emem_ros.nodes.ros.conversions import now_s, seconds
from emem_ros.srv import GetCalendar

DRIFT = 2e-4  # seconds a second: two cheap crystals, off in opposite directions
GOOD_ERROR_S = 0.1
ENOUGH_READINGS = 8  # a slow link gives no better
TICK_S, ASK_EVERY_S, GIVE_UP_S = 0.25, 2.0, 4.0


def steady_s() -> float:
    """A clock that nobody sets, and that counts the time for which the computer was suspended."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


@cache
def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip()


class Offset:
    """What another clock shows beyond ours. It was read between question and answer, so each exchange bounds it."""

    def __init__(self) -> None:
        self._bounds, self._at, self._readings = (-math.inf, math.inf), 0.0, 0

    def note(self, asked: float, reading: float, answered: float) -> None:
        slack = DRIFT * abs(answered - self._at)
        low, high = max(self._bounds[0] - slack, reading - answered), min(self._bounds[1] + slack, reading - asked)
        if low > high:  # the other clock has been set
            low, high, self._readings = reading - answered, reading - asked, 0
        self._bounds, self._at, self._readings = (low, high), answered, self._readings + 1

    @property
    def value_s(self) -> float:
        return sum(self._bounds) / 2 if self._readings else 0.0

    @property
    def error_s(self) -> float:
        return (self._bounds[1] - self._bounds[0]) / 2

    @property
    def is_settled(self) -> bool:
        return self.error_s <= GOOD_ERROR_S or self._readings >= ENOUGH_READINGS


class MemoryClock:
    """It is measured against the steady clock, so setting this computer's own, as NTP does, changes nothing.

    On simulated time there is nothing to measure: all nodes follow one /clock.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._offset = node, Offset()
        self._simulated = node.get_parameter("use_sim_time").value
        self._client = node.create_client(GetCalendar, "emem/calendar")
        self._question: Any = None
        self._asked = -math.inf
        self.last_contact = -math.inf  # when the last question that got an answer was asked, on the steady clock
        node.create_timer(TICK_S, self._ask, clock=Clock(clock_type=ClockType.STEADY_TIME))

    @property
    def is_known(self) -> bool:
        return self._simulated or self._offset.is_settled

    def now(self) -> float:
        """The memory's time; this node's own until the memory has answered."""
        if self._simulated or self.last_contact == -math.inf:
            return now_s(self._node)
        return steady_s() + self._offset.value_s

    def moment_of(self, stamp_s: float) -> float:
        """A recent stamp of this computer, in a form that does not change when its clock is set."""
        now = now_s(self._node)
        if self._simulated:
            return stamp_s or now
        return steady_s() - (max(0.0, now - stamp_s) if stamp_s else 0.0)

    def dating_of(self, moment: float) -> Dating:
        """All that `stamp_of` may need, however much later."""
        if self._simulated:
            return Dating(boot_id(), moment, moment, moment)
        memory_t = moment + self._offset.value_s if self.is_known else None
        return Dating(boot_id(), moment, memory_t, now_s(self._node) - (steady_s() - moment))

    def stamp_of(self, dating: Dating) -> float:
        """On the memory's clock. From before a reboot: as it was known then, or else by this computer's own clock."""
        if not self._simulated and dating.boot == boot_id():
            return dating.moment + self._offset.value_s
        return self.moment_of(dating.robot_t) + self._offset.value_s if dating.memory_t is None else dating.memory_t

    def figures(self) -> dict[str, object]:
        if self._simulated or not self.is_known:
            return {}
        ahead_s = now_s(self._node) - self.now()
        return {"clock ahead of the memory s": round(ahead_s, 3), "clock error s": round(self._offset.error_s, 3)}

    def _ask(self) -> None:
        unanswered = self._asked > self.last_contact
        wait_s = GIVE_UP_S if unanswered else ASK_EVERY_S if self.is_known else 0.0
        if steady_s() - self._asked < wait_s or not self._client.service_is_ready():
            return
        if unanswered:
            self._client.remove_pending_request(self._question)
        self._asked = steady_s()
        self._question = self._client.call_async(GetCalendar.Request())
        self._question.add_done_callback(partial(self._hear, self._asked))

    def _hear(self, asked: float, question: Any) -> None:
        self._offset.note(asked, seconds(question.result().now), steady_s())
        self.last_contact = max(self.last_contact, asked)


def memory_is_elsewhere(node: Node) -> bool:
    """Whether the memory's services are remapped out of the node's namespace, as they are in a fleet."""
    return node.resolve_service_name("emem/calendar") != node.resolve_service_name("emem/calendar", only_expand=True)
