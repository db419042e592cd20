import json

import pytest

from emem_ros.memory.memory import Memory
from emem_ros.model.records import Event
from support.home_log import HOUR, HomeLog, best, names, seen


@pytest.fixture
def log(tmp_path):
    home = HomeLog(tmp_path)
    home.correct("fork", "Drawer 2")
    home.correct("fork", "Drawer 1")
    return home


def usable(log):
    return names(log.ask("where_to_put", label="fork"))


def test_a_failed_open_makes_that_one_drawer_unusable_until_it_opens(log):
    log.act("open", "drawer_1", "failed")
    log.t += HOUR
    assert usable(log) == ["Drawer 2"]
    log.act("open", "drawer 2")
    log.act("navigate", "drawer 1")
    assert usable(log) == ["Drawer 2"]
    log.act("open", "DRAWER 1")
    assert usable(log) == ["Drawer 1", "Drawer 2"]


def test_the_knowledge_that_it_is_locked_goes_stale(log):
    log.act("open", "drawer 1", "failed")
    log.t += 13 * HOUR
    assert usable(log) == ["Drawer 1", "Drawer 2"]


def test_many_other_failures_there_do_not_unlock_it(log):
    log.act("open", "drawer 1", "failed")
    for _ in range(60):
        log.act("place", "drawer 1", "failed", label="fork")
    assert usable(log) == ["Drawer 2"]


def test_an_older_success_that_comes_late_does_not_unlock_it(log):
    log.act("open", "drawer 1", "failed")
    assert usable(log) == ["Drawer 2"]
    log.act("open", "drawer 1", t=log.t - 2)
    assert usable(log) == ["Drawer 2"]


def test_a_drawer_that_is_named_as_the_events_object_is_locked_too(log):
    log.add("event", action="open", result="failed", label="drawer 1")
    assert usable(log) == ["Drawer 2"]


def test_a_box_in_a_locked_cabinet_is_unusable(log):
    log.view(seen("box", "cabinet", instance="drawer 1"))
    log.act("open", "cabinet", "failed")
    assert usable(log) == ["Drawer 2"]


@pytest.mark.parametrize(
    ("action", "result", "reason", "states"),
    [
        ("open", "succeeded", None, {"open"}),
        ("close", "succeeded", None, {"closed"}),
        ("open", "failed", None, {"closed", "locked"}),
        ("open", "failed", "robot: the arm is out of reach", set()),
        ("open", "failed", "the goal was aborted", set()),
        ("open", "failed", "the arm is stuck", set()),
        ("open", "failed", "the drawer is jammed", {"closed", "locked"}),
        ("close", "failed", "the goal was aborted", set()),
        ("place", "failed", "the queue is full", set()),
        ("close", "failed", None, {"open"}),
        ("pick", "failed", "It's LOCKED.", {"closed", "locked"}),
        ("place", "failed", "door_closed", {"closed"}),
        ("place", "failed", "Full!", {"full"}),
        ("place", "failed", "no free space left", {"full"}),
        ("place", "failed", "抽屉满了", {"full"}),
        ("place", "failed", "wrong room", set()),
        ("place", "failed", "be careful", set()),
        ("navigate", "failed", "locked", set()),
    ],
)
def test_what_an_outcome_reveals(action, result, reason, states):
    with Memory.open() as memory:
        memory.record(Event(10.0, action, result, target="drawer", reason=reason, id="e1"))
        (now,), (later,), (before,) = (memory.places(t) for t in (20.0, 24 * HOUR, 5.0))
    assert {state.name for state in now.states} == states and before.states == ()
    assert all(state.because == "e1" and not state.stale for state in now.states)
    assert now.usable == states.isdisjoint({"locked", "full"})
    assert later.usable and all(state.stale for state in later.states)


def test_taking_something_out_makes_room(log):
    log.act("place", "drawer 1", "failed", label="fork", reason="full")
    assert usable(log) == ["Drawer 2"]
    log.act("pick", "drawer 1", label="ladle")
    assert usable(log)[0] == "Drawer 1"


def test_an_object_carries_its_state_along_and_it_goes_stale(log):
    log.view(seen("suitcase", "bed", instance="case"))
    log.add("event", action="open", result="succeeded", instance="case")
    log.view(seen("suitcase", "hall", instance="case"))
    assert [(s["name"], s["stale"]) for s in log.ask("where", instance="case")[0]["states"]] == [("open", False)]
    log.t += 2 * HOUR
    assert log.ask("where", instance="case")[0]["states"][0]["stale"]


def test_pick_and_place_move_the_object_and_a_failure_does_not(log):
    log.view(seen("cup", "desk"))
    for reason in ("slipped", "IK solution not found", "gripper is not empty"):
        log.act("pick", "desk", "failed", label="cup", reason=reason)
        assert log.ask("where", label="cup")[0]["status"] == "fresh"
    log.act("pick", "desk", label="cup")
    log.act("place", "sink", "failed")
    assert best(log.ask("where", label="cup")) == "gripper"
    log.act("place", "sink")
    assert best(log.ask("where", label="cup")) == "sink"
    log.act("pick", "sink", "failed", label="cup", reason="not_found")
    assert log.ask("where", label="cup")[0]["status"] == "missing"


def test_each_robot_of_a_fleet_sets_down_what_it_picked_up(log):
    log.view(seen("cup", "desk"), seen("bowl", "desk"))
    log.act("pick", "desk", label="cup", robot="robot_a")
    log.act("pick", "desk", label="bowl", robot="robot_b")
    log.act("place", "sink", robot="robot_a")
    assert best(log.ask("where", label="cup")) == "sink"
    log.t += 100 * HOUR
    assert best(log.ask("where", label="bowl")) == "robot_b/gripper"


def test_the_command_line_lists_events_and_the_rules_that_cite_them(log):
    log.act("open", "drawer 1", "failed", reason="jammed \x1b[2J", id="e7")
    log.act("navigate", "hall")
    assert log.run("events", "DRAWER_1").splitlines() == [
        "2026-01-05 09:00  fork belongs in Drawer 1  [fork>Drawer 1]",
        "2026-01-05 09:00  open Drawer 1: failed (jammed  [2J)  [e7]",
    ]
    listed = [json.loads(line) for line in log.run("events", "--json").splitlines()]
    assert [line["type"] for line in listed] == ["correction", "correction", "event", "event"]
    assert log.run("events", "attic") == "No event names attic.\n"
    assert "Drawer 2, because of fork>Drawer 2" in log.run("where-to-put", "spoon")
    assert json.loads(log.run("where-to-put", "banana", "--json")) == {"places": []}
