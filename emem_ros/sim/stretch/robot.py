"""Stretch in one process with its memory and its manipulation server, with no ROS and no real time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.manipulation.driver import Mode
from emem_ros.manipulation.stretch import StretchManipulation
from emem_ros.memory.memory import Memory
from emem_ros.perception.camera.frame import Frame
from emem_ros.planning.job import Job, Outcome
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.stretch.body import StretchBody, head_camera
from emem_ros.sim.stretch.world import PhysicalWorld


class SimulatedStretch(SimulatedRobot):
    """The planner's `Robot`, and the server's `Driver`."""

    body: StretchBody

    def __init__(self, world: PhysicalWorld, memory: Memory, start_t: float, localiser: Localiser, seed: int) -> None:
        body = StretchBody(world, localiser)
        super().__init__(world, memory.observe, start_t, intrinsics=head_camera(320), seed=seed, body=body)
        self.server = StretchManipulation(self, memory)
        self.manipulate = self.server.start
        self._noise = np.random.default_rng(seed)

    def move(self, joints: Mapping[str, float]) -> Job:
        return self.body.move(joints)

    def switch(self, mode: Mode) -> Job:
        self.body.mode = mode
        return Outcome(True)

    def joints(self) -> Mapping[str, float]:
        return self.body.joints()

    def base(self, frame: Literal["map", "odom"]) -> Pose:
        return (self.body.odom_in_map if frame == "map" else Pose()) @ self.body.measured_pose

    def frame(self, after: float) -> Frame | None:
        if self.now() <= after:
            return None
        shot = self._renderer.render(self.body.pose_camera_in_map, self._intrinsics)
        return Frame(self.now(), shot.depth_m(self._noise), shot.intrinsics, self.base("odom").inverse() @ shot.pose)

    def is_run_stopped(self) -> bool:
        return self.body.run_stopped
