"""Stretch's manipulation server on the robot's model in MuJoCo, with a localiser that is 10 cm and 3 degrees off."""

import math

import pytest

from emem_ros import Memory
from emem_ros.geometry.pose import vec3
from emem_ros.lab.stretch import START_T, SteadyError
from emem_ros.manipulation.driver import ARM, STOWED
from emem_ros.model.failures import Failure
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.stretch.robot import SimulatedStretch
from emem_ros.sim.stretch.world import PhysicalWorld

CUP, TABLE = "red cup", "coffee table"


@pytest.fixture
def robot():
    world = PhysicalWorld()
    world.put(CUP, TABLE, 0.0)
    with Memory.open() as memory:
        robot = SimulatedStretch(world, memory, START_T, SteadyError(1.0, 3), 3)
        x, y, _ = world.pose_of(CUP).position
        assert finish(robot, robot.navigate(BasePose(x, y + 0.8, -math.pi / 2))).succeeded
        yield robot


def finish(robot, job, until=lambda: False):
    for _ in range(3000):
        if (outcome := job.poll()) or until():
            return outcome
        robot.body.step(0.1)
        robot.skip(0.1)
    raise AssertionError("the step does not end")


def start(robot, action, point=None):
    """The point is the true one, so to the robot it is off by the localiser's error."""
    point = vec3(point or robot.world.pose_of(CUP).apply((0.0, 0.0, 0.05)))
    return robot.manipulate(Manipulation(action, "cup", place=TABLE, point=point))


def reaching(robot):
    job = start(robot, "pick")
    assert finish(robot, job, lambda: robot.joints()[ARM] > 0.05) is None
    return job


def is_stowed(robot):
    return all(robot.joints()[name] == pytest.approx(value, abs=0.03) for name, value in STOWED.items())


def test_it_picks_a_cup_by_friction_and_sets_it_down_again(robot):
    spot = robot.world.pose_of(CUP).position
    assert finish(robot, start(robot, "pick")).succeeded
    assert robot.world.place_of(CUP) == "gripper"
    assert is_stowed(robot) and robot.body.mode == "navigation"

    assert finish(robot, start(robot, "place", spot)).succeeded
    assert robot.world.place_of(CUP) == TABLE and robot.world.stands(CUP)
    assert is_stowed(robot)


def test_it_hands_over_what_it_holds(robot):
    assert finish(robot, start(robot, "pick")).succeeded
    assert finish(robot, robot.manipulate(Manipulation("offer"))).succeeded
    assert robot.world.place_of(CUP) == "gripper"
    assert finish(robot, robot.grip(False)).succeeded
    assert finish(robot, robot.manipulate(Manipulation("stow"))).succeeded
    assert robot.world.items_at("gripper") == [] and is_stowed(robot)


def test_an_empty_spot_is_a_code_and_the_arm_stays_in(robot):
    spot = robot.world.pose_of(CUP).position
    robot.world.remove(CUP)
    assert finish(robot, start(robot, "pick", spot)).reason == Failure.NOT_THERE.value
    assert is_stowed(robot) and robot.body.mode == "navigation"


def test_a_cancel_stops_the_arm_and_the_base_cannot_drive_until_it_is_stowed(robot):
    job = reaching(robot)
    job.cancel()
    out_m = robot.joints()[ARM]
    robot.body.step(3.0)
    assert robot.joints()[ARM] == pytest.approx(out_m, abs=0.02)
    assert not finish(robot, robot.navigate(BasePose(3.0, 2.0, 0.0))).succeeded

    assert finish(robot, robot.manipulate(Manipulation("stow"))).succeeded
    assert is_stowed(robot) and robot.world.stands(CUP)
    assert finish(robot, robot.navigate(BasePose(3.0, 2.0, 0.0))).succeeded


def test_the_run_stop_ends_the_step_as_the_robot_s_own_fault(robot):
    job = reaching(robot)
    robot.body.run_stopped, out_m = True, robot.joints()[ARM]
    assert Failure.read(finish(robot, job).reason, "cup", TABLE) is Failure.ROBOT
    robot.body.step(3.0)
    assert robot.joints()[ARM] == pytest.approx(out_m, abs=0.02)


def test_a_guarded_contact_ends_the_step_and_the_arm_draws_back(robot):
    job = reaching(robot)
    robot.body.halt("wrist_extension contact detected.")
    assert "touched something" in finish(robot, job).reason
    assert is_stowed(robot) and robot.world.stands(CUP)


def test_it_says_that_it_opens_no_drawers(robot):
    assert "does not open" in finish(robot, start(robot, "open")).reason
