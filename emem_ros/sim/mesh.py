"""Triangle meshes from a few shapes. Lengths are metres, z is up, and triangles wind anticlockwise from outside."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Pose, Vec3, vec3

_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


@dataclass(frozen=True)
class Material:
    color: Vec3  # red, green and blue, from 0 to 1
    shine: float = 0.0  # the strength of its highlight
    grain: float = 0.0  # the strength of its wood grain


@dataclass(frozen=True, eq=False)
class Mesh:
    """A closed surface of one material."""

    vertices: Floats
    triangles: NDArray[np.integer]
    material: Material

    def moved(self, pose: Pose) -> Mesh:
        return replace(self, vertices=pose.apply(self.vertices))


Model = tuple[Mesh, ...]


def bounds(model: Model) -> Box:
    """The box around a model, in the model's frame."""
    vertices = np.concatenate([mesh.vertices for mesh in model])
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return Box(vec3((low + high) / 2), vec3(high - low))


def block(center: Vec3, size: Vec3, material: Material) -> Mesh:
    corners = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * size + center
    triangles = [triangle for a, b, c, d in _BOX_FACES for triangle in ((a, b, c), (a, c, d))]
    return Mesh(corners, np.array(triangles), material)


def lathe(profile: Sequence[tuple[float, float]], material: Material, at: Vec3 = (0, 0, 0), sides: int = 32) -> Mesh:
    """A profile of (radius, height) pairs, turned about z."""
    radius, height = np.array(profile).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), height), axis=-1)
    return _skin(rings + at, material)


def blob(center: Vec3, size: Vec3, material: Material, roundness: float = 1.0, sides: int = 24) -> Mesh:
    """An ellipsoid, which tends to a block with soft edges as `roundness` falls towards 0."""

    def bent(values: Floats) -> Floats:
        return np.sign(values) * np.abs(values.round(9)) ** roundness

    up = np.linspace(-np.pi / 2, np.pi / 2, sides // 2 + 1)[:, None]
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    x, y = bent(np.cos(up)) * bent(np.cos(around)), bent(np.cos(up)) * bent(np.sin(around))
    return _skin(np.stack(np.broadcast_arrays(x, y, bent(np.sin(up))), axis=-1) * size / 2 + center, material)


def tube(path: ArrayLike, radii: ArrayLike, material: Material, sides: int = 10) -> Mesh:
    """A round rod along a path that lies in one plane, with one radius or one for each point."""
    points = np.asarray(path, dtype=float)
    along = np.gradient(points, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    across = np.linalg.svd(along)[2][-1]
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    circles = np.cos(angle) * across + np.sin(angle) * np.cross(along, across)[:, None]
    rings = points[:, None] + circles * np.reshape(radii, (-1, 1, 1))
    start, end = (np.broadcast_to(points[i], (1, sides, 3)) for i in (0, -1))
    return _skin(np.concatenate([start, rings, end]), material)


def _skin(rings: Floats, material: Material) -> Mesh:
    """Joins rings of points, shape (rings, sides, 3), into a surface that faces outwards."""
    vertices = rings.reshape(-1, 3)
    index = np.arange(len(vertices)).reshape(rings.shape[:2])
    beside = np.roll(index, -1, axis=1)
    a, b, c, d = index[:-1], beside[:-1], beside[1:], index[1:]
    triangles = np.concatenate([np.stack(corners, axis=-1).reshape(-1, 3) for corners in ((a, b, c), (a, c, d))])
    p, q, r = (vertices - vertices.mean(axis=0))[triangles].transpose(1, 0, 2)
    has_area = np.linalg.norm(np.cross(q - p, r - p), axis=1) > 1e-12
    inside_out = np.sum(p * np.cross(q, r)) < 0
    return Mesh(vertices, triangles[has_area, :: -1 if inside_out else 1], material)
