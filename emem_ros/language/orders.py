"""Instructions as they are read with no model: one task in plain English or Chinese."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import stems
from emem_ros.language.phrases import Phrase, read
from emem_ros.language.replies import places_meant
from emem_ros.language.topics import split_topic
from emem_ros.language.watches import ASKS_FOR_A_WATCH
from emem_ros.model.answers import PlaceStatus

Kind = Literal["find", "fetch", "put_away", "look_around", "survey", "told", "correction"]
AtOnce = Literal["stop", "let_go", "go_to", "put_back", "watch", "question"]

_POLITE = re.compile(
    r"^(?:(?:hey|hi|ok|robot|please|now|(?:could|can|would|will) you|go and|go|help me)\b[ ,]*|请|麻烦你?|帮我|你能)+"
    r"|(?:[ ,]+(?:please|for me|thanks|thank you)|[ .!?。,吧吗])+$"
)
_SEVERAL = re.compile(
    r"\bthen\b|(?:\band|,) (?:put|bring|fetch|get|take|give|find|look|go|come|move|tell|also)\b|[;.!?] |然后|并且"
)
_AND_BRING_IT = re.compile(r"^(?:find|get|fetch|pick up) (.+) and (?:bring|give) (?:it|them)\b")
_ARTICLE = re.compile(r"^(?:the|an?|my|our|that|this|some) |^(?:我的|那个|这个)")
_WHAT, _TO = r"(?P<what>.+?)", r"(?:in|into|inside|on|onto|to|at) (?P<place>.+?)"
_AWAY = r"(?:away|up|back|(?:back )?where (?:it|they) (?:belongs?|goes|go)|(?:back )?in its place)"
_FORMS: tuple[tuple[Kind, str], ...] = (
    ("look_around", r"(?:have a |take a )?look (?:all )?a?round(?: here| you)?|(?:四处|到处)看看|环顾四周"),
    ("survey", r"(?:survey|tour|explore|scan|look a?round)(?: the (?:home|house|flat|apartment))?|巡视.*|巡逻.*"),
    ("put_away", rf"(?:put|tidy|clear|pack|clean) {_AWAY} {_WHAT}(?: {_TO})?"),
    ("put_away", rf"(?:put|tidy|clear|pack|take|return) {_WHAT} {_AWAY}(?: {_TO})?"),
    ("put_away", rf"(?:store|stow|tidy|return) {_WHAT}(?: {_TO})?"),
    ("put_away", rf"把?{_WHAT}(?:收起来|收好|放好|放回去|放回原处|归位)"),
    ("fetch", rf"(?:bring|fetch|get|give|hand|pass|take|carry) (?:me |us )?{_WHAT} (?:to me|to us|(?:over )?here)"),
    ("fetch", rf"(?:bring|fetch|take|carry|move|deliver) {_WHAT} (?:to|into|onto) (?P<place>.+)"),
    ("fetch", rf"(?:put|place|set|leave) (?P<what>.+?)(?: down)? {_TO}"),
    ("fetch", rf"(?:bring|fetch|get|grab|give|hand|pass|pick up|i need|i want|can i have) (?:me |us )?{_WHAT}"),
    ("fetch", rf"把{_WHAT}(?:拿来|拿过来|拿给我|递给我|给我|取来)"),
    ("fetch", rf"把{_WHAT}[放拿送搬收][到在进回](?P<place>.+)"),
    ("fetch", rf"(?:给我)?去?[拿取](?:一下)?{_WHAT}(?:过来|来|给我)?"),
    ("find", rf"(?:find|locate|look for|search for|show|where is|where are|where's) (?:me )?{_WHAT}"),
    ("find", rf"去?找(?:一下|找|到)?{_WHAT}"),
    ("find", rf"{_WHAT}在哪[里儿]?呢?"),
    ("told", rf"(?:i|we)(?:'ve| have| just)? (?:moved|put|left) {_WHAT} {_TO}"),
    ("told", rf"{_WHAT} (?:is|are) (?:now )?{_TO}(?: now)?"),
    ("correction", rf"{_WHAT} (?:belongs?|goes|go|lives?) {_TO}"),
    ("correction", rf"{_WHAT}应该放[在到进]?(?P<place>.+)"),
    ("told", rf"{_WHAT}(?:现在)?在(?P<place>.+)"),
)
_NO_ORDER = re.compile(r"(?:don't|do not|never|what|why|who|how|is|are|does)\b|不|别")
_NO_NEWS = re.compile(r"\b(?:not|never|no|if|maybe|you|which|wherever|like|want|think)\b|n't\b|[不别没吗?]")


_AT_ONCE: tuple[tuple[AtOnce, str], ...] = (
    (
        "stop",
        r"(?:stop|halt|freeze|cancel|abort|wait|stand still|never ?mind)(?: (?:it|that|now|moving|there"
        r"|here))*|停下?来?|停止|别动",
    ),
    (
        "let_go",
        r"(?:you can )?(?:let go(?: of .+)?|let (?:it|them|that) go|release(?: .+)?"
        r"|open (?:your|the) (?:gripper|hand))(?: now)?|松手|放手|松开",
    ),
    (
        "put_back",
        rf"(?:put|take|bring|move|return) {_WHAT} (?:back )?(?:to )?where (?:it|they|you) (?:was|were|came from"
        r"|found \w+|got \w+)(?: from| before)?",
    ),
    (
        "go_to",
        r"(?:(?:drive|move|come|head|navigate|return) )?(?:back |over )?(?:to|into) (?P<place>(?:(?! and ).)+)"
        r"|去(?![拿取找])(?P<to>.+)",
    ),
)
_QUESTION = re.compile(
    r"(?:what|which|who|when|why|how|where|is|are|was|were|has|have|did|do (?:i|we|you)|does|tell me|list"
    r"|count)\b|.*[?吗]$"
)


@dataclass(frozen=True)
class Command:
    """An instruction that leaves a model nothing to decide."""

    kind: AtOnce
    what: str = ""
    place: str = ""


def read_command(text: str) -> Command | None:
    """A plain "where is the cup?" is none: it is an order to find the cup."""
    plain = name_key(text).replace("’", "'")
    said = _POLITE.sub("", plain)
    if ASKS_FOR_A_WATCH.match(said):
        return Command("watch", said)
    for kind, form in _AT_ONCE:
        if (found := re.fullmatch(form, said)) and not (kind == "let_go" and plain.endswith("?")):
            parts = found.groupdict()
            what = _ARTICLE.sub("", parts.get("what") or "")
            return Command(
                kind, "" if what in ("it", "this", "that") else what, parts.get("place") or parts.get("to") or ""
            )
    order = read_order(text)
    if order and order.kind == "find" and said.startswith("where"):
        is_question = split_topic(said)[1].topic != "where"
    else:
        is_question = (order is None or order.is_news) and bool(_QUESTION.match(said) or _QUESTION.match(plain))
    return Command("question", text) if is_question and not _SEVERAL.search(said) else None


@dataclass(frozen=True)
class Order:
    kind: Kind
    what: str = ""  # empty for whatever the robot holds
    place: str = ""

    @property
    def is_news(self) -> bool:
        return self.kind in ("told", "correction")

    @property
    def carries(self) -> bool:
        return self.kind in ("fetch", "put_away")


def read_order(text: str) -> Order | None:
    """None for words that are not one plain task."""
    said = _AND_BRING_IT.sub(r"bring \1", _POLITE.sub("", name_key(text).replace("’", "'")))
    if _SEVERAL.search(said):
        return None
    for kind, form in _FORMS:
        if found := re.fullmatch(form, said):
            what, place = (_ARTICLE.sub("", found.groupdict().get(part) or "") for part in ("what", "place"))
            order = Order(kind, "" if what in ("it", "this", "that", "它") else what, place)
            return None if _NO_ORDER.match(said) or (order.is_news and _NO_NEWS.search(name_key(text))) else order
    return None


def things_named(text: str, labels: Iterable[str], places: Sequence[PlaceStatus]) -> list[str]:
    """The known labels that the words hold, in whatever number, and then their other noun phrases but for places."""
    said, keys = f" {' '.join(stems(text))} ", {name_key(label) for label in labels}
    names = frozenset(name_key(status.place.name) for status in places)
    found = sorted((key for key in keys - names if f" {' '.join(stems(key))} " in said), key=lambda k: (-len(k), k))
    others = []
    for phrase in read(f"{name_key(text)} .", names | keys):
        if phrase.head and (phrase.head.is_noun or not found):
            words = Phrase(phrase.words[: phrase.words.index(phrase.head) + 1]).text
            is_place = words in names or (phrase.part != "subject" and places_meant(words, places))
            others += [] if is_place or any(stems(words) == stems(key) for key in found) else [words]
    return list(dict.fromkeys(found + others))
