"""Explaining away: what one detection accounts for is no evidence for another that it stands in front of."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.lifting.samples import GRID, Samples, quantiles
from emem_ros.perception.lifting.segment import Segments, segment

SAME_PIXELS = 0.75  # intersection over union beyond which two boxes are more likely one object
LEAST_SHARED, LEAST_LEFT = 0.05, 0.1  # of a body, and of a box
BEHIND_M, STEP_M = 0.08, 0.04


def explain_away(frame: Frame, samples: Samples, segments: Segments, is_furniture: Mask, floor_z: float) -> Mask:
    """Finds the boxes whose body is in part another box's, and segments them anew, in place, without that part.

    The new body is kept only if it lies behind the other. Returns which boxes have one.
    """
    hidden, body, boxes = np.zeros(len(is_furniture), bool), segments.body, samples.boxes_px
    sides = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])
    shared = sides.clip(0).prod(axis=2)
    areas, solid = shared.diagonal(), ~is_furniture & body.any(axis=(1, 2))
    overlap = (shared > LEAST_SHARED * areas[:, None]) & (shared < SAME_PIXELS * (areas[:, None] + areas - shared))
    far, near = np.nonzero(overlap & solid[:, None] & (solid & ~segments.flush))
    if not len(far):
        return hidden
    front_m, middle_m, back_m = quantiles(samples.depth_m[near], body[near], [0.0, 0.5, 0.9])[:, :, None, None]
    (x0, y0, x1, y1), u, v = boxes[near].T[:, :, None, None], samples.u[far], samples.v[far]
    depth_m = samples.depth_m[far]
    theirs = ((u >= x0 - 1) & (u <= x1)) & ((v >= y0 - 1) & (v <= y1))
    theirs &= (depth_m > front_m - 0.02) & (depth_m < np.minimum(back_m + 0.02, middle_m + BEHIND_M))
    left = (depth_m > middle_m + BEHIND_M) & samples.own[far] & ~segments.on_plane[:, far].any(axis=0)
    suspect = _count(theirs & body[far]) > LEAST_SHARED * _count(body[far])
    suspect &= _count(left) > LEAST_LEFT * GRID**2
    # A body that runs on from the other's, as a book does on a laptop, has no step in depth to be parted at.
    [rest_m] = quantiles(depth_m, body[far] & ~theirs, [0.1])
    [shared_m] = quantiles(depth_m, body[far] & theirs, [0.9])
    suspect &= ~(rest_m < shared_m + STEP_M)
    if not suspect.any():
        return hidden
    far, theirs, middle_m = far[suspect], theirs[suspect], middle_m[suspect, 0, 0]
    rest = samples[far.tolist()]
    rest = replace(rest, own=rest.own & ~theirs, depth_m=np.where(theirs, np.float32(np.nan), rest.depth_m))
    anew = segment(frame, rest, is_furniture[far], floor_z)
    [found_m] = quantiles(rest.depth_m, anew.body, [0.25])
    kept = ~anew.flush & (_count(anew.body) > LEAST_LEFT * GRID**2) & (found_m > middle_m + BEHIND_M)
    body[far[kept]], segments.flush[far[kept]], hidden[far[kept]] = anew.body[kept], False, True
    return hidden


def _count(chosen: Mask) -> np.ndarray:
    return np.count_nonzero(chosen, axis=(1, 2))
