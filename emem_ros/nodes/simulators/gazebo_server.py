"""The Gazebo process and its bridge to ROS, which the gazebo node starts and which end with it."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes

from emem_ros.common.errors import EmemError
from emem_ros.geometry.pose import Pose
from emem_ros.nodes.simulators.gazebo_topics import BRIDGED_TOPICS
from emem_ros.sim.gazebo_world import movable_poses, write_world
from emem_ros.sim.world import World

ENDS_WITH_US = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []  # even if this process is killed
MOVE_ATTEMPTS = 5


class GazeboServer:
    def __init__(self, world: World, namespace: str, image_width: int, real_time_factor: float) -> None:
        if not shutil.which("gz"):
            raise EmemError("Gazebo is not installed: sudo apt install ros-$ROS_DISTRO-ros-gz, or see docs/gazebo.md")
        self._world, self._shown_version, self._shown = world, world.version, movable_poses(world)
        self._moving: tuple[subprocess.Popen[bytes], int, dict[str, Pose]] | None = None
        self._failed_moves = 0
        self._folder = tempfile.TemporaryDirectory(prefix="emem_gazebo_")
        sdf = write_world(world, Path(self._folder.name), image_width, real_time_factor)
        self._processes = {
            "Gazebo": _start(["gz", "sim", "-s", "-r", "--headless-rendering", str(sdf)]),
            "Gazebo's bridge": _start([*bridge_command(), "--ros-args", "-r", f"__ns:={namespace}"]),
        }

    @property
    def shows_the_world(self) -> bool:
        return self._shown_version == self._world.version

    def poll(self) -> None:
        """Moves Gazebo's models to where the world has them. It never blocks: the wheels may be turning."""
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise EmemError(f"{name} ended with status {process.returncode}")
        if self._moving is None and not self.shows_the_world:
            poses = movable_poses(self._world)
            moved = {name: pose for name, pose in poses.items() if pose != self._shown[name]}
            self._moving = _start(_move_command(moved), subprocess.PIPE), self._world.version, poses
        elif self._moving is not None and self._moving[0].poll() is not None:
            (process, version, poses), self._moving = self._moving, None
            if b"data: true" in process.communicate()[0]:
                self._shown_version, self._shown, self._failed_moves = version, poses, 0
            elif (failures := self._failed_moves + 1) < MOVE_ATTEMPTS:
                self._failed_moves = failures
            else:
                raise EmemError("Gazebo does not answer requests to move its models")

    def close(self) -> None:
        processes = [*self._processes.values(), *(self._moving[:1] if self._moving else ())]
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.wait(5.0)
            except subprocess.TimeoutExpired:
                process.kill()
        self._folder.cleanup()


def bridge_command() -> list[str]:
    """`ros_gz` where it is installed, and otherwise our own, in the Python that has Gazebo's bindings.

    `gz-python` comes with the Gazebo that `./run` installs. A `ros_gz` beside that is built for another, as on Humble.
    """
    gz_python = shutil.which("gz-python")
    if gz_python is None and "ros_gz_bridge" in get_packages_with_prefixes():
        program = Path(get_package_prefix("ros_gz_bridge"), "lib", "ros_gz_bridge", "parameter_bridge")
        return [str(program), *(bridged.argument for bridged in BRIDGED_TOPICS)]
    return [gz_python or sys.executable, "-m", "emem_ros.nodes.simulators.gazebo_bridge"]


def _start(command: Sequence[str], stdout: int | None = None) -> subprocess.Popen[bytes]:
    return subprocess.Popen([*ENDS_WITH_US, *command], stdin=subprocess.DEVNULL, stdout=stdout)


def _move_command(poses: Mapping[str, Pose]) -> list[str]:
    template = 'pose {{name: "{}" position {{x: {} y: {} z: {}}} orientation {{x: {} y: {} z: {} w: {}}}}}'
    request = " ".join(template.format(name, *pose.position, *pose.orientation) for name, pose in poses.items())
    types = ["--reqtype", "gz.msgs.Pose_V", "--reptype", "gz.msgs.Boolean", "--timeout", "10000"]
    return ["gz", "service", "-s", "/world/home/set_pose_vector", *types, "--req", request or "pose: []"]
