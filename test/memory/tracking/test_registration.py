"""Change is judged against the room, whatever the localiser says."""

import math
from dataclasses import replace

import numpy as np
import pytest

from emem_ros import Memory, Pose
from support.solids import TABLE, Solid
from support.tabletop import Tabletop, standing

CUPBOARDS = [Solid((3.2, -0.9, 0.5), (0.4, 0.6, 1.0)), Solid((3.2, 1.0, 0.9), (0.4, 0.6, 1.8))]
OFF = Pose.planar(0.08, -0.11, math.radians(3))
HOURS = 4 * 3600


def room(memory=None, **how):
    things = {"cup": standing(1.5, -0.3), "vase": standing(1.6, 0.3, (0.12, 0.12, 0.22), (30, 60, 200))}
    return Tabletop(things, memory, furniture=[TABLE, *CUPBOARDS], **how)


def visit(table, **how):
    table.t += HOURS
    return table.look(**how)


@pytest.mark.parametrize("stated", [{}, {"pose_sigma_m": 0.01}, {"pose_sigma_m": 0.22, "pose_sigma_rad": 0.23}])
def test_what_the_localiser_states_of_its_error_hardly_matters(stated):
    table = room()
    assert len(table.look(**stated)) == 2
    assert visit(table, error=OFF, **stated) == []
    table.move("cup", dy=0.12)
    assert visit(table, error=OFF.inverse(), frames=6, **stated) == [("moved", "cup-1")]
    assert table.where("cup")[0].position == pytest.approx((1.5, -0.18, 0.8), abs=0.03)


def test_the_correction_takes_the_localisers_word_to_the_memorys_frame():
    table = room()
    table.look()
    visit(table, error=OFF)
    cup = (1.5, -0.3, 0.8)
    assert table.memory.pose_correction().apply(OFF.apply(cup)) == pytest.approx(cup, abs=0.02)


def test_things_that_all_move_alike_before_a_fixed_camera_have_moved():
    table = room()
    table.look()
    for name in table.things:
        table.move(name, dy=0.25)
    assert sorted(visit(table, frames=6)) == [("moved", "cup-1"), ("moved", "vase-1")]
    assert math.hypot(*table.memory.pose_correction().position) < 0.01


def test_a_first_visit_that_was_wrong_is_outvoted_by_the_later_ones():
    table, random = room(), np.random.default_rng(0)
    table.look(error=Pose.planar(0.1, 0.15, 0.0))
    for _ in range(12):
        assert visit(table, error=Pose.planar(*random.normal(0, 0.04, 2), 0.0), frames=2) == []
    assert math.dist(table.where("cup")[0].position, (1.5, -0.3, 0.8)) < 0.08


def test_a_pushed_table_takes_along_even_what_the_detector_misses():
    table = Tabletop({"dining table": TABLE, **room().things}, furniture=CUPBOARDS, supports=True)
    far = {"pose": Pose.looking_at((-0.4, 0.0, 1.4), (1.5, 0.0, 0.7))}
    table.look(**far)
    for name in table.things:
        table.move(name, dy=0.35)
    assert "vanished" not in dict(visit(table, error=OFF, missed=["vase"], frames=6, **far))
    for label, y in (("cup", 0.05), ("vase", 0.65)):
        [belief] = table.where(label)
        assert belief.position[1] == pytest.approx(y, abs=0.06)


def test_the_room_outlasts_a_restart_and_follows_a_new_map(tmp_path):
    table = room(Memory.open(tmp_path / "home.db"))
    table.look()
    table.memory.close()
    table.memory, rebuilt = Memory.open(tmp_path / "home.db"), Pose.planar(7.0, -3.0, 1.0)
    table.memory.reanchor(rebuilt)
    assert visit(table, error=rebuilt @ OFF) == []
    assert table.where("cup")[0].position == pytest.approx(rebuilt.apply((1.5, -0.3, 0.8)), abs=0.03)
    table.memory.close()


def test_a_reset_forgets_the_room_too():
    table = room()
    table.look()
    table.memory.reset()
    visit(table, error=OFF)
    assert table.where("cup")[0].position == pytest.approx(OFF.apply((1.5, -0.3, 0.8)), abs=0.03)


def test_frames_that_are_left_out_are_reported(caplog):
    table = room()
    assert table.look(pose_sigma_m=3.0) == []
    assert "left out 4 frame(s)" in caplog.text and "lost_sigma_m" in caplog.text


def test_a_thing_that_another_half_hides_is_not_lifted_onto_that():
    bear = Solid((1.75, 0.08, 0.86), (0.14, 0.16, 0.22), color=(220, 190, 30))
    table = Tabletop({"vase": standing(1.5, 0.0, (0.12, 0.12, 0.24)), "teddy bear": bear})
    table.look(pose=Pose.looking_at((0.2, 0.0, 1.1), (1.5, 0.0, 0.85)))
    assert table.where("teddy bear")[0].position == pytest.approx(bear.center, abs=0.07)


def test_one_bad_box_at_the_start_of_a_visit_does_not_replace_a_large_things():
    table = Tabletop({"dining table": Solid((2.2, 0.0, 0.35), (0.7, 0.7, 0.7))}, furniture=CUPBOARDS)
    table.look(8)
    [before] = table.where("dining table")
    table.t += HOURS
    view = table.view()
    [seen] = view.detections
    bad = replace(seen, position=tuple(np.add(seen.position, (0.0, 0.075, 0.0))), truncated=False)
    table.memory.observe(replace(view, detections=[bad]))
    [after] = table.where("dining table")
    assert after.last_seen == view.t and after.position == pytest.approx(before.position, abs=0.03)
    assert table.look(6) == []
