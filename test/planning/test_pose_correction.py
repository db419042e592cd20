"""Goals for the head and the arm go back through the memory's pose correction, and the navigation's do not."""

import math

import pytest

from emem_ros.geometry.pose import Pose, wrap_angle
from emem_ros.model.view import View
from support.flat import Flat

CORRECTION = Pose.planar(0.3, -0.1, math.radians(4))


def corrected(flat, by_source):
    flat.memory.pose_correction = lambda source=None, t=None: by_source(source)


def test_the_head_is_aimed_in_the_localiser_s_frame_from_the_same_goal_of_the_navigation():
    exact, flat = Flat(glance=False), Flat(glance=False)
    corrected(flat, lambda source: CORRECTION)
    assert exact.planner.find("bottle").position == flat.planner.find("bottle").position
    assert flat.goals == exact.goals
    (x, y, _), pose = CORRECTION.unapply(flat.world.position_of("bottle")), flat.pose()
    assert flat.body.pan_rad == pytest.approx(wrap_angle(math.atan2(y - pose.y, x - pose.x) - pose.yaw))


def test_the_arm_gets_the_correction_of_a_frame_that_its_own_camera_took_where_it_stands():
    flat, sent = Flat(source="camera", robot_name="a"), []
    work, orange, looked_from = flat.manipulate, flat.world.position_of("orange"), [None]
    observe = flat.memory.observe

    def observe_and_hear_another_robot(view):
        looked_from[0] = flat.pose()
        return observe(view) + observe(View(view.t + 0.01, source="b/camera"))

    def correction(source):
        return Pose.planar(0.1, 0.0, 0.0) if source == "camera" and looked_from[0] == flat.pose() else Pose()

    flat.memory.observe, flat.manipulate = observe_and_hear_another_robot, lambda step: sent.append(step) or work(step)
    corrected(flat, correction)
    result = flat.planner.fetch("orange", "coffee table")
    assert [step.action for step in sent] == ["pick", "place"]
    for step, (x, y, z) in zip(sent, (orange, result.position), strict=True):
        assert step.point == pytest.approx((x - 0.1, y, z))


def test_a_robot_of_a_fleet_never_borrows_another_s_correction():
    flat = Flat(source="a", robot_name="a")
    corrected(flat, lambda source: CORRECTION)
    assert flat.planner.run(lambda skills: skills.gaze.to_localiser((1.0, 2.0, 0.5))) == (1.0, 2.0, 0.5)
