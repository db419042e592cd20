"""Beliefs about a validity period, as weights on a grid of powers of two, and the evidence of looks for each."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.searches import Search
from emem_ros.model.validity import STAYED_AT_PERIOD

COMES_BACK = 0.1  # the chance that a thing which was picked up is at its old site again
OCTAVES = np.arange(-2.0, 35.0)  # log2 of the period in seconds
_RATE_BY_PERIOD = -math.log((STAYED_AT_PERIOD - COMES_BACK) / (1 - COMES_BACK))
RATES = _RATE_BY_PERIOD / 2**OCTAVES  # pick-ups a second
_AGE_OCTAVES = np.arange(-4.0, 37.0, 0.125)
_GONE_BY_AGE = (1 - COMES_BACK) * -np.expm1(-np.outer(2**_AGE_OCTAVES, RATES))
_LEAST_LIKELIHOOD = 1e-4
_BRIEF_S = 600.0
_WRONG_GUESSES = 0.12  # the share of configured periods that are far off for a home


class Survival(NamedTuple):
    """How long an object stays: a mixture of pick-up rates, and the validity period that it comes to."""

    rates: Floats
    weights: Floats
    period_s: float


def _bell(centre: float | Floats, width: float, outliers: float) -> Floats:
    """Weights over the grid around a centre, in octaves, with a share of far outliers, mostly longer."""
    distance = OCTAVES - np.asarray(centre)[..., None]
    near, far = np.exp(-0.5 * (distance / width) ** 2) / width, np.exp(-0.5 * ((distance - 2) / 5.5) ** 2) / 5.5
    weights: Floats = (1 - outliers) * near + outliers * far + 1e-12
    return weights / weights.sum(axis=-1, keepdims=True)


BLUR = _bell(OCTAVES, 0.7, 0.01)  # parent's period, child's period


def rate_for(period_s: float) -> float:
    return _RATE_BY_PERIOD / period_s


@lru_cache(maxsize=1024)
def fixed_survival(period_s: float) -> Survival:
    return Survival(np.array([rate_for(period_s)]), np.ones(1), period_s)


def period_of(weights: Floats) -> float:
    """The age at which the chance of having stayed falls to 0.8, for a mixture over the grid."""
    return float(2 ** np.interp(1 - STAYED_AT_PERIOD, _GONE_BY_AGE.dot(weights), _AGE_OCTAVES))


def snapped(learned_s: float, configured_s: float) -> float:
    """With no evidence the two differ only by the grid's rounding."""
    return configured_s if math.isclose(learned_s, configured_s, rel_tol=0.01) else learned_s


def plausible(weights: Floats, configured_s: float) -> Floats:
    """A thing that is always gone by the next look may hold for minutes or for seconds. Minutes are likelier."""
    kept = weights * _plausibility(configured_s)
    return kept / kept.sum()


@lru_cache(maxsize=1024)
def _plausibility(configured_s: float) -> Floats:
    octaves_below = np.maximum(math.log2(min(_BRIEF_S, max(configured_s, 1.0) / 4)) - OCTAVES, 0)
    return np.exp(-0.7 * octaves_below**2) + 1e-12


@lru_cache(maxsize=1024)
def class_prior(period_s: float) -> Floats:
    """Placed so that an object of which nothing is known has exactly this period."""
    centre = target = min(max(math.log2(period_s), 0.0), 32.0)
    for _ in range(8):
        centre += target - math.log2(period_of(plausible(_bell(centre, 0.8, _WRONG_GUESSES) @ BLUR @ BLUR, period_s)))
    return _bell(centre, 0.8, _WRONG_GUESSES)


def interval_likelihood(last: LastSeen, vain: list[Search], t: float, stayed: bool | None) -> Floats:
    """Per period, the chance of the vain searches of the object's site and of finding, at `t`, that it `stayed`."""
    there = (1 - last.doubt) * np.exp(RATES * (last.learned_until - last.t))
    total = there + (last.doubt + 1e-9)
    then = last.t
    for when, recall in [*vain, (t, 0.0)]:
        back = COMES_BACK * total
        there, then = back + (there - back) * np.exp(RATES * (then - when)), when
        if recall:
            total, there = total - recall * there, (1 - recall) * there
    chance: Floats = total if stayed is None else there if stayed else total - there
    most = chance.max()
    return np.maximum(chance / most, _LEAST_LIKELIHOOD) if most > 0 else np.ones_like(chance)
