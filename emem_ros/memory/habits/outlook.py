"""Carries every expert's belief from an object's last sighting, through what has been seen since, to a time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.habits.clock import HomeClock
from emem_ros.memory.habits.routine import EXPERTS, Routine
from emem_ros.memory.habits.searches import Search
from emem_ros.memory.habits.track import Track

_SEARCHES_PER_SITE = 4  # earlier ones are taken as one
_LEAST_LIKELIHOOD = 1e-6
_NEW_SITE = 0.2  # the share of elsewhere that any one new site is taken to have
_BACK_WHERE_IT_WAS = 0.7  # if the last sighting was false


@dataclass(frozen=True)
class Case:
    """All that bears on where one object is."""

    track: Track
    destinations: Mapping[str, float]
    rates: Floats  # the plain expert is a mixture of these pick-up rates,
    rate_weights: Floats  # with these weights
    routine: Routine | None
    vain: Mapping[str, list[Search]]  # by site
    hints: list[tuple[float, str, str]]  # when, which companion, and where it was seen


@dataclass(frozen=True)
class Outlook:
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


def sites_of(track: Track, destinations: Mapping[str, float], routine: Routine | None) -> list[str]:
    came_from = [track.came_from] if track.came_from else []
    return list(dict.fromkeys([*(routine.sites if routine else ()), *destinations, *came_from]))


def look_ahead(case: Case, t: float, clock: HomeClock, suspicion: float = 0.0) -> Outlook:
    """`suspicion` is the least chance of having gone that the first vain search of its own site starts from."""
    track, routine, plain = case.track, case.routine, len(case.rates)
    sites = sites_of(track, case.destinations, routine)
    own, known = 1 + sites.index(track.site), 1 + len(routine.sites) if routine else 0
    goes_to = np.array([1 - sum(case.destinations.values()), *(case.destinations.get(site, 0.0) for site in sites)])
    away = np.where(np.arange(len(goes_to)) == own, 0.0, goes_to)
    away /= away.sum()
    beliefs = _at_sighting(track, sites, away)[None].repeat(plain + (EXPERTS if routine else 0), axis=0)
    evidence, then = np.ones(len(beliefs)), track.t
    for when, searched, hinted in _steps(case, sites, t):
        stays = np.exp(-case.rates * (when - then))[:, None]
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
                excess = np.maximum(beliefs[:, own] - 1 + suspicion * (1 - searched[own]) ** 2, 0)
                beliefs += np.outer(excess, away)
                beliefs[:, own] -= excess
            beliefs *= searched
            chances = beliefs.sum(axis=1)
            beliefs /= chances[:, None]
            evidence *= chances
        then = when
    rate_weights = case.rate_weights * evidence[:plain]
    plain_belief = rate_weights @ beliefs[:plain] / rate_weights.sum()
    return Outlook(sites, np.vstack([plain_belief, beliefs[plain:]]), np.append(rate_weights.sum(), evidence[plain:]))


def _at_sighting(track: Track, sites: list[str], away: Floats) -> Floats:
    back = _BACK_WHERE_IT_WAS if track.came_from else 0.0
    belief = track.doubt * (1 - back) * away
    belief[1 + sites.index(track.came_from or track.site)] += track.doubt * back
    belief[1 + sites.index(track.site)] += 1 - track.doubt
    return belief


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
