"""Models of furniture. Each stands on z = 0, about the origin, and faces +x; a size is (depth, width, height)."""

import itertools
import math

import numpy as np

from emem_ros.geometry.pose import Vec3
from emem_ros.sim.mesh import Material, Mesh, Model, blob, block, lathe, tube
from emem_ros.sim.object_models import BLACK, SILVER

OAK = Material((0.66, 0.47, 0.28), shine=0.1, grain=0.16)
WALNUT = Material((0.4, 0.26, 0.16), shine=0.1, grain=0.2)
PAINT = Material((0.82, 0.84, 0.8))
DRAWER_SIZE = (0.4, 0.6, 0.18)


def _legs(size: Vec3, thickness_m: float, material: Material) -> list[Mesh]:
    x, y = size[0] / 2 - thickness_m, size[1] / 2 - thickness_m
    corners = itertools.product((-x, x), (-y, y))
    return [block((*corner, size[2] / 2), (thickness_m, thickness_m, size[2]), material) for corner in corners]


def table(size: Vec3, wood: Material) -> Model:
    depth, width, height = size
    top = block((0, 0, height - 0.02), (depth, width, 0.04), wood)
    apron = block((0, 0, height - 0.07), (depth - 0.1, width - 0.1, 0.06), wood)
    return top, apron, *_legs((depth, width, height - 0.04), 0.055, wood)


def chair() -> Model:
    posts = [block((-0.18, y, 0.68), (0.035, 0.035, 0.48), WALNUT) for y in (-0.18, 0.18)]
    rails = [block((-0.18, 0, z), (0.022, 0.36, 0.06), WALNUT) for z in (0.62, 0.75, 0.88)]
    return block((0, 0, 0.45), (0.42, 0.42, 0.04), WALNUT), *posts, *rails, *_legs((0.43, 0.43, 0.44), 0.035, WALNUT)


def couch() -> Model:
    cloth = Material((0.55, 0.16, 0.14), shine=0.13)
    frame = [((0, 0, 0.2), (0.8, 1.8, 0.26)), ((-0.33, 0, 0.44), (0.16, 1.8, 0.62))]
    arms = [((0.01, y, 0.34), (0.82, 0.2, 0.54)) for y in (-0.86, 0.86)]
    seats = [((0.09, y, 0.39), (0.66, 0.51, 0.15)) for y in (-0.51, 0, 0.51)]
    backs = [((-0.2, y, 0.63), (0.2, 0.51, 0.42)) for y in (-0.51, 0, 0.51)]
    upholstery = [blob(center, size, cloth, roundness=0.3, sides=40) for center, size in frame + arms + seats + backs]
    return *upholstery, *_legs((0.75, 1.8, 0.1), 0.05, WALNUT)


def cabinet(size: Vec3, body: Material, top: Material, doors_up_to_m: float) -> Model:
    depth, width, height = size
    parts = [
        block((-0.02, 0, height / 2 - 0.02), (depth - 0.04, width - 0.02, height - 0.04), body),
        block((0, 0, height - 0.02), (depth, width, 0.04), top),
    ]
    for side in (-1, 1):
        door = (0.02, width / 2 - 0.04, doors_up_to_m - 0.08)
        parts.append(block((depth / 2 - 0.03, side * width / 4, doors_up_to_m / 2 + 0.04), door, body))
        parts.append(blob((depth / 2 - 0.01, side * 0.07, doors_up_to_m - 0.1), (0.03, 0.03, 0.03), BLACK, sides=8))
    return tuple(parts)


def drawer() -> Model:
    depth, width, height = DRAWER_SIZE
    sides = [block((0, y, height / 2 - 0.02), (depth, 0.015, height - 0.04), OAK) for y in (-width / 2, width / 2)]
    front = block((depth / 2, 0, height / 2), (0.02, width + 0.06, height), PAINT)
    handle = block((depth / 2 + 0.02, 0, height / 2), (0.02, 0.18, 0.015), BLACK)
    return block((0, 0, 0.005), (depth, width, 0.01), OAK), *sides, front, handle


def television() -> Model:
    sky, hills = Material((0.35, 0.58, 0.88), shine=0.2), Material((0.22, 0.45, 0.2))
    return (
        block((0, 0, 0.008), (0.18, 0.32, 0.016), BLACK),
        block((-0.01, 0, 0.06), (0.03, 0.07, 0.1), BLACK),
        block((0, 0, 0.33), (0.035, 0.8, 0.49), BLACK),
        block((0.018, 0, 0.335), (0.002, 0.74, 0.42), sky),
        block((0.019, 0, 0.175), (0.002, 0.74, 0.1), hills),
        blob((0.019, -0.12, 0.23), (0.004, 0.48, 0.18), hills),
        block((0.018, 0, 0.103), (0.002, 0.05, 0.01), SILVER),
    )


def potted_plant() -> Model:
    """In a taller pot, a detector finds a vase as well."""
    pot = [(0, 0), (0.17, 0), (0.2, 0.17), (0.18, 0.17), (0, 0.15)]
    parts = [lathe(pot, Material((0.3, 0.3, 0.32))), blob((0, 0, 0.15), (0.28, 0.28, 0.03), BLACK, sides=12)]
    along = np.linspace(0, 1, 8)
    for leaf in range(36):
        heading, spread = 2.4 * leaf, 0.06 + 0.007 * leaf
        radius, height = spread * along**1.5, 0.15 + (0.75 - 0.012 * leaf) * np.sin(along * (1.2 + 0.025 * leaf))
        path = np.column_stack([radius * math.cos(heading), radius * math.sin(heading), height])
        green = Material((0.12 + 0.04 * (leaf % 3), 0.36 + 0.06 * (leaf % 4), 0.13), shine=0.2)
        parts.append(tube(path, 0.002 + 0.018 * np.sin(np.pi * along**1.6), green, sides=4))
    return tuple(parts)
