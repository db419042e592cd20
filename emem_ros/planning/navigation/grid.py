"""The occupancy grid: what is solid, what hides what, and (through `roadmap`) how far it is to drive."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats
from emem_ros.planning.navigation.enclosure import outdoors
from emem_ros.planning.navigation.roadmap import Roadmap
from emem_ros.planning.navigation.walls import Mask, find_walls

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
_OCCUPIED_FROM = 65  # Nav2's default `occupied_thresh`


class Grid:
    """A map as in `nav_msgs/OccupancyGrid`: `cells[row, column]`, rows along y, `origin` at the corner of cell (0, 0).

    Points are (x, y) in the map frame, one or an array of shape (..., 2). Off the map everything is solid.
    """

    def __init__(self, cells: ArrayLike, resolution_m: float, origin: tuple[float, float, float] = (0.0, 0.0, 0.0)):
        self.cells = np.asarray(cells, dtype=np.int8)
        if self.cells.ndim != 2 or not self.cells.size or not 0 < resolution_m < math.inf:
            raise InputError(f"not a map: {self.cells.shape} cells of {resolution_m} m")
        self.resolution_m = float(resolution_m)
        self.origin = origin  # x, y, yaw
        self.solid: Mask = (self.cells >= _OCCUPIED_FROM) | (self.cells < 0)
        cos, sin = math.cos(origin[2]), math.sin(origin[2])
        self._axes = np.array([[cos, -sin], [sin, cos]])
        self._roadmaps: dict[float, Roadmap] = {}

    @staticmethod
    def from_boxes(
        obstacles: Iterable[Box], low: tuple[float, float], high: tuple[float, float], resolution_m: float = 0.05
    ) -> Grid:
        """The floor between two corners, free but for the footprints of the obstacles."""
        columns, rows = np.ceil(np.subtract(high, low) / resolution_m - 1e-6).astype(int)
        cells = np.full((rows, columns), FREE, np.int8)
        xs, ys = (low[axis] + (np.arange(n) + 0.5) * resolution_m for axis, n in enumerate((columns, rows)))
        for box in obstacles:
            dx, dy = xs[None, :] - box.center[0], ys[:, None] - box.center[1]
            cos, sin = math.cos(box.yaw), math.sin(box.yaw)
            length, width = (max(side, resolution_m) / 2 + 1e-6 for side in box.size[:2])
            cells[(np.abs(cos * dx + sin * dy) <= length) & (np.abs(cos * dy - sin * dx) <= width)] = OCCUPIED
        return Grid(cells, resolution_m, (*low, 0.0))

    @cached_property
    def clearance_m(self) -> Floats:
        """From each cell's centre to the nearest solid."""
        from scipy.ndimage import distance_transform_edt

        cells_away = distance_transform_edt(np.pad(~self.solid, 1))[1:-1, 1:-1]
        return np.maximum(cells_away - 0.5, 0.0) * self.resolution_m

    @cached_property
    def walls(self) -> Mask:
        """The solid cells that are walls, by their shape. The rest may be furniture, which a camera can see over."""
        return find_walls(self.solid, self.resolution_m)

    @property
    def has_lost_its_unknown(self) -> bool:
        """Whether the map looks as if what was never seen had been loaded as free."""
        edge = np.concatenate([self.solid[0], self.solid[-1], self.solid[:, 0], self.solid[:, -1]])
        return bool(edge.mean() < 0.5 and self.solid.any() and self.cells.min() >= 0)

    @cached_property
    def indoors(self) -> Grid:
        """This map; or, if it has lost its unknown cells, one on which all outside the walls is unknown again."""
        if not self.has_lost_its_unknown:
            return self
        return Grid(
            np.where(outdoors(self.solid, self.resolution_m), UNKNOWN, self.cells), self.resolution_m, self.origin
        )

    def roadmap(self, radius_m: float) -> Roadmap:
        """Where a round base of this radius can drive. It is built once."""
        if radius_m not in self._roadmaps:
            self._roadmaps[radius_m] = Roadmap(self, radius_m)
        return self._roadmaps[radius_m]

    def cell_of(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Rows and columns, which may lie off the map."""
        local = (np.asarray(points, dtype=float) - self.origin[:2]) @ self._axes
        cells = np.floor(local / self.resolution_m).astype(np.intp)
        return cells[..., 1], cells[..., 0]

    def center_of(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        return (np.stack([columns, rows], axis=-1) + 0.5) * self.resolution_m @ self._axes.T + self.origin[:2]

    def sample(self, layer: NDArray[np.generic], points: ArrayLike, outside: float | bool) -> NDArray[np.generic]:
        """The values of a layer of the map's shape, such as `solid`, at points."""
        rows, columns = self.cell_of(points)
        inside = (rows >= 0) & (rows < layer.shape[0]) & (columns >= 0) & (columns < layer.shape[1])
        return np.where(inside, layer[rows * inside, columns * inside], outside)

    def is_free(self, points: ArrayLike, radius_m: float = 0.0) -> Mask:
        """Whether a round base fits at each point."""
        return np.asarray(self.sample(self.clearance_m, points, 0.0), dtype=float) >= max(radius_m, 1e-9)

    def crossed_m(self, layer: Mask, starts: ArrayLike, ends: ArrayLike) -> Floats:
        """How much of each straight line runs through a layer. Starts and ends broadcast."""
        start, end = np.asarray(starts, dtype=float), np.asarray(ends, dtype=float)
        lengths = np.linalg.norm(end - start, axis=-1)
        steps = int(np.max(lengths, initial=0.0) / (0.7 * self.resolution_m)) + 1
        shares = ((np.arange(steps) + 0.5) / steps)[:, None]
        along = start[..., None, :] + shares * (end - start)[..., None, :]
        return np.count_nonzero(self.sample(layer, along, True), axis=-1) * lengths / steps

    def line_of_sight(self, starts: ArrayLike, ends: ArrayLike, over_furniture: bool = False) -> Mask:
        """Whether nothing solid lies between; or, `over_furniture`, no wall."""
        return self.crossed_m(self.walls if over_furniture else self.solid, starts, ends) == 0
