from dataclasses import replace

import numpy as np
import pytest

from emem_ros.geometry.pose import Pose
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.frame_checks import FrameFault
from emem_ros.perception.pipeline import Perception
from support.camera_cases import RedFinder
from support.solids import CUP, ROOM, TABLE, box_of, camera, render


def frame_from(eye):
    return render([*ROOM, TABLE, CUP], camera(eye), noise=0.0015)


@pytest.fixture(scope="module")
def frame():
    return frame_from((0.3, 0, 1.3))


def is_refused(view):
    return view.camera is None and not view.detections and view.labels == frozenset()


@pytest.mark.parametrize("level", [0, 8, 255])
@pytest.mark.parametrize("boxes", [None, []], ids=["detector", "given boxes"])
def test_a_black_or_white_image_names_nothing_and_keeps_its_depth(frame, level, boxes):
    view = Perception(detector=RedFinder()).view(replace(frame, color=np.full_like(frame.color, level)), boxes)
    assert view.labels == frozenset() and view.camera is not None and view.picture is None


def test_a_dim_room_is_not_blind(frame):
    assert Perception(detector=RedFinder()).view(replace(frame, color=frame.color // 5)).labels == RedFinder.labels


@pytest.mark.parametrize(
    ("box", "cause"), [((0.4, 0.4, 0.5, 0.6), "between 0 and 1"), ((160, 130, 25, 30), "width, height")]
)
def test_boxes_in_another_format_are_counted_and_named_now_and_then(frame, caplog, box, cause):
    perception = Perception()
    assert all(is_refused(perception.view(frame, [Box2D("cup", box)])) for _ in range(12))
    assert perception.faults.total == 12
    assert [(cause in record.message, record.name[:9]) for record in caplog.records] == [(True, "emem_ros.")] * 2


@pytest.mark.parametrize("eye", [(0.3, 0, 1.3), (1.5, -1.2, 1.3), (1.5, 1.2, 1.5)])
def test_a_quaternion_with_w_first_is_named_and_mending_it_ends_the_refusal(caplog, eye):
    right, perception = frame_from(eye), Perception()
    x, y, z, w = right.pose.orientation
    boxes = [box_of("cup", CUP, right)]
    assert is_refused(perception.view(replace(right, pose=Pose(eye, (w, x, y, z))), boxes))
    assert "[w, x, y, z]" in caplog.text
    assert perception.view(right, boxes).detections


def test_depth_that_freezes_while_the_robot_moves_is_refused_until_it_thaws(frame, caplog):
    perception, later = Perception(), frame_from((-0.3, 0, 1.3))
    boxes = [box_of("cup", CUP, later)]
    perception.view(frame, [])
    assert is_refused(perception.view(replace(later, depth_m=frame.depth_m), boxes))
    assert "frozen" in caplog.text
    assert perception.view(later, boxes).detections


def test_a_whole_camera_that_freezes_is_told_by_odometry_from_a_robot_that_relocalises(frame):
    perception, still, shift = Perception(), Pose.planar(0, 0, 0), Pose.planar(0.3, 0, 0)
    perception.view(replace(frame, odom=still), [])
    assert not is_refused(perception.view(replace(frame, pose=shift @ frame.pose, odom=shift), []))
    assert is_refused(perception.view(replace(frame, pose=shift @ frame.pose, odom=still), []))
    assert perception.faults.counts == {("", FrameFault.FROZEN_DEPTH): 1}


def test_a_still_that_is_shown_again_is_no_fault(frame):
    perception = Perception()
    for again in (frame, frame, replace(frame, pose=Pose.planar(0.1, 0, 0) @ frame.pose)):
        assert perception.view(again, [box_of("cup", CUP, frame)]).detections
