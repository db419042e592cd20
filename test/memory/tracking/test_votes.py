import math
from dataclasses import replace

import pytest

from emem_ros import Memory, Pose, Settings
from emem_ros.perception.detectors.detector import Box2D
from support.solids import camera
from support.tabletop import Tabletop, standing


@pytest.fixture
def table():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    assert table.look() == [("appeared", "cup-1")]
    return table


def test_an_object_needs_three_frames():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    assert table.look(2) == [] and table.where("cup") == []
    assert table.look(1) == [("appeared", "cup-1")]
    assert math.dist(table.where("cup")[0].position, (1.5, 0.1, 0.8)) < 0.02


def test_the_number_of_votes_is_a_setting():
    table = Tabletop({"cup": standing(1.5, 0.1)}, Memory.open(settings=Settings(votes=1)))
    assert table.look(1) == [("appeared", "cup-1")]


def test_thirty_frames_a_second_are_not_thirty_witnesses():
    assert Tabletop({"cup": standing(1.5, 0.1)}).look(20, every_s=1 / 30) == []


def test_frames_of_a_moving_camera_each_vote():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    for step in range(3):
        table.look(1, every_s=0.1, pose=camera(eye=(0.3, 0.04 * step, 1.3)))
    assert len(table.where("cup")) == 1


@pytest.mark.parametrize("shift", [(0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1), (0.07, 0.07), (0.1, -0.5)])
def test_a_shift_of_ten_centimetres_is_a_move_after_three_frames(table, shift):
    table.move("cup", *shift)
    assert table.look(2) == []
    assert math.dist(table.where("cup")[0].position, (1.5, 0.1, 0.8)) < 0.02
    assert table.look(1) == [("moved", "cup-1")]
    [cup] = table.where("cup")
    assert cup.status == "fresh" and math.dist(cup.candidates[0].position, table.things["cup"].center) < 0.02
    old_spots = [c for c in cup.candidates[1:] if math.dist(c.position, (1.5, 0.1, 0.8)) < 0.02]
    assert old_spots and 0 < old_spots[0].probability < 0.2


@pytest.mark.parametrize(
    ("label", "size"),
    [("book", (0.2, 0.14, 0.03)), ("laptop", (0.24, 0.34, 0.22)), ("cell phone", (0.14, 0.07, 0.01))],
)
@pytest.mark.parametrize("shift", [(0.1, 0), (0, 0.1)])
def test_so_it_is_for_things_that_are_flat_or_larger_than_the_shift(label, size, shift):
    table = Tabletop({label: standing(1.5, 0.0, size, round=False)})
    table.look()
    table.move(label, *shift)
    assert table.look(4) == [("moved", f"{label}-1")]


def test_one_frame_moves_nothing(table):
    table.move("cup", dy=-0.4)
    table.look(1)
    assert table.statuses() == {"cup-1": "suspect"}
    table.move("cup", dy=0.4)
    assert table.look(3) == [] and table.statuses() == {"cup-1": "fresh"}


def test_sensor_noise_is_no_move(table):
    assert table.look(40, noise=0.008) == []
    assert table.statuses() == {"cup-1": "fresh"}


def test_other_viewpoints_are_no_move():
    table = Tabletop({"cup": standing(1.5, 0.3), "laptop": standing(1.5, -0.2, (0.24, 0.34, 0.22), round=False)})
    for angle in range(0, 360, 45):
        eye = (1.5 + 1.4 * math.cos(math.radians(angle)), 1.4 * math.sin(math.radians(angle)), 1.3)
        table.look(pose=camera(eye))
    assert sorted(change.kind for change in table.changes) == ["appeared", "appeared"]


def test_a_parked_camera_notices_a_cup_come_and_go():
    table = Tabletop({})
    table.look(10, every_s=0.1)
    table.things["cup"] = standing(1.5, 0.1)
    assert table.look(25, every_s=0.1) == [("appeared", "cup-1")]
    del table.things["cup"]
    assert table.look(25, every_s=0.1) == [("vanished", "cup-1")]


def test_a_stray_box_is_no_object(table):
    for _ in range(6):
        table.look(1, stray=[Box2D("mouse", (40, 150, 70, 170), 0.8)])
        table.look(7)
    assert list(table.statuses()) == ["cup-1"]


def test_people_are_not_remembered():
    table = Tabletop({"person": standing(1.5, 0.0, (0.3, 0.4, 0.5))})
    assert table.look(5) == [] and table.memory.search("person") == []


@pytest.mark.parametrize("error", [Pose((0.15, 0.1, 0)), Pose((0, -0.4, 0)), Pose.planar(0, 0, 0.15)])
def test_a_shift_that_all_objects_share_is_the_robots_error(error):
    things = {"cup": standing(1.5, 0.3), "bottle": standing(1.6, -0.3, (0.07, 0.07, 0.22)), "bowl": standing(1.3, 0)}
    table = Tabletop(things)
    table.look()
    assert table.look(8, error=error) + table.look() == []
    assert set(table.statuses().values()) == {"fresh"}


def test_a_pose_error_that_the_localiser_admits_is_no_move(table):
    assert table.look(6, error=Pose((0.0, 0.15, 0.0)), pose_sigma_m=0.1) == []


def test_a_frame_taken_while_lost_says_nothing(table):
    assert table.look(6, error=Pose((0.0, 1.0, 0.0)), pose_sigma_m=1.0) == []
    assert table.statuses() == {"cup-1": "fresh"}


def test_a_restart_between_votes_loses_none(tmp_path):
    table = Tabletop({"cup": standing(1.5, 0.1)}, Memory.open(tmp_path / "home.db"))
    table.look(2)
    table.memory.close()
    with Memory.open(tmp_path / "home.db") as table.memory:
        assert table.look(1) == [("appeared", "cup-1")]


def test_late_frames_do_not_override_newer_ones(table):
    late = [replace(table.view(), t=table.t + second) for second in range(1, 6)]
    table.t += 600
    table.move("cup", dy=-0.4)
    table.look()
    assert [change for view in late for change in table.memory.observe(view)] == []
    [cup] = table.where("cup")
    assert math.dist(cup.position, table.things["cup"].center) < 0.02
