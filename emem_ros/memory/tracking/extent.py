"""Folds one more observation into a track's box and looks.

A large thing shows in parts, and now and then with its surroundings. So each of its six faces is the median of the
last frames that showed it, and a frame that is cut off on one side says only that it reaches at least that far. A face
is kept as its distance along its outward axis: -x, -y, -z, x, y, z.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.memory.tracking.association import offset_m
from emem_ros.memory.tracking.observation import Observation, extent_of
from emem_ros.memory.tracking.sensor import SIGMAS, VISIT_GAP_S, SensorModel
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import UNNAMED, Camera, Embedding

LEAST_SHARE = 0.07  # of one frame in a track's appearance, which so spans several visits and sides
VOTE_MEMORY = 0.97  # each sighting fades the votes before it, so that an early mistake is outvoted
MOST_WEIGHT, WEIGHT_OF_THE_PAST = 20.0, 4.0  # frames; between visits a thing may have been nudged
KEPT_FACES, FIRM_FACES = 9, 3  # a face with fewer measurements does not move inwards
BEYOND_M, SLIDE_M = 0.05, 0.15
BORDER = 0.07  # the share of the image, at each edge, where depth cameras are often blind
_OUTWARDS = np.vstack([-np.eye(3), np.eye(3)])


def describe(track: Track, seen: Observation) -> None:
    """Label, colour and appearance."""
    detection = seen.detection
    _vote(track.label_votes, seen.label, max(0.01, detection.score))
    track.unnamed = detection.label == UNNAMED
    track.score += (detection.score - track.score) * (0.25 if track.score else 1.0)
    track.label = track.given_label or track.detected_as
    if seen.color:
        _vote(track.color_votes, seen.color, 1.0)
    if new := detection.embedding:
        old = track.embedding
        if old is None or (old.model, old.vector.shape) != (new.model, new.vector.shape):
            track.embedding = Embedding(new.model, new.vector.astype(np.float32))
        elif not detection.truncated:
            share = max(LEAST_SHARE, 1 / (1 + track.hits)) if track.hits else 0.2
            blend = ((1 - share) * old.vector + share * new.vector).astype(np.float32)
            track.embedding = Embedding(new.model, blend / np.float32(math.sqrt(blend @ blend) or 1.0))


def _vote(votes: dict[str, float], choice: str, weight: float) -> None:
    for name, count in list(votes.items()):
        if count < 0.05 and name != choice:
            del votes[name]
        else:
            votes[name] = count * VOTE_MEMORY
    votes[choice] = votes.get(choice, 0.0) + weight


def adopt(track: Track, seen: Observation, sensor: SensorModel | None = None) -> None:
    """Takes a measurement as it is."""
    detection = seen.detection
    track.position, track.extent = seen.position, seen.extent or track.extent
    track.size = vec3(detection.size) if detection.size else track.size
    track.partial, track.weight, track.faces = detection.truncated, 1.0, []
    track.yaw = track.yaw if seen.yaw is None else float(seen.yaw)
    track.eye, track.submap = (sensor.eye, sensor.submap) if sensor else (None, None)
    track.sigma_m = sensor.pose_sigma_m(seen.position) if sensor and seen.position else 0.0


def refine(track: Track, seen: Observation, sensor: SensorModel, t: float) -> None:
    """Averages a measurement in, by how exact its pose is."""
    if track.position is None or seen.position is None:
        return
    truncated, sigma_m = seen.detection.truncated, sensor.pose_sigma_m(seen.position)
    large = track.extent and seen.extent and (track.large or seen.large or track.faces)
    nudged = t - track.last_seen > VISIT_GAP_S and offset_m(track, seen) > 0.7 * sensor.noise_m(seen.position) + sigma_m
    if nudged or (track.submap != sensor.submap and (track.partial or not truncated)):
        if not (large and track.weight + len(track.faces) > 1):
            adopt(track, seen, sensor)
            return
        # One frame of a large thing may be a bad one, so its box is only made easy to outvote.
        track.faces = [
            [face] * min(len(kept), FIRM_FACES - 1)
            for face, kept in zip(_faces(track), _kept_faces(track), strict=True)
        ]
        track.sigma_m, track.submap = max(sigma_m, sensor.track_sigma_m(track)), sensor.submap
    track.sigma_m += (0.3 if sigma_m < track.sigma_m else 0.02) * (sigma_m - track.sigma_m)
    track.eye = track.eye or sensor.eye
    if large:
        _extend(track, seen, sensor.camera)
    elif track.partial and not truncated:
        adopt(track, seen, sensor)
    elif track.partial or not truncated:
        weight = sensor.weight / (1 + (sigma_m / 0.03) ** 2)
        before = min(track.weight, MOST_WEIGHT if t - track.last_seen < VISIT_GAP_S else WEIGHT_OF_THE_PAST)
        track.weight = before + weight
        track.position = _mix(track.position, seen.position, weight / track.weight)
        if seen.extent:
            track.extent = _mix(track.extent or seen.extent, seen.extent, weight / track.weight)
            track.size = track.extent if track.yaw is None else track.size


def has_turned(track: Track, seen: Observation, period_rad: float) -> bool:
    """`period_rad` is a half turn for a measured box, which has no front."""
    if seen.yaw is None or track.yaw is None:
        return False
    return abs(math.remainder(seen.yaw - track.yaw, period_rad)) > math.radians(25)


def slide(track: Track, seen: Observation, sensor: SensorModel) -> Vec3 | None:
    """Where a large thing that was measured whole has been pushed to, if it has. A view of a part would fit it as well,
    but for this: one face has drawn back in plain view, and the opposite one has come forward."""
    if track.partial or not (track.large and track.position and seen.position and seen.extent):
        return None
    least_m = SLIDE_M + SIGMAS * math.hypot(sensor.pose_sigma_m(seen.position), sensor.track_sigma_m(track))
    grown, shift = [new - old for new, old in zip(_faces(seen), _faces(track), strict=True)], [0.0, 0.0, 0.0]
    for back, sign in ((0, 1), (1, 1), (3, -1), (4, -1)):
        drawn_back_m, forward_m = -grown[back], grown[(back + 3) % 6]
        if drawn_back_m > 0 and 0 < forward_m < drawn_back_m + least_m and not _cut_sides(seen, sensor.camera)[back]:
            shift[back % 3] = sign * drawn_back_m if forward_m > drawn_back_m / 3 else 0.0
    return vec3(np.add(track.position, shift)) if math.hypot(*shift) > least_m else None


def turn(track: Track, by_rad: float) -> None:
    """Its box, when the coordinates turn under it."""
    track.faces, track.planes = [], []
    if track.yaw is not None:
        track.yaw = math.remainder(track.yaw + by_rad, math.tau)
        track.extent = track.size and extent_of(track.size, track.yaw)
    elif track.extent and abs(math.sin(by_rad)) > math.sqrt(0.5):
        track.extent = track.size = track.extent[1], track.extent[0], track.extent[2]


def _mix(old: Vec3, new: Vec3, share: float) -> Vec3:
    return old[0] + share * (new[0] - old[0]), old[1] + share * (new[1] - old[1]), old[2] + share * (new[2] - old[2])


def _extend(track: Track, seen: Observation, camera: Camera | None) -> None:
    faces, measured, kept = _faces(track), _faces(seen), _kept_faces(track)
    for k, cut in enumerate(_cut_sides(seen, camera)):
        if not cut or (kept[k] and measured[k] > faces[k]):
            kept[k] = [*kept[k], round(measured[k], 3)][-KEPT_FACES:]
        faces[k] = statistics.median_high(kept[k]) if len(kept[k]) >= FIRM_FACES else max(faces[k], measured[k])
    _set_faces(track, faces, kept)
    track.partial &= seen.detection.truncated


def join(track: Track, part: Track) -> None:
    """Two tracks are parts of one thing: on each side the outer face holds."""
    sides = [zip(_faces(each), _kept_faces(each), strict=True) for each in (track, part)]
    outer = [max(pair) for pair in zip(*sides, strict=True)]
    track.partial = True
    _set_faces(track, [face for face, _ in outer], [kept for _, kept in outer])


def _cut_sides(seen: Observation, camera: Camera | None) -> list[bool]:
    """Where the image's edge explains none of it, something in front may have cut any side."""
    if camera is None or not seen.detection.truncated:
        return [seen.detection.truncated] * 6
    lens = camera.intrinsics
    local = camera.pose.unapply(seen.position + _OUTWARDS * (np.divide(seen.extent or 0.0, 2) + BEYOND_M))
    shares = lens.project(local) / (lens.width, lens.height)
    cut = (local[:, 2] <= 0) | (np.abs(shares - 0.5) > 0.5 - BORDER).any(axis=1)
    return cut.tolist() if cut.any() else [True] * 6


def _faces(boxed: Track | Observation) -> list[float]:
    assert boxed.position and boxed.extent
    sides = list(zip(boxed.position, boxed.extent, strict=True))
    return [sign * middle + side / 2 for sign in (-1, 1) for middle, side in sides]


def _kept_faces(track: Track) -> list[list[float]]:
    count = 0 if track.partial else min(FIRM_FACES, max(1, round(track.weight)))
    return track.faces or [[face] * count for face in _faces(track)]


def _set_faces(track: Track, faces: Sequence[float], kept: list[list[float]]) -> None:
    track.faces = kept
    track.position = vec3((faces[k + 3] - faces[k]) / 2 for k in range(3))
    track.extent = vec3(max(0.01, faces[k + 3] + faces[k]) for k in range(3))
    track.yaw = None if track.partial else track.yaw  # its own axes were those of one part
    track.size = track.extent if track.yaw is None else track.size
