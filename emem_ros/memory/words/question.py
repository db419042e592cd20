"""What a question in plain words asks for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import tzinfo

from emem_ros.memory.names import name_key
from emem_ros.memory.words.lexicon import Attribute, Concept
from emem_ros.memory.words.phrases import Phrase, is_of_kind, read
from emem_ros.memory.words.scanner import Word, scan
from emem_ros.memory.words.times import Period, split_period

_JUST_NOW = re.compile(r"\bjust\b|\b(?:a moment|moments) ago|刚|剛")
_ASKS_PAST = re.compile(r"\b(?:where|what) (?:\w+ )?(?:was|were|did|had)\b")
_ASKS_PRESENT = re.compile(r"\bwhere(?:['’]s| is| are)\b|\b(?:now|find|bring|fetch|get|grab)\b|现在|現在|目前")
# The time belongs to a clause that only picks the object out: "the cup you saw this morning", 早上看到的杯子.
_TIME_PICKS_OUT = re.compile(
    r"\b(?:the|my|that|our) .*\b(?:that|which|you|i|we|from|seen)\b.*,|, *的(?!时候)|,.*[看见用买放拿在][^,]*的[^,?时]"
)


@dataclass(frozen=True)
class Question:
    subject: Phrase | None  # None in "what is on the desk?" and "something red"
    serves: tuple[Concept, ...]  # with no subject: the things that serve the purpose that it names
    attributes: frozenset[Attribute]
    excluded: frozenset[Attribute]  # "not the red one"
    details: tuple[Word, ...]  # other words that describe it
    contents: tuple[Word, ...]  # "a bottle of milk", "the milk bottle"
    whereabouts: tuple[Phrase, ...]  # where the speaker says that it is
    period: Period | None
    about_then: bool  # it asks for the belief of that period, not for the present one
    just_seen: bool

    @property
    def asks_something(self) -> bool:
        return bool(self.subject or self.serves or self.attributes or self.details or self.whereabouts or self.period)

    @property
    def is_about_place(self) -> bool:
        """In "what is on the desk?" the place is the question, not a hint."""
        return self.subject is None and not self.serves


def understand(text: str, t: float, names: frozenset[str], home: tzinfo) -> Question:
    """Reads a question asked at `t`. `names` are the memory's labels and places."""
    said = name_key(text)
    timeless, period = (said, None) if said in names else split_period(said, t, home)
    phrases = read(timeless, names)
    vague = any(word.role == "anything" for word in scan(timeless, names))
    serves = tuple(concept for phrase in phrases for word in phrase.words for concept in word.serves)
    subject = _subject(phrases, vague, bool(serves))
    describing = [phrase for phrase in phrases if phrase.part in ("subject", "with", "of") and phrase is not subject]
    modifiers = subject.modifiers if subject else ()
    rooms = [Phrase((word,), "at") for word in modifiers if is_of_kind(word, "room")]  # "the kitchen cup"
    attributes = set(subject.attributes if subject else ())
    details = [word for word in modifiers if not word.attribute and not is_of_kind(word, "room")]
    for phrase in describing:
        if all(word.attribute for word in phrase.words):  # "the cup that is red"
            attributes.update(word.attribute for word in phrase.words if word.attribute)
        else:
            details.extend(word for word in phrase.words if not word.serves)
    negated = [word for phrase in phrases if phrase.part == "not" for word in phrase.words]
    picks_out = _ASKS_PRESENT.search(said) or _TIME_PICKS_OUT.search(timeless)
    return Question(
        subject=subject,
        serves=() if subject else serves,
        attributes=frozenset(attributes),
        excluded=frozenset(word.attribute for word in negated if word.attribute),
        details=tuple(details),
        contents=contents(subject, phrases) if subject else (),
        whereabouts=(*rooms, *(phrase for phrase in phrases if phrase.part in ("at", "near") and phrase.head)),
        period=period,
        about_then=period is not None and bool(_ASKS_PAST.search(said) or not picks_out),
        just_seen=_JUST_NOW.search(said) is not None,
    )


def contents(subject: Phrase, phrases: tuple[Phrase, ...]) -> tuple[Word, ...]:
    """What a container is said to hold. People ask for the milk, and detectors see the bottle."""
    if not is_of_kind(subject.head, "container"):
        return ()
    held = [*subject.modifiers, *(phrase.head for phrase in phrases if phrase.part == "of")]
    return tuple(word for word in held if word and word.concepts and not word.attribute)


def _subject(phrases: tuple[Phrase, ...], vague: bool, has_purpose: bool) -> Phrase | None:
    """The first phrase that names a known thing, or else the last that may name an unknown one."""
    free = [phrase for phrase in phrases if phrase.part == "subject" and phrase.head]
    if vague:  # in "something to cut bread" and "the orange one", bread and oranges are not wanted
        free = [] if has_purpose else [phrase for phrase in free if not all(word.attribute for word in phrase.words)]
    named = [phrase for phrase in free if phrase.head and phrase.head.is_noun]
    if named:
        movable = [phrase for phrase in named if not is_of_kind(phrase.head, "room", "furniture", "fixture")]
        return (movable or named)[0]
    return free[-1] if free and not has_purpose else None
