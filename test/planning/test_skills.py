"""Keep-out rooms hold for goals, for paths and for the arm, whoever calls the skills."""

from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose
from emem_ros.planning.skills.primitives import KEPT_OUT
from support.flat import HOUR, Flat

IN_THE_STUDY = BasePose(4.2, 3.8)


def test_no_task_enters_a_room_that_is_kept_out_and_a_misspelt_one_stops_them_all():
    flat = Flat(keep_out=("Study",))
    assert "which I must keep out of" in flat.planner.find("bottle").message
    assert flat.planner.survey().succeeded
    assert not any(pose.x > 3 and pose.y > 2.7 for pose in flat.track)
    flat = Flat(keep_out=("studdy",))
    assert "Did you mean 'study'" in flat.planner.find("bowl").message
    assert not flat.goals


def test_a_goal_or_a_pick_in_such_a_room_is_never_sent():
    flat = Flat(keep_out=("study",))
    assert flat.planner.run(lambda skills: skills.navigate(IN_THE_STUDY)).reason == KEPT_OUT
    (bottle,) = flat.memory.where("bottle", flat.t)
    assert "keep out" in flat.planner.run(lambda skills: skills.pick(bottle, skills.layout().last_spot(bottle))).reason
    assert not flat.goals + flat.steps


def test_no_goal_is_sent_that_the_navigation_would_reach_through_such_a_room():
    flat = Flat(keep_out=("study",))
    flat.plan_path = lambda goal: Outcome(True, length_m=3.0, path=(flat.pose()[:2], IN_THE_STUDY[:2], goal[:2]))
    assert not flat.planner.find("orange").succeeded
    assert flat.said(KEPT_OUT)
    assert not flat.goals


def test_a_navigation_that_changes_its_mind_is_stopped_at_the_door():
    flat = Flat(keep_out=("study",))
    flat.navigate = lambda _: flat.body.navigate(IN_THE_STUDY)
    assert "took me into a room" in flat.planner.find("orange").message
    assert not flat.body.moving
    assert sum(pose.x > 3 and pose.y > 2.7 for pose in flat.track) <= 2


def test_from_inside_such_a_room_it_leaves_for_a_task_but_starts_nothing_that_would_return():
    flat = Flat(keep_out=("study",))
    flat.body.pose, flat.t = IN_THE_STUDY, flat.t + 8 * HOUR
    assert "could not return" in flat.planner.rescan().message
    assert "Name another place" in flat.planner.fetch("orange").message
    assert not flat.goals
    assert flat.planner.find("orange").succeeded


def test_every_outcome_reaches_the_event_memory():
    flat, events = Flat(), []
    record = flat.memory.record
    flat.memory.record = lambda event: events.append((event.action, event.result)) or record(event)
    flat.world.set_drawer("left drawer", locked=True)
    flat.person.replies.append("the right drawer")
    assert flat.planner.put_away("orange", "left drawer").succeeded
    assert events.count(("navigate", "succeeded")) == len(flat.goals)
    assert [action for action, _ in events if action != "navigate"] == [action for action, _ in flat.steps]
    assert ("open", "failed") in events
