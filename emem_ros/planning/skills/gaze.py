"""Looking: aim the camera, then wait until the memory has had frames from there. Frames are dear, so few are spent.

Points are in the memory's frame, and the robot acts in its localiser's. The memory measures the difference with each
frame, so it is asked again for every aim.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose, Vec3, vec3, wrap_angle
from emem_ros.model.answers import SourceStatus
from emem_ros.model.client import MemoryClient
from emem_ros.planning.context import Blind, Stop, TaskContext
from emem_ros.planning.robot import BasePose, Robot
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.navigation_map import bearing

TABLE_HEIGHT_M = 0.7
_NUDGES_RAD = [math.radians(degrees) for degrees in (3, -3, 6, -6)]  # each makes a frame a new vote
_PARKED_VOTE_S = 1.0  # with no head to nudge, time does
_FACING_RAD = 0.3
_SAME_AIM_M = 0.02
_OVERLAP = 0.85  # of the field of view, from one gaze of a sweep to the next


def _never() -> bool:
    return False


def own_sources(memory: MemoryClient, settings: Settings) -> list[SourceStatus]:
    """This robot's cameras; all of them, if none has its name."""
    sources = memory.sources()
    return _named(sources, settings.source) or sources


def _named(sources: Sequence[SourceStatus], name: str) -> list[SourceStatus]:
    return [source for source in sources if name and f"{source.source}/".startswith(f"{name}/")]


class GazeController:
    def __init__(self, memory: MemoryClient, robot: Robot, settings: Settings, context: TaskContext):
        self._memory, self._robot, self._settings, self._context = memory, robot, settings, context

    def pose(self) -> BasePose:
        self._context.until(self._robot.pose, self._settings.view_timeout_s)
        if (pose := self._robot.pose()) is None:
            raise Stop("I do not know where I am: there is no recent transform from the map to the base.")
        return pose

    def corrected_pose(self) -> BasePose:
        """Where the base stands in the memory's frame. Goals for the navigation start from `pose` instead."""
        pose = self._correction() @ Pose.planar(*self.pose())
        return BasePose(*pose.position[:2], pose.yaw)

    def to_localiser(self, point: Vec3) -> Vec3:
        """A point of the memory, as the head and the arm have to be told it."""
        return vec3(self._correction().unapply(point))

    def labels(self) -> frozenset[str]:
        """What this robot's detectors can name; empty where that is not known."""
        sources = self._sources() or [self._next_view(-math.inf)]
        return frozenset(label for source in sources for label in source.labels)

    def any_source_sees(self, label: str) -> bool:
        """Whether a source of the memory, this robot's or not, names a label. One that does not say what it can
        name, such as a user's own detector, may name whatever the memory knows."""
        sources = self._memory.sources()
        if any(label in map(name_key, source.labels) for source in sources):
            return True
        return not all(source.labels for source in sources) and bool(self._memory.where(label, self._robot.now()))

    def has_looked_for(self, labels: Sequence[str], since: float) -> bool:
        """Whether this robot has had a view, since then, in which such a thing could have been named."""
        looking = (source for source in self._sources() if source.last_view > since)
        return any(not source.labels or {*labels} & {*map(name_key, source.labels)} for source in looking)

    def look_at(self, point: Vec3, seen: Callable[[], bool] | None = None) -> bool:
        """Looks until `seen`, or until more frames would decide nothing. What is sought gets two frames at least."""
        return self._linger(point, seen or _never, 2 if seen else 1, self._settings.look_frames)

    def inspect(self, point: Vec3, settled: Callable[[], bool]) -> None:
        """As `look_at`, but it also stays for whatever else in the picture waits for votes."""
        self.look_at(point, lambda: settled() and not any(source.undecided for source in self._sources()))

    def face(self, point: Vec3) -> None:
        """Turns the base and the head to a point, as the arm needs. A drive or a turn changes the localiser's error,
        so it waits for a frame from here."""
        heading = bearing(self.pose(), self.to_localiser(point))
        if abs(wrap_angle(heading - self.pose().yaw)) > _FACING_RAD:
            self._turn(heading)
        aimed = self.to_localiser(point)
        self.aim(point)
        self._next_view(self._robot.now())
        if math.dist(aimed, self.to_localiser(point)) > _SAME_AIM_M:
            self.aim(point)

    def sweep(self, seen: Callable[[], bool] = _never, all_round: bool = False) -> bool:
        """Looks left and right as far as the head turns; `all_round`, the base turns too."""
        step_rad, pose = _OVERLAP * self._settings.field_of_view_rad, self.corrected_pose()
        if all_round:
            count = math.ceil(math.tau / step_rad)
            pans = [self._pan_range()[0] + math.tau * number / count for number in range(count)]
        else:
            pans = [pan for pan in (-step_rad, step_rad, 2 * step_rad, -2 * step_rad) if self._head_turns_to(pan, 0.3)]
            pans = [min(max(pan, self._pan_range()[0]), self._pan_range()[1]) for pan in sorted(pans)]
            pans = pans or [step_rad, -step_rad]
        for pan in pans:
            if self._linger(self._ahead(pose, pan), seen, 1, self._settings.look_frames, lead=all_round):
                return True
        return False

    def glance(self) -> None:
        """One frame to each side, which confirms what is known there. A robot with no head keeps looking ahead."""
        if self._settings.glance:
            self._context.report("Glancing around", "it keeps what is near fresh, for a frame a side")
            step_rad, (right, left) = _OVERLAP * self._settings.field_of_view_rad, self._pan_range()
            pose = self.corrected_pose()
            for pan in dict.fromkeys((min(step_rad, left), max(-step_rad, right))):
                self._linger(self._ahead(pose, pan), _never, 1, 1)

    def aim(self, point: Vec3, lead: bool = False) -> None:
        """Turns the head to a point, and the base if need be. To `lead`, it turns on, ready for gazes to the left."""
        goal = self.to_localiser(point)
        if not self._head_turns_to(self._pan_to(goal), 0.2 * self._settings.field_of_view_rad):
            self._turn(wrap_angle(bearing(self.pose(), goal) - (0.9 * self._pan_range()[0] if lead else 0.0)))
        self._point_head(self._pan_to(goal), self._tilt_to(goal))

    def _nudge(self, point: Vec3, by_rad: float) -> None:
        goal, (right, left) = self.to_localiser(point), self._pan_range()
        margin = max(_NUDGES_RAD)  # past a limit, a nudge moves nothing
        self._point_head(min(max(self._pan_to(goal), right + margin), left - margin) + by_rad, self._tilt_to(goal))

    def _linger(self, point: Vec3, seen: Callable[[], bool], least: int, most: int, lead: bool = False) -> bool:
        """The detector takes its next frame as it hands in the last, so a nudge then is in time for the one after."""
        self.aim(point, lead)
        has_head, nudges = self._robot.status().has_head, itertools.cycle(_NUDGES_RAD)
        arrived = last = self._robot.now()
        moving, frames = (arrived, arrived), 0
        while True:
            source = self._next_view(last)
            last, frames = source.last_view, frames + 1
            if seen():
                return True
            steady = not moving[0] < last < moving[1]
            if frames >= most or (steady and frames >= least and not source.undecided):
                return False
            if not has_head:
                last += _PARKED_VOTE_S
            elif steady:
                began = self._robot.now()
                self._nudge(point, next(nudges))
                moving = began, self._robot.now()

    def _sources(self) -> list[SourceStatus]:
        return own_sources(self._memory, self._settings)

    def _correction(self) -> Pose:
        """That of this robot's newest camera. Another robot's localiser is wrong in its own way."""
        sources, settings = self._memory.sources(), self._settings
        own = _named(sources, settings.source) or (
            _named(sources, settings.robot_name) if settings.robot_name else sources
        )
        newest = max(own, key=lambda source: source.last_view, default=None)
        return self._memory.pose_correction(newest.source, self._robot.now()) if newest else Pose()

    def _next_view(self, after: float) -> SourceStatus:
        later: list[SourceStatus] = []

        def arrived() -> bool:
            later.extend(source for source in self._sources() if source.last_view > after)
            return bool(later)

        if not self._context.until(arrived, self._settings.view_timeout_s):
            raise Blind(f"I cannot see: no view reached the memory in {self._settings.view_timeout_s:g} seconds.")
        return max(later, key=lambda source: source.last_view)

    def _ahead(self, pose: BasePose, pan: float) -> Vec3:
        range_m = (self._settings.stand_off_m + self._settings.view_range_m) / 2
        z = self._robot.status().floor_z + TABLE_HEIGHT_M
        return pose.x + range_m * math.cos(pose.yaw + pan), pose.y + range_m * math.sin(pose.yaw + pan), z

    def _pan_range(self) -> tuple[float, float]:
        return (self._settings.pan_min_rad, self._settings.pan_max_rad) if self._robot.status().has_head else (0.0, 0.0)

    def _pan_to(self, point: Vec3) -> float:
        pose, middle = self.pose(), sum(self._pan_range()) / 2
        return middle + wrap_angle(bearing(pose, point) - pose.yaw - middle)

    def _tilt_to(self, point: Vec3) -> float:
        eye_z = self._robot.status().floor_z + self._settings.camera_height_m
        drop_m, range_m = point[2] - eye_z, math.dist(self.pose()[:2], point[:2])
        return min(max(math.atan2(drop_m, range_m), self._settings.tilt_min_rad), self._settings.tilt_max_rad)

    def _head_turns_to(self, pan: float, slack_rad: float) -> bool:
        right, left = self._pan_range()
        return right - slack_rad <= pan <= left + slack_rad

    def _turn(self, yaw: float) -> None:
        """Where there is no `Spin`, or it fails, a navigation goal on the spot turns the base too."""
        timeout_s = self._settings.job_timeout_s
        outcome = self._context.drive(lambda: self._robot.spin(wrap_angle(yaw - self.pose().yaw)), timeout_s)
        if not outcome.succeeded:
            start = partial(self._robot.navigate, self.pose()._replace(yaw=yaw))
            outcome = self._context.drive_when_ready(start, timeout_s, self._settings.navigation_timeout_s)
        if outcome.unserved:
            raise Stop(f"I cannot turn: {outcome.reason}.")

    def _point_head(self, pan: float, tilt: float) -> None:
        if self._robot.status().has_head:
            start = partial(self._robot.point_head, min(max(pan, self._pan_range()[0]), self._pan_range()[1]), tilt)
            for _ in range(2):
                if (outcome := self._context.move(start, self._settings.view_timeout_s)).succeeded:
                    return
            raise Blind(f"I cannot turn my head: {outcome.reason}.")
