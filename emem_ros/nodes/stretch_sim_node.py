"""The built-in home with Stretch in it, by MuJoCo. On the graph it is `stretch_driver`, its camera, AMCL and Nav2."""

from __future__ import annotations

from geometry_msgs.msg import TransformStamped

from emem_ros.nodes.ros.running import run_node
from emem_ros.nodes.sim_node import SimNode
from emem_ros.nodes.simulators.sim_camera import PacedCamera, SimCamera
from emem_ros.nodes.simulators.stretch_driver import StretchDriver
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.stretch.body import StretchBody, head_camera
from emem_ros.sim.stretch.model import CAMERA
from emem_ros.sim.stretch.world import PhysicalWorld


class StretchSimNode(SimNode):
    _robot: StretchBody

    def _make_robot(self, localiser: Localiser) -> StretchBody:
        return StretchBody(PhysicalWorld(), localiser)

    def _make_camera(self) -> PacedCamera:
        settings = self._settings
        mounted = head_camera(settings.camera.width), CAMERA, "camera/aligned_depth_to_color/image_raw"
        return SimCamera(self, self._robot, settings.camera, self._ground_truth, settings.seed, mounted)

    def _serve_the_body(self) -> None:
        self._driver = StretchDriver(self, self._robot, self._servers)

    def _report_the_body(self) -> list[TransformStamped]:
        return self._driver.report(self._t)

    def _report_the_battery(self) -> None:
        self._driver.report_switches(self._t)


def main() -> int:
    return run_node(StretchSimNode)
