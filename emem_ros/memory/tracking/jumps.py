"""A jump in map → odom, as at a loop closure or a relocalisation, moves the robot and no object.

What was measured shortly before it had some of the error that the jump put right: none, all, or a share. So such an
object lies somewhere on the way from its stored position to where the jump takes that. Its next sighting says where.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.memory import anchoring
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking.association import associate
from emem_ros.memory.tracking.identity import pair_off
from emem_ros.memory.tracking.sight import Sight, answers_to, looks_different
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.witness import Witness
from emem_ros.model.view import Camera

JUMP_M = 0.08  # by which the camera, or what it looks at, is displaced from one frame to the next
LOOKS_AT_M = 2.0
ERROR_LASTED_S = 3600.0  # what was last seen longer before the jump had none of its error
KEPT_S = 86400.0
KEPT_JUMPS = 4
TOGETHER_M, TOGETHER_S = 2.0, 120.0  # objects that were measured so close together share their error


@dataclass(frozen=True)
class Jump:
    t: float
    correction: Pose

    def concerns(self, thing: Thing) -> bool:
        unsettled = thing.anchored_at is None or thing.anchored_at < self.t
        present = thing.confirmed and thing.missing_at is None and thing.position is not None
        return unsettled and present and 0 < self.t - thing.last_seen < ERROR_LASTED_S

    def share(self, share: float, about: Vec3) -> Pose:
        """A part of the correction, for the surroundings of a point."""
        turn = Pose.planar(0.0, 0.0, share * self.correction.yaw)
        goal = about + share * (self.correction.apply(about) - about)
        return Pose(vec3(goal - turn.apply(about)), turn.orientation)


def recent(source: Source, camera: Camera | None, t: float) -> list[Jump]:
    """Notes a jump, if this frame shows one, and returns those of late, the newest first."""
    if camera is None or camera.odom is None:
        return []
    last, now = source.odom, camera.odom
    if last is None or t >= last[0]:
        source.odom = [t, *now.position, now.yaw]
        if last:
            correction = Pose.planar(*now.position[:2], now.yaw, now.position[2]) @ _pose(last).inverse()
            points = camera.pose.apply([(0.0, 0.0, 0.0), (0.0, 0.0, LOOKS_AT_M)])
            if np.linalg.norm(correction.apply(points) - points, axis=1).max() > JUMP_M:
                source.jumps = [[t, *correction.position, correction.yaw], *source.jumps][:KEPT_JUMPS]
                source.drift = source.last_frame = None
    return [Jump(kept[0], _pose(kept)) for kept in source.jumps if 0 <= t - kept[0] < KEPT_S]


def _pose(kept: Sequence[float]) -> Pose:
    return Pose.planar(kept[1], kept[2], kept[4], kept[3])


def realign(parts: Parts, jump: Jump, sights: Sequence[Sight], witness: Witness, center: Vec3, reach_m: float) -> None:
    """Settles the objects that this frame shows, and those that were measured with them."""
    before = vec3(jump.correction.unapply(center))
    middle = vec3((a + b) / 2 for a, b in zip(center, before, strict=True))
    around = parts.things.near(middle, reach_m + math.dist(center, before) / 2)
    unsettled = [thing for thing in around if jump.concerns(thing)]
    if not unsettled:
        return
    settled = [thing for thing in around if thing.confirmed and thing.missing_at is None and not jump.concerns(thing)]
    _, strangers = associate(settled, sights, witness)
    fits = {(thing.name, sight): _fit(jump, thing, sight, witness) for thing in unsettled for sight in strangers}
    options = [(fit[0], thing, sight) for thing in unsettled for sight in strangers if (fit := fits[thing.name, sight])]
    shown = [(thing, fit[1]) for thing, sight in pair_off(options) if (fit := fits[thing.name, sight])]
    corrections = [(thing, _share_of(thing, shown)) for thing in unsettled]
    for thing, share in corrections:
        if share is not None and thing.position:
            thing.anchored_at = jump.t
            anchoring.realign(parts, thing, jump.share(share, thing.position))


def _fit(jump: Jump, thing: Thing, sight: Sight, witness: Witness) -> tuple[float, float] | None:
    """How far the detection is from the object's way, and what share of that way it has come."""
    assert thing.position
    if not (sight.position and answers_to(thing, sight.label)):
        return None
    if looks_different(thing, sight.color, sight.detection.embedding):
        return None
    way, offset = jump.correction.apply(thing.position) - thing.position, np.subtract(sight.position, thing.position)
    share = float(np.clip(offset @ way / max(way @ way, 1e-9), 0.0, 1.0))
    miss_m = float(np.linalg.norm(offset - share * way))
    allowed_m = witness.noise_m(sight.position) + witness.unseen_side_m(thing, sight) + 0.15 * math.hypot(*way)
    # Alike objects in a row fit several shares; all or none of the error is the commonest case.
    return (miss_m + 0.1 * min(share, 1 - share), share) if miss_m <= allowed_m else None


def _share_of(thing: Thing, shown: Sequence[tuple[Thing, float]]) -> float | None:
    """Its own, or that of the nearest object that was measured with it."""
    together = [
        (distance_m, share)
        for other, share in shown
        if thing.position and other.position and abs(other.last_seen - thing.last_seen) < TOGETHER_S
        if (distance_m := math.dist(thing.position, other.position)) < TOGETHER_M
    ]
    return min(together)[1] if together else None
