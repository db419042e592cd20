"""All that words say of one object: its label, its colour, its caption, and its mentions in keyframes' captions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from emem_ros.language.lexicon import Attribute
from emem_ros.language.phrases import DENIED, Phrase, is_of_kind, read, read_name, word_fit
from emem_ros.language.question import contents
from emem_ros.language.scanner import Word


@dataclass(frozen=True)
class ObjectDescription:
    names: tuple[Phrase, ...]  # what it is: by its label, then by its caption
    contents: tuple[Word, ...]
    attributes: frozenset[Attribute]  # of the object itself, not of its handle or of the table under it
    details: tuple[Word, ...]
    surroundings: tuple[Phrase, ...]  # what its caption puts it on or beside


@lru_cache(maxsize=16384)
def portray(
    label: str, caption: str | None = None, color: str | None = None, seen_as: Sequence[Phrase] = ()
) -> ObjectDescription:
    """`seen_as` are the phrases of keyframes' captions that can only mean this object."""
    by_label, by_caption = read_name(label), read(caption or "", frozenset({label}))
    subject = _subject(by_label[0], by_caption)
    names = (by_label[0], subject) if subject else (by_label[0],)
    about = [*by_label, *_about(subject, by_caption)]
    attributes = {attribute for name in names for attribute in name.attributes}
    bare = [phrase for phrase in (*about, *read(color or "")) if all(word.attribute for word in phrase.words)]
    attributes |= {word.attribute for phrase in bare if phrase not in names for word in phrase.words if word.attribute}
    known = {name for name, _ in attributes}
    attributes |= {attribute for phrase in seen_as for attribute in phrase.attributes if attribute[0] not in known}
    return ObjectDescription(
        names=names,
        contents=(*(word for name in names for word in contents(name, tuple(about))), *_served(names, by_caption)),
        attributes=frozenset(attributes),
        details=tuple(word for phrase in (*about, *seen_as) for word in phrase.words),
        surroundings=tuple(phrase for phrase in by_caption if phrase not in about),
    )


def _served(names: tuple[Phrase, ...], phrases: tuple[Phrase, ...]) -> list[Word]:
    """The food or flowers in an open vessel: "a cup of tea", "a vase with tulips", but not "a cup with a cherry"."""
    head = names[-1].head
    parts = ("of",) if is_of_kind(head, "drinkware") else ("of", "with")
    if not (is_of_kind(head, "drinkware", "dish", "cookware", "container") or (head and head.text in ("vase", "花瓶"))):
        return []
    held = [phrase.head for phrase in _about(names[-1], phrases) if phrase.part in parts] if len(names) > 1 else []
    nouns = (word for word in held if word and not word.attribute)
    return [word for word in nouns if any(sense[0] == "food" or "flower" in sense for sense in word.senses)]


def _subject(label: Phrase, phrases: tuple[Phrase, ...]) -> Phrase | None:
    """The phrase that is about the object. A captioner also tells of the desk under it and the things beside it."""
    for phrase in phrases:
        if word_fit(label.head, phrase.head):
            return phrase
    free = [phrase for phrase in phrases if phrase.part == "subject" and phrase.head]
    free = [phrase for phrase in free if not is_of_kind(phrase.head, "room", "furniture", "fixture")]
    return next((phrase for phrase in free if not all(word.attribute for word in phrase.words)), None)


def _about(subject: Phrase | None, phrases: tuple[Phrase, ...]) -> list[Phrase]:
    """The subject and its details: not its surroundings, nor the other things that are named, nor their details."""
    about, on_subject = [], True
    for phrase in phrases:
        names_another = phrase.head is not None and phrase.head.is_noun and not phrase.head.attribute
        if phrase is subject:
            on_subject = True
        elif phrase.part in ("at", "near", *DENIED) or (phrase.part == "subject" and names_another):
            on_subject = subject is not None and phrases.index(phrase) < phrases.index(subject)
            continue
        if on_subject:
            about.append(phrase)
    return about
