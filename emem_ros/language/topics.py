"""What is asked about the things: where they are, how many, where they usually are, what is missing or has moved."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

Topic = Literal[
    "where", "all", "usual", "belongs", "misplaced", "missing", "unseen", "doubtful", "clear",
    "changed", "moved", "appeared", "unmoved",
]  # fmt: skip
Form = Literal["what", "count", "whether", "when", "who", "colour"]
CHANGES: tuple[Topic, ...] = ("changed", "moved", "appeared", "unmoved")

_NOT = r"(?:\bnot|\b\w+n't|\bnever|\bcannot|\bno longer)"
_OFTEN = (
    r"\b(?:usually|normally|typically|generally|mostly|ordinarily|commonly|habitually|regularly|always|as a rule"
    r"|(?:most )?(?:often|frequently)|most (?:of the time|days|mornings|evenings|nights)|tend(?:s|ed)? to(?: end up)?"
    r"|on (?:average|a (?:normal|typical) day))\b|通常|一般|平时|平常|经常|常常|总是|习惯"
)
_HOME = (
    r"(?:usual|normal|regular|typical|proper|right|customary|favou?rite|most (?:common|frequent)) (?:place"
    r"|spot|location|home)s?"
)
_MOVE = (
    r"(?:moved?|moving|shift(?:ed)?|relocated?|rearranged?|touch(?:ed)?|disturbed|changed? (?:place|position|spot)s?)"
)
# The first that fits is the topic, and its words are taken out of the question.
_TOPICS: tuple[tuple[Topic, str], ...] = (
    (
        "misplaced",
        rf"\bout of (?:its |their )?place\b|(?:{_NOT}|\bout of|\baway from) (?:(?:in|at) )?(?:its|their"
        rf"|the) (?:{_HOME}|places?)"
        rf"|{_NOT} where (?:it|they) (?:\w+ )?(?:usually|normally|should|belongs?|ought)(?: \w+)*"
        r"|\b(?:in|at) (?:the wrong|an? (?:odd|unusual|strange)) (?:place|spot)s?|\b(?:is|are|'s) misplaced"
        r"|放错(?:了?地方)?|不在原[位处]",
    ),
    (
        "unmoved",
        rf"{_NOT} (?:been )?(?:{_MOVE}|changed?)\b|\b(?:stay(?:ed)? put|unmoved|unchanged|untouched)\b"
        r"|\b(?:stayed )?in the same (?:place|spot)|没有?(?:被)?[移挪]?动过?",
    ),
    ("unseen", rf"{_NOT} (?:you |been )?(?:seen|checked(?: on)?|looked at)\b|没有?(?:看到|看见|见)过?"),
    (
        "doubtful",
        rf"(?:{_NOT} (?:you )?|\bleast |\bun)(?:sure|certain)(?: about| of)?\b"
        r"|\b(?:stale|in doubt|out of date)\b|不确定",
    ),
    (
        "belongs",
        r"\b(?:belongs?|supposed to (?:be|go)|meant to (?:be|go))\b|(?<=^where )should\b"
        r"|(?<=^where does )(?=.*\bgo\W*$)|(?<=^where do )(?=.*\bgo\W*$)|(?<=^where )to put\b|应该放",
    ),
    (
        "usual",
        rf"{_OFTEN}|\b(?:(?:in|at) )?(?:(?:its|their|the) )?{_HOME}(?: (?:for|of))?\b"
        r"|\bdo(?:es)? (?:\w+ )(?:keep|leave|put|store)\b|\b(?:kept|lives?)\W*$",
    ),
    (
        "missing",
        r"\b(?:(?:gone|go|went) (?:missing|astray)|missing|lost(?: track of)?|disappear(?:ed)?|vanish(?:ed)?"
        r"|gone(?! to\b)|absent"
        rf"|unaccounted for|taken(?: away)?|removed)\b|{_NOT} (?:you |be )?(?:find|found|locate)\b"
        r"|\bunable to (?:find|locate)\b"
        rf"|{_NOT} (?:there|around)(?: any ?more)?\W*$|不见了?|丢了?|少了|找不到了?",
    ),
    (
        "moved",
        rf"\b{_MOVE}(?: a?round)?\b|\bsomewhere (?:else|new|different)\b|被?(?:移动|挪动|动)[过了]"
        r"|换了?(?:地方|位置)",
    ),
    (
        "appeared",
        r"\b(?:appear(?:ed)?|(?:turn|show|shown)(?:ed)? up|arrived?|added"
        r"|new(?: (?:things?|objects?|items?|stuff))?)\b|新出现的?|多了",
    ),
    (
        "changed",
        r"\b(?:changed?|changes|different|happen(?:ed)?|been going on|did i miss|any (?:news|updates?))\b|变化"
        r"|变了|改变|不一样",
    ),
    ("clear", r"\b(?:clear(?:ed)?|empty|bare|tidy|free)\b(?=(?: (?:now|yet|again|right now))?\W*$)|是?空的?(?=吗)"),
    (
        "all",
        r"^(?:(?:list|show|tell|me|about|of|the|an?|give) )*(?:every ?thing|all (?:the )?(?:things|objects"
        r"|items)|inventory|objects)\b|^what(?: \w+)? (?:do|have|can) you (?:know|remember|seen?)\b(?: of"
        r"| about)?",
    ),
)
_COUNTS = re.compile(
    r"\bhow many\b|\b(?:number|total) of\b|^count(?: up)?\b|\b(?:you|please) count\b|多少个?|几[个只把本台部支双副件张]"
)
_AUXILIARY = r"(?:is|are|was|were|has|have|did|do|does)(?:n't)?"
_FORMS: tuple[tuple[Form, str], ...] = (
    ("colour", r"\b(?:what|which) colou?r\b|什么颜色"),
    ("when", r"^(?:when|how long(?: ago)?|(?:at )?what time)\b|什么时候"),
    ("who", r"^(?:who|why)\b|谁|为什么"),
    (
        "whether",
        rf"^(?:{_AUXILIARY}\b(?! (?:you|any\w+) (?:\w+ )?(?:know|remember|seen?|idea|spotted|noticed))|if\b"
        r"|whether\b)|吗\W*$|是不是|在不在|有没有",
    ),
)
_OPENING = re.compile(
    r"^(?:(?:hey|hi|hello|ok|okay|so|and|robot|please|(?:could|can|would|will) you|(?:tell|show|remind) me|check"
    r"|let me know|do you (?:know|remember)|i (?:wonder|want to know|would like to know))\b[ ,]*)+"
)
# In these the topic and the place choose among things. Elsewhere they are said of a thing that is asked for anyway.
_CHOOSES = re.compile(
    r"^(?:(?:which|what)(?! (?:room|place|shelf|drawer|table|colou?r|time|happened to|about|became)\b)|list|any|all)\b"
    rf"|^{_AUXILIARY} (?:there|any(?!one|body)\w*)\b|^(?:do|have) (?:i|we|you) (?:have|got)\b|哪[个些只本]|有没有"
)
_PICKS_OUT = re.compile(r"\b(?:the|my|our) (?:\w+ ){1,3}(?:that|which|i|we|you)\b")  # "the mug that I always use"
_NOW = re.compile(r"\b(?:now|but|today)\b|现在")
_BY_DISTANCE = re.compile(
    r"\b(?:(near|clos)est|f[au]rthest)\b(?: (?:away )?(?:(?:to|from) (?:me|you|us|here|the robot)\b)?|(?=\W*$))"
    r"(?!(?:to|from|the|my|an?) )|离[我你]?最(?:(近)|远)的?|最(?:(近)|远)的"
)
_ALL_BUT = re.compile(r"\b((?:any|every)(?:thing|where)) but\b|\bbesides\b")


@dataclass(frozen=True)
class Asked:
    topic: Topic = "where"
    form: Form = "what"
    chooses: bool = False  # "which cups are on the desk?" leaves out the others; "is my cup on the desk?" does not
    by_distance: int = 0  # 1 for the nearest first, -1 for the farthest


def split_topic(text: str) -> tuple[str, Asked]:
    """The text less the words that say what is asked, and what that is."""
    text = _ALL_BUT.sub(r"\1 except", _OPENING.sub("", text.strip(" ,")))
    form: Form = next((form for form, pattern in _FORMS if re.search(pattern, text)), "what")
    text, counts = _COUNTS.subn("which ", text, count=1)
    chooses, by_distance = bool(counts or _CHOOSES.search(text)), 0
    text = re.sub(r"^(?:has|have)(?:n't)? ", "", text)  # it would read as "with"
    if (found := _BY_DISTANCE.search(text)) and not re.search(r"\b(?:to|from) (?!me|you|us|here)", text[found.end() :]):
        text, by_distance = f"{text[: found.start()]} {text[found.end() :]}", 1 if any(found.groups()) else -1
    elif found:  # "the nearest cup to the sofa"
        text = text[: found.start()] + re.sub(r"\bto\b", "near", text[found.end() :], count=1)
    for topic, pattern in _TOPICS:
        if (found := re.search(pattern, text)) and _holds(topic, text, found):
            rest = f"{text[: found.start()]} , {text[found.end() :]}"
            attributive = re.search(r"\b(?:the|all|any) $", text[: found.start()]) and topic != "usual"
            return rest, Asked(topic, "count" if counts else form, chooses or bool(attributive), by_distance)
    return text, Asked("where", "count" if counts else form, chooses, by_distance)


def _holds(topic: Topic, text: str, found: re.Match[str]) -> bool:
    before = text[: found.start()]
    if topic in ("usual", "belongs"):
        return not (_NOW.search(text) or (_PICKS_OUT.search(before) and not before.startswith("where do")))
    if topic == "appeared" and found[0] == "new":  # "my new mug"
        return re.search(r"\b(?:the|my|our|an?|his|her|\w+'s) $", before) is None or before.startswith("what's")
    if topic == "changed" and found[0].startswith("happen"):
        return not text[found.end() :].startswith(" to ")
    return True
