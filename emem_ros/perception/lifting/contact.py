"""Where a thing is that has no depth of its own: its rays meet the surface that it lies or stands on."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, vec3
from emem_ros.model.catalog import FURNITURE, ObjectClass, Shape
from emem_ros.perception.camera.frame import Frame, Mask
from emem_ros.perception.lifting.extents import DEPTH_OVER_WIDTH, THINNEST_M
from emem_ros.perception.lifting.samples import IS_RING, Samples, ray
from emem_ros.perception.lifting.segment import Segments

DARK_SHARE = 0.25  # a hole that fills this much of a box is the silhouette of a black or shiny thing
LEAST_SLOPE = -0.03  # a flatter ray meets a level surface too far away to tell where


def on_support(frame: Frame, samples: Samples, segments: Segments, i: int, kind: ObjectClass) -> Box | None:
    """Where the box's rays meet the surface under it, for a thing that has no depth of its own."""
    shape = kind.shape
    if shape in FURNITURE:
        return None
    rays = np.dstack([ray(frame, axis, samples.u[i], samples.v[i]) for axis in range(3)])
    slopes = rays[..., 2] / np.maximum(np.hypot(rays[..., 0], rays[..., 1]), 1e-6)
    under = IS_RING & samples.in_image[i] & (slopes <= slopes.mean())
    touching = (segments.on_plane[:, i] & under).sum(axis=(1, 2))
    if touching.max() < max(1, 0.25 * under.sum()):
        return None
    plane_z = float(segments.planes_z[touching.argmax(), i])
    own = samples.own[i]
    hole = own & np.isnan(samples.depth_m[i])
    if shape is not Shape.FLAT and hole.sum() > DARK_SHARE * own.sum():
        hole = _largest_hole(hole)
    dark = hole.sum() > DARK_SHARE * own.sum()
    shows_support = segments.on_plane[:, i, own].any(axis=0).mean() > 0.5
    if shape is Shape.FLAT or (shape in (Shape.OTHER, Shape.PANEL) and shows_support and not dark):
        return _lying(rays[own], plane_z) if slopes[own].max() < LEAST_SLOPE else None
    if dark and shape is not Shape.ROUND:
        own, foot_slope = hole, _lower_outline(rays[hole], slopes[hole])
    elif shape in (Shape.ROUND, Shape.OTHER):
        foot_slope = slopes[own].min()
    else:
        return None
    if foot_slope >= LEAST_SLOPE:
        return None
    box = _standing(rays[own], slopes[own].max(), plane_z / foot_slope, plane_z, shape)
    return None if dark and kind.size_m and max(box.size) > kind.size_m[1] else box  # the surface is far behind it


def _largest_hole(holes: Mask) -> Mask:
    from scipy import ndimage

    numbers, _ = ndimage.label(holes)
    return numbers == np.bincount(numbers[holes]).argmax()


def _bearings(rays: Floats) -> Floats:
    """From their mean."""
    return np.angle((rays[:, 0] + 1j * rays[:, 1]) * complex(*rays[:, :2].mean(axis=0)).conjugate())


def _lower_outline(rays: Floats, slopes: Floats) -> float:
    """The slope of the ray to the middle of a silhouette's lower edge, which is aslant if the thing is turned."""
    bearings = _bearings(rays)
    strips = (7.99 * (bearings - bearings.min()) / max(np.ptp(bearings), 1e-9)).astype(int)
    lowest = np.full(8, np.inf)
    np.minimum.at(lowest, strips, slopes)
    return float(np.median(lowest[np.isfinite(lowest)]))


def _lying(rays: Floats, plane_z: float) -> Box:
    """Its outline is that of the box in the image, so it says nothing of which way the thing points."""
    footprint = rays[:, :2] * ((plane_z + THINNEST_M / 2) / rays[:, 2:])
    x, y = footprint.mean(axis=0)
    offsets = footprint - (x, y)
    (xx, xy), (_, yy) = (offsets.T @ offsets / len(offsets)).tolist()
    side = math.sqrt(12) * max(xx * yy - xy**2, 0.0) ** 0.25  # of a square as large
    return Box((float(x), float(y), plane_z + THINNEST_M / 2), vec3(np.maximum((side, side, 0), THINNEST_M)))


def _standing(rays: Floats, top_slope: float, foot_m: float, plane_z: float, shape: Shape) -> Box:
    """Its near foot is `foot_m` away. Its footprint is square, as wide as the doubt."""
    bearing = math.atan2(rays[:, 1].mean(), rays[:, 0].mean())
    sine = min(0.5, math.sin(np.ptp(_bearings(rays)) / 2))
    radius = foot_m * sine / (1 - sine if shape is Shape.ROUND else math.sqrt(1 - sine**2))
    middle_m = foot_m + DEPTH_OVER_WIDTH.get(shape, 0.0) * radius
    top = top_slope * (2 * middle_m - foot_m if top_slope < 0 else foot_m)
    height = max(top - plane_z, THINNEST_M)
    center = middle_m * math.cos(bearing), middle_m * math.sin(bearing), plane_z + height / 2
    return Box(vec3(center), vec3(np.maximum((2 * radius, 2 * radius, height), THINNEST_M)))
