"""Tables of where an object is at each time of day and of the week, from coarse to fine."""

from __future__ import annotations

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.arrays import normalised
from emem_ros.memory.dynamics.clock import SLOT_S, SLOTS, closeness
from emem_ros.memory.dynamics.observation_log import ObservationLog

DAILY = ("any hour", "part of day", "hour", "half hour", "hour, lately")
WEEKLY = ("working day or weekend", "weekday")
_LONG_MEMORY_DAYS, _SHORT_MEMORY_DAYS = 45.0, 3.5  # half-lives
_LEAN = 0.7  # a coarser table counts as this many looks
_SAME_KIND_OF_DAY = np.equal.outer(np.arange(7) < 5, np.arange(7) < 5).astype(float)


def fit_tables(log: ObservationLog) -> tuple[Floats, Floats]:
    """The `DAILY` tables (table, slot, state) and the `WEEKLY` ones (table, slot of the week, state).

    Each leans on a coarser one where it has few looks. A look that found nothing is shared among the states by EM.
    """
    position = log.local_s / SLOT_S
    slots, later = np.floor(position).astype(int) % (7 * SLOTS), (position % 1)[:, None]
    age_days = (log.local_s[-1] - log.local_s)[:, None] / DAY
    states = log.likelihood.shape[1]
    cells = (np.concatenate([slots, (slots + 1) % (7 * SLOTS)])[:, None] * states + np.arange(states)).ravel()

    def count(shares: Floats, half_life_days: float) -> Floats:
        weights = shares * 0.5 ** (age_days / half_life_days)
        split = np.concatenate([weights * (1 - later), weights * later]).ravel()
        return np.bincount(cells, split, 7 * SLOTS * states).astype(float).reshape(7, SLOTS, states)

    evidence = log.evidence()
    shares = np.where(log.likelihood[:, :1] < 1, log.likelihood, 0.0).astype(float)  # at first, the sightings
    for _ in range(3 if (log.likelihood[:, 0] == 1).any() else 1):
        counts = count(shares, _LONG_MEMORY_DAYS)
        by_slot = counts.sum(axis=0)
        flat = _leaning(by_slot.sum(axis=0), np.array([0.05, *[0.1] * (states - 1)]), 1.0)
        wide = _leaning(closeness(2.0) @ by_slot, flat, _LEAN)
        hourly = _leaning(closeness(0.7) @ by_slot, wide, _LEAN)
        like_days = (_SAME_KIND_OF_DAY @ counts.reshape(7, -1)).reshape(counts.shape)
        by_kind = _leaning(closeness(0.7) @ like_days, hourly, _LEAN)
        shares = normalised(evidence * (by_kind.reshape(-1, states)[slots] + 0.003))
    sharp = _leaning(closeness(0.3) @ by_slot, hourly, _LEAN)
    lately = _leaning(closeness(1.0) @ count(shares, _SHORT_MEMORY_DAYS).sum(axis=0), hourly, 0.3)
    by_weekday = _leaning(closeness(0.9) @ counts, by_kind, _LEAN)
    daily = np.stack([np.broadcast_to(flat, wide.shape), wide, hourly, sharp, lately])
    return daily, np.stack([by_kind, by_weekday]).reshape(len(WEEKLY), 7 * SLOTS, states)


def _leaning(counts: Floats, coarser: Floats, strength: float) -> Floats:
    return normalised(counts + strength * coarser)
