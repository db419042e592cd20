"""Times as people say them: "this morning", "2 hours ago", "on Monday at 9", 昨天下午三点."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from emem_ros.common.errors import InputError

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3, "half an": 0.5, "half a": 0.5, "半": 0.5, "几": 3}
_COUNTS |= {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_COUNTS |= {"ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_UNITS_S = {"second": 1, "sec": 1, "minute": 60, "min": 60, "hour": 3600, "hr": 3600, "h": 3600, "day": 86400}
_UNITS_S |= {"week": 604800, "month": 2592000, "秒": 1, "分钟": 60, "小时": 3600, "钟头": 3600, "天": 86400}
_UNITS_S |= {"周": 604800, "星期": 604800, "月": 2592000}
_DAYS_BACK = {
    "the day before yesterday": 2,
    "yesterday": 1,
    "today": 0,
    "前天": 2,
    "昨天": 1,
    "昨日": 1,
    "今天": 0,
    "今日": 0,
}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = ["january", "february", "march", "april", "may", "june"]
_MONTHS += ["july", "august", "september", "october", "november", "december"]
_PARTS_H = {
    "morning|早上|上午|早晨|清晨|今早": (4, 12),
    "noon|midday|lunchtime|lunch|中午|午饭时?": (11, 14),
    "afternoon|下午": (12, 18),
    "breakfast|早饭时?": (6, 10),
    "evening|dinner|傍晚|晚饭时?": (17, 24),
    "tonight|night|晚上|夜里|今晚|昨晚|昨夜": (18, 28),
    "凌晨": (0, 6),
}
_ENGLISH = r"\d+(?:\.\d+)?|" + "|".join(sorted((word for word in _COUNTS if word.isascii()), key=len, reverse=True))
_CHINESE = r"\d+|[零一二两三四五六七八九十]+"
_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_LEAD = rf"{_START}(?:(?:earlier|on|in|at|during|around|about|this|the|last) )*"
_AGO = (
    rf"{_START}(?:about |around )?(?P<n>{_ENGLISH}) ?(?P<unit>{'|'.join(_UNITS_S)})s?(?P<half> and a half)? ago{_END}",
    rf"(?P<n>{_CHINESE}|半|几) ?个?(?P<half>半)?(?P<unit>{'|'.join(_UNITS_S)})[之以]?前",
)
_STAMP = r"(?:at )?(\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d)?(?:z|[+-]\d\d:\d\d))"
_SPAN = rf"(?:in|during|over|within) the (?:last|past) (?:(?P<n>{_ENGLISH}) ?)?(?P<unit>{'|'.join(_UNITS_S)})s?{_END}"
_HOUR = r"\d{1,2}|" + "|".join(word for word, n in _COUNTS.items() if word.isascii() and n <= 12 and "a" not in word)
_CLOCK = (
    rf"{_START}(?:at |around |about )*(?P<h>{_HOUR})(?:[:.](?P<m>\d\d))? ?(?P<half>[ap])\.?m{_END}\.?",
    rf"{_START}(?:at |around |about )*(?P<h>\d{{1,2}}):(?P<m>\d\d)(?::\d\d)?{_END}",
    rf"{_START}(?:at |around )+(?P<h>{_HOUR})(?: o'?clock|(?= *(?:$|[?.,!]|where|was|did))){_END}",
    rf"(?P<h>{_CHINESE}) ?[点點](?:钟|(?P<m>半|{_CHINESE})分?)?(?:左右)?",
)


@dataclass(frozen=True)
class Period:
    """A stretch of the past, or with `start == end` a moment."""

    start: float
    end: float


def zone(name: str) -> tzinfo:
    if name.upper() == "UTC":  # needs no time zone database
        return timezone.utc
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"unknown time zone {name!r}: give a name such as Europe/Berlin or UTC") from None


def split_period(text: str, t: float, home: tzinfo) -> tuple[str, Period | None]:
    """The text with a comma in place of its words of time, and the period that they mean; None if it is not past."""
    words = _Remainder(text)
    try:
        period = _period(words, datetime.fromtimestamp(t, home))
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"cannot read the time in {text!r}: {error}") from None
    if period is None or period.start > t:
        return words.text, None
    return words.text, Period(period.start, min(period.end, t))


@dataclass
class _Remainder:
    text: str

    def take(self, *patterns: str) -> re.Match[str] | None:
        for pattern in patterns:
            if found := re.search(pattern, self.text):
                self.text = f"{self.text[: found.start()]} , {self.text[found.end() :]}"
                return found
        return None


def _period(words: _Remainder, now: datetime) -> Period | None:
    day = None
    if stamp := words.take(_STAMP):
        then = datetime.fromisoformat(stamp[1].upper().replace("Z", "+00:00"))
        return Period(then.timestamp(), then.timestamp())
    if span := words.take(_SPAN):
        return Period(now.timestamp() - _number(span["n"] or "1") * _UNITS_S[span["unit"]], now.timestamp())
    if ago := words.take(*_AGO):
        ago_s = (_number(ago["n"]) + (0.5 if ago["half"] else 0)) * _UNITS_S[ago["unit"]]
        then = datetime.fromtimestamp(now.timestamp() - ago_s, now.tzinfo)
        if ago_s < 86400:
            return Period(then.timestamp(), then.timestamp())
        day = then.date()
    day = day or _day(words, now.date())
    hours, days_back = _part_of_day(words)
    if day is None and days_back is not None:
        day = now.date() - timedelta(days_back)
    if clock := words.take(*_CLOCK):
        days = [day] if day else [now.date(), now.date() - timedelta(1)]
        moments = [_at(each, hour, now) for each in days for hour in _clock_hours(clock, hours, day is not None)]
        moment = max((each for each in moments if each <= now.timestamp()), default=min(moments))
        return Period(moment, moment)
    if hours and day is None:
        day = now.date() - timedelta(0 if _at(now.date(), hours[0], now) <= now.timestamp() else 1)
    if day:
        first, last = hours or (0, 24)
        return Period(_at(day, first, now), _at(day, last, now) - 1e-3)
    if words.take(r"last week|上个?(?:周|星期)"):
        monday = now.date() - timedelta(now.weekday() + 7)
        return Period(_at(monday, 0, now), _at(monday, 7 * 24, now) - 1e-3)
    return None


def _day(words: _Remainder, today: date) -> date | None:
    if found := words.take(rf"{_LEAD}(\d{{4}})-(\d\d)-(\d\d)t?", r"(\d{4})年(\d+)月(\d+)[日号]"):
        return date(*map(int, found.groups()))
    months, nth = "|".join(_MONTHS), r"(?P<d>\d{1,2})(?:st|nd|rd|th)?"
    dates = rf"{_LEAD}(?P<m>{months}) {nth}{_END}", rf"{_LEAD}{nth} (?:of )?(?P<m>{months}){_END}"
    if found := words.take(*dates, r"(?P<m>\d+)月(?P<d>\d+)[日号]"):
        month, day = _MONTHS.index(found["m"]) + 1 if found["m"] in _MONTHS else int(found["m"]), int(found["d"])
        return date(today.year - ((month, day) > (today.month, today.day)), month, day)
    if found := words.take(rf"(?:earlier )?({'|'.join(_DAYS_BACK)})(?![a-z])"):
        return today - timedelta(_DAYS_BACK[found[1]])
    if found := words.take(rf"{_LEAD}({'|'.join(_WEEKDAYS)}){_END}"):
        back = (today.weekday() - _WEEKDAYS.index(found[1])) % 7
        return today - timedelta(back or (7 if "last" in found[0] else 0))
    if found := words.take("(上个?)?(?:周|星期|礼拜)([一二三四五六日天])"):
        back = today.weekday() - min("一二三四五六日天".index(found[2]), 6)
        return today - timedelta(back + 7 if found[1] else back % 7)
    return None


def _part_of_day(words: _Remainder) -> tuple[tuple[int, int] | None, int | None]:
    """Its hours, and how many days back it lies if it says so. `The night stand` and `my lunch` are no times."""
    for names, hours in _PARTS_H.items():
        english = "|".join(name for name in names.split("|") if name.isascii()) or "(?!)"
        chinese = "|".join(name for name in names.split("|") if not name.isascii())
        leads = "(?:earlier |early |late )?(?:this|last|at|around|during|during the|in the|before|after)"
        led = rf"(?:{_START}{leads} |, +|^|(?=tonight))"
        if found := words.take(rf"{led}(?:{english}){_END}(?! ?(?:stand|table|box|plate|light|bag))", chinese):
            said, start = found[0], hours[0]
            around = {"before": (start - 3, start + 1), "after": (start + 2, start + 5)}
            days_back = 1 if re.search("last|昨", said) else 0 if re.search("this|tonight|今", said) else None
            return around.get(said.split()[0], hours), days_back
    return None, None


def _clock_hours(clock: re.Match[str], part: tuple[int, int] | None, day_given: bool) -> list[float]:
    """The hours of the day that a clock time may mean: "at 9" is either of two."""
    said = clock.groupdict()
    hour, minute = _number(said["h"]), 30 if said.get("m") == "半" else _number(said.get("m") or "0")
    if hour > 24 or minute > 59:
        raise ValueError(f"{clock[0].strip()} is no time of day")
    early = hour % 12 + minute / 60
    if said.get("half"):
        return [early + (12 if said["half"] == "p" else 0)]
    if hour > 12 or said["h"].startswith("0"):
        return [hour + minute / 60]
    if part:
        return [min((early, early + 12, early + 24), key=lambda each: abs(each - sum(part) / 2))]
    if day_given or (":" in clock[0] and early >= 7):  # the waking hours
        return [early if early >= 7 else early + 12]
    return [early, early + 12]


def _at(day: date, hours: float, now: datetime) -> float:
    return (datetime.combine(day, time(), now.tzinfo) + timedelta(hours=hours)).timestamp()


def _number(word: str) -> float:
    if word in _COUNTS:
        return _COUNTS[word]
    if word[0] not in _DIGITS and word[0] != "十":
        return float(word)
    tens, ten, ones = word.rpartition("十")
    return (10 * _DIGITS.get(tens, 1) if ten else 0) + _DIGITS.get(ones[-1:], 0)
