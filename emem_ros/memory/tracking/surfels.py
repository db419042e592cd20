"""Surfels, the small patches of surface that static geometry is kept as, and what a depth image says of them.

A surfel is a row of six numbers: a point, and the unit normal that faces whoever saw it. On an edge, or on a thing too
thin to have a plane, the normal is zero.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats
from emem_ros.memory.tracking.sensor import MIN_RANGE_M, depth_sigma_m
from emem_ros.model.view import Camera

VOXEL_M = 0.08
FLOOR_M, FLOOR_UNDER_EYE_M = 0.2, 1.0  # a level surface that is this low, in the map or from the camera, is floor
_SAMPLES = 2400

Mask = NDArray[np.bool_]


class Comparison(NamedTuple):
    """Surfels against a depth image; each array has one row for each pose that was tried."""

    behind_m: Floats  # how far the measured surface lies behind the surfel's plane; NaN where nothing is measured
    gap_m: Floats  # the same along the camera's axis
    confirmed: Mask
    seen_through: Mask


def scan(camera: Camera, max_range_m: float, without: Sequence[Box]) -> Floats:
    """What a frame shows, one surfel to a voxel, from the camera's position. The floor says nothing of the pose."""
    (rows, columns), rotation = camera.depth_m.shape, camera.pose.rotation.astype(np.float32)
    step = max(1, math.ceil(math.sqrt(rows * columns / _SAMPLES)))
    v, u = np.ogrid[0:rows:step, 0:columns:step]
    depth_m = camera.depth_m[::step, ::step]
    grid = camera.intrinsics.resized(columns, rows).unproject(u, v, depth_m).astype(np.float32) @ rotation.T
    points, depth_m = grid[1:-1, 1:-1].reshape(-1, 3), depth_m[1:-1, 1:-1].ravel()
    left, right, up, down = (
        part.reshape(-1, 3) for part in (grid[1:-1, :-2], grid[1:-1, 2:], grid[:-2, 1:-1], grid[2:, 1:-1])
    )
    across, along = right - left, down - up
    normals = along[:, [1, 2, 0]] * across[:, [2, 0, 1]] - along[:, [2, 0, 1]] * across[:, [1, 2, 0]]
    normals /= np.maximum(_length(normals), 1e-12)[:, None]
    # On a plane each point lies midway between its neighbours; at an edge it lies near one of them.
    slack_m = 5 * depth_sigma_m(depth_m)
    flat = _length(left + right - 2 * points) < slack_m + 0.2 * _length(across)
    flat &= _length(up + down - 2 * points) < slack_m + 0.2 * _length(along)
    normals[~flat] = 0

    eye = camera.pose.position
    low = points[:, 2] < max(FLOOR_M - eye[2], -FLOOR_UNDER_EYE_M)
    kept = (depth_m > MIN_RANGE_M) & (_length(points) < max_range_m) & ~(low & ((normals[:, 2] > 0.7) | ~flat))
    surfels = np.hstack([points, normals])[np.concatenate([np.flatnonzero(kept & flat), np.flatnonzero(kept & ~flat)])]
    surfels = surfels[np.unique(voxels(surfels), return_index=True)[1]]
    if without and len(surfels):
        centers, sizes = np.array([(box.center, box.size) for box in without]).swapaxes(0, 1)
        inside = np.ones((len(surfels), len(without)), bool)
        for axis, (center, size) in enumerate(zip((centers - eye).T, sizes.T, strict=True)):
            inside &= np.abs(surfels[:, axis, None] - center) < size / 2 + 0.02
        surfels = surfels[~inside.any(axis=1)]
    return surfels


def voxels(surfels: Floats) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = np.floor(surfels[:, :3] / VOXEL_M).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    return keys


def facing(camera: Camera, surfels: Floats, max_range_m: float, margin: float) -> Mask:
    """Those that face the camera and lie in its image, widened by a share of it. Points are from the camera."""
    local, lens = surfels[:, :3] @ camera.pose.rotation.astype(np.float32), camera.intrinsics
    off_center = np.abs(lens.project(local) / (lens.width, lens.height) - 0.5)
    framed = (np.maximum(off_center[:, 0], off_center[:, 1]) < 0.5 + margin) & (local[:, 2] > MIN_RANGE_M)
    return framed & (local[:, 2] < max_range_m) & (np.einsum("ij,ij->i", surfels[:, :3], surfels[:, 3:]) <= 0)


def compare(camera: Camera, surfels: Floats, offsets: Floats) -> Comparison:
    """`offsets` are rows of x, y and yaw, by which the camera is taken to be shifted, and turned on the spot."""
    (rows, columns), (dx, dy, yaw) = camera.depth_m.shape, offsets.T.astype(np.float32)[:, :, None]
    lens, cos, sin = camera.intrinsics.resized(columns, rows), np.cos(yaw), np.sin(yaw)
    x, y, z = surfels[:, 0] - dx, surfels[:, 1] - dy, surfels[:, 2]
    ahead, aside = cos * x + sin * y, cos * y - sin * x
    right, down, depth_m = (a * ahead + b * aside + c * z for a, b, c in camera.pose.rotation.T.tolist())
    depth_m = np.maximum(depth_m, 1e-3)
    u, v = right / depth_m * lens.fx + (lens.cx + 0.5), down / depth_m * lens.fy + (lens.cy + 0.5)
    framed = (u >= 0) & (u < columns) & (v >= 0) & (v < rows) & (depth_m > MIN_RANGE_M)
    cells = (v * framed).astype(np.intp) * columns + (u * framed).astype(np.intp)
    gap_m = np.where(framed, camera.depth_m.ravel()[cells] - depth_m, np.float32(np.nan))
    slant = -(surfels[:, 3] * x + surfels[:, 4] * y + surfels[:, 5] * z) / depth_m
    behind_m = gap_m * np.where(surfels[:, 3:].any(axis=1), slant, np.float32(0.5))
    tolerance_m = 0.03 + 3 * depth_sigma_m(depth_m)
    return Comparison(behind_m, gap_m, np.abs(behind_m) <= tolerance_m, behind_m > tolerance_m)


def on_walls(surfels: Floats) -> Mask:
    """Those on the few largest upright planes. One bare wall is like another, so they identify no room."""
    upright, walls = np.hypot(surfels[:, 3], surfels[:, 4]) > 0.9, np.zeros(len(surfels), bool)
    for _ in range(3):
        seeds = surfels[upright & ~walls]
        if len(seeds) * VOXEL_M**2 < 1.0:
            break
        seeds = seeds[:: max(1, len(seeds) // 16)]
        normals = seeds[:, 3:5]
        alike = normals @ surfels[:, 3:5].T > 0.9
        normals = alike @ surfels[:, 3:5]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        on_plane = np.abs(normals @ surfels[:, :2].T - (normals * seeds[:, :2]).sum(axis=1, keepdims=True)) < VOXEL_M
        walls |= on_plane[(on_plane & alike & ~walls).sum(axis=1).argmax()]
    return walls


def _length(vectors: Floats) -> Floats:
    length: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return length
