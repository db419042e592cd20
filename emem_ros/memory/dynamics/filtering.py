"""Carries every expert's belief from an object's last sighting, through what has been seen since, to a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.activity import LAGS_S, Analogues
from emem_ros.memory.dynamics.arrays import between, normalised, total
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.periods import Survival
from emem_ros.memory.dynamics.routine import EXPERTS, Routine, carried
from emem_ros.memory.dynamics.searches import Search

_SEARCHES_PER_SITE = 4  # for a single time, earlier ones are taken as one
_LEAST_LIKELIHOOD = 1e-6
STILL, ANALOGUES = -2, -1  # the experts that come with a routine, and are not weighted by their record
_NEW_SITE = 0.2  # the share of elsewhere that any one new site is taken to have


@dataclass(frozen=True)
class Case:
    """All that bears on where one object is."""

    last: LastSeen
    destinations: Mapping[str, float]
    survival: Survival  # with the destinations, this is the plain expert
    routine: Routine | None
    vain: Mapping[str, list[Search]]  # by site
    hints: list[tuple[float, str, str]]  # when, which companion, and where it was seen
    analogues: Analogues | None


@dataclass(frozen=True)
class Prediction:
    sites: list[str]  # state 0 is elsewhere, and these follow
    beliefs: Floats  # (time, expert, state): the plain expert, the routine's, `STILL` and `ANALOGUES`
    evidence: Floats  # (time, expert): the chance that each expert gave to the vain searches
    weights: Floats  # (time, expert), before them

    def chances_of(self, site: str) -> Floats:
        """The chance that each expert gives to the vain searches and then, at the last time, a sighting at a site."""
        chances = _NEW_SITE * self.beliefs[-1, :, 0]
        if site in self.sites:
            chances = np.maximum(self.beliefs[-1, :, 1 + self.sites.index(site)], 0.1 * chances)
        return (chances + 1e-12) * self.evidence[-1]

    def mixed(self) -> Floats:
        """(time, state)"""
        return normalised(((self.weights * self.evidence)[:, None] @ self.beliefs)[:, 0])


def sites_of(last: LastSeen, destinations: Mapping[str, float], routine: Routine | None) -> list[str]:
    return list(dict.fromkeys([*(routine.sites if routine else ()), *destinations, *last.if_false]))


def drifted(case: Case, times: Floats) -> tuple[list[str], Floats]:
    """What `predict` comes to with no routine and no vain search, which is most objects, at far less cost."""
    sites, at_sighting = sites_of(case.last, case.destinations, None), _at_sighting(case)
    untouched = np.minimum(np.exp((case.last.t - times)[:, None] * case.survival.rates).dot(case.survival.weights), 1)
    ends = np.array([[chances.get(site, 0.0) for site in sites] for chances in (at_sighting, case.destinations)])
    return sites, ends[1] + untouched[:, None] * (ends[0] - ends[1])


def predict(case: Case, times: Floats, clock: HomeClock, weights: Floats, suspicion: float) -> Prediction:
    """At times in order. `suspicion` is the least chance of having gone that a vain search of its site starts from."""
    last, routine, plain = case.last, case.routine, len(case.survival.rates)
    sites = sites_of(last, case.destinations, routine)
    own, known = 1 + sites.index(last.site), 1 + len(routine.sites) if routine else 0
    goes_to = _as_states(case.destinations, sites)
    beliefs = _as_states(_at_sighting(case), sites)[None].repeat(plain + (EXPERTS + 2 if routine else 0), axis=0)
    evidence, then, done = np.ones(len(beliefs)), last.t, 0
    at, evidence_at = np.zeros((len(times), *beliefs.shape)), np.empty((len(times), len(beliefs)))
    for when, searched, hinted in _steps(case, sites, times):
        until = int(times.searchsorted(when))
        ahead = np.append(times[done:until], when)
        later = np.zeros((len(ahead), *beliefs.shape))
        stays = np.exp((then - ahead)[:, None] * case.survival.rates)[..., None]
        later[:, :plain] = goes_to + stays * (beliefs[:plain] - goes_to)
        if routine:
            inside = beliefs[plain:STILL, :known]
            inside[:, 0] += beliefs[plain:STILL, known:].sum(axis=1)
            local_s = ahead + (clock.local_s(when) - when)
            later[:, plain:STILL, :known] = routine.advance(inside, clock.local_s(then), local_s, ahead - then)
            later[:, STILL:] = beliefs[STILL:]
        if case.analogues:
            table = between(case.analogues.table, (np.append(then, ahead) - last.t) / LAGS_S[1])
            later[:, ANALOGUES, :known] = carried(beliefs[ANALOGUES, :known], table[0], table[1:])
        at[done:until], evidence_at[done:until], beliefs = later[:-1], evidence, later[-1]
        if hinted is not None:
            beliefs = normalised(beliefs * hinted)
        if searched is not None:
            if suspicion and searched[own] < 1:
                _doubt(beliefs, own, suspicion * (1 - searched[own]) ** 2, goes_to)
            beliefs *= searched
            chances = beliefs.sum(axis=1)
            beliefs /= chances[:, None]
            evidence *= chances
        then, done = when, until
    at[done:], evidence_at[done:] = beliefs, evidence
    by_rate = case.survival.weights * evidence_at[:, :plain]
    at[:, plain - 1 : plain] = normalised(by_rate)[:, None] @ at[:, :plain]  # the rates come to one expert
    evidence_at[:, plain - 1 : plain] = total(by_rate)
    return Prediction(sites, at[:, plain - 1 :], evidence_at[:, plain - 1 :], weights)


def _doubt(beliefs: Floats, own: int, least_gone: float, goes_to: Floats) -> None:
    """Raises each expert's chance that the object has gone from its own site, keeping the odds among the others."""
    excess = np.maximum(beliefs[:, own] - 1 + least_gone, 0)
    away = beliefs + 1e-9 * goes_to
    away[:, own] = 0
    beliefs += away * (excess / away.sum(axis=1))[:, None]
    beliefs[:, own] -= excess


def _at_sighting(case: Case) -> dict[str, float]:
    """What is short of 1 is elsewhere."""
    last = case.last
    if not last.doubt:
        return {last.site: 1.0}
    leaves = 1 - case.destinations[last.site]
    otherwise = last.if_false or {site: share / leaves for site, share in case.destinations.items()} | {last.site: 0}
    chances = {site: last.doubt * share for site, share in otherwise.items()}
    return chances | {last.site: 1 - last.doubt + chances.get(last.site, 0.0)}


def _as_states(chances: Mapping[str, float], sites: list[str]) -> Floats:
    return np.array([max(1 - sum(chances.values()), 0.0), *(chances.get(site, 0.0) for site in sites)])


def _steps(case: Case, sites: list[str], times: Floats) -> list[tuple[float, Floats | None, Floats | None]]:
    """In time order, up to the last time: when, the likelihood of that time's searches, and its companions' factors."""
    searched: dict[float, Floats] = {}
    hinted: dict[float, Floats] = {}
    for state, site in enumerate(sites, 1):
        searches = case.vain.get(site, [])
        apart = searches if len(times) > 1 else searches[-_SEARCHES_PER_SITE:]
        for when, recall in searches:
            row = searched.setdefault(max(when, apart[0][0]), np.ones(1 + len(sites)))
            row[state] = max(row[state] * (1 - recall), _LEAST_LIKELIHOOD)
    for when, companion, site in case.hints:
        factors = case.routine.hints[companion][site] if case.routine else [1.0]
        row = hinted.setdefault(when, np.ones(1 + len(sites)))
        row *= factors + factors[:1] * (len(row) - len(factors))
    return [(when, searched.get(when), hinted.get(when)) for when in sorted({*searched, *hinted, float(times[-1])})]
