"""The cameras and other sources that feed the memory."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.memory.storage.store import Store
from emem_ros.model.answers import SourceStatus
from emem_ros.model.view import UNNAMED


@dataclass
class Source:
    last_view: float
    views: int = 0
    labels: list[str] = field(default_factory=list)
    undecided: int = 0
    lost: int = 0  # frames that were left out, as its localiser was lost
    found: float = 0.0  # of late, its detections of known objects
    overlooked: float = 0.0  # and its misses of those that it later found on the same spot
    last_frame: list[float] | None = None  # time, and the camera's pose as stated
    unsearched: float = 0.0  # votes since its frames last counted as a search
    near: list[list[Any]] = field(default_factory=list)  # see `clutter.moves_with_camera`

    # See `registration`. A planar pose is x, y, z and yaw.
    submap: int | None = None
    correction: list[float] | None = None
    residual: list[float] | None = None  # x and y that the last frame's matched objects add to it
    covariance: list[float] | None = None
    registered_at: float = 0.0
    registered_eye: list[float] | None = None
    unregistered_m: float = 0.0  # the camera's motion since then
    odom: list[float] | None = None  # the odometry frame in the map
    jumps: list[list[float]] = field(default_factory=list)  # time and pose of the last jumps in that, the newest first


class Sources:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources = {name: Source(**json.loads(state)) for name, state in store.rows("SELECT * FROM sources")}
        self._dirty: set[str] = set()

    def count(self, name: str, t: float, labels: frozenset[str] | None, unnamed: bool = False) -> Source:
        """Counts one more view. Changes to the source that is returned are saved."""
        source = self._sources.setdefault(name, Source(t))
        source.last_view, source.views, source.undecided = max(source.last_view, t), source.views + 1, 0
        if labels:  # none in a blind frame, which says nothing of the detector
            unnamed = unnamed or UNNAMED in source.labels  # only some frames are searched for such things
            source.labels = sorted(labels | {UNNAMED} if unnamed else labels)
        self._dirty.add(name)
        return source

    def correction(self, name: str | None) -> Pose:
        heard = [source for key, source in self._sources.items() if name in (None, key)]
        newest = max(heard, key=lambda source: source.last_view, default=Source(0.0))
        (x, y, z, yaw), (dx, dy) = newest.correction or (0.0, 0.0, 0.0, 0.0), newest.residual or (0.0, 0.0)
        return Pose.planar(x + dx, y + dy, yaw, z)

    def eye(self) -> Vec3 | None:
        frames = [source.last_frame for source in self._sources.values() if source.last_frame]
        return vec3(max(frames)[1:4]) if frames else None

    def get(self, name: str) -> Source:
        return self._sources[name]

    def forget_poses(self) -> None:
        for name, source in self._sources.items():
            self._sources[name] = Source(source.last_view, source.views, source.labels)
            self._dirty.add(name)

    def statuses(self) -> list[SourceStatus]:
        return [
            SourceStatus(name, source.last_view, source.views, tuple(source.labels), source.undecided)
            for name, source in sorted(self._sources.items())
        ]

    def flush(self) -> None:
        rows = [(name, json.dumps(vars(self._sources[name]), default=float)) for name in self._dirty]
        self._store.write_many("INSERT OR REPLACE INTO sources VALUES (?, ?)", rows)
        self._dirty.clear()
