"""The perception node: colour, depth, CameraInfo and TF in, one View per processed frame out."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.common.errors import EmemError
from emem_ros.common.settings import Checked, setting
from emem_ros.io.camera_file import with_other_cameras
from emem_ros.io.yaml_file import read_yaml
from emem_ros.model.validity import Validity
from emem_ros.msg import View
from emem_ros.nodes.camera.input import NEEDED, SILENT_AFTER_S, subscribe_to_cameras
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.newest import Newest
from emem_ros.perception.camera.stream import CameraStream
from emem_ros.perception.detectors.detector import Detector
from emem_ros.perception.harvest import Harvest
from emem_ros.perception.models import share_the_cpu
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import CameraSettings, PerceptionSettings

VIEWS_KEPT = 100  # for a subscriber that is slow to acknowledge them


@dataclass(frozen=True)
class NodeSettings(Checked):
    validity_file: str = setting("", "The memory's file of that name, for the classes in its `catalog:` section")


class PerceptionNode(Node):
    """The executor only gathers messages. A worker decodes each camera's newest frame and runs the models on it."""

    def __init__(self, detector: Detector | None = None, **node_options: Any) -> None:
        super().__init__("emem_perception", **node_options)
        self._camera = declare(self, CameraSettings)
        cameras = with_other_cameras(self._camera)
        path = declare(self, NodeSettings).validity_file
        catalog = Validity.from_mapping(read_yaml(Path(path).expanduser()) if path else None, path).catalog
        self._perception = Perception(declare(self, PerceptionSettings), detector, self.get_logger().warning, catalog)
        self._perception.load()

        self._frames: Newest[tuple[CameraStream, Capture]] = Newest()
        self._harvest = Harvest()
        self._idle_since = -math.inf
        self._last_view = (0, 0.0)  # its detections, and the seconds that it took
        self._diagnostics = Diagnostics(self, self._figures)
        self._publisher = self.create_publisher(View, "emem/views", VIEWS_KEPT)
        self._inputs = subscribe_to_cameras(self, cameras, self._keep, self._diagnostics.drop)
        self.create_timer(1.0, self._check_cameras, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._worker = threading.Thread(target=self._work, name="perception", daemon=True)
        self._worker.start()
        watched = ", ".join(each.topic("color") for each in self._inputs)
        self.get_logger().info(f"Watching {watched} with {self._figures()['detector']}")

    def stop(self) -> None:
        self._frames.close()
        self._worker.join()

    def destroy_node(self) -> None:
        if hasattr(self, "_worker"):
            self.stop()
        super().destroy_node()

    def _keep(self, stream: CameraStream, capture: Capture) -> None:
        self._frames.put(stream, (stream, capture))

    def _work(self) -> None:
        for stream, capture in self._frames:
            started, self._idle_since = time.monotonic(), math.inf
            distrusted = self._perception.faults.counts.copy()
            try:
                view = self._perception.view(stream.decode(capture))
                self._publisher.publish(view_to_message(view, self._camera.map_frame))
            except Exception as error:  # a bad frame, or a GPU that is out of memory: the next frame may do
                self._diagnostics.drop("frames", error if isinstance(error, EmemError) else repr(error))
            else:
                self._harvest.add(view)
                for _, fault in self._perception.faults.counts - distrusted:
                    self._diagnostics.drop("frames", fault.value)
                self._last_view = len(view.detections), time.monotonic() - started
            self._idle_since = time.monotonic()

    def _check_cameras(self) -> None:
        idle = time.monotonic() - self._idle_since > SILENT_AFTER_S  # a simulator's camera waits for each view
        awaited = idle or len(self._inputs) > 1  # one camera may keep the worker busy while another is dead
        for number, camera in enumerate(self._inputs):
            silences = {role: camera.silence(role) if awaited else None for role in NEEDED}
            for subject, text in (silences | camera.stream.warnings).items():
                self._diagnostics.problem(f"{subject} of camera {number}", text)

    def _figures(self) -> dict[str, object]:
        detector = self._perception.detector
        return {
            "detector": getattr(detector, "name", type(detector).__name__),
            "device": getattr(detector, "device", "cpu"),
            "views": self._harvest.views,
            "frames skipped": self._frames.skipped,
            "frames not trusted": self._perception.faults.total,
            "unpaired images": sum(each.stream.unpaired for each in self._inputs),
            "detections with no position": self._harvest.unplaced,
            "detections in the last view": self._last_view[0],
            "seconds for the last view": round(self._last_view[1], 3),
        }


def main() -> int:
    share_the_cpu()
    return run_node(PerceptionNode)
