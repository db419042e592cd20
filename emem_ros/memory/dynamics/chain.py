"""Markov chains over an object's states whose transitions depend on the time of day, fitted by EM."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.clock import SLOTS, closeness
from emem_ros.memory.dynamics.observation_log import ObservationLog

CHAINS = ("sharp", "smooth", "lately")
STEPS = 2 * SLOTS  # a chain's steps in a day: a meal's moves follow each other within minutes
STEP_S = DAY / STEPS
_COLD_TURNS, _WARM_TURNS = 12, 4
_OVERSHOOT = 0.9  # most moves are never seen, so plain EM creeps: each turn goes this much further again
_LONG_MEMORY_DAYS, _SHORT_MEMORY_DAYS = 60.0, 7.0  # half-lives


def fit_chains(log: ObservationLog, table: Floats, start: Floats | None) -> tuple[Floats, Floats]:
    """The `CHAINS` (chain, step, from, to), and what the first expected just before each of the log's looks.

    `table` (slot, state) shapes the prior. `start` is an earlier fit to go on from.
    """
    steps = np.rint(log.local_s / STEP_S).astype(int)
    steps -= steps[0] // STEPS * STEPS
    evidence = _on_grid(steps, log.evidence())
    days = evidence.shape[1]
    age_days = np.arange(days)[::-1, None]
    table = table.repeat(STEPS // SLOTS, axis=0)
    prior, fresh = _relaxing(table, HOUR), _relaxing(table, 2 * HOUR)
    chain = fitted = fresh if start is None else 0.98 * start + 0.02 * fresh
    at_midnight, after_midnight = np.tile(table[0], (days, 1)), np.ones_like(evidence[0])
    for turn in range(_COLD_TURNS if start is None else _WARM_TURNS):
        chain = _normalised(fitted * np.clip(fitted / chain, 0.5, 2) ** _OVERSHOOT) if turn else chain
        for _ in range(1 if turn else 2):
            expected, at_midnight = _forward(chain, evidence, at_midnight)
            future, after_midnight = _backward(chain, evidence, after_midnight)
        past = expected * evidence
        past /= ((past[-1] @ chain[-1]) * future[-1]).sum(axis=1, keepdims=True)
        moves = (past * 0.5 ** (age_days / _LONG_MEMORY_DAYS)).transpose(0, 2, 1) @ future * chain
        any_hour = 0.03 * prior + 0.1 * _normalised(moves.sum(axis=0) + 1e-9)
        fitted = _smoothed(moves, 0.08, 2 * _smoothed(moves, 0.4, any_hour))
    recent_moves = (past * 0.5 ** (age_days / _SHORT_MEMORY_DAYS)).transpose(0, 2, 1) @ future * chain
    chains = [fitted, _smoothed(moves, 1.0, 3 * any_hour), _smoothed(recent_moves, 0.5, 2 * any_hour)]
    return np.stack(chains), _normalised(expected[steps % STEPS, steps // STEPS])


def advance(chains: Floats, beliefs: Floats, from_local_s: float, elapsed_s: Floats) -> Floats:
    """Each chain's belief (time, chain, state) at later times, which are in order."""
    rows, later = beliefs[:, None, :], []
    position = from_local_s % DAY / STEP_S
    for gap_s in np.diff(elapsed_s, prepend=0.0).tolist():
        days, rest_s = divmod(gap_s, DAY)
        if days:
            whole_day = _normalised(_run(chains, np.eye(chains.shape[-1]), position, position + STEPS))
            rows = rows @ np.linalg.matrix_power(whole_day, int(min(days, 1024)))
        rows = _run(chains, rows, position, position := position + rest_s / STEP_S)
        later.append(rows[:, 0])
    return np.array(later)


def _run(chains: Floats, rows: Floats, position: float, end: float) -> Floats:
    while position < end:
        step = math.floor(position)
        share = min(step + 1, end) - position
        moved = rows @ chains[:, step % STEPS]
        rows = moved if share == 1 else rows + share * (moved - rows)
        position = step + 1
    return rows


def _on_grid(steps: np.ndarray, likelihood: Floats) -> Floats:
    """Evidence as (step, day, state). Looks that share a step are averaged, since they may disagree."""
    cells = (steps[-1] // STEPS + 1) * STEPS
    looks = np.bincount(steps, minlength=cells)[:, None]
    sums = np.stack([np.bincount(steps, column, cells) for column in np.log(likelihood).T], axis=1)
    logs = sums / np.maximum(looks, 1)
    evidence = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.ascontiguousarray(evidence.reshape(-1, STEPS, likelihood.shape[1]).transpose(1, 0, 2))


def _relaxing(table: Floats, time_constant_s: float) -> Floats:
    stays = math.exp(-STEP_S / time_constant_s)
    return stays * np.eye(table.shape[1]) + (1 - stays) * np.roll(table, -1, axis=0)[:, None, :]


def _forward(chain: Floats, evidence: Floats, at_midnight: Floats) -> tuple[Floats, Floats]:
    """All days run side by side; each starts from where the day before ended in the previous pass."""
    expected, belief = [], at_midnight
    for transitions, seen in zip(chain, evidence, strict=True):
        expected.append(belief)
        belief = (belief * seen).dot(transitions)
    return np.array(expected), np.vstack([at_midnight[:1], _normalised(belief)[:-1]])


def _backward(chain: Floats, evidence: Floats, after_midnight: Floats) -> tuple[Floats, Floats]:
    future, chance = [], after_midnight
    for transitions, seen in zip(chain.transpose(0, 2, 1)[::-1].copy(), evidence[::-1], strict=True):
        future.append(chance)
        chance = chance.dot(transitions) * seen
    return np.array(future[::-1]), np.vstack([_normalised(chance)[1:], after_midnight[-1:]])


def _smoothed(moves: Floats, width_h: float, prior: Floats) -> Floats:
    kernel = closeness(width_h, STEPS)
    spread = (kernel @ moves.reshape(STEPS, -1)).reshape(moves.shape) / kernel[0].sum()
    return _normalised(spread + prior + 1e-7)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)
