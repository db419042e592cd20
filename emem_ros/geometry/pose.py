"""Rigid transforms. Quaternions are (x, y, z, w), as in ROS."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emem_ros.common.errors import InputError

Vec3 = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
Floats = NDArray[np.floating]


def vec3(values: Iterable[float]) -> Vec3:
    """Three plain floats, which JSON and ROS messages accept where NumPy's are refused."""
    x, y, z = values
    return float(x), float(y), float(z)


def wrap_angle(angle_rad: float) -> float:
    return math.remainder(angle_rad, math.tau)


@dataclass(frozen=True)
class Pose:
    """A frame in its parent: `pose_camera_in_map.apply(points_in_camera)` gives points in the map."""

    position: Vec3 = (0.0, 0.0, 0.0)
    orientation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    def __post_init__(self) -> None:
        norm = math.hypot(*self.orientation)
        if not (1e-6 < norm < math.inf and all(map(math.isfinite, self.position))):
            raise InputError(f"not a pose: position {self.position}, orientation {self.orientation}")
        object.__setattr__(self, "position", vec3(self.position))
        object.__setattr__(self, "orientation", tuple(float(q) / norm for q in self.orientation))

    @staticmethod
    def planar(x: float, y: float, yaw_rad: float, z: float = 0.0) -> Pose:
        return Pose((x, y, z), (0.0, 0.0, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)))

    @staticmethod
    def from_rotation(position: Iterable[float], rotation: ArrayLike) -> Pose:
        from scipy.spatial.transform import Rotation  # slow to import, and questions never need it

        return Pose(vec3(position), tuple(Rotation.from_matrix(rotation).as_quat()))

    @staticmethod
    def looking_at(eye: Vec3, target: Vec3) -> Pose:
        """An upright optical frame (x right, y down, z forward) at `eye`."""
        forward = np.subtract(target, eye) / math.dist(target, eye)
        heading = math.atan2(forward[1], forward[0])
        right = np.array([math.sin(heading), -math.cos(heading), 0.0])
        return Pose.from_rotation(eye, np.column_stack([right, np.cross(forward, right), forward]))

    @cached_property
    def rotation(self) -> Floats:
        x, y, z, w = self.orientation
        return np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
                [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
                [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
            ]
        )

    @property
    def yaw(self) -> float:
        return math.atan2(self.rotation[1, 0], self.rotation[0, 0])

    def apply(self, points: ArrayLike) -> Floats:
        """Points of this frame, shape (..., 3), in the parent frame."""
        return np.asarray(points) @ self.rotation.T + self.position

    def unapply(self, points: ArrayLike) -> Floats:
        """Points of the parent frame, shape (..., 3), in this frame."""
        return (np.asarray(points) - self.position) @ self.rotation

    def inverse(self) -> Pose:
        x, y, z, w = self.orientation
        return Pose(vec3(self.unapply((0.0, 0.0, 0.0))), (-x, -y, -z, w))

    def __matmul__(self, child: Pose) -> Pose:
        ax, ay, az, aw = self.orientation
        bx, by, bz, bw = child.orientation
        orientation = (
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
            aw * bw - ax * bx - ay * by - az * bz,
        )
        return Pose(vec3(self.apply(child.position)), orientation)

    def angle_to(self, other: Pose) -> float:
        """The rotation between two poses, in radians."""
        dot = sum(a * b for a, b in zip(self.orientation, other.orientation, strict=True))
        return 2 * math.acos(min(1.0, abs(dot)))
