"""Plays a probe, and gives EMem-Bench's metrics for it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from emem_ros.lab.published.agent import Agent
from emem_ros.lab.published.episodes import Act, Probe, type_of
from emem_ros.lab.published.world import World
from emem_ros.perception.captioner import Describer

METRICS = {
    "sr": "success rate",
    "rar": "redundant action rate",
    "err": "error recurrence rate",
    "aes": "action efficiency",
    "mae": "memory-augmented efficiency",
}
_PER_REDUNDANT = 5  # steps, in the action efficiency


def play(probe: Probe, describer: Describer | None, with_history: bool = True) -> dict[str, Any]:
    world, agent = World(probe), Agent(describer)
    for seen in probe.history if with_history else ():
        agent.take(seen)
    acts: list[Act] = []
    done: list[Act] = []
    acting = agent.act(probe.instruction, probe.scene, world.holders)
    with suppress(StopIteration):
        act = next(acting)
        while len(acts) < probe.max_steps:
            acts.append(act)
            done += [act] * (seen := world.step(act)).succeeded
            if is_complete(probe, done):
                break
            act = acting.send(seen)
    if not is_complete(probe, done) and len(acts) < probe.max_steps:
        done.append(Act("MemoryInsufficient"))
        acts.append(done[-1])
    actions = [{"action_type": act.kind, "target": act.target} for act in acts]
    return {
        "probe": probe.name,
        "level": probe.level,
        **score(probe, acts, is_complete(probe, done)),
        "actions": actions,
    }


def is_complete(probe: Probe, done: Sequence[Act]) -> bool:
    """Each expected action that changes something has been done, in order. A target may be given by its type."""
    left = iter(done)
    wanted = [act for act in probe.expected if act.kind not in ("Navigate", "Open", "Close", "Done", "End")]
    return all(any(_fits(act, each) for each in left) for act in wanted or probe.expected[-1:])


def _fits(expected: Act, done: Act) -> bool:
    return expected.kind == done.kind and expected.target in (None, done.target, type_of(done.target or ""))


def score(probe: Probe, acts: Sequence[Act], succeeded: bool) -> dict[str, float]:
    on_the_way = {act.target for act in probe.expected}

    def triggers(condition: str, act: Act) -> bool:
        if "other than" in condition:
            return act.kind == "Navigate" and act.target not in on_the_way
        return bool(act.target) and act.target in condition and act.kind in condition  # type: ignore[operator]

    redundant = sum(any(triggers(condition, act) for condition in probe.redundant) for act in acts)
    redundant += sum(
        a == c and (a.kind, b.kind) == ("Open", "Close") for a, b, c in zip(acts, acts[1:], acts[2:], strict=False)
    )
    repeated = sum(any(triggers(condition, act) for condition in probe.recurring) for act in acts)
    sr, rar, err = float(succeeded), redundant / max(1, len(acts)), repeated / max(1, len(probe.recurring))
    aes = sr * min(1.0, len(probe.expected) / max(1, len(acts) + _PER_REDUNDANT * redundant))
    return {"sr": sr, "rar": rar, "err": err, "aes": aes, "mae": sr * max(0.0, 1 - rar / 2 - err / 2)}
