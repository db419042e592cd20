"""The tables, floors and walls that the ring around each box shows, and which samples in the box lie on them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.frame import Mask
from emem_ros.perception.lifting.samples import IS_RING, Samples, quantiles

PLANE_SAMPLES = 10  # of the ring, to make a level surface
PLANE_BAND_M = 0.02
FLOOR_BELOW_M = 0.2
WALL_SAMPLES = 20
# Each pair of ring samples, as shares of the way through those that are left, is one guess at a wall.
_GUESSES = np.array(
    [(0.01, 0.12), (0.03, 0.3), (0.08, 0.5), (0.2, 0.65), (0.35, 0.42), (0.45, 0.9), (0.6, 0.97), (0.8, 0.93)]
)

Points = NDArray[np.complex64]  # seen from above: x + iy


def level_planes(samples: Samples, valid: Mask, is_furniture: Mask, floor_z: float) -> tuple[Floats, Mask]:
    """The two level surfaces that the ring shows most of: usually the table and the floor."""
    planes_z, on_plane = np.full((2, len(valid)), np.nan, np.float32), np.zeros((2, *valid.shape), bool)
    middle_z = np.full(len(valid), np.inf, np.float32)
    [middle_z[is_furniture]] = quantiles(samples.z[is_furniture], (valid & samples.own)[is_furniture], [0.75])
    boxes, heights = np.arange(len(valid)), samples.z[:, IS_RING]
    voters = samples.level[:, IS_RING] & (heights < 0)
    for plane in range(2):
        ordered = np.sort(np.where(voters, heights, np.nan), axis=1)
        spans = np.fmin(ordered[:, PLANE_SAMPLES - 1 :] - ordered[:, : 1 - PLANE_SAMPLES], np.float32(np.inf))
        found = spans.min(axis=1) < PLANE_BAND_M
        if not found.any():
            break
        seed = ordered[found, spans[found].argmin(axis=1) + PLANE_SAMPLES // 2]
        boxes, heights, voters = boxes[found], heights[found], voters[found]
        offsets = np.abs(heights - seed[:, None])
        low, height, high = quantiles(heights, voters & (offsets < 1.5 * PLANE_BAND_M), [0.16, 0.5, 0.84])
        thickness = np.clip(1.5 * (high - low), 0.004, 0.04)  # three standard deviations
        voters &= offsets > 2 * PLANE_BAND_M
        # A table's own top may reach out of its box; only the floor is not part of it.
        is_apart = (height - floor_z < FLOOR_BELOW_M) | (height < middle_z[boxes] - 0.25)
        planes_z[plane, boxes] = height = np.where(is_apart, height, np.nan)
        on_plane[plane, boxes] = np.abs(samples.z[boxes] - height[:, None, None]) < thickness[:, None, None]
    # Furniture can fill the image, or hide all the floor in its ring. Its height may be known even so.
    for i in np.flatnonzero(is_furniture):
        on_plane[1, i] |= np.abs(samples.z[i] - floor_z) < 2 * PLANE_BAND_M
    return planes_z, on_plane


def walls(samples: Samples, usable: Mask) -> Mask:
    """Shape (2, boxes, rows, columns): the samples on up to two upright planes, which from above are lines."""
    on_wall = np.zeros((2, *usable.shape), bool)
    boxes, voters = np.arange(len(usable)), (usable & ~samples.level)[:, IS_RING]
    for wall in on_wall:
        enough = voters.sum(axis=1) >= WALL_SAMPLES
        if not enough.any():
            break
        boxes, voters, usable = boxes[enough], voters[enough], usable[enough]
        x, y = samples.x[boxes], samples.y[boxes]
        points = np.where(voters, x[:, IS_RING] + 1j * y[:, IS_RING], 0)
        members = _on_best_guess(points, voters, 0.01 + 0.004 * samples.depth_m[boxes][:, IS_RING] ** 2)
        middle, direction, reach_m = (each[:, None, None] for each in _fit_lines(points, members))
        distance_m = np.abs((x - middle.real) * direction.imag + (y - middle.imag) * direction.real)
        wall[boxes] = taken = usable & (distance_m < reach_m)
        usable, voters = usable & ~taken, voters & ~(members | taken[:, IS_RING])
    return on_wall


def _on_best_guess(points: Points, voters: Mask, noise_m: Floats) -> Mask:
    """For each box, the voters on whichever line through two of them holds the most."""
    each = np.arange(len(points))[:, None]
    order = np.argsort(~voters, axis=1, kind="stable")
    a, b = points[each, order[each, (_GUESSES.T[:, None] * voters.sum(axis=1, keepdims=True)).astype(int)]]
    turn = np.exp(-1j * np.angle(b - a)).astype(np.complex64)  # lays the line along x
    across = np.stack([turn.imag, turn.real], axis=2) @ np.stack([points.real, points.imag], axis=1)
    agree = np.abs(across - (a * turn).imag[..., None]) < np.where(voters, noise_m, 0)[:, None]
    return agree[each[:, 0], np.count_nonzero(agree, axis=2).argmax(axis=1)]


def _fit_lines(points: Points, members: Mask) -> tuple[Points, Points, Floats]:
    """Each line's middle, the turn that lays it along x, and how far from it its wall reaches: 0 if it is none."""
    number = np.maximum(members.sum(axis=1), 1).astype(np.float32)
    middle = (points * members).sum(axis=1) / number
    offsets = (points - middle[:, None]) * members
    direction = np.exp(-0.5j * np.angle((offsets**2).sum(axis=1))).astype(np.complex64)
    local = offsets * direction[:, None]
    length, scatter = (np.sqrt((part**2).sum(axis=1) / number) for part in (local.real, local.imag))
    return middle, direction, np.where((number >= WALL_SAMPLES) & (length > 2 * scatter), 0.004 + 3.5 * scatter, 0)
