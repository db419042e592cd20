from datetime import datetime

import pytest

from emem_ros.common.errors import InputError
from emem_ros.language.times import split_period, zone

BERLIN = zone("Europe/Berlin")
NOW = datetime(2026, 3, 30, 15, 0, tzinfo=BERLIN).timestamp()  # a Monday; the clocks went forward the day before


def period(text):
    found = split_period(text, NOW, BERLIN)[1]
    return found and " to ".join(
        dict.fromkeys(datetime.fromtimestamp(t, BERLIN).strftime("%d %H:%M") for t in (found.start, found.end))
    )


@pytest.mark.parametrize(
    ("meant", "texts"),
    [
        ("30 04:00 to 30 11:59", ["this morning", "in the morning", "今天早上", "今早", "earlier this morning"]),
        ("30 12:00 to 30 15:00", ["this afternoon", "下午"]),
        (
            "29 00:00 to 29 23:59",
            ["yesterday", "昨天", "on sunday", "上周日", "a day ago", "2026-03-29", "march 29th", "3月29日"],
        ),
        ("29 18:00 to 30 03:59", ["last night", "昨晚", "昨天晚上", "yesterday night"]),
        ("29 12:00 to 29 17:59", ["yesterday afternoon", "昨天下午", "on sunday afternoon"]),
        ("28 00:00 to 28 23:59", ["the day before yesterday", "前天", "two days ago", "两天前"]),
        ("23 00:00 to 29 23:59", ["last week", "上周"]),
        (
            "30 13:00",
            ["2 hours ago", "two hours ago", "两个小时前", "120 min ago", "at 1", "at 1pm", "13:00", "下午一点"],
        ),
        ("30 14:30", ["half an hour ago", "半小时前", "三十分钟前", "at 2:30", "两点半"]),
        ("30 13:30", ["an hour and a half ago", "一个半小时前", "1.5 hours ago"]),
        ("30 09:00", ["at 9", "at nine o'clock", "at 9 am", "at 09:00", "9点", "早上九点", "at 9 this morning"]),
        ("29 21:00", ["at 9 pm", "at 9 last night", "yesterday at 21:00", "昨晚九点"]),
        ("29 09:15", ["yesterday at 9:15", "2026-03-29 09:15", "昨天上午9点15分"]),
        (None, ["on the night stand", "my lunch box", "this evening", "tomorrow", "at drawer 2", "the dinner plate"]),
    ],
)
def test_times_are_read_in_the_homes_zone(meant, texts):
    assert {text: period(f"where was the cup {text}?") for text in texts} == dict.fromkeys(texts, meant)


@pytest.mark.parametrize("text", ["at 25:61", "on 2026-02-30", "99999999999999 days ago"])
def test_a_time_that_cannot_be_is_refused(text):
    with pytest.raises(InputError, match="cannot read the time"):
        period(text)


def test_an_unknown_zone_is_named():
    with pytest.raises(InputError, match="Mars/Olympus"):
        zone("Mars/Olympus")
