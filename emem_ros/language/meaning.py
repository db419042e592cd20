"""Words that nobody listed, placed among the listed ones by a text embedding.

Raw similarity cannot tell a synonym from a neighbour: words that the model hardly knows are near to everything.
So names are compared from the centre of all listed things, and with those things as rivals.
"""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np

from emem_ros.common.errors import ModelError
from emem_ros.geometry.pose import Floats
from emem_ros.language.lexicon import KIND, Concept, is_chinese, lexicon
from emem_ros.model.view import Embedder

_MOST_VECTORS = 20_000
_vectors: dict[str, dict[str, Floats]] = {}  # by the model's name, then by text
_centres: dict[str, Floats] = {}
_warned: set[str] = set()

T = TypeVar("T")


def or_without(work: Callable[[Embedder | None], T], embedder: Embedder | None) -> T:
    """A robot with no network and no model yet still answers, from the listed words, and says so once."""
    try:
        return work(embedder)
    except ModelError as error:
        if str(error) not in _warned:
            _warned.add(str(error))
            logging.getLogger("emem_ros").warning("only listed words are understood: %s", error)
        return work(None)


def vectors(embedder: Embedder, texts: Sequence[str]) -> Floats:
    """One unit row for each text. Each is embedded once."""
    known = _vectors.get(embedder.name, {})
    if len(known) > _MOST_VECTORS:
        known = {}
    new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
    if new:
        known.update(zip(new, embedder.embed(new), strict=True))
    _vectors[embedder.name] = known
    return np.array([known[text] for text in texts])


def similarities(embedder: Embedder, text: str, others: Sequence[str]) -> list[float]:
    rows = vectors(embedder, [text, *others])
    return [float(value) for value in rows[1:] @ rows[0]]


@lru_cache(maxsize=1)
def landmarks() -> tuple[tuple[str, Concept], ...]:
    """Every listed kind and thing, by its first English and its first Chinese word."""
    found = []
    for concept, spellings in lexicon().spellings.items():
        if len(concept) >= KIND:
            found += [(word, concept) for word in (spellings[0], *[each for each in spellings if is_chinese(each)][:1])]
    return tuple(found)


def likeness(embedder: Embedder, name: str, others: Sequence[str]) -> list[float]:
    """As `similarities`, for names of things: less what all such names have in common."""
    rows = _centred(embedder, vectors(embedder, [name, *others]))
    return [float(value) for value in rows[1:] @ rows[0]]


def nearest_listed(embedder: Embedder, name: str) -> list[tuple[float, Concept]]:
    """The listed things with their likeness to a name, the nearest first."""
    found = likeness(embedder, name, [word for word, _ in landmarks()])
    return sorted(zip(found, (concept for _, concept in landmarks()), strict=True), reverse=True)


def _centred(embedder: Embedder, rows: Floats) -> Floats:
    if embedder.name not in _centres:
        _centres[embedder.name] = vectors(embedder, [word for word, _ in landmarks()]).mean(axis=0)
    rows = rows - _centres[embedder.name]
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
