"""The search of one spot, from where the robot stands: open it, look until the memory has decided, close it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Vec3, wrap_angle
from emem_ros.model.answers import Belief
from emem_ros.planning.job import Outcome
from emem_ros.planning.search.request import Request
from emem_ros.planning.skills.navigation_map import bearing
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.spots import SPOT_WIDTH_M, Spot

_LOOKS = 3  # while it is still believed to be there, a few more frames cost less than another drive
_CORNERS = np.array([(x, y, 0.0) for x in (-1, 1) for y in (-1, 1)])


@dataclass(frozen=True)
class Found:
    belief: Belief
    spot: Spot
    opened: bool = False  # the robot opened the spot's container, and it is still open


class SpotSearch:
    """Only what is seen after it is made counts, and of that only what `counts` accepts."""

    def __init__(self, skills: Skills, request: Request, counts: Callable[[Belief], bool] = lambda _: True):
        self._skills, self._request, self._counts = skills, request, counts
        self._since = skills.robot.now()

    def run(self, spot: Spot) -> Found | Outcome | None:
        """What was found, if anything; or the outcome of a container that did not open."""
        skills, was_shut = self._skills, spot.is_shut
        if was_shut and not (outcome := skills.open(spot)).succeeded:
            return outcome
        for _ in range(_LOOKS):
            skills.gaze.look_at(spot.point, self.has_seen)
            expected = self.still_expected(spot)
            if (found := self.found()) or all(b.unverifiable and b.last_seen <= self._since for b in expected):
                break
        for point in () if found else self._rest_of(spot):
            if skills.gaze.look_at(point, self.has_seen) and (found := self.found()):
                break
        if found and spot.container and found.spot.container == spot.container:
            return Found(found.belief, spot, opened=was_shut)
        if was_shut:
            skills.close(spot)
        return found

    def _rest_of(self, spot: Spot) -> list[Vec3]:
        """Where to look for the ends of a surface, if the robot stands too near to take it all in."""
        if spot.container or not (spot.status and (box := spot.status.place.box)):
            return []
        eye, half_rad = self._skills.gaze.corrected_pose(), self._skills.settings.field_of_view_rad / 2
        middle, halves = box.pose.unapply(self._skills.layout().centred(spot).point), np.divide(box.size, 2)
        corners = box.pose.apply(np.clip(middle + _CORNERS * SPOT_WIDTH_M / 2, -halves, halves))
        ahead, range_m = bearing(eye, spot.point), math.dist(eye[:2], spot.point[:2])
        turns = [wrap_angle(bearing(eye, corner) - ahead) for corner in corners.tolist()]
        headings = (
            ahead + side * min(side * turn - 0.7 * half_rad, 1.7 * half_rad)
            for side, turn in ((-1, min(turns)), (1, max(turns)))
            if side * turn > half_rad
        )
        return [(eye.x + range_m * math.cos(to), eye.y + range_m * math.sin(to), spot.point[2]) for to in headings]

    def has_seen(self) -> bool:
        return bool(self._sighted())

    def found(self) -> Found | None:
        """An object counts as found once it is seen from near by. One that is seen from afar is only a good lead."""
        skills = self._skills
        for belief in self._sighted():
            spot, near_m = skills.layout().last_spot(belief), skills.settings.view_range_m + 0.3
            if spot and math.dist(skills.pose()[:2], spot.point[:2]) <= near_m + spot.width_m:
                return Found(belief, spot)
        return None

    def still_expected(self, spot: Spot) -> list[Belief]:
        """The objects that the memory has not given up at a spot."""
        layout, beliefs = self._skills.layout(), self._request.beliefs(self._skills.memory, self._skills.robot.now())
        return [b for b in beliefs if b.status != "missing" and b.position and layout.last_spot(b) == spot]

    def _sighted(self) -> list[Belief]:
        known = self._request.known(self._skills.memory, self._skills.robot.now())
        return [b for b in known if b.last_seen > self._since and b.status != "missing" and self._counts(b)]
