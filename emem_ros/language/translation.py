"""A question in another language, as the English question that a multilingual embedding finds nearest to it.

The English questions are made of forms, with the things and places that fit the words best. Every listed thing is a
rival of the home's own, so that a question about an unknown thing is not bent into one about a known thing.
"""

from __future__ import annotations

from collections.abc import Sequence

from emem_ros.language.meaning import landmarks, similarities
from emem_ros.model.view import Embedder

SAME_QUESTION = 0.72  # the least similarity
_OWN = 0.03  # the head start of the home's own things
_MOST_NAMES, _BEAM = 300, 3
_OF_THINGS = (
    *("where is the {thing}?", "where is my {thing}?", "have you seen my {thing}?", "find the {thing}", "{thing}"),
    *("where did I leave my {thing}?", "how many {things} are there?", "where is the {thing} usually?"),
    *("where do I usually leave my {thing}?", "where does the {thing} belong?", "has the {thing} moved?"),
    *("when did you last see the {thing}?", "where was the {thing} yesterday?", "where was the {thing} this morning?"),
)
_OF_PLACES = ("what is on the {place}?", "what is in the {place}?", "is the {place} clear?", "is the {place} empty?")
_OF_BOTH = (
    "is the {thing} on the {place}?",
    "which {thing} is not in the {place}?",
    "where is the {thing} from the {place}?",
)
_OF_NEITHER = (
    *("what is missing?", "what has disappeared?", "what is new?"),
    *(
        f"what has {verb}{when}?"
        for verb in ("changed", "moved")
        for when in ("", " today", " since this morning", " since yesterday")
    ),
)
_COLOURS = ("red", "blue", "green", "yellow", "black", "white", "brown", "grey", "pink", "orange", "purple")


def in_english(text: str, labels: Sequence[str], places: Sequence[str], embedder: Embedder) -> str | None:
    own = set(labels[:_MOST_NAMES])
    names = sorted(own | {word for word, _ in landmarks() if word.isascii()})
    things = _best(embedder, text, "where is the {}?", names, own)
    spots = _best(embedder, text, "what is on the {}?", places[:_MOST_NAMES], set())
    forms = dict.fromkeys((*_OF_NEITHER, *(each.format(place=p) for each in _OF_PLACES for p in spots)), "")
    for thing in things:
        slots = {"thing": thing, "things": thing.removesuffix("s") + "s"}
        forms |= {form.format(**slots): thing for form in _OF_THINGS}
        forms |= {form.format(**slots, place=place): thing for form in _OF_BOTH for place in spots}
    scores = dict(zip(forms, similarities(embedder, text, list(forms)), strict=True))
    best = max(scores, key=lambda form: scores[form] + _OWN * (forms[form] in own))
    if thing := forms[best]:
        coloured = [best.replace(thing, f"{colour} {thing}") for colour in _COLOURS]
        scores = {best: scores[best]} | dict(zip(coloured, similarities(embedder, text, coloured), strict=True))
        best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= SAME_QUESTION else None


def _best(embedder: Embedder, text: str, form: str, names: Sequence[str], own: set[str]) -> list[str]:
    """The names that fit best in a question, and the best of the home's own."""
    scores = similarities(embedder, text, [form.format(name) for name in names]) if names else []
    ranked = [name for _, name in sorted(zip(scores, names, strict=True), reverse=True)]
    return list(dict.fromkeys([*ranked[:_BEAM], *[name for name in ranked if name in own][:_BEAM]]))
