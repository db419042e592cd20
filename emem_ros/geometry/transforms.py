"""A tf2-style tree of frames over time, with no ROS in it, for live topics and bags alike."""

from __future__ import annotations

import bisect
import math
import threading
from dataclasses import dataclass, field

from emem_ros.common.errors import EmemError, InputError
from emem_ros.geometry.pose import Pose, vec3

CORRECTION_HOLD_S = 30.0
_SAME_TIME_S = 1e-6  # float seconds since the epoch resolve a quarter of this
_RECALIBRATION = 0.03  # metres and radians by which a static transform may be corrected


class TransformError(EmemError):
    """Two frames are not connected, or not at the time asked for."""


class TransformTooOld(TransformError):
    """The time is before what the buffer holds, so waiting will not help."""


class TransformNotYet(TransformError):
    """The time is after the newest transform, by `ahead_s`."""

    def __init__(self, message: str, ahead_s: float) -> None:
        super().__init__(message)
        self.ahead_s = ahead_s


def is_odometry(frame: str) -> bool:
    """The transform above such a frame is a localiser's correction. It changes slowly, and SLAM stamps it late."""
    return "odom" in frame


@dataclass
class _Link:
    """A frame's poses in its parent, oldest first."""

    parent: str
    static: bool
    times: list[float] = field(default_factory=list)
    poses: list[Pose] = field(default_factory=list)


class TransformBuffer:
    """Keeps the last `keep_s` seconds of each link. One thread may look up while another adds."""

    def __init__(self, keep_s: float = 30.0) -> None:
        self._keep_s = keep_s
        self._links: dict[str, _Link] = {}
        self._conflicts: dict[str, str] = {}
        self._lock = threading.RLock()

    @property
    def frames(self) -> set[str]:
        with self._lock:
            return set(self._links) | {link.parent for link in self._links.values()}

    def add(self, parent: str, child: str, t: float, pose_child_in_parent: Pose, *, static: bool = False) -> None:
        parent, child = parent.lstrip("/"), child.lstrip("/")  # ROS 1 wrote a slash in front
        if not parent or not child or parent == child or not math.isfinite(t):
            raise InputError(f"not a transform: from {parent!r} to {child!r} at {t}")
        with self._lock:
            link = self._links.get(child)
            if link is not None and (conflict := _conflict(link, parent, child, pose_child_in_parent, static)):
                self._conflicts[child] = conflict
            # A stamp from before all that is kept means that time jumped back, as when a simulator restarts.
            if link is None or static or link.static or link.parent != parent or t < link.times[-1] - self._keep_s:
                link = self._links[child] = _Link(parent, static)
            at = bisect.bisect_left(link.times, t)
            if link.times[at : at + 1] != [t]:
                link.times.insert(at, t)
                link.poses.insert(at, pose_child_in_parent)
            expired = bisect.bisect_left(link.times, link.times[-1] - self._keep_s)
            del link.times[:expired], link.poses[:expired]

    def conflict(self, frame: str) -> str | None:
        """How two transforms of this frame have contradicted each other. As in tf2, the later one holds."""
        return self._conflicts.get(frame)

    def rewind(self, t: float) -> None:
        """After time jumped back: forgets the links that have transforms later than `t`. Static ones stay."""
        with self._lock:
            self._links = {child: link for child, link in self._links.items() if link.static or link.times[-1] <= t}

    def lookup(
        self,
        target: str,
        source: str,
        t: float | None = None,
        *,
        hold_s: float = 0.0,
        correction_hold_s: float = CORRECTION_HOLD_S,
    ) -> Pose:
        """The pose of `source` in `target` at `t`, or with no `t` at the latest time that all links share.

        A link whose newest transform is at most `hold_s` before `t` is taken to have stayed as it was; for a
        localiser's correction that is `correction_hold_s`.
        """
        with self._lock:
            down, up = self._path(target, source)
            if t is None:
                t = self.latest_time(target, source) or 0.0
            holds = hold_s, max(hold_s, correction_hold_s)
            return self._chain(down, t, *holds).inverse() @ self._chain(up, t, *holds)

    def latest_time(self, target: str, source: str) -> float | None:
        """The latest time at which a lookup can succeed; None where every link is static."""
        with self._lock:
            down, up = self._path(target, source)
            newest = {child: self._links[child].times[-1] for child in down + up if not self._links[child].static}
            held = [t + CORRECTION_HOLD_S * is_odometry(child) for child, t in newest.items()]
            return min(*held, max(newest.values())) if newest else None

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up to the root."""
        frames = [frame.lstrip("/")]
        with self._lock:
            while frames[-1] in self._links:
                frames.append(self._links[frames[-1]].parent)
                if len(frames) > len(self._links) + 1:
                    raise TransformError(f"the transforms above {frame!r} form a loop")
        return frames

    def _path(self, target: str, source: str) -> tuple[list[str], list[str]]:
        """The frames from each end up to their common ancestor, which is left out."""
        down, up = self.ancestry(target), self.ancestry(source)
        if down[-1] != up[-1]:
            known = self.frames
            absent = [repr(frame) for frame in (down[0], up[0]) if frame not in known]
            cause = f"they are in separate trees, under {down[-1]!r} and {up[-1]!r}"
            if absent:
                cause = f"no transform names {' or '.join(absent)} (known: {', '.join(sorted(known)[:20]) or 'none'})"
            raise TransformError(f"no transform from {source!r} to {target!r}: {cause}")
        while down and up and down[-1] == up[-1]:
            del down[-1], up[-1]
        return down, up

    def _chain(self, children: list[str], t: float, hold_s: float, correction_hold_s: float) -> Pose:
        pose = Pose()
        for child in children:
            pose = self._pose_at(child, t, correction_hold_s if is_odometry(child) else hold_s) @ pose
        return pose

    def _pose_at(self, child: str, t: float, hold_s: float) -> Pose:
        link = self._links[child]
        times, name = link.times, f"{link.parent} -> {child}"
        if link.static or -_SAME_TIME_S <= t - times[-1] <= hold_s + _SAME_TIME_S:
            return link.poses[-1]
        if t > times[-1] == 0:
            raise TransformNotYet(f"the transform {name} is stamped zero, which is {t:.3f} s too old", t)
        if t > times[-1]:
            raise TransformNotYet(f"the newest transform {name} is {t - times[-1]:.3f} s too old", t - times[-1])
        if t < times[0] - _SAME_TIME_S:
            raise TransformTooOld(f"the oldest transform {name} is {times[0] - t:.3f} s too new")
        after = max(1, bisect.bisect_left(times, t))
        share = (t - times[after - 1]) / (times[after] - times[after - 1])
        return _interpolate(link.poses[after - 1], link.poses[after], share)


def _conflict(link: _Link, parent: str, child: str, pose: Pose, static: bool) -> str | None:
    if link.parent != parent:
        return f"{child} has two parents in TF, {' and '.join(sorted((link.parent, parent)))}"
    if link.static and static:
        apart_m, apart_rad = math.dist(pose.position, link.poses[0].position), pose.angle_to(link.poses[0])
        if max(apart_m, apart_rad) > _RECALIBRATION:
            apart = f"{apart_m:.2f} m and {math.degrees(apart_rad):.0f} degrees apart"
            return f"the static transform {parent} -> {child} has two values, {apart}"
    return None


def _interpolate(a: Pose, b: Pose, share: float) -> Pose:
    """Along the straight line, and the shorter arc."""
    dot = sum(p * q for p, q in zip(a.orientation, b.orientation, strict=True))
    arc = math.acos(min(1.0, abs(dot)))
    of_a, of_b = (1 - share, share) if arc < 1e-6 else (math.sin((1 - share) * arc), math.sin(share * arc))
    x, y, z, w = (
        of_a * p + (of_b if dot >= 0 else -of_b) * q for p, q in zip(a.orientation, b.orientation, strict=True)
    )
    return Pose(vec3(p + share * (q - p) for p, q in zip(a.position, b.position, strict=True)), (x, y, z, w))
