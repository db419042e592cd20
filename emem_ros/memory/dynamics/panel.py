"""Weighs the experts by how well each has been forecasting, for this object and for the home's others.

Expert 0 is the plain one, which knows only how long the object holds; the routine's experts follow. A *lull* is a
spell in which the routine is off and things stay where they are, as when the household is away. A mixture of smoothed
models tends to be too timid, so the power to which the mixed belief is raised, its *sharpness*, is learned likewise.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.routine import EXPERTS, FADING, HALF_LIVES_S
from emem_ros.memory.dynamics.shelf import Library

_PRIOR = np.log([0.1, *[0.5 / FADING] * FADING, *[0.1] * (EXPERTS - FADING)])
_SEDENTARY_S = 3 * DAY  # a thing that holds for much longer than this has hardly a daily routine
_STAYING = len(HALF_LIVES_S)  # the expert for a lull: the slowest fade into the table for any hour
_OWN_GAIN, _OWN_KEPT = 0.7, 0.985  # per nat, and per sighting
_HOME_SIGHTINGS, _HOME_KEPT = 100.0, 0.999  # the home's record counts as at most this many of the object's own
_WORST_NATS = 3.5  # one sighting costs an expert no more than this
_STAGES = (16, 64)  # rows of a diary: young routines are judged apart from grown ones
_LULL_LASTS_S, _LULL_SHARE, _LULL_GAIN = 4 * DAY, 0.2, 1.8
_POWERS = np.array([0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.75])
_POWER_PRIOR = -0.5 * (np.log(_POWERS / 1.15) / 0.2) ** 2
_POWER_GAIN = 3.0  # nats for each unit of Brier score


@dataclass
class _Record:
    score: Floats = field(default_factory=lambda: np.zeros(1 + EXPERTS))  # fading sums of log-chances,
    brier: Floats = field(default_factory=lambda: np.zeros(len(_POWERS)))  # and of each power's Brier scores,
    sightings: float = 0.0  # over this many sightings
    lull: float = 0.0  # of an object, the chance of a lull now; of the home, that chance summed over the sightings


@dataclass
class _Movers:
    last: dict[str, float] = field(default_factory=dict)  # the last two objects that were seen to have moved, and when


_BLANK = _Record()


def sharpened(belief: Floats, power: float | Floats) -> Floats:
    raised = np.maximum(belief, 1e-30) ** power
    return raised / raised.sum(axis=-1, keepdims=True)


class Panel:
    """`rows` is how many rows of its diary an object's routine was fitted to, and `period_s` how long it holds."""

    def __init__(self, library: Library) -> None:
        self._objects = library.records("panel/object", _Record, 1024)
        self._home = library.records("panel/home", _Record, len(_STAGES) + 1)
        self._movers = library.records("panel/movers", _Movers, 1)

    def weights(self, name: str, rows: int, period_s: float, lull: float) -> Floats:
        weights = _in_routine(self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK, period_s)
        resting = lull * weights[1:].sum()
        weights[1:] *= 1 - lull
        weights[_STAYING] += resting
        return weights

    def sharpness(self, name: str, rows: int) -> float:
        own, home = self._objects.get(name) or _BLANK, self._home.get(_stage(rows)) or _BLANK
        return float(_POWERS @ _softmax(_POWER_PRIOR - _POWER_GAIN * (own.brier + _share_of(home) * home.brier)))

    def lull(self, name: str, t: float) -> float:
        """There is none while other things are seen to move."""
        movers = (self._movers.get("") or _Movers()).last
        busy = any(other != name and t - when < DAY for other, when in movers.items())
        return 0.0 if busy else (self._objects.get(name) or _BLANK).lull

    def note_move(self, name: str, t: float) -> None:
        movers = self._movers.edit("")
        others = [move for move in movers.last.items() if move[0] != name]
        movers.last = dict([*others[-1:], (name, t)])

    def score(self, name: str, rows: int, period_s: float, chances: Floats, elapsed_s: float, times: int) -> None:
        """Takes in the chance that each expert gave to a sighting, which stands for `times` like it."""
        own, home = self._objects.edit(name), self._home.edit(_stage(rows))
        chances = chances / chances.max() + math.exp(-_WORST_NATS)
        odds = float(chances[_STAYING] / (_in_routine(own, home, period_s) @ chances)) ** (_LULL_GAIN * times)
        lull = own.lull * odds / (own.lull * odds + 1 - own.lull)
        usual = (home.lull + 100 * _LULL_SHARE) / (home.sightings + 100) * 0.7
        own.lull = min(usual + (lull - usual) * math.exp(-times * elapsed_s / _LULL_LASTS_S), 0.99)
        nats = times * np.log(chances)
        for record, kept in ((own, _OWN_KEPT**times), (home, _HOME_KEPT**times)):
            record.score, record.sightings = kept * record.score + nats, kept * record.sightings + times
        home.lull = _HOME_KEPT**times * home.lull + times * lull

    def score_sharpness(self, name: str, rows: int, belief: Floats, truth: int, times: int) -> None:
        """Takes in the mixed belief just before a sighting, and the index of the site where it was."""
        options = sharpened(belief, _POWERS[:, None])
        brier = times * ((options * options).sum(axis=1) - 2 * options[:, truth] + 1)
        for record, kept in ((self._objects.edit(name), _OWN_KEPT), (self._home.edit(_stage(rows)), _HOME_KEPT)):
            record.brier = kept**times * record.brier + brier

    def forget(self, name: str) -> None:
        self._objects.delete(name)
        self._movers.edit("").last.pop(name, None)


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
