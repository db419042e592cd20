"""The built-in home as a robot would appear on the graph: camera, TF, map, clock, states and actions."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from functools import partial

from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from emem_ros.action import Manipulate
from emem_ros.common.durations import HOUR
from emem_ros.common.errors import unknown
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.pose import Pose
from emem_ros.nodes.ros.conversions import from_point, to_header, to_pose, to_stamp, to_transform
from emem_ros.nodes.ros.maps import grid_to_message
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import LATCHED, run_node
from emem_ros.nodes.simulators.robot_servers import HEAD_JOINTS, MAP_FRAME, RobotServers
from emem_ros.nodes.simulators.sim_camera import CAMERA_FRAME, CameraSettings, PacedCamera, SimCamera
from emem_ros.nodes.simulators.sim_script import ScriptServer
from emem_ros.planning.job import Job, Outcome
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.ground_truth import GroundTruthDetector
from emem_ros.sim.localiser import DEFAULT_ERROR, Localiser
from emem_ros.sim.manipulator import Manipulator, camera_in_base
from emem_ros.sim.people import ROUTINE, People
from emem_ros.sim.world import World

GRIPPER_JOINT = "gripper_finger"
TICK_S = 0.04  # this and the next two are on the wall's clock
RESTING_PERIOD_S = 0.15  # between reports of clock and pose while nothing moves
LONGEST_TICK_S = 0.15  # a stalled machine does not make the robot leap
_STATED_AGAIN_AFTER = 0.2  # metres or radians


@dataclass(frozen=True)
class SimSettings(Checked):
    clock_rate: float = setting(1.0, "Simulated seconds in one of the wall's, at rest", 0.1, 1000.0)
    moving_clock_rate: float = setting(1.0, "The same while the base or head moves, if that is faster", 0.1, 100.0)
    start_hour: float = setting(9.0, "The time of day at the start; /clock counts from that day's midnight", 0.0, 24.0)
    routine: bool = setting(True, "People follow their daily routine; false leaves them to sim/script")
    detector: str = setting(
        "none",
        "ground_truth runs the perception node in this process, on true boxes with noise instead of a model",
        choices=("none", "ground_truth"),
    )
    localization_error: float = setting(
        DEFAULT_ERROR,
        "Scales the localiser's error: 1 is 5 to 15 cm and 2 to 5 degrees, as AMCL's; 0 is exact",
        0.0,
        2.0,
    )
    seed: int = setting(0, "Of the routine, and of all noise", 0)
    camera: CameraSettings = CameraSettings()  # noqa: RUF009


class SimNode(Node):
    def __init__(self) -> None:
        super().__init__("emem_sim")
        self._settings = settings = declare(self, SimSettings)
        self._t = settings.start_hour * HOUR + 1.0  # a ROS time of 0 means that there is no clock yet
        self._robot = robot = self._make_robot(Localiser(settings.localization_error, settings.seed))
        self._world = world = robot.world
        self._people = People(world, self._t, ROUTINE if settings.routine else (), settings.seed)
        self._ground_truth = None
        if settings.detector == "ground_truth":
            self._ground_truth = GroundTruthDetector(world.home, seed=settings.seed)
            self.get_logger().info("Using the ground-truth detector: true boxes with noise, and no model")
        self._camera = self._make_camera()
        self._perception: Node | None = None

        self._clock_publisher = self.create_publisher(ClockMessage, "/clock", 1)
        self._tf = self.create_publisher(TFMessage, "tf", 100)
        self._run_stop = self.create_publisher(Bool, "is_runstopped", LATCHED)
        self.create_publisher(OccupancyGrid, "map", LATCHED).publish(
            grid_to_message(world.home.grid, self._t, MAP_FRAME)
        )
        self._estimates = self.create_publisher(PoseWithCovarianceStamped, "amcl_pose", LATCHED)
        self._stated: BasePose | None = None

        self._servers = RobotServers(self, robot, lambda: self._t)
        self._serve_the_body()
        switches = {"press": partial(self._set_run_stop, True), "release": partial(self._set_run_stop, False)}
        ScriptServer(self, world, lambda: self._t, self._skip, switches)

        wall = Clock(clock_type=ClockType.STEADY_TIME)  # this node makes the simulated one
        self._ticked = self._reported = time.monotonic()
        self.create_timer(TICK_S, self._tick, clock=wall)
        self.create_timer(1.0, self._report_switches, clock=wall)

    def destroy_node(self) -> None:
        if self._perception is not None:
            self._perception.destroy_node()
        super().destroy_node()

    def _make_robot(self, localiser: Localiser) -> Manipulator:
        return Manipulator(World(), localiser)

    def _serve_the_body(self) -> None:
        robot, servers = self._robot, self._servers
        self._joints = self.create_publisher(JointState, "joint_states", 5)
        self._battery = self.create_publisher(BatteryState, "battery_state", 1)
        servers.serve_joints("head_controller", HEAD_JOINTS, lambda: (robot.pan_rad, robot.tilt_rad), robot.point_head)
        servers.serve_joints("gripper_controller", [GRIPPER_JOINT], lambda: [robot.finger_m], self._grip)
        servers.serve(Manipulate, "emem/manipulate", self._manipulate, _manipulation_result, _doing)

    def _make_camera(self) -> PacedCamera:
        return SimCamera(self, self._robot, self._settings.camera, self._ground_truth, self._settings.seed)

    def _elapsed_s(self) -> float:
        """The simulated time since the last call."""
        now, settings = time.monotonic(), self._settings
        wall_s, self._ticked = min(now - self._ticked, LONGEST_TICK_S), now
        if self._robot.camera_moving:
            return wall_s * max(settings.clock_rate, settings.moving_clock_rate)
        return 0.0 if self._camera.holds_the_clock() else wall_s * settings.clock_rate

    def _tick(self) -> None:
        self._host_perception()
        moving, dt_s = self._robot.camera_moving, self._elapsed_s()
        self._robot.step(dt_s)
        self._advance(dt_s)
        frame_due = self._camera.is_due(self._t, moving)
        if moving or frame_due or time.monotonic() - self._reported >= RESTING_PERIOD_S:
            self._report_pose()
        self._servers.poll()
        if frame_due:
            self._camera.publish(self._t)

    def _advance(self, dt_s: float) -> None:
        self._t += dt_s
        for chore in self._people.live_until(self._t, self._robot.pose_camera_in_map):
            self.get_logger().info(f"A person's chore: {chore.action} {chore.object} {chore.place}".strip())

    def _report_pose(self) -> None:
        self._reported = time.monotonic()
        self._clock_publisher.publish(ClockMessage(clock=to_stamp(self._t)))
        self._state_the_estimate()
        correction = to_transform(self._robot.odom_in_map, self._t, MAP_FRAME, "odom")
        self._tf.publish(TFMessage(transforms=[*self._report_the_body(), correction]))

    def _report_the_body(self) -> list[TransformStamped]:
        """Publishes its joints, and returns its transforms."""
        robot, t = self._robot, self._t
        names, positions = [*HEAD_JOINTS, GRIPPER_JOINT], [robot.pan_rad, robot.tilt_rad, robot.finger_m]
        self._joints.publish(JointState(header=to_header(t, ""), name=names, position=positions))
        base = to_transform(Pose.planar(*robot.pose), t, "odom", "base_link")
        return [base, to_transform(camera_in_base(robot.pan_rad, robot.tilt_rad), t, "base_link", CAMERA_FRAME)]

    def _state_the_estimate(self) -> None:
        """As AMCL does: latched, and anew only once the base has moved."""
        pose, localiser = self._robot.estimated_pose, self._robot.localiser
        if self._stated is None or math.dist(pose, self._stated) > _STATED_AGAIN_AFTER:
            self._stated, message = pose, PoseWithCovarianceStamped(header=to_header(self._t, MAP_FRAME))
            message.pose.pose = to_pose(Pose.planar(*pose))
            message.pose.covariance[[0, 7, 35]] = localiser.sigma_m**2, localiser.sigma_m**2, localiser.sigma_rad**2
            self._estimates.publish(message)

    def _report_switches(self) -> None:
        self._report_the_battery()
        self._run_stop.publish(Bool(data=self._robot.run_stopped))

    def _report_the_battery(self) -> None:
        battery = BatteryState(header=to_header(self._t, ""), percentage=self._robot.battery, present=True)
        battery.power_supply_status = BatteryState.POWER_SUPPLY_STATUS_DISCHARGING
        self._battery.publish(battery)

    def _host_perception(self) -> None:
        """The ground-truth detector needs the renderer, so the real perception node joins this node's executor."""
        if self._ground_truth is not None and self._perception is None:
            from emem_ros.nodes.perception_node import PerceptionNode

            self._perception = PerceptionNode(self._ground_truth)
            self.executor.add_node(self._perception)

    def _grip(self, finger_m: float) -> Job:
        return self._robot.grip(closed=finger_m <= 0)

    def _manipulate(self, goal: Manipulate.Goal) -> Job:
        point = from_point(goal.point.point) if goal.has_point else None
        if point and goal.point.header.frame_id not in ("", MAP_FRAME):
            raise unknown("frame", goal.point.header.frame_id, [MAP_FRAME])
        return self._robot.manipulate(Manipulation(goal.action, goal.label, goal.object, goal.place, point))

    def _skip(self, duration_s: float) -> None:
        self._advance(duration_s)
        self._report_pose()

    def _set_run_stop(self, pressed: bool) -> None:
        self._robot.run_stopped = pressed
        self._report_switches()


def _manipulation_result(result: Manipulate.Result, outcome: Outcome) -> None:
    result.succeeded, result.reason = outcome.succeeded, outcome.reason


def _doing(goal: Manipulate.Goal, _began_t: float) -> Manipulate.Feedback:
    return Manipulate.Feedback(doing=f"{goal.action} {goal.label or goal.place}")


def main() -> int:
    return run_node(SimNode)
