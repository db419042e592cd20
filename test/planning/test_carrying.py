import math

import pytest

from emem_ros import Memory, Told
from emem_ros.model.records import Correction, Event
from emem_ros.planning.human import Nobody
from emem_ros.planning.job import Outcome
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import NEVER_ASK_S
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.world import World
from support.flat import Flat


def test_a_fetched_object_is_put_at_the_place_and_that_teaches_no_rule():
    flat = Flat()
    assert flat.planner.fetch("orange", "the coffee table").succeeded
    assert flat.world.place_of("orange") == "coffee table"
    assert flat.memory.where("orange", flat.t)[0].place == "coffee table"
    assert len(flat.said("Glancing")) == 2
    assert not flat.memory.where_to_put("orange", flat.t)


def test_with_no_place_it_comes_back_and_lets_go_only_when_told():
    flat = Flat("got it")
    start = flat.pose()
    assert flat.planner.fetch("orange").message == "I handed over the orange."
    assert math.dist(start[:2], flat.pose()[:2]) < 0.1
    assert "still holding" in flat.planner.fetch("banana").message
    assert flat.world.place_of("banana") == "gripper"
    assert flat.planner.find("banana").message == "I am holding the banana."
    assert "still holding the banana" in flat.planner.fetch("bottle").message
    assert flat.planner.put_away("", "counter").succeeded
    assert flat.world.place_of("banana") == "counter"


def test_without_an_arm_or_with_an_unknown_place_it_refuses_before_driving():
    flat = Flat()
    assert "unknown place 'attic'" in flat.planner.fetch("orange", "attic").message
    assert "do not know where the orange goes" in flat.planner.put_away("orange").message
    flat.set(can_manipulate=False)
    assert "no manipulation server" in flat.planner.fetch("orange").message
    assert not flat.goals


def test_an_object_that_is_taken_just_before_the_pick_is_searched_for_again():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    flat.when(lambda: flat.steps, lambda: flat.world.put("orange", "sideboard"))
    assert flat.planner.fetch("orange", "coffee table").succeeded
    assert flat.steps == [("pick", "counter"), ("pick", "sideboard"), ("place", "coffee table")]


def test_what_is_out_of_reach_is_tried_from_another_side_and_locks_nothing():
    flat = Flat()
    work, poses = flat.manipulate, []

    def manipulate(step):
        poses.append(flat.pose())
        return Outcome(False, "out of reach") if len(poses) == 2 else work(step)

    flat.manipulate = manipulate
    assert flat.planner.put_away("orange", "left drawer").succeeded
    assert flat.world.place_of("orange") == "left drawer"
    assert math.dist(poses[1][:2], poses[2][:2]) > 0.3


def test_a_new_kind_of_object_is_put_away_by_a_learned_rule():
    flat = Flat()
    for label in ("apple", "banana"):
        flat.memory.correct(Correction(flat.t, label, "right drawer"))
    assert flat.planner.put_away("orange").place == "right drawer"
    assert flat.steps == [("pick", "counter"), *((step, "right drawer") for step in ("open", "place", "close"))]
    assert not flat.person.asked
    assert flat.said("experience says")
    assert "already" in flat.planner.put_away("orange").message


def test_it_asks_where_a_thing_goes_once_and_then_knows():
    flat = Flat("请放在茶几上")
    assert flat.planner.put_away("orange").place == "coffee table"
    flat.world.put("orange", "counter")
    flat.planner.look_around()
    assert flat.planner.put_away("orange").place == "coffee table"
    assert [question.kind for question in flat.person.asked].count("belongs") == 1


def test_a_drawer_that_was_found_locked_is_avoided_from_then_on():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    flat.world.set_drawer("left drawer", locked=True)
    assert flat.planner.put_away("orange", "left drawer").place == "right drawer"
    assert flat.planner.put_away("red cup", "a drawer").place == "right drawer"
    assert flat.said("Avoiding the left drawer")
    assert "it is locked" in flat.planner.fetch("bowl", "left drawer").message
    assert flat.steps.count(("open", "left drawer")) == 1


def test_a_stand_in_for_a_locked_drawer_is_asked_for_once_and_other_things_hear_nothing_of_it():
    flat = Flat("in the right drawer")
    flat.world.set_drawer("left drawer", locked=True)
    flat.memory.correct(Correction(flat.t, "cup", "left drawer"))
    assert [flat.planner.put_away(cup).place for cup in ("red cup", "blue cup")] == ["right drawer"] * 2
    assert len(flat.person.asked) == len(flat.said("Avoiding the left drawer")) == 1
    assert flat.planner.put_away("orange", "coffee table").succeeded
    assert len(flat.said("Avoiding")) == 1


def test_what_no_place_takes_is_put_back():
    flat = Flat()
    flat.world.set_drawer("left drawer", full=True)
    result = flat.planner.fetch("orange", "left drawer")
    assert not result.succeeded
    assert "put it back" in result.message
    assert flat.world.place_of("orange") == "counter"


def test_a_full_drawer_is_still_opened_to_take_something_out():
    flat = Flat()
    assert flat.planner.put_away("orange", "left drawer").succeeded
    flat.memory.record(Event(flat.t, "place", "failed", target="left drawer", reason="full"))
    assert flat.planner.fetch("orange", "coffee table").succeeded


def test_it_keeps_hold_and_asks_again_until_it_hears_a_clear_yes():
    flat = Flat("hold on", "don't let go", "  ", "what?", "I've got it")
    assert "still holding" in flat.planner.fetch("orange").message
    assert (flat.world.place_of("orange"), len(flat.person.asked)) == ("gripper", 3)
    assert flat.planner.fetch("orange").message == "I handed over the orange."
    assert len(flat.person.asked) == 5


@pytest.mark.parametrize("reason", ["the goal was aborted", ""])
def test_an_arm_that_fails_for_its_own_reasons_locks_no_drawer(reason):
    flat = Flat()
    work = flat.manipulate
    flat.manipulate = lambda step: Outcome(False, reason) if step.action == "open" else work(step)
    assert "put it back" in flat.planner.fetch("orange", "left drawer").message
    assert all(status.usable for status in flat.memory.places(flat.t))


def test_what_another_robot_holds_is_not_in_this_one_s_gripper():
    flat = Flat(robot_name="b")
    flat.world.remove("banana")
    flat.memory.record(Event(flat.t, "pick", "succeeded", "banana", robot="a"))
    assert flat.planner.find("banana").message == "Another robot is holding the banana: it is in a/gripper."
    assert flat.planner.fetch("orange").place == "b/gripper"
    assert flat.planner.put_away("", "desk").succeeded
    assert [flat.memory.where(label, flat.t)[0].place for label in ("banana", "orange")] == ["a/gripper", "desk"]


@pytest.mark.parametrize(
    ("replies", "guessed"), [((), True), (("hmm",), True), (("either",), False), (("the red one",), False)]
)
def test_it_says_so_if_it_guessed_which_was_meant(replies, guessed):
    flat = Flat(*replies)
    for result in (flat.planner.find("my mug"), flat.planner.fetch("my mug", "desk")):
        assert result.succeeded and ("That was a guess" in result.message) == guessed


def test_a_thing_that_is_fetched_to_the_surface_that_it_is_on_is_seen_there():
    world, memory, changes = World(), Memory.open(None), []
    for place in world.home.places:
        memory.add_place(place)
    robot = SimulatedRobot(world, lambda view: changes.extend(memory.observe(view)), 1.8e9, color=False)
    planner = Planner(memory, robot, Nobody())
    memory.tell(Told(robot.now(), "orange", "counter"))
    assert planner.fetch("orange", "counter").message == "I put the orange on the counter."
    planner.look_around()
    (orange,) = memory.where("orange", robot.now())
    assert (orange.status, orange.place) == ("fresh", "counter") and orange.position
    assert "vanished" not in [change.kind for change in changes if change.label == "orange"]
