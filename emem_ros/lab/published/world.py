"""A stand-in for AI2-THOR: holders and what is in them, as the episode's history and its expected actions show."""

from __future__ import annotations

import math

from emem_ros.geometry.pose import Vec3
from emem_ros.lab.published.episodes import HOLDERS, SHUT, Act, Probe, Seen, type_of

ENDINGS = ("MemoryInsufficient", "Done", "Stop")
_IDLE = ("RotateLeft", "RotateRight", "MoveForward")
ACTIONS = (
    "Navigate",
    "PickUp",
    "PutObject",
    "Open",
    "Close",
    "ToggleOn",
    "ToggleOff",
    "TransferContents",
    *_IDLE,
    *ENDINGS,
)


def holder_of(at: Vec3, holders: dict[str, Vec3]) -> str | None:
    """The nearest, which is all that positions tell."""
    return min(holders, key=lambda id: math.dist(at, holders[id]), default=None)


class World:
    def __init__(self, probe: Probe) -> None:
        self._scene, history = probe.scene, [step for step in probe.history if step.scene == probe.scene]
        self._positions = {id: at for step in history for id, at in step.visible.items()}
        acts = [*(step.act for step in history), *probe.expected]
        ids = {*self._positions, *(act.target for act in acts if act.target)}
        used = {act.target for act in acts if act.target and act.kind in ("PutObject", "Open")}
        self.holders = sorted(id for id in ids if type_of(id) in HOLDERS or id in used)
        located = {id: at for id, at in self._positions.items() if id in self.holders}
        self._where = {id: holder_of(at, located) for id, at in self._positions.items() if id not in self.holders}
        opened = {step.act.target: step.succeeded for step in history if step.act.kind == "Open"}
        self._locked = {id for id, succeeded in opened.items() if not succeeded}
        self._open: set[str] = set()
        self._at: str | None = None
        self.held: str | None = None
        self._follow([step.act for step in history if step.succeeded], probe.expected)

    def _follow(self, done: list[Act], expected: tuple[Act, ...]) -> None:
        held = at = None
        for act in done:
            held = act.target if act.kind == "PickUp" else held
            if act.kind == "PutObject" and held:
                self._where[held], held = act.target, None
        for act in expected:
            at = act.target if act.target in self.holders and act.kind != "PutObject" else at
            if act.kind in ("PickUp", "ToggleOn", "ToggleOff") and act.target and act.target not in self.holders:
                self._where[act.target] = at or self._where.get(act.target) or next(iter(self.holders), None)
        if [act.kind for act in expected if act.kind in ("PickUp", "PutObject")][:1] == ["PutObject"]:
            self.held = held or "Thing"
        self._locked -= {act.target for act in expected}

    def step(self, act: Act) -> Seen:
        trouble = self._do(act) if act.kind in ACTIONS else "invalid action"
        visible = {id: self._positions.get(id, (0.0, 0.0, 0.0)) for id in self._in_view()}
        return Seen(self._scene, act, not trouble, trouble, visible)

    def _in_view(self) -> list[str]:
        at = self._at
        return (
            []
            if at is None
            else [at, *(id for id, where in self._where.items() if where == at and not self._is_shut(at))]
        )

    def _is_shut(self, id: str) -> bool:
        return type_of(id) in SHUT and id not in self._open

    def _do(self, act: Act) -> str:
        kind, id = act.kind, act.target or ""
        if kind in (*_IDLE, *ENDINGS):
            return ""
        if kind == "Navigate":
            self._at = id if id in self.holders else self._at
            return "" if id in self.holders else "there is no such place"
        if id not in self._in_view():
            return "not there"
        if kind == "Open" and id in self._locked:
            return "locked"
        if kind in ("Open", "Close"):
            self._open = self._open | {id} if kind == "Open" else self._open - {id}
        elif kind == "PickUp":
            if self.held or id in self.holders:
                return "it cannot be picked up"
            self.held, self._where[id] = id, None
        elif kind == "PutObject":
            if self.held is None or self._is_shut(id):
                return "closed" if self.held else "nothing is held"
            self._where[self.held], self.held = id, None
        return ""
