"""The rectangle that points take up, seen from above."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Pose, vec3

_HEADINGS = np.radians(np.arange(0, 90, 1.5))


def footprint(points: Floats, top: float, height_m: float, margin_m: float = 0.0, strays: float = 0.0) -> Box:
    """The smallest, with its length along its own x. A share of `strays` may lie beyond each side."""
    turned = np.outer(np.exp(-1j * _HEADINGS), points[:, 0] + 1j * points[:, 1])
    local, left_out = np.sort([turned.real, turned.imag], axis=2), int(strays * len(points))
    low, high = local[..., left_out].T, local[..., -1 - left_out].T
    best = (high - low).prod(axis=1).argmin()
    yaw, (length, width) = float(_HEADINGS[best]), (high - low)[best] + 2 * margin_m
    center = Pose.planar(0, 0, yaw).apply((*(low + high)[best] / 2, top - height_m / 2))
    if length < width:
        yaw, length, width = yaw - math.pi / 2, width, length
    return Box(vec3(center), vec3((length, width, height_m)), yaw)


def over(box: Box, points: Floats, margin_m: float = 0.0) -> NDArray[np.bool_]:
    """Which points, of shape (..., 2) or (..., 3), lie on a box's footprint."""
    local = (points[..., :2] - box.center[:2]) @ box.pose.rotation[:2, :2]
    return np.asarray((np.abs(local) <= np.divide(box.size[:2], 2) + margin_m).all(axis=-1))


def area_m2(box: Box) -> float:
    return box.size[0] * box.size[1]


def share_within(box: Box, other: Box, margin_m: float = 0.0) -> float:
    """About how much of a box's footprint lies on another's."""
    return float(over(other, box.pose.apply(_LATTICE * box.size), margin_m).mean())


_LATTICE = np.array([(x, y, 0.0) for x in np.linspace(-0.45, 0.45, 8) for y in np.linspace(-0.45, 0.45, 8)])
