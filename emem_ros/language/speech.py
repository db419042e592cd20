"""Answers as sentences to say aloud, in English, each with its doubt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from emem_ros.common.durations import spoken
from emem_ros.common.names import name_key
from emem_ros.model.answers import Belief, Change, Clearance, PutOption
from emem_ros.model.records import PlaceKind, is_gripper
from emem_ros.model.view import UNNAMED

SURE, LIKELY, WORTH_A_TRY = 0.95, 0.5, 0.15
MOST_NAMED = 4
_JUST_NOW_S = 45.0
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_KNOWN_BY = {"seen": "I saw it", "told": "I was told that it was", "handled": "I put it"}
_PLURAL = {"it": "them", "it is": "they are", "it was": "they were"}
_HOLDERS = re.compile(r"\b(?:drawer|cupboard|cabinet|fridge|refrigerator|box|bin|basket|bag|sink|closet|wardrobe|oven)")


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def counted(count: int, noun: str) -> str:
    plural = (
        noun
        if is_plural(noun) or not noun.isascii()
        else noun + ("es" if noun.endswith(("x", "ch", "sh", "s")) else "s")
    )
    return f"{number(count)} {noun if count == 1 else plural}"


def listed(items: Sequence[str], more: str = "more") -> str:
    said = [*items[:MOST_NAMED], *([f"{number(len(items) - MOST_NAMED)} {more}"] if len(items) > MOST_NAMED else ())]
    return " and ".join(filter(None, (", ".join(said[:-1]), said[-1])))


def sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:]}."


def called(thing: Belief | Change) -> str:
    """`the red cup`, or the name that a person gave it."""
    if not re.search(r"[\d_-]", thing.object) and " " in thing.object:
        return thing.object
    color = thing.color if isinstance(thing, Belief) else None
    return " ".join(filter(None, ("the", color, "thing" if thing.label == UNNAMED else thing.label)))


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us"))


def are(things: Sequence[Belief]) -> str:
    return "are" if things[1:] or is_plural(things[0].label) else "is"


def all_called(things: Sequence[Belief]) -> str:
    counts = Counter(map(called, things))
    return listed([_several(n, name) for name, n in counts.items()], "others")


def _several(count: int, name: str) -> str:
    return name if count == 1 else counted(count, name.removeprefix("the "))


def _agreeing(verb: str, count: int, name: str) -> str:
    return {"is": "are", "was": "were"}[verb] if count > 1 or is_plural(name) else verb


@dataclass(frozen=True)
class Speaker:
    t: float
    kind_of: Callable[[str], PlaceKind | None]
    source_of: Callable[[str, float], str]  # of an object's sighting at a time: seen, told or handled

    def at(self, place: str | None, room: str | None = None) -> str:
        if place is None:
            return f"in the {room}" if room else "at a spot that has no name"
        inside = self.kind_of(place) in ("container", "room") or is_gripper(name_key(place)) or _HOLDERS.search(place)
        return f"{'in' if inside else 'on'} the {place}"

    def ago(self, then: float) -> str:
        if self.t - then < _JUST_NOW_S:
            return "just now"
        count, unit = spoken(self.t - then).split()
        whole = round(float(count))
        return (
            f"{'an' if unit.startswith('hour') else 'a'} {unit.rstrip('s')} ago"
            if whole == 1
            else f"{number(whole)} {unit} ago"
        )

    def guess(self, belief: Belief) -> str | None:
        """`probably on the desk`; None where no place is worth a try."""
        chances = Counter[str | None]()
        for candidate in belief.candidates:
            chances[candidate.place] += candidate.probability  # type: ignore[assignment]
        place, chance = next(iter(chances.most_common(1)), (None, 0.0))
        if chance < WORTH_A_TRY:
            return None
        where = self.at(place, belief.room if place == belief.place else None)
        return f"{'' if chance >= SURE else 'probably ' if chance >= LIKELY else 'perhaps '}{where}"

    def where(self, beliefs: Sequence[Belief], verb: str = "is") -> str:
        """Of the objects that fit a question equally well. `verb` is `was` for the past."""
        if len(beliefs) > 1:
            alike = Counter((called(each), self.guess(each) or "not to be found") for each in beliefs)
            parts = [f"{_several(n, name)} {_agreeing(verb, n, name)} {spot}" for (name, spot), n in alike.items()]
            return f"{sentence(f'I know of {number(len(beliefs))}')} {sentence(listed(parts))}"
        belief = beliefs[0]
        guess, last = self.guess(belief), self.at(belief.place, belief.room)
        there = "there" if guess and guess.endswith(last) else last
        known = f"{_KNOWN_BY[self.source_of(belief.object, belief.last_seen)]} {there} {self.ago(belief.last_seen)}"
        if belief.status == "missing":
            known += ", but then that spot was empty"
        said = f"{sentence(guess or f'I do not know where it {verb}')} {sentence(known)}"
        return re.sub(r"\bit(?: is| was)?\b", lambda it: _PLURAL[it[0]], said) if is_plural(belief.label) else said

    def contents(self, beliefs: Sequence[Belief]) -> str:
        if not beliefs:
            return "Nothing that I know of."
        doubt = "" if all(belief.status == "fresh" for belief in beliefs) else "probably "
        oldest = min(belief.last_seen for belief in beliefs)
        return f"{sentence(doubt + all_called(beliefs))} That is from {self.ago(oldest)}."

    def doubts(self, beliefs: Sequence[Belief]) -> str:
        return sentence(f"I am not sure of {all_called(beliefs)}") if beliefs else "I am sure of everything I know of."

    def clear(self, found: Clearance) -> str:
        if found.objects:
            no = "No" if found.probability < 1 - SURE else "Probably not"
            return f"{no}: {all_called(found.objects)} {are(found.objects)} there."
        if found.probability < LIKELY:
            return "I cannot tell. I know of nothing there, but I have not had a good look lately."
        return "Yes, I saw nothing there." if found.probability >= 0.85 else "Probably. I saw nothing when I looked."

    def goes(self, options: Sequence[PutOption]) -> str:
        if not options:
            return "Nobody has told me where that goes."
        return sentence(f"it {'' if options[0].probability >= 0.8 else 'probably '}goes {self.at(options[0].place)}")

    def of_change(self, change: Change) -> str:
        return sentence(self._happened(change))

    def changes(self, changes: Sequence[Change]) -> str:
        """The last of each object, the newest first."""
        last = {change.object: change for change in changes}
        told = [change for change in sorted(last.values(), key=lambda change: -change.t) if change.kind != "forgotten"]
        if not told:
            return "Nothing that I saw."
        return sentence(listed([self._happened(change) for change in told], "more things changed"))

    def _happened(self, change: Change) -> str:
        thing, left = called(change), change.from_place or (change.place if change.kind == "vanished" else None)
        source = f"the {left}" if left else "its spot"
        if change.kind == "vanished":
            return f"{thing} {'have' if is_plural(change.label) else 'has'} gone from {source}"
        if change.kind == "moved" and change.place != left:
            return f"{thing} moved from {source} to {f'the {change.place}' if change.place else 'another spot'}"
        return f"{thing} {'was turned' if change.kind == 'turned' else change.kind} {self.at(change.place)}"
