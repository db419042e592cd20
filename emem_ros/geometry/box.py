"""Upright boxes: turned about z only."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, Vec3, vec3

_UNIT_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))


@dataclass(frozen=True)
class Box:
    center: Vec3
    size: Vec3
    yaw: float = 0.0

    @property
    def top(self) -> float:
        return self.center[2] + self.size[2] / 2

    @property
    def bottom(self) -> float:
        return self.center[2] - self.size[2] / 2

    @property
    def pose(self) -> Pose:
        return Pose.planar(self.center[0], self.center[1], self.yaw, self.center[2])

    def corners(self) -> Floats:
        return self.pose.apply(_UNIT_CORNERS * self.size)

    def widened_to(self, other: Box) -> Box:
        """At this box's height, the smallest footprint around both that is turned as one of them is."""
        corners, options = np.vstack([self.corners(), other.corners()]), []
        for box in (self, other):
            local = box.pose.unapply(corners)
            low, high = local.min(axis=0), local.max(axis=0)
            (x, y, _), (length, width, _) = vec3(box.pose.apply((low + high) / 2)), vec3(high - low)
            options.append(Box((x, y, self.center[2]), (length, width, self.size[2]), box.yaw))
        return min(options, key=lambda box: box.size[0] * box.size[1])

    def distance_xy(self, point: Vec3) -> float:
        """How far a point lies outside the footprint; 0 over it."""
        dx, dy = point[0] - self.center[0], point[1] - self.center[1]
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        along, across = abs(cos * dx + sin * dy), abs(cos * dy - sin * dx)
        return math.hypot(max(0.0, along - self.size[0] / 2), max(0.0, across - self.size[1] / 2))

    def contains(self, point: Vec3, margin_m: float = 0.0) -> bool:
        return self.bottom - margin_m <= point[2] <= self.top + margin_m and self.distance_xy(point) <= margin_m
