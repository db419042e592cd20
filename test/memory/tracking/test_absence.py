import pytest

from emem_ros import Box, Event, Place
from emem_ros.perception.detectors.detector import Box2D
from support.solids import Solid, camera
from support.tabletop import Tabletop, standing

CUP = standing(1.5, 0.1)
PHONE = standing(1.4, 0.0, (0.14, 0.07, 0.008), round=False, color=(20, 20, 20))
SCREEN = standing(1.25, 0.08, (0.1, 0.4, 0.35), round=False, color=(160, 130, 90))


@pytest.fixture
def table():
    table = Tabletop({"cup": CUP})
    table.look()
    return table


def test_free_space_in_three_frames_is_proof(table):
    del table.things["cup"]
    assert table.look(1) == [] and table.statuses() == {"cup-1": "suspect"}
    assert table.look(1) == [] and table.statuses() == {"cup-1": "stale"}
    assert table.look(1) == [("vanished", "cup-1")]
    [cup] = table.where("cup")
    assert cup.status == "missing" and cup.elsewhere > 0.9
    assert "free space" in " ".join(table.memory.explain("cup").reasons)


def test_an_object_that_comes_back_keeps_its_name(table):
    del table.things["cup"]
    table.look()
    table.things["cup"] = CUP
    assert table.look() == [("appeared", "cup-1")] and table.statuses() == {"cup-1": "fresh"}


def test_a_detector_that_merely_misses_it_proves_nothing(table):
    assert table.look(20, missed=["cup"]) == [] and table.statuses() == {"cup-1": "fresh"}


def test_something_in_front_proves_nothing_and_is_reported(table):
    table.clutter.append(SCREEN)
    assert table.look(20) == []
    [cup] = table.where("cup")
    assert cup.status == "fresh" and cup.unverifiable


def test_another_side_settles_what_was_hidden(table):
    table.clutter.append(SCREEN)
    del table.things["cup"]
    assert table.look() == []
    assert table.look(pose=camera(eye=(2.7, 0.0, 1.3))) == [("vanished", "cup-1")]


def test_a_hole_in_the_depth_proves_nothing(table):
    del table.things["cup"]
    assert table.look(10, holes=[standing(1.5, 0.1, (0.2, 0.2, 0.2))]) == []


@pytest.mark.parametrize(
    "how",
    [
        {"pose": camera(target=(0.3, 2.0, 0.8))},
        {"pose": camera(eye=(-4.0, 0.0, 1.3))},
        {"turn_rate_rad_s": 2.0},
        {"pose_sigma_m": 1.0},
    ],
    ids=["out of view", "out of range", "turning fast", "lost"],
)
def test_a_frame_that_could_not_have_shown_it_proves_nothing(table, how):
    del table.things["cup"]
    assert table.look(10, **how) == [] and table.statuses() == {"cup-1": "fresh"}


def test_a_closed_drawer_says_nothing_of_its_contents(table):
    table.memory.add_place(Place("drawer", "container", Box((1.5, 0.1, 0.8), (0.3, 0.3, 0.2))))
    table.memory.record(Event(table.t, "close", "succeeded", target="drawer"))
    del table.things["cup"]
    assert table.look(10) == []


def test_a_thing_too_thin_for_depth_goes_after_repeated_misses_in_close_view():
    table = Tabletop({"cell phone": PHONE})
    table.look(6)
    del table.things["cell phone"]
    assert table.look(3) == []
    assert table.look(7) == [("vanished", "cell phone-1")]


def test_a_thin_thing_that_the_detector_often_misses_is_given_longer():
    table = Tabletop({"cell phone": PHONE})
    for _ in range(8):
        table.look(1)
        table.look(1, missed=["cell phone"])
    assert table.look(7, missed=["cell phone"]) == []


def test_a_glass_that_depth_passes_through_is_not_gone_at_once():
    table = Tabletop({"wine glass": standing(1.5, 0.1, (0.07, 0.07, 0.18))})
    glass = table.things["wine glass"]
    table.look(6, holes=[glass])
    del table.things["wine glass"]
    assert table.look(3) == []
    assert table.look(8) == [("vanished", "wine glass-1")]


def test_furniture_that_was_taken_away_is_gone():
    chair = Solid((2.0, 0.0, 0.45), (0.45, 0.45, 0.9))
    table = Tabletop({"chair": chair}, furniture=[])
    table.look()
    del table.things["chair"]
    assert table.look() == [("vanished", "chair-1")]


def test_a_part_of_another_thing_is_not_gone_while_that_thing_stands_there():
    plant = standing(1.5, 0.1, (0.16, 0.16, 0.3))
    table = Tabletop({"potted plant": plant})
    [whole] = table.view().detections
    x0, y0, x1, y1 = whole.box_px
    table.look(8, stray=[Box2D("vase", (x0, y1 - 0.4 * (y1 - y0), x1, y1), 0.9)])
    assert table.where("vase") and table.look(10) == []


def test_a_thin_thing_on_a_glass_table_shows_in_the_depth():
    table = Tabletop({"book": standing(1.5, 0.0, (0.2, 0.15, 0.01), round=False)}, furniture=[])
    from_above = camera(eye=(1.2, 0.0, 1.6))
    table.look(pose=from_above)
    assert table.look(15, pose=from_above, missed=["book"]) == []
    del table.things["book"]
    assert table.look(3, pose=from_above) == [("vanished", "book-1")]


def test_a_wall_just_behind_its_spot_is_not_taken_for_it():
    table = Tabletop({"cup": CUP})
    table.clutter.append(Solid((1.65, 0.0, 1.0), (0.1, 1.4, 0.6)))
    table.look(pose_sigma_m=0.015)
    assert table.look(6, missed=["cup"], pose_sigma_m=0.015) == []
    del table.things["cup"]
    assert table.look(pose_sigma_m=0.015) == [("vanished", "cup-1")]
