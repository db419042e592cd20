"""Tells indoors from outdoors on a map that shows both as free.

Nav2's map saver writes unknown cells as grey 205 and, on Humble, `free_thresh: 0.25` beside them, so that they load as
free. Outer walls have gaps, which a flood fill would leak through. But from outside, the map's edge is in sight in
many directions, and through a gap only in a few.
"""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.planning.navigation.walls import Mask

_DIRECTIONS = 32
_OPEN = 0.2  # the share of them in which, outdoors, nothing is in the way
_CELL_M = 0.2  # gaps narrower than this are no gaps
_NOOK_M = 0.6  # how far outdoors reaches on from there, into corners


def outdoors(occupied: Mask, resolution_m: float) -> Mask:
    from scipy.ndimage import binary_dilation, binary_propagation

    step, (height, width) = max(1, round(_CELL_M / resolution_m)), occupied.shape
    blocks = np.pad(occupied, ((0, -height % step), (0, -width % step)))
    coarse = blocks.reshape(len(blocks) // step, step, -1, step).any(axis=(1, 3))
    solid, edge = np.pad(coarse, 1), ~np.pad(np.ones_like(coarse), 1)
    outside = binary_propagation(edge, mask=edge | (~solid & (_openness(solid) >= _OPEN)))
    outside = binary_dilation(outside, iterations=math.ceil(_NOOK_M / (step * resolution_m)), mask=~solid)
    return np.asarray(outside[np.ix_(np.arange(height) // step + 1, np.arange(width) // step + 1)])


def _openness(solid: Mask) -> Floats:
    """For each cell, the share of directions in which a ray leaves the map."""
    leaves = np.zeros(solid.shape)
    slopes = np.tan((np.arange(_DIRECTIONS // 4) + 0.5) * math.tau / _DIRECTIONS - math.pi / 4)
    for cells, count in ((solid, leaves), (solid.T, leaves.T)):
        rows, columns = np.indices(cells.shape)
        for slope in slopes:  # sheared, so that each ray runs down a column
            lines = columns + np.rint(rows * slope).astype(int)
            lines -= lines.min()
            sheared = np.zeros((len(cells), lines.max() + 1), bool)
            sheared[rows, lines] = cells
            before = np.cumsum(sheared, axis=0)
            count += ((before == 0).astype(int) + (before == before[-1]))[rows, lines]
    return leaves / _DIRECTIONS
