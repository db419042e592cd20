import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.pipeline import Perception
from support.solids import CUP, LENS, ROOM, TABLE, Solid, box_of, camera, pixels_of, render

KINECT = 0.0015
LABELS = ("cup", "book", "tv", "oven", "desk", "couch", "toy")
PHONE = Solid((1.4, -0.1, 0.754), (0.15, 0.07, 0.008), yaw=0.5)


def lifted(frame, *boxes):
    return Perception().view(frame, boxes).detections


def error_m(detection, solid):
    return math.dist(detection.position, solid.center)


def with_depth(frame, pixels, depth_m):
    return replace(frame, depth_m=np.where(pixels, depth_m, frame.depth_m).astype(np.float32))


@pytest.fixture(scope="module")
def desk():
    return render([*ROOM, TABLE, CUP, PHONE], noise=KINECT)


@pytest.mark.parametrize("eye", [(0.3, 0, 1.3), (1.5, -1, 0.85), (2.6, 0.9, 1.5), (1.2, 0.1, 1.7), (-1.2, 0, 1.2)])
def test_a_cup_has_one_centre_from_every_side(eye):
    frame = render([*ROOM, TABLE, CUP], camera(eye), noise=KINECT)
    [cup] = lifted(frame, box_of("cup", CUP, frame))
    assert error_m(cup, CUP) < 0.02
    assert cup.size == pytest.approx(CUP.size, abs=0.025)
    assert cup.yaw is None and not cup.truncated


@pytest.mark.parametrize("roll_deg", [30, 90, 180, -60])
def test_a_rolled_camera_finds_the_same_centre(roll_deg):
    frame = render([*ROOM, TABLE, CUP], camera(roll_deg=roll_deg), noise=KINECT)
    assert error_m(lifted(frame, box_of("cup", CUP, frame))[0], CUP) < 0.015


@pytest.mark.parametrize(
    "fault", [{"grow": 0.3}, {"grow": 0.7}, {"grow": -0.1}, {"shift": (6, -5)}, {"shift": (-7, 6)}]
)
def test_a_loose_tight_or_shifted_box_takes_nothing_from_the_table(desk, fault):
    [cup] = lifted(desk, box_of("cup", CUP, desk, **fault))
    assert error_m(cup, CUP) < 0.025
    assert max(cup.size) < 0.13


@pytest.mark.parametrize("share", [0.3, 0.6, 0.8])
def test_holes_in_the_depth_do_not_move_it(desk, share):
    frame = with_depth(desk, np.random.default_rng(1).random(desk.depth_m.shape) < share, 0.0)
    assert error_m(lifted(frame, box_of("cup", CUP, desk))[0], CUP) < 0.03


@pytest.mark.parametrize(
    "occluder",
    [
        Solid((1.2, 0.075, 0.95), (0.02, 0.025, 0.4)),  # a pole across its middle
        Solid((1.25, 0.04, 0.87), (0.05, 0.1, 0.24)),  # a carton over half of it
        Solid((1.3, 0.1, 0.81), (0.03, 0.4, 0.12)),  # a ledge over its foot
    ],
)
def test_something_in_front_is_not_taken_for_it(occluder):
    frame = render([*ROOM, TABLE, CUP, occluder], noise=KINECT)
    assert error_m(lifted(frame, box_of("cup", CUP, frame))[0], CUP) < 0.04


def test_a_chair_that_is_mostly_air_is_not_put_on_the_wall():
    legs = [Solid((2.2 + x, y, 0.22), (0.03, 0.03, 0.44)) for x in (-0.2, 0.2) for y in (-0.2, 0.2)]
    back = [Solid((2.4, y, 0.68), (0.03, 0.03, 0.44)) for y in (-0.2, 0.2)] + [Solid((2.4, 0, 0.85), (0.03, 0.43, 0.1))]
    parts = [*legs, *back, Solid((2.2, 0, 0.45), (0.43, 0.43, 0.03))]
    frame = render([*ROOM, *parts], camera(target=(2.2, 0, 0.5)), noise=KINECT)
    [chair] = lifted(frame, box_of("chair", parts, frame))
    assert math.dist(chair.position, (2.2, 0, 0.45)) < 0.07


def test_a_table_reaches_the_floor_and_has_its_direction():
    top = replace(TABLE, center=(2, 0, 0.73), yaw=0.4)
    parts = [top, Solid((2, 0, 0.36), (0.1, 0.1, 0.72))]
    frame = render([*ROOM, *parts], camera((-0.5, 0, 1.3), (2, 0, 0.5)), noise=KINECT)
    [table] = lifted(frame, box_of("dining table", parts, frame))
    assert math.dist(table.position, (2, 0, 0.375)) < 0.1
    assert table.size == pytest.approx((1.4, 0.8, 0.75), abs=0.2)
    assert abs(math.remainder(table.yaw - 0.4 - math.pi / 2, math.pi)) < 0.15


@pytest.mark.parametrize("eye", [(-1, 0, 1.2), (-0.5, 2, 1.2)])
def test_a_refrigerator_has_a_far_side_and_a_screen_has_none(eye):
    for label, solid, allowed_m in (
        ("refrigerator", Solid((2.5, 0, 0.9), (0.65, 0.7, 1.8)), 0.08),
        ("tv", Solid((2.5, 0, 1.1), (0.04, 0.9, 0.5)), 0.04),
    ):
        frame = render([*ROOM, solid], camera(eye, solid.center), noise=KINECT)
        assert error_m(lifted(frame, box_of(label, solid, frame))[0], solid) < allowed_m


def test_a_clock_stays_on_its_wall():
    clock = Solid((3.44, 0, 1.6), (0.02, 0.3, 0.3))
    frame = render([*ROOM, clock], camera((1, 0.5, 1.2), clock.center), noise=KINECT)
    assert error_m(lifted(frame, box_of("clock", clock, frame))[0], clock) < 0.03


@pytest.mark.parametrize("label", ["cell phone", "coaster"])
def test_a_phone_thinner_than_the_noise_lies_on_the_table(desk, label):
    [phone] = lifted(desk, box_of(label, PHONE, desk))
    assert error_m(phone, PHONE) < 0.02
    assert phone.size[2] < 0.03


def test_a_keyboard_shows_which_way_it_points():
    keyboard = Solid((1.4, -0.1, 0.762), (0.44, 0.14, 0.025), yaw=1.1)
    frame = render([*ROOM, TABLE, keyboard], noise=KINECT)
    [found] = lifted(frame, box_of("keyboard", keyboard, frame))
    assert error_m(found, keyboard) < 0.02
    assert found.yaw == pytest.approx(1.1, abs=0.1)
    assert found.size == pytest.approx(keyboard.size, abs=0.04)


@pytest.mark.parametrize("depth", ["holes", "what is behind"])
def test_a_glass_stands_where_its_foot_meets_the_table(desk, depth):
    behind = np.nan if depth == "holes" else render([*ROOM, TABLE], noise=KINECT).depth_m
    [glass] = lifted(with_depth(desk, pixels_of([CUP], desk), behind), box_of("wine glass", CUP, desk))
    assert error_m(glass, CUP) < 0.03


@pytest.mark.parametrize("no_reading", [0.0, np.nan, np.inf, -np.inf])
def test_no_depth_gives_no_position_but_keeps_the_box(desk, no_reading):
    box = box_of("cup", CUP, desk)
    [cup] = lifted(with_depth(desk, True, no_reading), box)
    assert (cup.position, cup.size, cup.box_px) == (None, None, box.box)


def test_a_hole_before_a_wall_is_not_put_on_the_wall():
    lamp = Solid((1.5, 0, 1.4), (0.2, 0.2, 0.2), round=True)
    frame = render(ROOM, camera(target=lamp.center))
    [found] = lifted(with_depth(frame, pixels_of([lamp], frame), np.nan), box_of("vase", lamp, frame, grow=0.15))
    assert found.position is None


def test_a_box_over_the_edge_is_truncated_and_one_outside_is_dropped():
    frame = render([*ROOM, TABLE, CUP], camera(target=(1.5, -0.65, 0.8)), noise=KINECT)
    _, y0, x1, y1 = box_of("cup", CUP, frame).box
    [cup] = lifted(frame, Box2D("cup", (-30, y0, x1, y1)), Box2D("cup", (700, 0, 800, 50)), Box2D("cup", (9, 9, 9, 9)))
    assert cup.truncated
    assert error_m(cup, CUP) < 0.04


def test_a_mask_picks_its_own_of_two_things_in_a_box():
    carton = Solid((1.5, -0.03, 0.85), (0.12, 0.16, 0.2))
    frame = render([*ROOM, TABLE, CUP, carton], noise=KINECT)
    box = replace(box_of("cup", [CUP, carton], frame), mask=pixels_of([CUP], frame)[::2, ::2])
    assert error_m(lifted(frame, box)[0], CUP) < 0.025


def test_rival_boxes_on_one_object_become_one_detection(desk):
    boxes = box_of("bowl", CUP, desk, 0.6, grow=0.1), box_of("cup", CUP, desk, 0.9), box_of("cup", CUP, desk, 0.5, -0.1)
    [cup] = lifted(desk, *boxes)
    assert (cup.label, cup.other_labels) == ("cup", {"bowl": 0.6})


def test_things_on_things_stay_themselves():
    laptop = Solid((1.4, -0.3, 0.76), (0.25, 0.34, 0.02))
    book = Solid((1.4, -0.3, 0.785), (0.19, 0.26, 0.03))
    other_cup = replace(CUP, center=(1.68, 0.15, 0.8))
    things = [("dining table", TABLE), ("cup", CUP), ("cup", other_cup), ("laptop", laptop), ("book", book)]
    frame = render([*ROOM, *(solid for _, solid in things)], noise=KINECT)
    found = lifted(frame, *(box_of(label, solid, frame) for label, solid in things))
    assert [detection.label for detection in found] == [label for label, _ in things]
    assert all(error_m(detection, solid) < 0.04 for detection, (_, solid) in zip(found[1:], things[1:], strict=True))


@pytest.mark.parametrize("label", ["tv", "laptop", "suitcase"])
def test_a_loose_box_takes_in_nothing_from_behind(label):
    screen = Solid((1.3, 0, 1.0), (0.04, 0.55, 0.35))
    another = Solid((1.65, 0.05, 1.0), (0.04, 0.55, 0.45))
    frame = render([*ROOM, TABLE, screen, another], camera((0.4, 0.2, 1.55), screen.center), noise=KINECT)
    [found] = lifted(frame, box_of(label, [screen, another], frame))
    assert error_m(found, screen) < (0.12 if label == "suitcase" else 0.04)  # a suitcase is given a far side
    assert min(found.size) < 0.25


def test_what_stands_on_a_table_is_no_part_of_it_and_no_plane():
    clutter = [Solid((1.7, 0.3, 0.95), (0.05, 0.55, 0.4)), Solid((1.4, -0.3, 0.8), (0.35, 0.4, 0.1)), CUP]
    frame = render([*ROOM, TABLE, *clutter], camera((-0.1, 0, 1.9)), noise=KINECT)
    [table] = lifted(frame, box_of("desk", [TABLE, *clutter], frame))
    assert math.dist(table.position, (1.5, 0, 0.375)) < 0.06
    assert sorted(table.size) == pytest.approx((0.75, 0.8, 1.4), abs=0.1)
    [top] = table.supports
    assert top.top == pytest.approx(0.75, abs=0.01) and top.size[:2] == pytest.approx((1.4, 0.8), abs=0.12)


def test_a_table_that_fills_the_image_still_stands_on_the_floor():
    frame = render([*ROOM, TABLE], camera((1.3, 0, 1.4), (1.5, 0, 0.75)), noise=KINECT)
    [table] = lifted(frame, Box2D("dining table", (0, 0, 400, 300)))
    assert table.truncated and (table.position[2], table.size[2]) == pytest.approx((0.375, 0.75), abs=0.02)


def test_a_shelf_has_a_plane_for_each_board_and_a_couch_none_for_its_arms():
    boards = [Solid((2.0, 0, z), (0.4, 1.0, 0.03)) for z in (0.3, 0.7)]
    seat, arms = Solid((2, 0, 0.22), (0.8, 1.5, 0.44)), [Solid((2, y, 0.3), (0.8, 0.2, 0.6)) for y in (-0.85, 0.85)]
    for label, parts, tops in (("shelf", boards, [0.315, 0.715]), ("couch", [seat, *arms], [0.44])):
        frame = render([*ROOM, *parts], camera((0, 0, 1.5), (2, 0, 0.4)), noise=KINECT)
        [found] = lifted(frame, box_of(label, parts, frame))
        assert sorted(plane.top for plane in found.supports) == pytest.approx(tops, abs=0.02)


@pytest.mark.parametrize("label", ["cup", "book", "tv", "chair", "dining table", "toy"])
@pytest.mark.parametrize("target", [(1, 0, 1), (0, 0.001, 2), (0, 0.001, 0)], ids=["ahead", "up", "down"])
def test_a_bare_patch_of_depth_is_put_where_it_is(label, target):
    """As in a log that someone made by hand: no table, no floor, and nothing round."""
    depth_m = np.full((300, 400), 0.98 if target[2] == 0 else 3.0, np.float32)
    depth_m[130:170, 180:220] = 0.8
    frame = Frame(0.0, depth_m, LENS, camera((0, 0, 1), target))
    [found] = lifted(frame, Box2D(label, (176, 126, 224, 174)))
    assert math.dist(found.position, frame.pose.apply((0, 0, 0.8))) < (0.12 if target[2] == 0 else 0.06)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(LABELS), st.tuples(*[st.floats(-100, 500)] * 4)), max_size=6),
    st.sampled_from([1, 3, 40, 300]),
)
def test_any_boxes_on_any_size_of_image_give_finite_detections(desk, boxes, step):
    depth_m = desk.depth_m[::step, ::step]
    frame = Frame(0.0, depth_m, LENS.resized(*depth_m.shape[::-1]), desk.pose, desk.color[::step, ::step])
    for found in lifted(frame, *(Box2D(label, np.divide(box, step)) for label, box in boxes)):
        assert np.isfinite(found.embedding.vector).all()
        assert found.position is None or (np.isfinite(found.position).all() and 0 < min(found.size) < 10)
