"""Relations, containers, furniture and appearance, as a log tells of them."""

import math
from dataclasses import replace

import pytest

from emem_ros.memory.memory import Memory
from support.home_log import HomeLog, best, names, seen
from support.solids import CUP, TABLE, Solid, camera


@pytest.fixture
def log(tmp_path):
    return HomeLog(tmp_path)


def relations(log, label):
    return {(each["kind"], each["target"]) for each in log.ask("where", label=label)[0].get("relations", ())}


def test_a_new_relation_retires_the_old_and_keeps_attributes_and_history(log):
    log.place("study", "room", center=[0, 0, 1.2], size=[4, 4, 2.4])
    log.place("desk", center=[1, 0, 0.73], size=[1.2, 0.6, 0.04])
    log.place("fridge", "container", room="kitchen")
    log.view(
        seen("cup", position=[1, 0, 0.8], instance="mug", caption="a red mug"), seen("pen", position=[1.2, 0, 0.76])
    )
    then = log.t
    assert relations(log, "cup") == {("on", "desk"), ("in_room", "study"), ("near", "pen-1")}
    log.view(seen("cup", "fridge", instance="mug"))
    assert relations(log, "cup") == {("in", "fridge"), ("in_room", "kitchen")}
    assert relations(log, "pen") == {("on", "desk"), ("in_room", "study")}
    assert names(log.ask("what_is_at", place="study")) == ["pen-1"]
    assert best(log.ask("search", text="red mug")) == "fridge"
    assert best(log.ask("where_was", instance="mug", at=then + 1)) == "desk"


def test_what_is_in_a_box_moves_with_the_box(log):
    box = {"size": [0.4, 0.3, 0.3], "instance": "box"}
    log.view(seen("box", position=[1, 0, 0.15], **box), seen("book", position=[1.05, 0, 0.1]))
    log.view(seen("box", position=[5, 2, 0.15], **box))
    first = log.ask("where", label="book")[0]["candidates"][0]
    assert first["place"] == "box" and first["position"] == pytest.approx([5.05, 2, 0.1])


@pytest.mark.parametrize("declared", [True, False])
def test_a_box_that_the_robot_carries_takes_its_contents_to_another_room(log, declared):
    log.place("bed", room="bedroom")
    log.place("desk", room="study")
    if declared:
        log.place("box", "container", room="bedroom")
    log.view(seen("box", "bed"), seen("book", "box"))
    log.act("pick", "bed", label="box")
    log.act("place", "desk")
    assert relations(log, "book") == {("in", "box"), ("in_room", "study")}
    assert set(names(log.ask("what_is_at", place="study"))) == {"box-1", "book-1"}
    assert set(names(log.ask("search", text="what is on the desk"))) == {"box-1", "book-1"}
    assert log.ask("what_is_at", place="bedroom") == []


def test_a_container_that_is_given_a_new_centre_takes_its_contents(log):
    log.place("crate", "container", center=[1, 0, 0.2], size=[0.4, 0.4, 0.4])
    log.view(seen("book", position=[1, 0, 0.1]))
    log.place("crate", "container", center=[4, 0, 0.2], size=[0.4, 0.4, 0.4])
    assert log.ask("where", label="book")[0]["candidates"][0]["position"] == pytest.approx([4, 0, 0.1])


@pytest.mark.parametrize(("shift_m", "status"), [(0.2, "fresh"), (0.5, "suspect"), (2.0, "suspect")])
@pytest.mark.parametrize("identity", [{}, {"instance": "table"}])
def test_furniture_that_moved_half_a_metre_makes_what_stood_on_it_suspect(log, shift_m, status, identity):
    table = {"size": [1.2, 0.8, 0.75], **identity}
    log.place("floor", center=[0, 0, -0.01], size=[10, 10, 0.02])
    log.view(seen("dining table", position=[1, 0, 0.375], **table), seen("vase", position=[1.1, 0, 0.85]))
    log.view(seen("dining table", position=[1 + shift_m, 0, 0.375], **table))
    assert log.ask("where", label="vase")[0]["status"] == status


def test_a_turn_in_place_is_a_change(log):
    for yaw in (0.0, 0.05, math.pi / 2):
        log.view(seen("chair", position=[1, 0, 0.45], size=[0.5, 0.5, 0.9], yaw=yaw))
    (chair,) = log.ask("where", label="chair")
    with Memory.open(log.db, read_only=True) as memory:
        turns = [row.t for row in memory.history(chair["object"]) if row.kind == "turned"]
    assert turns == [log.t] and chair["yaw"] == pytest.approx(math.pi / 2)


def test_searching_a_room_says_nothing_of_a_closed_drawer(log):
    log.place("drawer", "container", room="study")
    log.place("desk", room="study")
    log.view(seen("scissors", "drawer"), seen("pen", "desk"))
    log.act("close", "drawer")
    log.view(inspected=["study"])
    assert [log.ask("where", label=label)[0]["status"] for label in ("scissors", "pen")] == ["fresh", "missing"]
    log.act("open", "drawer")
    log.view(inspected=["study"])
    assert log.ask("where", label="scissors")[0]["status"] == "missing"


def test_a_drawer_that_the_log_calls_inspected_was_searched_even_if_no_event_opened_it(log):
    log.view(seen("scissors", "drawer"))
    log.act("close", "drawer")
    log.view(inspected=["drawer"])
    assert log.ask("where", label="scissors")[0]["status"] == "missing"


@pytest.mark.parametrize("position", [{}, {"position": [1.5, 0, 0.6]}])
def test_frames_of_a_drawers_front_say_nothing_of_its_contents(log, position):
    front = Solid((1.5, 0, 0.6), (0.4, 0.5, 0.3))
    log.place("drawer", "container", center=front.center, size=front.size)
    log.view(seen("bowl", "drawer", size=[0.15, 0.15, 0.1], **position))
    log.frames([], [front], count=12)
    (bowl,) = log.ask("where", label="bowl")
    assert bowl["status"] == "fresh" and best([bowl]) == "drawer"


def test_rooms_surfaces_and_containers_are_found_from_furniture(log):
    log.view(
        seen("refrigerator", position=[0, 0, 0.9], size=[0.7, 0.7, 1.8]),
        seen("dining table", position=[1.4, 0, 0.375], size=[1.2, 0.8, 0.75]),
        seen("milk", position=[0, 0.1, 1.0]),
        seen("plate", position=[1.4, 0.1, 0.77]),
    )
    assert {("in", "refrigerator"), ("in_room", "kitchen")} <= relations(log, "milk")
    assert {("on", "dining table"), ("in_room", "kitchen")} <= relations(log, "plate")
    assert names(log.ask("search", text="厨房里的盘子")) == ["plate-1"]


def test_of_two_mugs_the_right_one_is_found_again_in_another_room(log):
    blue = replace(CUP, center=(1.5, -0.2, 0.8), color=(30, 60, 200))
    log.frames([("cup", CUP), ("cup", blue)], [TABLE])
    before = {cup["color"]: cup["object"] for cup in log.ask("where", label="cup")}
    log.frames([], [TABLE], count=5)
    far_table, far_blue = (
        replace(solid, center=(1.5, solid.center[1] + 8, solid.center[2])) for solid in (TABLE, blue)
    )
    log.frames([("cup", far_blue)], [far_table], camera((0.4, 8.4, 1.2), far_blue.center))
    after = {cup["object"]: cup for cup in log.ask("where", label="cup")}
    assert {name: cup["status"] for name, cup in after.items()} == {before["blue"]: "fresh", before["red"]: "missing"}
    assert math.dist(after[before["blue"]]["candidates"][0]["position"], far_blue.center) < 0.05


def test_captions_tell_two_mugs_apart_where_there_are_no_pictures(log):
    log.view(seen("mug", "desk", caption="a red mug"), seen("mug", "desk", caption="a blue mug"))
    (blue,) = names(log.ask("search", text="blue mug"))
    log.view(inspected=["desk"])
    log.view(seen("mug", "sink", caption="a blue mug"))
    assert [(mug["object"], best([mug])) for mug in log.ask("search", text="blue mug")] == [(blue, "sink")]
    assert log.ask("search", text="red mug")[0]["status"] == "missing"
