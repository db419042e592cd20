"""Where a round base can drive on a map, and how far it is."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emem_ros.geometry.pose import Floats

Point = Sequence[float]  # x and y come first; a third value, such as a yaw or a height, is ignored

_SPACING_M = 0.1
_GOAL_TOLERANCE_M = 0.15
_CACHED_VALUES = 2_000_000
_MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (1, -2), (2, 1), (2, -1))  # lengths come out within 3%


class Cells(Protocol):
    """What a roadmap needs of the grid that it is built on."""

    resolution_m: float

    @property
    def clearance_m(self) -> Floats: ...

    def cell_of(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]: ...

    def center_of(self, rows: ArrayLike, columns: ArrayLike) -> Floats: ...

    def crossed_m(self, mask: NDArray[np.bool_], starts: ArrayLike, ends: ArrayLike) -> Floats: ...


class Roadmap:
    """A lattice of the `points` at which the base fits. One search gives the distance to all of them, and is kept."""

    def __init__(self, grid: Cells, radius_m: float):
        from scipy.ndimage import distance_transform_edt
        from scipy.sparse import csr_matrix

        self.grid, self.radius_m = grid, radius_m
        self._stride = max(1, round(min(_SPACING_M, radius_m) / grid.resolution_m))
        fits = grid.clearance_m[:: self._stride, :: self._stride] >= max(radius_m, 1e-9)
        rows, columns = np.nonzero(fits)
        self.points: Floats = grid.center_of(rows * self._stride, columns * self._stride)
        self.clearance_m: Floats = grid.clearance_m[rows * self._stride, columns * self._stride]
        self.spacing_m = self._stride * grid.resolution_m
        self.lattice = np.stack([rows, columns], axis=-1)  # each point's row and column, in steps of `spacing_m`

        node_at = np.full(fits.shape, -1)
        node_at[rows, columns] = np.arange(len(rows))
        self._nearest = node_at[tuple(distance_transform_edt(~fits, return_distances=False, return_indices=True))]
        starts, ends, lengths = _edges(node_at, self.lattice)
        self._graph = csr_matrix((lengths * self.spacing_m, (starts, ends)), shape=(len(rows), len(rows)))
        self._search = lru_cache(maxsize=max(4, _CACHED_VALUES // max(1, len(rows))))(self._dijkstra)

    def nearest(self, point: Point) -> int:
        """The index of the nearest of `points`; -1 where the base fits nowhere."""
        row, column = self.grid.cell_of((point[0], point[1]))
        rows, columns = self._nearest.shape
        row_in, column_in = round(int(row) / self._stride), round(int(column) / self._stride)
        return int(self._nearest[min(max(row_in, 0), rows - 1), min(max(column_in, 0), columns - 1)])

    def distances_m(self, start: Point) -> Floats:
        """The length of the drive to each of `points`; infinite where there is no way. Do not write to it."""
        return self.distances_from_node_m(self.nearest(start)) if len(self.points) else np.empty(0)

    def distances_from_node_m(self, node: int) -> Floats:
        return self._search(node)[0]

    def path_length_m(self, start: Point, goal: Point) -> float:
        """Infinite where there is no way, or the base does not fit at the goal."""
        node = self.nearest(goal)
        if node < 0 or math.dist(self.points[node], goal[:2]) > _GOAL_TOLERANCE_M:
            return math.inf
        return float(self.distances_m(start)[node])

    def path(self, start: Point, goal: Point, straightened: bool = True) -> Floats | None:
        """Waypoints from start to goal, shape (n, 2): only its corners, or else one for each step of the lattice."""
        if math.isinf(self.path_length_m(start, goal)):
            return None
        previous, nodes = self._search(self.nearest(start))[1], [self.nearest(goal)]
        while previous[nodes[-1]] >= 0:
            nodes.append(previous[nodes[-1]])
        waypoints = np.vstack([start[:2], self.points[nodes[::-1]], goal[:2]])
        return self._straightened(waypoints) if straightened else waypoints

    def _straightened(self, waypoints: Floats) -> Floats:
        too_near = self.grid.clearance_m < max(self.radius_m - self.grid.resolution_m / 2, 1e-9)
        corners = [0]
        while (last := corners[-1]) < len(waypoints) - 1:
            clear = np.flatnonzero(self.grid.crossed_m(too_near, waypoints[last], waypoints[last + 1 : last + 60]) == 0)
            corners.append(last + 1 + int(clear.max(initial=0)))
        return waypoints[corners]

    def _dijkstra(self, node: int) -> tuple[Floats, NDArray[np.int32]]:
        from scipy.sparse.csgraph import dijkstra

        distances_m, previous = dijkstra(self._graph, indices=node, return_predecessors=True)
        return distances_m.astype(np.float32), previous


def _edges(node_at: NDArray[np.intp], lattice: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Every move, both ways, that passes only over points where the base fits."""
    padded, (rows, columns) = np.pad(node_at, 2, constant_values=-1), lattice.T + 2
    starts, ends, lengths = [], [], []
    for down, right in _MOVES:
        end = padded[rows + down, columns + right]
        half_down, half_right = int(down / 2), int(right / 2)
        passes = padded[rows + half_down, columns + half_right] >= 0
        passes &= padded[rows + down - half_down, columns + right - half_right] >= 0
        start = np.flatnonzero(passes & (end >= 0))
        starts += [start, end[start]]
        ends += [end[start], start]
        lengths.append(np.full(2 * len(start), math.hypot(down, right)))
    return np.concatenate(starts), np.concatenate(ends), np.concatenate(lengths)
