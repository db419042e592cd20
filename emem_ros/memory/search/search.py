"""Finds objects from plain words: by structure first, then by the similarity of texts.

Words choose and rank objects. They are never evidence.
"""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import timezone, tzinfo

from emem_ros.common.durations import spoken
from emem_ros.common.names import name_key
from emem_ros.language.lexicon import Attribute
from emem_ros.language.meaning import or_without
from emem_ros.language.phrases import Phrase, read, read_name, word_fit
from emem_ros.language.places import SURELY, place_fit
from emem_ros.language.question import Question, understand
from emem_ros.language.times import Period
from emem_ros.memory.appearance.descriptions import DENIED, FITS
from emem_ros.memory.appearance.sight import Sight
from emem_ros.memory.beliefs import by_likelihood
from emem_ros.memory.search.choosing import Choosing
from emem_ros.memory.search.description import portray
from emem_ros.memory.search.fit import (
    Fit,
    description_fit,
    identity_fit,
    meaning_fits,
    rerank_by_captions,
    rerank_by_size,
    serving,
)
from emem_ros.memory.search.index import SearchIndex
from emem_ros.memory.search.whereabouts import chance_at, clock_time, nearness, stays, telling_moment
from emem_ros.model.answers import Belief, Sighting
from emem_ros.model.view import Embedder

_HINT = 0.3  # the share of a match that a place or a time in the words decides
_ONCE_THERE = 0.4  # how far an earlier stay bears out "the cup on the desk"
_JUST_NOW_S = 300.0
_SYNONYM = 0.9
_SURE = 0.8  # how well a label or a caption has to fit for the crops not to be asked


def named_in(text: str, known: SearchIndex, sight: Sight) -> list[tuple[Belief, Fit]] | None:
    """The objects that a text calls by name. None if it has a name that was shown, and nothing looks like that."""
    named = [(belief, Fit(1.0)) for belief in known.called_in(text)]
    if not named and (shown := sight.shown_in(text)):
        found = (each for name in shown if (each := sight.shown_as(name)))
        named = [(it, Fit(min(1.0, 0.5 + alike / 2))) for track, alike in found if (it := known.named(track.name))]
        if not named and not any(name in known.labels for name in shown):
            return None
    return named


def find(
    choosing: Choosing,
    named: list[tuple[Belief, Fit]],
    known: SearchIndex,
    sight: Sight,
    embedder: Embedder | None,
    home: tzinfo,
) -> list[Belief]:
    """The objects that fit the words, the best first, with `match` filled in and any conflict in `note`."""
    asking = _Asking(choosing.left_to_ask, known, sight, home)
    chosen = ((choosing.take(belief), fit) for belief, fit in named or or_without(asking.fitting, embedder))
    answers = filter(None, (belief and asking.answer(belief, fit) for belief, fit in chosen))
    return sorted(answers, key=lambda belief: (choosing.order(belief), *_rank(belief)))


def tells_of(caption: str, text: str) -> bool:
    """Whether a keyframe's caption names what the words ask for, which the detector may have no label for."""
    wanted = [question.subject for question in understand(text, 0.0, frozenset(), timezone.utc) if question.subject]
    return any(
        word_fit(subject.head, phrase.head) and not _contradicts(subject, phrase.attributes)
        for subject in wanted
        for phrase in read(caption)
    )


def _rank(belief: Belief) -> tuple[float | str, ...]:
    return -(belief.match or 0), belief.status == "missing", *by_likelihood(belief), belief.object


class _Asking:
    """One question put to one memory."""

    def __init__(self, question: Question, known: SearchIndex, sight: Sight, home: tzinfo) -> None:
        self.question, self.known, self.sight, self.home = question, known, sight, home
        self.place_fits = {  # of the place that fits best
            said: max((place_fit(said, place, room) for place, room in known.rooms.items()), default=0.0)
            for said in (*question.whereabouts, *question.elsewhere)
        }

    def fitting(self, embedder: Embedder | None) -> list[tuple[Belief, Fit]]:
        question = self.question
        if not question.asks_something:
            return []
        if embedder and question.purpose and not question.serves:
            question = replace(question, serves=serving(question.purpose, embedder))
        sorts = {label: portray(label) for label in self.known.labels}
        identity = {label: identity_fit(question, description) for label, description in sorts.items()}
        known = self.known
        tracks = known.candidates(question, [label for label, fit in identity.items() if fit], captioned=True)
        fits = {name: identity_fit(question, known.description(name)) for name in tracks}
        guessed: tuple[str, ...] = ()
        if embedder and question.subject and not any(fits.values()):
            guessed = (question.subject.text,)
            tracks |= known.candidates(question, list(meaning_fits(question, sorts, embedder)), captioned=False)
            fits = meaning_fits(question, {name: known.description(name) for name in tracks}, embedder)
        described = {name: description_fit(question, known.description(name)) for name in fits if fits[name]}
        beliefs = {name: belief for name, fit in described.items() if fit.score and (belief := known.named(name))}
        described = {name: described[name] for name in beliefs}
        measured = {name: beliefs[name].size for name in described if not self.known.recall.is_glimpse(name)}
        described = rerank_by_size(question, described, measured)
        if embedder:
            described = rerank_by_captions(
                question, described, {name: beliefs[name].caption for name in described}, embedder
            )
        if question.subject is None:  # with no noun to go by, the description has to hold
            described = {name: fit for name, fit in described.items() if question.purpose or not fit.unconfirmed}
        found = {name: Fit(fit.score * fits[name], guessed or fit.unconfirmed) for name, fit in described.items()}
        sure = {name for name, fit in found.items() if fits[name] >= _SURE and not fit.unconfirmed}
        if question.subject and all(
            beliefs[name].status == "missing" or known.recall.is_glimpse(name) for name in sure
        ):
            found = self._by_sight(question.subject, found, sure, fits)
        return [(belief, fit) for name, fit in found.items() if (belief := known.named(name))]

    def _by_sight(
        self, subject: Phrase, found: dict[str, Fit], sure: set[str], of_its_kind: dict[str, float]
    ) -> dict[str, Fit]:
        """Where labels and captions settle nothing, the crops add what looks like the words, and deny what does not."""
        details = [word.text for word in self.question.details if word not in subject.words]
        colors = [value for name, value in sorted(self.question.attributes - subject.attributes) if name == "colour"]
        leads = self.sight.leads(" ".join([*colors, subject.text, *(["of", *details] if details else ())]))
        least = {name: DENIED if of_its_kind[name] > _SYNONYM else FITS for name in found}
        found = {name: fit for name, fit in found.items() if name in sure or leads.get(name, 0.0) > least[name]}
        fitting = [
            track for name, lead in leads.items() if lead > FITS and (track := self.known.recall.tracks.get(name))
        ]
        lost = sorted((track for track in fitting if not track.present), key=lambda track: track.last_seen)
        for track in [track for track in fitting if track.present] or lost[-1:]:
            found[track.name] = Fit(0.8 + 0.15 * math.tanh((leads[track.name] - FITS) / 4))
        return found

    def answer(self, present: Belief, fit: Fit) -> Belief | None:
        """The belief of the time that is asked about, ranked by what the words say of its whereabouts."""
        question, score = self.question, fit.score
        notes = [f"Nothing in the memory confirms {', '.join(map(repr, fit.unconfirmed))}."] if fit.unconfirmed else []
        then, runs, moment = self._past(present)
        belief = then if question.about_then or question.before_move else present
        if belief is None:
            return None
        if belief is not present:
            notes += self._account(runs, moment)
        if question.period and not runs and question.period.start < question.period.end:
            if question.is_about_place and not question.whereabouts and not question.purpose:
                return None
            score *= 1 - _HINT
            notes.append("It was not seen in that time.")
        for said in question.whereabouts:  # "the cup that was in the sink yesterday" need not be there now
            agreement = max(self._agreement(said, each) for each in (belief, then or belief))
            if agreement < 0.5:
                if question.is_about_place:
                    return None
                agreement = max(agreement, _ONCE_THERE * self._was_ever(said, belief))
                notes.append(self._conflict(said, belief))
            score *= 1 - _HINT * (1 - agreement)
        if any(self._agreement(said, belief) >= 0.5 for said in question.elsewhere):
            return None
        if question.just_seen and (age_s := self.known.t - belief.last_seen) > _JUST_NOW_S:
            score *= 1 - _HINT * age_s / (age_s + 3600)
            notes.append(f"The words say that it was just seen, but that was {spoken(age_s)} ago.")
        if self.known.left_some_out:
            notes.append("Not all of the many such objects were compared.")
        own = f"{belief.note}." if belief.note and notes else belief.note
        note = " ".join(filter(None, (own, *notes, question.remark)))
        return replace(belief, match=round(score, 3), note=note or None)

    def _past(self, present: Belief) -> tuple[Belief | None, list[list[Sighting]], float]:
        """The belief of the time that the words name, the object's stays in that time, and the moment chosen."""
        question, recall, t = self.question, self.known.recall, self.known.t
        if question.period:
            runs = stays(recall.history(present.object), question.period)
            meant = [run for run in runs if any(self._names(said, run[0].place) for said in question.whereabouts)]
            moment = telling_moment(meant[-1:] or runs, question.period)
            return recall.named(present.object, moment), runs, moment
        if question.before_move and (earlier := stays(recall.history(present.object), Period(-math.inf, t))[:-1]):
            moment = earlier[-1][-1].until
            return recall.named(present.object, moment), [], moment
        return present, [], t

    def _account(self, runs: list[list[Sighting]], moment: float) -> list[str]:
        visits = [f"{run[0].place or 'unnamed spot'} ({clock_time(run[0].t, self.home)})" for run in runs]
        moves = [f"It moved in that time: {', '.join(visits)}."] if len(visits) > 1 else []
        return [f"As believed at {clock_time(moment, self.home)}.", *moves]

    def _names(self, said: Phrase, place: str | None) -> bool:
        return said.part == "at" and place_fit(said, place, self.known.rooms.get(name_key(place or ""))) >= SURELY

    def _was_ever(self, said: Phrase, belief: Belief) -> bool:
        places = {row.place for row in self.known.recall.history(belief.object) if row.t <= belief.last_seen}
        return any(self._names(said, place) for place in places)

    def _agreement(self, said: Phrase, belief: Belief) -> float:
        """How far the memory bears out `on the sofa` or `next to the laptop`, from 0 to 1."""
        least_fit = SURELY if self.place_fits[said] >= SURELY else 0.0  # with no desk, any table may be "the desk"
        by_place = chance_at(said, belief, self.known, least_fit)
        if not self.question.is_about_place and belief.status != "missing":  # "the cup on the desk", long unseen
            by_place = max(by_place, 0.49 * place_fit(said, belief.place, belief.room))
        if said.part == "at" and self.place_fits[said]:
            return by_place
        labels = [label for label in self.known.labels if word_fit(said.head, read_name(label)[0].head)]
        then = self.question.period.end if self.question.about_then and self.question.period else self.known.t
        neighbours = [other for label in labels for other in self.known.labelled(label, then)]
        neighbours = [
            other for other in neighbours if not _contradicts(said, self.known.description(other.object).attributes)
        ]
        by_caption = any(word_fit(said.head, each.head) for each in self.known.description(belief.object).surroundings)
        near = max(nearness(belief, neighbours), 0.6 * by_caption)
        return max(by_place, near * (belief.status != "missing"))

    def _conflict(self, said: Phrase, belief: Belief) -> str:
        claim = f"The words put it {'near' if said.part == 'near' else 'at'} {said.text!r}"
        if place_fit(said, belief.place, belief.room) >= 0.5:
            return f"{claim}, where it was last seen, but it has probably gone from there."
        if said.part == "near" or belief.place is None:
            return f"{claim}, which the memory does not confirm."
        return f"{claim}, but it was last seen at {belief.place!r}."


def _contradicts(said: Phrase, attributes: frozenset[Attribute]) -> bool:
    known = dict(attributes)
    return any(name in known and (name, value) not in attributes for name, value in said.attributes)
