"""Arithmetic on arrays whose last axis is an object's few states."""

import numpy as np

from emem_ros.geometry.pose import Floats


def total(weights: Floats) -> Floats:
    """Keeps the axis. A product is several times quicker than NumPy's sum over so short an axis."""
    return weights.reshape(-1, weights.shape[-1]).dot(np.ones(weights.shape[-1])).reshape(*weights.shape[:-1], 1)


def normalised(weights: Floats) -> Floats:
    return weights / total(weights)


def between(rows: Floats, positions: Floats) -> Floats:
    """Rows at fractional indices, by linear interpolation."""
    before = np.minimum(positions.astype(int), len(rows) - 2)
    share = np.minimum(positions - before, 1).reshape(-1, *[1] * (rows.ndim - 1))
    return rows[before] + share * (rows[before + 1] - rows[before])
