"""Detections that are true to the image, and still no object to remember."""

import pytest

from emem_ros import Event, Memory
from emem_ros.io.log import read_log
from emem_ros.io.replay import Player
from support.solids import Solid, camera
from support.tabletop import Tabletop, standing


@pytest.fixture
def case(shared):
    def play(name):
        answers = Player(Memory.open()).play(read_log(shared / "data/cases" / name / "log.jsonl"))
        return {answer["id"]: answer["objects"] for answer in answers}

    return play


def test_a_held_cup_that_is_in_view_stays_one_cup_in_the_gripper(case):
    answers = case("carried_cup")
    for stop in ("v2 cup", "v3 cup"):
        assert [cup["candidates"][0]["place"] for cup in answers[stop]] == ["gripper"]


def test_what_moves_with_the_camera_is_the_robot(case):
    answers = case("own_gripper")
    assert [answers[f"v{stop} scissors"] for stop in (1, 2, 3)] == [[], [], []]
    assert len(answers["v3 cup"]) == 1


def test_a_reflection_in_a_wall_is_no_second_cup(case):
    [cup] = case("mirror")["cup"]
    assert cup["candidates"][0]["position"] == pytest.approx((1.30, 0.90, 0.81), abs=0.05)


def test_another_storey_at_the_same_coordinates_proves_no_absence(case):
    answers = case("two_floors_one_map_frame")
    assert [entry["status"] for label in ("cup", "dining table") for entry in answers[label]] == ["fresh", "fresh"]


def test_a_cup_on_three_books_leaves_three_books(case):
    answers = case("stacked")
    assert (len(answers["v1 book"]), len(answers["v1 cup"])) == (3, 1)


def test_a_cup_in_a_persons_hand_is_not_remembered_in_mid_air():
    person, held = Solid((2.6, 1.1, 0.85), (0.3, 0.45, 1.7)), Solid((2.35, 0.95, 1.1), (0.09, 0.09, 0.1), round=True)
    table = Tabletop({"person": person, "cup#held": held, "cup#down": standing(1.5, 0.0)})
    table.look(8, pose=camera(target=(2.0, 0.5, 1.0)))
    assert [round(cup.position[2], 1) for cup in table.where("cup")] == [0.8]


def test_a_thing_that_is_fetched_to_the_surface_it_was_on_does_not_vanish():
    table = Tabletop({"cup": standing(1.5, -0.3)})
    table.name_the_table()
    table.look()
    table.memory.record(Event(table.t + 5, "pick", "succeeded", instance="cup-1", target="table"))
    table.memory.record(Event(table.t + 15, "place", "succeeded", instance="cup-1", target="table"))
    table.t += 15
    table.move("cup", dy=0.5)
    assert "vanished" not in dict(table.look(8))
    [cup] = table.where("cup")
    assert (cup.object, cup.status, round(cup.position[1], 1)) == ("cup-1", "fresh", 0.2)
