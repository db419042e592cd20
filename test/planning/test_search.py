import math

import pytest

from emem_ros.memory.memory import Memory
from emem_ros.model.records import Event, Told
from emem_ros.model.view import Detection, View
from emem_ros.planning.context import Supervisor
from emem_ros.planning.job import Outcome
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import NEVER_ASK_S
from emem_ros.sim.people import Resident
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.story import FRAME_TOLERANCE_M
from emem_ros.sim.world import World
from support.flat import HOUR, Flat


def test_a_fresh_object_is_confirmed_from_a_stand_off_pose_that_faces_it():
    flat = Flat()
    result = flat.planner.find("Bottle")
    assert (result.succeeded, result.place, result.message) == (True, "desk", "The bottle is on the desk.")
    (goal,) = flat.goals
    x, y, _ = flat.world.position_of("bottle")
    assert flat.grid().is_free(goal[:2], 0.3)
    assert 0.8 < math.dist(goal[:2], (x, y)) < 2
    assert goal.yaw == pytest.approx(math.atan2(y - goal.y, x - goal.x), abs=0.1)
    assert not flat.person.asked
    assert all(each.doing and each.reason and "\n" not in str(each) for each in flat.decisions)
    assert flat.said("Glancing")


def test_an_object_that_is_gone_leads_to_a_question_and_the_reply_to_the_object():
    flat = Flat("it's on the kitchen table", interruption_cost_s=15.0)
    flat.t += 3 * HOUR
    flat.world.put("orange", "kitchen table")
    flat.world.put("bottle", "kitchen table")
    assert flat.planner.find("bottle").place == "kitchen table"
    assert [question.text for question in flat.person.asked] == [
        "I last saw the bottle on the desk 3 hours ago, and it isn't there now. "
        "Do you know where it is, or shall I search?"
    ]
    assert flat.said("Looking around")
    assert flat.said("I was told that it is there")


@pytest.mark.parametrize("replies", [(), ("no idea, search",), ("it's in the attic",), ("on the counter",)])
def test_it_goes_on_alone_after_silence_a_shrug_or_a_wrong_answer_and_asks_only_once(replies):
    flat = Flat(*replies, interruption_cost_s=1.0)
    flat.world.put("bottle", "coffee table")
    assert flat.planner.find("bottle").place == "coffee table"
    assert len(flat.person.asked) == 1


def test_a_later_task_does_not_repeat_the_question_until_the_object_has_been_seen_again():
    flat = Flat("on the counter", "on the desk", interruption_cost_s=1.0)
    flat.world.remove("bottle")
    assert not flat.planner.find("bottle").succeeded
    result = flat.planner.find("bottle")
    assert not result.succeeded
    assert "could not find" in result.message
    assert len(flat.person.asked) == 1
    flat.world.put("bottle", "sideboard")
    assert flat.planner.find("bottle").succeeded
    flat.world.put("bottle", "desk")
    assert flat.planner.find("bottle").place == "desk"
    assert len(flat.person.asked) == 2


def test_the_cost_of_an_interruption_decides_between_asking_and_searching():
    def questions(cost_s):
        flat = Flat("on the coffee table", interruption_cost_s=cost_s)
        flat.world.put("bottle", "coffee table")
        assert flat.planner.find("bottle").succeeded
        return len(flat.person.asked), flat.body.driven_m

    (always, direct_m), (cheap, _), (dear, searched_m) = map(questions, (0.0, 5.0, 3000.0))
    assert (always, cheap, dear) == (1, 1, 0)
    assert direct_m < searched_m


def test_never_mind_ends_the_search():
    flat = Flat("never mind", interruption_cost_s=0.0)
    assert flat.planner.find("bottle").message == "I was told to leave it."
    assert not flat.goals


def test_a_reply_may_name_a_room_or_a_neighbour():
    for reply in ("somewhere in the kitchen", "next to the banana", "在厨房"):
        flat = Flat(reply, interruption_cost_s=0.0)
        flat.world.put("apple", "counter")
        assert flat.planner.find("apple").place == "counter"
        assert all(pose.x < 3.01 for pose in flat.track)


def test_it_asks_which_of_two_cups_and_remembers_the_reply():
    flat = Flat("the red one")
    assert [flat.planner.find("cup").place for _ in range(2)] == ["kitchen table"] * 2
    (question,) = flat.person.asked
    assert sorted(question.options) == ["the blue cup on the sideboard", "the red cup on the kitchen table"]


def test_a_description_or_a_name_needs_no_question_and_the_other_cup_will_not_do():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    blue = flat.planner.find("the blue mug")
    assert blue.place == "sideboard"
    flat.world.put("blue cup", "counter")
    assert flat.planner.find(blue.object).place == "counter"
    assert flat.planner.find("红色的杯子").place == "kitchen table"


def test_a_thing_that_the_detector_cannot_see_is_not_searched_for():
    flat = Flat()
    flat.memory.tell(Told(flat.t, "keys", "desk"))
    result = flat.planner.find("keys")
    assert not result.succeeded
    assert "cannot see 'keys'" in result.message
    assert "on the desk" in result.message
    assert not flat.planner.find("  ").succeeded
    assert not flat.goals


@pytest.mark.parametrize("labels", [None, frozenset({"keys"})])
def test_a_thing_that_only_a_second_source_sees_is_gone_to(labels):
    flat = Flat(source="camera")
    flat.memory.observe(View(flat.t, [Detection("keys", (4.5, 5.2, 0.76), place="desk")], "tags", labels=labels))
    result = flat.planner.find("keys")
    assert (result.succeeded, result.place, len(flat.goals)) == (True, "desk", 1)
    assert "I cannot see it myself" in result.message
    flat.t += 1000 * HOUR
    assert "no other source has seen it lately" in flat.planner.find("keys").message


def test_a_second_detector_on_the_robot_confirms_what_it_sees():
    flat, keys = Flat(), Detection("keys", (4.5, 5.2, 0.76), place="desk")
    flat.memory.observe(View(flat.t, [keys], "tags"))
    flat.each_moment.append(lambda: flat.memory.observe(View(flat.t, [keys] * (flat.pose().y > 3), "tags")))
    assert flat.planner.find("keys").message == "The keys is on the desk."


@pytest.mark.parametrize("reply", ["on the coffee table", "the coffee table or the sideboard"])
def test_a_place_that_a_person_names_is_looked_at_from_another_side_before_any_other(reply):
    flat = Flat(reply, interruption_cost_s=0.0)
    flat.world.remove("bottle")
    flat.when(
        lambda: len(flat.said("for the bottle at the coffee table")) == 2,
        lambda: flat.world.put("bottle", "coffee table"),
    )
    assert flat.planner.find("bottle").place == "coffee table"
    assert flat.said("coffee table: from another side")
    assert all(pose.y < 2.7 for pose in flat.track)


def test_a_named_place_that_is_locked_does_not_end_the_search():
    flat = Flat("in the left drawer", interruption_cost_s=0.0)
    flat.memory.record(Event(flat.t, "open", "failed", target="left drawer", reason="locked"))
    assert flat.planner.find("bottle").place == "desk"
    assert not flat.said("Touring")


def test_news_on_the_way_changes_the_plan_at_once():
    flat = Flat()
    flat.world.put("bottle", "coffee table")
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: flat.memory.tell(Told(flat.t, "bottle", "coffee table")))
    assert flat.planner.find("bottle").place == "coffee table"
    assert flat.said("the memory has news")
    assert all(pose.y < 2.7 for pose in flat.track)


def test_containers_are_opened_and_closed_again_but_a_locked_one_is_tried_only_once():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    flat.world.set_drawer("left drawer", locked=True)
    flat.world.put("apple", "right drawer")
    flat.memory.tell(Told(flat.t, "apple", "left drawer"))
    assert flat.planner.find("apple").place == "right drawer"
    assert not flat.world.drawers["right drawer"].open
    flat.memory.tell(Told(flat.t, "vase", "left drawer"))
    assert "the left drawer, which is locked" in flat.planner.find("vase").message
    assert flat.steps.count(("open", "left drawer")) == 1


def test_a_failed_drive_is_tried_from_another_side():
    flat = Flat()
    drive = flat.navigate
    flat.navigate = lambda goal: drive(goal) if flat.goals else flat.goals.append(goal) or Outcome(False, "blocked")
    assert flat.planner.find("bottle").succeeded
    assert math.dist(flat.goals[0][:2], flat.goals[1][:2]) > 0.5


def test_a_shut_door_that_only_the_navigation_knows_of_changes_the_order():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    flat.body.pose = flat.body.pose._replace(x=1.9, y=2.4)
    plan = flat.plan_path
    flat.plan_path = lambda goal: Outcome(False, "no way") if goal.x < 3 and goal.y > 2.7 else plan(goal)
    assert flat.planner.find("cup").place == "sideboard"
    assert flat.said("is blocked")


def test_a_robot_with_no_head_turns_its_base():
    flat = Flat(interruption_cost_s=NEVER_ASK_S)
    flat.set(has_head=False)
    flat.point_head = None
    flat.world.put("orange", "kitchen table")
    assert flat.planner.find("orange").place == "kitchen table"
    assert "banana-1" in flat.planner.look_around().objects


def test_with_real_frames_it_surveys_and_looks_behind_a_box_from_other_sides():
    world, memory = World(), Memory.open(None)
    robot = SimulatedRobot(world, memory.observe, 1.8e9, color=False)
    supervisor, decisions = Supervisor(), []
    supervisor.report = decisions.append
    planner = Planner(memory, robot, Resident(world), supervisor=supervisor)
    seen = {name.rpartition("-")[0] for name in planner.survey().objects}
    assert seen >= {"cup", "bowl", "orange", "banana", "laptop", "bottle"}
    assert robot.frames < 60
    world.hide("bottle")
    robot.skip(60.0)
    result = planner.find("bottle")
    assert result.succeeded and math.dist(result.position, world.position_of("bottle")) < FRAME_TOLERANCE_M
    assert any("from another side" in decision.reason for decision in decisions)
    assert [belief.status for belief in memory.where("bottle", robot.now())] == ["fresh"]
