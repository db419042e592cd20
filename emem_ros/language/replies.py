"""What people mean, in English and Chinese: which place, which of several objects, or "never mind"."""

from __future__ import annotations

import re
from collections.abc import Sequence

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import stems
from emem_ros.language.phrases import Phrase, is_of_kind, read
from emem_ros.language.places import place_fit
from emem_ros.language.scanner import scan
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.model.records import is_gripper

_LONGEST_REPLY = 500
_CLAUSE_ENDS = re.compile(r"[,.;!?。、]|\b(?:but|so|try)\b|但是?|而是|(?<!不)(?=在)")
_DENIED = re.compile(r"(?:\bnot\b|n['’]t\b|\bnever\b|\bno longer\b|\bused to\b|不在|不是|没在|沒在|别放|不要).*")
_LEFT_BEHIND = re.compile(r"\b(?:from|off|out of)\b.*?(?=\b(?:to|into|onto|and)\b)|从.*?到|從.*?到")
_CALLED_OFF = re.compile(
    r"never ?mind|forget (?:about )?it|\b(?:stop|cancel)\b|(?:don't|do not|no need to) (?:search|look|bother)|leave it$"
    r"|\bi(?:'ve)? (?:have|got|have got) it\b|thr[eo]wn? (?:it )?(?:away|out)"
    r"|算了|不用|别找|不要找|取消|停|扔了|扔掉|在我这"
)
_ANY = re.compile(
    r"\b(?:either|any|whichever|whatever)\b|(?:n't|not) (?:care|mind|matter)|都行|都可以|随便|隨便|无所谓"
)
_ORDINALS = ("first|former|第一|前者|^1$", "second|latter|第二|后者|^2$", "third|第三|^3$", "fourth|第四|^4$")


def calls_off(reply: str) -> bool:
    """Whether the person wants the task dropped."""
    return _CALLED_OFF.search(_plain(reply)) is not None


def any_will_do(reply: str) -> bool:
    """Whether the person leaves the choice among several objects to the robot."""
    return _ANY.search(_plain(reply)) is not None


def affirmed(reply: str) -> str:
    """The reply less what it denies, and less where it says that a thing came from."""
    clauses = _CLAUSE_ENDS.split(_LEFT_BEHIND.sub(" ", _plain(reply)))
    return " , ".join(_DENIED.sub("", clause) for clause in clauses)


def places_meant(reply: str, statuses: Sequence[PlaceStatus]) -> list[PlaceStatus]:
    """The places that fit the words best: one for "the kitchen table", maybe several for "a drawer", or a room."""
    known = [status for status in statuses if not is_gripper(name_key(status.place.name))]
    if exact := [status for status in known if name_key(status.place.name) == name_key(reply)]:
        return exact
    text = affirmed(reply)
    phrases = _noun_phrases(text, frozenset(name_key(status.place.name) for status in known))
    rooms = [Phrase((word,)) for phrase in phrases for word in phrase.words if is_of_kind(word, "room")]
    furniture = [phrase for phrase in phrases if not is_of_kind(phrase.head, "room")]
    furniture = [phrase for phrase in furniture if phrase.part != "near"] or furniture

    def fit(status: PlaceStatus) -> float:
        place = status.place
        in_room = max((place_fit(room, place.name, place.room) for room in rooms), default=None)
        spelt_out = _spelt_out(place.name, text)
        if place.kind == "room":
            return 0.5 if spelt_out or in_room else 0.0
        own = max((place_fit(phrase, place.name, None) for phrase in furniture), default=0.0)
        if own:  # "kitchen" in "the kitchen table" may be the room's name only
            own = max(place_fit(phrase, place.name, place.room) for phrase in furniture)
        return (own + (0.2 + 0.1 * spelt_out if spelt_out else 0.0)) * (0.3 if in_room == 0 and place.room else 1.0)

    return [known[index] for index in _best([fit(status) for status in known], least=0.5)]


def objects_meant(reply: str, beliefs: Sequence[Belief], statuses: Sequence[PlaceStatus]) -> list[Belief]:
    """Those of the offered objects that the reply picks out, by name, colour, place or order; all if it does not."""
    text = affirmed(reply)
    for number, ordinal in enumerate(_ORDINALS[: len(beliefs)]):
        if re.search(ordinal, text.strip(" ,")):
            return [beliefs[number]]
    places = {name_key(status.place.name) for status in places_meant(reply, statuses)}
    said, denied = _attributes(text), _attributes(_plain(reply)) - _attributes(text)

    def fit(belief: Belief) -> float:
        looks = _attributes(f"{belief.color or ''} , {belief.caption or ''}")
        at = {name_key(belief.place or ""), name_key(belief.room or "")}
        return 2 * _spelt_out(belief.object, text) + len(looks & said) - len(looks & denied) + bool(at & places)

    return [beliefs[index] for index in _best([fit(belief) for belief in beliefs], least=-9)]


def things_named(reply: str) -> list[str]:
    """The things that the reply places something by: `laptop` in "next to the laptop"."""
    return [phrase.text for phrase in _noun_phrases(affirmed(reply), frozenset()) if phrase.part in ("at", "near")]


def _plain(reply: str) -> str:
    return name_key(reply[:_LONGEST_REPLY]).replace("’", "'")


def _noun_phrases(text: str, names: frozenset[str]) -> list[Phrase]:
    return [phrase for phrase in read(f"{text} .", names) if phrase.head]


def _attributes(text: str) -> set[tuple[str, str]]:
    return {word.attribute for word in scan(text) if word.attribute}


def _spelt_out(name: str, text: str) -> int:
    """The length in words of a name that the text holds word for word; otherwise 0."""
    wanted, words = stems(name), stems(text)
    return len(wanted) * any(words[start : start + len(wanted)] == wanted for start in range(len(words)))


def _best(scores: Sequence[float], least: float) -> list[int]:
    top = max(scores, default=0.0)
    return [index for index, score in enumerate(scores) if score >= max(least, top - 0.01)]
