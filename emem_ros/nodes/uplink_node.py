"""The uplink node: a robot's views in, and on to a fleet's memory, on that memory's clock and until it has them."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message

from emem_ros import msg
from emem_ros.common.durations import spoken
from emem_ros.common.errors import InputError, StoreError
from emem_ros.common.settings import Checked, setting
from emem_ros.memory.storage.view_queue import ViewQueue
from emem_ros.model.view import View
from emem_ros.nodes.memory.clock import MemoryClock, memory_is_elsewhere, steady_s
from emem_ros.nodes.memory.outbox import Outbox
from emem_ros.nodes.memory.view_input import InputSettings, ViewInput
from emem_ros.nodes.ros.conversions import to_stamp
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.srv import Deliver

TICK_S = 0.25  # this and the next two are on the wall's clock
SEND_AGAIN_S = 3.0
CUT_OFF_AFTER_S = 8.0
MOST_REPEATS = 8  # whose replies still count: on a slow link the first may only be late
MOST_VIEWS, MOST_BYTES = 20, 300_000  # in a request: the memory answers nobody else while it takes them


@dataclass(frozen=True)
class UplinkSettings(Checked):
    outbox_mb: float = setting(200.0, "Disk space for views that the memory does not have yet", 1.0, 100_000.0)
    outbox_file: str = setting("", "Where they are kept; empty for a file under $ROS_HOME/emem/outbox")


class UplinkNode(Node):
    """One request is under way at a time, so views arrive in their order."""

    def __init__(self) -> None:
        super().__init__("emem_uplink")
        settings = declare(self, UplinkSettings)
        self._input_settings = declare(self, InputSettings)
        if not memory_is_elsewhere(self):
            raise InputError("a memory in the uplink's own namespace would get each view twice: set memory_namespace")
        self._robot = self.get_namespace().strip("/")
        self._requests: list[Any] = []  # the one under way, and its repeats
        self._sent, self._started = -math.inf, steady_s()
        self._diagnostics = Diagnostics(self, self._figures)
        self._outbox = Outbox(self._open_queue(settings.outbox_file), 1e6 * settings.outbox_mb)
        self._memory_clock = MemoryClock(self)
        self._client = self.create_client(Deliver, "emem/deliver")
        self._input = ViewInput(self, self._input_settings, self._moment_of, self._keep, self._diagnostics)
        self.create_timer(TICK_S, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"Sending this robot's views to {self._service}")

    def destroy_node(self) -> None:
        self._outbox.queue.close()
        super().destroy_node()

    def _open_queue(self, file: str) -> ViewQueue:
        """A robot whose disk fails it still sends what it sees."""
        clock = "sim" if self.get_parameter("use_sim_time").value else "wall"
        folder = Path(os.environ.get("ROS_HOME") or "~/.ros", "emem", "outbox")
        try:
            return ViewQueue(Path(file or folder / f"{self._robot.replace('/', '-')}-{clock}.db").expanduser())
        except StoreError as error:
            self._diagnostics.problem("outbox", f"{error}. Views are kept in RAM, and a restart loses them")
            return ViewQueue(None)

    @property
    def _service(self) -> str:
        return self.resolve_service_name(self._client.srv_name)

    def _moment_of(self, stamp_s: float, clock_s: float, max_lead_s: float) -> float:
        if stamp_s - clock_s > max_lead_s:
            raise InputError(f"it is stamped {spoken(stamp_s - clock_s)} ahead of the robot's own clock")
        return self._memory_clock.moment_of(stamp_s)

    def _keep(self, view: View) -> None:
        """Two robots of one make name their cameras alike, and the memory has to tell them apart."""
        named = not self._robot or f"{view.source}/".startswith(f"{self._robot}/")
        source = view.source if named else f"{self._robot}/{view.source}".rstrip("/")
        message = view_to_message(replace(view, t=0.0, source=source), self._input_settings.map_frame)
        is_frame, lost = view.camera is not None or view.votes, self._outbox.lost
        self._outbox.add(source, is_frame, self._memory_clock.dating_of(view.t), serialize_message(message))
        for _ in range(self._outbox.lost - lost):
            self._diagnostics.drop("views", "the outbox is full, so the oldest go. A larger outbox_mb lasts longer")
        self._send()

    def _tick(self) -> None:
        self._input.pass_on()
        self._send()
        silent_s = steady_s() - max(self._started, self._memory_clock.last_contact)
        cut_off = f"no memory node answers at {self._service}: views are kept until one does"
        self._diagnostics.problem("link", cut_off if silent_s > CUT_OFF_AFTER_S else None)

    def _send(self) -> None:
        # A repeat waits for a sign of life, or copies would pile up in DDS while the link is down.
        is_due = not self._requests or self._memory_clock.last_contact > self._sent + SEND_AGAIN_S
        if not (self._outbox and is_due and self._memory_clock.is_known and self._client.service_is_ready()):
            return
        request = Deliver.Request(robot=self._robot, run=self._outbox.queue.run)
        numbers = self._outbox.oldest(MOST_VIEWS, MOST_BYTES)
        for number in numbers:
            try:
                dating, data = self._outbox.queue.get(number)
                message = deserialize_message(data, msg.View)
                message.header.stamp = to_stamp(self._memory_clock.stamp_of(dating))
                request.views.append(message)
                request.numbers.append(number)
            except Exception as error:  # such as a time that no stamp can hold; it must not block the views behind it
                self._diagnostics.drop("views", error)
        self._sent = steady_s()
        self._keep_waiting_for(MOST_REPEATS)
        self._requests.append(self._client.call_async(request))
        self._requests[-1].add_done_callback(partial(self._hear, numbers[-1]))

    def _hear(self, last_number: int, answered: Any) -> None:
        reply = answered.result()
        self._diagnostics.problem("store", None if reply.success else f"the memory takes no views: {reply.message}")
        if reply.success and answered in self._requests:
            self._outbox.acknowledge(last_number)
            self._keep_waiting_for(0)
            self._send()

    def _keep_waiting_for(self, most: int) -> None:
        while len(self._requests) > most:
            self._client.remove_pending_request(self._requests.pop(0))

    def _figures(self) -> dict[str, object]:
        outbox = self._outbox
        return {
            "views delivered": outbox.delivered,
            "views waiting": len(outbox),
            "views thinned out": outbox.thinned,
            "outbox MB": round(outbox.size / 1e6, 1),
            **self._memory_clock.figures(),
        }


def main() -> int:
    return run_node(UplinkNode)
