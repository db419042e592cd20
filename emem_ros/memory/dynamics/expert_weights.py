"""Weighs the experts by how well each has been forecasting, for this object and for the home's others.

Expert 0 is the plain one, which knows only how long the object stays; the routine's experts follow. In the *inactive
regime* the routine is off and things stay where they are, as when the household is away. A mixture of smoothed
models tends to be too timid, so the power to which the mixed belief is raised, its *sharpness*, is learned likewise.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.records import RecordCache, rename_key
from emem_ros.memory.dynamics.routine import EXPERTS, FADING, HALF_LIVES_S

_PRIOR = np.log([0.1, *[0.5 / FADING] * FADING, *[0.1] * (EXPERTS - FADING)])
_SEDENTARY_S = 3 * DAY  # a thing that holds for much longer than this has hardly a daily routine
_STAYING = len(HALF_LIVES_S)  # the expert for the inactive regime: the slowest fade into the table for any hour
_OWN_GAIN, _OWN_KEPT = 0.7, 0.985  # per nat, and per sighting
_HOME_SIGHTINGS, _HOME_KEPT = 100.0, 0.999  # the home's record counts as at most this many of the object's own
_WORST_NATS = 3.5  # one sighting costs an expert no more than this
_STAGES = (16, 64)  # rows of a log: young routines are judged apart from grown ones
_INACTIVE_LASTS_S, _INACTIVE_SHARE, _INACTIVE_GAIN = 4 * DAY, 0.2, 1.8
_POWERS = np.array([0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.75])
_POWER_PRIOR = -0.5 * (np.log(_POWERS / 1.15) / 0.2) ** 2
_POWER_GAIN = 3.0  # nats for each unit of Brier score


@dataclass
class _Record:
    score: Floats = field(default_factory=lambda: np.zeros(1 + EXPERTS))  # fading sums of log-chances,
    brier: Floats = field(default_factory=lambda: np.zeros(len(_POWERS)))  # and of each power's Brier scores,
    sightings: float = 0.0  # over this many sightings
    inactive: float = (
        0.0  # of an object, the chance of that regime now; of the home, that chance summed over the sightings
    )


@dataclass
class _Movers:
    last: dict[str, float] = field(default_factory=dict)  # the last two objects that were seen to have moved, and when


_BLANK = _Record()


def sharpened(belief: Floats, power: float | Floats) -> Floats:
    raised = np.maximum(belief, 1e-30) ** power
    return raised / raised.sum(axis=-1, keepdims=True)


class ExpertWeights:
    """`rows` is how many rows of its log an object's routine was fitted to, and `period_s` how long it holds."""

    def __init__(self, cache: RecordCache) -> None:
        self._objects = cache.records("panel/object", _Record, 1024)
        self._home = cache.records("panel/home", _Record, len(_STAGES) + 1)
        self._movers = cache.records("panel/movers", _Movers, 1)

    def weights(self, name: str, rows: int, period_s: float, inactive: float) -> Floats:
        weights = _in_routine(self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK, period_s)
        resting = inactive * weights[1:].sum()
        weights[1:] *= 1 - inactive
        weights[_STAYING] += resting
        return weights

    def sharpness(self, name: str, rows: int) -> float:
        own, home = self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK
        return float(_POWERS @ _softmax(_POWER_PRIOR - _POWER_GAIN * (own.brier + _share_of(home) * home.brier)))

    def inactive(self, name: str, t: float) -> float:
        """There is none while other things are seen to move."""
        movers = (self._movers.get("") or _Movers()).last
        busy = any(other != name and t - when < DAY for other, when in movers.items())
        return 0.0 if busy else (self._objects.get(name) or _BLANK).inactive

    def note_move(self, name: str, t: float) -> None:
        movers = self._movers.edit("")
        others = [move for move in movers.last.items() if move[0] != name]
        movers.last = dict([*others[-1:], (name, t)])

    def score(self, name: str, rows: int, period_s: float, chances: Floats, elapsed_s: float, times: int) -> None:
        """Takes in the chance that each expert gave to a sighting, which stands for `times` like it."""
        own, home = self._objects.edit(name), self._home.edit(_stage(rows))
        chances = chances / chances.max() + math.exp(-_WORST_NATS)
        odds = float(chances[_STAYING] / (_in_routine(own, home, period_s) @ chances)) ** (_INACTIVE_GAIN * times)
        inactive = own.inactive * odds / (own.inactive * odds + 1 - own.inactive)
        usual = (home.inactive + 100 * _INACTIVE_SHARE) / (home.sightings + 100) * 0.7
        own.inactive = min(usual + (inactive - usual) * math.exp(-times * elapsed_s / _INACTIVE_LASTS_S), 0.99)
        nats = times * np.log(chances)
        for record, kept in ((own, _OWN_KEPT**times), (home, _HOME_KEPT**times)):
            record.score, record.sightings = kept * record.score + nats, kept * record.sightings + times
        home.inactive = _HOME_KEPT**times * home.inactive + times * inactive

    def score_sharpness(self, name: str, rows: int, belief: Floats, truth: int, times: int) -> None:
        """Takes in the mixed belief just before a sighting, and the index of the site where it was."""
        options = sharpened(belief, _POWERS[:, None])
        brier = times * ((options * options).sum(axis=1) - 2 * options[:, truth] + 1)
        for record, kept in ((self._objects.edit(name), _OWN_KEPT), (self._home.edit(_stage(rows)), _HOME_KEPT)):
            record.brier = kept**times * record.brier + brier

    def rename(self, old: str, new: str | None) -> None:
        self._objects.rename(old, new)
        rename_key(self._movers.edit("").last, old, new)


def _in_routine(own: _Record, home: _Record, period_s: float) -> Floats:
    score = _PRIOR + _OWN_GAIN * own.score + _share_of(home) * home.score
    score[0] += 2 * math.log1p(period_s / _SEDENTARY_S)
    return _softmax(score)


def _share_of(home: _Record) -> float:
    return _HOME_SIGHTINGS / (home.sightings + 300)


def _softmax(score: Floats) -> Floats:
    weights: Floats = np.exp(score - score.max())
    return weights / weights.sum()


def _stage(rows: int) -> str:
    return str(sum(rows >= bound for bound in _STAGES))
