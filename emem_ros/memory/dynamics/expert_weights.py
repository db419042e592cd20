"""Weighs the experts by how well each has been forecasting, for this object and for the home's others.

Expert 0 is the plain one, which knows only how long the object stays; the routine's experts follow. In the *inactive
regime* the routine is off and things stay where they are, as when the household is away.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.records import RecordCache, rename_key
from emem_ros.memory.dynamics.routine import EXPERTS, FADING

_PRIOR = np.log([0.1, *[0.5 / FADING] * FADING, *[0.1] * (EXPERTS - FADING)])
_SEDENTARY_S = 3 * DAY  # a thing that holds for much longer than this has hardly a daily routine
_OF_ANOTHER = math.log(9)  # a borrowed routine starts with half of the weight
_OWN_GAIN, _OWN_KEPT = 0.85, 0.975  # per nat, and per sighting
_HOME_SIGHTINGS, _HOME_KEPT = 100.0, 0.999  # the home's record counts as at most this many of the object's own
_WORST_NATS = 3.5  # one sighting costs an expert no more than this
_STAGES = (16, 64)  # rows of a log: young routines are judged apart from grown ones
_KNOWN_ROWS = 40  # a routine that is hardly known cannot be told to be off
_REGIME_S = 2 * DAY  # the time constant of the switch between the two regimes
_INACTIVE_SHARE, _SHARE_SIGHTINGS = 0.25, 50.0  # of the time, at first; and what that guess is worth


@dataclass
class _Record:
    score: Floats = field(default_factory=lambda: np.zeros(1 + EXPERTS))  # fading sums of log-chances
    sightings: float = 0.0  # over this many sightings
    inactive: float = 0.0  # of an object, that regime's chance at its last sighting; of the home, the sum of those


@dataclass
class _Movers:
    last: dict[str, float] = field(default_factory=dict)  # the last two objects that were seen to have moved, and when


_BLANK = _Record()


class ExpertWeights:
    """`rows` is how many rows of its log an object's routine was fitted to: 0 for one that is borrowed."""

    def __init__(self, cache: RecordCache) -> None:
        self._objects = cache.records("panel/object", _Record, 1024)
        self._home = cache.records("panel/home", _Record, len(_STAGES) + 2)
        self._movers = cache.records("panel/movers", _Movers, 1)

    def weights(self, name: str, rows: int, period_s: float) -> Floats:
        own, home = self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK
        score = _PRIOR + _OWN_GAIN * own.score + _HOME_SIGHTINGS / (home.sightings + 300) * home.score
        score[0] += 2 * math.log1p(period_s / _SEDENTARY_S) + (0 if rows else _OF_ANOTHER)
        weights: Floats = np.exp(score - score.max())
        return weights / weights.sum()

    def inactive(self, name: str, rows: int, seen_t: float, times: Floats) -> Floats:
        """The chance of that regime after a sighting. There is none while other things are seen to move."""
        movers = (self._movers.get("") or _Movers()).last
        if any(other != name and seen_t - when < DAY for other, when in movers.items()):
            return 0 * times
        own, home = self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK
        usual = (home.inactive + _SHARE_SIGHTINGS * _INACTIVE_SHARE) / (home.sightings + _SHARE_SIGHTINGS)
        usual *= min(1.0, rows / _KNOWN_ROWS)
        return usual + (own.inactive - usual) * np.exp((seen_t - times) / _REGIME_S)

    def note_move(self, name: str, t: float) -> None:
        movers = self._movers.edit("")
        others = [move for move in movers.last.items() if move[0] != name]
        movers.last = dict([*others[-1:], (name, t)])

    def score(self, name: str, rows: int, chances: Floats, inactive: float) -> None:
        """Takes in the chance that each expert gave to a sighting, and that regime's chance after it."""
        own, home = self._objects.edit(name), self._home.edit(_stage(rows))
        nats = (1 - inactive) * np.log(chances / chances.max() + math.exp(-_WORST_NATS))
        for record, kept in ((own, _OWN_KEPT), (home, _HOME_KEPT)):
            record.score, record.sightings = kept * record.score + nats, kept * record.sightings + 1
        own.inactive, home.inactive = inactive, _HOME_KEPT * home.inactive + inactive

    def rename(self, old: str, new: str | None) -> None:
        self._objects.rename(old, new)
        rename_key(self._movers.edit("").last, old, new)


def _stage(rows: int) -> str:
    return str(sum(rows >= bound for bound in _STAGES)) if rows else "borrowed"
