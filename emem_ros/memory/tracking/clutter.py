"""Detections that are true to the image, and still no object to remember: what is carried, reflected, or of no
possible size."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import vec3
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking.association import likeness
from emem_ros.memory.tracking.observation import Observation, gap_m
from emem_ros.memory.tracking.sensor import VISIT_GAP_S, SensorModel
from emem_ros.memory.tracking.surfels import VOXEL_M
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.visibility import beyond_m
from emem_ros.model.view import Camera

ROBOT_M, REACH_M = 0.75, 1.3  # from the camera: where the robot's own hand usually is, and as far as it gets
HAND_M = 0.3  # from a person's box
RIGID_M = 0.02  # by which a thing that is fixed to the camera seems to move in its frame
NEXT_FRAME_S = 2.0
OVERSIZE = 1.3
MIRROR_M2 = 0.15  # of wall around the line of sight
_KEPT_NEAR = 16
_AROUND = np.exp(1j * np.radians(np.linspace(60, 300, 9)))  # but for the far side, which the thing itself hides


def is_clutter(parts: Parts, seen: Observation, frame: Sequence[Observation], camera: Camera | None) -> bool:
    """`frame` is all that was detected with it, people included."""
    catalog, box = parts.validity.catalog, seen.box
    assert box
    limits = catalog[seen.label].size_m
    if limits and (size := seen.detection.size) and max(min(size[:2]), size[2]) > OVERSIZE * limits[1]:
        return True
    if camera is None or seen.large:
        return False
    people = (around for other in frame if other is not seen and catalog[other.label].agent and (around := other.box))
    in_reach = math.dist(camera.pose.position, box.center) < ROBOT_M or any(gap_m(box, it) < HAND_M for it in people)
    return in_reach and _floats(camera, box)


def _floats(camera: Camera, box: Box) -> bool:
    """Whether the depth sees through where a support would be, all around its foot."""
    away = complex(*box.center[:2]) - complex(*camera.pose.position[:2])
    ring = complex(*box.center[:2]) + (max(box.size[:2]) / 2 + 0.04) * _AROUND * away / (abs(away) or 1.0)
    behind_m = beyond_m(
        camera, np.column_stack([ring.real, ring.imag, np.full(len(ring), box.bottom - 0.03)]), math.inf
    )
    shown = np.isfinite(behind_m).sum()
    return bool(shown >= 3 and (behind_m > 0.1).sum() >= 0.7 * shown)


def moves_with_camera(source: Source, seen: Observation, camera: Camera, t: float) -> bool:
    """What keeps its place in the image while the camera moves is the robot, or in its hand.

    The source keeps its last near detections: label, time, where in the camera's frame, where in the map, and whether
    it has been found to move along.
    """
    assert seen.position
    if math.dist(camera.pose.position, seen.position) > REACH_M:
        return False
    local = camera.pose.unapply(seen.position).tolist()
    source.near = [entry for entry in source.near if abs(t - entry[1]) < (VISIT_GAP_S if entry[4] else NEXT_FRAME_S)]
    for entry in source.near:
        if entry[0] == seen.label and math.dist(entry[2], local) < RIGID_M:
            # In a row of like things, the next one takes that place in the image; but then the first is still there.
            left = (
                math.dist(entry[3], seen.position) > 3 * RIGID_M
                and beyond_m(camera, np.array([entry[3]]), math.inf)[0] > 0.1
            )
            entry[1], entry[4] = t, entry[4] or bool(left)
            return bool(entry[4])
    source.near = [*source.near, [seen.label, t, local, seen.position, False]][-_KEPT_NEAR:]
    return False


def is_reflection(parts: Parts, image: Track, real: Track, sensor: SensorModel) -> bool:
    """Whether one is the mirror image of the other, in a wall that it was seen through."""
    submap = parts.submaps.get(sensor.submap)
    if not (submap and image.position and real.position and image.eye):
        return False
    way = np.subtract(image.position, real.position)
    if abs(way[2]) > 0.1 or math.hypot(*way) < 0.3:
        return False
    normal, middle = way / np.linalg.norm(way), real.position + way / 2
    sight = np.subtract(image.position, image.eye)
    if (to_wall_m := (middle - image.eye) @ normal) <= 0:
        return False
    surfels = submap.seen_from(vec3(image.eye + sight * to_wall_m / (sight @ normal)))
    in_wall = (np.abs(surfels[:, :3] @ normal) < VOXEL_M) & (surfels[:, 3:] @ normal < -0.95)
    area_m2 = (in_wall & (np.linalg.norm(surfels[:, :3], axis=1) < 1.0)).sum() * VOXEL_M**2
    return bool(area_m2 > MIRROR_M2 and sum(likeness(real, Observation.summing_up(image), parts.validity.catalog)) > -1)
