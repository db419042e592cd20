"""Learns from looks how things move."""

from __future__ import annotations

import math

from emem_ros.memory.dynamics import periods
from emem_ros.memory.dynamics.companions import Companions
from emem_ros.memory.dynamics.filtering import predict
from emem_ros.memory.dynamics.forecaster import Forecaster
from emem_ros.memory.dynamics.last_seen import MOST_SITES, LastSeen
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.dynamics.observation_log import SPACING_S, ObservationLog
from emem_ros.memory.dynamics.records import DictStore, KeyValueStore, RecordCache
from emem_ros.memory.dynamics.routine import fit_routine, is_due
from emem_ros.model.records import GRIPPER
from emem_ros.model.validity import Validity

_FITS_PER_LOOK = 6  # bounds the time that one look takes; the other routines wait for their next sighting
_CONFIRMATION = 0.2  # what a sighting at the same site counts among a class's destinations; an arrival counts 1
_CALM, _CALM_SAMPLE = 11, 4  # after so many sightings in a row at one site, one in so many stands for the others
_THOROUGH = 0.5  # the least recall of a search that says something by itself
_BOUND_TO_BE_THERE = 0.85
_MOST_PUT_OFF = 11  # confirmations of one object in a crowd


class Learner(Forecaster):
    def __init__(
        self, validity: Validity, time_zone: str = "UTC", learning: bool = True, store: KeyValueStore | None = None
    ) -> None:
        self._cache = cache = RecordCache(DictStore() if store is None else store)
        super().__init__(validity, time_zone, learning, cache)
        self._logs, self._companions = cache.records("diary", ObservationLog, 512), Companions(cache)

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
        self._cache.save_if_full()

    def forget(self, object: str) -> None:
        """Drops all that is about one object. What it taught of its class stays."""
        if last := self._last_seen.get(object):
            self._survival.forget(object, last.label)
        for records in (self._last_seen, self._logs, self._routines):
            records.delete(object)
        for part in (self._companions, self._experts):
            part.forget(object)

    def relabel(self, object: str, label: str) -> None:
        last = self._last_seen.get(object)
        if last is not None and last.label != label:
            self._survival.relabel(object, last.label, label)
            self._last_seen.edit(object).label = label

    def checkpoint(self) -> None:
        """Puts in the store what has changed since the last call."""
        self._cache.save()

    def _is_news(self, seen: Seen, t: float) -> bool:
        last = self._last_seen.get(seen.object)
        return last is None or t >= last.t

    def _sight(self, seen: Seen, t: float, serial: int) -> None:
        self.relabel(seen.object, seen.label)
        last = self._last_seen.edit(seen.object)
        chance_absent = 1.0
        if seen.site != last.site:
            last.if_false = self._belief_before(seen, last, t)
        if seen.site != last.site or seen.shifted or seen.how != "seen":
            last.learned_until, last.put_off = t, []
        if not last.site:
            last.disturbed_t, last.teaches = t, self._survival.meet(seen.label)
        if seen.site != last.site and seen.how != "handled" and seen.site != GRIPPER:
            self._destinations.add(seen.label, seen.site, self._clock.local_s(t), 1.0)
        if seen.site == last.site and not last.missed and (seen.trust < 1 or seen.how == "told"):
            chance_absent = last.doubt + periods.rate_for(self._validity.period_s(last.label)) * (t - last.t)
        last.sight(seen, t, serial, chance_absent)

    def _belief_before(self, seen: Seen, last: LastSeen, t: float) -> dict[str, float]:
        """What a doubtful move falls back on, with the vain searches before it taken into account."""
        if last.site in ("", GRIPPER) or (seen.trust >= 1 and seen.how != "told"):
            return {}
        sites = self.forecast(seen.object, t).sites
        return {site: sites[site] for site in sorted(sites, key=sites.__getitem__)[-MOST_SITES:]}

    def _miss(self, missed: Missed, t: float, serial: int) -> None:
        last = self._last_seen.get(missed.object)
        if last is None or t < last.t or serial == last.serial or last.site == GRIPPER:
            return
        self._searches.add_missed(self._last_seen.edit(missed.object), missed, t, serial)
        if self._learning and missed.site == last.site and missed.recall >= _THOROUGH and _has_rested(last, t):
            vain = self._searches.in_vain(last, last.site, t)
            if sum(recall >= _THOROUGH for _, recall in vain) <= 3:  # a thing that is never seen again still teaches
                self._survival.learn(missed.object, last, vain, t, stayed=None)

    def _learn_from(self, seen: Seen, t: float) -> bool:
        """Learns from the interval that a sighting ends, unless it is no habit or says nothing new."""
        last, name = self._last_seen.get(seen.object), seen.object
        if last is None or not self._learning or seen.how == "handled" or GRIPPER in (seen.site, last.site):
            return False
        stayed = seen.site == last.site and not seen.shifted
        if not (_is_new_evidence(last, t) if stayed else _has_rested(last, t)):
            return False
        if seen.how == "seen" and seen.trust >= 0.5:
            vain = self._searches.in_vain(last, last.site, t)
            if stayed and not (vain or last.teaches or last.has_routine) and len(last.put_off) < _MOST_PUT_OFF:
                self._last_seen.edit(name).put_off.append(t)
                return False
            if vain and vain[0][1] >= _THOROUGH:
                self._judge_search(name, last, vain[0][0], stayed)
            self._score_experts(seen, last, t)
            self._survival.learn(name, last, vain, t, stayed)
        self._write_log(seen, last, t)
        if seen.site != last.site:
            self._companions.note_move(name, t)
            self._experts.note_move(name, t)
        else:
            self._destinations.add(seen.label, seen.site, self._clock.local_s(t), _CONFIRMATION)
        last = self._last_seen.edit(name)
        last.learned_until, last.put_off, last.disturbed_t = t, [], last.disturbed_t if stayed else t
        return True

    def _judge_search(self, name: str, last: LastSeen, searched_t: float, stayed: bool) -> None:
        """Counts how often the sources overlook things."""
        if self.forecast(name, math.nextafter(searched_t, -math.inf)).sites[last.site] >= _BOUND_TO_BE_THERE:
            home = self._home.edit("")
            home.overlooked = home.overlooked + 1 if stayed else 0.9 * home.overlooked

    def _score_experts(self, seen: Seen, last: LastSeen, t: float) -> None:
        name, routine = seen.object, self._routine(seen.object, last)
        if routine is None:
            return
        log = self._logs.edit(name)
        log.calm = log.calm + 1 if seen.site == last.site else 0
        if log.calm > _CALM and log.calm % _CALM_SAMPLE:
            return
        times = _CALM_SAMPLE if log.calm > _CALM else 1
        case = self._case(name, last, t)
        prediction, weights = predict(case, t, self._clock), self._weights(name, case, t)
        chances = prediction.chances_of(seen.site)
        log.surprise -= math.log(weights @ chances / (weights @ prediction.evidence))
        if seen.site in prediction.sites:
            at_sites = prediction.mixed(weights)[1:]  # only a thing that is somewhere can be seen
            self._experts.score_sharpness(name, routine.rows, at_sites, prediction.sites.index(seen.site), times)
        self._experts.score(name, routine.rows, case.survival.period_s, chances, t - last.learned_until, times)

    def _write_log(self, seen: Seen, last: LastSeen, t: float) -> None:
        log = self._logs.edit(seen.object)
        for when in last.put_off or ([last.t] if not log.sites and last.how == "seen" else []):
            log.add_sighting(self._clock.local_s(when), last.site, last.doubt)
        looks: dict[float, dict[str, float]] = {}
        for site in log.sites:
            for when, recall in self._searches.in_vain(last, site, t):
                looks.setdefault(when, {})[site] = recall
        for when in sorted(looks):
            log.add_vain_look(self._clock.local_s(when), looks[when])
        log.add_sighting(self._clock.local_s(t), seen.site, 0.1 if seen.how == "told" else 0.1 * (1 - seen.trust))

    def _fit_routines(self, names: list[str]) -> None:
        routines = {name: self._routines.get(name) for name in names if self._last(name).has_routine}
        due = [(name, log) for name in names if is_due(log := self._logs.edit(name), routines.get(name))]
        for name, log in sorted(due, key=lambda pair: -pair[1].surprise - 0.1 * pair[1].unfitted)[:_FITS_PER_LOOK]:
            others = {other: self._logs.get(other) for other in self._companions.candidates(name)}
            companions = {other: its_log for other, its_log in others.items() if its_log}
            self._routines.set(name, fit_routine(log, routines.get(name), companions))
            log.unfitted, log.surprise = 0, 0.0
            self._last_seen.edit(name).has_routine = True


def _is_new_evidence(last: LastSeen, t: float) -> bool:
    return t - (last.put_off[-1] if last.put_off else last.learned_until) >= SPACING_S


def _has_rested(last: LastSeen, t: float) -> bool:
    """Moves in quick succession are one bout of handling, and one piece of evidence."""
    return t - last.disturbed_t >= SPACING_S
