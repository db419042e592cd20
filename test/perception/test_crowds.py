"""Boxes that hold more than their object, or less: rows, piles, groups, parts, occluders and bare walls."""

import math
from dataclasses import replace

import numpy as np
import pytest

from emem_ros.model.validity import Validity
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.pipeline import Perception
from support.solids import CUP, ROOM, TABLE, Solid, box_of, camera, depths, pixels_of, render

KINECT = 0.0015
LAPTOP = [Solid((1.5, 0, 0.76), (0.23, 0.33, 0.02)), Solid((1.61, 0, 0.87), (0.01, 0.33, 0.2))]


def lifted(frame, *boxes):
    return Perception().view(frame, boxes).detections


def visible_boxes(label, things, others, frame):
    """Around what shows of each thing, which is a list of solids."""
    owners = np.array([n for n, parts in enumerate(things) for _ in parts] + [-1] * len(others))
    owner = owners[depths([*(part for parts in things for part in parts), *others], frame.pose).argmin(axis=0)]
    pixels = (np.nonzero(owner == n) for n in range(len(things)))
    return [Box2D(label, (u.min(), v.min(), u.max() + 1, v.max() + 1)) for v, u in pixels]


@pytest.mark.parametrize(("side_m", "roll_deg"), [(0, 0), (-0.5, 0), (0.55, 0), (0.3, 90), (-0.3, 180)])
def test_books_in_a_row_each_have_their_own_centre_and_size(side_m, roll_deg):
    heights = np.random.default_rng(3).uniform(0.2, 0.25, 12)
    books = [Solid((1.5, 0.052 * (n - 6), 0.75 + h / 2), (0.16, 0.05, h)) for n, h in enumerate(heights)]
    frame = render([*ROOM, TABLE, *books], camera((0.4, side_m, 1.2), (1.5, 0, 0.85), roll_deg), noise=KINECT)
    boxes = visible_boxes("book", [[book] for book in books], [*ROOM, TABLE], frame)
    double, group = replace(boxes[4], score=0.5), box_of("book", books[6:10], frame, score=0.5)
    found = lifted(frame, *boxes, double, group)
    assert len(found) == len(books)
    for detection, book in zip(found, books, strict=True):
        assert math.dist(detection.position, book.center) < 0.025
        assert detection.size == pytest.approx(book.size, abs=0.03)


@pytest.mark.parametrize("side_m", [0, -0.8, 0.9])
def test_chairs_and_their_table_take_in_nothing_of_each_other(side_m):
    def chair(y):
        legs = [Solid((1.0 + dx, y + dy, 0.215), (0.04, 0.04, 0.43)) for dx in (-0.19, 0.19) for dy in (-0.19, 0.19)]
        return [*legs, Solid((1.0, y, 0.45), (0.42, 0.42, 0.04)), Solid((0.81, y, 0.68), (0.04, 0.42, 0.44))]

    spots, pose = (-0.5, 0, 0.5), camera((-1.2, side_m, 1.2), (1.2, 0, 0.6))
    frame = render([*ROOM, TABLE, *(part for y in spots for part in chair(y))], pose, noise=KINECT)
    legs = [Solid((x, y, 0.355), (0.05, 0.05, 0.71)) for x in (1.15, 1.85) for y in (-0.65, 0.65)]
    chairs = visible_boxes("chair", [chair(y) for y in spots], [*ROOM, TABLE], frame)
    *found, table = lifted(frame, box_of("table", [TABLE, *legs], frame), *chairs)
    assert math.dist(table.position, (1.5, 0, 0.375)) < 0.1
    assert math.dist(table.supports[0].center, TABLE.center) < 0.1
    assert all(math.dist(each.position, (1, y, 0.45)) < 0.07 for each, y in zip(found, spots, strict=True))


def test_a_pile_of_books_under_a_cup_is_as_deep_as_its_top_one():
    books = [Solid((1.5, 0.1, 0.77 + 0.04 * n), (0.16, 0.23, 0.04)) for n in range(3)]
    things = [*books, replace(CUP, center=(1.5, 0.1, 0.92))]
    frame = render([*ROOM, TABLE, *things], camera((0.6, 0.1, 1.2), (1.5, 0.1, 0.8)), noise=KINECT)
    boxes = visible_boxes("book", [[thing] for thing in things], [*ROOM, TABLE], frame)
    found = lifted(frame, *boxes[:3], replace(boxes[3], label="cup"))
    assert all(math.dist(each.position, thing.center) < 0.03 for each, thing in zip(found, things, strict=True))


def test_loose_boxes_on_a_pile_make_no_row():
    books = [Solid((1.5, 0.1, 0.76 + 0.02 * n), (0.16, 0.23, 0.02)) for n in range(4)]
    frame = render([*ROOM, TABLE, *books], camera((0.6, 0.1, 0.9), (1.5, 0.1, 0.8)), noise=KINECT)
    boxes = [box_of("book", books, frame, shift=(5 * n, 0)) for n in range(-1, 2)]
    [pile] = lifted(frame, *boxes)
    assert max(pile.size) == pytest.approx(0.23, abs=0.04)


@pytest.mark.parametrize("score", [0.99, 0.5])
@pytest.mark.parametrize("count", [2, 3])
def test_a_box_around_a_group_is_no_object(count, score):
    cups = [replace(CUP, center=(1.5, 0.13 * n, 0.8)) for n in range(count)]
    frame = render([*ROOM, TABLE, *cups], noise=KINECT)
    found = lifted(frame, box_of("cup", cups, frame, score), *(box_of("cup", cup, frame) for cup in cups))
    assert all(math.dist(each.position, cup.center) < 0.02 for each, cup in zip(found, cups, strict=True))


def test_a_couch_that_is_also_boxed_in_halves_is_one():
    halves = [Solid((2.2, y, 0.25), (0.8, 0.9, 0.5)) for y in (-0.45, 0.45)]
    frame = render([*ROOM, *halves], camera((-0.3, 0, 1.4), (2.2, 0, 0.4)), noise=KINECT)
    [couch] = lifted(frame, box_of("couch", halves, frame), *(box_of("couch", half, frame, 0.8) for half in halves))
    assert math.dist(couch.position, (2.2, 0, 0.25)) < 0.1


def test_a_laptops_keyboard_is_part_of_it_and_one_beside_it_is_not():
    keyboard = Solid((1.4, -0.45, 0.762), (0.14, 0.4, 0.025))
    frame = render([*ROOM, TABLE, *LAPTOP, keyboard], noise=KINECT)
    keys = box_of("keyboard", LAPTOP[0], frame, 0.99, grow=-0.1)
    laptop, other = lifted(frame, keys, box_of("laptop", LAPTOP, frame), box_of("keyboard", keyboard, frame))
    assert (laptop.label, laptop.other_labels) == ("laptop", {})
    assert math.dist(other.position, keyboard.center) < 0.03


@pytest.mark.parametrize(
    "arm",
    [
        Solid((0.9, 0, 1.045), (0.06, 1.5, 0.05)),
        Solid((0.9, 0.3, 1.045), (0.06, 0.68, 0.05)),
        Solid((0.9, 0, 1.0), (0.06, 0.075, 1.0)),
    ],
    ids=["across", "from one side", "upright"],
)
def test_an_arm_that_hides_half_of_a_laptop_is_not_the_laptop(arm):
    frame = render([*ROOM, TABLE, *LAPTOP, arm], noise=KINECT)
    [laptop] = lifted(frame, box_of("laptop", LAPTOP, frame))
    assert math.dist(laptop.position, (1.5, 0, 0.86)) < 0.12 and laptop.truncated


@pytest.mark.parametrize(
    ("label", "solid"),
    [
        ("suitcase", Solid((2.2, 1.2, 0.3), (0.25, 0.45, 0.6), yaw=0.5)),
        ("tv", Solid((1.5, 0, 0.92), (0.03, 0.55, 0.34))),
        ("tv", Solid((1.5, 0, 0.92), (0.03, 0.55, 0.34), yaw=0.6)),
        ("microwave", Solid((1.5, 0, 0.89), (0.36, 0.45, 0.28))),
    ],
)
def test_a_black_thing_stands_on_the_lower_edge_of_its_silhouette(label, solid):
    frame = render([*ROOM, *[TABLE] * (label != "suitcase"), solid], camera(target=solid.center), noise=KINECT)
    dark = replace(frame, depth_m=np.where(pixels_of([solid], frame), np.float32("nan"), frame.depth_m))
    [found] = lifted(dark, box_of(label, solid, frame))
    assert math.dist(found.position, solid.center) < 0.08


def test_a_box_on_a_bare_wall_or_table_is_no_object_unless_its_colour_differs():
    frame = render([*ROOM, TABLE], noise=KINECT)
    boxes = Box2D("clock", (170, 10, 210, 50)), Box2D("cell phone", (180, 160, 220, 180))
    assert not lifted(frame, *boxes)
    painted = frame.color.copy()
    painted[28:32, 175:205] = painted[168:172, 185:215] = 20
    assert len(lifted(replace(frame, color=painted), *boxes)) == 2
    for no_colour in (None, np.full_like(painted, 128)):
        assert len(lifted(replace(frame, color=no_colour), *boxes)) == 2


def test_a_cup_on_a_screen_is_a_picture_and_one_before_it_is_a_cup():
    tv, shown = Solid((1.8, 0, 1.05), (0.04, 1.0, 0.6)), Solid((1.78, -0.2, 1.1), (0.001, 0.1, 0.12), color=(0, 0, 250))
    real = replace(CUP, center=(1.68, 0.2, 0.8))
    frame = render([*ROOM, TABLE, tv, shown, real], camera((0.2, 0, 0.95), tv.center), noise=KINECT)
    _, cup = lifted(frame, box_of("tv", tv, frame), box_of("cup", shown, frame), box_of("cup", real, frame))
    assert math.dist(cup.position, real.center) < 0.03


def test_a_users_class_is_lifted_as_its_kind():
    frame = render([*ROOM, TABLE], camera((-0.1, 0, 1.6)), noise=KINECT)
    catalog = Validity.from_mapping({"catalog": {"workbench": {"kind": "table"}}}).catalog
    [bench] = Perception(catalog=catalog).view(frame, [box_of("old workbench", TABLE, frame)]).detections
    assert bench.size[2] == pytest.approx(0.75, abs=0.02) and len(bench.supports) == 1


@pytest.mark.parametrize("floor_z", [-3.0, -0.9, -0.75, 0.0, 0.5, 3.0])
def test_a_table_and_its_top_are_found_on_a_floor_at_any_height(floor_z):
    def table(eye, target, t):
        frame = render([*ROOM, top], camera(eye, target), t=t, noise=KINECT)
        raised = replace(frame, pose=replace(frame.pose, position=(*eye[:2], eye[2] + floor_z)))
        return perception.view(raised, [box_of("table", top, frame)]).detections[0]

    perception, top = Perception(), replace(TABLE, center=(1.5, 0, 0.58))
    afar, from_above = table((-0.5, 0, 1.3), (1.5, 0, 0.5), 0.0), table((1.45, 0, 1.2), (1.5, 0, 0.6), 5.0)
    for found in (afar, from_above):
        assert (found.position[2], found.size[2]) == pytest.approx((floor_z + 0.3, 0.6), abs=0.03)
        assert found.supports[0].top == pytest.approx(floor_z + 0.6, abs=0.01)


def test_a_table_whose_legs_leave_the_image_is_whole():
    parts = [TABLE, *(Solid((x, y, 0.355), (0.05, 0.05, 0.71)) for x in (1.15, 1.85) for y in (-0.65, 0.65))]
    frame = render([*ROOM, *parts], camera((-0.3, 0.2, 1.2), (1.5, 0, 0.85)), noise=KINECT)
    box = box_of("table", parts, frame)
    [table] = lifted(frame, box)
    assert box.box[3] == frame.intrinsics.height and not table.truncated
    assert table.size == pytest.approx((1.4, 0.8, 0.75), abs=0.08)


@pytest.mark.parametrize("roll_deg", [0, 90])
def test_a_table_of_which_only_an_end_or_a_corner_shows_is_truncated(roll_deg):
    parts = [TABLE, *(Solid((x, y, 0.355), (0.05, 0.05, 0.71)) for x in (1.15, 1.85) for y in (-0.65, 0.65))]
    scraps = []
    for aside_m in np.arange(1.2, 2.6, 0.1):
        frame = render([*ROOM, *parts], camera((-0.8, 0.2, 1.2), (1.5, aside_m, 0.5), roll_deg), noise=KINECT)
        if (depths(parts, frame.pose) < np.inf).any():
            found = lifted(frame, *visible_boxes("table", [parts], ROOM, frame))
            scraps += [each for each in found if each.size and each.size[0] * each.size[1] < 0.5 * 1.4 * 0.8]
    assert len(scraps) >= 3 and all(each.truncated for each in scraps)
