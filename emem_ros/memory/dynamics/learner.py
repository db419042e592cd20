"""Learns from looks how things move."""

from __future__ import annotations

import math

from emem_ros.memory.dynamics import periods
from emem_ros.memory.dynamics.companions import Companions
from emem_ros.memory.dynamics.diary import SPACING_S, Diary
from emem_ros.memory.dynamics.forecaster import Forecaster
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.dynamics.outlook import look_ahead
from emem_ros.memory.dynamics.routine import fit_routine, is_due
from emem_ros.memory.dynamics.shelf import DictShelf, Library, Shelf
from emem_ros.memory.dynamics.track import MOST_SITES, Track
from emem_ros.model.records import is_gripper
from emem_ros.model.validity import Validity

_FITS_PER_LOOK = 6  # bounds the time that one look takes; the other routines wait for their next sighting
_CONFIRMATION = 0.2  # what a sighting at the same site counts among a class's haunts; an arrival counts 1
_CALM, _CALM_SAMPLE = 11, 4  # after so many sightings in a row at one site, one in so many stands for the others
_THOROUGH = 0.5  # the least recall of a search that says something by itself
_BOUND_TO_BE_THERE = 0.85
_MOST_PUT_OFF = 11  # confirmations of one object in a crowd


class Learner(Forecaster):
    def __init__(
        self, validity: Validity, time_zone: str = "UTC", learning: bool = True, shelf: Shelf | None = None
    ) -> None:
        self._library = library = Library(DictShelf() if shelf is None else shelf)
        super().__init__(validity, time_zone, learning, library)
        self._diaries, self._companions = library.records("diary", Diary, 512), Companions(library)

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

    def forget(self, object: str) -> None:
        """Drops all that is about one object. What it taught of its class stays."""
        if track := self._tracks.get(object):
            self._holds.forget(object, track.label)
        for records in (self._tracks, self._diaries, self._routines):
            records.delete(object)
        for part in (self._companions, self._panel):
            part.forget(object)

    def relabel(self, object: str, label: str) -> None:
        track = self._tracks.get(object)
        if track is not None and track.label != label:
            self._holds.relabel(object, track.label, label)
            self._tracks.edit(object).label = label

    def checkpoint(self) -> None:
        """Puts on the shelf what has changed since the last call."""
        self._library.save()

    def _is_news(self, seen: Seen, t: float) -> bool:
        track = self._tracks.get(seen.object)
        return track is None or t >= track.t

    def _sight(self, seen: Seen, t: float, serial: int) -> None:
        self.relabel(seen.object, seen.label)
        track = self._tracks.edit(seen.object)
        chance_absent = 1.0
        if seen.site != track.site:
            track.if_false = self._belief_before(seen, track, t)
        if seen.site != track.site or seen.shifted or seen.how != "seen":
            track.learned_until, track.put_off = t, []
        if not track.site:
            track.disturbed_t, track.teaches = t, self._holds.meet(seen.label)
        if seen.site != track.site and seen.how != "handled" and not is_gripper(seen.site):
            self._haunts.add(seen.label, seen.site, self._clock.local_s(t), 1.0)
        if seen.site == track.site and not track.missed and (seen.trust < 1 or seen.how == "told"):
            chance_absent = track.doubt + periods.rate_for(self._validity.period_s(track.label)) * (t - track.t)
        track.sight(seen, t, serial, chance_absent)

    def _belief_before(self, seen: Seen, track: Track, t: float) -> dict[str, float]:
        """What a doubtful move falls back on, with the vain searches before it taken into account."""
        if not track.site or is_gripper(track.site) or (seen.trust >= 1 and seen.how != "told"):
            return {}
        sites = self.forecast(seen.object, t).sites
        return {site: sites[site] for site in sorted(sites, key=sites.__getitem__)[-MOST_SITES:]}

    def _miss(self, missed: Missed, t: float, serial: int) -> None:
        track = self._tracks.get(missed.object)
        if track is None or t < track.t or serial == track.serial or is_gripper(track.site):
            return
        self._searches.add_missed(self._tracks.edit(missed.object), missed, t, serial)
        if self._learning and missed.site == track.site and missed.recall >= _THOROUGH and _has_rested(track, t):
            vain = self._searches.in_vain(track, track.site, t)
            if sum(recall >= _THOROUGH for _, recall in vain) <= 3:  # a thing that is never seen again still teaches
                self._holds.learn(missed.object, track, vain, t, stayed=None)

    def _learn_from(self, seen: Seen, t: float) -> bool:
        """Learns from the interval that a sighting ends, unless it is no habit or says nothing new."""
        track, name = self._tracks.get(seen.object), seen.object
        if (
            track is None
            or not self._learning
            or seen.how == "handled"
            or is_gripper(seen.site)
            or is_gripper(track.site)
        ):
            return False
        stayed = seen.site == track.site and not seen.shifted
        if not (_is_new_evidence(track, t) if stayed else _has_rested(track, t)):
            return False
        if seen.how == "seen" and seen.trust >= 0.5:
            vain = self._searches.in_vain(track, track.site, t)
            if stayed and not (vain or track.teaches or track.has_routine) and len(track.put_off) < _MOST_PUT_OFF:
                self._tracks.edit(name).put_off.append(t)
                return False
            if vain and vain[0][1] >= _THOROUGH:
                self._judge_search(name, track, vain[0][0], stayed)
            self._score_experts(seen, track, t)
            self._holds.learn(name, track, vain, t, stayed)
        self._write_diary(seen, track, t)
        if seen.site != track.site:
            self._companions.note_move(name, t)
            self._panel.note_move(name, t)
        else:
            self._haunts.add(seen.label, seen.site, self._clock.local_s(t), _CONFIRMATION)
        track = self._tracks.edit(name)
        track.learned_until, track.put_off, track.disturbed_t = t, [], track.disturbed_t if stayed else t
        return True

    def _judge_search(self, name: str, track: Track, searched_t: float, stayed: bool) -> None:
        """Counts how often the sources overlook things."""
        if self.forecast(name, math.nextafter(searched_t, -math.inf)).sites[track.site] >= _BOUND_TO_BE_THERE:
            home = self._home.edit("")
            home.overlooked = home.overlooked + 1 if stayed else 0.9 * home.overlooked

    def _score_experts(self, seen: Seen, track: Track, t: float) -> None:
        name, routine = seen.object, self._routine(seen.object, track)
        if routine is None:
            return
        diary = self._diaries.edit(name)
        diary.calm = diary.calm + 1 if seen.site == track.site else 0
        if diary.calm > _CALM and diary.calm % _CALM_SAMPLE:
            return
        times = _CALM_SAMPLE if diary.calm > _CALM else 1
        case = self._case(name, track, t)
        outlook, weights = look_ahead(case, t, self._clock), self._weights(name, case, t)
        chances = outlook.chances_of(seen.site)
        diary.surprise -= math.log(weights @ chances / (weights @ outlook.evidence))
        if seen.site in outlook.sites:
            at_sites = outlook.mixed(weights)[1:]  # only a thing that is somewhere can be seen
            self._panel.score_sharpness(name, routine.rows, at_sites, outlook.sites.index(seen.site), times)
        self._panel.score(name, routine.rows, case.hold.period_s, chances, t - track.learned_until, times)

    def _write_diary(self, seen: Seen, track: Track, t: float) -> None:
        diary = self._diaries.edit(seen.object)
        for when in track.put_off or ([track.t] if not diary.sites and track.how == "seen" else []):
            diary.add_sighting(self._clock.local_s(when), track.site, track.doubt)
        looks: dict[float, dict[str, float]] = {}
        for site in diary.sites:
            for when, recall in self._searches.in_vain(track, site, t):
                looks.setdefault(when, {})[site] = recall
        for when in sorted(looks):
            diary.add_vain_look(self._clock.local_s(when), looks[when])
        diary.add_sighting(self._clock.local_s(t), seen.site, 0.1 if seen.how == "told" else 0.1 * (1 - seen.trust))

    def _fit_routines(self, names: list[str]) -> None:
        routines = {name: self._routines.get(name) for name in names if self._track(name).has_routine}
        due = [(name, diary) for name in names if is_due(diary := self._diaries.edit(name), routines.get(name))]
        for name, diary in sorted(due, key=lambda pair: -pair[1].surprise - 0.1 * pair[1].unfitted)[:_FITS_PER_LOOK]:
            others = {other: self._diaries.get(other) for other in self._companions.candidates(name)}
            companions = {other: its_diary for other, its_diary in others.items() if its_diary}
            self._routines.set(name, fit_routine(diary, routines.get(name), companions))
            diary.unfitted, diary.surprise = 0, 0.0
            self._tracks.edit(name).has_routine = True


def _is_new_evidence(track: Track, t: float) -> bool:
    return t - (track.put_off[-1] if track.put_off else track.learned_until) >= SPACING_S


def _has_rested(track: Track, t: float) -> bool:
    """Moves in quick succession are one bout of handling, and one piece of evidence."""
    return t - track.disturbed_t >= SPACING_S
