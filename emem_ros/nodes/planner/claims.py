"""Robots that share a memory tell each other what they are about to rescan, and what they just have."""

from __future__ import annotations

import time
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from emem_ros.msg import Claim

_REPEAT_S = 1.0
_HOLD_S = 6.0  # so the claim of a robot that dies, or drops off the network, lapses
_LONGEST_HOLD_S = 60.0
_KEPT_S = 300.0  # after the look: one that settled nothing would else draw each of the other robots in turn


class Claims:
    """Where two robots claim a spot at the same moment, the one whose name sorts first keeps it."""

    def __init__(self, node: Node, topic: str):
        self._name = node.get_fully_qualified_name()
        self._own: frozenset[str] = frozenset()
        self._done: dict[str, float] = {}  # by spot: until when it stays claimed
        self._others: dict[str, tuple[frozenset[str], float]] = {}  # by robot: its spots, and until when
        self._publisher = node.create_publisher(Claim, topic, 10)
        node.create_subscription(Claim, topic, self._on_claim, 10)
        node.create_timer(_REPEAT_S, self._repeat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def claim(self, spots: frozenset[str]) -> None:
        if spots != self._own:
            if not self._own & self.of_others():  # or it has given way
                kept = {spot: self._done[spot] for spot in self._kept()}
                self._done = kept | dict.fromkeys(self._own, time.monotonic() + _KEPT_S)
            self._own = spots
            self._publish()

    def of_others(self) -> frozenset[str]:
        now = time.monotonic()
        current = [(robot, spots) for robot, (spots, until) in self._others.items() if now < until]
        return frozenset().union(*(spots if robot < self._name else spots - self._own for robot, spots in current))

    def _repeat(self) -> None:
        if self._own or self._kept():
            self._publish()

    def _kept(self) -> set[str]:
        return {spot for spot, until in self._done.items() if time.monotonic() < until}

    def _publish(self) -> None:
        self._publisher.publish(Claim(robot=self._name, spots=sorted(self._own | self._kept()), hold_s=_HOLD_S))

    def _on_claim(self, claim: Any) -> None:
        if claim.robot != self._name:
            now = time.monotonic()
            current = {robot: entry for robot, entry in self._others.items() if now < entry[1]}
            self._others = current | {claim.robot: (frozenset(claim.spots), now + min(claim.hold_s, _LONGEST_HOLD_S))}
