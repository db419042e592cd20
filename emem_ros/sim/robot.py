"""The simulated robot in one process with its memory: the planner's `Robot`, with no ROS and no real time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.model.view import View
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.detector import Detector
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import PerceptionSettings
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose, Manipulation, RobotStatus
from emem_ros.sim.ground_truth import GroundTruthDetector
from emem_ros.sim.localiser import DEFAULT_ERROR, Localiser
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.people import People
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World

MOMENT_S = 0.5


class SimulatedRobot:
    """Each `wait` is half a second, and gives `observe` (a memory's) one view if the robot stands still.

    The detector is the ground-truth one unless another is given. Without `color`, frames cost half as much, and
    detections have no colour or appearance. `localization_error` scales the error of its `Localiser`; 0 is exact.
    """

    def __init__(
        self,
        world: World,
        observe: Callable[[View], object],
        start_t: float,
        *,
        detector: Detector | None = None,
        intrinsics: Intrinsics | None = None,
        color: bool = True,
        people: People | None = None,
        settings: PerceptionSettings | None = None,
        seed: int = 0,
        localization_error: float = DEFAULT_ERROR,
        body: Manipulator | None = None,
    ) -> None:
        self.world, self.people = world, people
        self.body = body = body or Manipulator(world, Localiser(localization_error, seed))
        self.navigate, self.spin, self.point_head = body.navigate, body.spin, body.point_head
        self.grip = body.grip
        self.manipulate: Callable[[Manipulation], Job] = body.manipulate
        self.frames = 0
        self._observe, self._t, self._steady_s = observe, start_t, 0.0
        self._detector = detector or GroundTruthDetector(world.home, seed=seed)
        self._color = color or not isinstance(self._detector, GroundTruthDetector)
        self._intrinsics = intrinsics or camera_intrinsics(240, 180)
        self._perception = Perception(settings, self._detector)
        self._renderer, self._rng = Renderer(world), np.random.default_rng(seed)

    def now(self) -> float:
        return self._t

    def steady_s(self) -> float:
        return self._steady_s

    def wait(self) -> None:
        still = not self.body.moving
        self.body.step(MOMENT_S)
        self._steady_s += MOMENT_S
        self.skip(MOMENT_S)
        if still:
            self._observe(self.view())

    def skip(self, duration_s: float) -> None:
        """Lets time pass with the camera off."""
        self._t += duration_s
        if self.people:
            self.people.live_until(self._t, self.body.pose_camera_in_map)

    def view(self) -> View:
        """What the camera sees now, through the real perception."""
        self.frames += 1
        shot = self._renderer.render(self.body.pose_camera_in_map, self._intrinsics)
        color = shot.color if self._color else None
        odom, localiser = self.body.odom_in_map, self.body.localiser
        frame = Frame(self._t, shot.depth_m(self._rng), shot.intrinsics, odom @ shot.pose, color, source="camera")
        frame = replace(frame, pose_sigma_m=localiser.sigma_m, pose_sigma_rad=localiser.sigma_rad, odom=odom)
        if isinstance(self._detector, GroundTruthDetector):
            view = self._perception.view(frame, self._detector.boxes(shot))
            return replace(view, labels=self._detector.labels) if view.labels is None else view
        return self._perception.view(frame)

    def grid(self) -> Grid:
        return self.world.home.grid

    def pose(self) -> BasePose:
        return self.body.estimated_pose

    def status(self) -> RobotStatus:
        return RobotStatus(battery=self.body.battery, run_stopped=self.body.run_stopped)

    def plan_path(self, goal: BasePose) -> Job:
        path = self.body.path_to(goal)
        if path is None:
            return Outcome(False, "there is no way there")
        return Outcome(True, length_m=float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum()))
