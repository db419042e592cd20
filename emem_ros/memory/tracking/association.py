"""Matches a frame's detections to the objects on their spots: by geometry, label and appearance, one to one."""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.memory.tracking.identity import pair_off
from emem_ros.memory.tracking.sight import (
    Sight,
    answers_to,
    could_be_called,
    looks_different,
    offset_m,
    similarity,
    size_ratio,
)
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.witness import Witness

SIGMAS = 2.5  # of the pose error, within which an offset is no move
SWAP_S = 5.0  # a thing that was seen more recently has not been swapped for another, however it looks now


def associate(
    things: Sequence[Thing], sights: Sequence[Sight], witness: Witness
) -> tuple[list[tuple[Thing, Sight]], list[Sight]]:
    """The matches, and the strangers: detections that are no known object, nor a second box on one."""
    reaches = [(thing, thing.position, _reach_m(thing)) for thing in things if thing.position]
    options = []
    for sight in sights:
        if sight.position is None:
            options += [(9.0, thing, sight) for thing in things if _in_box(thing, sight, witness)]
            continue
        noise_m, sigma_m = witness.noise_m(sight.position), witness.sigma_m(sight.position)
        reach_m = _radius_m(sight) + noise_m + SIGMAS * sigma_m
        for thing, position, radius_m in reaches:
            if math.dist(position, sight.position) > reach_m + radius_m:
                continue
            tolerance_m = noise_m + SIGMAS * math.hypot(sigma_m, thing.sigma_m) + witness.unseen_side_m(thing, sight)
            if (
                offset_m(thing, sight) <= tolerance_m
                and (cost := _cost(thing, sight, tolerance_m, witness)) is not None
            ):
                options.append((cost, thing, sight))
    matches = pair_off(options)
    explained = {sight for _, sight in matches}
    explained |= {sight for _, thing, sight in options if sight not in explained and _is_part(thing, sight)}
    return matches, [sight for sight in sights if sight.position and sight not in explained]


def _radius_m(boxed: Thing | Sight) -> float:
    return math.hypot(*boxed.extent) / 2 if boxed.extent else 0.0


def _reach_m(thing: Thing) -> float:
    """No less than what the object adds to the distance at which a detection can still be of it."""
    radius_m = _radius_m(thing)
    return radius_m + min(0.3, radius_m) + SIGMAS * thing.sigma_m


def _cost(thing: Thing, sight: Sight, tolerance_m: float, witness: Witness) -> float | None:
    assert thing.position and sight.position
    named = answers_to(thing, sight.label)
    ratio = size_ratio(thing.extent, sight.extent)
    in_parts = thing.partial or sight.detection.truncated
    if not named and (ratio > (2.5 if in_parts else 1.7) or (thing.confirmed and not could_be_called(thing, sight))):
        return None
    distance_m = math.dist(thing.position, sight.position)
    if not named and distance_m > tolerance_m + 0.5 * min(_radius_m(thing), _radius_m(sight)):
        return None
    comparable = sight.detection.embedding and not (in_parts or thing.large) and ratio < 1.5
    had_time = abs(witness.t - thing.last_seen) > SWAP_S
    if comparable and had_time and looks_different(thing, sight.color, sight.detection.embedding):
        return None
    unlike = 1 - (similarity(thing, sight.detection.embedding) or 1.0)
    closeness = distance_m / (tolerance_m + 0.5 * _radius_m(thing))
    return closeness + math.log(ratio) + unlike + 0.7 * (not named) + 2.0 * (not thing.confirmed)


def _is_part(thing: Thing, sight: Sight) -> bool:
    """A detector often gives one object a second box."""
    box = thing.box
    return box is not None and sight.position is not None and box.contains(sight.position, 0.01)


def _in_box(thing: Thing, sight: Sight, witness: Witness) -> bool:
    """A detection that got no depth, such as a glass, still confirms an object of its label along that line."""
    camera, box = witness.camera, sight.detection.box_px
    if (
        camera is None
        or box is None
        or thing.position is None
        or not (thing.confirmed and answers_to(thing, sight.label))
    ):
        return False
    local = camera.pose.unapply(thing.position)
    u, v = camera.intrinsics.project(local)
    if local[2] <= 0 or not (box[0] <= u <= box[2] and box[1] <= v <= box[3]):
        return False
    expected_px = 2 * _radius_m(thing) * camera.intrinsics.fx / local[2]
    return bool(0.4 < math.hypot(box[2] - box[0], box[3] - box[1]) / max(expected_px, 1.0) < 2.5)
