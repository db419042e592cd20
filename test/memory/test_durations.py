import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emem_ros.common.durations import parse_duration, spoken, written
from emem_ros.common.errors import InputError


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("15 min", 900),
        ("10min", 600),
        (" 10 Minutes ", 600),
        ("6 months", 180 * 86400),
        ("1h 30m", 5400),
        ("1h30m", 5400),
        ("1 hour, and 30 mins", 5400),
        ("1.5 days", 129600),
        ("90", 90),
        (2.5, 2.5),
    ],
)
def test_durations_are_read_as_people_write_them(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "bad",
    ["", "soon", "-5 min", "0 s", 0, -1, float("nan"), float("inf"), "1e999 s", True, None, [1], "1h 30", "1,5 h"],
)
def test_what_is_no_duration_is_refused(bad):
    with pytest.raises(InputError, match="duration"):
        parse_duration(bad)


def test_a_misspelt_unit_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'minutes'"):
        parse_duration("10 minuets")


def test_durations_are_spoken_rounded():
    said = [spoken(seconds) for seconds in (0, 1, 3590, 5400, 10900, 40 * 86400)]
    assert said == ["0 seconds", "1 second", "1 hour", "1.5 hours", "3 hours", "1.3 months"]


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-6, 1e12) | st.integers(1, 10**9))
def test_a_written_duration_reads_back_exactly(seconds):
    assert parse_duration(written(seconds)) == seconds


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.e -,hmins", max_size=12) | st.text(max_size=8))
def test_any_text_gives_a_positive_duration_or_an_input_error(text):
    try:
        assert parse_duration(text) > 0
    except InputError as error:
        assert "duration" in str(error) or "unit" in str(error)
