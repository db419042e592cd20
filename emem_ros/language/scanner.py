"""Cuts a text into words, taking the longest that is known. Chinese has no spaces, so both languages are cut alike."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from emem_ros.language.lexicon import (
    Attribute,
    Concept,
    Entry,
    Stems,
    is_chinese,
    lexicon,
    stem,
    stems,
    tokens,
    wordnet,
)

_LONGEST = 6  # tokens in a listed word
_BEFORE_VERBS = frozenset({"i", "you", "we", "he", "she", "they", "please", "i've", "you've", "someone", "somebody"})
_VERBS_AFTER_NOUNS = frozenset({"stands", "displays", "covers", "lights", "leads"})
_AUXILIARIES = frozenset(
    {"do", "does", "did", "can", "could", "might", "may", "would", "will", "should", "has", "have"}
)
_COPULAS = frozenset({"is", "are", "was", "were"})
_NO_NOUN = re.compile(r".*(?:ed|ing|ly|en|where|\d)|.{1,2}")
_CHINESE_NOUN = re.compile(r".*[器机架袋盒刷贴膜绳扣夹罩链柄屏芯孔]")


@dataclass(frozen=True)
class Word:
    text: str
    role: str | None = None  # None for a word with content
    concepts: tuple[Concept, ...] = ()
    attribute: Attribute | None = None
    serves: tuple[Concept, ...] = ()
    ends_name: bool = False  # the last word of a label or place of this memory, so a noun even if it is not listed

    @property
    def is_noun(self) -> bool:
        return bool(self.concepts) or self.ends_name

    @property
    def senses(self) -> tuple[Concept, ...]:
        """Its place in the taxonomy, if it is used as a noun."""
        return self.concepts or (() if self.attribute else wordnet().get(stems(self.text), ()))

    @property
    def is_unknown(self) -> bool:
        return not (self.role or self.is_noun or self.attribute or self.serves)


def spell(parts: Sequence[str]) -> str:
    return ("" if all(map(is_chinese, parts)) else " ").join(parts)


def scan(text: str, names: frozenset[str] = frozenset()) -> list[Word]:
    """The words of a text. `names` are the memory's labels and places, which are never cut apart by grammar."""
    words: list[Word] = []
    for word in _settle_roles(list(_cut(tokens(text), names))):
        if words and _continues(words[-1], word):
            words[-1] = Word(words[-1].text + word.text)
        elif words and _is_verb(words[-1], word):
            words.append(Word(word.text, "filler"))
        elif word.role != "unsaid":
            words.append(word)
    return words


def _is_verb(before: Word, word: Word) -> bool:
    """As in "did you glimpse" and "a mug stands there"."""
    return (word.is_unknown and before.text in _BEFORE_VERBS) or (before.is_noun and word.text in _VERBS_AFTER_NOUNS)


def mark_compounds(words: Sequence[Word]) -> list[Word]:
    """An unknown noun after a known one is what is meant: a `mouse trap` is no mouse. Verbs are told by their form."""
    marked = list(words)
    goes_on = False  # more than the noun is due: "where did the mouse vanish", "is the cup clean"
    for i, word in enumerate(words):
        if word.role not in (None, "article"):
            goes_on = word.text in _AUXILIARIES or (i == 0 and word.text in _COPULAS)
        elif i and word.is_unknown and not goes_on and words[i - 1].is_noun and not words[i - 1].role:
            marked[i] = replace(word, ends_name=_ends_noun_phrase(word, words[i + 1 : i + 2]))
    return marked


def _ends_noun_phrase(word: Word, after: Sequence[Word]) -> bool:
    if is_chinese(word.text):
        return _CHINESE_NOUN.fullmatch(word.text) is not None
    last = all(each.role in ("at", "near") or each.text in _COPULAS or not each.text.isalpha() for each in after)
    return bool(word.senses) or (last and _NO_NOUN.fullmatch(word.text) is None)


def _cut(parts: list[str], names: frozenset[str]) -> Iterator[Word]:
    keys, listed, named = tuple(map(stem, parts)), lexicon().entries, _by_stems(names)
    longest = max([_LONGEST, *map(len, named)])
    start = 0
    while start < len(parts):
        ends = range(min(len(parts), start + longest), start, -1)
        end = next((end for end in ends if keys[start:end] in listed or keys[start:end] in named), start + 1)
        key, text = keys[start:end], spell(parts[start:end])
        entry = listed.get(key, Entry(role=None if text[0].isalnum() else "filler"))
        if key in named and not entry.concepts and not entry.role:
            yield from _name_words(text)
        else:
            yield Word(text, entry.role, entry.concepts, entry.attribute, entry.serves, ends_name=key in named)
        start = end


@lru_cache(maxsize=64)
def _by_stems(names: frozenset[str]) -> frozenset[Stems]:
    return frozenset(map(stems, names))


@lru_cache(maxsize=4096)
def _name_words(name: str) -> tuple[Word, ...]:
    """A name's words. Its last noun is what it is: a `cup warmer` is no cup, but `drawer 2` is a drawer."""
    words = scan(_unglued(name))
    roles = {word.role for word in words} - {None}
    if roles and roles <= {"of", "of_before", "with", "article"} and any(word.is_noun for word in words):
        return tuple(words)
    if not words or (roles and is_chinese(name)):
        return (Word(name, ends_name=True),)
    words = [replace(word, role=None) for word in words]
    nouns = [i for i, word in enumerate(words) if word.is_noun or not (word.attribute or _is_index(word.text))]
    last = nouns[-1] if nouns else len(words) - 1
    words[last] = replace(words[last], ends_name=True)
    return tuple(words)


def _unglued(name: str) -> str:
    """A simulator's `TissueBox` has lost its capitals by now."""
    listed = lexicon().entries
    if not (name.isascii() and name.isalpha()) or stems(name) in wordnet():
        return name
    halves = ((name[:cut], name[cut:]) for cut in range(3, len(name) - 2))
    known = (pair for pair in halves if all(listed.get(stems(half), Entry()).concepts for half in pair))
    return " ".join(next(known, (name,)))


def _is_index(text: str) -> bool:
    return text.isascii() and (len(text) == 1 or text.isdigit())


def _settle_roles(words: list[Word]) -> Iterator[Word]:
    """A word that may be grammar has content after an article: `can you see the can`, `I left the left shoe`."""
    for i, word in enumerate(words):
        if word.role and (word.is_noun or word.attribute):
            before = words[i - 1] if i else Word("", "article" if len(words) == 1 else "filler")
            shade = word.role == "unsaid" and any(after.attribute for after in words[i + 1 : i + 2])
            packs = any(concept[1:2] == ("container",) for concept in word.concepts) and _is_foodstuff(before)
            if (before.role == "article" or before.attribute or packs or word.role == "unsaid") and not shade:
                word = replace(word, role=None)
        yield word


def _is_foodstuff(word: Word) -> bool:
    return any(concept[0] == "food" for concept in word.concepts)


def _continues(before: Word, word: Word) -> bool:
    """Unknown characters make one word, also with a lone known one before them: 书签 is no 书."""
    if not (word.is_unknown and is_chinese(word.text) and is_chinese(before.text)):
        return False
    return before.is_unknown or (len(before.text) == 1 and before.role is None)
