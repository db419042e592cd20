"""The persistence filter of Rosen, Mason and Leonard (2016), with "the object is at its last place" as the feature.

The filter does not say where a thing goes, so the chance that it has gone is given to its other places by frequency.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.past import Past
from emem_ros.lab.forecast.trial import RECALL

_RATES = 2.0 ** np.arange(4, -16, -1) / HOUR
_SPREADS = (1, 4, 9)  # how many neighbouring rates a prior mixes: 1 is exponential, more is the general-purpose prior


def persistence_filter(past: Past) -> Iterator[Floats]:
    terms = np.array([_terms(past, question) for question in range(len(past.asked_t))])
    for spread in _SPREADS:
        for first in range(len(_RATES) - spread + 1):
            persists, evidence = terms[:, :, first : first + spread].sum(axis=2).T
            yield past.staying(persists / np.maximum(evidence, 1e-300), past.other_places)


def _terms(past: Past, question: int) -> Floats:
    """For each rate, the chance of the detections together with persistence until now, and of the detections alone.

    These sources raise no false alarm, so the feature lived at least until its last detection.
    """
    last = past.last_sighting[question]
    if last < 0:
        return np.zeros((2, len(_RATES)))
    place = past.seen[last].argmax()
    sightings = np.flatnonzero(past.seen[: last + 1].any(axis=1))
    elsewhere = sightings[~past.seen[sightings, place]]
    born_t = past.t[sightings[sightings > elsewhere.max(initial=-1)][0]]
    missed_t = past.t[past.before[question] & past.inspected[:, place] & (past.t > past.t[last])]
    ages_s = np.array([past.t[last], *missed_t, past.asked_t[question]]) - born_t
    survival = np.exp(-np.outer(ages_s, _RATES))
    overlooked = (1 - RECALL) ** np.arange(len(missed_t) + 1)
    persists = overlooked[-1] * survival[-1]
    return np.array([persists, persists + overlooked @ (survival[:-1] - survival[1:])])
