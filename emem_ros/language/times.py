"""Times as people say them: "this morning", "twenty five minutes ago", "since Monday at 9", 昨天下午三点."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser
from dateutil.relativedelta import relativedelta

from emem_ros.common.errors import InputError
from emem_ros.language.numbers import CHINESE, in_digits, value

_UNITS = {
    "seconds": "second|sec|s|秒钟?",
    "minutes": "minute|min|m|分钟|分",
    "hours": "hour|hr|h|小时|钟头",
    "days": "day|d|天",
    "weeks": "week|wk|周|星期|礼拜",
    "months": "month|月",
    "years": "year|年",
}
_DAYS_IN = {"days": 1, "weeks": 7, "months": 30, "years": 365}
_DAYS_BACK = {"(?:the )?day before yesterday|前天": 2, "yesterday|昨天|昨日": 1, "today|今天|今日": 0}
_PARTS_H = {
    "morning|早上|上午|早晨|清晨|今早": (4, 12),
    "noon|midday|lunchtime|lunch|中午|午饭时?": (11, 14),
    "afternoon|下午": (12, 18),
    "breakfast time|breakfast|早饭时?": (6, 10),
    "evening|dinner time|dinnertime|dinner|supper|teatime|傍晚|晚饭时?": (17, 24),
    "tonight|overnight|bedtime|night|晚上|夜里|今晚|昨晚|昨夜": (18, 28),
    "凌晨": (0, 6),
}
_NAMES = parser.parserinfo()
_WEEKDAY = "|".join(names[-1].lower() for names in _NAMES.WEEKDAYS)
_MONTH = "|".join(name.lower() for names in _NAMES.MONTHS for name in reversed(names))
_UNIT = "(?:" + "|".join(_UNITS.values()) + ")s?"
_WORD_UNIT = r"(?:second|sec|minute|min|hour|hr|day|week|month|year)s?\b"
_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_LEAD = rf"{_START}(?:(?:earlier|on|in|at|during|around|about|this|the|last) )*"
_ROUGHLY = r"(?:(?:at|about|around|roughly|some|like|maybe) )*"
_AMOUNT = rf"(\d+(?:\.\d+)?|{CHINESE}) ?个?({_UNIT})(?![a-z])"
_LENGTH = rf"(?P<length>(?:{_AMOUNT}(?:,? and |,? ?))+)"
_AGO = rf"{_START}{_ROUGHLY}{_LENGTH}(?:or so )?(?:(?:ago|back|earlier){_END}|[之以]?前)"
_SPAN = (
    rf"{_START}(?:(?:(?:in|during|over|within|for) )?the (?:last|past) |(?:in|for|within) |最近"
    rf"|过去){_LENGTH}[之以]?[内里]?",
    rf"{_LENGTH}[之以]?内",
)
_STAMP = r"(?:at )?(\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d)?(?:z|[+-]\d\d:\d\d))"
_CLOCK = (
    rf"{_START}{_ROUGHLY}(?P<h>\d{{1,2}})(?:[:.](?P<m>\d\d))? ?(?P<half>[ap])\.?m{_END}\.?",
    rf"{_START}{_ROUGHLY}(?P<h>\d{{1,2}}):(?P<m>\d\d)(?::\d\d)?{_END}",
    rf"{_START}{_ROUGHLY}(?P<h>\d{{1,2}}) o'?clock{_END}",
    rf"{_START}(?:at |around )+(?:about )?(?P<h>\d{{1,2}})(?:\.(?P<m>\d\d))?(?= *(?:$|[?.,!]|where|was|did)){_END}",
    rf"(?P<h>{CHINESE}) ?[点點](?:钟|(?P<m>半|{CHINESE})分?)?(?:左右)?",
)
_SINCE = re.compile(r"\b(?:ever )?since\b|\bafter(?= \d)|自从|以来|到现在")
_BETWEEN = re.compile(r"\b(?:between|from) (\d[\d:]*(?: ?[ap]m)?) (?:and|to|until|till) (\d[\d:]*(?: ?[ap]m)?)\b")
_BEFORE_A_TIME = re.compile(
    rf"\b(?:at|around|about|since|past|half|after|between|{_MONTH}|(?:quarter|five|ten|twenty|minutes) to)(?: the)? $"
    r"|\b(?:at|around|about|since) \w+[ -](?:oh )?$|\bbetween \w+ and $"
)
_AFTER_A_TIME = re.compile(
    rf"[ -](?:{_WORD_UNIT}|and a (?:half|quarter)|quarters|o'?clock|[ap]\.?m\b|past |(?:of )?(?:{_MONTH})\b)"
)
# Each makes a form that the patterns above read.
_PLAINER = (
    (rf"\b(?:a )?couple (?:of )?(?={_WORD_UNIT})", "2 "),
    (rf"\b(?:(?:a )?few|several) (?={_WORD_UNIT})|几(?=个?{_UNIT}[之以]?[前内])", "3 "),
    (r"\ba fortnight\b", "2 weeks"),
    (r"\b(?:a |1 )?quarter[ -](?:of an )?hour\b|一刻钟", "15 minutes"),
    (r"\b3[ -]quarters of an hour\b", "45 minutes"),
    (rf"\b(?:half an?|a half)[ -](?={_WORD_UNIT})|(?<!个)半(?=个?{_UNIT})", "0.5 "),
    (rf"\ban? (?={_WORD_UNIT})", "1 "),
    (rf"(?<=the last )(?={_WORD_UNIT})|(?<=the past )(?={_WORD_UNIT})", "1 "),
    (rf"(\d+)( {_WORD_UNIT})? and a half", r"\1.5\2"),
    (rf"(\d+)( {_WORD_UNIT})? and a quarter", r"\1.25\2"),
    (rf"({CHINESE})个半", lambda found: f"{value(found[1]) + 0.5}"),
    (r"(?<=\bat )midnight\b", "0:00"),
    (r"\bhalf (?:past )?(\d\d?)\b", r"\1:30"),
    (r"\b(?:a )?quarter (?=(?:past|to) \d)", "15 "),
    (r"\b(\d\d?) (?:minutes )?past (\d\d?)\b(?! [a-z]*s\b)", lambda found: f"{found[2]}:{int(found[1]):02}"),
    (
        r"(?<!from )\b(5|10|15|20|25) (?:minutes )?to (\d\d?)\b",
        lambda found: f"{(int(found[2]) - 1) or 12}:{60 - int(found[1])}",
    ),
    (r"\b(at|around|about|since) (\d\d?)[ -](?:oh (\d)|(\d\d))\b", lambda f: f"{f[1]} {f[2]}:{f[4] or '0' + f[3]}"),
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
    plain, since = _SINCE.subn("at", _plain(text), count=1)
    plain = re.sub(r"(?<=[\u3400-\u9fff])at|at(?=[\u3400-\u9fff])|\bat (?=at |the last |the past )", "", plain)
    words = _Remainder(plain)
    try:
        period = _period(words, datetime.fromtimestamp(t, home))
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(f"cannot read the time in {text!r}: {error}") from None
    if period is None:
        return text, None
    if period.start > t:
        return words.text, None
    return words.text, Period(period.start, t if since else min(period.end, t))


def moment_of(text: str, t: float, home: tzinfo, start: bool = False) -> float | None:
    """Of a text that is nothing but a time. A stretch stands for its end, but "a day ago" for this hour yesterday."""
    rest, period = split_period(text, t, home)
    if period is None or rest.strip(" ,"):
        return None
    ago = re.fullmatch(_AGO, _plain(text))
    return _back(datetime.fromtimestamp(t, home), ago["length"])[0] if ago else period.start if start else period.end


def _plain(text: str) -> str:
    text = in_digits(text, lambda before, after: _BEFORE_A_TIME.search(before[-40:]) or _AFTER_A_TIME.match(after))
    for pattern, plainer in _PLAINER:
        text = re.sub(pattern, plainer, text)  # type: ignore[call-overload]
    return text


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
        then = parser.isoparse(stamp[1].upper()).timestamp()
        return Period(then, then)
    if ago := words.take(_AGO):
        then, whole_days = _back(now, ago["length"])
        if not whole_days:
            return Period(then, then)
        day = datetime.fromtimestamp(then, now.tzinfo).date()
    elif span := words.take(*_SPAN):
        return Period(_back(now, span["length"])[0], now.timestamp())
    day = day or _day(words, now.date())
    hours, days_back = _part_of_day(words)
    if day is None and days_back is not None:
        day = now.date() - timedelta(days_back)
    if between := words.take(_BETWEEN.pattern):
        clocks = [_Remainder(f"at {said}").take(*_CLOCK) for said in between.groups()]
        if clocks[0] and clocks[1]:
            end = _moment(clocks[1], day, hours, now)
            return Period(_moment(clocks[0], day, hours, datetime.fromtimestamp(end, now.tzinfo)), end)
    if clock := words.take(*_CLOCK):
        then = _moment(clock, day, hours, now)
        return Period(then, then)
    if hours and day is None:
        day = now.date() - timedelta(0 if _at(now.date(), hours[0], now) <= now.timestamp() else 1)
    if day:
        first, last = hours or (0, 24)
        return Period(_at(day, first, now), _at(day, last, now) - 1e-3)
    if days := _days(words, now.date()):
        return Period(_at(days[0], 0, now), _at(days[1], 0, now) - 1e-3)
    return None


def _back(now: datetime, length: str) -> tuple[float, bool]:
    """The time so long ago, and whether that is whole days. Those go by the calendar, as a day may have 23 hours."""
    calendar, elapsed = relativedelta(), timedelta()
    for numeral, spelt in re.findall(_AMOUNT, length):
        count, unit = value(numeral), next(unit for unit in _UNITS if re.fullmatch(f"(?:{_UNITS[unit]})s?", spelt))
        if unit not in _DAYS_IN:
            elapsed += timedelta(**{unit: count})
        elif count == int(count):
            calendar += relativedelta(**{unit: int(count)})  # type: ignore[arg-type]
        else:
            elapsed += timedelta(count * _DAYS_IN[unit])
    return (now - calendar).timestamp() - elapsed.total_seconds(), bool(calendar and not elapsed)


def _day(words: _Remainder, today: date) -> date | None:
    if found := words.take(rf"{_LEAD}(\d{{4}})-(\d\d)-(\d\d)t?", r"(\d{4})年(\d+)月(\d+)[日号]"):
        return date(*map(int, found.groups()))
    nth, year = r"\d{1,2}(?:st|nd|rd|th)?", r"(?P<year>,? \d{4})?"
    dates = rf"(?:{_MONTH}) (?:the )?{nth}", rf"{nth} (?:of )?(?:{_MONTH})", r"\d+月\d+[日号]"
    if found := words.take(*(rf"{_LEAD}(?P<date>{each}{year}){_END}" for each in dates)):
        said = re.sub(r"月", "/", re.sub(r"the |[日号]", "", found["date"]))
        day = parser.parse(said, default=datetime.combine(today, time())).date()
        return day - relativedelta(years=int(day > today and not found["year"]))
    for names, back in _DAYS_BACK.items():
        if words.take(rf"(?:earlier |so far )?(?:{names})(?![a-z'])"):
            return today - timedelta(back)
    if found := words.take(rf"{_LEAD}({_WEEKDAY})s?{_END}"):
        back = (today.weekday() - (_NAMES.weekday(found[1]) or 0)) % 7
        return today - timedelta(back or (7 if "last" in found[0] else 0))
    if found := words.take("(上个?)?(?:周|星期|礼拜)([一二三四五六日天])"):
        back = today.weekday() - min("一二三四五六日天".index(found[2]), 6)
        return today - timedelta(back + 7 if found[1] else back % 7)
    return None


def _days(words: _Remainder, today: date) -> tuple[date, date] | None:
    """A stretch of days: its first, and the one after its last."""
    if words.take(r"\b(?:(?:at|on|over|during) )?(?:the |last |this )?weekends?\b|上?周末"):
        saturday = today - timedelta((today.weekday() - 5) % 7)
        return saturday, saturday + timedelta(2)
    for unit, first, length in (
        ("week|周|星期", today - timedelta(today.weekday()), relativedelta(weeks=1)),
        ("month|月", today.replace(day=1), relativedelta(months=1)),
    ):
        if found := words.take(rf"(?:earlier )?(this |last |上个?|这个?|本)(?:{unit})(?![a-z])"):
            return (first - length, first) if found[1][0] in "l上" else (first, first + length)
    return None


def _part_of_day(words: _Remainder) -> tuple[tuple[int, int] | None, int | None]:
    """Its hours, and how many days back it lies if it says so. `The night stand` and `my lunch` are no times."""
    for names, hours in _PARTS_H.items():
        english = "|".join(name for name in names.split("|") if name.isascii()) or "(?!)"
        chinese = "|".join(name for name in names.split("|") if not name.isascii())
        leads = "(?:earlier |early |late )?(?:this|last|at|around|during|during the|in the|before|after|every)"
        led = rf"(?:{_START}{leads} |, +|^|(?=tonight|overnight))"
        if found := words.take(rf"{led}(?:{english})s?{_END}(?! ?(?:stand|table|box|plate|light|bag))", chinese):
            said, start = found[0], hours[0]
            around = {"before": (start - 3, start + 1), "after": (start + 2, start + 5)}
            days_back = 1 if re.search("last|over|昨", said) else 0 if re.search("this|tonight|今", said) else None
            return around.get(said.split()[0], hours), days_back
    return None, None


def _moment(clock: re.Match[str], day: date | None, part: tuple[int, int] | None, now: datetime) -> float:
    """The latest past time that a clock time can mean."""
    days = [day] if day else [now.date(), now.date() - timedelta(1)]
    moments = [_at(each, hour, now) for each in days for hour in _clock_hours(clock, part, day is not None)]
    return max((each for each in moments if each <= now.timestamp()), default=min(moments))


def _clock_hours(clock: re.Match[str], part: tuple[int, int] | None, day_given: bool) -> list[float]:
    """The hours of the day that a clock time may mean: "at 9" is either of two."""
    said = clock.groupdict()
    hour, minute = value(said["h"]), 30 if said.get("m") == "半" else value(said.get("m") or "0")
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
