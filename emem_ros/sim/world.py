"""The truth: where everything in a home is, and what hands, a person's or the robot's, can do to it."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.model.records import GRIPPER
from emem_ros.sim import furniture
from emem_ros.sim.home import DRAWER_TRAVEL_M, Body, Home, Item, Support, built_in_home
from emem_ros.sim.mesh import bounds

GAPS_M = (0.15, 0.03)  # the room that hands leave between two things, and the least
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Drawer:
    open: bool = False
    locked: bool = False
    full: bool = False


@dataclass(frozen=True)
class Spot:
    """Where an item stands: on a support, measured from its middle, or in the gripper."""

    place: str
    across_m: float = 0.0
    forward_m: float = 0.0


class World:
    def __init__(self, home: Home | None = None) -> None:
        self.home = home or built_in_home()
        self.items = {item.name: item for item in self.home.items}
        self.supports = {support.name: support for support in self.home.supports}
        self.drawers = {support.name: Drawer() for support in self.home.supports if support.is_drawer}
        self.spots = {item.name: Spot(item.place, item.across_m) for item in self.home.items if item.place}
        self.version = 0  # grows with every change
        self._drawer_model = furniture.drawer()

    def bodies(self) -> list[Body]:
        """All that a camera could see."""
        return [*self.home.shell, *self.home.obstacles, *self.movables()]

    def movables(self) -> list[Body]:
        """The drawers, and the items that stand somewhere in the home."""
        drawers = [Body(name, None, self._drawer_model, self._pose_of(self.supports[name])) for name in self.drawers]
        return drawers + [self._body(name) for name, spot in self.spots.items() if spot.place != GRIPPER]

    def item(self, name: str) -> Item:
        return _named("object", name, self.items)

    def support(self, name: str) -> Support:
        return _named("place", name, self.supports)

    def place_of(self, name: str) -> str | None:
        """None for an item that is not in the home."""
        spot = self.spots.get(self.item(name).name)
        return spot.place if spot else None

    def position_of(self, name: str) -> Vec3 | None:
        """An item's centre; None if it is held or not in the home."""
        return None if self.place_of(name) in (None, GRIPPER) else self._body(self.item(name).name).box.center

    def items_at(self, place: str) -> list[str]:
        return [name for name, spot in self.spots.items() if spot.place == place]

    def put(self, name: str, place: str, across_m: float | None = None) -> None:
        """Stands an item at a place: `across_m` from its middle, or else where there is room."""
        item, support = self.item(name), self.support(place)
        if across_m is None:
            across_m = self.room_for(item.name, support.name)
        if across_m is None:
            raise InputError(f"there is no room for the {item.name} on the {support.name}")
        if not abs(across_m) <= support.width_m / 2:
            raise InputError(f"{across_m} m from its middle is off the {support.name}, {support.width_m} m wide")
        self._set(item.name, Spot(support.name, across_m))

    def room_for(self, name: str, place: str, near_m: float = 0.0) -> float | None:
        """The free spot of a place that is nearest to `near_m` from its middle; None if it has none."""
        support, width = self.support(place), bounds(self.item(name).model).size[1]
        others = [body for body in (*self.home.obstacles, *self.movables()) if body.name not in (name, *self.drawers)]
        standing = [body.box for body in others if abs(body.box.bottom - support.pose.position[2]) < 0.03]
        limit = (support.width_m - width) / 2 - 0.03
        nearest_first = sorted(np.arange(-limit, limit, 0.02), key=lambda across: abs(across - near_m))
        for gap_m, across in itertools.product(GAPS_M, nearest_first):
            point = vec3(self._pose_of(support).apply((0, across, 0)))
            if all(box.distance_xy(point) > width / 2 + gap_m for box in standing):
                return round(float(across), 3)
        return None

    def hide(self, name: str, behind: str = "box") -> None:
        """Stands one item right in front of another, which stays where it is."""
        item, screen = self.item(name), self.item(behind)
        spot = self.spots.get(item.name)
        if spot is None or spot.place == GRIPPER or screen is item:
            raise InputError(f"the {item.name} does not stand anywhere that the {screen.name} could hide it")
        clear_m = (bounds(item.model).size[0] + bounds(screen.model).size[0]) / 2 + 0.02
        self._set(screen.name, replace(spot, forward_m=spot.forward_m + clear_m))

    def remove(self, name: str) -> None:
        """Takes an item out of the home."""
        self.spots.pop(self.item(name).name, None)
        self.version += 1

    def hold(self, name: str) -> None:
        self._set(self.item(name).name, Spot(GRIPPER))

    def set_drawer(self, name: str, **state: bool) -> None:
        """Changes any of `open`, `locked` and `full`."""
        drawer = _named("drawer", name, {name: name for name in self.drawers})
        self.drawers[drawer] = replace(self.drawers[drawer], **state)
        self.version += 1

    def _set(self, name: str, spot: Spot) -> None:
        self.spots[name] = spot
        self.version += 1

    def _pose_of(self, support: Support) -> Pose:
        pulled_out = support.is_drawer and self.drawers[support.name].open
        return support.pose @ Pose((DRAWER_TRAVEL_M if pulled_out else 0.0, 0.0, 0.0))

    def _body(self, name: str) -> Body:
        item, spot = self.items[name], self.spots[name]
        support = self.supports[spot.place]
        pose = self._pose_of(support) @ Pose((spot.forward_m, spot.across_m, 0.01 if support.is_drawer else 0.0))
        return Body(name, item.label, item.model, pose)


def _named(what: str, name: str, among: Mapping[str, _Value]) -> _Value:
    try:
        return among[name_key(name)]
    except KeyError:
        raise unknown(what, name, among) from None
