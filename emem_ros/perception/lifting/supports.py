"""The level planes of a piece of furniture: a table's top, a seat, the boards of a shelf."""

from __future__ import annotations

import math

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Pose, vec3
from emem_ros.model.catalog import Shape
from emem_ros.model.view import PixelBox
from emem_ros.perception.camera.depth import has_reading
from emem_ros.perception.camera.frame import Frame

MOST_POINTS = 8000
VOXEL_M = 0.05
THICKNESS_M = 0.04
SMALLEST_AREA_M2 = 0.08
NARROWEST_M = 0.15
LEAST_SHARE = 0.35  # of the area of the largest plane
ABOVE_FOOT_M = 0.1  # lower planes are the floor that it stands on
_HEADINGS = np.radians(np.arange(0, 90, 2))


def supports_of(frame: Frame, box_px: PixelBox, shape: Shape, furniture: Box) -> tuple[Box, ...]:
    """Without the planes that are not its own, such as a pile of books, or not for things, such as an armrest."""
    if shape is Shape.TABLE:
        level = _level_points(frame, box_px, furniture)
        top = level[np.abs(level[:, 2] - furniture.top) < 2 * THICKNESS_M]  # in one piece, however clutter cuts it up
        return _roomy([_plane(top)] if len(top) else [])
    planes = find_supports(frame, box_px, furniture)
    return tuple(plane for plane in planes if _area_m2(plane) >= LEAST_SHARE * _area_m2(planes[0]))


def find_supports(frame: Frame, box_px: PixelBox, furniture: Box) -> tuple[Box, ...]:
    """Thin boxes whose tops are the planes, the largest first."""
    import open3d

    level = _level_points(frame, box_px, furniture)
    if len(level) < 10:
        return ()
    # Clustering, unlike RANSAC, gives the same planes every time. Height counts eightfold, to keep planes apart.
    stretched = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(level * (1, 1, 8)))
    clusters = np.asarray(stretched.cluster_dbscan(eps=4 * VOXEL_M, min_points=5))
    return _roomy([_plane(level[clusters == cluster]) for cluster in range(clusters.max() + 1)])


def _roomy(planes: list[Box]) -> tuple[Box, ...]:
    roomy = [box for box in planes if _area_m2(box) >= SMALLEST_AREA_M2 and box.size[1] >= NARROWEST_M]
    return tuple(sorted(roomy, key=_area_m2, reverse=True))


def _area_m2(plane: Box) -> float:
    return plane.size[0] * plane.size[1]


def _level_points(frame: Frame, box_px: PixelBox, furniture: Box) -> Floats:
    import open3d

    points = _points_of(frame, box_px, furniture)
    if len(points) < 30:
        return points[:0]
    cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points)).voxel_down_sample(VOXEL_M)
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamKNN(12))
    return np.asarray(cloud.points)[np.abs(np.asarray(cloud.normals)[:, 2]) > 0.9]


def _points_of(frame: Frame, box_px: PixelBox, furniture: Box) -> Floats:
    lens = frame.intrinsics
    x0, y0, x1, y1 = np.clip(box_px, 0, [lens.width, lens.height] * 2).astype(int)
    step = max(1, math.ceil(math.sqrt((x1 - x0) * (y1 - y0) / MOST_POINTS)))
    depth_m = frame.depth_m[y0:y1:step, x0:x1:step]
    v, u = np.nonzero(has_reading(depth_m))
    points = frame.pose.apply(lens.unproject(x0 + u * step, y0 + v * step, depth_m[v, u]))
    inside = (np.abs(furniture.pose.unapply(points)) < np.divide(furniture.size, 2) + 0.15).all(axis=1)
    lowest = min(furniture.bottom + ABOVE_FOOT_M, furniture.top - ABOVE_FOOT_M)
    return points[inside & (points[:, 2] > lowest)]


def _plane(points: Floats) -> Box:
    """The smallest rectangle around the points at the commonest height."""
    top = float(np.quantile(points[:, 2], 0.5))
    flat = points[np.abs(points[:, 2] - top) <= max(THICKNESS_M, np.abs(points[:, 2] - top).min())]
    turned = np.outer(np.exp(-1j * _HEADINGS), flat[:, 0] + 1j * flat[:, 1])
    local = np.stack([turned.real, turned.imag], axis=1)
    low, high = local.min(axis=2), local.max(axis=2)
    best = (high - low).prod(axis=1).argmin()
    yaw, (length, width) = float(_HEADINGS[best]), (high - low)[best] + VOXEL_M
    center = Pose.planar(0, 0, yaw).apply((*(low + high)[best] / 2, top - THICKNESS_M / 2))
    if length < width:
        yaw, length, width = yaw - math.pi / 2, width, length
    return Box(vec3(center), vec3((length, width, THICKNESS_M)), yaw)
