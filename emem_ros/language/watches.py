"""Watches in words, both ways: "tell me when the pills leave the shelf"."""

from __future__ import annotations

import re
from collections.abc import Sequence

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.language.replies import places_meant
from emem_ros.language.speech import is_plural
from emem_ros.model.answers import PlaceStatus
from emem_ros.model.records import Watch, WatchKind

ASKS_FOR_A_WATCH = re.compile(
    r"(?:please )?(?:(?:tell|warn|alert|notify) (?:me|us)|let (?:me|us) know|watch) (?:when(?:ever)?|if|for) "
)
_BE = r"(?:(?:is|are|gets?|has been) )?"
_TO = r"(?:on|onto|in|into|at|to)"
_FORMS: tuple[tuple[WatchKind, str], ...] = (
    (
        "leaves",
        r"(?:leaves?|go(?:es)? missing|disappears?|vanish(?:es)?|(?:taken|removed|gone)(?: away)?)(?: from"
        r"| off| out of)?",
    ),
    ("leaves", r"move[sd]? (?:from|off|out of)"),
    (
        "arrives",
        r"(?:appears?|arrives?|(?:turns?|shows?) up|comes? back|returns?|put|left|dropped|falls?" rf"|back)(?: {_TO})?",
    ),
    ("arrives", rf"(?:move[sd]? (?:on|in)?to|enters?|(?<=is ){_TO}|(?<=are ){_TO})"),
    ("moves", rf"(?:move[sd]?|changes?|touched)(?: {_TO})?"),
)
_ARTICLE = re.compile(r"^(?:the|my|our|an?|any) ")
_ANYTHING = ("anything", "something", "thing", "things", "object")


def read_watch(text: str, places: Sequence[PlaceStatus]) -> Watch:
    said = re.sub(r"^(?:when(?:ever)?|if) ", "", ASKS_FOR_A_WATCH.sub("", name_key(text[:500]).strip(" .!"), count=1))
    for when, verb in _FORMS:
        if found := re.fullmatch(rf"(.+?) {_BE}{verb}(?: (.+))?", said):
            subject, place = (_ARTICLE.sub("", words or "") for words in found.groups())
            meant = places_meant(place, places) if place else []
            place = meant[0].place.name if len(meant) == 1 else place
            return Watch(when, None if subject in _ANYTHING else subject, place or None)
    raise InputError("say it like `the pills leave the shelf`, `anything appears on the floor` or `my keys move`")


def in_words(watch: Watch) -> str:
    link = {"leaves": "", "arrives": " at", "moves": " at"}[watch.when]
    verb = watch.when.removesuffix("s" if is_plural(watch.subject or "") else "")
    return f"{watch.subject or 'anything'} {verb}" + (f"{link} the {watch.place}" if watch.place else "")
