"""Forecasts the next hours from what is going on in the home, by the method of analogues (Lorenz, 1969).

The *activity* at a moment is a fading trace of the moves that were seen to happen, each hashed to a vector. A moment's
analogues are the earlier moments nearest to it in activity and time of day. An object is expected to go on as it did
after those at which it had been at its present site for about as long. All times here are on the home's clock.
"""

from __future__ import annotations

import hashlib
import math
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from emem_ros.common.durations import DAY, HOUR, MINUTE
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.arrays import normalised
from emem_ros.memory.dynamics.records import RecordCache

WATCHED_S = 20 * MINUTE  # sightings with no longer gap between them show all that the object did
_STEP_S = 10 * MINUTE
LAGS_S = np.arange(13) * _STEP_S
_TRACE_S, _TRACE_SIZE = 40 * MINUTE, 32
_MOST_ROWS, _SPAN_S, _ANALOGUES = 2048, 70 * DAY, 96
_PER_MOVE, _PER_LOG_DWELL = (
    3.0,
    3.0,
)  # nats that an analogue loses for a difference in activity, and in time at the site
_EARLIER_S = np.arange(LAGS_S[-1], _SPAN_S, _STEP_S)
_OF_HOUR = np.log(np.exp(-0.5 * (((_EARLIER_S + DAY / 2) % DAY - DAY / 2) / (HOUR / 2)) ** 2) + 0.01)


class Analogues(NamedTuple):
    """At each of `LAGS_S` after a sighting."""

    table: Floats  # (lag, state): where the object was, of the times when that is known
    share: Floats  # their weight beside the other experts


@dataclass
class _Rows:
    """The home's moves, each with the activity just after; or an object's stays, each with its start and its site."""

    t: Floats = field(default_factory=lambda: np.zeros(0))  # of a move, or of the end of a stay
    values: Floats = field(default_factory=lambda: np.zeros(0))

    def add(self, t: float, row: Floats, replaces: bool = False) -> None:
        kept = slice(-_MOST_ROWS, -1 if replaces else None)
        self.t = np.append(self.t[kept], t)
        self.values = np.concatenate([self.values.reshape(-1, len(row))[kept], row[None]], dtype=row.dtype)


class Activity:
    def __init__(self, cache: RecordCache) -> None:
        self._moves, self._stays = cache.records("activity", _Rows, 1), cache.records("stays", _Rows, 256)
        self._nearest: tuple[float, Floats, Floats] | None = None  # of the moment last asked about; until the next move
        self.rename = self._stays.rename

    def note_move(self, label: str, site: str, t: float) -> None:
        moves, self._nearest = self._moves.edit(""), None
        digest = hashlib.sha256(ascii((label, site)).encode()).digest()
        trace = np.where(np.frombuffer(digest, np.uint8) % 2, 1, -1) / math.sqrt(_TRACE_SIZE)
        then = moves.t[-1] if len(moves.t) else -math.inf
        if t >= then:
            before = moves.values[-1] * math.exp((then - t) / _TRACE_S) if len(moves.t) else 0.0
            moves.add(t, (trace + before).astype(np.float16), replaces=t == then)

    def note_stay(self, name: str, site: str, start: float, end: float) -> None:
        stays = self._stays.edit(name)
        if not len(stays.t) or start >= stays.t[-1]:
            stays.add(end, np.array([start, _code(site)]))

    def analogues(self, name: str, site: str, since: float, t: float, sites: list[str]) -> Analogues | None:
        """For an object that has been watched at a site `since` a time, until `t`. State 0 is none of the `sites`."""
        stays, moves = self._stays.get(name), self._moves.get("")
        if stays is None or moves is None or not moves.t[0] < t - _EARLIER_S[0] or since < stays.t[-1]:
            return None
        if t - since < _STEP_S and since != stays.t[-1]:  # neither its coming nor its staying was watched
            return None
        moments, weights = self._nearest_to(moves, t)
        starts, codes = np.vstack([stays.values, (since, _code(site))]).T
        later = moments + LAGS_S[:, None]
        rows = starts.searchsorted(later, "right") - 1
        known = (rows >= 0) & (later < np.append(stays.t, t)[rows])
        states = (codes[:, None] == [-1, *map(_code, sites)]).argmax(axis=1)[rows]
        dwell = np.log((np.abs(moments - starts[rows[0]]) + _STEP_S) / (t - since + _STEP_S))
        own = weights * known[0] * (codes[rows[0]] == _code(site)) * np.exp(-_PER_LOG_DWELL * np.abs(dwell))
        table = ((own * known)[:, None] @ np.eye(1 + len(sites))[states])[:, 0] + 1e-12
        share = table.sum(axis=1) / (own.sum() + weights.max() + 0.01) * (1 - (LAGS_S / LAGS_S[-1]) ** 2)
        return Analogues(normalised(table), share)

    def _nearest_to(self, moves: _Rows, t: float) -> tuple[Floats, Floats]:
        if self._nearest is None or self._nearest[0] != t:
            moments = t - np.append(0, _EARLIER_S[: _EARLIER_S.searchsorted(t - moves.t[0])])
            rows, traces = moves.t.searchsorted(moments, "right") - 1, moves.values.astype(np.float32)
            left = np.exp(np.maximum(moves.t[rows] - moments, -DAY) / _TRACE_S)
            squares = np.einsum("ij,ij->i", traces, traces)[rows] * left**2
            apart = squares + squares[0] - 2 * (traces @ traces[rows[0]])[rows] * left * left[0]
            nats = _OF_HOUR[: len(rows) - 1] - _PER_MOVE * np.sqrt(np.abs(apart[1:]))
            best = np.argpartition(-nats, min(_ANALOGUES, len(nats) - 1))[:_ANALOGUES]
            self._nearest = t, moments[1:][best], np.exp(nats[best])
        return self._nearest[1:]


def _code(site: str) -> int:
    return zlib.crc32(ascii(site).encode())
