"""The words that the pages' filter knows, so that it finds a cup by `mug` with no server to ask."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from emem_ros.language.lexicon import concept_fit, lexicon, stems
from emem_ros.language.phrases import read_name

_IDLE_ROLES = ("article", "filler", "at", "after_at", "of", "of_before")


def vocabulary(names: Iterable[str | None]) -> dict[str, tuple[str, ...]]:
    """For each label, colour or place's name, the other words that may mean it."""
    return {name: _other_words(name) for name in names if name}


def idle_words() -> list[str]:
    """Those that choose nothing, such as `the` and `in`."""
    return sorted("".join(said) for said, entry in lexicon().entries.items() if entry.role in _IDLE_ROLES)


@lru_cache(maxsize=4096)
def _other_words(name: str) -> tuple[str, ...]:
    entries = lexicon().entries
    if (own := entries.get(stems(name))) and own.attribute and not own.concepts:
        return tuple(sorted("".join(said) for said, entry in entries.items() if entry.attribute == own.attribute))
    head = read_name(name)[0].head
    senses = head.senses if head else ()
    fitting = (words for concept, words in lexicon().spellings.items() if concept_fit([concept], senses))
    return tuple(sorted({word for words in fitting for word in words}))
