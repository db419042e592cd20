import math
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from emem_ros.common.errors import InputError
from emem_ros.planning.settings import Settings
from emem_ros.planning.tasks.patrol import PatrolTimer
from support.flat import HOUR, Flat

PARIS = ZoneInfo("Europe/Paris")


def starts(times, since, hours, busy=lambda local: False):
    """When patrols begin, for a robot that thinks of it once a minute."""
    timer, begun = PatrolTimer(Settings(patrol_times=times, time_zone="Europe/Paris").schedule), []
    for minute in range(hours * 60):
        t = datetime.fromisoformat(since).replace(tzinfo=PARIS).timestamp() + 60 * minute
        if timer.is_due(t) and not busy(local := f"{datetime.fromtimestamp(t, PARIS):%a %H:%M}"):
            begun.append(local)
            timer.done()
    return begun


def test_each_time_comes_once_on_its_days_and_none_that_was_past_at_the_start():
    times = ("8:00", "Mon - Fri 6:30 PM", "sat, sunday 12am")
    friday = "2026-01-09 08:10"
    assert starts(times, friday, 48) == ["Fri 18:30", "Sat 00:00", "Sat 08:00", "Sun 00:00", "Sun 08:00"]
    assert starts(("weekends 9", "fri to mon 10"), friday, 27) == ["Fri 10:00", "Sat 09:00", "Sat 10:00"]
    assert starts((), friday, 24) == []


def test_a_change_to_or_from_summer_time_neither_loses_a_patrol_nor_doubles_it():
    assert starts(("02:30",), "2026-03-29 00:00", 6) == ["Sun 03:30"]
    assert starts(("02:30",), "2026-10-25 00:00", 6) == ["Sun 02:30"]


def test_a_busy_robot_starts_up_to_half_an_hour_late():
    assert starts(("08:00", "09:00"), "2026-01-09 07:00", 3, lambda local: local < "Fri 09:20") == ["Fri 09:20"]
    assert starts(("08:00",), "2026-01-09 07:00", 3, lambda local: local < "Fri 08:31") == []


@pytest.mark.parametrize("text", ["", "at dawn", "25:00", "8:60", "13pm", "s 08:00", "mon- 8", "mon", "8:00-9:00"])
def test_a_time_that_cannot_be_read_is_refused(text):
    with pytest.raises(InputError, match="patrol_times must be such as"):
        Settings(patrol_times=(text,))


def test_it_sees_what_is_new_though_nothing_is_stale_keeps_out_of_a_room_and_returns():
    flat = Flat(keep_out=("study",))
    start = flat.pose()
    flat.world.put("vase", "coffee table")
    result = flat.planner.patrol()
    assert result.succeeded
    assert {name.rpartition("-")[0] for name in result.objects} >= {"vase", "cup", "bowl", "orange", "banana"}
    assert not any(pose.x > 3 and pose.y > 2.7 for pose in flat.track)
    assert flat.pose() == pytest.approx(start)


def test_quiet_hours_send_it_home_and_keep_it_there():
    flat = Flat(quiet_hours=("10:00 to 7am",))
    start, flat.t = flat.pose(), flat.t + HOUR - 10
    assert flat.planner.patrol().message == "I cut the patrol short: these are the quiet hours."
    assert flat.body.driven_m > 0 and math.dist(flat.pose()[:2], start[:2]) < 0.1
    flat.goals.clear()
    assert "I do not patrol now" in flat.planner.patrol().message
    assert not flat.goals


@pytest.mark.parametrize("status", ["run_stopped", "charging", "driven_by_another"])
def test_it_stops_where_it_is_when_someone_takes_the_robot(status):
    flat = Flat()
    flat.when(lambda: flat.body.driven_m > 0.3, lambda: flat.set(**{status: True}))
    assert "I stopped the patrol" in flat.planner.patrol().message
    assert not flat.body.moving and flat.body.driven_m < 0.6
