"""Noun phrases, and the part that each plays. Questions, labels, captions and place names are all read this way."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from emem_ros.language.lexicon import Attribute, concept_fit, is_chinese, stems
from emem_ros.language.scanner import Word, scan, spell

Part = Literal["subject", "at", "near", "with", "of", "not", "not_at", "not_near"]

DENIED: tuple[Part, ...] = ("not", "not_at", "not_near")
_OPENS: dict[str, Part] = {part: part for part in ("at", "near", "with", "of", *DENIED)}  # type: ignore[misc]
_OPENS_DENIED: dict[str, Part] = {"at": "not_at", "near": "not_near"}
_ENDS_DENIAL = frozenset({"and", "but", "so", "if", "where", "what", "which", "sure", *",.;:!?。"})
_CLOSES: dict[str, Part] = {"after_at": "at", "after_near": "near"}
_JOINS = frozenset({"and", "or", "nor"})
_CONJUNCTIONS = frozenset({"and", "or", "和", "或", "跟", "与", "以及", "或者", "还有", "、"})


@dataclass(frozen=True)
class Phrase:
    words: tuple[Word, ...]
    part: Part = "subject"
    joined: bool = False  # by "and" or "or" to the phrase before it
    qualified: bool = False  # by what stands before it and 的

    @property
    def text(self) -> str:
        return spell([word.text for word in self.words])

    @cached_property
    def head(self) -> Word | None:
        """What it names: in both languages the last noun, so a `phone charger` is a charger."""
        nouns = [word for word in self.words if word.is_noun]
        unknown = [word for word in self.words if word.is_unknown]
        if nouns and not (nouns[-1].attribute and unknown and self.words[-1] is unknown[-1]):  # `orange harmonica`
            return nouns[-1]
        return unknown[-1] if unknown else None

    @property
    def modifiers(self) -> tuple[Word, ...]:
        return tuple(word for word in self.words if word is not self.head)

    @property
    def attributes(self) -> frozenset[Attribute]:
        return frozenset(word.attribute for word in self.modifiers if word.attribute)


def word_fit(asked: Word | None, known: Word | None) -> float:
    """How surely two words name the same, from 0 to 1. The very word comes a little before its synonyms."""
    if asked is None or known is None:
        return 0.0
    if stems(asked.text) == stems(known.text):
        return 1.0
    return 0.97 * concept_fit(asked.senses, known.senses)


def mentions(words: Sequence[Word], asked: Word) -> bool:
    """Whether any of the words says what `asked` says."""
    if asked.attribute:
        return any(word.attribute == asked.attribute for word in words)
    if asked.is_unknown and is_chinese(asked.text) and len(asked.text) > 1:  # its true bounds are not known
        return any(len(word.text) > 1 and (asked.text in word.text or word.text in asked.text) for word in words)
    return any(word_fit(asked, word) for word in words)


def is_of_kind(word: Word | None, *kinds: str) -> bool:
    return word is not None and any(len(concept) > 1 and concept[1] in kinds for concept in word.senses)


@lru_cache(maxsize=16384)
def read(text: str, names: frozenset[str] = frozenset()) -> tuple[Phrase, ...]:
    """The phrases of a text, in order."""
    return group(scan(text, names))


def group(said: Sequence[Word]) -> tuple[Phrase, ...]:
    """English marks a phrase's part before it, Chinese mostly after it."""
    words = [*said, Word("", "filler")]
    link = Word("")  # the last word of grammar that is no article
    phrases: list[Phrase] = []
    run: list[Word] = []
    part: Part = "subject"
    denying = False  # a "not" still waits for its phrase, as in "is not sitting on the desk"
    for i, word in enumerate(words):
        if word.role is None:
            run.append(word)
            continue
        leads_on = word.role == "of_before" and any(after.role in (None, "article") for after in words[i + 1 : i + 2])
        only_attributes = bool(run) and all(each.attribute for each in run)
        if only_attributes and part not in DENIED and (leads_on or _joins_attributes(words, i)):
            continue  # 红色的杯子, `black and white cup`
        if run:
            phrase = Phrase(tuple(run), part, link.text in _CONJUNCTIONS, link.role == "of_before")
            if word.role in _CLOSES:
                phrase = replace(phrase, part=(_OPENS_DENIED if part in DENIED else _OPENS)[_CLOSES[word.role]])
            elif part == "subject" and leads_on:  # 厨房的杯子, 有猫的杯子
                phrase = replace(phrase, part="at" if is_of_kind(phrase.head, "room", "furniture") else "with")
            phrases.append(phrase)
            denying = part in DENIED and word.text in ("or", "nor")
            run, part = [], part if word.text in _JOINS and (denying or part != "not") else "subject"
        link = link if word.role == "article" else word
        denying = word.role == "not" or (denying and word.text not in _ENDS_DENIAL)
        if word.role in _OPENS:
            part = _OPENS_DENIED.get(word.role, "not") if denying else _OPENS[word.role]
        elif word.role == "filler" and word.text not in _JOINS:
            part = "subject"
    return tuple(phrases)


def _joins_attributes(words: list[Word], i: int) -> bool:
    follows = words[i + 1] if i + 1 < len(words) else Word("")
    if words[i].role == "article":  # 红色的那个杯子
        return is_chinese(words[i].text)
    return words[i].text in ("and", "or", ",", "和") and follows.attribute is not None


@lru_cache(maxsize=4096)
def read_name(name: str) -> tuple[Phrase, ...]:
    """The phrases of a label or a place's name, the main one first; there always is one."""
    phrases = sorted(read(name, frozenset({name})), key=lambda phrase: phrase.part != "subject")
    return tuple(phrases) or (Phrase((Word(name, ends_name=True),)),)
