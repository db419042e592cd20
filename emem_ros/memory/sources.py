"""The cameras and other sources that feed the memory."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from emem_ros.memory.answers import SourceStatus
from emem_ros.memory.store import Store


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
        if labels is not None:
            source.labels = sorted(labels)
        self._dirty.add(name)
        return source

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
