"""The sensor model: how exact a measurement is, and how much it is worth.

Evidence is counted in votes. One vote is a likelihood ratio of ten, and is what a frame from a new viewpoint gives
when it detects a thing, or sees through its spot. `Settings.votes` of them decide.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TypeVar

from emem_ros.geometry.pose import Floats, Pose, Vec3
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.track import Track
from emem_ros.model.settings import Settings
from emem_ros.model.view import Camera

MIN_RANGE_M = 0.3
VISIT_GAP_S = 30.0  # frames with no longer gap between them are one visit
NEW_VIEWPOINT_M, NEW_VIEWPOINT_RAD = 0.03, math.radians(2)
STAMP_ERROR_S = 0.04  # between an image and its pose; while turning, this becomes a sideways error
SIGMAS = 2.5  # within which an offset is no move
LOOKS_DIFFERENT = 0.6  # a similarity of embeddings
PRIOR_FRAMES = 4.0  # what `detector_recall` is worth against frames

Range = TypeVar("Range", float, Floats)


def depth_sigma_m(range_m: Range) -> Range:
    """The noise of a structured-light or stereo camera grows with the square of the range."""
    return 0.002 + 0.002 * range_m**2


def motion_m(a: Pose, b: Pose) -> float:
    """How far a camera has moved, with a turn as the way of a point half a metre ahead."""
    return math.dist(a.position, b.position) + 0.5 * a.angle_to(b)


def frame_weight(t: float, camera: Camera | None, last: list[float] | None, settings: Settings) -> float:
    """Frames from one viewpoint are worth less than one each. `last` is the time and pose of the source's last."""
    if last is None or not settings.vote_interval_s:
        return 1.0
    weight = (abs(t - last[0]) + 1e-3) / settings.vote_interval_s
    if camera and len(last) > 1:
        turned_rad = camera.pose.angle_to(Pose(orientation=(last[4], last[5], last[6], last[7])))
        weight = max(
            weight, math.dist(camera.pose.position, last[1:4]) / NEW_VIEWPOINT_M, turned_rad / NEW_VIEWPOINT_RAD
        )
    return min(1.0, weight)


@dataclass(frozen=True)
class SensorModel:
    """Of one measurement. The camera's pose is the registered one, and its sigma what registration left."""

    settings: Settings
    camera: Camera | None = None
    submap: int | None = None
    weight: float = 1.0  # in votes
    miss_rate: float = 0.2  # how often this source's detector has overlooked what was there
    whole: bool = False  # a whole look, a word or an action, which needs no second one

    @property
    def eye(self) -> Vec3 | None:
        return self.camera.pose.position if self.camera else None

    @property
    def steady(self) -> bool:
        return self.camera is not None and self.camera.turn_rate_rad_s <= self.settings.max_turn_rate_rad_s

    def range_m(self, position: Vec3) -> float:
        return math.dist(self.camera.pose.position, position) if self.camera else 2.0

    def pose_sigma_m(self, position: Vec3) -> float:
        if self.camera is None:
            return 0.0
        return self.camera.pose_sigma_m + self.camera.turn_rate_rad_s * STAMP_ERROR_S * self.range_m(position)

    def track_sigma_m(self, track: Track) -> float:
        """The error of a stored position in this frame's submap. Two submaps differ by a localiser's error."""
        return track.sigma_m if self.whole or track.submap == self.submap else self.settings.localizer_sigma_m

    def noise_m(self, position: Vec3) -> float:
        """The offset that is not yet a move, with a perfect pose."""
        return self.settings.shift_m + SIGMAS * depth_sigma_m(self.range_m(position))

    def tolerance_m(self, track: Track, seen: Observation) -> float:
        """The offset that is not yet a move. A centre also strays when a part, or another side, of a thing is seen."""
        assert seen.position
        share = 0.2 if track.partial or seen.detection.truncated else 0.0
        if self.camera and track.eye:
            share += 0.2 * min(1.0, self.range_m(track.eye) / max(0.1, self.range_m(seen.position)))
        sigma_m = math.hypot(self.pose_sigma_m(seen.position), self.track_sigma_m(track))
        return self.noise_m(seen.position) + SIGMAS * sigma_m + share * min(0.6, max(track.extent or (0.0,)))

    def recall(self, track: Track) -> float:
        """The chance that the detector finds this very object in the next frame: a Beta posterior's mean.

        A low score was nearly a miss. Misses come in runs, so each says less than the one before.
        """
        found = track.hits * track.score**2 + self.settings.detector_recall * PRIOR_FRAMES
        return min(0.99, found / (track.hits + track.misses + track.miss_run + PRIOR_FRAMES))
