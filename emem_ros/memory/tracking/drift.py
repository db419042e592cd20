"""A shift that several objects share is the robot's error, not their motion."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.tracking.sight import Sight, size_ratio
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.witness import Witness

REACH_M = 0.8  # the largest error that is looked for, beside what the localiser admits
_MOST_PAIRS = 60


def shared_error(things: Sequence[Thing], sights: Sequence[Sight], witness: Witness) -> tuple[Pose | None, int]:
    """The correction, if any, that puts clearly more detections on known objects; and how many fit with none."""
    by_label = defaultdict(list)
    for thing in things:
        if thing.position and thing.confirmed and thing.missing_at is None and not thing.partial:
            by_label[thing.label].append(thing)
    pairs = []
    for number, sight in enumerate(sights):
        if sight.position and not sight.detection.truncated:
            reach_m, noise_m = REACH_M + 3 * witness.sigma_m(sight.position), witness.noise_m(sight.position)
            for thing in by_label[sight.label]:
                assert thing.position
                distance_m = math.dist(thing.position, sight.position)
                if distance_m <= reach_m and size_ratio(thing.extent, sight.extent) < 1.5:
                    pairs.append((distance_m, noise_m + 0.1 * max(thing.extent or (0.0,)), number, thing, sight))
    pairs.sort(key=lambda pair: pair[0])
    still = len({number for distance_m, slack_m, number, _, _ in pairs if distance_m <= slack_m})
    if len({pair[2] for pair in pairs}) < max(2, 2 * still + 1):
        return None, still

    pairs = pairs[:_MOST_PAIRS]
    known, seen = np.array([pair[3].position for pair in pairs]), np.array([pair[4].position for pair in pairs])
    slack = np.array([pair[1] for pair in pairs])
    best, best_fits, best_score = None, None, (still, math.inf)
    for correction in _corrections(known, seen, witness):
        errors = np.linalg.norm(correction.apply(seen) - known, axis=1)
        fits = np.flatnonzero(errors <= slack)
        count = min(len({pairs[k][2] for k in fits}), len({pairs[k][3].name for k in fits}))
        score = count, -float(errors[fits].mean()) if count else 0.0
        if count >= max(2, 2 * still + 1) and score > best_score:
            best, best_fits, best_score = correction, fits, score
    if best is None:
        return None, still
    return Pose(vec3((known - best.apply(seen))[best_fits].mean(axis=0))) @ best, still


def _corrections(known: np.ndarray, seen: np.ndarray, witness: Witness) -> list[Pose]:
    """Each pair suggests two: that the robot stands elsewhere, or that it faces elsewhere."""
    corrections = [Pose(vec3(offset)) for offset in known - seen]
    if witness.eye:
        for a, b in zip(known - witness.eye, seen - witness.eye, strict=True):
            turn = Pose.planar(0.0, 0.0, math.atan2(a[1], a[0]) - math.atan2(b[1], b[0]))
            corrections.append(Pose(vec3(a + witness.eye - turn.apply(b + witness.eye)), turn.orientation))
    return corrections


def corrected(sight: Sight, correction: Pose) -> Sight:
    if sight.position is None:
        return sight
    supports = tuple(
        replace(plane, center=vec3(correction.apply(plane.center)), yaw=plane.yaw + correction.yaw)
        for plane in sight.detection.supports
    )
    detection = replace(sight.detection, supports=supports)
    return replace(sight, position=vec3(correction.apply(sight.position)), detection=detection)
