"""Carries every expert's belief from an object's last sighting, through what has been seen since, to a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.periods import Survival
from emem_ros.memory.dynamics.routine import EXPERTS, Routine
from emem_ros.memory.dynamics.searches import Search

_SEARCHES_PER_SITE = 4  # earlier ones are taken as one
_LEAST_LIKELIHOOD = 1e-6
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


@dataclass(frozen=True)
class Prediction:
    sites: list[str]  # state 0 is elsewhere, and these follow
    beliefs: Floats  # (expert, state): the plain expert, and then the routine's
    evidence: Floats  # the chance that each expert gave to the vain searches

    def chances_of(self, site: str) -> Floats:
        """The chance that each expert gives to the vain searches and then a sighting at a site."""
        chances = _NEW_SITE * self.beliefs[:, 0]
        if site in self.sites:
            chances = np.maximum(self.beliefs[:, 1 + self.sites.index(site)], 0.1 * chances)
        return (chances + 1e-12) * self.evidence

    def mixed(self, weights: Floats) -> Floats:
        belief = (weights * self.evidence) @ self.beliefs
        return belief / belief.sum()


def sites_of(last: LastSeen, destinations: Mapping[str, float], routine: Routine | None) -> list[str]:
    return list(dict.fromkeys([*(routine.sites if routine else ()), *destinations, *last.if_false]))


def drifted(case: Case, t: float) -> dict[str, float]:
    """What `predict` comes to with no routine and no vain search, which is most objects, at far less cost."""
    untouched = min(float(case.survival.weights.dot(np.exp(case.survival.rates * (case.last.t - t)))), 1.0)
    chances = {site: (1 - untouched) * share for site, share in case.destinations.items()}
    for site, share in _at_sighting(case).items():
        chances[site] = chances.get(site, 0.0) + untouched * share
    return chances


def predict(case: Case, t: float, clock: HomeClock, suspicion: float = 0.0) -> Prediction:
    """`suspicion` is the least chance of having gone that the first vain search of its own site starts from."""
    last, routine, plain = case.last, case.routine, len(case.survival.rates)
    sites = sites_of(last, case.destinations, routine)
    own, known = 1 + sites.index(last.site), 1 + len(routine.sites) if routine else 0
    goes_to = _as_states(case.destinations, sites)
    beliefs = _as_states(_at_sighting(case), sites)[None].repeat(plain + (EXPERTS if routine else 0), axis=0)
    evidence, then = np.ones(len(beliefs)), last.t
    for when, searched, hinted in _steps(case, sites, t):
        stays = np.exp(-case.survival.rates * (when - then))[:, None]
        beliefs[:plain] = goes_to + stays * (beliefs[:plain] - goes_to)
        if routine:
            inside = beliefs[plain:, :known]
            inside[:, 0] += beliefs[plain:, known:].sum(axis=1)
            beliefs[plain:, known:] = 0
            inside[:] = routine.advance(inside, clock.local_s(then), clock.local_s(when), when - then)
        if hinted is not None:
            beliefs *= hinted
            beliefs /= beliefs.sum(axis=1, keepdims=True)
        if searched is not None:
            if suspicion and searched[own] < 1:
                _doubt(beliefs, own, suspicion * (1 - searched[own]) ** 2, goes_to)
            beliefs *= searched
            chances = beliefs.sum(axis=1)
            beliefs /= chances[:, None]
            evidence *= chances
        then = when
    rate_weights = case.survival.weights * evidence[:plain]
    plain_belief = rate_weights @ beliefs[:plain] / rate_weights.sum()
    return Prediction(
        sites, np.vstack([plain_belief, beliefs[plain:]]), np.append(rate_weights.sum(), evidence[plain:])
    )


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


def _steps(case: Case, sites: list[str], t: float) -> list[tuple[float, Floats | None, Floats | None]]:
    """In time order, up to `t`: when, the likelihood of that time's searches, and its companions' factors."""
    searched: dict[float, Floats] = {}
    hinted: dict[float, Floats] = {}
    for state, site in enumerate(sites, 1):
        searches = case.vain.get(site, [])
        times = [when for when, _ in searches[-_SEARCHES_PER_SITE:]]
        for when, recall in searches:
            row = searched.setdefault(max(when, times[0]), np.ones(1 + len(sites)))
            row[state] = max(row[state] * (1 - recall), _LEAST_LIKELIHOOD)
    for when, companion, site in case.hints:
        factors = case.routine.hints[companion][site] if case.routine else [1.0]
        row = hinted.setdefault(when, np.ones(1 + len(sites)))
        row *= factors + factors[:1] * (len(row) - len(factors))
    return [(when, searched.get(when), hinted.get(when)) for when in sorted({*searched, *hinted, t})]
