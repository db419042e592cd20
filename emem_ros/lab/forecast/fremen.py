"""FreMEn (Krajník, Fentanes, Santos and Duckett, 2017), with one binary state for each place of an object.

A state's chance is its mean plus its strongest periodic components. The state's last measurement fades into that.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from emem_ros.common.durations import DAY, HOUR, WEEK
from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.past import Past, normalised

_SPECTRA = (np.arange(1, 169) / WEEK, np.arange(1, 25) / DAY)  # in Hz: the harmonics of a week, or of a day alone
_ORDERS = (0, 1, 2, 3, 5, 8, 12, 20)
_PERSISTENCES_S = (1.0, *(HOUR * 2.0 ** np.arange(-2, 7)))


def fremen(past: Past) -> Iterator[Floats]:
    measured = past.before[:, :, None] & past.inspected  # (question, patrol, place)
    last = np.where(measured, np.arange(len(past.t))[:, None], -1).max(axis=1)
    last_state = np.take_along_axis(past.seen, last, axis=0)
    age_s = np.where(last < 0, np.inf, past.asked_t[:, None] - past.t[last])
    for frequencies_hz in _SPECTRA:
        for periodic in _periodic(past, frequencies_hz):
            for persistence_s in _PERSISTENCES_S:
                yield normalised(periodic + (last_state - periodic) * np.exp(-age_s / persistence_s))


def _periodic(past: Past, frequencies_hz: Floats) -> Iterator[Floats]:
    """(question, place) for each of the `_ORDERS`."""
    patrols = past.before.sum(axis=1)

    def so_far(terms: np.ndarray) -> np.ndarray:
        return np.concatenate([np.zeros_like(terms[:1]), terms.cumsum(axis=0)])[patrols]

    def phases(t: Floats) -> np.ndarray:
        return np.exp(2j * np.pi * np.outer(t % WEEK, frequencies_hz))[:, None, :]

    turns, count = phases(past.t).conj(), np.maximum(so_far(past.inspected.astype(float)), 1)
    mean = so_far(past.seen.astype(float)) / count
    spectrum = so_far(past.seen[..., None] * turns) - mean[..., None] * so_far(past.inspected[..., None] * turns)
    waves = 2 * (spectrum / count[..., None] * phases(past.asked_t)).real
    strongest_first = np.take_along_axis(waves, np.argsort(-np.abs(spectrum)), axis=-1)
    for order in _ORDERS:
        yield np.clip(mean + strongest_first[..., :order].sum(axis=-1), 0, 1)
