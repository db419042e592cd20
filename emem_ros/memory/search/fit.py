"""How well one object fits a question's description of it."""

from __future__ import annotations

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timezone

from emem_ros.geometry.pose import Vec3
from emem_ros.language.lexicon import THING, Concept, concept_fit, stem
from emem_ros.language.meaning import likeness, nearest_listed, similarities
from emem_ros.language.phrases import is_of_kind, mentions, read, word_fit
from emem_ros.language.question import Question, understand
from emem_ros.language.scanner import Word
from emem_ros.memory.search.description import ObjectDescription, portray
from emem_ros.model.view import Embedder

_BY_CAPTION = 0.85  # a caption's word for a thing counts for less than its label
_UNCONFIRMED = 0.6  # what is left of a match when nothing confirms the description
_SAME_MEANING = 0.7  # the least likeness of two names for one thing
_SAME_AS_LISTED = 0.75  # a listed thing has its synonyms listed, so a new word near it is often only a neighbour
_SAME_DESCRIPTION = 0.6  # the least similarity of a description to a caption that it fits
_SERVES = 0.6  # the least likeness of a purpose to a thing that serves it
_MARGIN = 0.03  # by which another thing may be nearer


@dataclass(frozen=True)
class Fit:
    score: float
    unconfirmed: tuple[str, ...] = ()  # words of the question that the memory can neither confirm nor deny


def identity_fit(question: Question, description: ObjectDescription) -> float:
    """Whether it is the sort of thing that is asked for, by the listed words alone."""
    heads = [name.head for name in description.names]
    if question.subject is None:
        if question.purpose is None:
            return 1.0
        own, held = (
            [sense for word in words if word for sense in word.senses] for words in (heads, description.contents)
        )
        return 0.8 * max(concept_fit(question.serves, own), _BY_CAPTION * concept_fit(question.serves, held))
    head = question.subject.head
    if (
        question.contents
        and description.contents
        and not any(mentions(description.contents, w) for w in question.contents)
    ):
        return 0.0
    if any(_rivals(head, word) for word in heads) and not any(word_fit(head, word) > 0.85 for word in heads):
        return 0.0
    fits = [word_fit(head, heads[0])]
    fits += [_BY_CAPTION * word_fit(head, word) for word in (*heads[1:], *description.contents)]
    fits += [_BY_CAPTION * word_fit(held, word) for held in question.contents for word in heads]
    if head is None or max(fits):
        return max(fits)
    naming = [word for word in question.subject.words if not word.attribute]
    if not all(word.concepts for word in naming) and all(mentions(description.details, word) for word in naming):
        return 0.7  # a title, a brand
    if heads[0] and not head.concepts and len(head.text) > 4:  # a slip of the finger
        return 0.6 if difflib.get_close_matches(head.text, [heads[0].text], cutoff=0.85) else 0.0
    return 0.0


def fits_by_words(words: str, label: str, caption: str | None, color: str | None) -> bool:
    """Whether the listed words alone show that an object is what some words name."""
    question, description = understand(words, 0.0, frozenset({label}), timezone.utc)[0], portray(label, caption, color)
    fit = description_fit(question, description)
    return bool(question.subject and identity_fit(question, description) and fit.score and not fit.unconfirmed)


def _rivals(asked: Word | None, known: Word | None) -> bool:
    """A `ball` may be a football, but not once it is called a basketball. Words for cups are used too loosely."""
    if asked is None or known is None or word_fit(asked, known) or is_of_kind(asked, "drinkware"):
        return False
    return any(len(one) > THING and one[:-1] == other[:-1] for one in asked.concepts for other in known.concepts)


def serving(purpose: str, embedder: Embedder) -> tuple[Concept, ...]:
    """The listed things that an unlisted purpose suggests, less those that it names: a nail drives no nail."""
    named = [word.senses for phrase in read(purpose) for word in phrase.words]
    near = [
        (similarity, concept)
        for similarity, concept in nearest_listed(embedder, purpose)
        if similarity >= _SERVES and not any(concept_fit(senses, [concept]) for senses in named)
    ]
    return tuple(concept for similarity, concept in near if similarity >= near[0][0] - _MARGIN)


def meaning_fits(
    question: Question, descriptions: Mapping[str, ObjectDescription], embedder: Embedder
) -> dict[str, float]:
    """As `identity_fit`, by the embedding. Two listed things are known to differ, so they are not compared."""
    subject = question.subject
    listed = subject.head.senses if subject and subject.head else ()
    if subject is None:
        return {}
    asked = " ".join(word.text for word in subject.words if not word.attribute or word is subject.head)
    pairs = [
        (key, name)
        for key, description in descriptions.items()
        for name in description.names
        if name.head and not (listed and name.head.senses) and not _begins(asked, name.head.text)
    ]
    if not pairs:
        return {}
    fits: dict[str, float] = {}
    texts = [" ".join(w.text for w in name.words if not w.attribute or w is name.head) for _, name in pairs]
    for (key, name), text, similarity in zip(pairs, texts, similarities(embedder, asked, texts), strict=True):
        concepts = listed or (name.head.senses if name.head else ())
        least = _SAME_AS_LISTED if concepts else _SAME_MEANING
        if similarity < least or (similarity := likeness(embedder, asked, [text])[0]) < least:
            continue
        rivals = nearest_listed(embedder, text if listed else asked)
        rival = next(near for near, concept in rivals if not concept_fit([concept], concepts))
        if similarity >= rival - _MARGIN:
            fits[key] = max(fits.get(key, 0.0), 0.8 * similarity)
    return fits


def _begins(one: str, other: str) -> bool:
    """A `keyhole` is no key, nor 书签 a 书, though an embedding puts words that begin alike together."""
    short, long = sorted((one, other), key=len)
    return long.startswith(stem(short))


def description_fit(question: Question, description: ObjectDescription) -> Fit:
    """Attributes and details. What contradicts them rules the object out; what is not known only weakens it."""
    if question.excluded & description.attributes:
        return Fit(0.0)
    score, unconfirmed = 1.0, []
    for name, value in sorted(question.attributes - description.attributes):
        wanted = {asked for asked in question.attributes if asked[0] == name}
        if any(word.attribute == (name, value) for word in description.details):
            score *= 0.9 if name == "pattern" else 0.7  # "a white mug with red dots" is somewhat red
        elif name != "size" and name in dict(description.attributes) and not wanted & description.attributes:
            return Fit(0.0)
        else:
            score *= _UNCONFIRMED * (0.7 if name in dict(description.attributes) else 1.0)
            unconfirmed.append(value)
    lacking = [word.text for word in question.details if not mentions(description.details, word)]
    if lacking:
        score *= 1 - (1 - _UNCONFIRMED) * len(lacking) / len(question.details)
    return Fit(score, (*unconfirmed, *lacking))


def rerank_by_size(question: Question, fits: Mapping[str, Fit], sizes: Mapping[str, Vec3 | None]) -> dict[str, Fit]:
    """Of several measured things, "the big one" is the biggest."""
    asked = dict(question.attributes).get("size")
    spans = {name: math.hypot(*size) for name in fits if (size := sizes.get(name)) and any(size)}
    ranked = dict(fits)
    if asked and question.subject and len(spans) > 1:
        best = (max if asked == "big" else min)(spans.values())
        for name in (name for name in spans if asked in fits[name].unconfirmed):
            share = min(spans[name] / best, best / spans[name])
            open_words = tuple(word for word in fits[name].unconfirmed if word != asked or share < 1)
            ranked[name] = Fit(min(1.0, fits[name].score * (1 + 0.5 * share)), open_words)
    return ranked


def rerank_by_captions(
    question: Question, fits: Mapping[str, Fit], captions: Mapping[str, str | None], embedder: Embedder
) -> dict[str, Fit]:
    """Where no caption has the very words of a description, one may still mean the same: 有缺口的 and `chipped`."""
    open_ended = {name: caption for name in fits if (caption := captions[name])}
    settled = any(not fit.unconfirmed for fit in fits.values()) or (question.subject and len(fits) < 2)
    if settled or not open_ended or not question.details:
        return dict(fits)
    asked = " ".join(word.text for word in question.details)
    found = dict(zip(open_ended, similarities(embedder, asked, list(open_ended.values())), strict=True))
    ranked = dict(fits)
    for name, similarity in found.items():
        same = similarity >= max(_SAME_DESCRIPTION, max(found.values()) - _MARGIN) and not question.attributes
        score = min(1.0, fits[name].score * (1 + 0.5 * max(similarity, 0.0)))
        ranked[name] = Fit(score, () if same else fits[name].unconfirmed)
    return ranked
