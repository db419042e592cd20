import pytest

from emem_ros.planning.job import Outcome
from support.flat import HOUR, Flat, Silence


def test_a_cancel_stops_the_robot_on_its_way():
    flat = Flat()
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: setattr(flat, "stop", "I was cancelled."))
    assert flat.planner.find("bottle").message == "I was cancelled."
    assert not flat.body.moving
    assert flat.body.driven_m < 1


def test_a_time_out_stops_the_robot_but_a_jump_of_the_clock_is_none():
    flat = Flat(task_timeout_s=3.0)
    assert flat.planner.find("bottle").message == "I gave up after 3 seconds."
    assert not flat.body.moving
    flat = Flat()
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: setattr(flat, "t", flat.t + 9 * HOUR))
    assert flat.planner.find("bottle").succeeded


def test_a_drive_that_never_ends_is_cancelled():
    flat, cancelled = Flat(job_timeout_s=5.0), []
    endless = Silence()
    endless.cancel = lambda: cancelled.append(flat.steady)
    flat.navigate = lambda _: endless
    assert "I cannot drive: no result in" in flat.planner.find("bottle").message
    assert len(cancelled) == 2


def test_a_pause_holds_a_task_for_longer_than_its_time_out():
    flat = Flat(task_timeout_s=40.0)
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: setattr(flat, "pause", True))
    flat.when(lambda: flat.steady > 60, lambda: setattr(flat, "pause", False))
    assert flat.planner.find("bottle").succeeded
    assert len(set(flat.track[20:120])) == 1


def test_a_step_that_a_brief_pause_halted_starts_anew_and_locks_no_drawer():
    flat = Flat()
    work, halts = flat.manipulate, [Outcome(False, "halted", halted=True)]
    flat.manipulate = lambda step: halts.pop() if halts and step.action == "open" else work(step)
    assert flat.planner.put_away("orange", "left drawer").place == "left drawer"
    assert not halts


def test_the_run_stop_ends_a_task_and_letting_go_of_it_starts_nothing():
    flat = Flat()
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: flat.set(run_stopped=True))
    assert "run-stop" in flat.planner.find("bottle").message
    assert not flat.body.moving
    flat.t += 8 * HOUR
    assert not flat.planner.is_rested()
    flat.set(run_stopped=False)
    assert not flat.planner.is_rested()
    flat.t += HOUR
    assert flat.planner.is_rested()


@pytest.mark.parametrize(("status", "words"), [("tethered", "unplug"), ("driven_by_another", "Another client")])
def test_the_base_is_not_taken_off_its_cable_or_from_another_client(status, words):
    flat = Flat()
    flat.set(**{status: True})
    start = flat.pose()
    assert words in flat.planner.find("bottle").message
    assert words in flat.planner.look_around().message
    assert flat.pose() == start


def test_a_rescan_whose_camera_dies_still_comes_back():
    flat = Flat()
    flat.t += 8 * HOUR
    start = flat.pose()
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: setattr(flat, "blind", True))
    assert "I cannot see" in flat.planner.rescan().message
    assert flat.body.driven_m > 1
    assert flat.pose()[:2] == pytest.approx(start[:2], abs=0.05)


def test_no_rescan_starts_before_the_battery_and_the_run_stop_have_been_heard():
    flat = Flat()
    flat.t += 8 * HOUR
    flat.set(unheard="battery_state")
    assert "nothing yet on battery_state" in flat.planner.rescan().message
    assert not flat.goals


def test_a_silent_camera_or_a_missing_map_is_named():
    flat = Flat()
    flat.blind = True
    assert "no view reached the memory" in flat.planner.find("bottle").message
    flat.grid = lambda: None
    assert "no map" in flat.planner.survey().message
