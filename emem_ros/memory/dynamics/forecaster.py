"""Forecasts where an object is now from what has been learned. No question changes a later answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emem_ros.common.durations import MONTH
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics import explanation
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.destinations import DestinationPrior
from emem_ros.memory.dynamics.expert_weights import ExpertWeights, sharpened
from emem_ros.memory.dynamics.filtering import Case, drifted, predict, sites_of
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.look import Forecast
from emem_ros.memory.dynamics.periods import fixed_survival, snapped
from emem_ros.memory.dynamics.records import RecordCache
from emem_ros.memory.dynamics.routine import Routine
from emem_ros.memory.dynamics.searches import Searches
from emem_ros.memory.dynamics.survival import SurvivalModel
from emem_ros.model.records import GRIPPER
from emem_ros.model.validity import Validity

_SUSPICION = 0.25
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


class Forecaster:
    """With `learning` off, every object keeps its configured period and has no routine."""

    def __init__(self, validity: Validity, time_zone: str, learning: bool, cache: RecordCache) -> None:
        self._validity, self._clock, self._learning = validity, HomeClock(time_zone), learning
        self._home = cache.records("home", _Home, 1)
        self._last_seen = cache.records("track", LastSeen, 16384)
        self._routines = cache.records("routine", Routine, 256)
        self._searches, self._destinations = Searches(cache), DestinationPrior(cache)
        self._survival, self._experts = SurvivalModel(cache, validity), ExpertWeights(cache)

    def forecast(self, object: str, t: float) -> Forecast:
        last = self._last(object)
        if last.site == GRIPPER:
            return Forecast({GRIPPER: 1.0}, 0.0, self._validity.period_s(last.label))
        t = max(t, last.t)
        case = self._case(object, last, t)
        sites = self._chances(object, case, t) if case.routine or any(case.vain.values()) else drifted(case, t)
        sites = {site: (1 - _NEVER_ZERO) * chance for site, chance in sites.items()}
        sites[last.site] += _NEVER_ZERO
        return Forecast(sites, max(1 - sum(sites.values()), 0.0), case.survival.period_s)

    def explain(self, object: str, t: float, spell: Callable[[str], str] = str) -> list[str]:
        """Why the forecast is what it is, in sentences. `spell` gives a site's name."""
        last = self._last(object)
        if last.site == GRIPPER:
            return ["The robot holds it, so it stays there until the next news."]
        t = max(t, last.t)
        case, period = self._case(object, last, t), self._validity.period(last.label, last.site)
        looks = self._survival.evidence(object, last.label)
        sentences = [explanation.of_period(period, case.survival.period_s, *looks, last.label)]
        sentences += explanation.of_evidence(case, t, spell)
        if case.routine is None:
            return [*sentences, explanation.of_destinations(case, spell)]
        weights, inactive = self._weights(object, case, t), self._experts.inactive(object, t)
        return [*sentences, *explanation.of_routine(case.routine, weights, inactive, self._clock.local_s(t), spell)]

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

    def _case(self, name: str, last: LastSeen, t: float) -> Case:
        period = self._validity.period(last.label, last.site)
        survival = (
            self._survival.of(name, last) if self._learning and not period.pinned else fixed_survival(period.seconds)
        )
        routine, destinations = self._routine(name, last), self._destinations.destinations(last, self._clock.local_s(t))
        vain = {site: self._searches.in_vain(last, site, t) for site in sites_of(last, destinations, routine)}
        hints = [
            (other.t, companion, other.site)
            for companion, by_site in (routine.hints if routine else {}).items()
            if (other := self._last_seen.get(companion)) and other.how != "handled"
            if last.t < other.t <= t and other.site in by_site
        ]
        return Case(last, destinations, survival, routine, vain, hints)

    def _routine(self, name: str, last: LastSeen) -> Routine | None:
        routine = self._routines.get(name) if self._learning and last.has_routine else None
        usable = routine and last.site in routine.sites and not self._validity.period(last.label, last.site).pinned
        return routine if usable else None

    def _chances(self, name: str, case: Case, t: float) -> dict[str, float]:
        prediction = predict(case, t, self._clock, self._suspicion(case.survival.period_s))
        at_sites = prediction.mixed(self._weights(name, case, t))[1:]
        if case.routine:
            at_sites = at_sites.sum() * sharpened(at_sites, self._experts.sharpness(name, case.routine.rows))
        return dict(zip(prediction.sites, at_sites.tolist(), strict=True))

    def _weights(self, name: str, case: Case, t: float) -> Floats:
        if case.routine is None:
            return np.ones(1)
        return self._experts.weights(name, case.routine.rows, case.survival.period_s, self._experts.inactive(name, t))

    def _suspicion(self, validity_s: float) -> float:
        """Until the sources have been caught overlooking things, a vain search outweighs even a fresh sighting."""
        overlooked = (self._home.get("") or _Home()).overlooked
        return _SUSPICION * min(1.0, MONTH / validity_s) / (1 + overlooked**2)
