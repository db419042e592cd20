"""What a question in plain words asks for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import takewhile

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.language.lexicon import Attribute, Concept
from emem_ros.language.phrases import DENIED, Part, Phrase, group, is_of_kind, read_name
from emem_ros.language.scanner import Word, mark_compounds, scan
from emem_ros.language.times import Period, split_period
from emem_ros.language.topics import Asked, split_topic

_PLACED: dict[Part, Part] = {"not_at": "at", "not_near": "near"}
_JUST_NOW = re.compile(r"\bjust\b|\b(?:a moment|moments) ago|刚|剛")
_ASKS_PAST = re.compile(r"\b(?:where|what) (?:\w+ )?(?:was|were|did|had)\b")
_ASKS_PRESENT = re.compile(r"\bwhere(?:['’]s| is| are)\b|\b(?:now|find|bring|fetch|get|grab)\b|现在|現在|目前")
# The time belongs to a clause that only picks the object out: "the cup you saw this morning", 早上看到的杯子.
_TIME_PICKS_OUT = re.compile(
    r"\b(?:the|my|that|our) .*\b(?:that|which|you|i|we|from|seen)\b.*,|, *的(?!时候)|,.*[看见用买放拿在][^,]*的[^,?时]"
)
_BEFORE_MOVE = re.compile(
    r"\bwhere (?:was|were) (?:(?!\b(?:i|you|we|that)\b).)*\b(?:before|previously|earlier|originally)\b"
    r"|(?:之前|原来|以前|原先)[是放]*在(?:哪|什么)"
)
_LOCATES = re.compile(r"\b(?:where|whereabouts|find|locate|seen?|look|looking|my|our|which|any|there)\b|[哪找见]")
_UNREAD_TIME = re.compile(
    r"\b(?:since|while) [^,.?!]+|\b(?!a moment|moments)(?:an? )?\w+ ago\b|\bthe other (?:day|night)\b"
)
_PURPOSE = re.compile(
    r"\b(?:something|anything|thing)s? (?:used |(?:i|you|we) (?:can )?use )?(?:to|for) (?!me\b|the (?:left|right))"
    r"|用来|用于"
)


@dataclass(frozen=True)
class Question:
    purpose: str | None  # with no subject: the words, if they say what the thing is for
    serves: tuple[Concept, ...]  # the things that serve that purpose
    excluded: frozenset[Attribute]  # "not the red one"
    whereabouts: tuple[Phrase, ...]  # where the speaker says that it is
    elsewhere: tuple[Phrase, ...]  # where it is said not to be
    unwanted: tuple[Phrase, ...]  # "except the laptop", "without a handle"
    asked: Asked
    locates: bool  # it is worded as a question about things, whatever its nouns mean
    period: Period | None
    about_then: bool  # it asks for the belief of that period, not for the present one
    before_move: bool  # "where was it before?"
    remark: str | None
    vague: bool  # it says "what" or "something"
    just_seen: bool
    subject: Phrase | None = None  # None in "what is on the desk?" and "something red"
    attributes: frozenset[Attribute] = frozenset()
    details: tuple[Word, ...] = ()  # other words that describe it
    contents: tuple[Word, ...] = ()  # "a bottle of milk", "the milk bottle"

    @property
    def asks_something(self) -> bool:
        narrowed = self.subject or self.purpose or self.attributes or self.details or self.whereabouts
        denied = self.vague and (self.elsewhere or self.unwanted or self.excluded)
        surveys = self.asked.topic not in ("where", "usual", "belongs") or (self.vague and self.asked.form == "count")
        return bool(narrowed or denied or surveys or (self.vague and (self.period or self.asked.by_distance)))

    @property
    def is_about_place(self) -> bool:
        """In "what is on the desk?" the place is the question, not a hint."""
        return self.subject is None or self.asked.chooses


def understand(text: str, t: float, names: frozenset[str], home: tzinfo, label: str | None = None) -> list[Question]:
    """Reads words said at `t`: one question for each thing asked for, and at least one.

    `names` are the memory's labels and places, and `label` is the subject's, where the text calls an object by name.
    """
    said = name_key(text).replace("’", "'")
    timeless, period, remark, asked = said, None, None, Asked()
    try:
        if said not in names:
            timeless, period = split_period(said, t, home)
    except InputError:  # "the dial at 30" is no mistake
        remark = "A number in the words is no time that exists, so this is the present belief."
    if period is None and (unread := _UNREAD_TIME.search(timeless)):
        timeless, remark = timeless.replace(unread[0], ","), f"I cannot tell what time {unread[0]!r} means."
    picks_out = _ASKS_PRESENT.search(said) or _TIME_PICKS_OUT.search(timeless)
    if said not in names:
        timeless, asked = _split_topic(timeless, names)
    words = mark_compounds(scan(timeless, names))
    phrases, vague = group(words), any(word.role == "anything" for word in words)
    serves = tuple(concept for word in words for concept in word.serves)
    purpose = timeless if serves or _PURPOSE.search(timeless) else None
    subjects = [read_name(label)[0]] if label else _subjects(phrases, vague, purpose is not None)
    if asked.topic == "clear":  # the table is no thing to find
        phrases, subjects = tuple(replace(phrase, part="at") for phrase in phrases), []
    denied = [_denial(phrase, subjects) for phrase in phrases if phrase.part in DENIED]
    bare = [phrase for phrase in denied if phrase.part == "not" and all(word.attribute for word in phrase.words)]
    if subjects and asked.topic in ("unseen", "doubtful", "all") and not asked.chooses:  # "I have not seen my keys"
        asked = replace(asked, topic="where")
    question = Question(
        purpose=None if subjects else purpose,
        serves=() if subjects else serves,
        excluded=frozenset(word.attribute for phrase in bare for word in phrase.words if word.attribute),
        whereabouts=tuple(phrase for phrase in phrases if phrase.part in ("at", "near") and phrase.head),
        elsewhere=tuple(replace(each, part=_PLACED[each.part]) for each in denied if each.part != "not" and each.head),
        unwanted=tuple(phrase for phrase in denied if phrase.part == "not" and phrase not in bare),
        asked=asked,
        locates=asked.form == "count" or _LOCATES.search(said) is not None,
        period=period,
        about_then=period is not None
        and asked.topic in ("where", "clear")
        and bool(_ASKS_PAST.search(said) or not picks_out),
        before_move=period is None and _BEFORE_MOVE.search(said) is not None,
        remark=remark,
        vague=vague,
        just_seen=_JUST_NOW.search(said) is not None,
    )
    others = tuple(phrase for phrase in phrases if phrase not in subjects)
    return [_described(question, subject, others) for subject in subjects] or [_described(question, None, others)]


def _split_topic(text: str, names: frozenset[str]) -> tuple[str, Asked]:
    """A `moving box` or a `lost and found` is a name, where the memory has it."""
    rest, asked = split_topic(text)
    cut = any(name in text and name not in rest and " " in name for name in names) if asked.topic != "where" else False
    return (text, Asked()) if cut else (rest, asked)


def _denial(phrase: Phrase, subjects: list[Phrase]) -> Phrase:
    """What a denied phrase rules out: in "not the red cup" it is red, if a cup is what is wanted."""
    if phrase.part == "not" and is_of_kind(phrase.head, "room"):
        return replace(phrase, part="not_at")
    if phrase.part == "not" and any(subject.head and subject.head == phrase.head for subject in subjects):
        return replace(phrase, words=phrase.modifiers)
    return phrase


def _described(question: Question, subject: Phrase | None, others: tuple[Phrase, ...]) -> Question:
    modifiers = subject.modifiers if subject else ()
    rooms = [Phrase((word,), "at") for word in modifiers if is_of_kind(word, "room")]  # "the kitchen cup"
    attributes = set(subject.attributes if subject else ())
    details = [word for word in modifiers if not word.attribute and not is_of_kind(word, "room")]
    for phrase in (each for each in others if each.part in ("subject", "with", "of")):
        if all(word.attribute for word in phrase.words):  # "the cup that is red"
            attributes.update(word.attribute for word in phrase.words if word.attribute)
        elif question.purpose is None:
            details.extend(word for word in phrase.words if not word.serves)
        elif any(word.serves for word in phrase.words):  # "the red drinking vessel"
            before = takewhile(lambda word: not word.serves, phrase.words)
            attributes.update(word.attribute for word in before if word.attribute)
    return replace(
        question,
        subject=subject,
        attributes=frozenset(attributes),
        details=tuple(details),
        contents=contents(subject, others) if subject else (),
        whereabouts=(*rooms, *question.whereabouts),
    )


def contents(subject: Phrase, phrases: tuple[Phrase, ...]) -> tuple[Word, ...]:
    """What a container is said to hold. People ask for the milk, and detectors see the bottle."""
    if not is_of_kind(subject.head, "container"):
        return ()
    held = [*subject.modifiers, *(phrase.head for phrase in phrases if phrase.part == "of")]
    return tuple(word for word in held if word and word.concepts and not word.attribute)


def _subjects(phrases: tuple[Phrase, ...], vague: bool, has_purpose: bool) -> list[Phrase]:
    """The first phrase that names a known thing and those joined to it, or else the last that may name a thing."""
    free = [phrase for phrase in phrases if phrase.part == "subject" and phrase.head]
    if vague:  # in "something to cut bread" and "the orange one", bread and oranges are not wanted
        free = [] if has_purpose else [phrase for phrase in free if not all(word.attribute for word in phrase.words)]
    named = [phrase for phrase in free if phrase.head and phrase.head.is_noun]
    movable = [phrase for phrase in named if not is_of_kind(phrase.head, "room", "furniture", "fixture")]
    if wanted := [phrase for phrase in movable if phrase.qualified][-1:] or movable or named:  # 屏幕碎了的手机
        listed = takewhile(lambda phrase: phrase.joined, phrases[phrases.index(wanted[0]) + 1 :])
        return [wanted[0], *(phrase for phrase in listed if phrase in movable)]
    if free and not has_purpose:
        return free[-1:]
    denied = [each.head for each in phrases if each.part == "not" and (each.attributes or not vague)]  # "non-red mug"
    return [Phrase((head,)) for head in denied if head and head.is_noun and not head.attribute][:1]
