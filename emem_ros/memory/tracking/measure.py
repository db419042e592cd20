"""Folds one more sighting into an object's label, appearance and box."""

import math

import numpy as np

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.tracking import outline
from emem_ros.memory.tracking.sight import Sight, similarity
from emem_ros.memory.tracking.thing import Thing
from emem_ros.model.view import Camera, Embedding

_VOTE_MEMORY = 0.97  # each sighting fades the votes before it, so that an early mistake is outvoted
_MOST_WEIGHT = 20.0


def describe(thing: Thing, sight: Sight) -> None:
    """Label, colour and appearance."""
    detection = sight.detection
    _vote(thing.label_votes, sight.label, max(0.01, detection.score))
    thing.score += (detection.score - thing.score) * (0.25 if thing.score else 1.0)
    thing.label = max(thing.label_votes, key=thing.label_votes.__getitem__)
    if sight.color:
        _vote(thing.color_votes, sight.color, 1.0)
    if seen := detection.embedding:
        if thing.embedding is None or similarity(thing, seen) is None:
            thing.embedding = Embedding(seen.model, seen.vector.astype(np.float32))
        elif not detection.truncated:
            blend = (0.8 * thing.embedding.vector + 0.2 * seen.vector).astype(np.float32)
            thing.embedding = Embedding(seen.model, blend / np.float32(math.sqrt(blend @ blend) or 1.0))


def _vote(votes: dict[str, float], choice: str, weight: float) -> None:
    for name, count in list(votes.items()):
        if count < 0.05 and name != choice:
            del votes[name]
        else:
            votes[name] = count * _VOTE_MEMORY
    votes[choice] = votes.get(choice, 0.0) + weight


def adopt_box(thing: Thing, sight: Sight) -> None:
    """Takes a measurement as it is."""
    detection = sight.detection
    thing.position, thing.extent = sight.position, sight.extent or thing.extent
    thing.size = vec3(detection.size) if detection.size else thing.size
    thing.partial, thing.weight, thing.faces = detection.truncated, 1.0, []
    if detection.yaw is not None:
        thing.yaw = float(detection.yaw)


def refine_box(thing: Thing, sight: Sight, weight: float, camera: Camera | None) -> None:
    """Averages a measurement in."""
    if thing.position is None or sight.position is None:
        return
    truncated = sight.detection.truncated
    if thing.extent and sight.extent and (thing.large or sight.large or thing.faces):
        outline.extend(thing, sight, camera)
    elif thing.partial and not truncated:
        adopt_box(thing, sight)
    elif thing.partial or not truncated:
        share = weight / (thing.weight + weight)
        thing.position = _mix(thing.position, sight.position, share)
        if sight.extent and sight.detection.size:
            thing.extent = _mix(thing.extent or sight.extent, sight.extent, share)
            thing.size = thing.extent if thing.yaw is None else thing.size
        thing.weight = min(_MOST_WEIGHT, thing.weight + weight)


def _mix(old: Vec3, new: Vec3, share: float) -> Vec3:
    return old[0] + share * (new[0] - old[0]), old[1] + share * (new[1] - old[1]), old[2] + share * (new[2] - old[2])
