import math
from dataclasses import replace

import pytest

from emem_ros import Box, Detection, Memory, Place, Told, View
from emem_ros.common.durations import HOUR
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


@pytest.mark.parametrize("later_s", [5.0, 24 * HOUR])
def test_a_table_whose_corner_was_taken_for_all_of_it_has_not_moved_when_the_rest_shows(later_s):
    desk = Solid((1.6, 0.0, 0.25), (0.6, 1.0, 0.5), color=(140, 100, 60))
    table, pose = Tabletop({"dining table": desk}, furniture=[]), camera(eye=(-0.2, 0.0, 1.2), target=(1.6, 0.0, 0.3))
    corner = Detection("dining table", (1.35, 0.45, 0.12), (0.08, 0.08, 0.24), score=0.9)
    for _ in range(6):
        table.t += 1.0
        table.changes += table.memory.observe(replace(table.view(pose), detections=[corner]))
    table.t += later_s
    table.look(6, pose=pose)
    assert [(change.kind, change.object) for change in table.changes] == [("appeared", "dining table-1")]
    [found] = table.where("dining table")
    assert math.dist(found.position, desk.center) < 0.1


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


def long_table():
    return Tabletop({}, furniture=[Solid((1.5, 0, 0.73), (0.8, 9.0, 0.04))])


def test_a_personal_thing_is_recognised_elsewhere():
    table = long_table()
    elsewhere(table, "keys", -3.0)
    assert elsewhere(table, "keys", 0.0) + elsewhere(table, "keys", 3.0) == [("moved", "keys-1")] * 2


def spots_in_history(table, name):
    return {round(row.position[1]) for row in table.memory.history(name)}


def test_two_clocks_that_never_move_each_keep_their_own_history():
    table = long_table()
    for y in (-3.0, 3.0, -3.0):
        elsewhere(table, "clock", y)
    assert [spots_in_history(table, name) for name in ("clock-1", "clock-2")] == [{-3}, {3}]


def guessed(table):
    """A laptop, and soon after one like it, with the first spot out of view."""
    elsewhere(table, "laptop", -3.0)
    table.t -= 800
    assert elsewhere(table, "laptop", 3.0) == [("moved", "laptop-1")]
    return {round(each.position[1]): each.probability for each in reversed(table.where("laptop")[0].candidates)}


def test_a_doubtful_reidentification_shows_as_a_probability_until_the_old_spot_is_seen_empty():
    table = long_table()
    chances = guessed(table)
    assert 0.5 < chances[3] < 0.97 and chances[-3] == pytest.approx(1 - chances[3], abs=0.02)
    table.look(pose=camera(eye=(0.6, -3.0, 1.3), target=(1.5, -3.0, 0.8)))
    assert table.where("laptop")[0].still_there > 0.98


def test_a_wrong_guess_is_undone_when_the_old_spot_turns_out_to_be_filled():
    table = long_table()
    guessed(table)
    table.t -= 890
    assert elsewhere(table, "laptop", -3.0) == [("appeared", "laptop-2"), ("moved", "laptop-1")]
    assert [spots_in_history(table, name) for name in ("laptop-1", "laptop-2")] == [{-3}, {3}]
    assert set(table.statuses().values()) == {"fresh"}


@pytest.mark.parametrize("label", ["cup", "coffee cup"])
def test_like_cups_in_two_rooms_are_two_cups(label):
    table = long_table()
    changes = elsewhere(table, label, -3.0) + elsewhere(table, label, 3.0)
    assert changes == [("appeared", f"{label}-1"), ("appeared", f"{label}-2")]


def test_a_newcomer_becomes_a_known_object_once_that_ones_spot_is_seen_empty():
    table = long_table()
    elsewhere(table, "cup", -3.0)
    elsewhere(table, "cup", 3.0)
    assert any(round(each.position[1]) == 3 for each in table.memory.where(instance="cup-1")[0].candidates)
    changes = table.look(pose=camera(eye=(0.6, -3.0, 1.3), target=(1.5, -3.0, 0.8)))
    assert changes == [("forgotten", "cup-2"), ("moved", "cup-1")] and spots_in_history(table, "cup-1") == {-3, 3}


def test_a_known_thing_keeps_its_name_through_a_run_of_wrong_labels():
    table = Tabletop({"cup": standing(1.5, -0.3)})
    table.look(8)
    table.t += 3600
    assert table.look(called={"cup": "apple"}) == []
    assert table.statuses() == {"cup-1": "fresh"}


@pytest.mark.parametrize(("ever_together", "entries"), [(False, 1), (True, 2)])
def test_look_alikes_that_only_ever_take_turns_are_one(ever_together, entries):
    spots = {"a": (0.0, 0.0, 0.8), "b": (4.0, 0.0, 0.8)}
    memory = Memory.open()

    def tour(t, *at):
        for place, position in spots.items():
            t += 60
            seen = [Detection("bowl", position, (0.15, 0.15, 0.06), place=place)] * (place in at)
            memory.observe(View(t, seen, inspected=[place]))

    for t, place in ((0.0, "a"), (60.0 if ever_together else 700.0, "b")):  # the first one's spot is not looked at
        memory.observe(View(t, [Detection("bowl", spots[place], (0.15, 0.15, 0.06), place=place)]))
    assert len(memory.where("bowl", HOUR)) == 2
    memory.observe(View(1400.0, [Detection("bowl", spots["a"], (0.15, 0.15, 0.06), place="a")]))
    for number in range(3, 12):
        tour(number * HOUR, "ab"[number % 2])
    assert len(memory.where("bowl", 12 * HOUR)) == entries
