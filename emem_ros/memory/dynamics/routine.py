"""An object's fitted routine, and the experts that forecast from it.

An expert is either a table with a half-life, at which a belief fades into that table, or a Markov chain.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics import chain
from emem_ros.memory.dynamics.change import changed_at
from emem_ros.memory.dynamics.clock import SLOT_S, SLOTS
from emem_ros.memory.dynamics.companions import Hints, fit_hints
from emem_ros.memory.dynamics.observation_log import ObservationLog
from emem_ros.memory.dynamics.tables import DAILY, WEEKLY, fit_tables

TABLES = (*DAILY, *WEEKLY)
HALF_LIVES_S = np.array([0.5, 1.5, 4.0, 12.0, 72.0]) * HOUR
FADING = len(TABLES) * len(HALF_LIVES_S)  # experts of the first kind
EXPERTS = FADING + len(chain.CHAINS)
_HOURLY = DAILY.index("hour")
_FEWEST_ROWS, _SHORTEST_SPAN_S = 5, 18 * HOUR  # of a log that a daily routine is fitted to
_GROWTH, _SURPRISE = 0.15, 10.0  # a routine is fitted again after this share of new rows, or this many nats


def _empty() -> Floats:
    return np.zeros(0)


@dataclass
class Routine:
    """Its states are its log's: elsewhere, and then `sites`."""

    sites: list[str] = field(default_factory=list)
    rows: int = 0
    daily: Floats = field(default_factory=_empty)
    weekly: Floats = field(default_factory=_empty)
    chains: Floats = field(default_factory=_empty)
    hints: Hints = field(default_factory=dict)
    novelty: float = 0.0
    changed_at: float | None = None  # local time

    def tables_at(self, local_s: Floats) -> Floats:
        """(time, table, state)"""
        later, slots = np.modf(local_s / SLOT_S % (7 * SLOTS))
        at = slots.astype(int) + np.array([[0], [1]])
        tables = np.concatenate([self.daily[:, at % SLOTS], self.weekly[:, at % (7 * SLOTS)]], dtype=float)
        before, after = tables.transpose(1, 2, 0, 3)
        return before + later[:, None, None] * (after - before)

    def leaving_rate(self, site: str, local_s: float) -> float:
        """Moves a second from a site, by the smooth chain."""
        state, step = 1 + self.sites.index(site), int(local_s / chain.STEP_S) % chain.STEPS
        return (1 - self.chains.item(chain.CHAINS.index("smooth"), step, state, state)) / chain.STEP_S

    def advance(self, beliefs: Floats, from_local_s: float, to_local_s: Floats, elapsed_s: Floats) -> Floats:
        """Each expert's belief (time, expert, state) at later times."""
        tables = self.tables_at(np.append(from_local_s, to_local_s))[:, :, None]
        then, now = tables[0], tables[1:]
        fading = beliefs[:FADING].reshape(len(TABLES), len(HALF_LIVES_S), -1)
        # As a table changes through the day it takes the belief along, by the fewest moves that do so.
        kept, rise = fading * np.minimum(now / then, 1), np.maximum(now - then, 0) + 1e-12
        carried = kept + (fading - kept).sum(axis=3, keepdims=True) * (rise / rise.sum(axis=3, keepdims=True))
        faded = now + (carried - now) * (0.5 ** (elapsed_s[:, None] / HALF_LIVES_S))[:, None, :, None]
        chained = chain.advance(self.chains.astype(float), beliefs[FADING:], from_local_s, elapsed_s)
        later = np.concatenate([faded.reshape(len(now), FADING, -1), chained], axis=1)
        if self.novelty:
            strays = self.novelty * np.maximum(later - beliefs, 0)
            later -= strays
            later[..., 0] += strays.sum(axis=2)
        return later


def is_due(log: ObservationLog, routine: Routine | None) -> bool:
    """Whether to fit. A thing that is always found at one site needs no routine."""
    if routine is not None:
        grown = log.unfitted >= max(2, _GROWTH * routine.rows)
        return grown or log.surprise >= _SURPRISE or log.sites != routine.sites
    if len(log.local_s) < _FEWEST_ROWS or log.local_s[-1] - log.local_s[0] < _SHORTEST_SPAN_S:
        return False
    return len(log.sites) > 1 or int(np.count_nonzero(log.likelihood[:, 1] < 0.5)) >= 2 + 0.12 * len(log.local_s)


def fit_routine(log: ObservationLog, earlier: Routine | None, companions: Mapping[str, ObservationLog]) -> Routine:
    daily, weekly = fit_tables(log)
    start = earlier.chains[0].astype(float) if earlier and earlier.sites == log.sites else None
    chains, expected = chain.fit_chains(log, daily[_HOURLY], start)
    change = changed_at(log)
    if change is not None:  # the experts that go by what happened lately forget all that came before
        recent = log.since(change)
        hourly = fit_tables(recent)[0][_HOURLY]
        daily[DAILY.index("hour, lately")] = hourly
        chains[chain.CHAINS.index("lately")] = chain.fit_chains(recent, hourly, None)[0][chain.CHAINS.index("lately")]
    hints = fit_hints(log, expected, companions) if companions else {}
    daily, weekly, chains = (np.maximum(array, 1e-9).astype(np.float32) for array in (daily, weekly, chains))
    return Routine(list(log.sites), len(log.local_s), daily, weekly, chains, hints, log.novelty(), change)
