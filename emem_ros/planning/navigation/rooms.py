"""The rooms of an occupancy map: a watershed of the distance to the walls, whose basins meet in the doorways."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.box import Box
from emem_ros.geometry.footprint import footprint
from emem_ros.geometry.pose import Floats
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.navigation.walls import THICKEST_WALL_M, Mask

Labels = NDArray[np.intp]

DOORWAY = 0.72  # a passage that is narrower than this share of the spaces on both sides divides them
WIDEST_DOORWAY_M, WIDEST_OPENING_M = 3.6, 8.0
NARROWEST_ROOM_M, SMALLEST_ROOM_M2 = 0.9, 2.5
ROOM_HEIGHT_M = 2.5
_NARROWEST_FLOOR_M = 0.45  # narrower free space is a laser's ray through a door, or a gap between furniture
_NARROWEST_FURNITURE_M, _LARGEST_FURNITURE_M = 0.7, 3.0  # of what is long, and stands free
_SHORTEST_STUB_M, _ALIGNED_RAD = 0.6, 0.2  # of a wall beside an opening
_CELL_M = 0.05


def find_rooms(grid: Grid) -> list[Box]:
    """The rectangle around each room, the largest first."""
    from scipy.ndimage import binary_erosion, find_objects

    grid = _coarse(grid)
    labels, boxes = segment(grid), []
    for number, (rows, columns) in enumerate(find_objects(labels), start=1):
        cells = labels[rows, columns] == number
        row, column = np.nonzero(cells & ~binary_erosion(cells, iterations=3))
        points = grid.center_of(row + rows.start, column + columns.start)
        boxes.append(footprint(points, ROOM_HEIGHT_M, ROOM_HEIGHT_M, grid.resolution_m, strays=0.02))
    return boxes


def segment(grid: Grid) -> Labels:
    """For each cell its room's number, from 1 for the largest; 0 for none."""
    from scipy.ndimage import distance_transform_edt, find_objects

    labels = np.zeros(grid.cells.shape, np.intp)
    for window in find_objects((~grid.solid).astype(np.uint8)):  # most of a map is often unknown
        floor = _without_furniture(np.pad(~grid.solid[window], 1), grid.resolution_m)
        clearance_m = distance_transform_edt(_with_openings_shut(floor, grid.resolution_m)) * grid.resolution_m
        roomy = clearance_m > _NARROWEST_FLOOR_M / 2
        clearance_m *= distance_transform_edt(~roomy) * grid.resolution_m <= 0.75 * _NARROWEST_FLOOR_M
        found = _joined(_basins(clearance_m), clearance_m)[1:-1, 1:-1]
        labels[window] = found * (clearance_m.ravel()[found] >= NARROWEST_ROOM_M / 2)
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    outdoors = np.bincount(border, minlength=labels.max() + 1) > len(border) / 4  # where grey was loaded as free
    areas_m2 = np.bincount(labels.ravel()) * grid.resolution_m**2 * ~outdoors
    areas_m2[0] = 0
    rooms = np.flatnonzero(areas_m2 >= SMALLEST_ROOM_M2)
    numbers = np.zeros(len(areas_m2), np.intp)
    numbers[rooms[np.argsort(-areas_m2[rooms], kind="stable")]] = np.arange(1, len(rooms) + 1)
    return numbers[labels]


def _coarse(grid: Grid) -> Grid:
    """Finer cells only cost time."""
    if (step := int(_CELL_M / grid.resolution_m + 1e-6)) < 2:
        return grid
    solid = np.pad(grid.solid, [(0, -side % step) for side in grid.solid.shape], "edge")
    blocks = np.asarray(solid.reshape(len(solid) // step, step, -1, step).any(axis=(1, 3)))
    return Grid(100 * blocks, step * grid.resolution_m, grid.origin)


def _without_furniture(free: Mask, resolution_m: float) -> Mask:
    """What stands free is furniture, unless it is too large, or is a length of wall between two doors."""
    from scipy.ndimage import find_objects, label

    islands, _ = label(~free, np.ones((3, 3)))
    floor = free.copy()
    for number, window in enumerate(find_objects(islands), start=1):
        cells = islands[window] == number
        if max(cells.shape) * resolution_m > 1.5 * _LARGEST_FURNITURE_M:
            continue
        if max(cells.shape) * resolution_m > 0.7:
            length_m, width_m, _ = footprint(np.argwhere(cells) * resolution_m, 0, 0).size
            if length_m > (1.2 if width_m < _NARROWEST_FURNITURE_M else _LARGEST_FURNITURE_M):
                continue
        floor[window] |= cells
    return floor


def _with_openings_shut(floor: Mask, resolution_m: float) -> Mask:
    """Two walls that end facing each other divide the floor, however wide the opening between them is."""
    from scipy.ndimage import label
    from scipy.signal import fftconvolve

    reach = round(_SHORTEST_STUB_M / resolution_m)
    offsets = np.add.outer(np.arange(-reach, reach + 1), 1j * np.arange(-reach, reach + 1))
    disc, solid = np.abs(offsets) <= reach, (~floor).astype(np.float32)
    mass = np.maximum(fftconvolve(solid, disc, "same"), 1)
    away = fftconvolve(solid, offsets * disc, "same") / mass  # from the middle of the solid around a cell
    is_end = ~floor & (np.abs(away) > 0.4 * reach) & (mass < reach * THICKEST_WALL_M / resolution_m)
    is_end[:reach] = is_end[-reach:] = is_end[:, :reach] = is_end[:, -reach:] = False
    numbers, count = label(is_end, np.ones((3, 3)))
    each = (np.nonzero(numbers == number) for number in range(1, count + 1))
    ends = [(complex(*np.mean(cells, axis=1)), away[cells].mean()) for cells in each]
    shut = floor.copy()
    for (a, ahead_a), (b, ahead_b) in itertools.combinations(ends, 2):
        if np.abs(np.angle([(b - a) / ahead_a, (a - b) / ahead_b])).max() < _ALIGNED_RAD:
            line = np.linspace(a, b, 2 * round(abs(b - a)))
            cells = np.rint(line.real).astype(int), np.rint(line.imag).astype(int)
            if floor[cells][4:-4].all() and abs(b - a) * resolution_m < WIDEST_OPENING_M:
                shut[cells] = False
    return shut


def _basins(clearance_m: Floats) -> Labels:
    """For each free cell, the flat index of the peak that it climbs to. The border is not free."""
    flat, width = clearance_m.ravel(), clearance_m.shape[1]
    cells, uphill = np.flatnonzero(flat), np.zeros(flat.size, np.intp)
    steps = np.array([0, -1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1])
    slopes = (flat[cells[:, None] + steps] - flat[cells, None]) / np.array([1] * 5 + [2**0.5] * 4)
    uphill[cells] = cells + steps[slopes.argmax(axis=1)]
    while not np.array_equal(further := uphill[uphill], uphill):
        uphill = further
    return uphill.reshape(clearance_m.shape)


def _joined(basins: Labels, clearance_m: Floats) -> Labels:
    """Joins basins, at the widest passage first, unless that is a doorway between two rooms."""
    passages: dict[tuple[int, int], float] = {}
    for one, other in (np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:]):
        meet = (basins[one] != basins[other]) & (basins[one] > 0) & (basins[other] > 0)
        half_m = np.minimum(clearance_m[one], clearance_m[other])[meet]
        for a, b, m in zip(basins[one][meet].tolist(), basins[other][meet].tolist(), half_m.tolist(), strict=True):
            passages[a, b] = max(m, passages.get((a, b), 0.0))
    peak_m, owner = clearance_m.ravel(), np.arange(basins.size)

    def root(basin: int) -> int:
        while owner[basin] != basin:
            owner[basin] = basin = owner[owner[basin]]
        return int(basin)

    for (a, b), half_m in sorted(passages.items(), key=lambda item: -item[1]):
        low, high = sorted((root(a), root(b)), key=lambda basin: (peak_m[basin], basin))
        if peak_m[low] < NARROWEST_ROOM_M / 2 or half_m > min(DOORWAY * peak_m[low], WIDEST_DOORWAY_M / 2):
            owner[low] = high
    while not np.array_equal(further := owner[owner], owner):
        owner = further
    return owner[basins]
