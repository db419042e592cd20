"""What the planner needs of a robot. The planner node has one over ROS actions; simulators have theirs in process."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from emem_ros.geometry.pose import Vec3
from emem_ros.planning.job import Job
from emem_ros.planning.navigation.grid import Grid


class BasePose(NamedTuple):
    """The base in the map."""

    x: float
    y: float
    yaw: float = 0.0


@dataclass(frozen=True)
class RobotStatus:
    has_head: bool = True  # without one, the base turns to look
    can_manipulate: bool = True
    battery: float | None = None  # from 0 to 1, where it is known
    charging: bool = False
    tethered: bool = False  # on a charger that it must not drive away from
    unheard: str = ""  # a topic of the battery or the run-stop that exists, but has told nothing yet
    run_stopped: bool = False
    driven_by_another: bool = False  # another client's navigation goal is active
    floor_z: float = 0.0  # in the map, under the base


@dataclass(frozen=True)
class Manipulation:
    """A goal of `action/Manipulate.action`. The robot already stands within reach, facing it.

    The point is in the map as the robot's own localiser has it now, which may differ from the memory's.
    """

    action: Literal["pick", "place", "open", "close", "offer", "stow"]  # the last two with `stows_arm` only
    label: str = ""
    object: str = ""  # its name in the memory
    place: str = ""
    point: Vec3 | None = None  # the object's centre, the middle of the place, or of the container


class Robot(Protocol):
    """The camera is not here: its views reach the memory by themselves, and the planner waits for them there."""

    def now(self) -> float:
        """The clock that stamps the views. It may run fast, or jump."""

    def steady_s(self) -> float:
        """A clock for time-outs and budgets, which never jumps. Its zero means nothing."""

    def wait(self) -> None:
        """Lets a moment pass on both clocks. A robot in process moves on, and shows the memory what it sees."""

    def grid(self) -> Grid | None:
        """The map, the same object until it changes; None until there is one."""

    def pose(self) -> BasePose | None:
        """As measured; None while the robot does not know."""

    def status(self) -> RobotStatus: ...

    def navigate(self, goal: BasePose) -> Job: ...

    def plan_path(self, goal: BasePose) -> Job:
        """Asks the navigation for its `path` from here, and its `length_m`, without moving."""

    def spin(self, angle_rad: float) -> Job:
        """Turns on the spot; positive is left."""

    def point_head(self, pan_rad: float, tilt_rad: float) -> Job:
        """Positive is left and up. The job ends once the head is measured to have arrived."""

    def grip(self, closed: bool) -> Job:
        """Opening the gripper hands what it holds to the person in front of it."""

    def manipulate(self, manipulation: Manipulation) -> Job: ...
