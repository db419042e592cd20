import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros import Box, InputError, Intrinsics, Pose

quick = settings(max_examples=40, derandomize=True, deadline=None)
lengths = st.floats(-10, 10)
points = st.tuples(lengths, lengths, lengths)
quaternions = st.tuples(*[st.floats(-1, 1)] * 4).filter(lambda q: math.hypot(*q) > 0.1)
poses = st.builds(Pose, points, quaternions)
boxes = st.builds(Box, points, st.tuples(*[st.floats(0.01, 3)] * 3), st.floats(-4, 4))
LENS = Intrinsics(525.0, 520.0, 319.5, 239.5, 640, 480)


@quick
@given(poses, poses, points)
def test_poses_compose_and_invert(a, b, point):
    assert (a @ b).apply(point) == pytest.approx(a.apply(b.apply(point)), abs=1e-6)
    assert a.inverse().apply(a.apply(point)) == pytest.approx(point, abs=1e-6)
    assert a.unapply(a.apply(point)) == pytest.approx(point, abs=1e-6)


def test_a_camera_that_looks_at_a_point_has_it_in_the_middle_and_stands_upright():
    pose = Pose.looking_at((0, 0, 1.5), (2, 1, 0.8))
    middle, above = LENS.project(pose.unapply([(2, 1, 0.8), (2, 1, 1.0)]))
    assert middle == pytest.approx((LENS.cx, LENS.cy)) and above[1] < middle[1]


@pytest.mark.parametrize("pose", [((0, 0, math.nan), (0, 0, 0, 1)), ((0, 0, 0), (0, 0, 0, 0))])
def test_what_is_no_pose_is_refused(pose):
    with pytest.raises(InputError, match="not a pose"):
        Pose(*pose)


@quick
@given(st.floats(0, 639), st.floats(0, 479), st.floats(0.1, 10))
def test_a_pixel_survives_unprojection_and_resizing(u, v, depth_m):
    point = LENS.unproject(u, v, depth_m)
    assert LENS.project(point) == pytest.approx((u, v), abs=1e-6)
    assert LENS.resized(320, 240).project(point) == pytest.approx(((u - 0.5) / 2, (v - 0.5) / 2), abs=1e-6)


@quick
@given(boxes, boxes)
def test_a_widened_box_covers_both_footprints(a, b):
    both = a.widened_to(b)
    assert max(both.distance_xy(corner) for corner in np.vstack([a.corners(), b.corners()])) < 1e-6
    assert both.top == pytest.approx(a.top)


def test_a_turned_box_holds_what_is_along_its_own_axes():
    box = Box((0, 0, 0), (2, 0.2, 0.2), math.pi / 4)
    assert box.contains((0.6, 0.6, 0)) and not box.contains((0.6, 0, 0)) and not box.contains((0, 0, 0.2))
