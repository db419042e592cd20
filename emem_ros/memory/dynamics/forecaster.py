"""Forecasts where an object is now from what has been learned. No question changes a later answer."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics import explanation
from emem_ros.memory.dynamics.activity import LAGS_S, Activity
from emem_ros.memory.dynamics.arrays import normalised, total
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.destinations import DestinationPrior
from emem_ros.memory.dynamics.expert_weights import ExpertWeights
from emem_ros.memory.dynamics.filtering import ANALOGUES, STILL, Case, Prediction, drifted, predict, sites_of
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.look import Forecast, Recalled, Seen
from emem_ros.memory.dynamics.past import VISIT_S, PastForecasts
from emem_ros.memory.dynamics.periods import Survival, fixed_survival, snapped
from emem_ros.memory.dynamics.records import RecordCache
from emem_ros.memory.dynamics.routine import EXPERTS, Routine
from emem_ros.memory.dynamics.searches import Searches
from emem_ros.memory.dynamics.survival import SurvivalModel
from emem_ros.model.records import is_gripper
from emem_ros.model.validity import Validity

_SUSPICION, _LEAST_SUSPICION = 0.25, 0.002
BORROWS = 24
_SHARPNESS = 1.2  # a mixture of smoothed models is too timid, so it is raised to this power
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


@dataclass
class Lender:
    name: str = ""  # the object of a kind whose routine rests on the most looks


def kind_of(label: str) -> str:
    """A `coffee mug` is a `mug`."""
    return label.rpartition(" ")[2]


class Forecaster:
    """With `learning` off, every object keeps its configured period and has no routine."""

    def __init__(self, validity: Validity, time_zone: str, learning: bool, cache: RecordCache) -> None:
        self._validity, self._clock, self._learning = validity, HomeClock(time_zone), learning
        self._home = cache.records("home", _Home, 1)
        self._last_seen = cache.records("track", LastSeen, 16384)
        self._routines = cache.records("routine", Routine, 256)
        self._lenders = cache.records("kind", Lender, 256)
        self._past, self._activity = PastForecasts(cache), Activity(cache)
        self._searches, self._destinations = Searches(cache), DestinationPrior(cache)
        self._survival, self._experts = SurvivalModel(cache, validity), ExpertWeights(cache)

    def forecast(self, object: str, t: float) -> Forecast:
        return self._forecast(object, self._last(object), t)

    def forecast_then(self, object: str, t: float, recalled: Recalled | None = None) -> Forecast | None:
        """What `forecast` said at a past time, or None if that is not kept.

        With `recalled` there is always an answer. Where nothing is kept, or the history knows more than was known then,
        it is today's model that goes on from that sighting.
        """
        last = self._last(object)
        if t >= (last.t if last.visit_t is None else last.visit_t):
            kept: tuple[str, float, Forecast] | None = last.site, last.t, self.forecast(object, t)
        else:
            kept = self._past.at(object, t)
        if recalled is None:
            return kept[2] if kept else None
        if kept and kept[0] == recalled.site and recalled.t < kept[1] + VISIT_S:
            missed_late = recalled.missed and t < last.t and kept[2].sites[recalled.site] >= 0.5
            if not missed_late:
                return kept[2]
        then = replace(last, watched_t=None, missed={}, if_false={}, stays=dict(last.stays))
        then.sight(Seen(object, last.label, recalled.site, recalled.how), recalled.t, sys.maxsize, 1.0)
        then.missed, then.missed_until = {then.site: [list(m) for m in recalled.missed]}, {then.site: sys.maxsize}
        return self._forecast(object, then, t)

    def explain(self, object: str, t: float, spell: Callable[[str], str] = str) -> list[str]:
        """Why the forecast is what it is, in sentences. `spell` gives a site's name."""
        last = self._last(object)
        if is_gripper(last.site):
            return ["The robot holds it, so it stays there until the next news."]
        t = max(t, last.t)
        case, period = self._case(object, last, t, t), self._validity.period(last.label, last.site)
        looks = self._survival.evidence(object, last.label)
        sentences = [explanation.of_period(period, case.survival.period_s, *looks, last.label)]
        sentences += explanation.of_evidence(case, t, spell)
        if case.routine is None:
            return [*sentences, explanation.of_destinations(case, spell)]
        weights = self._weights(object, case, np.array([t]))[0]
        return [*sentences, *explanation.of_routine(case.routine, weights, self._clock.local_s(t), spell)]

    def validities(self) -> list[ValidityRow]:
        """Every class that has been seen."""
        rows = []
        for label in self._survival.labels():
            period, evidence = self._validity.period(label), self._survival.evidence("", label)[1]
            learned_s = snapped(self._survival.class_period_s(label), period.seconds)
            rows.append(ValidityRow(label, period.seconds, learned_s, period.pinned, evidence))
        return rows

    def _last(self, name: str) -> LastSeen:
        last = self._last_seen.get(name)
        if last is None:
            raise KeyError(name)
        return last

    def _survival_of(self, name: str, last: LastSeen) -> Survival:
        period = self._validity.period(last.label, last.site)
        learned = self._learning and not period.pinned and not is_gripper(last.site)
        return self._survival.of(name, last) if learned else fixed_survival(period.seconds)

    def _case(self, name: str, last: LastSeen, first_t: float, t: float) -> Case:
        """For forecasts from one time to another."""
        survival, routine = self._survival_of(name, last), self._routine(name, last)
        destinations, analogues = self._destinations.destinations(last, self._clock.local_s(t)), None
        if routine and last.watched_t is not None and t - last.t >= VISIT_S and first_t - last.t < LAGS_S[-1]:
            seen = self._clock.local_s(last.t)
            since = min(self._clock.local_s(last.watched_t), seen)  # clocks go back in autumn
            analogues = self._activity.analogues(name, last.site, since, seen, routine.sites)
        vain = {site: self._searches.in_vain(last, site, t) for site in sites_of(last, destinations, routine)}
        hints = [
            (other.t, companion, other.site)
            for companion, by_site in (routine.hints if routine else {}).items()
            if (other := self._last_seen.get(companion)) and other.how != "handled"
            if last.t < other.t <= t and other.site in by_site
        ]
        return Case(last, destinations, survival, routine, vain, hints, analogues)

    def _routine(self, name: str, last: LastSeen) -> Routine | None:
        """A new object borrows the routine of the best known one of its kind, while it keeps to that one's sites."""
        if not self._learning or is_gripper(last.site) or self._validity.period(last.label, last.site).pinned:
            return None
        own = self._routines.get(name) if last.has_routine else None
        lender = self._lenders.get(kind_of(last.label)) if last.borrows else None
        lent = self._routines.get(lender.name) if lender and lender.name != name else None
        if lent and lent.rows > 2 * BORROWS and {last.site, *last.stays} <= set(lent.sites):
            return replace(lent, rows=0, hints={})
        return own if own and last.site in own.sites else None

    def _forecast(self, name: str, last: LastSeen, t: float) -> Forecast:
        t = max(t, last.t)
        case = self._case(name, last, t, t)
        sites, chances, _ = self._chances(name, case, np.array([t]))
        at_sites = dict(zip(sites, chances[0].tolist(), strict=True))
        return Forecast(at_sites, max(1 - sum(at_sites.values()), 0.0), case.survival.period_s)

    def _chances(self, name: str, case: Case, times: Floats) -> tuple[list[str], Floats, Prediction | None]:
        """The sites; (time, site); and what the experts said, unless the plain one was enough."""
        prediction = None
        if is_gripper(case.last.site):
            return [case.last.site], np.ones((len(times), 1)), None
        if case.routine or any(case.vain.values()):
            prediction = predict(case, times, self._clock, self._weights(name, case, times), self._suspicion())
            sites, chances = prediction.sites, prediction.mixed()[:, 1:]
        else:
            sites, chances = drifted(case, times)
        if case.routine:
            chances = total(chances) * normalised(np.maximum(chances, 1e-30) ** _SHARPNESS)
        chances *= 1 - _NEVER_ZERO
        chances[:, sites.index(case.last.site)] += _NEVER_ZERO
        return sites, chances, prediction

    def _weights(self, name: str, case: Case, times: Floats) -> Floats:
        """(time, expert)"""
        if case.routine is None:
            return np.ones((len(times), 1))
        rows, seen_t = case.routine.rows, case.last.t
        weights = np.zeros((len(times), 3 + EXPERTS))
        by_record = self._experts.weights(name, rows, case.survival.period_s)
        weights[:, STILL] = (1 - by_record[0]) * self._experts.inactive(
            name, rows, seen_t, times
        )  # the routine's share
        if case.analogues:
            weights[:, ANALOGUES] = np.interp(times - seen_t, LAGS_S, case.analogues.share) * (1 - weights[:, STILL])
        rest = 1 - weights[:, STILL] - weights[:, ANALOGUES]
        weights[:, :STILL] = rest[:, None] * by_record
        return weights

    def _suspicion(self) -> float:
        """The chance that a sighting was wrong or was followed by an early move, whatever the object's period.

        Until the sources have been caught overlooking things, it lets an inspection outweigh even a fresh sighting.
        What is always left of it lets proof by depth do so.
        """
        overlooked = (self._home.get("") or _Home()).overlooked
        return max(_SUSPICION / (1 + overlooked**2), _LEAST_SUSPICION)
