"""Learns from looks how things move, and forecasts where each is now."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.durations import MONTH
from emem_ros.memory.habits import explanation, holds
from emem_ros.memory.habits.clock import HomeClock
from emem_ros.memory.habits.companions import Companions
from emem_ros.memory.habits.diary import SPACING_S, Diary
from emem_ros.memory.habits.haunts import Haunts
from emem_ros.memory.habits.outlook import Case, look_ahead, sites_of
from emem_ros.memory.habits.panel import Panel
from emem_ros.memory.habits.routine import Routine, fit_routine, is_due
from emem_ros.memory.habits.searches import Searches
from emem_ros.memory.habits.shelf import DictShelf, Library, Shelf
from emem_ros.memory.habits.track import Track
from emem_ros.memory.look import Forecast, Look, Missed, Seen
from emem_ros.memory.records import GRIPPER
from emem_ros.memory.validity import Validity

_FITS_PER_LOOK = 6  # bounds the time that one look takes; the other routines wait for their next sighting
_SUSPICION = 0.25
_CONFIRMATION = 0.2  # what a sighting at the same site counts among a class's haunts; an arrival counts 1
_CALM, _CALM_SAMPLE = 11, 4
_NEVER_ZERO = 1e-4


class ValidityRow(NamedTuple):
    label: str
    configured_s: float
    learned_s: float
    pinned: bool
    evidence: int  # intervals between two looks at an object of the class


@dataclass
class _Home:
    looks: int = 0
    overlooked: float = 0.0  # how often, lately, a thing that was bound to be there was missed and then seen again


class Learner:
    """With `learning` off, every object keeps its configured period and has no routine."""

    def __init__(
        self, validity: Validity, time_zone: str = "UTC", learning: bool = True, shelf: Shelf | None = None
    ) -> None:
        self._validity, self._clock, self._learning = validity, HomeClock(time_zone), learning
        self._library = library = Library(DictShelf() if shelf is None else shelf)
        self._home = library.records("home", _Home, 1)
        self._tracks = library.records("track", Track, 8192)
        self._diaries = library.records("diary", Diary, 512)
        self._routines = library.records("routine", Routine, 256)
        self._searches, self._haunts = Searches(library), Haunts(library)
        self._holds, self._companions, self._panel = holds.Holds(library, validity), Companions(library), Panel(library)

    def observe(self, look: Look) -> None:
        home = self._home.edit("")
        home.looks += 1
        news = [seen for seen in {seen.object: seen for seen in look.seen}.values() if self._is_news(seen, look.t)]
        taught = [seen.object for seen in news if self._learn_from(seen, look.t)]
        for seen in news:
            self._sight(seen, look.t, home.looks)
        for missed in look.missed:
            self._miss(missed, look.t, home.looks)
        self._searches.add(look, home.looks)
        if taught:
            self._fit_routines(taught)
        self._library.save_if_full()

    def forecast(self, object: str, t: float) -> Forecast:
        """Where an object is at `t`. A question changes no later answer."""
        track = self._track(object)
        if track.site == GRIPPER:
            return Forecast({GRIPPER: 1.0}, 0.0, self._validity.period_s(track.label))
        t = max(t, track.t)
        case = self._case(object, track, t)
        validity_s = self._validity_s(case)
        outlook = look_ahead(case, t, self._clock, self._suspicion(validity_s))
        belief = (1 - _NEVER_ZERO) * outlook.mixed(self._weights(object, case))
        belief[1 + outlook.sites.index(track.site)] += _NEVER_ZERO
        elsewhere, *chances = belief.tolist()
        return Forecast(dict(zip(outlook.sites, chances, strict=True)), elsewhere, validity_s)

    def explain(self, object: str, t: float, spell: Callable[[str], str] = str) -> list[str]:
        """Why the forecast is what it is, in sentences. `spell` gives a site's name."""
        track = self._track(object)
        if track.site == GRIPPER:
            return ["The robot holds it, so it stays there until the next news."]
        t = max(t, track.t)
        case, period = self._case(object, track, t), self._validity.period(track.label, track.site)
        looks = self._holds.evidence(object, track.label)
        sentences = [explanation.of_period(period, self._validity_s(case), *looks, track.label)]
        sentences += explanation.of_evidence(case, t, spell)
        if case.routine is None:
            return [*sentences, explanation.of_destinations(case, spell)]
        weights, lull = self._weights(object, case), self._panel.lull(object)
        return [*sentences, *explanation.of_routine(case.routine, weights, lull, self._clock.local_s(t), spell)]

    def validities(self) -> list[ValidityRow]:
        """Every class of which something has been learned."""
        rows = []
        for label in self._holds.labels():
            period, evidence = self._validity.period(label), self._holds.evidence("", label)[1]
            learned_s = _snapped(self._holds.class_period_s(label), period.seconds)
            rows.append(ValidityRow(label, period.seconds, learned_s, period.pinned, evidence))
        return rows

    def forget(self, object: str) -> None:
        """Drops all that is about one object. What it taught of its class stays."""
        for records in (self._tracks, self._diaries, self._routines):
            records.delete(object)
        for part in (self._holds, self._companions, self._panel):
            part.forget(object)

    def relabel(self, object: str, label: str) -> None:
        track = self._tracks.get(object)
        if track is not None and track.label != label:
            self._holds.relabel(object, track.label, label)
            self._tracks.edit(object).label = label

    def checkpoint(self) -> None:
        """Puts on the shelf what has changed since the last call."""
        self._library.save()

    def _track(self, name: str) -> Track:
        track = self._tracks.get(name)
        if track is None:
            raise KeyError(name)
        return track

    def _is_news(self, seen: Seen, t: float) -> bool:
        track = self._tracks.get(seen.object)
        return track is None or t >= track.t

    def _sight(self, seen: Seen, t: float, serial: int) -> None:
        self.relabel(seen.object, seen.label)
        track = self._tracks.edit(seen.object)
        chance_absent = 1.0
        if seen.site != track.site or seen.how != "seen":
            track.learned_until = t
        if seen.site != track.site and seen.how != "handled" and seen.site != GRIPPER:
            self._haunts.add(seen.label, seen.site, self._clock.local_s(t), 1.0)
        if seen.site == track.site and not track.missed and (seen.trust < 1 or seen.how == "told"):
            chance_absent = track.doubt + holds.rate_for(self._validity.period_s(track.label)) * (t - track.t)
        track.sight(seen, t, serial, chance_absent)

    def _miss(self, missed: Missed, t: float, serial: int) -> None:
        track = self._tracks.get(missed.object)
        if track is None or t < track.t or serial == track.serial or track.site == GRIPPER:
            return
        self._searches.add_missed(self._tracks.edit(missed.object), missed, t, serial)
        if self._learning and missed.site == track.site and missed.recall >= 0.5:
            vain = self._searches.in_vain(track, track.site, t)
            if sum(recall >= 0.5 for _, recall in vain) <= 3:  # a thing that is never seen again still teaches
                likelihood = holds.interval_likelihood(track, vain, t, stayed=None)
                self._holds.learn(missed.object, track, likelihood, t - track.learned_until, settled=False)

    def _learn_from(self, seen: Seen, t: float) -> bool:
        """Learns from the interval that a sighting ends, unless it is no habit or says nothing new."""
        track, name = self._tracks.get(seen.object), seen.object
        if track is None or not self._learning or seen.how == "handled" or GRIPPER in (seen.site, track.site):
            return False
        moved = seen.site != track.site
        if not (moved or seen.shifted) and t - track.learned_until < SPACING_S:
            return False
        if seen.how == "seen" and seen.trust >= 0.5:
            self._score_experts(seen, track, t)
            self._learn_hold(seen, track, t)
        self._write_diary(seen, track, t)
        if moved:
            self._companions.note_move(name, t)
        else:
            self._haunts.add(seen.label, seen.site, self._clock.local_s(t), _CONFIRMATION)
        self._tracks.edit(name).learned_until = t
        return True

    def _score_experts(self, seen: Seen, track: Track, t: float) -> None:
        routine = self._routine(seen.object, track)
        if routine is None:
            return
        diary, times = self._diaries.edit(seen.object), 1
        diary.calm = diary.calm + 1 if seen.site == track.site else 0
        if diary.calm > _CALM:  # one in a long run of sightings at the same site stands for several
            if diary.calm % _CALM_SAMPLE:
                return
            times = _CALM_SAMPLE
        case = self._case(seen.object, track, t)
        outlook, weights = look_ahead(case, t, self._clock), self._weights(seen.object, case)
        chances = outlook.chances_of(seen.site)
        diary.surprise -= math.log(weights @ chances / (weights @ outlook.evidence))
        self._panel.score(seen.object, routine.rows, chances, t - track.learned_until, times)

    def _learn_hold(self, seen: Seen, track: Track, t: float) -> None:
        vain, stayed = self._searches.in_vain(track, track.site, t), seen.site == track.site and not seen.shifted
        if vain and vain[0][1] >= 0.5:
            age_s, home = vain[0][0] - track.t, self._home.edit("")
            if age_s < 0.5 * holds.period_of(self._holds.weights(seen.object, track)):
                home.overlooked = home.overlooked + 1 if stayed else 0.8 * home.overlooked
        likelihood = holds.interval_likelihood(track, vain, t, stayed)
        self._holds.learn(seen.object, track, likelihood, t - track.learned_until, settled=True)

    def _write_diary(self, seen: Seen, track: Track, t: float) -> None:
        diary = self._diaries.edit(seen.object)
        if not diary.sites and track.how == "seen":
            diary.add_sighting(self._clock.local_s(track.t), track.site, track.doubt)
        looks: dict[float, dict[str, float]] = {}
        for site in diary.sites:
            for when, recall in self._searches.in_vain(track, site, t):
                looks.setdefault(when, {})[site] = recall
        for when in sorted(looks):
            diary.add_vain_look(self._clock.local_s(when), looks[when])
        diary.add_sighting(self._clock.local_s(t), seen.site, 0.1 if seen.how == "told" else 0.1 * (1 - seen.trust))

    def _fit_routines(self, names: list[str]) -> None:
        due = [(name, self._diaries.edit(name)) for name in names]
        due = [(name, diary) for name, diary in due if is_due(diary, self._routines.get(name))]
        for name, diary in sorted(due, key=lambda pair: -pair[1].surprise - 0.1 * pair[1].unfitted)[:_FITS_PER_LOOK]:
            others = {other: self._diaries.get(other) for other in self._companions.candidates(name)}
            companions = {other: its_diary for other, its_diary in others.items() if its_diary}
            self._routines.set(name, fit_routine(diary, self._routines.get(name), companions))
            diary.unfitted, diary.surprise = 0, 0.0

    def _is_fixed(self, track: Track) -> bool:
        return not self._learning or self._validity.period(track.label, track.site).pinned

    def _routine(self, name: str, track: Track) -> Routine | None:
        routine = self._routines.get(name)
        return routine if routine and track.site in routine.sites and not self._is_fixed(track) else None

    def _case(self, name: str, track: Track, t: float) -> Case:
        routine, destinations = self._routine(name, track), self._haunts.destinations(track, self._clock.local_s(t))
        if self._is_fixed(track):
            rates, weights = np.array([holds.rate_for(self._validity.period_s(track.label, track.site))]), np.ones(1)
        else:
            rates, weights = holds.RATES, self._holds.weights(name, track)
        vain = {site: self._searches.in_vain(track, site, t) for site in sites_of(track, destinations, routine)}
        hints = [
            (other.t, companion, other.site)
            for companion, by_site in (routine.hints if routine else {}).items()
            if (other := self._tracks.get(companion)) and other.how != "handled"
            if track.t < other.t <= t and other.site in by_site
        ]
        return Case(track, destinations, rates, weights, routine, vain, hints)

    def _weights(self, name: str, case: Case) -> Floats:
        return self._panel.weights(name, case.routine.rows) if case.routine else np.ones(1)

    def _validity_s(self, case: Case) -> float:
        configured_s = self._validity.period_s(case.track.label, case.track.site)
        return (
            configured_s if self._is_fixed(case.track) else _snapped(holds.period_of(case.rate_weights), configured_s)
        )

    def _suspicion(self, validity_s: float) -> float:
        """Until the sources have been caught overlooking things, a vain search outweighs even a fresh sighting."""
        overlooked = (self._home.get("") or _Home()).overlooked
        return _SUSPICION * min(1.0, MONTH / validity_s) / (1 + overlooked**2)


def _snapped(learned_s: float, configured_s: float) -> float:
    """With no evidence the two differ only by the grid's rounding."""
    return configured_s if math.isclose(learned_s, configured_s, rel_tol=0.01) else learned_s
