"""Markov chains over an object's states whose transitions depend on the time of day, fitted by EM."""

from __future__ import annotations

import math
from itertools import accumulate

import numpy as np

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.arrays import between, normalised
from emem_ros.memory.dynamics.clock import SLOTS, closeness
from emem_ros.memory.dynamics.observation_log import ObservationLog

CHAINS = ("sharp", "smooth", "lately")
STEPS = 2 * SLOTS  # a chain's steps in a day: a meal's moves follow each other within minutes
STEP_S = DAY / STEPS
_TURNS = 4  # of EM, each time from the fit before
_OVERSHOOT = 0.9  # most moves are never seen, so plain EM creeps: each turn goes this much further again
_LONG_MEMORY_DAYS, _SHORT_MEMORY_DAYS = 60.0, 7.0  # half-lives


def fit_chains(log: ObservationLog, table: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The `CHAINS` (chain, step, from, to), and what the first expected just before each of the log's looks.

    `table` (slot, state) shapes the prior. `start` is an earlier fit to go on from.
    """
    steps = np.rint(log.local_s / STEP_S).astype(int)
    steps -= steps[0] // STEPS * STEPS
    evidence = _on_grid(steps, log.evidence())
    days = evidence.shape[1]
    age_days = np.arange(days)[::-1, None]
    prior = relaxing(table, HOUR)
    chain = fitted = 0.98 * start + 0.02 * prior
    at_midnight, after_midnight = np.tile(table[0], (days, 1)), np.ones_like(evidence[0])
    for turn in range(_TURNS):
        chain = normalised(fitted * np.clip(fitted / chain, 0.5, 2) ** _OVERSHOOT) if turn else chain
        for _ in range(1 if turn else 2):
            expected, at_midnight = _forward(chain, evidence, at_midnight)
            future, after_midnight = _backward(chain, evidence, after_midnight)
        past = expected * evidence
        past /= ((past[-1] @ chain[-1]) * future[-1]).sum(axis=1, keepdims=True)
        moves = (past * 0.5 ** (age_days / _LONG_MEMORY_DAYS)).transpose(0, 2, 1) @ future * chain
        any_hour = 0.01 * prior + 0.05 * normalised(moves.sum(axis=0) + 1e-9)
        fitted = _smoothed(moves, 0.08, 2 * _smoothed(moves, 0.4, any_hour))
    recent_moves = (past * 0.5 ** (age_days / _SHORT_MEMORY_DAYS)).transpose(0, 2, 1) @ future * chain
    chains = [fitted, _smoothed(moves, 1.0, 3 * any_hour), _smoothed(recent_moves, 0.5, 2 * any_hour)]
    return np.stack(chains), normalised(expected[steps % STEPS, steps // STEPS])


def advance(chains: Floats, beliefs: Floats, from_local_s: float, elapsed_s: Floats) -> Floats:
    """Each chain's belief (time, chain, state) at later times, which are in order."""
    into, first = math.modf(from_local_s % DAY / STEP_S)
    ends = into + elapsed_s / STEP_S - 1  # in steps after the first
    steps = chains[:, (int(first) + np.arange(min(int(ends[-1]), STEPS) + 2)) % STEPS].swapaxes(0, 1).astype(float)
    change = beliefs[:, None] @ steps[0] - beliefs[:, None]
    rows = beliefs[:, None] + (np.minimum(ends, 0) + 1 - into)[:, None, None, None] * change
    products = np.array(list(accumulate(steps[1:], np.matmul, initial=np.eye(len(beliefs[0])) + 0 * steps[0])))
    days, rest = np.divmod(np.maximum(ends, 0), STEPS)
    for count in set(days.tolist()) - {0}:
        whole_days = np.linalg.matrix_power(normalised(products[STEPS]), int(min(count, 1024)))
        rows[days == count] = rows[days == count] @ whole_days
    return (rows @ between(products, rest))[:, :, 0]


def _on_grid(steps: np.ndarray, likelihood: Floats) -> Floats:
    """Evidence as (step, day, state). Looks that share a step are averaged, since they may disagree."""
    cells = (steps[-1] // STEPS + 1) * STEPS
    looks = np.bincount(steps, minlength=cells)[:, None]
    sums = np.stack([np.bincount(steps, column, cells) for column in np.log(likelihood).T], axis=1)
    logs = sums / np.maximum(looks, 1)
    evidence = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.ascontiguousarray(evidence.reshape(-1, STEPS, likelihood.shape[1]).transpose(1, 0, 2))


def relaxing(table: Floats, time_constant_s: float) -> Floats:
    """The chain (step, from, to) that fades into a table (slot, state)."""
    stays, table = math.exp(-STEP_S / time_constant_s), table.repeat(STEPS // SLOTS, axis=0)
    return stays * np.eye(table.shape[1]) + (1 - stays) * np.roll(table, -1, axis=0)[:, None, :]


def _forward(chain: Floats, evidence: Floats, at_midnight: Floats) -> tuple[Floats, Floats]:
    """All days run side by side; each starts from where the day before ended in the previous pass."""
    expected, belief = [], at_midnight
    for transitions, seen in zip(chain, evidence, strict=True):
        expected.append(belief)
        belief = (belief * seen).dot(transitions)
    return np.array(expected), np.vstack([at_midnight[:1], normalised(belief)[:-1]])


def _backward(chain: Floats, evidence: Floats, after_midnight: Floats) -> tuple[Floats, Floats]:
    future, chance = [], after_midnight
    for transitions, seen in zip(chain.transpose(0, 2, 1)[::-1].copy(), evidence[::-1], strict=True):
        future.append(chance)
        chance = chance.dot(transitions) * seen
    return np.array(future[::-1]), np.vstack([normalised(chance)[1:], after_midnight[-1:]])


def _smoothed(moves: Floats, width_h: float, prior: Floats) -> Floats:
    kernel = closeness(width_h, STEPS)
    spread = (kernel @ moves.reshape(STEPS, -1)).reshape(moves.shape) / kernel[0].sum()
    return normalised(spread + prior + 1e-7)
