"""A question in plain words, from its text to the objects that answer it and a sentence to say aloud."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from emem_ros.common.errors import InputError
from emem_ros.language.places import SURELY, place_fit
from emem_ros.language.question import Question, understand
from emem_ros.language.speech import Speaker, all_called, are, called, counted, sentence
from emem_ros.language.times import zone
from emem_ros.language.topics import CHANGES
from emem_ros.memory.appearance.sight import Sight
from emem_ros.memory.episodic.rules import where_to_put
from emem_ros.memory.episodic.traits import describe
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.clearance import clearance
from emem_ros.memory.recall import Recall
from emem_ros.memory.search.choosing import Choosing
from emem_ros.memory.search.index import SearchIndex
from emem_ros.memory.search.readings import readings, strange_in
from emem_ros.memory.search.search import find, named_in
from emem_ros.memory.speaking import speaker
from emem_ros.model.answers import Belief, Change, PutOption, SpokenAnswer
from emem_ros.model.view import Embedder

LONGEST_TEXT = 2000
NOT_UNDERSTOOD = "I did not understand. Ask where something is, what is at a place, what is missing or what changed."
_AS_GOOD = 0.9  # of the best match


def inquire(
    parts: Parts, text: str, t: float, sight: Sight, embedder: Embedder | None, limit: int | None = None
) -> SpokenAnswer:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"a search takes at most {LONGEST_TEXT} characters, not {len(text)}")
    known, home, tried = SearchIndex(Recall(parts), t, limit), zone(parts.settings.time_zone), []

    def belongs(name: str) -> list[PutOption]:
        options = where_to_put(describe(parts, name, t), parts.events.corrections(t), parts.events.placements(t), None)
        return [replace(option, place=parts.places.spell(option.place) or option.place) for option in options]

    for reading in readings(text, known, embedder):
        named, found = named_in(reading, known, sight), []
        for question in understand(reading, t, known.names, home, named[0][0].label if named else None):
            choosing = Choosing(question, known, belongs)
            beliefs = [] if named is None else find(choosing, named, known, sight, embedder, home)
            found.append(_Found(parts, question, choosing, beliefs, belongs))
        objects = {belief.object: belief for each in reversed(found) for belief in each.beliefs}
        ranked = sorted(objects.values(), key=lambda belief: -(belief.match or 0)) if found[1:] else found[0].beliefs
        if reading != text:
            ranked = [replace(b, note=" ".join(filter(None, (b.note, f"Read as {reading!r}.")))) for b in ranked]
        understood = bool(ranked) or any(each.is_understood(strange_in(reading, known)) for each in found)
        said = " ".join(each.say(known, several=len(found) > 1) for each in found) if understood else NOT_UNDERSTOOD
        changes = [change for each in found for change in each.changes()]
        tried.append(SpokenAnswer(said, tuple(ranked[:limit]), tuple(changes), understood))
        if ranked:
            return tried[-1]
    return max(tried, key=lambda answer: answer.understood)


@dataclass
class _Found:
    parts: Parts
    question: Question
    choosing: Choosing
    beliefs: list[Belief]
    belongs: Callable[[str], list[PutOption]]

    def is_understood(self, strange: list[str]) -> bool:
        """With nothing found, "no such thing" is an answer only if a thing was asked for."""
        question = self.question
        if subject := question.subject:
            names_a_thing = subject.head is not None and bool(subject.head.senses or subject.head.is_noun)
            return question.locates or (names_a_thing and not strange and not question.vague)
        return question.asks_something and not strange and not (question.details and not question.locates)

    def changes(self) -> list[Change]:
        if self.question.asked.topic not in CHANGES or self.question.asked.topic == "unmoved":
            return []
        own = {id(change) for belief in self.beliefs for change in self.choosing.changes_of(belief)}
        return [change for change in self.choosing.changes if id(change) in own]

    def say(self, known: SearchIndex, several: bool) -> str:
        question = self.question
        then = question.period.end if question.about_then and question.period else known.t
        said = self._say(known, speaker(self.parts, known.t), then)
        lead = f"{sentence(question.subject.text)[:-1]}: " if several and question.subject else ""
        return " ".join(filter(None, (lead + said, question.remark)))

    def _say(self, known: SearchIndex, voice: Speaker, then: float) -> str:
        question, asked, beliefs = self.question, self.question.asked, self._best(known)
        if asked.topic == "clear":
            place = self._place(known)
            return voice.clear(clearance(self.parts, place, then)) if place else "I know no such place."
        name = beliefs[0].object if beliefs else self._noun()
        if asked.topic == "belongs" and name and (options := self.belongs(name)):
            return voice.goes(options)
        if asked.form == "count":
            return self._count(beliefs)
        if asked.topic in CHANGES and asked.topic != "unmoved" and (self.changes() or question.is_about_place):
            who = "I do not know who or why. " if asked.form == "who" else ""
            return who + voice.changes(self.changes())
        if question.is_about_place and not asked.by_distance and not question.purpose and not self._describes_one():
            return self._survey(known, voice, beliefs)
        if not beliefs:
            return sentence(f"I know of no {self._noun() or 'such thing'}")
        return self._of_subject(known, voice, beliefs)

    def _describes_one(self) -> bool:
        """As in "the one with a cat" or "which cup is not in the kitchen", where its place is the answer."""
        question = self.question
        return bool(self.beliefs) and question.asked.topic in ("where", "usual") and not question.whereabouts

    def _of_subject(self, known: SearchIndex, voice: Speaker, beliefs: list[Belief]) -> str:
        question, asked, first = self.question, self.question.asked, beliefs[0]
        if asked.topic in ("usual", "belongs"):
            now = known.named(first.object) or first
            habit = sentence(f"usually {voice.at(first.candidates[0].place if first.candidates else None, first.room)}")
            return f"{habit} {sentence(f'right now, {guess}' if (guess := voice.guess(now)) else 'missing now')}"
        if asked.form == "colour":
            return sentence(f"it is {first.color}") if first.color else "I do not know its colour."
        if asked.by_distance and known.recall.eye():
            which = "nearest" if asked.by_distance > 0 else "farthest"
            return sentence(f"the {which} is {called(first)}, {voice.guess(first) or 'which is missing'}")
        lead = "I do not know where I stand. " if asked.by_distance else ""
        if asked.form == "whether" and asked.topic != "where":
            lead = "Yes. " if any(map(self.choosing.holds, beliefs)) else "No. "
        elif asked.form == "whether" and question.whereabouts:
            lead = "No. " if "The words put it" in (first.note or "") else ""
        if "Nothing in the memory confirms" in (first.note or ""):
            lead += f"I only know of {all_called(beliefs)}. "
        return lead + voice.where(beliefs, "was" if question.about_then or question.before_move else "is")

    def _survey(self, known: SearchIndex, voice: Speaker, beliefs: list[Belief]) -> str:
        topic = self.question.asked.topic
        if topic in ("doubtful", "unseen"):
            return voice.doubts(beliefs)
        if beliefs and topic in ("missing", "misplaced", "unmoved"):
            state = {"missing": "missing", "misplaced": "out of place", "unmoved": "in the same place as before"}[topic]
            return sentence(f"{all_called(beliefs)} {are(beliefs)} {state}")
        if not beliefs and any(said.part == "at" for said in self.question.whereabouts) and not self._place(known):
            return "I know no such place."
        return voice.contents(beliefs)

    def _count(self, beliefs: list[Belief]) -> str:
        lost = sum(belief.status == "missing" for belief in beliefs) * (self.question.asked.topic != "missing")
        head = self.question.subject.head if self.question.subject else None
        labels = {belief.label for belief in beliefs}
        noun = labels.pop() if len(labels) == 1 and head else head.text if head and not beliefs else "thing"
        said = sentence(f"I know of {counted(len(beliefs), noun)}")
        return f"{said} {sentence(f'I cannot find {counted(lost, noun)}')}" if lost else said

    def _best(self, known: SearchIndex) -> list[Belief]:
        """Those that are worth saying: no glimpse beside a known object, and no poorer match beside a good one."""
        beliefs = [belief for belief in self.beliefs if not known.recall.is_glimpse(belief.object)] or self.beliefs
        if self.question.is_about_place:
            return beliefs
        least = _AS_GOOD * max((belief.match or 0.0 for belief in beliefs), default=0.0)
        return [belief for belief in beliefs if (belief.match or 0.0) >= least]

    def _noun(self) -> str:
        return self.question.subject.text if self.question.subject else ""

    def _place(self, known: SearchIndex) -> str | None:
        """A room is meant before what is in it."""
        fits = {
            place: (place_fit(said, place, room), place_fit(said, place, None), place == said.text)
            for said in self.question.whereabouts[:1]
            for place, room in known.rooms.items()
        }
        best = max(fits, key=fits.__getitem__, default=None)
        return best if best and fits[best][0] >= SURELY / 2 else None
