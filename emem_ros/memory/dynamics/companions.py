"""What moves together: the bowl on the table says something about the spoon."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import DAY, MINUTE
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.arrays import normalised
from emem_ros.memory.dynamics.observation_log import ObservationLog
from emem_ros.memory.dynamics.records import RecordCache, rename_key

Hints = dict[str, dict[str, list[float]]]  # companion: its site: the factor on each of the object's states

_TOGETHER_S = 15 * MINUTE
_RECENT_MOVES, _PARTNERS, _TRIED, _KEPT = 16, 16, 4, 2
_RIDGE = 0.5
_LEAST_GAIN = 2.0  # nats that a companion must explain, beyond the price of its factors
_HUMILITY = 0.03  # the share of the routine's belief that is spread over all states
_MEMORY_S = 45 * DAY  # a half-life


@dataclass
class _Partners:
    moves: float = 0.0
    together: dict[str, float] = field(default_factory=dict)  # object: moves that were noticed at the same time


@dataclass
class _RecentMoves:
    noticed: dict[str, float] = field(default_factory=dict)  # object: when


class Companions:
    """Keeps, for each object, a short list of those that may move with it."""

    def __init__(self, cache: RecordCache) -> None:
        self._partners = cache.records("partners", _Partners, 1024)
        self._recent = cache.records("recent moves", _RecentMoves, 1)

    def note_move(self, name: str, t: float) -> None:
        recent, own = self._recent.edit(""), self._partners.edit(name)
        own.moves = 0.98 * own.moves + 1
        own.together = {other: 0.98 * count for other, count in own.together.items()}
        others = [(other, then) for other, then in recent.noticed.items() if other != name]
        others = [(other, then) for other, then in others if abs(t - then) <= _TOGETHER_S][-_RECENT_MOVES:]
        for other, _ in others:
            _count(own.together, other)
            _count(self._partners.edit(other).together, name)
        recent.noticed = dict([*others, (name, t)])

    def candidates(self, name: str) -> list[str]:
        together = (self._partners.get(name) or _Partners()).together
        overlap = {
            other: count**2 / max(partners.moves, 1.0)
            for other, count in together.items()
            if count > 2.5 and (partners := self._partners.get(other))
        }
        return sorted(overlap, key=overlap.__getitem__, reverse=True)[:_TRIED]

    def rename(self, old: str, new: str | None) -> list[str]:
        """Returns its partners."""
        partners = [other for other in (self._partners.get(old) or _Partners()).together if self._partners.get(other)]
        for other in partners:
            rename_key(self._partners.edit(other).together, old, new)
        self._partners.rename(old, new)
        rename_key(self._recent.edit("").noticed, old, new)
        return partners


def _count(together: dict[str, float], name: str) -> None:
    if name not in together and len(together) >= _PARTNERS:
        del together[min(together, key=together.__getitem__)]
    together[name] = together.get(name, 0.0) + 1


def fit_hints(log: ObservationLog, expected: Floats, others: Mapping[str, ObservationLog]) -> Hints:
    """Picks the companions whose sites best explain what the object's own routine `expected` wrongly."""
    rows, states = log.sightings()
    truth = np.eye(expected.shape[1])[states]
    belief = (1 - _HUMILITY) * expected[rows] + _HUMILITY / expected.shape[1]
    weights = 0.5 ** ((log.local_s[-1] - log.local_s[rows, None]) / _MEMORY_S)
    seen_at = {name: _seen_at(other, log.local_s[rows]) for name, other in others.items()}
    hints: Hints = {}
    while seen_at and len(hints) < _KEPT:
        fits = {name: _regress(sites, truth, belief, weights) for name, sites in seen_at.items()}
        best = max(fits, key=lambda name: fits[name][0])
        gain, factors, belief = fits[best]
        if gain < _LEAST_GAIN:
            break
        hints[best] = dict(zip(others[best].sites, factors.tolist(), strict=True))
        seen_at = {name: sites for name, sites in seen_at.items() if name != best and fits[name][0] >= _LEAST_GAIN}
    return hints


def _seen_at(other: ObservationLog, local_s: Floats) -> Floats:
    """(time, site): 1 where the other object was seen at about that time."""
    rows, states = other.sightings()
    if not len(rows):
        return np.zeros((len(local_s), len(other.sites)))
    times = other.local_s[rows]
    nearest = np.searchsorted((times[1:] + times[:-1]) / 2, local_s)
    close = np.abs(times[nearest] - local_s) <= _TOGETHER_S
    return np.eye(len(other.sites) + 1)[states[nearest] * close][:, 1:]


def _regress(sites: Floats, truth: Floats, belief: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
    """Ridge logistic regression on top of `belief`: the log Bayes factor, the factors, and the improved belief."""
    logits, improved, weighted = np.zeros((sites.shape[1], truth.shape[1])), belief, (sites * weights).T
    for _ in range(8):
        curvature = weighted @ (improved * (1 - improved)) + _RIDGE
        logits += np.clip(0.6 * (weighted @ (truth - improved) - _RIDGE * logits) / curvature, -1, 1)
        improved = normalised(belief * np.exp(sites @ logits))
    fit = (weights * truth * np.log(improved / belief)).sum()
    price = 0.5 * _RIDGE * (logits**2).sum() + 0.35 * np.log(curvature / _RIDGE).sum()
    return float(fit - price), np.exp(logits), improved
