import math

import pytest

from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.manipulator import RADIUS_M, Manipulator
from emem_ros.sim.world import World

AT_THE_DESK, AT_THE_COUNTER = BasePose(4.5, 4.4, 1.5), BasePose(1.6, 4.5, 1.5)


@pytest.fixture
def robot():
    return Manipulator(World())


def finish(robot, job):
    robot.step(600)
    return job.poll()


def test_from_kitchen_to_study_it_drives_around_the_wall(robot):
    finish(robot, robot.navigate(AT_THE_COUNTER))
    before_m, job = robot.driven_m, robot.navigate(AT_THE_DESK)
    while job.poll() is None:
        robot.step(0.1)
        assert robot.world.home.grid.is_free(robot.pose[:2], RADIUS_M - 0.06)
    assert job.poll().succeeded and robot.pose == pytest.approx(AT_THE_DESK)
    assert robot.driven_m - before_m > 1.5 * math.dist(AT_THE_DESK[:2], AT_THE_COUNTER[:2])


@pytest.mark.parametrize(
    "goal", [BasePose(4.5, 5.2), BasePose(9, 9), BasePose(math.nan, 1), BasePose(3, 1.5, math.inf)]
)
def test_a_goal_in_the_desk_or_off_the_map_fails_on_the_spot(robot, goal):
    assert not finish(robot, robot.navigate(goal)).succeeded
    assert robot.driven_m == 0


def test_a_new_goal_pre_empts_and_the_run_stop_halts(robot):
    first = robot.navigate(AT_THE_DESK)
    robot.step(3)
    second = robot.navigate(AT_THE_COUNTER)
    assert first.poll().reason == "pre-empted"
    robot.run_stopped, halted_at = True, robot.pose
    assert "run-stop" in finish(robot, second).reason and robot.pose == halted_at


def test_a_positive_pan_looks_left_and_a_positive_tilt_up(robot):
    finish(robot, robot.navigate(BasePose(3, 1.7, 0)))
    assert finish(robot, robot.point_head(math.pi / 2, 0.3)).succeeded
    assert robot.pose_camera_in_map.rotation[:, 2] == pytest.approx((0, math.cos(0.3), math.sin(0.3)))
    assert "outside" in finish(robot, robot.point_head(3.0, 0.0)).reason


def test_the_orange_goes_in_the_drawer_that_is_neither_locked_nor_full(robot):
    world = robot.world

    def why_not(action, **details):
        return finish(robot, robot.manipulate(Manipulation(action, **details))).reason

    orange = {"label": "orange", "point": world.position_of("orange")}
    assert why_not("pick", **orange) == "out of reach"
    finish(robot, robot.navigate(AT_THE_COUNTER))
    assert why_not("pick", label="cup", point=orange["point"]) == "not there"
    assert why_not("pick", **orange) == "" and world.place_of("orange") == "gripper"
    world.set_drawer("left drawer", locked=True)
    world.set_drawer("right drawer", full=True)
    assert why_not("open", place="left drawer") == "locked"
    assert why_not("place", place="right drawer") == "it is closed"
    assert why_not("open", place="right drawer") == ""
    assert why_not("place", place="right drawer") == "full"
    world.set_drawer("right drawer", full=False)
    assert why_not("place", place="right drawer") == "" and world.place_of("orange") == "right drawer"
    assert why_not("close", place="right drawer") == ""
    assert why_not("pick", label="orange", place="right drawer") == "not there"


def test_opening_the_gripper_hands_the_thing_over(robot):
    robot.world.hold("bottle")
    assert finish(robot, robot.grip(closed=False)).succeeded
    assert robot.world.place_of("bottle") is None
