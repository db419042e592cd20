"""Exact RGB-D frames of a few solids, with the boxes that a perfect detector would draw."""

import math
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Pose
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.detectors.detector import Box2D

LENS = Intrinsics(525.0, 525.0, 319.5, 239.5, 640, 480).resized(400, 300)


@dataclass(frozen=True)
class Solid:
    center: tuple
    size: tuple
    yaw: float = 0.0
    round: bool = False  # an upright cylinder
    color: tuple = (150, 150, 150)

    def hit(self, origin, rays):
        """Depth along each ray; inf where it misses."""
        pose = Pose.planar(self.center[0], self.center[1], self.yaw, self.center[2])
        start, half = pose.unapply(origin).tolist(), [side / 2 for side in self.size]
        rays = np.tensordot(pose.rotation.T.astype(np.float32), rays, 1)
        with np.errstate(all="ignore"):
            spans = [((-half[k] - start[k]) / rays[k], (half[k] - start[k]) / rays[k]) for k in range(3)]
            if self.round:
                a, b = rays[0] ** 2 + rays[1] ** 2, rays[0] * start[0] + rays[1] * start[1]
                root = np.sqrt(b**2 - a * (start[0] ** 2 + start[1] ** 2 - half[0] ** 2))
                spans[:2] = [((-b - root) / a, (-b + root) / a)]
            enter = np.maximum.reduce([np.minimum(*span) for span in spans])
            leave = np.minimum.reduce([np.maximum(*span) for span in spans])
            return np.where((enter < leave) & (enter > 0), enter, np.inf)


ROOM = [Solid((0, 0, -0.05), (20, 20, 0.1)), Solid((3.5, 0, 1.5), (0.1, 20, 3), color=(200, 200, 190))]
TABLE = Solid((1.5, 0, 0.73), (0.8, 1.4, 0.04), color=(140, 100, 60))
CUP = Solid((1.5, 0.1, 0.8), (0.09, 0.09, 0.1), round=True, color=(200, 30, 30))


def camera(eye=(0.3, 0.0, 1.3), target=(1.5, 0.0, 0.8), roll_deg=0.0):
    return Pose.looking_at(eye, target) @ Pose.planar(0, 0, math.radians(roll_deg))


def depths(solids, pose, lens=LENS):
    v, u = np.mgrid[: lens.height, : lens.width]
    rays = np.tensordot(pose.rotation, lens.unproject(u, v, 1.0), (1, 2)).astype(np.float32)
    return np.stack([solid.hit(pose.position, rays) for solid in solids])


def render(solids, pose=None, lens=LENS, t=100.0, noise=0.0):
    """`noise` is the depth's standard deviation at 1 m; it grows with the square of the range, as a Kinect's does."""
    pose = pose or camera()
    each = depths(solids, pose, lens)
    depth = np.where(np.isinf(each.min(axis=0)), np.nan, each.min(axis=0))
    depth += np.random.default_rng(0).normal(size=depth.shape) * noise * depth**2
    color = np.array([solid.color for solid in solids], np.uint8)[each.argmin(axis=0)]
    return Frame(t, depth.astype(np.float32), lens, pose, color)


def pixels_of(parts, frame):
    return np.isfinite(depths(parts, frame.pose, frame.intrinsics).min(axis=0))


def box_of(label, parts, frame, score=0.9, grow=0.0, shift=(0, 0)):
    rows, columns = np.nonzero(pixels_of(parts if isinstance(parts, list) else [parts], frame))
    low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
    margin = grow * (high - low)
    return Box2D(label, (*(low - margin + shift), *(high + margin + shift)), score)
