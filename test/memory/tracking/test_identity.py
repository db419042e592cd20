import math

import pytest

from emem_ros import Box, Place, Told
from emem_ros.perception.detectors.detector import Box2D
from support.solids import Solid, camera
from support.tabletop import Tabletop, standing

BLUE = (30, 60, 200)
LONG_TABLE = Solid((1.6, 0.0, 0.375), (0.8, 2.4, 0.75), color=(140, 100, 60))


@pytest.mark.parametrize("apart_m", [0.11, 0.2, 0.6])
def test_two_cups_stay_two_cups(apart_m):
    table = Tabletop({"cup#a": standing(1.5, -apart_m / 2), "cup#b": standing(1.5, apart_m / 2)})
    table.look()
    table.look(missed=["cup#a"])
    table.look(missed=["cup#b"])
    assert table.statuses() == {"cup-1": "fresh", "cup-2": "fresh"} and len(table.changes) == 2


def test_of_two_cups_the_one_that_left_its_spot_has_moved():
    table = Tabletop({"cup#a": standing(1.5, -0.3), "cup#b": standing(1.5, 0.3)})
    table.look()
    [left] = [cup.object for cup in table.where("cup") if cup.position[1] < 0]
    table.move("cup#a", dx=-0.2, dy=0.4)
    assert table.look() == [("moved", left)]


def test_two_different_cups_that_swap_spots_have_both_moved():
    table = Tabletop({"cup#red": standing(1.5, -0.3), "cup#blue": standing(1.5, 0.3, color=BLUE)})
    table.look()
    names = {cup.color: cup.object for cup in table.where("cup")}
    table.t += 600
    table.move("cup#red", dy=0.6)
    table.move("cup#blue", dy=-0.6)
    table.look(10)
    assert {cup.object: round(cup.position[1], 1) for cup in table.where("cup")} == {
        names["red"]: 0.3,
        names["blue"]: -0.3,
    }


def test_a_second_cup_beside_one_that_is_still_there_is_new():
    table = Tabletop({"cup#a": standing(1.5, -0.3)})
    table.look()
    table.things["cup#b"] = standing(1.5, 0.3)
    assert table.look() == [("appeared", "cup-2")]


def test_a_label_that_flickers_stays_one_object():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    for label in ["bowl", "cup", "cup", "bowl", "cup", "vase", "cup", "bowl", "cup", "cup"]:
        table.look(1, called={"cup": label})
    assert [belief.label for belief in table.memory.objects()] == ["cup"] and len(table.changes) == 1


def test_another_kind_of_thing_on_the_same_spot_is_another_object():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    table.look()
    table.t += 600
    table.things = {"orange": standing(1.5, 0.1, (0.08, 0.08, 0.08), color=(240, 140, 20))}
    table.look(8)
    assert table.statuses() == {"cup-1": "missing", "orange-1": "fresh"}


def sweep(table, *offsets_m):
    for y in offsets_m:
        table.look(pose=camera(eye=(0.5, y, 1.4), target=(1.6, y, 0.7)))


def test_a_table_seen_in_parts_is_one_table_and_its_cup_is_not_merged_into_it():
    table = Tabletop({"dining table": LONG_TABLE, "cup": standing(1.5, 0.8)}, furniture=[], supports=True)
    sweep(table, -0.9, 0.9, 0.0, -0.9)
    assert sorted((change.kind, change.label) for change in table.changes) == [
        ("appeared", "cup"),
        ("appeared", "dining table"),
    ]
    [found] = table.where("dining table")
    assert math.dist(found.position[:2], LONG_TABLE.center[:2]) < 0.2 and max(found.size) == pytest.approx(2.4, abs=0.3)
    assert [status.place.name for status in table.memory.places()] == ["dining table"]
    assert table.where("cup")[0].place == "dining table"


def test_a_table_that_was_named_is_not_found_again():
    table = Tabletop({"dining table": LONG_TABLE}, furniture=[], supports=True)
    table.memory.add_place(Place("workbench", box=Box((1.6, -0.7, 0.73), (0.8, 1.0, 0.04))))
    sweep(table, 0.9, 0.0, -0.9)
    assert [status.place.name for status in table.memory.places()] == ["workbench"]


def test_a_few_loose_boxes_do_not_drag_a_large_thing():
    monitor = standing(1.4, 0.0, (0.06, 0.62, 0.4), round=False, color=(20, 20, 20))
    table = Tabletop({"tv": monitor})
    table.clutter.append(standing(1.75, 0.25, (0.3, 0.5, 0.5), round=False, color=(20, 20, 20)))
    close = camera(eye=(0.75, -0.15, 1.1), target=(1.4, -0.15, 0.95))
    for _ in range(4):
        table.look(6, pose=close)
        table.look(1, pose=close, missed=["tv"], stray=[Box2D("tv", (0, 0, 320, 240), 0.9)])
    [found] = table.where("tv")
    assert abs(found.position[0] - 1.4) < 0.06


def test_frames_settle_where_a_person_said_that_it_is():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    table.memory.add_place(Place("desk", box=Box((1.5, 0.0, 0.73), (0.8, 1.4, 0.04))))
    table.memory.tell(Told(table.t, "cup", "desk"))
    table.look()
    [cup] = table.where("cup")
    assert cup.place == "desk" and cup.position and cup.still_there > 0.95


def test_a_cup_that_was_just_seen_is_all_but_certain():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    table.look(3)
    table.move("cup", dy=-0.4)
    table.look(3)
    assert table.memory.where("cup", table.t + 4)[0].still_there > 0.96


def elsewhere(table, label, y):
    """Shows an object at a far end of a long table, with no other spot in view."""
    table.t += 900
    table.things = {label: standing(1.5, y)}
    return table.look(pose=camera(eye=(0.6, y, 1.3), target=(1.5, y, 0.8)))


def test_a_thing_that_is_one_of_a_kind_is_recognised_elsewhere():
    table = Tabletop({}, furniture=[Solid((1.5, 0, 0.73), (0.8, 9.0, 0.04))])
    elsewhere(table, "clock", -3.0)
    assert elsewhere(table, "clock", 0.0) + elsewhere(table, "clock", 3.0) == [("moved", "clock-1")] * 2


def test_two_that_were_taken_for_one_are_told_apart_when_the_first_is_seen_again():
    table = Tabletop({}, furniture=[Solid((1.5, 0, 0.73), (0.8, 9.0, 0.04))])
    for y in (-3.0, 3.0, -3.0):
        elsewhere(table, "clock", y)
    assert elsewhere(table, "clock", 3.0) + elsewhere(table, "clock", -3.0) == []
    assert sorted(round(clock.position[1]) for clock in table.where("clock")) == [-3, 3]


def test_like_cups_in_two_rooms_are_two_cups():
    table = Tabletop({}, furniture=[Solid((1.5, 0, 0.73), (0.8, 9.0, 0.04))])
    assert elsewhere(table, "cup", -3.0) + elsewhere(table, "cup", 3.0) == [
        ("appeared", "cup-1"),
        ("appeared", "cup-2"),
    ]


@pytest.mark.parametrize(("watched", "entries"), [(False, 1), (True, 2)])
def test_a_bowl_that_came_and_went_was_the_known_one_unless_that_was_seen_meanwhile(watched, entries):
    table = Tabletop({}, furniture=[Solid((1.5, 0, 0.73), (0.8, 9.0, 0.04))])
    table.in_color = False
    table.memory.add_place(Place("far end", box=Box((1.5, 3.0, 0.73), (0.6, 0.6, 0.04))))
    far = camera(eye=(0.6, 3.0, 1.3), target=(1.5, 3.0, 0.8))
    table.look(pose=far)
    elsewhere(table, "bowl", -3.0)
    table.things["bowl#2"] = standing(1.5, 3.0)
    table.t += 160
    assert table.look(pose=far) == [("appeared", "bowl-2")]
    if watched:
        table.look(pose=camera(eye=(0.6, -3.0, 1.3), target=(1.5, -3.0, 0.8)))
    del table.things["bowl#2"]
    table.t += 600
    table.look(pose=far)
    assert len(table.where("bowl")) == entries
