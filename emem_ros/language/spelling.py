"""Slips of the keyboard: a word that is no English word, and is one or two keys from a word that is understood."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from emem_ros.common.names import name_key
from emem_ros.language.lexicon import lexicon, stems, wordnet

_WORD = re.compile(r"(?<![\w'-])[^\W\d_]+(?:'[a-z]+)?(?![\w-])")
_RARE = 50  # the dictionary's count for words that it has never met in use
_SHORTEST, _TWO_SLIPS_FROM = 3, 7  # letters
_MOST_MENDED = 8


@lru_cache(maxsize=1)
def _english() -> Mapping[str, int]:
    from spellchecker import SpellChecker  # a fifth of a second, so only once a word is not listed

    return dict(SpellChecker().word_frequency.dictionary)


@lru_cache(maxsize=1)
def _listed() -> frozenset[str]:
    return frozenset(word for spelling in lexicon().words for word in spelling.split() if word.isascii())


def is_word(word: str) -> bool:
    """Whether it is English, or listed."""
    if word in _listed() or stems(word) in lexicon().entries or stems(word) in wordnet():
        return True
    return _english().get(word, 0) > _RARE


def strange_words(text: str, is_own: Callable[[str], bool]) -> list[str]:
    """Those that are neither English, nor Chinese, nor the home's own, nor someone's name."""
    words = _WORD.findall(re.sub("[\u3400-\u9fff]", " ", text))
    return [word for word in words if not (word.endswith("'s") or is_word(word) or is_own(word))]


def respelt(text: str, strange: Iterable[str], own: frozenset[str]) -> str:
    """Mends what it can of the strange words. `own` are the words of the home's labels and places, which come first."""
    mended = {word: _mended(word, own) for word in list(dict.fromkeys(strange))[:_MOST_MENDED]}
    return _WORD.sub(lambda found: mended.get(found[0], found[0]), text)


def _mended(word: str, own: frozenset[str]) -> str:
    if not word.isascii() or len(word) < _SHORTEST:
        return word
    known = _listed() | own
    forms = sorted(known | {f"{each}s" for each in known if each in own or f"{each}s" in _english()})
    most = 1 + (len(word) >= _TWO_SLIPS_FROM)
    near = process.extract(word, forms, scorer=OSA.distance, score_cutoff=most, limit=None)

    def likelihood(match: tuple[str, float, int]) -> tuple[float, ...]:
        form, slips, _ = match
        is_own = form in own or form.removesuffix("s") in own
        return -slips, sorted(form) == sorted(word), is_own and len(word) > _SHORTEST, _english().get(form, 0)

    halves = [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]  # the space was missed
    apart = [" ".join(pair) for pair in halves if set(pair) <= set(forms)]
    if near and (best := max(near, key=likelihood)) and (best[1] == 1 or not apart):
        return best[0]
    return apart[0] if apart else word


def misspelling_of(name: str, names: Iterable[str]) -> str | None:
    """The known name that a new one is a slip for. `shelf 2` is none for `shelf 1`, nor `bin` for `bed`."""
    key, spelt = name_key(name), {name_key(each): each for each in names}
    most = 1 + (len(key) >= _TWO_SLIPS_FROM)
    for other, _, _ in process.extract(key, list(spelt), scorer=OSA.distance, score_cutoff=most, limit=None):
        new = set(key.split()) - set(other.split())
        meant = all(len(word) < _SHORTEST or not word.isalpha() or stems(word) in lexicon().entries for word in new)
        if (
            key.isascii()
            and key != other
            and (not meant or stems(key.replace(" ", "")) == stems(other.replace(" ", "")))
        ):
            return spelt[other]
    return None
