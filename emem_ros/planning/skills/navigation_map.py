"""The floor as this robot may use it: the map less what it must keep out of, and where to stand to see or reach."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.model.records import Place
from emem_ros.planning.navigation.grid import OCCUPIED, Grid
from emem_ros.planning.navigation.roadmap import Point
from emem_ros.planning.robot import BasePose
from emem_ros.planning.settings import Settings
from emem_ros.planning.spots import Spot

_RUG_M, _HEADROOM_M = 0.1, 0.2  # a robot drives over what is lower, and is this much taller than its camera
_OTHER_SIDE_RAD = math.radians(35)
_WELL_INSIDE_M = 0.15
_AT_THE_WALL_M = 0.06  # a thing on a wall, or measured a little into it, is still in sight
_EASY_REACH = 0.8  # of the whole
_LONGEST_STEP_M = 1.0
_GRAZE_M = 0.08  # a path on a grid is no more exact
_COMFORT_M = 0.15  # room to turn in, and for the navigation's goal tolerance


@dataclass(frozen=True)
class BasePlacements:
    """Points of the roadmap that serve a spot, each with the detour that a perfect one would be worth."""

    nodes: NDArray[np.intp]
    penalty_m: Floats


class NavigationMap:
    def __init__(self, grid: Grid, settings: Settings, keep_out: Sequence[Box] = (), tops: Sequence[Box] = ()):
        """`tops` are what the robot would run into, though the map shows floor there."""
        self.grid, self._settings, self.keep_out, self.tops = grid, settings, keep_out, tops
        self.roadmap = _fenced(grid, tuple(keep_out), tuple(tops)).roadmap(settings.base_radius_m)
        self._coarse = self.every(0.2)
        self._placements = lru_cache(maxsize=2048)(self._find_placements)

    def every(self, spacing_m: float) -> NDArray[np.intp]:
        """Points of the roadmap about this far apart."""
        step = max(1, round(spacing_m / self.roadmap.spacing_m))
        return np.flatnonzero(~(self.roadmap.lattice % step).any(axis=1))

    def is_kept_out(self, point: Point) -> bool:
        return any(_inside(box, np.array(point[:2])) for box in self.keep_out)

    def trespasses(self, path: Sequence[Point] | Floats) -> bool:
        """Whether a path enters a room that is kept out. Leaving one is allowed."""
        points = np.array([point[:2] for point in path])
        return any(np.any(np.diff(_inside(box, points).astype(int)) > 0) for box in self.keep_out)

    def runs_into_a_top(self, path: Sequence[Point] | Floats) -> bool:
        """Whether a base that follows a path, in short steps, comes to overlap a top."""
        points = np.array([point[:2] for point in path])
        overlaps = (_gap_m(top, points) < self._settings.base_radius_m - _GRAZE_M for top in self.tops)
        return any(np.any(np.diff(overlap.astype(int)) > 0) for overlap in overlaps)

    def clear_of_tops(self, goal: BasePose) -> BasePose:
        """The nearest pose at which the base is under none."""
        under = any(top.distance_xy((goal.x, goal.y, 0.0)) < self._settings.base_radius_m for top in self.tops)
        if not under or (node := self.roadmap.nearest(goal)) < 0:
            return goal
        x, y = self.roadmap.points[node].tolist()
        return BasePose(x, y, goal.yaw)

    def step_closer(self, point: Point, start: Point, short_m: float) -> BasePose | None:
        """The goal, straight ahead or aside, that brings a base nearest to a point if it stops `short_m` before it.

        The same goal again would not do: within its tolerance, a navigation succeeds without moving.
        """
        here, target, points = np.array(start[:2]), np.array(point[:2]), self.roadmap.points
        length_m = np.linalg.norm(points - here, axis=1)
        nodes = np.flatnonzero((length_m > short_m) & (length_m < short_m + _LONGEST_STEP_M))
        nodes = nodes[self.roadmap.distances_m(start)[nodes] < 1.1 * length_m[nodes] + self.roadmap.spacing_m]
        ends = here + (points[nodes] - here) * (1 - short_m / length_m[nodes, None])
        range_m = np.linalg.norm(ends - target, axis=1)
        if range_m.min(initial=np.inf) >= math.dist(here, target):
            return None
        stretch_m = np.maximum(0.0, range_m - _EASY_REACH * self._settings.reach_m)
        best = int(np.argmin(stretch_m + 0.05 * length_m[nodes]))
        x, y = points[nodes[best]].tolist()
        return BasePose(x, y, bearing(ends[best].tolist(), point))

    def placements(self, spot: Spot, to_reach: bool = False) -> BasePlacements:
        """A point is measured with a localiser's error, so it may lie in the wall behind its furniture. The side to
        see it from is that of the furniture."""
        point = within = spot.point
        if spot.status and (box := spot.status.place.box):
            inner = np.maximum(0.0, np.divide(box.size, 2) - _WELL_INSIDE_M)
            within = vec3(box.pose.apply(np.clip(box.pose.unapply(point), -inner, inner)))
        at, seen = ((round(x * 20) / 20, round(y * 20) / 20) for x, y, _ in (point, within))
        return self._placements(at, seen, round(spot.width_m, 1), to_reach)

    def stand_off(
        self, spot: Spot, start: Point, to_reach: bool = False, tried: Sequence[Point] = ()
    ) -> tuple[BasePose, float] | None:
        """The best pose that faces a spot, and the drive to it; if possible, on another side than those `tried`."""
        placements = self.placements(spot, to_reach)
        drive_m, points = self.roadmap.distances_m(start)[placements.nodes], self.roadmap.points[placements.nodes]
        cost_m = drive_m + placements.penalty_m + self.same_side_m(spot, placements, tried)
        if not np.isfinite(cost_m).any():
            return None
        best = int(np.argmin(cost_m))
        x, y = points[best].tolist()
        return BasePose(x, y, bearing((x, y), spot.point)), float(drive_m[best])

    def same_side_m(self, spot: Spot, placements: BasePlacements, tried: Sequence[Point]) -> Floats:
        """For each placement, the detour that it is worth not to repeat the direction of an earlier try."""
        penalty_m = np.zeros(len(placements.nodes))
        for earlier in tried:
            offsets = (spot.point[:2] - self.roadmap.points[placements.nodes]) @ (1, 1j)
            apart_rad = np.abs(np.angle(offsets * np.exp(-1j * bearing(earlier, spot.point))))
            penalty_m += np.interp(apart_rad, (0.0, _OTHER_SIDE_RAD, 2 * _OTHER_SIDE_RAD), (25.0, 3.0, 0.0))
        return penalty_m

    def anchor(self, spot: Spot, start: Point) -> int:
        """The best placement of a reachable spot. It is the same from anywhere, so its distances stay cached."""
        placements = self.placements(spot)
        cost_m = np.where(np.isfinite(self.roadmap.distances_m(start)[placements.nodes]), placements.penalty_m, np.inf)
        return int(placements.nodes[np.argmin(cost_m)])

    def sees(self, eyes: Floats, targets: Floats) -> NDArray[np.bool_]:
        """Whether no wall stands between. Shapes (..., 2) broadcast."""
        back = (eyes - targets) / np.maximum(np.linalg.norm(eyes - targets, axis=-1, keepdims=True), 1e-6)
        return self.grid.line_of_sight(eyes, targets + _AT_THE_WALL_M * back, over_furniture=True)

    def direct_path(self, start: Point, goal: Point) -> Sequence[Point] | Floats:
        """The way that a navigation would take, which knows of no keep-out rooms."""
        path = self.grid.roadmap(self._settings.base_radius_m).path(start, goal, straightened=False)
        return [start, goal] if path is None else path

    def way_round(self, start: BasePose, goal: BasePose) -> list[BasePose]:
        """Goals that lead the navigation round the keep-out rooms and the tops; none if there is no such way."""
        if self.is_kept_out(goal) or (corners := self.roadmap.path(start, goal)) is None:
            return []
        if self.tops:  # a navigation that stops short of a corner would cut it, so it is sent on beyond
            ways = np.diff(corners[:-1], axis=0)
            beyond = corners[1:-1] + self._settings.goal_tolerance_m * ways / np.linalg.norm(ways, axis=1)[:, None]
            nodes = [self.roadmap.nearest(point) for point in beyond]
            corners = np.vstack([corners[:1], self.roadmap.points[nodes], corners[-1:]])
        legs = zip(corners[1:-1].tolist(), corners[2:].tolist(), strict=True)
        return [*(BasePose(corner[0], corner[1], bearing(corner, after)) for corner, after in legs), goal]

    def _find_placements(self, at: Point, seen: Point, width_m: float, to_reach: bool) -> BasePlacements:
        settings, target = self._settings, np.array(at)
        if self.is_kept_out(at):
            return BasePlacements(np.empty(0, np.intp), np.empty(0))
        if to_reach:
            sure_m = 0.95 * settings.reach_m - settings.goal_tolerance_m  # in reach wherever the navigation stops
            nodes, best_m = np.arange(len(self.roadmap.points)), min(_EASY_REACH * settings.reach_m, sure_m)
            far_m = settings.reach_m + 0.5
        else:
            fits_m = 0.6 * width_m / math.tan(min(settings.field_of_view_rad, 2.0) / 2)
            nodes, best_m = self._coarse, max(settings.stand_off_m, min(fits_m, 3.0))
            far_m = best_m + settings.view_range_m - settings.stand_off_m + 0.1
        range_m = np.linalg.norm(self.roadmap.points[nodes] - target, axis=1)
        near = (range_m <= far_m) & (range_m > settings.base_radius_m)
        nodes, range_m = nodes[near], range_m[near]
        in_sight = self.sees(self.roadmap.points[nodes], np.array(seen))
        if in_sight.any():  # otherwise what looks like a wall is a thin shelf, or the thing itself
            nodes, range_m = nodes[in_sight], range_m[in_sight]
        over_m = self.grid.crossed_m(self.grid.solid, self.roadmap.points[nodes], target)
        cramped_m = np.maximum(0.0, settings.base_radius_m + _COMFORT_M - self.roadmap.clearance_m[nodes])
        off_m = np.abs(range_m - best_m)
        penalty_m = 0.5 * off_m + 3 * off_m**2 + 2 * (over_m - over_m.min(initial=np.inf)) + 10 * cramped_m
        if to_reach:
            penalty_m += 5 * np.maximum(0.0, range_m - sure_m)
            penalty_m += np.where(range_m > 0.95 * settings.reach_m, 20 * range_m / settings.reach_m, 0.0)
        return BasePlacements(nodes, penalty_m)


def bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def unmapped_tops(grid: Grid, places: Iterable[Place], floor_z: float, settings: Settings) -> tuple[Box, ...]:
    """The surfaces at the robot's height of which a lidar has mapped only the legs, or nothing."""
    low, high = floor_z + _RUG_M, floor_z + settings.camera_height_m + _HEADROOM_M
    boxes = (place.box for place in places if place.kind == "surface" and place.box)
    return tuple(box for box in boxes if low < box.top < high and not _is_mapped(grid, box))


@lru_cache(maxsize=4)
def navigation_map_of(
    grid: Grid, settings: Settings, keep_out: tuple[Box, ...], tops: tuple[Box, ...]
) -> NavigationMap:
    """Tasks on the same map share what was worked out about it."""
    return NavigationMap(grid, settings, keep_out, tops)


def _is_mapped(grid: Grid, top: Box) -> bool:
    """Whether no base could stand under any of it, to within the map's grain."""
    along, across = (np.linspace(-side / 2, side / 2, 9) for side in top.size[:2])
    points = top.pose.apply(np.stack(np.meshgrid(along, across, 0.0), axis=-1).reshape(-1, 3))[:, :2]
    return not grid.is_free(points, 1.5 * grid.resolution_m).any()


@lru_cache(maxsize=4)
def _fenced(grid: Grid, rooms: tuple[Box, ...], tops: tuple[Box, ...]) -> Grid:
    if not (rooms or tops):
        return grid
    cells = grid.cells.copy()
    rows, columns = np.nonzero(~grid.solid)
    centers = grid.center_of(rows, columns)
    for boxes, reach_m in ((rooms, 0.0), (tops, grid.resolution_m / 2)):
        for box in boxes:
            taken = _gap_m(box, centers) <= reach_m
            cells[rows[taken], columns[taken]] = OCCUPIED
    return Grid(cells, grid.resolution_m, grid.origin)


def _inside(box: Box, points: Floats) -> NDArray[np.bool_]:
    return _gap_m(box, points) == 0


def _gap_m(box: Box, points: Floats) -> Floats:
    """How far points of shape (..., 2) lie outside a box's footprint."""
    local = (points - box.center[:2]) @ box.pose.rotation[:2, :2]
    return np.asarray(np.linalg.norm(np.maximum(0.0, np.abs(local) - np.divide(box.size[:2], 2)), axis=-1))
