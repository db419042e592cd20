"""Feeds a memory node as fast as it takes views, and watches its markers as RViz would: for the speed benchmark."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from emem_ros import msg
from emem_ros.common.errors import EmemError
from emem_ros.model.view import View
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.srv import Deliver

TIMEOUT_S = 900.0  # on a busy computer, drawing 2,000 objects alone can take minutes


@contextmanager
def feeder_of_the_memory(check: Callable[[], None]) -> Iterator[Feeder]:
    """Begins once the node answers. `check` raises if it has died instead."""
    with background_node() as node:
        yield Feeder(node, check)


class Feeder(RemoteMemory):
    def __init__(self, node: Node, check: Callable[[], None]) -> None:
        super().__init__(node, TIMEOUT_S)
        self._deliveries, self._numbers = node.create_client(Deliver, "emem/deliver"), itertools.count(1)
        self._shown: dict[tuple[str, int], Marker] = {}
        self._converted: tuple[object, list[msg.Detection]] = None, []
        self.markers = self.unchanged_markers = 0
        while not self.is_ready():
            check()
            time.sleep(0.05)
        self.now()
        node.create_subscription(MarkerArray, "emem/markers", self._see, 100)

    def deliver(self, views: Sequence[View]) -> None:
        numbers, messages = [next(self._numbers) for _ in views], list(map(self._to_message, views))
        request = Deliver.Request(run="benchmark", numbers=numbers, views=messages)
        if not (reply := self._exchange(self._deliveries, request, repeatable=True)).success:
            raise EmemError(reply.message)

    def _to_message(self, view: View) -> msg.View:
        """Frames of one spot share their detections, which are converted once."""
        if view.detections is not self._converted[0]:
            self._converted = view.detections, view_to_message(view).detections
        message = view_to_message(replace(view, detections=()))
        message.detections = self._converted[1]
        return message

    def views_of(self, source: str) -> int:
        return sum(status.views for status in self.sources() if status.source == source)

    def _see(self, array: MarkerArray) -> None:
        for marker in array.markers:
            self.markers += 1
            if marker.action == Marker.DELETEALL:
                self._shown.clear()
            elif marker.action == Marker.DELETE:
                self._shown.pop((marker.ns, marker.id), None)
            else:
                self.unchanged_markers += self._shown.get((marker.ns, marker.id)) == marker
                self._shown[marker.ns, marker.id] = marker
