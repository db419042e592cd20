"""Spots: the things that one look can take in. A small table is one, a long counter several."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.model.records import Place

SPOT_WIDTH_M = 1.2
AT_A_KNOWN_PLACE = 0.7  # the share of `elsewhere` that lies on or in places that the memory knows
_NEVER_ON_IT_M = 0.6  # a thing of this size is looked at by itself, whatever its place
_CONTAINER_WEIGHT = 0.3  # how often a thing turns up in a container where it was never seen, against a surface
_ROOMY_M = 0.4  # a narrower surface holds less
_REST_OF_PLACE = 0.1  # the chance that a thing at its old place is out of sight of its old position
_SEARCH_HOLDS_S = 3600.0


@dataclass(frozen=True)
class Spot:
    key: str
    point: Vec3 = field(compare=False)
    name: str = field(default="", compare=False)  # for people: `the desk`
    status: PlaceStatus | None = field(default=None, compare=False)
    width_m: float = field(default=0.0, compare=False)  # of what has to fit in the picture

    @property
    def place(self) -> str | None:
        return self.status.place.name if self.status else None

    @property
    def container(self) -> str | None:
        """The place that has to be opened to see it."""
        return self.status.place.name if self.status and self.status.place.kind == "container" else None

    @property
    def is_shut(self) -> bool:
        return bool(self.container and self.status and not has_state(self.status, "open"))


def is_locked(status: PlaceStatus) -> bool:
    """Nothing goes into a full drawer, yet it opens."""
    return not status.usable and (has_state(status, "locked") or not has_state(status, "full"))


def has_state(status: PlaceStatus, name: str) -> bool:
    return any(state.name == name and not state.stale for state in status.states)


def at_place(place: Place | str | None) -> str:
    """`on the desk`, `in the drawer`."""
    if isinstance(place, Place):
        return f"{'on' if place.kind == 'surface' else 'in'} the {place.name}"
    return f"at the {place}" if place else "at no named place"


class Layout:
    """The memory's places at one moment, cut into spots."""

    def __init__(self, statuses: Iterable[PlaceStatus], t: float):
        self._t = t
        self._statuses = {name_key(status.place.name): status for status in statuses}
        self._spots = {key: _spots_of(status) for key, status in self._statuses.items()}

    @property
    def statuses(self) -> list[PlaceStatus]:
        return list(self._statuses.values())

    def status(self, name: str | None) -> PlaceStatus | None:
        return self._statuses.get(name_key(name or ""))

    def whereabouts(self, belief: Belief) -> str:
        """Where it was last seen, in words."""
        if status := self.status(belief.place):
            return at_place(status.place)
        if belief.position and not belief.room:
            return f"at ({belief.position[0]:.1f}, {belief.position[1]:.1f})"
        return f"in the {belief.room}" if belief.room else at_place(belief.place)

    def spots(self, name: str | None = None) -> list[Spot]:
        """Those of a place, of all that is in a room, or of the whole home."""
        if name is None:
            return [spot for spots in self._spots.values() for spot in spots]
        key = name_key(name)
        in_room = (other for other, status in self._statuses.items() if name_key(status.place.room or "") == key)
        return self._spots.get(key) or [spot for other in in_room for spot in self._spots[other]]

    def centred(self, spot: Spot) -> Spot:
        """The spot with its aim on its middle, rather than drawn to one object."""
        return (
            next((each for each in self.spots(spot.status.place.name) if each == spot), spot) if spot.status else spot
        )

    def last_spot(self, belief: Belief) -> Spot | None:
        """Where an object was last seen, or said to be."""
        shares = self._shares(belief, belief.place, belief.position)
        return max(shares, key=shares.__getitem__, default=None)

    def chances(self, belief: Belief, anywhere: bool = True) -> dict[Spot, float]:
        """The chance that an object is at each spot. `anywhere` spreads its `elsewhere` over all the places."""
        chances: dict[Spot, float] = {}
        for candidate in belief.candidates:
            for spot, share in self._shares(belief, candidate.place, candidate.position).items():
                chances[spot] = chances.get(spot, 0.0) + candidate.probability * share
        elsewhere = max(belief.elsewhere, 1e-4)  # so that a search goes on to every place
        for spot, share in self._anywhere.items() if anywhere else ():
            chances[spot] = chances.get(spot, 0.0) + AT_A_KNOWN_PLACE * elsewhere * share
        return chances

    @cached_property
    def _anywhere(self) -> dict[Spot, float]:
        return self.spread(self.spots())

    def spread(self, spots: Sequence[Spot]) -> dict[Spot, float]:
        """Shares that sum to 1: less for containers and ledges, and for what was searched a short while ago."""
        weights = {}
        for spot in spots:
            box = spot.status.place.box if spot.status else None
            ledge = min(1.0, 0.1 + min(box.size[:2]) / _ROOMY_M) if box else 1.0
            weights[spot] = _CONTAINER_WEIGHT if spot.container else ledge
            if spot.status and spot.status.last_searched is not None:
                age_s = max(0.0, self._t - spot.status.last_searched)
                weights[spot] *= 1 - 0.8 * spot.status.coverage * math.exp(-age_s / _SEARCH_HOLDS_S)
        total = sum(weights.values())
        return {spot: weight / total for spot, weight in weights.items()}

    def _shares(self, belief: Belief, place: str | None, position: Vec3 | None) -> dict[Spot, float]:
        status, width_m = self.status(place), max(belief.size[:2]) if belief.size else 0.0
        if position is None:
            spots = self.spots(place) if place else []
            if not spots and status and status.place.box:  # a room with no furniture that the memory knows of
                box = status.place.box
                spots = [Spot(name_key(status.place.name), (*box.center[:2], box.bottom + 0.5), f"the {place}")]
            return self.spread(spots)
        spots = self._spots.get(name_key(place or ""), []) if width_m < _NEVER_ON_IT_M else []
        if not spots:
            key = "@" + ",".join(f"{round(value / 0.3)}" for value in position)
            closed_in = status if status and status.place.kind == "container" else None
            name = f"the {place}" if status and status.place.kind != "room" else f"the {belief.label}'s spot"
            return {Spot(key, position, name, closed_in, width_m): 1.0}
        nearest = min(spots, key=lambda spot: math.dist(spot.point[:2], position[:2]))
        others = {spot: _REST_OF_PLACE / len(spots) for spot in spots if spot != nearest}
        aim = (
            nearest.point
            if nearest.container
            else vec3((a + b) / 2 for a, b in zip(nearest.point, position, strict=True))
        )
        return {replace(nearest, point=aim): 1.0 - sum(others.values()), **others}


def _spots_of(status: PlaceStatus) -> list[Spot]:
    place = status.place
    if place.box is None or place.kind == "room":
        return []
    points = [place.box.center] if place.kind == "container" else _tiles(place.box)
    key, name = name_key(place.name), f"the {place.name}"
    return [Spot(f"{key}#{number}", point, name, status) for number, point in enumerate(points)]


@lru_cache(maxsize=1024)
def _tiles(box: Box) -> list[Vec3]:
    """The middles of equal parts of a surface, each no wider than a spot, at the height of small things on it."""
    along, across = ([((i + 0.5) / n - 0.5) * side for i in range(n)] for side, n in map(_parts, box.size[:2]))
    return [vec3(box.pose.apply((x, y, box.size[2] / 2 + 0.05))) for x in along for y in across]


def _parts(side_m: float) -> tuple[float, int]:
    return side_m, min(20, max(1, math.ceil(side_m / SPOT_WIDTH_M - 1e-6)))
