"""Whether two labels name things of one kind, such as a knife and a fork."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from emem_ros.language.lexicon import KIND, Concept, concept_fit, is_chinese, lexicon, stems, wordnet
from emem_ros.language.meaning import likeness, nearest_listed
from emem_ros.language.phrases import is_of_kind, read_name
from emem_ros.language.question import contents
from emem_ros.model.view import Embedder

SAME_THING, SAME_KIND, ALIKE = 1.0, 0.6, 0.1

_NEIGHBOURS = 10
_SOFTNESS = 0.12  # a neighbour that is this much less similar has 1/e of the say
_LEAST_SIMILARITY = 0.4  # of a word to its nearest listed thing
_LEAST_SHARE = 0.45  # the chance that two words are of one kind, below which they are taken not to be
_TWINS = 0.75  # two unlisted words this similar are of one kind, though it may not be a listed one

_placed: dict[tuple[str, str], Mapping[Concept, float]] = {}  # by the model's name and the label
_similarities: dict[tuple[str | None, str, str], float] = {}


@lru_cache(maxsize=65536)
def same_label(one: str, other: str) -> bool:
    """The same word but for its number, or its translation."""
    if one == other or stems(one) == stems(other):
        return True
    if is_chinese(one) == is_chinese(other):
        return False
    entries = [lexicon().entries.get(stems(label)) for label in (one, other)]
    return bool(entries[0] and entries[1] and set(entries[0].concepts) & set(entries[1].concepts))


def semantic_similarity(one: str, other: str, embedder: Embedder | None) -> float:
    """How much a rule for `other` says about `one`: from 0 to `SAME_THING`."""
    key = (embedder.name if embedder else None, one, other)
    if key not in _similarities:
        _similarities[key] = _semantic_similarity(one, other, embedder)
    return _similarities[key]


def _semantic_similarity(one: str, other: str, embedder: Embedder | None) -> float:
    first, second = listed_as(one), listed_as(other)
    if concept_fit(first, second) or concept_fit(second, first) or _same_head(one, other):
        return SAME_THING
    ours, theirs = kinds(one, embedder), kinds(other, embedder)
    if first and second:
        alike = any(frozenset({a[-1], b[-1]}) in lexicon().alike for a in ours for b in theirs)
        return SAME_KIND if ours.keys() & theirs.keys() else ALIKE if alike else 0.0
    if embedder is None:
        return 0.0
    shared = sum(share * theirs.get(kind, 0.0) for kind, share in ours.items())
    if not first and not second and likeness(embedder, one, [other])[0] >= _TWINS:
        shared = max(shared, _LEAST_SHARE)
    return SAME_KIND * math.sqrt(shared) if shared >= _LEAST_SHARE else 0.0


@lru_cache(maxsize=4096)
def listed_as(label: str) -> tuple[Concept, ...]:
    """What the lists make of a label: a `steak knife` is a knife, a `milk bottle` milk, and a `toy train` a toy."""
    if stems(label) in wordnet():
        return wordnet()[stems(label)]
    phrases = read_name(label)
    name = phrases[0]
    toys = [word for word in name.modifiers if word.concepts and word.concepts[0][1:] == ("toy",)]
    word = next(iter((*toys, *contents(name, phrases))), name.head)
    if word is None or is_of_kind(word, "part"):
        return ()
    return word.senses if word is name.head or not toys else ((*word.concepts[0], label),)


def kinds(label: str, embedder: Embedder | None) -> Mapping[Concept, float]:
    """The kinds that a label may be of, each with its chance. An unlisted word takes them from its neighbours."""
    if concepts := listed_as(label):
        return {concept[:KIND]: 1.0 for concept in concepts}
    if embedder is None:
        return {}
    if (embedder.name, label) not in _placed:
        neighbours = nearest_listed(embedder, label)[:_NEIGHBOURS]
        votes: dict[Concept, float] = defaultdict(float)
        for similarity, concept in neighbours if neighbours[0][0] >= _LEAST_SIMILARITY else ():
            votes[concept[:KIND]] += math.exp((similarity - 1) / _SOFTNESS)
        _placed[embedder.name, label] = {kind: vote / sum(votes.values()) for kind, vote in votes.items()}
    return _placed[embedder.name, label]


def _same_head(one: str, other: str) -> bool:
    """A `large pipette` is a `pipette`, listed or not."""
    first, second = read_name(one)[0].head, read_name(other)[0].head
    return bool(first and second and not first.concepts and stems(first.text) == stems(second.text))
