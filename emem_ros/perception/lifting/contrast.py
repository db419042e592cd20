"""A box that holds nothing but the bare wall or table around it is a detector's mistake."""

from __future__ import annotations

import numpy as np

from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.lifting.samples import GRID, INNER, IS_RING, Samples
from emem_ros.perception.lifting.segment import Segments

ONE_SURFACE = 0.95  # of a box's samples
ONE_COLOR = 10  # of 255, in each channel


def shows_nothing(frame: Frame, samples: Samples, segments: Segments) -> list[bool]:
    """For each box, whether neither depth nor colour sets anything in it apart from its ring."""
    surroundings = segments.on_plane.any(axis=0) | (segments.body & segments.flush[:, None, None])
    bare = np.count_nonzero(surroundings[INNER], axis=(1, 2)) > ONE_SURFACE * GRID**2
    empty = [False] * len(bare)
    if frame.color is None:
        return empty
    for i in np.flatnonzero(bare).tolist():
        colors = frame.color[samples.v[i], samples.u[i]].astype(np.int16)
        around = np.sort(colors[IS_RING], axis=0)[IS_RING.sum() // 2]
        if np.count_nonzero(np.abs(colors[~IS_RING] - around) > ONE_COLOR) <= 3:
            # An image that is all of that colour is dark, or a placeholder, and says nothing.
            empty[i] = bool(np.abs(frame.color[::8, ::8] - around).max() > ONE_COLOR)
    return empty
