"""What of a view may be recorded: nothing during a pause, and nothing of a private room."""

from __future__ import annotations

import logging
import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.store import Store
from emem_ros.model.view import Camera, Detection, View

WALL_M = 0.2  # a room's box may end on its walls' far side, and a pose is a little off
STOREY_M = 2.5  # rooms are often drawn flat
PAUSES_KEPT = 100

logger = logging.getLogger(__name__)


def is_paused(store: Store) -> bool:
    return store.get("pause") is not None


def was_paused(store: Store, t: float) -> bool:
    """A robot that was cut off may deliver a view from a pause long after its end."""
    return any(start <= t < end for start, end in store.get("past_pauses", ()))


def pause(store: Store, t: float | None) -> None:
    if not is_paused(store):
        store.set("pause", {"since": t})


def resume(store: Store, t: float | None) -> None:
    if is_paused(store):
        if (since := store.get("pause")["since"]) is not None and t is not None:
            store.set("past_pauses", [*store.get("past_pauses", ()), (since, t)][-PAUSES_KEPT:])
        store.set("pause", None)


class PrivateRooms:
    def __init__(self) -> None:
        self._warned: set[str] = set()

    def screen(self, parts: Parts, view: View) -> View:
        """A frame from within one is left empty. One that sees into one loses its picture, and that part of it."""
        keys = {name_key(name) for name in parts.settings.private_rooms}
        if not keys:
            return view
        boxes = [box for key in keys if (box := self._box(parts, key, view))]

        def is_private(place: str) -> bool:
            key = name_key(place)
            return key in keys or any(outer.key in keys for outer in parts.places.enclosing(key))

        camera, picture, glances_in = view.camera, view.picture, False
        if camera and _within(boxes, camera.pose.position, 0.0):
            return View(view.t, (), view.source, labels=view.labels, votes=True)
        if camera and (hidden := _within(boxes, _points(camera), WALL_M)).any():
            camera = replace(camera, depth_m=np.where(hidden, np.float32(np.nan), camera.depth_m))
            picture, glances_in = None, True

        def may_be_kept(detection: Detection) -> bool:
            if detection.place and is_private(detection.place):
                return False
            if detection.position is None:
                return detection.place is not None or not (glances_in or any(map(is_private, view.inspected)))
            return not _within(boxes, detection.position, 0.0)

        detections = list(filter(may_be_kept, view.detections))
        inspected = [place for place in view.inspected if not is_private(place)]
        picture = picture if len(detections) == len(view.detections) else None
        return replace(view, detections=detections, inspected=inspected, camera=camera, picture=picture)

    def _box(self, parts: Parts, key: str, view: View) -> Box | None:
        room = parts.places.get(key)
        box = room.box if room and room.box and min(room.box.size[:2]) > 0 else None
        if box is None and key not in self._warned and (room is None or view.camera or view.votes):
            self._warned.add(key)
            logger.warning("private_rooms: no place %r has a centre and a size, so a camera still records there", key)
        return box


def _points(camera: Camera) -> np.ndarray:
    """(row, column, 3) in the map."""
    rows, columns = camera.depth_m.shape
    lens = camera.intrinsics.resized(columns, rows)
    depth_m = np.where(camera.depth_m < math.inf, camera.depth_m, np.nan)
    local = lens.unproject(np.arange(columns), np.arange(rows)[:, None], depth_m)
    return camera.pose.apply(local.reshape(-1, 3)).reshape(rows, columns, 3)


def _within(rooms: list[Box], points: ArrayLike, inset_m: float) -> np.ndarray:
    points = np.asarray(points, float)
    inside = np.zeros(points.shape[:-1], bool)
    for room in rooms:
        local, height = room.pose.unapply(points), points[..., 2]
        over = (np.abs(local[..., :2]) <= np.array(room.size[:2]) / 2 - inset_m).all(axis=-1)
        inside |= over & (height >= room.bottom - WALL_M) & (height <= max(room.top, room.bottom + STOREY_M))
    return inside
