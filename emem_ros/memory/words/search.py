"""Finds objects from plain words: by structure first, then by the similarity of texts.

Words choose and rank objects. They are never evidence: every belief goes out as the memory holds it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property
from typing import Protocol

from emem_ros.errors import InputError
from emem_ros.memory.answers import Belief, PlaceStatus, Sighting
from emem_ros.memory.durations import spoken
from emem_ros.memory.names import name_key
from emem_ros.memory.view import Embedder
from emem_ros.memory.words.fit import Fit, description_fit, identity_fit, meaning_fits, rerank_by_captions
from emem_ros.memory.words.phrases import Phrase, read, read_name, word_fit
from emem_ros.memory.words.portrait import Portrait, portray
from emem_ros.memory.words.question import Question, understand
from emem_ros.memory.words.times import zone
from emem_ros.memory.words.whereabouts import chance_at, clock_time, nearness, place_fit, stays, telling_moment

LONGEST_TEXT = 2000
_HINT = 0.3  # the share of a match that a place or a time in the words decides
_JUST_NOW_S = 300.0


class Recall(Protocol):
    """What a search may ask of the memory. A `t` in the past gives the belief of then."""

    def labels(self) -> list[str]: ...

    def named(self, name: str, t: float) -> Belief | None: ...

    def labelled(self, label: str, t: float) -> list[Belief]:
        """Also objects that were only glimpsed once."""

    def captions(self) -> list[tuple[str, str]]:
        """Objects' names, each with its own caption."""

    def scene_captions(self) -> list[tuple[str, tuple[str, ...]]]:
        """Keyframes' captions, each with the names of the objects in it, oldest first."""

    def places(self, t: float) -> list[PlaceStatus]: ...

    def history(self, name: str) -> list[Sighting]: ...


def search(text: str, t: float, recall: Recall, embedder: Embedder | None, time_zone: str) -> list[Belief]:
    """The objects that fit the words, the best first, with `match` filled in and any conflict in `note`."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"a search takes at most {LONGEST_TEXT} characters, not {len(text)}")
    asking = _Asking(text, t, recall, zone(time_zone))
    found = asking.by_name() or asking.by_description(embedder)
    answers = [answer for belief, fit in found if (answer := asking.answer(belief, fit))]
    return sorted(
        answers, key=lambda belief: (-(belief.match or 0), belief.elsewhere, -belief.last_seen, belief.object)
    )


class _Asking:
    """One question put to one memory."""

    def __init__(self, text: str, t: float, recall: Recall, home: tzinfo) -> None:
        self.text, self.t, self.recall, self.home = text, t, recall, home
        self._by_name: dict[str, Belief | None] = {}
        self._by_label: dict[tuple[str, float], list[Belief]] = {}
        self.labels = recall.labels()
        self.captions = dict(recall.captions())
        self.rooms = {name_key(status.place.name): status.place.room for status in recall.places(t)}
        self.names = frozenset([*self.labels, *self.rooms])
        self.question: Question = understand(text, t, self.names, home)

    def by_name(self) -> list[tuple[Belief, Fit]]:
        """Objects that the text calls by name, such as `cup-2` or `cell phone-1`."""
        words = re.findall(r"[^\s\u3400-\u9fff,?!'\"，？。]+", self.text.rstrip(". "))
        ends = [i + 1 for i, word in enumerate(words) if re.search(r"[\d_-]", word) and not word.isdigit()]
        names = [self.text.strip()] if re.search(r"[\d_-]", self.text) else []
        names += [" ".join(words[start:end]) for end in ends for start in range(max(end - 3, 0), end)]
        for name in names:
            if name_key(name) not in self.names and (belief := self.recall.named(name, self.t)):
                self.question = replace(self.question, subject=read_name(belief.label)[0])
                return [(belief, Fit(1.0))]
        return []

    def by_description(self, embedder: Embedder | None) -> list[tuple[Belief, Fit]]:
        question = self.question
        if not question.asks_something:
            return []
        sorts = {label: portray(label) for label in self.labels}
        identity = {label: identity_fit(question, portrait) for label, portrait in sorts.items()}
        beliefs = self._beliefs([label for label, fit in identity.items() if fit], captioned=True)
        fits = {name: identity_fit(question, self._portrait(belief)) for name, belief in beliefs.items()}
        if not any(fits.values()) and embedder:
            by_label = meaning_fits(question, sorts, embedder)
            beliefs |= self._beliefs(list(by_label), captioned=False)
            fits = meaning_fits(question, {name: self._portrait(each) for name, each in beliefs.items()}, embedder)
        described = {name: description_fit(question, self._portrait(beliefs[name])) for name in fits if fits[name]}
        described = {name: fit for name, fit in described.items() if fit.score}
        if embedder:
            described = rerank_by_captions(
                question, described, {name: beliefs[name].caption for name in described}, embedder
            )
        if question.subject is None:  # with no noun to go by, the description has to hold
            described = {name: fit for name, fit in described.items() if question.serves or not fit.unconfirmed}
        return [(beliefs[name], replace(fit, score=fit.score * fits[name])) for name, fit in described.items()]

    def answer(self, belief: Belief, fit: Fit) -> Belief | None:
        """The belief of the time that is asked about, ranked by what the words say of its whereabouts."""
        question, score, notes = self.question, fit.score, []
        if fit.unconfirmed:
            notes.append(f"Nothing in the memory confirms {', '.join(map(repr, fit.unconfirmed))}.")
        if question.period:
            runs = stays(self.recall.history(belief.object), question.period)
            moment = telling_moment(runs, question.period)
            if question.about_then:
                then = self.recall.named(belief.object, moment)
                if then is None:
                    return None
                belief = then
                notes.append(f"As believed at {clock_time(moment, self.home)}.")
                if len(runs) > 1:
                    visits = (f"{run[0].place or 'unnamed spot'} ({clock_time(run[0].t, self.home)})" for run in runs)
                    notes.append(f"It moved in that time: {', '.join(visits)}.")
            if not runs and question.period.start < question.period.end:
                if question.subject is None and not question.whereabouts and not question.serves:
                    return None
                score *= 1 - _HINT
                notes.append("It was not seen in that time.")
        for said in question.whereabouts:
            agreement = self._agreement(said, belief)
            if agreement < 0.5 and question.is_about_place:
                return None
            score *= 1 - _HINT * (1 - agreement)
            if agreement < 0.5:
                notes.append(self._conflict(said, belief))
        if question.just_seen and (age_s := self.t - belief.last_seen) > _JUST_NOW_S:
            score *= 1 - _HINT * age_s / (age_s + 3600)
            notes.append(f"The words say that it was just seen, but that was {spoken(age_s)} ago.")
        note = " ".join([belief.note, *notes] if belief.note else notes)
        return replace(belief, match=round(score, 3), note=note or None)

    def _agreement(self, said: Phrase, belief: Belief) -> float:
        """How far the memory bears out `on the sofa` or `next to the laptop`, from 0 to 1."""
        by_place = chance_at(said, belief, self.rooms)
        if not self.question.is_about_place and belief.status != "missing":  # "the cup on the desk", long unseen
            by_place = max(by_place, 0.49 * place_fit(said, belief.place, belief.room))
        if said.part == "at" and any(place_fit(said, place, None) for place in self.rooms):
            return by_place
        labels = [label for label in self.labels if word_fit(said.head, read_name(label)[0].head)]
        then = self.question.period.end if self.question.about_then and self.question.period else self.t
        neighbours = [other for label in labels for other in self._labelled(label, then)]
        neighbours = [other for other in neighbours if not _contradicts(said, self._portrait(other))]
        by_caption = any(word_fit(said.head, each.head) for each in self._portrait(belief).surroundings)
        near = max(nearness(belief, neighbours), 0.6 * by_caption)
        return max(by_place, near * (belief.status != "missing"))

    def _conflict(self, said: Phrase, belief: Belief) -> str:
        claim = f"The words put it {'near' if said.part == 'near' else 'at'} {said.text!r}"
        if place_fit(said, belief.place, belief.room) >= 0.5:
            return f"{claim}, where it was last seen, but it has probably gone from there."
        if said.part == "near" or belief.place is None:
            return f"{claim}, which the memory does not confirm."
        return f"{claim}, but it was last seen at {belief.place!r}."

    def _beliefs(self, labels: list[str], *, captioned: bool) -> dict[str, Belief]:
        """The objects of these labels, and those whose captions may name what is asked for."""
        beliefs = {belief.object: belief for label in labels for belief in self._labelled(label, self.t)}
        for name in self.captions if captioned else ():
            if name not in beliefs and (belief := self._named(name)):
                beliefs[name] = belief
        return beliefs

    def _portrait(self, belief: Belief) -> Portrait:
        caption = self.captions.get(belief.object, belief.caption)
        return portray(name_key(belief.label), caption, belief.color, self._mentions(belief))

    def _mentions(self, belief: Belief) -> tuple[Phrase, ...]:
        """What the latest keyframes' captions call it. A phrase counts only if it can mean no other object there."""
        head, found = read_name(name_key(belief.label))[0].head, []
        for caption, names in self.scenes[belief.object][-3:]:
            phrases = [each for each in read(caption, self.names) if word_fit(head, each.head)]
            others = (self._named(name) for name in names if name != belief.object)
            if len(phrases) == 1 and not any(
                o and word_fit(phrases[0].head, read_name(o.label)[0].head) for o in others
            ):
                found.append(phrases[0])
        return tuple(found)

    def _named(self, name: str) -> Belief | None:
        if name not in self._by_name:
            self._by_name[name] = self.recall.named(name, self.t)
        return self._by_name[name]

    def _labelled(self, label: str, t: float) -> list[Belief]:
        if (label, t) not in self._by_label:
            self._by_label[label, t] = self.recall.labelled(label, t)
        return self._by_label[label, t]

    @cached_property
    def scenes(self) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        """The captioned keyframes that each object is in."""
        scenes = defaultdict(list)
        for caption, names in self.recall.scene_captions():
            for name in names:
                scenes[name].append((caption, names))
        return scenes


def _contradicts(said: Phrase, portrait: Portrait) -> bool:
    known = dict(portrait.attributes)
    return any(name in known and (name, value) not in portrait.attributes for name, value in said.attributes)
