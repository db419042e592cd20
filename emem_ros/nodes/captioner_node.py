"""The captioner node. It asks the memory for pictures that lack words, so nothing ever waits for it."""

from __future__ import annotations

import os
import threading
import time
from dataclasses import dataclass
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.common.errors import EmemError
from emem_ros.common.settings import Checked, setting
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.perception.captioner import Describer, caption_batch, load_captioner
from emem_ros.perception.models import share_the_cpu

NICENESS = 5  # where they share a CPU, the detector goes first


@dataclass(frozen=True)
class CaptionerSettings(Checked):
    model: str = setting("", "A vision-language model, by hub name or folder; empty for the default")
    device: str = setting("auto", "auto (CUDA where present), cpu, cuda or cuda:N")
    poll_period_s: float = setting(2.0, "How often an idle captioner asks the memory for work", 0.05, 3600.0)
    slow_after_s: float = setting(30.0, "A batch that takes longer is reported in the diagnostics", 0.01, 86400.0)


class CaptionerNode(Node):
    def __init__(self, captioner: Describer | None = None, **node_options: Any) -> None:
        super().__init__("emem_captioner", **node_options)
        self._settings = settings = declare(self, CaptionerSettings)
        self._captioner = captioner or load_captioner(
            settings.model, device=settings.device, notify=self.get_logger().warning
        )
        self._memory = RemoteMemory(self)
        self._captions = 0
        self._last_batch_s = 0.0
        self._busy_since: float | None = None
        self._stopping = threading.Event()
        self._diagnostics = Diagnostics(self, self._figures)
        self._worker = threading.Thread(target=self._work, name="captioner", daemon=True)
        self._worker.start()
        self.create_timer(1.0, self._check_speed, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.get_logger().info(f"Captioning with {self._captioner.name}")

    def stop(self) -> None:
        self._stopping.set()
        self._worker.join()

    def _work(self) -> None:
        while not self._stopping.is_set():
            if not self._caption_some():
                self._stopping.wait(self._settings.poll_period_s)

    def _caption_some(self) -> int:
        ready = self._memory.is_ready()
        self._diagnostics.problem("memory", None if ready else "waiting for the memory node")
        if not ready:
            return 0
        self._busy_since = started = time.monotonic()
        try:
            done = caption_batch(self._memory, self._captioner)
        except Exception as error:  # the memory node went away, or the GPU is out of memory: both may pass
            why = error if isinstance(error, EmemError) else repr(error)
            self._diagnostics.problem("work", f"captioning fails, and is tried again: {why}", error=True)
            return 0
        finally:
            self._busy_since = None
        self._diagnostics.problem("work", None)
        self._captions += done
        self._last_batch_s = time.monotonic() - started
        return done

    def _check_speed(self) -> None:
        taken_s = max(self._last_batch_s, time.monotonic() - (self._busy_since or time.monotonic()))
        slow = f"the captioner is slow, at {taken_s:.0f} s a batch; detection and memory carry on"
        self._diagnostics.problem("speed", slow if taken_s > self._settings.slow_after_s else None)

    def _figures(self) -> dict[str, object]:
        return {"model": self._captioner.name, "captions": self._captions}


def main() -> int:
    share_the_cpu()
    os.nice(NICENESS)
    return run_node(CaptionerNode)
