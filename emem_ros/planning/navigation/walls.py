"""Tells walls from furniture in a flat map.

A cup on a counter is as near to the room behind the wall as to its own, and the map draws wall and counter as one
blob. But a wall is thin somewhere, and runs straight on behind whatever stands against it.
"""

import math

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

THICKEST_WALL_M = 0.27
_SHORTEST_WALL_M = 0.35  # longer than any table leg is wide


def find_walls(solid: Mask, resolution_m: float) -> Mask:
    """The cells of `solid` that lie on a straight line with a thin stretch, along the building's two main axes."""
    angle_rad = _main_axis_rad(solid)
    if abs(angle_rad) < math.radians(0.5):
        return _square_walls(solid, resolution_m)
    side = math.ceil(math.hypot(*solid.shape))
    walls = _square_walls(_turned(solid, angle_rad, (side, side)), resolution_m)
    return _grown(_turned(walls, -angle_rad, solid.shape)) & solid


def _square_walls(solid: Mask, resolution_m: float) -> Mask:
    return _walls_along_rows(solid, resolution_m) | _walls_along_rows(solid.T, resolution_m).T


def _walls_along_rows(solid: Mask, resolution_m: float) -> Mask:
    from scipy.ndimage import maximum_filter1d, minimum_filter1d

    across, along = (math.ceil(length_m / resolution_m) | 1 for length_m in (THICKEST_WALL_M, _SHORTEST_WALL_M))
    thick = maximum_filter1d(minimum_filter1d(solid, across, axis=0, mode="constant"), across, axis=0)
    seeds = minimum_filter1d(solid & ~thick, along, axis=1, mode="constant")
    starts_run = solid & ~np.pad(solid, ((0, 0), (1, 0)))[:, :-1]
    runs = np.cumsum(starts_run).reshape(solid.shape)
    seeded = np.zeros(runs.max() + 1, bool)
    seeded[runs[seeds]] = True
    return seeded[runs] & solid


def _main_axis_rad(solid: Mask) -> float:
    """How far the building is turned against the rows, within 45 degrees."""
    from scipy.ndimage import gaussian_filter

    image = solid.astype(np.float32)
    gradient = gaussian_filter(image, 2.0, order=(0, 1)) + 1j * gaussian_filter(image, 2.0, order=(1, 0))
    edges = gradient[np.abs(gradient) > 0.02]
    return float(np.angle(np.sum(edges**4 / np.abs(edges) ** 2))) / 4


def _turned(mask: Mask, angle_rad: float, shape: tuple[int, ...]) -> Mask:
    from scipy.ndimage import affine_transform

    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    matrix = np.array([[cos, sin], [-sin, cos]])
    offset = (np.array(mask.shape) - 1) / 2 - matrix @ ((np.array(shape) - 1) / 2)
    return np.asarray(affine_transform(mask.astype(np.uint8), matrix, offset, shape, order=0), dtype=bool)


def _grown(mask: Mask) -> Mask:
    """Closes the gaps that turning a picture twice leaves."""
    from scipy.ndimage import binary_dilation

    return np.asarray(binary_dilation(mask))
