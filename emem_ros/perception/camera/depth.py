"""Depth images: units, holes, and the small copy that the memory tests its objects against."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pose import Floats

POOLED_CELLS = 160 * 120
FURTHEST_M = 1e4  # drivers write "no reading" as inf or as the largest float


def to_metres(raw: NDArray[Any], metres_per_unit: float = 0.001) -> Floats:
    """Float32 metres with NaN for no reading, from 16-bit units or from floats that are metres already."""
    if raw.dtype.kind == "f":
        return np.where(has_reading(raw), raw, np.nan).astype(np.float32, copy=False)
    depth_m = raw.astype(np.float32)
    depth_m *= np.float32(metres_per_unit)
    np.copyto(depth_m, np.nan, where=(raw <= 0) | (raw == 65535))
    return depth_m


def has_reading(depth_m: Floats) -> NDArray[np.bool_]:
    return (depth_m > 0) & (depth_m < FURTHEST_M)


def min_pool(depth_m: Floats) -> Floats:
    """The nearest reading in each cell of a grid over the whole image. A cell that is mostly holes is NaN."""
    cell_px = math.ceil(math.sqrt(depth_m.size / POOLED_CELLS))
    # Positive floats sort as their bits do. Less one, the bits of 0, NaN, inf and all below 0 sort after them.
    bits = depth_m.astype(np.float32, copy=False).view(np.uint32) - np.uint32(1)
    valid = (bits < np.float32(FURTHEST_M).view(np.uint32) - 1).view(np.uint8)
    readings = _pool(np.add, valid if cell_px < 16 else valid.astype(np.uint16), cell_px)
    nearest = (_pool(np.minimum, bits, cell_px) + np.uint32(1)).view(np.float32)
    nearest[readings < cell_px**2 / 2] = np.nan
    return nearest


def _pool(combine: np.ufunc, image: NDArray[Any], cell_px: int) -> NDArray[Any]:
    """Cells overlap by a pixel here and there where `cell_px` does not divide the image."""
    for _ in range(2):
        length = len(image)
        if length % cell_px:
            starts = np.linspace(0, max(length - cell_px, 0), math.ceil(length / cell_px)).round().astype(int)
            image = image[np.minimum(starts[:, None] + np.arange(cell_px), length - 1).ravel()]
        pooled = image[::cell_px].copy()
        for offset in range(1, cell_px):
            combine(pooled, image[offset::cell_px], out=pooled)
        image = pooled.T
    return np.ascontiguousarray(image)
