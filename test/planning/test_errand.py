import pytest

from support.flat import HOUR, Flat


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


@pytest.mark.parametrize(
    "hold", [lambda flat, on: setattr(flat, "pause", on), lambda flat, on: flat.set(run_stopped=on)]
)
def test_a_pause_or_the_run_stop_holds_a_task_for_longer_than_its_time_out(hold):
    flat = Flat(task_timeout_s=40.0)
    flat.when(lambda: flat.body.driven_m > 0.5, lambda: hold(flat, True))
    flat.when(lambda: flat.steady > 60, lambda: hold(flat, False))
    assert flat.planner.find("bottle").succeeded
    assert len(set(flat.track[20:120])) == 1


def test_a_silent_camera_or_a_missing_map_is_named():
    flat = Flat()
    flat.blind = True
    assert "no view reached the memory" in flat.planner.find("bottle").message
    flat.grid = lambda: None
    assert "no map" in flat.planner.survey().message


def test_no_task_enters_a_room_that_is_kept_out_and_a_misspelt_one_stops_them_all():
    flat = Flat(keep_out=("Study",))
    assert "which I must keep out of" in flat.planner.find("bottle").message
    assert flat.planner.survey().succeeded
    assert not any(pose.x > 3 and pose.y > 2.7 for pose in flat.track)
    flat = Flat(keep_out=("studdy",))
    assert "Did you mean 'study'" in flat.planner.find("bowl").message
    assert not flat.goals
