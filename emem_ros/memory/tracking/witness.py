"""One frame as a witness: how exact it is, and whether it is a new one."""

from __future__ import annotations

import math
from dataclasses import dataclass

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.tracking.sight import Sight
from emem_ros.memory.tracking.thing import Thing
from emem_ros.model.settings import Settings
from emem_ros.model.view import Camera

NEW_VIEWPOINT_M, NEW_VIEWPOINT_RAD = 0.03, math.radians(2)
DEPTH_CHANGE_M = 0.08
STAMP_ERROR_S = 0.04  # between an image and its pose; while turning, this becomes a sideways error


@dataclass(frozen=True)
class Witness:
    t: float
    camera: Camera | None
    settings: Settings

    @property
    def eye(self) -> Vec3 | None:
        return self.camera.pose.position if self.camera else None

    @property
    def steady(self) -> bool:
        return self.camera is not None and self.camera.turn_rate_rad_s <= self.settings.max_turn_rate_rad_s

    def range_m(self, position: Vec3) -> float:
        return math.dist(self.camera.pose.position, position) if self.camera else 2.0

    def sigma_m(self, position: Vec3) -> float:
        """The error that the camera's pose puts on a position."""
        if self.camera is None:
            return 0.0
        angle_rad = self.camera.pose_sigma_rad + self.camera.turn_rate_rad_s * STAMP_ERROR_S
        return self.camera.pose_sigma_m + angle_rad * self.range_m(position)

    def noise_m(self, position: Vec3) -> float:
        """The offset that is not yet a move with a perfect pose. It grows with range, as depth noise does."""
        return self.settings.shift_m + 0.006 * self.range_m(position) ** 2

    def unseen_side_m(self, thing: Thing, sight: Sight) -> float:
        """How far a measured centre strays when only a part, or another side, of a thing is seen."""
        if not (thing.extent and sight.position):
            return 0.0
        share = 0.3 if thing.partial or sight.detection.truncated else 0.0
        if self.eye and thing.eye:
            share += 0.2 * min(1.0, math.dist(self.eye, thing.eye) / max(0.1, self.range_m(sight.position)))
        return share * min(0.6, max(thing.extent))

    def ballot(self, depth_m: float = 0.0) -> tuple[float, ...]:
        pose = self.camera.pose if self.camera else None
        return (self.t, depth_m, *pose.position, *pose.orientation) if pose else (self.t, depth_m)

    def differs_from(self, ballot: tuple[float, ...] | list[float] | None, depth_m: float = 0.0) -> bool:
        """A frame is a new vote when a set time has passed, the depth there has changed, or the camera has moved."""
        if ballot is None or abs(self.t - ballot[0]) >= self.settings.vote_interval_s - 1e-3:
            return True
        if depth_m and ballot[1] and abs(depth_m - ballot[1]) > DEPTH_CHANGE_M + 0.01 * depth_m**2:
            return True
        if self.camera is None or len(ballot) == 2:
            return False
        pose = self.camera.pose
        alignment = abs(sum(a * b for a, b in zip(pose.orientation, ballot[5:], strict=True)))
        return math.dist(pose.position, ballot[2:5]) >= NEW_VIEWPOINT_M or alignment < math.cos(NEW_VIEWPOINT_RAD / 2)

    def votes_on(self, thing: Thing, depth_m: float = 0.0) -> bool:
        """Casts this frame's vote on an object, if it is a new one."""
        if not self.differs_from(thing.ballot, depth_m):
            return False
        thing.ballot = self.ballot(depth_m)
        return True
