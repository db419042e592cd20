"""Where a camera is, given static geometry and recognised objects: three degrees of freedom, with their covariance.

Planes fix some directions (point-to-plane ICP, after Chen and Medioni). Along the others only edges tell, so each is
searched for the offset at which the least geometry is seen through. What is still open, recognised objects narrow.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats, Pose, Vec3
from emem_ros.memory.tracking.sensor import depth_sigma_m
from emem_ros.memory.tracking.surfels import Mask, compare, on_walls
from emem_ros.model.view import Camera

LEVER_M = 1.5  # the usual distance of what is looked at, by which a turn is weighed against a shift
BEST_SIGMA_M = 0.007  # of a direction that planes fix: a depth camera's errors do not average out
PLANE_SHARE = 0.06  # of the upright surfels that must face a direction to fix it; noisy normals alone give half that
NATS_PER_SURFEL = 0.3  # the cost of seeing through one; neighbours are far from independent
ONE_PUSH = 6.0  # surfels that are worth about as much as the chance that furniture has moved
JUMP_CHANCE = 0.02  # that the localiser's error is all new since the last frame
NATS_PER_LANDMARK = 4.0  # an object is likelier where it was than anywhere else on its table
_LEVEL_M = 0.2
_SCALE = np.array([1.0, 1.0, LEVER_M])
_ROBUST_SCALES_M = (0.3, 0.2, 0.12, 0.08, 0.05, 0.03, 0.02, 0.02)
_STEPS = np.linspace(-1.0, 1.0, 29)
_MOST_SURFELS, _MOST_GUESSES = 600, 48


class Estimate(NamedTuple):
    """The offset of a camera from its stated pose: x, y, and a turn on the spot."""

    mean: Floats
    covariance: Floats

    @staticmethod
    def of(correction: Pose, eye: Vec3, covariance: Floats) -> Estimate:
        return Estimate(np.append((correction.apply(eye) - eye)[:2], correction.yaw), covariance)

    def correction(self, eye: Vec3) -> Pose:
        """What takes points of the localiser's frame to the memory's."""
        dx, dy, yaw = self.mean.tolist()
        cos, sin = math.cos(yaw), math.sin(yaw)
        return Pose.planar(eye[0] + dx - cos * eye[0] + sin * eye[1], eye[1] + dy - sin * eye[0] - cos * eye[1], yaw)

    def sigma_m(self, from_eye: Floats) -> float:
        """The error that it puts on a point, in the worst direction."""
        jacobian = _jacobians(from_eye[None])[0]
        (a, b), (_, c) = (jacobian @ self.covariance @ jacobian.T).tolist()
        return math.sqrt(max(0.0, (a + c) / 2 + math.hypot((a - c) / 2, b)))


def match_geometry(camera: Camera, surfels: Floats, predicted: Estimate, localizer: Floats) -> Estimate:
    """`surfels` are from the camera's stated position. `localizer` is the covariance of an all-new error."""
    upright, surfels = _thinned(surfels[_is_upright(surfels)]), _thinned(surfels)
    found = _match(camera, surfels, upright, predicted, localizer, _ROBUST_SCALES_M)
    if np.abs((found.mean - predicted.mean) * _SCALE).max() < _ROBUST_SCALES_M[-3]:
        return found
    # The planes may have been those of a chair that was pushed: then only the near ones count. Walls stay put.
    rivals = found, _match(camera, surfels, upright, predicted, localizer, _ROBUST_SCALES_M[-3:])
    means = np.array([rival.mean for rival in rivals])
    surprises = np.array([surprise(mean, predicted, localizer) for mean in means])
    walls = compare(camera, surfels[on_walls(surfels)], means).confirmed.sum(axis=1)
    return rivals[
        int((surprises + NATS_PER_SURFEL * (_misfits(camera, surfels, predicted.mean, means) - walls)).argmin())
    ]


def surprise(offset: Floats, predicted: Estimate, localizer: Floats) -> float:
    """In nats, if the localiser's error is all new."""
    step = offset - predicted.mean
    return float(step @ np.linalg.solve(predicted.covariance + localizer, step)) / 2


def _match(
    camera: Camera, surfels: Floats, upright: Floats, predicted: Estimate, localizer: Floats, scales_m: Sequence[float]
) -> Estimate:
    wide = Estimate(predicted.mean, predicted.covariance + localizer)
    mean, fixed = _icp(camera, upright, wide, scales_m)
    narrow = _updated(predicted, fixed, fixed @ mean, BEST_SIGMA_M).covariance * np.outer(_SCALE, _SCALE)
    widths, axes = np.linalg.eigh(
        _updated(wide, fixed, fixed @ mean, BEST_SIGMA_M).covariance * np.outer(_SCALE, _SCALE)
    )
    variances = np.maximum(np.einsum("ik,ij,jk->k", axes, narrow, axes), BEST_SIGMA_M**2)
    for k in reversed(range(len(fixed), 3)):  # eigenvalues come smallest first, so the open directions are the last
        step_m, variances[k] = _search(camera, surfels, mean, axes[:, k] / _SCALE, variances[k], widths[k])
        mean = mean + step_m * axes[:, k] / _SCALE
    return Estimate(mean, axes * variances @ axes.T / np.outer(_SCALE, _SCALE))


def _thinned(surfels: Floats) -> Floats:
    return surfels[:: max(1, math.ceil(len(surfels) / _MOST_SURFELS))]


def _icp(camera: Camera, surfels: Floats, prior: Estimate, scales_m: Sequence[float]) -> tuple[Floats, Floats]:
    """The best offset, and the directions that the planes fix: rows that measure an offset in metres."""
    mean, fixed = prior.mean, np.zeros((0, 3))
    noise_m = 2 * depth_sigma_m(np.hypot(surfels[:, 0], surfels[:, 1]))
    scales = list(scales_m) if len(surfels) else []
    while scales:
        scale_m, found = scales.pop(0), compare(camera, surfels, mean[None])
        near = np.abs(found.gap_m[0]) < 0.2 + 3 * scale_m
        residuals_m, (x, y, _, nx, ny, _) = found.behind_m[0, near], surfels[near].T
        weights = (1 + (residuals_m / (scale_m + noise_m[near])) ** 2) ** -2  # Geman-McClure
        jacobian = np.column_stack([nx, ny, ((x - mean[0]) * ny - (y - mean[1]) * nx) / LEVER_M])
        strengths, axes = np.linalg.eigh((jacobian.T * weights) @ jacobian)
        strong = strengths > max(5.0, PLANE_SHARE * weights.sum())
        steps_m = (weights * residuals_m) @ jacobian @ axes[:, strong] / strengths[strong]
        fixed = axes[:, strong].T * _SCALE
        mean = _updated(prior, fixed, fixed @ mean + steps_m, BEST_SIGMA_M).mean
        if np.abs(steps_m).max(initial=0.0) < BEST_SIGMA_M:  # it has settled, so only the finest scale can add to it
            scales = scales[-1:] if weights.sum() < 0.95 * len(weights) else []
    return mean, fixed


def _search(
    camera: Camera, surfels: Floats, mean: Floats, direction: Floats, variance: float, jump_variance: float
) -> tuple[float, float]:
    """The posterior's mean and variance along one direction, within its highest peak."""
    center_m, reach_m = 0.0, 3.5 * math.sqrt(jump_variance)
    for _ in range(2):
        steps_m, spacing_m = center_m + reach_m * _STEPS, reach_m * (_STEPS[1] - _STEPS[0])
        usual, jump = (np.exp(-(steps_m**2) / (2 * v)) / math.sqrt(v) for v in (variance + spacing_m**2, jump_variance))
        counts = _misfits(camera, surfels, mean, mean + steps_m[:, None] * direction)
        scores = np.log(usual + JUMP_CHANCE * jump) - NATS_PER_SURFEL * counts
        weights = np.exp(scores - scores.max())
        valleys = np.cumsum(weights < 0.02)
        weights *= (valleys == valleys[weights.argmax()]) & (weights >= 0.02)
        center_m = float(weights @ steps_m / weights.sum())
        spread = float(weights @ (steps_m - center_m) ** 2 / weights.sum())
        if spread > spacing_m**2:
            break
        reach_m = 3 * spacing_m
    return center_m, spread + BEST_SIGMA_M**2


def _misfits(camera: Camera, surfels: Floats, start: Floats, offsets: Floats) -> Floats:
    """How many surfels each offset sees through. What the start sees through is not mended by looking away from it."""
    found = compare(camera, surfels, np.vstack([start, offsets]))
    return weighed(surfels, found.seen_through[1:] | (found.seen_through[0] & ~found.confirmed[1:]))


def weighed(surfels: Floats, chosen: Mask) -> Floats:
    """Counts surfels, by row. Tops and edges at one height may all be one pushed table, so each counts ever less."""
    upright = _is_upright(surfels)
    levels = np.floor(surfels[~upright, 2] / _LEVEL_M)
    by_level = chosen[:, ~upright] @ (levels[:, None] == np.unique(levels)).astype(np.float32)
    counts: Floats = chosen[:, upright].sum(axis=1) + ONE_PUSH * np.log1p(by_level / ONE_PUSH).sum(axis=1)
    return counts


def _is_upright(surfels: Floats) -> Mask:
    return np.hypot(surfels[:, 3], surfels[:, 4]) > 0.8


def match_landmarks(
    prior: Estimate, seen: Floats, known: Floats, owners: np.ndarray, sigma_m: Floats, least_nats: float
) -> tuple[Estimate, int]:
    """Each row pairs a detection with an object that it may be, both from the eye; `owners` numbers the detections.

    Every pair proposes an offset. The one that puts the most detections on objects, for what it costs under the prior,
    wins if that gain is over `least_nats`. Returns the estimate, and how many fit.
    """
    dx, dy, yaw = prior.mean.tolist()
    turned = (seen[:, 0] + 1j * seen[:, 1]) * np.exp(1j * yaw)
    seen = np.column_stack([turned.real, turned.imag])
    residuals, jacobians = known[:, :2] - seen - (dx, dy), _jacobians(seen)
    crossed = prior.covariance @ jacobians.swapaxes(1, 2)
    spreads = jacobians @ crossed + sigma_m[:, None, None] ** 2 * np.eye(2)
    whitened = np.linalg.solve(spreads, residuals[:, :, None])
    costs = (whitened[:, :, 0] * residuals).sum(axis=1) / 2
    tried = np.argsort(costs)[:_MOST_GUESSES]
    guesses = np.vstack([np.zeros(3), (crossed @ whitened)[tried, :, 0]])

    misses = ((residuals - np.einsum("pij,gj->gpi", jacobians, guesses)) ** 2).sum(axis=2) / (2 * sigma_m**2)
    gains = np.maximum(0.0, NATS_PER_LANDMARK - misses / 2)  # half: the guess has the noise of its own pair
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    scores = np.maximum.reduceat(gains, starts, axis=1).sum(axis=1) - np.append(0.0, costs[tried] + least_nats)
    gains = gains[scores.argmax()]
    fits = [
        k
        for k in (start + part.argmax() for start, part in zip(starts, np.split(gains, starts[1:]), strict=True))
        if gains[k]
    ]
    if not fits:
        return prior, 0
    rows = (jacobians[fits] / sigma_m[fits, None, None]).reshape(-1, 3)
    return _updated(prior, rows, rows @ prior.mean + (residuals[fits] / sigma_m[fits, None]).ravel(), 1.0), len(fits)


def _jacobians(from_eye: Floats) -> Floats:
    """How points move with the offset."""
    jacobians = np.zeros((len(from_eye), 2, 3))
    jacobians[:, 0, 0] = jacobians[:, 1, 1] = 1.0
    jacobians[:, 0, 2], jacobians[:, 1, 2] = -from_eye[:, 1], from_eye[:, 0]
    return jacobians


def _updated(prior: Estimate, rows: Floats, measured: Floats, sigma: float) -> Estimate:
    """Kalman's update, for `rows @ offset == measured`. It holds for a prior with no spread too."""
    covariance = np.linalg.solve(np.eye(3) + prior.covariance @ rows.T @ rows / sigma**2, prior.covariance)
    return Estimate(prior.mean + covariance @ rows.T @ (measured - rows @ prior.mean) / sigma**2, covariance)
