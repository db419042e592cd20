"""The box of a large thing, which frames show in parts, and now and then with its surroundings.

Each of its six faces is the median of the last frames that showed it. A frame that is cut off on one side says only
that the thing reaches at least that far. A face is kept as its distance along its outward axis: -x, -y, -z, x, y, z.
"""

from __future__ import annotations

import statistics
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.tracking.sight import Sight
from emem_ros.memory.tracking.thing import Thing
from emem_ros.model.view import Camera

KEPT_VOTES = 9
FIRM_VOTES = 3  # a face with fewer does not move inwards
BEYOND_M = 0.05
BORDER = 0.07  # the share of the image, at each edge, where depth cameras are often blind
_OUTWARDS = np.vstack([-np.eye(3), np.eye(3)])


def extend(thing: Thing, sight: Sight, camera: Camera | None) -> None:
    assert sight.position and sight.extent
    faces, seen = _faces_of(thing), _faces(sight.position, sight.extent)
    votes = _votes_of(thing)
    for k, cut in enumerate(_cut_sides(sight, camera)):
        if not cut or (votes[k] and seen[k] > faces[k]):
            votes[k] = [*votes[k], round(seen[k], 3)][-KEPT_VOTES:]
        firm = len(votes[k]) >= FIRM_VOTES
        faces[k] = statistics.median_high(votes[k]) if firm else max(faces[k], seen[k])
    _set(thing, faces, votes)
    thing.partial &= sight.detection.truncated


def join(thing: Thing, part: Thing) -> None:
    """Two entries are parts of one thing: on each side the outer face holds."""
    sides = [zip(_faces_of(entry), _votes_of(entry), strict=True) for entry in (thing, part)]
    outer = [max(pair) for pair in zip(*sides, strict=True)]
    _set(thing, [face for face, _ in outer], [votes for _, votes in outer])
    thing.partial = True


def _cut_sides(sight: Sight, camera: Camera | None) -> list[bool]:
    """Where the image's edge explains none of it, something in front may have cut any side."""
    if camera is None or not sight.detection.truncated:
        return [sight.detection.truncated] * 6
    lens = camera.intrinsics
    local = camera.pose.unapply(sight.position + _OUTWARDS * (np.divide(sight.extent or 0.0, 2) + BEYOND_M))
    shares = lens.project(local) / (lens.width, lens.height)
    cut = (local[:, 2] <= 0) | (np.abs(shares - 0.5) > 0.5 - BORDER).any(axis=1)
    return cut.tolist() if cut.any() else [True] * 6


def _faces(center: Vec3, extent: Vec3) -> list[float]:
    return [sign * middle + side / 2 for sign in (-1, 1) for middle, side in zip(center, extent, strict=True)]


def _faces_of(thing: Thing) -> list[float]:
    assert thing.position and thing.extent
    return _faces(thing.position, thing.extent)


def _votes_of(thing: Thing) -> list[list[float]]:
    count = 0 if thing.partial else min(FIRM_VOTES, max(1, round(thing.weight)))
    return thing.faces or [[face] * count for face in _faces_of(thing)]


def _set(thing: Thing, faces: Sequence[float], votes: list[list[float]]) -> None:
    thing.faces = votes
    thing.position = vec3((faces[k + 3] - faces[k]) / 2 for k in range(3))
    thing.extent = vec3(max(0.01, faces[k + 3] + faces[k]) for k in range(3))
    thing.size = thing.extent if thing.yaw is None else thing.size
