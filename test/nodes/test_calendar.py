import pytest

from emem_ros.common.durations import DAY, HOUR
from emem_ros.common.errors import InputError
from emem_ros.nodes.ros.calendar import FIRST_SIMULATED_DAY as MONDAY
from emem_ros.nodes.ros.calendar import Calendar

TODAY = 1_800_000_000.0


def test_a_restarted_memory_keeps_the_date_of_a_simulator_that_ran_on():
    assert Calendar(True, MONDAY + 10 * HOUR, MONDAY).now(3 * DAY) == MONDAY + 3 * DAY


def test_a_restarted_simulator_goes_on_the_next_morning():
    assert Calendar(True, MONDAY + DAY + 15 * HOUR, MONDAY).now(9 * HOUR) == MONDAY + 2 * DAY + 9 * HOUR


def test_time_never_runs_backwards_when_a_simulator_is_reset():
    calendar = Calendar(True)
    dates = [calendar.now(clock_s) for clock_s in (0.0, 100.0, 99.5, 0.0, 5.0, 6.0)]
    assert dates == sorted(dates)
    assert dates[-1] == MONDAY + DAY + 6


def test_a_recording_keeps_its_own_dates_however_often_it_loops():
    calendar = Calendar(True)
    assert [calendar.date(t, t, 60) for t in (TODAY, TODAY + 30, TODAY)] == [TODAY, TODAY + 30, TODAY]


def test_news_is_dated_at_its_stamp_but_never_in_the_future():
    dates = [Calendar(False).date(stamp, TODAY, 60) for stamp in (TODAY - 500, TODAY + 20, 0.0)]
    assert dates == [TODAY - 500, TODAY, TODAY]


@pytest.mark.parametrize(("stamp", "complaint"), [(TODAY + HOUR, "ahead of this node"), (12.5, "is no date")])
def test_a_stamp_from_another_clock_is_refused(stamp, complaint):
    with pytest.raises(InputError, match=complaint):
        Calendar(False).date(stamp, TODAY, 60)
