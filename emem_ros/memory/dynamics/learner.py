"""Learns from looks how things move."""

from __future__ import annotations

import bisect
import math
from functools import partial
from itertools import pairwise

import numpy as np

from emem_ros.memory.dynamics import periods
from emem_ros.memory.dynamics.activity import WATCHED_S
from emem_ros.memory.dynamics.companions import Companions
from emem_ros.memory.dynamics.filtering import STILL, Prediction
from emem_ros.memory.dynamics.forecaster import BORROWS, Forecaster, kind_of
from emem_ros.memory.dynamics.last_seen import MOST_SITES, LastSeen
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.dynamics.observation_log import SPACING_S, ObservationLog
from emem_ros.memory.dynamics.past import TOLERANCE, VISIT_S, knots_of
from emem_ros.memory.dynamics.records import DictStore, KeyValueStore, RecordCache, rename_key
from emem_ros.memory.dynamics.routine import Routine, fit_routine, is_due
from emem_ros.model.records import is_gripper
from emem_ros.model.validity import Validity

_FITS_PER_LOOK = 12  # bounds the time that one look takes; the other routines wait for their next sighting
_CONFIRMATION = 0.2  # what a sighting at the same site counts among a class's destinations; an arrival counts 1
_THOROUGH = 0.5  # the least recall of a search that says something by itself
_BOUND_TO_BE_THERE = 0.85
_MOST_PUT_OFF = 11
_SHORT_S = 2 * SPACING_S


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
        taught = self._take_in(list({seen.object: seen for seen in look.seen}.values()), look.t, home.looks)
        for missed in look.missed:
            self._miss(missed, look.t, home.looks)
        self._searches.add(look, home.looks)
        if taught:
            self._fit_routines(taught)
        self._cache.save_if_full()

    def forget(self, object: str) -> None:
        """Drops all that is about one object. What it taught of its class stays."""
        if last := self._last_seen.get(object):
            self._survival.count(last.label, -1)
        self._hand_over(object, None)

    def unlearn(self, object: str) -> None:
        """As `forget`, and takes back what it taught of how long its class stays."""
        if last := self._last_seen.get(object):
            self._survival.relabel(object, last.label, None)
        self._hand_over(object, None)

    def rename(self, old: str, new: str) -> None:
        """Hands all that is known of an object to another name. What was known under that name goes."""
        if old != new and self._last_seen.get(old):
            self.forget(new)
            self._hand_over(old, new)

    def merge(self, kept: str, dropped: str) -> None:
        """Two entries are one object. `kept` learns from the other's sightings as if they had been its own."""
        own, other = self._last_seen.get(kept), self._last_seen.get(dropped)
        if own is None or other is None or kept == dropped:
            return self.rename(dropped, kept)
        earlier = self._sightings(dropped, other)[:-1]
        newer = other.t > own.t
        self._survival.relabel(dropped, other.label, None)
        self._hand_over(dropped, None)
        for then, site in earlier:
            self._take_in([Seen(kept, own.label, site)], then, other.serial)
        if other.t != own.t:
            self._take_in([Seen(kept, own.label, other.site, other.how)], other.t, other.serial)
        if newer:
            own = self._last_seen.edit(kept)
            own.doubt = other.doubt
            own.missed |= other.missed
            own.missed_until |= other.missed_until
        self._fit_routines([kept] if self._logs.get(kept) else [])

    def prune(self, before: float) -> None:
        """Drops what was forecast for the days before a time."""
        self._past.prune(before)

    def relabel(self, object: str, label: str) -> None:
        last = self._last_seen.get(object)
        if last is not None and last.label != label:
            self._survival.relabel(object, last.label, label)
            self._last_seen.edit(object).label = label

    def checkpoint(self) -> None:
        """Puts in the store what has changed since the last call."""
        self._cache.save()

    def _hand_over(self, old: str, new: str | None) -> None:
        for partner in self._companions.rename(old, new):
            if (routine := self._routines.get(partner)) and old in routine.hints:
                rename_key(self._routines.edit(partner).hints, old, new)
        records = self._last_seen, self._logs, self._routines
        for part in (*records, self._survival, self._experts, self._past, self._activity):
            part.rename(old, new)

    def _take_in(self, sightings: list[Seen], t: float, serial: int) -> list[str]:
        """Returns the objects of which something was learned."""
        news, taught = [], []
        for seen in sightings:
            last = self._last_seen.get(seen.object)
            if last and t < last.t:
                taught += [seen.object] if self._learn_from_late(seen, last, t) else []
                continue
            news.append((seen, self._close_interval(seen, last, t) if last else None))
        taught += [seen.object for seen, prediction in news if self._learn_from(seen, t, prediction)]
        for seen, _ in news:
            self._sight(seen, t, serial)
        return taught

    def _close_interval(self, seen: Seen, last: LastSeen, t: float) -> Prediction | None:
        """Keeps what was forecast since the last sighting, unless this one only goes on with a visit."""
        last.visit_t = last.t if last.visit_t is None else last.visit_t
        goes_on = (seen.site, seen.how) == (last.site, last.how) and not last.missed
        if goes_on and (t - last.t < VISIT_S or self._is_foregone(seen.object, last, last.t, t)):
            return None
        case = self._case(seen.object, last, last.t, t)
        times = knots_of(case, t)
        sites, chances, prediction = self._chances(seen.object, case, times)
        self._past.add(seen.object, case, times, sites, chances)
        last.visit_t = t
        return prediction

    def _watch(self, seen: Seen, last: LastSeen, t: float) -> None:
        """Notes the stay that a move or a gap ends, and a move that was seen to happen."""
        local_s = self._clock.local_s
        watched = t - last.t <= WATCHED_S and seen.how == last.how == "seen" and self._learning and bool(last.site)
        if watched and seen.site == last.site and last.watched_t is not None:
            return
        if (
            last.has_routine
            and last.watched_t is not None
            and (end := t if watched else last.t) > last.watched_t + VISIT_S
        ):
            self._activity.note_stay(seen.object, last.site, local_s(last.watched_t), local_s(end))
        if watched and seen.site != last.site:
            self._activity.note_move(seen.label, seen.site, local_s(t))
        last.watched_t = t

    def _is_foregone(self, name: str, last: LastSeen, since: float, t: float) -> bool:
        """Whether it was all but certain to stay over a short interval, which then needs no forecast of its own."""
        if t - since > _SHORT_S or self._searches.in_vain(last, last.site, t):
            return False
        if routine := self._routine(name, last):
            rate = routine.leaving_rate(last.site, self._clock.local_s(t))
        else:
            rate = periods.rate_for(self._survival_of(name, last).period_s)
        return last.doubt + rate * (t - since) < TOLERANCE

    def _sightings(self, name: str, last: LastSeen) -> list[tuple[float, str]]:
        """When and where, oldest first, up to the last one."""
        logged = (self._logs.get(name) or ObservationLog()).sighted_at(self._clock.local_s(last.t) - last.t)
        return [*(row for row in logged if row[0] < last.t - 1), (last.t, last.site)]

    def _learn_from_late(self, seen: Seen, last: LastSeen, t: float) -> bool:
        """A late sighting splits the interval between the two around it, which had been learned from as one."""
        name, same_visit = seen.object, seen.site == last.site and last.t - t < SPACING_S
        if not self._learning or seen.how != "seen" or seen.trust < 0.5 or is_gripper(seen.site) or same_visit:
            return False
        sightings = self._sightings(name, last)
        split = bisect.bisect(sightings, (t, seen.site))
        around = sightings[max(split - 1, 0) : split + 1]
        if any(abs(when - t) < SPACING_S for when, _ in around) or any(is_gripper(site) for _, site in around):
            return False
        last, log, local_s = self._last_seen.edit(name), self._logs.edit(name), self._clock.local_s(t)
        if not log.sites and last.how == "seen":
            log.add_sighting(self._clock.local_s(last.t), last.site, last.doubt)
        chain = sorted([*around, (t, seen.site)])
        for times, intervals in ((-1, pairwise(around)), (1, pairwise(chain))):
            for (start, site), (end, next_site) in intervals:
                vain = [(when + t - local_s, recall) for when, recall in log.vain_looks(site)]
                vain = [search for search in vain if start < search[0] <= end + 1]
                then = LastSeen(last.label, site, start, learned_until=start, teaches=last.teaches)
                self._survival.learn(name, then, vain, end, site == next_site, times)
        log.add_sighting(local_s, seen.site, 0.1 * (1 - seen.trust))
        arrival = all(site != seen.site for _, site in around)
        self._destinations.add(last.label, seen.site, local_s, 1.0 if arrival else _CONFIRMATION)
        if arrival:
            last.count_stay(seen.site)
        return True

    def _sight(self, seen: Seen, t: float, serial: int) -> None:
        self.relabel(seen.object, seen.label)
        last = self._last_seen.edit(seen.object)
        self._watch(seen, last, t)
        chance_absent = 1.0
        if seen.site != last.site:
            last.if_false = self._belief_before(seen, last, t)
        if seen.site != last.site or seen.shifted or seen.how != "seen":
            last.learned_until, last.put_off = t, []
        if not last.site:
            last.visit_t, last.disturbed_t, last.teaches = t, t, self._survival.count(seen.label, 1)
            last.borrows = BORROWS * last.teaches
        if seen.site != last.site and seen.how != "handled" and not is_gripper(seen.site):
            self._destinations.add(seen.label, seen.site, self._clock.local_s(t), 1.0)
        if seen.site == last.site and not last.missed and (seen.trust < 1 or seen.how == "told"):
            chance_absent = last.doubt + periods.rate_for(self._validity.period_s(last.label)) * (t - last.t)
        last.sight(seen, t, serial, chance_absent)

    def _belief_before(self, seen: Seen, last: LastSeen, t: float) -> dict[str, float]:
        """What a doubtful move falls back on, with the vain searches before it taken into account."""
        if not last.site or is_gripper(last.site) or (seen.trust >= 1 and seen.how != "told"):
            return {}
        sites = self.forecast(seen.object, t).sites
        return {site: sites[site] for site in sorted(sites, key=sites.__getitem__)[-MOST_SITES:]}

    def _miss(self, missed: Missed, t: float, serial: int) -> None:
        last = self._last_seen.get(missed.object)
        if last is None or t < last.t or serial == last.serial or is_gripper(last.site):
            return
        self._searches.add_missed(self._last_seen.edit(missed.object), missed, t, serial)
        if self._learning and missed.site == last.site and missed.recall >= _THOROUGH and _has_rested(last, t):
            vain = self._searches.in_vain(last, last.site, t)
            if sum(recall >= _THOROUGH for _, recall in vain) <= 3:  # a thing that is never seen again still teaches
                self._survival.learn(missed.object, last, vain, t, stayed=None)

    def _learn_from(self, seen: Seen, t: float, prediction: Prediction | None) -> bool:
        """Learns from the interval that a sighting ends, unless it is no habit or says nothing new."""
        last, name = self._last_seen.get(seen.object), seen.object
        if last is None or not self._learning or seen.how == "handled" or any(map(is_gripper, (seen.site, last.site))):
            return False
        stayed = seen.site == last.site and not seen.shifted
        if not (t - last.counted_t >= SPACING_S if stayed else _has_rested(last, t)):
            return False
        if seen.how == "seen" and seen.trust >= 0.5:
            vain = self._searches.in_vain(last, last.site, t)
            if stayed and not vain and self._can_wait(name, last, t):
                self._last_seen.edit(name).put_off.append(t)
                return False
            if vain and vain[0][1] >= _THOROUGH:
                self._judge_search(name, last, vain[0][0], stayed)
            self._score_experts(seen, last, t, prediction)
            self._survival.learn(name, last, vain, t, stayed)
        self._write_log(seen, last, t)
        if seen.site != last.site:
            self._companions.note_move(name, t)
            self._experts.note_move(name, t)
        else:
            self._destinations.add(seen.label, seen.site, self._clock.local_s(t), _CONFIRMATION)
        last = self._last_seen.edit(name)
        last.learned_until, last.put_off, last.disturbed_t = t, [], last.disturbed_t if stayed else t
        last.borrows = max(last.borrows - 1, 0)
        return True

    def _can_wait(self, name: str, last: LastSeen, t: float) -> bool:
        """Confirmations that say little are learned from together: those in a crowd, and those of a settled thing."""
        settled = t - last.learned_until < (t - last.disturbed_t) / 3
        return len(last.put_off) < _MOST_PUT_OFF and (
            not (last.teaches or last.has_routine) or (settled and self._is_foregone(name, last, last.counted_t, t))
        )

    def _judge_search(self, name: str, last: LastSeen, searched_t: float, stayed: bool) -> None:
        """Counts how often the sources overlook things."""
        if self.forecast(name, math.nextafter(searched_t, -math.inf)).sites[last.site] >= _BOUND_TO_BE_THERE:
            home = self._home.edit("")
            home.overlooked = home.overlooked + 1 if stayed else 0.9 * home.overlooked

    def _score_experts(self, seen: Seen, last: LastSeen, t: float, prediction: Prediction | None) -> None:
        name, routine = seen.object, self._routine(seen.object, last)
        if routine and not prediction:
            prediction = self._chances(name, self._case(name, last, t, t), np.array([t]))[2]
        if not routine or not prediction or prediction.weights.shape[1] == 1:
            return
        chances, weights = prediction.chances_of(seen.site), prediction.weights[-1]
        self._experts.score(
            name, routine.rows, chances[:STILL], float(weights[STILL] * chances[STILL] / (weights @ chances))
        )

    def _write_log(self, seen: Seen, last: LastSeen, t: float) -> None:
        log = self._logs.edit(seen.object)
        if earlier := last.put_off or ([last.t] if not log.sites and last.how == "seen" else []):
            log.add_sighting([self._clock.local_s(when) for when in earlier], last.site, last.doubt)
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
        for name, log in sorted(due, key=lambda pair: -pair[1].unfitted)[:_FITS_PER_LOOK]:
            self._routines.set(name, fit_routine(log, routines.get(name) or Routine(), partial(self._partners, name)))
            log.unfitted = 0
            self._last_seen.edit(name).has_routine = True
            lender = self._lenders.edit(kind_of(self._last(name).label))
            if (self._routines.get(lender.name) or Routine()).rows < len(log.local_s):
                lender.name = name

    def _partners(self, name: str) -> dict[str, ObservationLog]:
        return {other: log for other in self._companions.candidates(name) if (log := self._logs.get(other))}


def _has_rested(last: LastSeen, t: float) -> bool:
    """Moves in quick succession are one bout of handling, and one piece of evidence."""
    return t - last.disturbed_t >= SPACING_S
