"""The ways in which a text may be meant: with its slips mended, as it is typed, or in another language."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import is_chinese, tokens
from emem_ros.language.meaning import or_without
from emem_ros.language.scanner import scan
from emem_ros.language.spelling import respelt, strange_words
from emem_ros.language.translation import in_english
from emem_ros.memory.search.index import SearchIndex
from emem_ros.model.view import Embedder


def strange_in(text: str, known: SearchIndex) -> list[str]:
    def is_own(word: str) -> bool:
        return word in known.words or bool(known.recall.tracks.mentioning([word], [], 1))

    return strange_words(name_key(text).replace("’", "'"), is_own)


def readings(text: str, known: SearchIndex, embedder: Embedder | None) -> Iterator[str]:
    """The likeliest first. The embedding is asked only once the readings before it have been turned down."""
    if not (strange := strange_in(text, known)):
        yield text
        return
    mended = respelt(name_key(text).replace("’", "'"), strange, known.words)
    words = [word for word in scan(mended, known.names) if word.text.isalpha()]
    is_foreign = 2 * sum(word.is_unknown for word in words) >= len(words) and len(tokens(text)) > 1
    if not is_foreign and strange_in(mended, known) != strange:
        yield mended
    if not is_foreign or (is_chinese(text) and all(word.isascii() for word in strange)):
        yield text
    elif english := or_without(partial(_translated, text, known), embedder):
        yield english
    else:
        yield text


def _translated(text: str, known: SearchIndex, embedder: Embedder | None) -> str | None:
    return in_english(text, known.labels, list(known.rooms), embedder) if embedder else None
