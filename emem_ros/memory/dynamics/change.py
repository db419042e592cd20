"""Notices that a household has changed its habits with an object."""

from __future__ import annotations

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.observation_log import ObservationLog

_PARTS = 8  # of a day
_AGES_DAYS = np.array([2.5, 3.5, 5, 7, 10, 14, 20, 28])  # when a change is looked for; a weekend is too short
_LEAST_NATS = 7.0


def changed_at(log: ObservationLog) -> float | None:
    """The local time since which the sightings are best explained apart from the earlier ones, if there is one."""
    rows, states = log.sightings()
    if not len(rows):
        return None
    times, count = log.local_s[rows], log.likelihood.shape[1]
    cells = (times % DAY / DAY * _PARTS).astype(int) % _PARTS * count + states
    splits = times[-1] - _AGES_DAYS * DAY
    whole = np.bincount(cells, minlength=_PARTS * count).reshape(_PARTS, count)
    since = np.array([np.bincount(cells[times > split], minlength=whole.size) for split in splits])
    since = since.reshape(-1, _PARTS, count)
    prior = (whole.sum(axis=0) + 0.5) / (len(rows) + 0.5 * count)
    nats = _log_evidence(since, prior) + _log_evidence(whole - since, prior) - _log_evidence(whole, prior)
    return float(splits[nats.argmax()]) if nats.max() > _LEAST_NATS else None


def _log_evidence(counts: np.ndarray, prior: Floats) -> Floats:
    """Of counts (..., part of the day, state), each part drawing from shares of its own with a Dirichlet prior."""
    draws = np.arange(counts.sum(axis=-1).max())[:, None]
    rising = np.vstack([np.zeros(len(prior) + 1), np.log(draws + np.append(prior, 1.0)).cumsum(axis=0)])
    by_part = rising[counts, np.arange(len(prior))].sum(axis=-1) - rising[counts.sum(axis=-1), -1]
    return by_part.sum(axis=-1)
