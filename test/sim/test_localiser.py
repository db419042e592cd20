import math

import pytest

from emem_ros.geometry.pose import wrap_angle
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.localiser import Localiser
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.world import World

GOALS = BasePose(1.5, 4.4, 1.6), BasePose(4.5, 4.2, 0.0), BasePose(3.0, 1.7, 3.1)


def finish(robot, job):
    robot.step(100.0)
    return job.poll()


def error(robot):
    (x, y, yaw), truth = robot.estimated_pose, robot.pose
    return x - truth.x, y - truth.y, wrap_angle(yaw - truth.yaw)


@pytest.mark.parametrize("scale", [0.5, 1.0])
def test_each_drive_ends_where_the_robot_believes_the_goal_to_be_with_a_new_error_that_then_stays(scale):
    robot = Manipulator(World(), Localiser(scale, seed=1))
    for goal in GOALS * 3:
        before = error(robot)
        assert finish(robot, robot.navigate(goal)).succeeded
        assert robot.estimated_pose == pytest.approx(goal)
        x, y, yaw = after = error(robot)
        assert 0.05 <= math.hypot(x, y) / scale <= 0.15 and 2 <= abs(math.degrees(yaw)) / scale <= 5
        assert after != pytest.approx(before, abs=1e-3)
        finish(robot, robot.spin(1.0))
        assert error(robot) == pytest.approx(after)


def test_the_arm_goes_where_the_wrong_frame_puts_a_point():
    robot = Manipulator(world := World(), Localiser(4.0, seed=1))
    robot.pose, orange = BasePose(1.4, 4.6, 1.6), world.position_of("orange")
    believed = tuple(robot.odom_in_map.apply(orange))
    assert math.dist(believed, orange) > 0.25
    assert finish(robot, robot.manipulate(Manipulation("pick", "orange", point=orange))).reason == "not there"
    assert finish(robot, robot.manipulate(Manipulation("pick", "orange", point=believed))).succeeded


def test_a_frame_has_the_wrong_pose_and_states_amcl_s_spread():
    robot = SimulatedRobot(World(), print, 0.0, color=False, localization_error=1.0)
    camera = robot.view().camera
    assert camera.pose.position[:2] == pytest.approx(robot.pose()[:2])
    assert math.dist(robot.pose()[:2], robot.body.pose[:2]) >= 0.05
    assert (camera.pose_sigma_m, camera.pose_sigma_rad) == (0.22, 0.23)
