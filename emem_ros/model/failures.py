"""Why an action failed, as a code. Logs, stores and servers give it in words, which only this file reads."""

from __future__ import annotations

import re
import unicodedata
from enum import Enum

ROBOT_PREFIX = "robot: "  # before a reason that is the robot's own fault


class Failure(Enum):
    """The value is the code's spelling in a `reason`."""

    LOCKED = "locked"
    CLOSED = "closed"
    FULL = "full"
    NOT_THERE = "not there"
    OUT_OF_REACH = "out of reach"
    ROBOT = "robot"  # its own fault
    OTHER = "other"  # words that say nothing certain of the object or the place
    UNSTATED = ""

    @classmethod
    def read(cls, reason: str | None, label: str | None = None, place: str | None = None) -> Failure:
        """A reason counts only where a whole clause says it of the object or the place: `full` and `the drawer is
        full` do, `the queue is full` and `not full` do not. `label` and `place` are those of the action."""
        text = _plain((reason or "")[:_LONGEST])
        if not text:
            return cls.UNSTATED
        if text.startswith(ROBOT_PREFIX.strip()):
            return cls.ROBOT
        things, places = _any_of(_THINGS, label), _any_of(_PLACES, place)
        subjects = {cls.NOT_THERE: things, cls.OUT_OF_REACH: f"{things}|{places}"}
        for number, clause in enumerate(filter(None, map(str.strip, _CLAUSE_ENDS.split(text)))):
            for failure, predicate in _PREDICATES.items():
                subject = rf"(?:(?:the |its? |that )?(?:it|它|{subjects.get(failure, places)}){_COPULA} ?)"
                # After `gripper:` or `planning failed,` a bare word may be about anything.
                if re.fullmatch(rf"{subject}{'' if number else '?'}(?:{predicate})了?", clause):
                    return failure
            if not number and re.fullmatch(rf"(?:{_NOT_FOUND}) ?(?:the )?(?:it|它|{things})(?: there| found)?", clause):
                return cls.NOT_THERE
            if re.fullmatch(rf"(?:the )?(?:{places}){_COPULA} ?(?:empty|是?空的)", clause):
                return cls.NOT_THERE
        return cls.OTHER


_LONGEST = 500
_CLAUSE_ENDS = re.compile(r"[,.;:!()。、]| - ")
_COPULA = r"(?:'s| is| was| are| seems| appears)?(?: still| already| too|已经|已|太|被)?"
_THINGS = "object|item|target|target object|物体|物品|东西|目标"
_PLACES = (
    "drawer|door|lid|handle|cabinet|cupboard|container|box|bin|shelf|table|surface|place|target"
    "|抽屉|抽屜|门|門|柜门|柜子|盖子|箱子|盒子|架子|桌子"
)
_NOT_FOUND = r"no|(?:i )?(?:can|could|do|did)(?:'t|n't| ?not) (?:find|see)|我?(?:找不到|没找到|没有)"
_PREDICATES = {
    Failure.LOCKED: r"(?:locked|jammed|stuck)(?: shut)?|(?:won't|will not|would not|wouldn't) (?:open|budge)"
    r"|上?[锁鎖][住着著上]?|卡住|打不[开開]",
    Failure.CLOSED: r"closed|shut|(?:not|isn't) open|关着|關著|没打开",
    Failure.FULL: r"(?:over)?(?:full|crowded)|occupied|[装放]?[满滿]|放不下|没有?(?:空间|地方|位置)"
    r"|(?:has |there is |there's )?(?:no|not enough|out of|insufficient) (?:free |more )?(?:room|space)"
    r"(?: left| available)?(?: (?:in|on|inside|for)\b.*)?",
    Failure.NOT_THERE: r"(?:not|isn't|wasn't) (?:there|here|found)(?: any ?more)?|no longer there|missing|absent|gone"
    r"|empty|nothing there|不在(?:这里|那里|这儿|那儿)?|没找到|找不到|不见|空的",
    Failure.OUT_OF_REACH: r"out of reach|unreachable|够不[到着]",
}


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("_", " ").replace("’", "'").casefold().split())


def _any_of(words: str, name: str | None) -> str:
    return f"{words}|{re.escape(_plain(name))}" if name else words
