"""Estimates with their 95% confidence intervals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

_Z = 1.96
_RESAMPLES = 2000


class Estimate(TypedDict):
    value: float
    low: float
    high: float
    n: int


def share(outcomes: Iterable[bool]) -> Estimate:
    """With Wilson's interval."""
    hits = list(outcomes)
    n, value = len(hits), sum(hits) / len(hits)
    middle, half = value + _Z**2 / (2 * n), _Z * math.sqrt(value * (1 - value) / n + _Z**2 / (4 * n * n))
    low, high = ((middle + sign * half) / (1 + _Z**2 / n) for sign in (-1, 1))
    return _estimate(value, max(0.0, low), min(1.0, high), n)


def mean(values: Iterable[float]) -> Estimate:
    return pooled_mean([[value] for value in values])


def pooled_mean(groups: Sequence[Sequence[float]]) -> Estimate:
    """The values of a group, such as one home's, are not independent, so the bootstrap draws whole groups."""
    counts = [len(group) for group in groups]
    return _ratio([sum(group) for group in groups], counts, sum(counts))


def saving(ours: Sequence[float], theirs: Sequence[float]) -> Estimate:
    """By what share the first total is less than the second. The values come in pairs, one for each home."""
    return _ratio(np.subtract(theirs, ours), theirs, len(ours))


def _ratio(numerators: ArrayLike, denominators: ArrayLike, n: int) -> Estimate:
    above, below = np.asarray(numerators, dtype=float), np.asarray(denominators, dtype=float)
    draws = np.random.default_rng(0).integers(len(above), size=(_RESAMPLES, len(above)))
    low, high = np.percentile(above[draws].sum(axis=1) / np.maximum(below[draws].sum(axis=1), 1e-12), (2.5, 97.5))
    return _estimate(above.sum() / max(below.sum(), 1e-12), low, high, n)


def _estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return {"value": round(float(value), 4), "low": round(float(low), 4), "high": round(float(high), 4), "n": n}
