"""The place that a person means by a point: furniture that is known there, or the level plane that the camera sees."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.model.records import Place, PlaceKind
from emem_ros.model.view import Camera
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.lifting.supports import find_supports

ON_TOP_M = 0.25  # the point may be on something that stands on the surface
USUAL_SIZE: dict[PlaceKind, Vec3] = {"surface": (0.6, 0.6, 0.04), "container": (0.5, 0.5, 0.3), "room": (3.0, 3.0, 2.5)}


def middle_of_view(camera: Camera) -> Vec3:
    rows, columns = camera.depth_m.shape
    middle = camera.depth_m[rows * 9 // 20 : rows * 11 // 20 + 1, columns * 9 // 20 : columns * 11 // 20 + 1]
    if np.isnan(middle).all():
        raise InputError("the middle of the camera's view has no depth: aim at the place from 0.5 to 3 m away")
    lens = camera.intrinsics
    return vec3(camera.pose.apply(lens.unproject(lens.width / 2, lens.height / 2, np.nanmedian(middle))))


def place_at(name: str, kind: PlaceKind | None, point: Vec3, known: Sequence[Place], camera: Camera | None) -> Place:
    kinds = (kind,) if kind else ("surface", "container")
    for place in sorted(known, key=lambda place: -place.box.top if place.box else 0.0):
        if place.box and place.kind in kinds and _holds(place.box, point):
            return Place(name, place.kind, place.box)
    kind = kind or "surface"
    planes = _planes_around(point, camera) if camera and kind == "surface" else ()
    center = (point[0], point[1], USUAL_SIZE[kind][2] / 2) if kind == "room" else point
    return Place(name, kind, next((box for box in planes if _holds(box, point)), Box(center, USUAL_SIZE[kind])))


def _holds(box: Box, point: Vec3) -> bool:
    return box.distance_xy(point) < 0.05 and box.bottom - 0.05 <= point[2] <= box.top + ON_TOP_M


def _planes_around(point: Vec3, camera: Camera) -> tuple[Box, ...]:
    rows, columns = camera.depth_m.shape
    frame = Frame(0.0, camera.depth_m, camera.intrinsics.resized(columns, rows), camera.pose)
    return find_supports(frame, (0, 0, columns, rows), Box(point, (4.0, 4.0, 3 * ON_TOP_M)))
