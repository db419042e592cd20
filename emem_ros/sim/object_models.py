"""Models of the things that people move. Each stands on z = 0, about the origin, and faces +x."""

import itertools
import math
from dataclasses import replace

import numpy as np

from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.sim.mesh import Material, Model, blob, block, lathe, tube

WHITE = Material((0.95, 0.95, 0.93), shine=0.4)
BLACK = Material((0.05, 0.05, 0.06), shine=0.3)
SILVER = Material((0.72, 0.73, 0.76), shine=0.4)
STALK = Material((0.25, 0.17, 0.08))


def cup(color: Vec3) -> Model:
    glaze = Material(color, shine=0.6)
    outside = [(0, 0), (0.04, 0), (0.047, 0.004), (0.051, 0.014), (0.053, 0.06), (0.054, 0.118), (0, 0.004)]
    inside = [(0, 0.006), (0.044, 0.012), (0.0535, 0.118), (0.0535, 0.121), (0.048, 0.121), (0.04, 0.02), (0, 0.02)]
    arc = np.linspace(-np.pi / 2, np.pi / 2, 12)
    handle = np.column_stack([0 * arc, 0.051 + 0.036 * np.cos(arc), 0.063 + 0.035 * np.sin(arc)])
    return lathe(outside, glaze), lathe(inside, WHITE), tube(handle, 0.0075, glaze)


def bottle() -> Model:
    shoulder = [(0.039, 0.17), (0.037, 0.185), (0.031, 0.2), (0.022, 0.215), (0.016, 0.23), (0.014, 0.25)]
    glass = [(0, 0), (0.035, 0), (0.039, 0.006), *shoulder, (0.013, 0.29), (0, 0.29)]
    return (
        lathe(glass, Material((0.06, 0.36, 0.14), shine=0.9)),
        lathe([(0, 0.05), (0.04, 0.05), (0.04, 0.14), (0, 0.14)], Material((0.93, 0.9, 0.78))),
        lathe([(0, 0.085), (0.0405, 0.085), (0.0405, 0.105), (0, 0.105)], Material((0.55, 0.1, 0.1))),
        lathe([(0, 0.265), (0.0155, 0.265), (0.0155, 0.3), (0, 0.3)], Material((0.75, 0.6, 0.2), shine=0.5)),
    )


def bowl() -> Model:
    wall = [(0.04 + 0.07 * math.sin(a), 0.006 + 0.08 * (1 - math.cos(a))) for a in np.linspace(0, 1.45, 8)]
    inner = [(radius - 0.005, height + 0.004) for radius, height in reversed(wall)]
    return (lathe([(0, 0), (0.04, 0), *wall, *inner, (0, 0.01)], WHITE, sides=40),)


def orange() -> Model:
    """With a smooth peel and no leaf, a detector takes it for a ball."""
    center, green = (0, 0, 0.046), Material((0.13, 0.42, 0.12), shine=0.2)
    ball = blob(center, (0.104, 0.104, 0.092), Material((1.0, 0.55, 0.05), shine=0.3), sides=64)
    dimples = np.random.default_rng(0).normal(1, 0.005, (len(ball.vertices), 1))
    along = np.linspace(0, 1, 8)
    midrib = np.column_stack([0.01 * along, 0.07 * along, 0.095 + 0.035 * np.sin(2 * along)])
    return (
        replace(ball, vertices=center + (ball.vertices - center) * dimples),
        blob((0, 0, 0.094), (0.012, 0.012, 0.012), green, sides=8),
        tube(midrib, 0.001 + 0.012 * np.sin(np.pi * along), green, sides=4),
    )


def apple() -> Model:
    profile = [(0, 0.006), (0.014, 0), (0.026, 0.005), (0.037, 0.018), (0.045, 0.036), (0.048, 0.054), (0.045, 0.07)]
    top = [(0.036, 0.083), (0.024, 0.089), (0.012, 0.086), (0, 0.076)]
    skin = Material((0.5, 0.72, 0.14), shine=0.5)
    return lathe(profile + top, skin), tube([(0, 0, 0.076), (0, 0.002, 0.092), (0, 0.007, 0.104)], 0.0022, STALK)


def banana() -> Model:
    """A bunch of three: a detector takes a single one for a frisbee."""
    along = np.linspace(0, 1, 14)
    bow = np.sin(np.pi * along)
    path = np.column_stack([0.015 * bow, 0.22 * along, 0.057 - 0.035 * bow + 0.025 * (1 - along) ** 3])
    radii = np.interp(along, [0, 0.1, 0.25, 0.8, 0.93, 1], [0.006, 0.006, 0.02, 0.02, 0.013, 0.004])
    tips = [blob(tuple(path[end]), (size,) * 3, STALK, sides=8) for end, size in ((0, 0.017), (-1, 0.011))]
    finger = [tube(path, radii, Material((0.98, 0.84, 0.2), shine=0.15), sides=5), *tips]
    return tuple(part.moved(Pose.planar(0, -0.11, yaw)) for yaw in (-0.35, 0, 0.35) for part in finger)


def laptop() -> Model:
    keys = [
        block((-0.085 + 0.023 * row, -0.144 + 0.024 * column, 0.017), (0.018, 0.019, 0.003), BLACK)
        for row in range(5)
        for column in range(13)
    ]
    lid = [
        block((0, 0, 0.115), (0.008, 0.35, 0.23), BLACK),
        block((0.004, 0, 0.118), (0.002, 0.32, 0.195), Material((0.2, 0.42, 0.75), shine=0.2)),
        block((0.005, -0.03, 0.125), (0.002, 0.17, 0.12), WHITE),
    ]
    hinge = Pose((-0.118, 0, 0.014), (0, math.sin(-0.15), 0, math.cos(-0.15)))
    pad = block((0.072, 0, 0.016), (0.06, 0.1, 0.002), Material((0.55, 0.56, 0.59)))
    return block((0, 0, 0.008), (0.24, 0.35, 0.016), SILVER), pad, *keys, *(part.moved(hinge) for part in lid)


def vase() -> Model:
    heights = np.linspace(0, 0.26, 16)
    wall = [(0.048 + 0.028 * math.sin(26 * height - 0.5), float(height)) for height in heights]
    return (lathe([(0, 0), *wall, (0.03, 0.25), (0, 0.2)], Material((0.5, 0.25, 0.55), shine=0.7)),)


def puzzle_cube() -> Model:
    """It has no class among the usual detectors' 80."""
    colors = (
        (0.85, 0.1, 0.1),
        (0.1, 0.6, 0.2),
        (0.1, 0.25, 0.8),
        (0.95, 0.85, 0.1),
        (0.95, 0.5, 0.05),
        (0.95, 0.95, 0.95),
    )
    pitch, rng, parts = 0.035, np.random.default_rng(0), []
    for axis, side, row, column in itertools.product(range(3), (-1.5, 1.5), (-1, 0, 1), (-1, 0, 1)):
        x, y, z = pitch * np.roll((side, row, column), axis)
        size = np.roll((0.002, 0.029, 0.029), axis)
        parts.append(block((x, y, z + 1.5 * pitch), tuple(size), Material(colors[rng.integers(6)], shine=0.2)))
    return block((0, 0, 1.5 * pitch), (3 * pitch,) * 3, BLACK), *parts


def carton() -> Model:
    """A cardboard box, for which the usual detectors have no label."""
    card, tape = Material((0.7, 0.55, 0.36)), Material((0.8, 0.69, 0.5), shine=0.2)
    return block((0, 0, 0.17), (0.16, 0.44, 0.34), card), block((0, 0, 0.3), (0.162, 0.05, 0.082), tape)
