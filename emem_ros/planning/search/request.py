"""What was asked for: a label, an object's name or a description, and the objects that would do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timezone

from emem_ros.common.durations import spoken
from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.language.lexicon import stems
from emem_ros.language.phrases import read_name, word_fit
from emem_ros.language.question import understand
from emem_ros.model.answers import Belief
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import UNNAMED
from emem_ros.planning.context import Stop
from emem_ros.planning.skills.primitives import Skills

_LONGEST_REQUEST = 500
_LEAST_MATCH = 0.25
_AS_GOOD = 0.9  # a match this near to the best one fits too


@dataclass(frozen=True)
class Request:
    labels: tuple[str, ...]
    chosen: frozenset[str] = frozenset()  # the objects that are meant; none for any of the labels
    others: frozenset[str] = frozenset()  # objects of these labels that are not meant
    color: str | None = None
    words: str = ""  # where it is a thing of no class: what the memory finds it by
    noun: str = ""  # and what to call it
    said: str = ""  # the words of the request, less those that single nothing out

    @property
    def label(self) -> str:
        return self.noun or self.labels[0]

    @property
    def spoken(self) -> str:
        """`blue cup`, where another cup will not do."""
        return f"{self.color} {self.label}" if self.color and self.others else self.label

    def known(self, memory: MemoryClient, t: float) -> list[Belief]:
        """The objects that would do. A newcomer does for a chosen one that is in doubt: it may be that one."""
        if self.words:
            return self._by_sight(memory, t)
        found = [belief for label in self.labels for belief in memory.where(label, t)]
        meant = [belief for belief in found if belief.object in self.chosen]
        for name in sorted(self.chosen - {belief.object for belief in meant}):  # its label may have changed
            meant += memory.where(t=t, instance=name)
        newcomers = [belief for belief in found if belief.object not in self.chosen and self._may_be(belief)]
        left = [belief for belief in meant if belief.status != "missing"]
        if any(belief.status == "fresh" for belief in left):
            return meant
        return meant + [new for new in newcomers if all(new.last_seen > belief.last_seen for belief in left)]

    def _by_sight(self, memory: MemoryClient, t: float) -> list[Belief]:
        found = [belief for name in sorted(self.chosen) for belief in memory.where(t=t, instance=name)]
        if all(belief.status == "missing" for belief in found):
            found += [each for each in memory.search(self.words, t) if each.object not in self.chosen | self.others]
        return [replace(belief, label=self.noun) for belief in found]

    def beliefs(self, memory: MemoryClient, t: float) -> list[Belief]:
        """As `known`, and what was glimpsed since and looks the same; where none is left to go to, any glimpse."""
        known = self.known(memory, t)
        if self.words or any(belief.status == "fresh" for belief in known):
            return known
        left, listed = [b for b in known if b.status != "missing"], {b.object for b in known}
        seen = (b for label in self.labels for b in memory.search(label, t) if name_key(b.label) == label)
        return known + [
            glimpse
            for glimpse in seen
            if glimpse.object not in listed and self._may_be(glimpse)
            if not left or any(glimpse.last_seen > b.last_seen and glimpse.color == b.color for b in left)
        ]

    def narrowed(self, meant: Sequence[Belief], among: Sequence[Belief]) -> Request:
        chosen, colors = frozenset(belief.object for belief in meant), {belief.color for belief in meant}
        labels = tuple(dict.fromkeys(name_key(belief.label) for belief in meant))
        others = (self.others | {belief.object for belief in among}) - chosen
        if self.words:
            return replace(self, chosen=chosen, others=others)
        return Request(labels, chosen, others, colors.pop() if len(colors) == 1 else None)

    def _may_be(self, belief: Belief) -> bool:
        return belief.object not in self.others and (None in (self.color, belief.color) or self.color == belief.color)


def understand_request(words: str, skills: Skills) -> Request:
    """Raises `Stop` for a thing that the detector cannot see, since no search would find it."""
    if not name_key(words) or len(words) > _LONGEST_REQUEST:
        raise InputError(f"say what to look for: a label, a name or a description of up to {_LONGEST_REQUEST} letters")
    memory, visible = skills.memory, frozenset(map(name_key, skills.gaze.labels()))
    said = " ".join(stem for stem in stems(words) if stem not in ("the", "a", "an"))
    request = replace(_read(words, memory, visible, skills.robot.now()), said=said)
    if request.words:
        return request
    labels = tuple(filter(skills.gaze.any_source_sees, request.labels)) if visible else request.labels
    if labels:
        return replace(request, labels=labels)
    message = f"My detector cannot see {words.strip()!r}, so I will not search."
    for belief in request.known(memory, skills.robot.now())[:1]:
        age = spoken(skills.robot.now() - belief.last_seen)
        message += f" The last that I knew, {age} ago, it was {skills.layout().whereabouts(belief)}."
    raise Stop(message)


def _is_seen_otherwise(fits: Sequence[Belief], visible: frozenset[str]) -> bool:
    """A person gave it a class that the detector has no word for, but the camera does see it."""
    return UNNAMED in visible and all(name_key(b.label) not in visible and b.size is not None for b in fits)


def _read(words: str, memory: MemoryClient, visible: frozenset[str], t: float) -> Request:
    key = name_key(words)
    fits = memory.where(words, t)
    if key in visible or (fits and name_key(fits[0].label) == key and not _is_seen_otherwise(fits, visible)):
        return Request((key,))
    fits = fits or memory.where(t=t, instance=words.strip())
    if not fits:
        matches = memory.search(words, t)
        least = max([_LEAST_MATCH, *(_AS_GOOD * (belief.match or 0.0) for belief in matches)])
        fits = [belief for belief in matches if belief.match is None or belief.match >= least]
    question = understand(words, t, visible, timezone.utc)[0]
    if fits and (fits[0].label == UNNAMED or _is_seen_otherwise(fits, visible)):
        if fits[0].label != UNNAMED:
            return Request((UNNAMED,), frozenset(belief.object for belief in fits), words=words, noun=fits[0].label)
        noun = [word.text for word in question.subject.words if not word.attribute] if question.subject else []
        return Request((UNNAMED,), frozenset({fits[0].object}), words=words, noun=" ".join(noun) or words)
    if fits:
        kin = [belief for label in {belief.label for belief in fits} for belief in memory.where(label, t)]
        present = {belief.object for belief in kin if belief.status != "missing"}
        if any(belief.object in present for belief in fits):  # a stray glimpse is no rival to an object that fits
            fits = [belief for belief in fits if any(belief.object == known.object for known in kin)]
        return Request(()).narrowed(fits, kin)
    head = question.subject.head if question.subject else None
    scores = {label: word_fit(head, read_name(label)[0].head) for label in sorted(visible)}
    labels = tuple(label for label, score in scores.items() if score and score == max(scores.values()))
    return Request(labels or (key,), color=dict(question.attributes).get("colour"))
