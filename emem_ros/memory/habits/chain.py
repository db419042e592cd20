"""A Markov chain over an object's states whose transitions depend on the time of day, fitted by EM."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.durations import DAY, HOUR
from emem_ros.memory.habits.clock import SLOT_S, SLOTS
from emem_ros.memory.habits.diary import Diary
from emem_ros.memory.habits.tables import closeness

CHAINS = ("sharp", "smooth, lately")
P = dict(w=0.27, a=0.15, tau=4.0, hl=60, w2=0.8, hl2=12, a2=0.5, cold=12, warm=5, init=2.0)


def fit_chains(diary: Diary, likelihood: Floats, table: Floats, start: Floats | None) -> tuple[Floats, Floats]:
    """The `CHAINS` (chain, slot, from, to), and what the first expected just before each of the diary's looks.

    `table` (slot, state) shapes the prior. `start` is an earlier fit to go on from.
    """
    slots = np.rint(diary.local_s / SLOT_S).astype(int)
    slots -= slots[0] // SLOTS * SLOTS
    evidence = _on_grid(slots, likelihood)
    days = evidence.shape[1]
    age_days = np.arange(days)[::-1, None]
    prior = _relaxing(table, P["tau"] * HOUR)
    chain = _relaxing(table, P["init"] * HOUR) if start is None else 0.98 * start + 0.02 * prior
    at_midnight, after_midnight = np.tile(table[0], (days, 1)), np.ones_like(evidence[0])
    for turn in range(P["cold"] if start is None else P["warm"]):
        for _ in range(1 if turn else 2):
            expected, at_midnight = _forward(chain, evidence, at_midnight)
            future, after_midnight = _backward(chain, evidence, after_midnight)
        past = expected * evidence
        past /= ((past[-1] @ chain[-1]) * future[-1]).sum(axis=1, keepdims=True)
        moves, fitted = (past * 0.5 ** (age_days / P["hl"])).transpose(0, 2, 1) @ future * chain, chain
        chain = _smoothed(moves, P["w"], P["a"] * prior)
    recent_moves = (past * 0.5 ** (age_days / P["hl2"])).transpose(0, 2, 1) @ future * fitted
    before_looks = expected[slots % SLOTS, slots // SLOTS]
    chains = np.stack([chain, _smoothed(recent_moves, P["w2"], P["a2"] * prior)])
    return chains, before_looks / before_looks.sum(axis=1, keepdims=True)


def advance(chains: Floats, beliefs: Floats, from_local_s: float, to_local_s: float) -> Floats:
    """Each chain's belief (chain, state) some time later."""
    rows = beliefs[:, None, :]
    days, rest_s = divmod(max(to_local_s - from_local_s, 0.0), DAY)
    position = from_local_s % DAY / SLOT_S
    if days:
        whole_day = _run(chains, np.eye(chains.shape[-1]), position, position + SLOTS)
        whole_day /= whole_day.sum(axis=-1, keepdims=True)
        rows = rows @ np.linalg.matrix_power(whole_day, int(min(days, 1024)))
    return _run(chains, rows, position, position + rest_s / SLOT_S)[:, 0]


def _run(chains: Floats, rows: Floats, position: float, end: float) -> Floats:
    while position < end:
        slot = math.floor(position)
        share = min(slot + 1, end) - position
        moved = rows @ chains[:, slot % SLOTS]
        rows = moved if share == 1 else rows + share * (moved - rows)
        position = slot + 1
    return rows


def _on_grid(slots: np.ndarray, likelihood: Floats) -> Floats:
    """Evidence as (slot, day, state). Looks that share a slot are averaged, since they may disagree."""
    cells = (slots[-1] // SLOTS + 1) * SLOTS
    looks = np.bincount(slots, minlength=cells)[:, None]
    logs = np.stack([np.bincount(slots, column, cells) for column in np.log(likelihood).T], axis=1)
    logs /= np.maximum(looks, 1)
    evidence = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.ascontiguousarray(evidence.reshape(-1, SLOTS, likelihood.shape[1]).transpose(1, 0, 2))


def _relaxing(table: Floats, time_constant_s: float) -> Floats:
    stays = math.exp(-SLOT_S / time_constant_s)
    return stays * np.eye(table.shape[1]) + (1 - stays) * np.roll(table, -1, axis=0)[:, None, :]


def _forward(chain: Floats, evidence: Floats, at_midnight: Floats) -> tuple[Floats, Floats]:
    """All days run side by side; each starts from where the day before ended in the previous pass."""
    expected, belief = np.empty_like(evidence), at_midnight
    for slot in range(SLOTS):
        expected[slot] = belief
        belief = (belief * evidence[slot]).dot(chain[slot])
    return expected, np.vstack([at_midnight[:1], (belief / belief.sum(axis=1, keepdims=True))[:-1]])


def _backward(chain: Floats, evidence: Floats, after_midnight: Floats) -> tuple[Floats, Floats]:
    future, chance = np.empty_like(evidence), after_midnight
    for slot in reversed(range(SLOTS)):
        future[slot] = chance
        chance = chance.dot(chain[slot].T) * evidence[slot]
    return future, np.vstack([(chance / chance.sum(axis=1, keepdims=True))[1:], after_midnight[-1:]])


def _smoothed(moves: Floats, width_h: float, prior: Floats) -> Floats:
    kernel = closeness(width_h)
    chain = np.tensordot(kernel / kernel[0].sum(), moves, 1) + prior + 1e-7
    return chain / chain.sum(axis=-1, keepdims=True)
