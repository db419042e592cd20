"""The shipped profiles, read by ROS itself, against publishers and servers that behave as each robot's driver does."""

import math

import pytest
import yaml
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.node import Node
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Float32, String

from emem_ros.common.errors import InputError
from emem_ros.common.resources import resource
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.planner.ros_robot import RobotSettings, RosRobot
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.job import Outcome
from emem_ros.planning.settings import Settings
from support.fickle_robot import FickleServer, on_its_thread
from support.waiting import wait_until


def read_profile(node, name):
    """The robot's settings, and the names of all the planner's."""
    arguments = ["--ros-args", "--params-file", str(resource(f"config/robots/{name}.yaml"))]
    reader = Node("emem_planner", context=node.context, cli_args=arguments, start_parameter_services=False)
    try:
        declare(reader, Settings)
        return declare(reader, RobotSettings), set(reader.get_parameters_by_prefix(""))
    finally:
        reader.destroy_node()


def robot_of(node, settings):
    return on_its_thread(node, lambda: RosRobot(node, settings, Diagnostics(node)))


def publish_until(publisher, message, condition):
    wait_until(lambda: publisher.publish(message) or condition(), f"{publisher.topic_name} to be heard")


@pytest.mark.parametrize("name", ["stretch", "tiago", "turtlebot4", "gazebo", "isaac"])
def test_a_profile_names_only_real_parameters_and_does_not_turn_rescans_on(ros_node, name):
    path = resource(f"config/robots/{name}.yaml")
    given = yaml.safe_load(path.read_text())["/**"]["ros__parameters"]
    assert set(given) <= read_profile(ros_node, name)[1]
    planner = next(spec for spec in describe(Options(robot=name)) if spec.executable == "planner_node")
    (values,) = planner.parameters
    assert given.items() <= values.items()
    assert not values["rescan"]


def test_stretch_gives_volts_a_plug_and_one_action_for_head_and_gripper(ros_node):
    robot = robot_of(ros_node, read_profile(ros_node, "stretch")[0])
    battery = ros_node.create_publisher(BatteryState, "battery", 1)
    just_booted = BatteryState(voltage=10.96, current=3.0, percentage=math.nan)
    publish_until(battery, just_booted, lambda: robot.status().battery and not robot.status().unheard)
    assert (robot.status().battery, robot.status().charging) == (pytest.approx(0.2, abs=0.01), False)
    publish_until(battery, BatteryState(voltage=13.6, present=True), lambda: robot.status().tethered)

    action = "/stretch_controller/follow_joint_trajectory"
    server = FickleServer(ros_node, FollowJointTrajectory, action, lambda _: Outcome(True))
    server.mode = "hang"
    on_its_thread(ros_node, server.come)
    job, rounds = robot.point_head(-2.0, -0.5), []
    wait_until(lambda: job.poll() or server.running, "the head's goal")
    ros_node.create_timer(0.5, lambda: rounds.append(server.poll()))
    wait_until(lambda: len(rounds) >= 3, "the search for stray goals")
    assert job.poll() is None
    assert list(server.goals[0].trajectory.joint_names) == ["joint_head_pan", "joint_head_tilt"]
    server.mode = "work"
    assert wait_until(robot.grip(closed=False).poll).succeeded
    assert list(server.goals[1].trajectory.joint_names) == ["gripper_aperture"]


def test_tiago_gives_percent_and_a_latched_run_stop(ros_node):
    ros_node.create_publisher(Bool, "power/is_emergency", LATCHED).publish(Bool(data=True))
    charging = ros_node.create_publisher(Bool, "power/is_charging", 1)
    robot = robot_of(ros_node, read_profile(ros_node, "tiago")[0])
    wait_until(lambda: robot.status().run_stopped and robot.status().unheard == "power/is_charging")
    publish_until(charging, Bool(data=True), lambda: robot.status().charging)
    level = ros_node.create_publisher(Float32, "power/battery_level", 1)
    publish_until(level, Float32(data=1.0), lambda: robot.status().battery)
    assert robot.status().battery == pytest.approx(0.01)


def test_turtlebot4_has_no_head_and_no_arm_and_its_docking_counts_as_a_drive(ros_node):
    settings = read_profile(ros_node, "turtlebot4")[0]
    robot = robot_of(ros_node, settings)
    assert not (robot.status().has_head or robot.status().can_manipulate)
    server = FickleServer(ros_node, FollowJointTrajectory, "dock", None)  # goal statuses are alike for every action
    server.mode = "hang"
    on_its_thread(ros_node, server.come)
    client = on_its_thread(ros_node, lambda: ActionClient(ros_node, FollowJointTrajectory, "dock"))
    assert client.wait_for_server(60)
    on_its_thread(ros_node, lambda: client.send_goal_async(FollowJointTrajectory.Goal()))
    wait_until(lambda: robot.status().driven_by_another)


def test_a_topic_that_cannot_be_read_keeps_rescans_off_and_a_bad_name_is_refused(ros_node):
    robot = robot_of(ros_node, RobotSettings())
    wrong = ros_node.create_publisher(String, "is_runstopped", 1)
    publish_until(wrong, String(data="no"), lambda: robot.status().unheard == "is_runstopped")
    with pytest.raises(InputError, match="not a topic"):
        RosRobot(ros_node, RobotSettings(battery_topic="my battery"), Diagnostics(ros_node))
    with pytest.raises(InputError, match="from empty up to full"):
        RosRobot(ros_node, RobotSettings(battery_range=(1.0, 1.0)), Diagnostics(ros_node))
