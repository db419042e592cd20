"""What one depth frame shows around a point: the surface, the thing to grasp, free spots, and what is in the way.

All is in the base's frame, so the localiser's error has no part in it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from emem_ros.geometry.pose import Floats, Vec3, vec3
from emem_ros.perception.camera.frame import Frame

SEARCHED_M = 0.22  # from the point that was given
_AROUND_M = 0.4
_RAISED_M = 0.015  # over the surface, beyond the depth's noise
_CELL_M = 0.012
_FEWEST_POINTS = 12
_WIDEST_M, _TALLEST_M = 0.3, 0.4  # of a thing, with its handle
_RADII_M = np.arange(0.01, 0.1, 0.004)
_LOWEST_GRASP_M = 0.055  # the wrist's housing hangs below the fingers
_FOOTPRINT_M = 0.07


@dataclass(frozen=True)
class Grasp:
    centre: Vec3
    radius_m: float
    height_m: float  # of the thing


def points_of(frame: Frame) -> Floats:
    stride = max(1, frame.intrinsics.width // 320)
    v, u = np.mgrid[: frame.intrinsics.height : stride, : frame.intrinsics.width : stride]
    depth_m = frame.depth_m[::stride, ::stride]
    valid = np.isfinite(depth_m) & (depth_m > 0) & (depth_m < 2.5)
    return frame.pose.apply(frame.intrinsics.unproject(u[valid], v[valid], depth_m[valid]))


class LastLook:
    def __init__(self, points: Floats, guess: Vec3, below_m: float) -> None:
        """The surface is sought from `below_m` under the guess to a little over it."""
        self.points, self._guess = points, np.array(guess)
        near = points[_apart(points, guess) < _AROUND_M]
        heights = near[(near[:, 2] > guess[2] - below_m) & (near[:, 2] < guess[2] + 0.06), 2]
        self.surface_z: float | None = None
        if len(heights) >= 10 * _FEWEST_POINTS:
            counts, edges = np.histogram(heights, np.arange(heights.min() - 0.01, heights.max() + 0.02, 0.01))
            self.surface_z = float(np.median(heights[np.abs(heights - edges[counts.argmax()] - 0.005) < 0.012]))

    def grasp(self, height_m: float | None) -> Grasp | None:
        """Of the thing that best fits the guess, and the height that the memory has for it."""
        if (surface_z := self.surface_z) is None:
            return None
        over = self.points[:, 2] - surface_z
        raised = self.points[(over > _RAISED_M) & (over < 0.6) & (_apart(self.points, self._guess) < _AROUND_M)]
        options = [grasp for part in _clusters(raised) if (grasp := _grasp_of(part, surface_z))]
        options = [each for each in options if math.dist(each.centre[:2], self._guess[:2]) < SEARCHED_M]

        def misfit(grasp: Grasp) -> float:
            off_m = math.dist(grasp.centre[:2], self._guess[:2])
            return (off_m / 0.08) ** 2 + (0.0 if height_m is None else ((grasp.height_m - height_m) / 0.04) ** 2)

        best = min(options, key=misfit, default=None)
        return best if best and misfit(best) < 16 else None

    def free_spots(self, room_m: float) -> Floats:
        """Points of the surface that were seen bare all round, with nothing within `room_m`; the nearest first."""
        if self.surface_z is None:
            return np.zeros((0, 3))
        over = self.points[:, 2] - self.surface_z
        steps = np.arange(-0.36, 0.37, 0.03)
        spots = self._guess[:2] + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        ring = _FOOTPRINT_M * np.array([(0, 0), *((math.cos(a), math.sin(a)) for a in np.arange(8) * math.pi / 4)])
        bare = cKDTree(self.points[np.abs(over) < _RAISED_M, :2]).query(spots[:, None] + ring)[0].max(axis=1) < 0.02
        spots = spots[bare]
        if len(things := self.points[(over > 2 * _RAISED_M) & (over < _TALLEST_M), :2]):
            spots = spots[cKDTree(things).query(spots, 4)[0][:, -1] > room_m]
        spots = spots[np.argsort(_apart(spots, self._guess), kind="stable")]
        return np.column_stack([spots, np.full(len(spots), self.surface_z)])

    def shows(self, point: Vec3, within_m: float) -> bool:
        return int((np.linalg.norm(self.points - point, axis=1) < within_m).sum()) >= _FEWEST_POINTS


def nearest_m(points: Floats, least_m: float) -> float:
    """How near the nearest obstacle stands to the base's centre. What is nearer than `least_m` is the robot."""
    ranges = _apart(points[points[:, 2] > 0.08], (0.0, 0.0))
    ranges = np.sort(ranges[ranges > least_m])
    return float(ranges[_FEWEST_POINTS]) if len(ranges) > _FEWEST_POINTS else math.inf


def top_within(points: Floats, low: Vec3, high: Vec3) -> float:
    """The height of what is in a box; -inf where that is no more than stray readings."""
    heights = np.sort(points[((points > low) & (points < high)).all(axis=1), 2])
    return float(heights[-_FEWEST_POINTS // 2]) if len(heights) >= _FEWEST_POINTS else -math.inf


def _apart(points: Floats, point: Floats | tuple[float, ...]) -> Floats:
    return np.hypot(points[:, 0] - point[0], points[:, 1] - point[1])


def _clusters(points: Floats) -> list[Floats]:
    if not len(points):
        return []
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / _CELL_M).astype(int)
    taken = np.zeros(cells.max(axis=0) + 1, bool)
    taken[tuple(cells.T)] = True
    labels, count = ndimage.label(ndimage.binary_dilation(taken), np.ones((3, 3)))
    return [points[labels[tuple(cells.T)] == number] for number in range(1, count + 1)]


def _grasp_of(points: Floats, surface_z: float) -> Grasp | None:
    """The circle that most of its side fits at the height of the grasp. A handle is left out that way."""
    height_m = float(np.percentile(points[:, 2], 99)) - surface_z
    if np.ptp(points[:, :2], axis=0).max() > _WIDEST_M or not 0.03 < height_m < _TALLEST_M:
        return None
    z = surface_z + max(_LOWEST_GRASP_M, 0.45 * height_m)
    band = points[np.abs(points[:, 2] - min(z, surface_z + 0.7 * height_m)) < 0.02, :2]
    if len(band) < _FEWEST_POINTS:
        return None
    band, middle = band[:: 1 + len(band) // 200], np.median(band, axis=0)
    steps = np.arange(-0.08, 0.081, 0.004)
    centres = middle + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    centres = centres[np.linalg.norm(centres, axis=1) > np.linalg.norm(band, axis=1).min() + _RADII_M[0]]
    apart = np.linalg.norm(centres[:, None] - band, axis=2)
    votes = np.stack([np.exp(-(((apart - radius_m) / 0.004) ** 2)).sum(axis=1) for radius_m in _RADII_M])
    across_m = float(np.ptp(band @ (middle[1], -middle[0]))) / float(np.linalg.norm(middle))
    votes[across_m / 2 + 0.012 < _RADII_M] = 0  # a flat face would fit any large circle
    radius, centre = np.unravel_index(votes.argmax(), votes.shape)
    return Grasp(vec3((*centres[centre], z)), float(_RADII_M[radius]), height_m)
