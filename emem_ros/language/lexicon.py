"""The listed words: things in a small taxonomy, their attributes, and the grammar between them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from emem_ros.common.names import name_key
from emem_ros.common.resources import resource

Concept = tuple[str, ...]  # a path in the taxonomy: family, kind, thing, narrower thing
Attribute = tuple[str, str]  # such as ("colour", "red")
Stems = tuple[str, ...]

KIND, THING = 2, 3  # the lengths of their paths

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:'[a-z]+)?|[,.;:!?。、]")
_NO_PLURALS = frozenset({"glasses", "shorts", "this", "his", "its", "has", "was", "does", "news", "lens", "gas"})
_IRREGULAR = {"knives": "knife", "shelves": "shelf", "scarves": "scarf", "loaves": "loaf", "mice": "mouse", "tvs": "tv"}


def is_chinese(text: str) -> bool:
    return re.search(f"[{_HAN}]", text) is not None


def tokens(text: str) -> list[str]:
    """Words, punctuation marks and single Chinese characters."""
    return [token.removesuffix("'s") for token in _TOKEN.findall(name_key(text).replace("’", "'"))]


def stem(token: str) -> str:
    """One form for a word's singular and plural; it need not be a word itself."""
    if token in _IRREGULAR:
        return _IRREGULAR[token]
    if len(token) > 3 and token not in _NO_PLURALS:
        token = re.sub(r"(?:(?<=ss|sh|ch)|(?<=[xo]))es$|(?<!s)s$", "", token)
        token = re.sub(r"(?<=ch|sh)e$|(?<=o)e$", "", token)
    return re.sub(r"(?<=..)ie$", "y", token)


def stems(text: str) -> Stems:
    return tuple(stem(token) for token in tokens(text))


def concept_fit(asked: Iterable[Concept], known: Iterable[Concept]) -> float:
    """How surely a thing known as `known` is what was asked for: a mug is a cup, and a cup may be a mug."""
    best, known = 0.0, tuple(known)
    for wanted in asked:
        for seen in known:
            if wanted == seen:
                best = max(best, 1.0)
            elif seen[: len(wanted)] == wanted:
                best = max(best, 0.9)
            elif wanted[:-1] == seen and len(seen) >= THING:
                best = max(best, 0.85)
    return best


@dataclass
class Entry:
    """All that one spelling can mean: `orange` is a fruit and a colour, `can` a thing and a verb."""

    concepts: tuple[Concept, ...] = ()
    attribute: Attribute | None = None
    role: str | None = None  # a key of `grammar` in words.yaml
    serves: tuple[Concept, ...] = ()  # the things that are used for this


@dataclass
class Lexicon:
    entries: dict[Stems, Entry] = field(default_factory=dict)
    spellings: dict[Concept, list[str]] = field(default_factory=dict)
    alike: set[frozenset[str]] = field(default_factory=set)  # pairs of kinds that are often kept together
    words: set[str] = field(default_factory=set)  # as they are spelt

    def entry(self, word: str) -> Entry:
        self.words.add(word)
        return self.entries.setdefault(stems(word), Entry())

    def add_concept(self, parent: Concept, words: str) -> Concept:
        spellings = _split(words)
        concept = (*parent, spellings[0])
        self.spellings[concept] = spellings
        for word in spellings:
            self.entry(word).concepts += (concept,)
            if " " in word:  # simulators write `RemoteControl`
                self.entries.setdefault(stems(word.replace(" ", "")), Entry()).concepts += (concept,)
        return concept


@lru_cache(maxsize=1)
def lexicon() -> Lexicon:
    """The shipped lists, read once."""
    things, words, listed = _read("things"), _read("words"), Lexicon()
    for family_words, kinds in things["things"].items():
        family = listed.add_concept((), family_words)
        for kind_words, lines in kinds.items():
            kind = listed.add_concept(family, kind_words)
            for line in lines:
                general, *narrower = line.split(" / ")
                thing = listed.add_concept(kind, general)
                for narrow in narrower:
                    listed.add_concept(thing, narrow)
    listed.alike = {frozenset(pair) for pair in things["alike"]}
    for uses, names in things["uses"].items():
        for use in _split(uses):
            listed.entry(use).serves = tuple(concept for name in names for concept in listed.entry(name).concepts)
    for attribute, values in words["attributes"].items():
        for spellings in map(_split, values):
            for word in spellings:
                listed.entry(word).attribute = (attribute, spellings[0])
    for role, line in words["grammar"].items():
        for word in _split(line):
            listed.entry(word).role = role
    listed.words.update(_split(words["spelling"]))
    return listed


@lru_cache(maxsize=1)
def wordnet() -> dict[Stems, tuple[Concept, ...]]:
    """Thousands of rarer English words. Many have commoner meanings, so they place a noun but do not mark one."""
    found: dict[Stems, tuple[Concept, ...]] = {}
    for line in resource("config/wordnet_things.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            path, words = line.split(": ")
            parent = tuple(path.split(" > "))
            for i, spellings in enumerate(map(_split, words.split(" / "))):
                found |= {stems(word): ((*parent, spellings[0]) if i else parent,) for word in spellings if word}
    return found


def _split(words: str) -> list[str]:
    return [word.strip() for word in words.split(",")]


def _read(name: str) -> Any:
    text = resource(f"config/{name}.yaml").read_text(encoding="utf-8")
    return yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))
