"""An object's fitted routine, and the experts that forecast from it.

An expert is either a table with a half-life, at which a belief fades into that table, or a Markov chain.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics import chain
from emem_ros.memory.dynamics.arrays import normalised, total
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
_GROWTH, _FEWEST_NEW = 0.03, 2  # the tables are fitted again after this share of new rows, and at least so many
_CHAIN_GROWTH, _CHAIN_FEWEST_NEW = 0.25, 16  # and the chains and the companions, which cost far more


def _empty() -> Floats:
    return np.zeros(0)


@dataclass
class Routine:
    """Its states are its log's: elsewhere, and then `sites`."""

    sites: list[str] = field(default_factory=list)
    rows: int = 0
    unchained: int = 0  # rows since the chains were fitted
    daily: Floats = field(default_factory=_empty)
    weekly: Floats = field(default_factory=_empty)
    chains: Floats = field(default_factory=_empty)
    hints: Hints = field(default_factory=dict)
    novelty: float = 0.0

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
        left = (0.5 ** (elapsed_s[:, None] / HALF_LIVES_S))[:, None, :, None]
        faded = now + (carried(fading, then, now) - now) * left
        chained = chain.advance(self.chains, beliefs[FADING:], from_local_s, elapsed_s)
        later = np.concatenate([faded.reshape(len(now), FADING, -1), chained], axis=1)
        strays = self.novelty * np.maximum(later - beliefs, 0)
        later -= strays
        later[..., :1] += total(strays)
        return later


def carried(beliefs: Floats, then: Floats, now: Floats) -> Floats:
    """As a table changes it takes beliefs along, by the fewest moves that do so."""
    kept, rise = beliefs * np.minimum(now / then, 1), np.maximum(now - then, 0) + 1e-12
    return kept + total(beliefs - kept) * normalised(rise)


def is_due(log: ObservationLog, routine: Routine | None) -> bool:
    """Whether to fit. A thing that is always found at one site needs no routine."""
    if routine is not None:
        return len(log.sites) > len(routine.sites) or log.unfitted >= max(_FEWEST_NEW, _GROWTH * routine.rows)
    if len(log.local_s) < _FEWEST_ROWS or log.local_s[-1] - log.local_s[0] < _SHORTEST_SPAN_S:
        return False
    return len(log.sites) > 1 or int(np.count_nonzero(log.likelihood[:, 1] < 0.5)) >= 2 + 0.12 * len(log.local_s)


def fit_routine(log: ObservationLog, earlier: Routine, companions: Callable[[], dict[str, ObservationLog]]) -> Routine:
    daily, weekly = fit_tables(log)
    rows, unchained, chains, hints = len(log.local_s), earlier.unchained + log.unfitted, earlier.chains, earlier.hints
    if log.sites != earlier.sites or unchained >= rows:  # what was learned of the sites that remain is kept
        chains = np.stack([chain.relaxing(daily[_HOURLY], hours * HOUR) for hours in (2, 4, 1)])
        if unchained < rows and earlier.sites:
            pairs = [(k, 1 + log.sites.index(site)) for k, site in enumerate(earlier.sites, 1) if site in log.sites]
            old, new = np.array([(0, 0), *pairs]).T
            chains[..., new[:, None], new] = earlier.chains[..., old[:, None], old]
            chains = normalised(chains)
        hints = hints if log.sites[: len(earlier.sites)] == earlier.sites else {}
    if unchained >= max(_CHAIN_FEWEST_NEW, _CHAIN_GROWTH * (rows - unchained)):
        chains, expected = chain.fit_chains(log, daily[_HOURLY], chains[0].astype(float))
        hints, unchained = fit_hints(log, expected, companions()), 0
    if (change := changed_at(log)) is not None:  # the experts that go by what happened lately forget all before it
        recent, lately = log.since(change), chain.CHAINS.index("lately")
        hourly = daily[DAILY.index("hour, lately")] = fit_tables(recent)[0][_HOURLY]
        chains = chains.copy()
        chains[lately] = chain.fit_chains(recent, hourly, chain.relaxing(hourly, 2 * HOUR))[0][lately]
    daily, weekly, chains = (np.maximum(array, 1e-9).astype(np.float32) for array in (daily, weekly, chains))
    return Routine(list(log.sites), rows, unchained, daily, weekly, chains, hints, log.novelty())
