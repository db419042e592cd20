"""What the topic of a question makes of the objects that its words fit: those that are missing, have moved, ..."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from emem_ros.common.durations import DAY
from emem_ros.language.phrases import mentions, word_fit
from emem_ros.language.places import SURELY, place_fit
from emem_ros.language.question import Question
from emem_ros.language.topics import CHANGES
from emem_ros.memory.search.habits import usual
from emem_ros.memory.search.index import SearchIndex
from emem_ros.model.answers import Belief, Candidate, Change, PutOption

_KINDS = {"moved": ("moved", "vanished"), "unmoved": ("moved", "vanished"), "appeared": ("appeared",)}
_TOLD = 0.75  # a rule that is as sure was given for this very thing, and not carried over from its kin


class Choosing:
    def __init__(self, question: Question, known: SearchIndex, belongs: Callable[[str], list[PutOption]]) -> None:
        self._question, self._known, self._belongs = question, known, belongs
        self._topic = question.asked.topic
        # "Has my cup moved?" is about the cup, whatever the answer. "Which cups have moved?" is not about the others.
        self._narrows = question.subject is None or question.asked.chooses

    @property
    def left_to_ask(self) -> Question:
        """The question less the times and places that the topic has used up."""
        question = self._question
        if self._topic in (*CHANGES, "missing"):
            return replace(question, period=None, whereabouts=())
        return replace(question, period=None) if self._topic in ("unseen", "usual") else question

    @cached_property
    def changes(self) -> list[Change]:
        """Those that are asked about. With no time in the words: of the last day on which there were any."""
        period, t, recall = self._question.period, self._known.t, self._known.recall
        if period:
            changes = recall.changes(math.nextafter(period.start, 0), period.end if period.end > period.start else t)
        else:
            changes = recall.changes(t - DAY, t) or recall.changes(min(t, recall.latest) - DAY, t)
        kinds = _KINDS.get(self._topic, ("appeared", "moved", "turned", "vanished"))
        return [each for each in changes if each.kind in kinds and self._is_named(each.place, each.from_place)]

    def changes_of(self, belief: Belief) -> list[Change]:
        return self._by_object.get(belief.object, [])

    @cached_property
    def _by_object(self) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        for change in self.changes:
            if track := self._known.recall.tracks.get(change.object):
                found.setdefault(track.name, []).append(change)
        return found

    def take(self, belief: Belief) -> Belief | None:
        """The belief as it answers the question; None if it does not."""
        asked = self._question.asked
        is_survey = self._topic != "where" or asked.form == "count" or asked.by_distance
        if self._is_unwanted(belief) or (is_survey and self._known.recall.is_glimpse(belief.object)):
            return None
        if self._topic == "belongs" and (options := self._belongs(belief.object)):
            places = tuple(Candidate(option.place, None, option.probability) for option in options)
            rest = max(0.0, 1 - sum(option.probability for option in options))
            return replace(belief, candidates=places, elsewhere=rest, note="These are the places where it belongs")
        if self._topic in ("usual", "belongs"):
            return replace(self._usual(belief), note="These are its usual places, which need not be where it is now")
        return belief if not self._narrows or self.holds(belief) else None

    def holds(self, belief: Belief) -> bool:
        """Whether what the topic says is true of an object."""
        topic, period = self._topic, self._question.period
        if topic == "missing":
            in_time = period is None or any(change.kind == "vanished" for change in self.changes_of(belief))
            return belief.status == "missing" and self._is_named(belief.place) and in_time
        if topic == "unmoved":
            return not self.changes_of(belief) and belief.status != "missing" and self._is_named(belief.place)
        if topic in CHANGES:
            return bool(self.changes_of(belief))
        if topic == "unseen" and period:
            return belief.last_seen < period.start
        if topic == "misplaced":
            homes = [option.place for option in self._belongs(belief.object) if option.probability >= _TOLD]
            homes = homes or [each.place or "" for each in self._usual(belief).candidates[:1]]
            return belief.status != "missing" and not {belief.place or "", belief.room} & set(homes)
        return topic not in ("doubtful", "unseen") or belief.status != "fresh"

    def order(self, belief: Belief) -> float:
        """What comes before the match in ranking."""
        if direction := self._question.asked.by_distance:
            eye, spot = self._known.recall.eye(), next((c.position for c in belief.candidates), None) or belief.position
            return direction * math.dist(eye, spot) if eye and spot and belief.status != "missing" else math.inf
        if self._topic in CHANGES:
            return -max((change.t for change in self.changes_of(belief)), default=0.0)
        return {"doubtful": belief.still_there, "unseen": belief.last_seen}.get(self._topic, 0.0)

    def _usual(self, belief: Belief) -> Belief:
        period = self._question.period
        hours = period if period and 0 < period.end - period.start < DAY - 1 else None
        return usual(belief, self._known.recall.history(belief.object), self._known.t, hours)

    def _is_named(self, *places: str | None) -> bool:
        """Whether one of them is where the words say, if they say."""
        said = self._question.whereabouts
        fits = (place_fit(each, place, self._known.room_of(place)) for each in said for place in places)
        return not said or any(fit >= SURELY for fit in fits)

    def _is_unwanted(self, belief: Belief) -> bool:
        if not self._question.unwanted:
            return False
        description = self._known.description(belief.object)
        for phrase in self._question.unwanted:
            is_it = any(word_fit(phrase.head, name.head) for name in description.names)
            if is_it and phrase.attributes <= description.attributes:
                return True
            if not is_it and phrase.head and self._question.subject and mentions(description.details, phrase.head):
                return True
        return False
