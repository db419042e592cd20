"""Weighs the experts by how well each has been forecasting, for this object and for the home's others.

Expert 0 is the plain one, which knows only how long the object holds; the routine's experts follow. A *lull* is a
spell in which the routine is off and things stay where they are, as when the household is away.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.durations import DAY
from emem_ros.memory.habits.routine import EXPERTS, FADING, HALF_LIVES_S
from emem_ros.memory.habits.shelf import Library

_PRIOR = np.log([0.2, *[0.5 / FADING] * FADING, *[0.15] * (EXPERTS - FADING)])
_STAYING = len(HALF_LIVES_S)  # the expert for a lull: the slowest fade into the table for any hour
_OWN_GAIN, _OWN_KEPT = 0.6, 0.985  # per nat, and per sighting
_HOME_SIGHTINGS, _HOME_KEPT = 60.0, 0.999  # the home's record counts as at most this many of the object's own
_WORST_NATS = 6.0  # one sighting costs an expert no more than this
_STAGES = (16, 64)  # rows of a diary: young routines are judged apart from grown ones
_LULL_LASTS_S, _LULL_SHARE, _LULL_GAIN = 4 * DAY, 0.12, 1.6


@dataclass
class _Record:
    score: Floats = field(default_factory=lambda: np.zeros(1 + EXPERTS))  # fading sums of log-chances,
    sightings: float = 0.0  # over this many sightings
    lull: float = 0.0  # of an object, the chance of a lull now; of the home, that chance summed over the sightings


_BLANK = _Record()


class Panel:
    def __init__(self, library: Library) -> None:
        self._objects = library.records("panel/object", _Record, 1024)
        self._home = library.records("panel/home", _Record, len(_STAGES) + 1)

    def weights(self, name: str, rows: int) -> Floats:
        """The weight of each expert, for an object whose routine was fitted to so many rows."""
        own = self._objects.get(name) or _BLANK
        weights = (1 - own.lull) * _in_routine(own, self._home.get(_stage(rows)) or _BLANK)
        weights[_STAYING] += own.lull
        return weights

    def lull(self, name: str) -> float:
        return (self._objects.get(name) or _BLANK).lull

    def score(self, name: str, rows: int, chances: Floats, elapsed_s: float, times: int) -> None:
        """Takes in the chance that each expert gave to a sighting, which stands for `times` like it."""
        own, home = self._objects.edit(name), self._home.edit(_stage(rows))
        chances = chances / chances.max() + math.exp(-_WORST_NATS)
        odds = float(chances[_STAYING] / (_in_routine(own, home) @ chances)) ** (_LULL_GAIN * times)
        lull = own.lull * odds / (own.lull * odds + 1 - own.lull)
        usual = (home.lull + 100 * _LULL_SHARE) / (home.sightings + 100) * 0.7
        own.lull = min(usual + (lull - usual) * math.exp(-times * elapsed_s / _LULL_LASTS_S), 0.99)
        nats = times * np.log(chances)
        for record, kept in ((own, _OWN_KEPT**times), (home, _HOME_KEPT**times)):
            record.score, record.sightings = kept * record.score + nats, kept * record.sightings + times
        home.lull = _HOME_KEPT**times * home.lull + times * lull

    def forget(self, name: str) -> None:
        self._objects.delete(name)


def _in_routine(own: _Record, home: _Record) -> Floats:
    score = _PRIOR + _OWN_GAIN * own.score + home.score * (_HOME_SIGHTINGS / (home.sightings + 300))
    weights: Floats = np.exp(score - score.max())
    return weights / weights.sum()


def _stage(rows: int) -> str:
    return str(sum(rows >= bound for bound in _STAGES))
