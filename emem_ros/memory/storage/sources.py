"""The cameras and other sources that feed the memory."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from emem_ros.geometry.pose import Pose
from emem_ros.memory.storage.store import Store
from emem_ros.model.answers import SourceStatus


@dataclass
class Source:
    last_view: float
    views: int = 0
    labels: list[str] = field(default_factory=list)
    undecided: int = 0
    last_frame: list[float] | None = None  # time and camera pose
    last_vote: list[float] | None = None  # of the last frame that was a new vote
    drift: list[float] | None = None  # time, and the pose that put the robot's last shared error right
    odom: list[float] | None = None  # time, and the odometry frame in the map: position and yaw
    jumps: list[list[float]] = field(default_factory=list)  # time and correction of its last jumps, the newest first


class Sources:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._sources = {name: Source(**json.loads(state)) for name, state in store.rows("SELECT * FROM sources")}
        self._dirty: set[str] = set()

    def count(self, name: str, t: float, labels: frozenset[str] | None) -> Source:
        """Counts one more view. Changes to the source that is returned are saved."""
        source = self._sources.setdefault(name, Source(t))
        source.last_view, source.views, source.undecided = max(source.last_view, t), source.views + 1, 0
        if labels:  # none in a blind frame, which says nothing of the detector
            source.labels = sorted(labels)
        self._dirty.add(name)
        return source

    def correction(self, name: str | None) -> Pose:
        heard = [source for key, source in self._sources.items() if name in (None, key)]
        drift = max(heard, key=lambda source: source.last_view).drift if heard else None
        return Pose.planar(drift[1], drift[2], drift[4], drift[3]) if drift else Pose()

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
