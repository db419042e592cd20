"""Data association: one score for "is this that object?", and the optimal assignment by it.

The score is a log-likelihood ratio, in nats, against its being another object:

    score = log p(location) + log p(size) + log p(label) + log p(appearance)

The last three are `likeness`. The first is `stayed` for an object on its spot, and `arrived` for one from elsewhere.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import LOOKS_DIFFERENT, SIGMAS, SensorModel, depth_sigma_m
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.visibility import Visibility, outlines, ray_test
from emem_ros.model.catalog import ClassCatalog
from emem_ros.model.view import Camera

ON_SPOT = 5.0  # for a perfect match of position; it is 0 at the sensor's tolerance
BY_RAY = 1.3  # for a match in the image alone, which comes before any tentative track's
SWAP_S = 5.0  # a thing that was seen more recently has hardly been swapped for another, however it looks now
MISNAMED = -2.5  # a detector errs more often than a thing is swapped for another kind of the same size and looks
UNLIKE = -16.0  # no location makes up for this
NEARBY_M, NEARBY_ODDS = 0.4, 4.0  # things that are moved mostly go a little way
NUDGE_M = 0.2  # a thing that moved no further may hide or touch its old spot
NEW_AT_A_SITE = 0.2  # the chance that a new object shows at any one site
MOST_ODDS = 10.0  # that an object has left its spot: it may as well have gone anywhere else
WIDE_M = 0.8  # two parts of a thing that is wider need only touch; chairs side by side are two
MOSTLY = 0.7  # of a detection's box, within the outline of the object that it shows
_NATS_PER_SIMILARITY = 18.0
_SIZE_SIGMA = 0.25  # of the logarithm of a diagonal, and of a height

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)


def likeness(track: Track, seen: Observation, catalog: ClassCatalog) -> tuple[float, float, float]:
    """Size, label and appearance."""
    size = 0.0
    if track.extent and seen.extent:
        for known, measured in (
            (math.hypot(*track.extent), math.hypot(*seen.extent)),
            (track.extent[2], seen.extent[2]),
        ):
            grown = math.log((measured + 0.03) / (known + 0.03))
            a_part = track.partial if grown > 0 else seen.detection.truncated  # the smaller of the two
            size += (grown / (_SIZE_SIGMA * (4 if a_part else 1))) ** 2
    other_sides = track.partial or seen.detection.truncated or track.large
    appearance = _appearance(track, seen, catalog) * (0.3 if track.large else 0.6 if other_sides else 1.0)
    return -2 * math.log1p(size / 2), _label(track, seen, catalog), appearance  # lifting errs, so the tails are heavy


def _label(track: Track, seen: Observation, catalog: ClassCatalog) -> float:
    """How often it has been called so, beside its commonest label, starting from the catalogue's confusions."""
    if track.goes_by(seen.label):
        return 0.0
    rival = any(
        catalog[label].name == catalog[track.label].name for label in (seen.label, *seen.detection.other_labels)
    )
    prior = 0.5 if rival else 0.15 if catalog.confusable(track.label, seen.label) else 0.01
    return math.log(
        (track.label_votes.get(seen.label, 0.0) + prior) / (min(8.0, track.label_votes.get(track.detected_as, 0.0)) + 1)
    )


def _appearance(track: Track, seen: Observation, catalog: ClassCatalog) -> float:
    """Looking alike says the less, the more a class comes in sets. Colour words flicker, so embeddings come first."""
    alike = track.embedding.similarity(seen.detection.embedding) if track.embedding else None
    same_color = seen.color is not None and seen.color == track.color
    if alike is None and not same_color:
        return UNLIKE if seen.color and track.color_votes and seen.color not in track.color_votes else 0.0
    most = -math.log(0.15 + 0.6 * (1 - 1 / max(1.0, catalog[seen.label].count)))
    if alike is None:
        return most
    score = most - _NATS_PER_SIMILARITY * (max(0.0, 0.97 - alike) + 2 * max(0.0, LOOKS_DIFFERENT - alike))
    return max(score, -2.5 if same_color else UNLIKE)


def stayed(track: Track, seen: Observation, sensor: SensorModel, catalog: ClassCatalog, t: float) -> float:
    """The score of an object that is still on its spot. Looks can only speak against that, as the spot says more."""
    assert track.position and seen.position
    tolerance_m = sensor.tolerance_m(track, seen)
    location = 1 - (offset_m(track, seen) / tolerance_m) ** 2
    if location <= 0:
        return UNLIKE
    size, label, appearance = likeness(track, seen, catalog)
    if abs(t - track.last_seen) <= SWAP_S and not sensor.whole:
        label, appearance = label / 2, max(-1.0, appearance / 4)
    elif appearance > -1 and size > -1 and track.embedding and seen.detection.embedding:
        label = max(label, MISNAMED)
    # A part lies anywhere within its whole; but one that has another label is likelier a thing that stands there.
    apart = math.dist(track.position, seen.position) / (tolerance_m + min(_radius_m(track), _radius_m(seen)) / 2)
    score = ON_SPOT * location + size + label * (1 + apart**2) + min(0.0, 0.7 * appearance)
    return max(score, 0.0) / (1 + apart**2) + 0.05 * max(0.0, appearance) if score > 0 else UNLIKE


def arrived(
    track: Track, seen: Observation, gone: float, expected: float, catalog: ClassCatalog, by_label: bool = True
) -> float:
    """The score of an object from elsewhere, against a new one.

    `gone` is the chance that it has left its spot, and `expected` that the dynamics give to this very site.
    """
    odds = min(MOST_ODDS, gone / max(1 - gone, 1e-9))
    if track.position and seen.position:
        odds *= 1 + NEARBY_ODDS * math.exp(-math.dist(track.position, seen.position) / NEARBY_M)
        odds += math.exp(-((offset_m(track, seen) / max(NUDGE_M, _radius_m(track) / 2)) ** 2))
    size, label, appearance = likeness(track, seen, catalog)
    # Off its spot, only a label that it has often had will do.
    return math.log(odds + expected / NEW_AT_A_SITE + 1e-12) + size + (4 * label if by_label else 0.0) + appearance


def birth(label: str, catalog: ClassCatalog, explored: bool) -> float:
    """The score that a newcomer is an object never seen before. That is rare where a home has one of its class, and
    rarer at a place that has been searched before."""
    return math.log(max(1e-3, 0.85 * (1 - 1 / max(1.0, catalog[label].count)) ** 4) * (0.3 if explored else 1.0))


def on_their_spots(
    tracks: Sequence[Track], observations: Sequence[Observation], sensor: SensorModel, catalog: ClassCatalog, t: float
) -> list[tuple[float, Track, Observation]]:
    """Every pair whose `stayed` score is over 0. A tentative track yields to a confirmed one."""
    options = []
    for track, seen in gate(tracks, observations, sensor):
        if (score := stayed(track, seen, sensor, catalog, t)) > 0:
            options.append((score if track.confirmed else score / 4, track, seen))
    placed = {seen for _, track, seen in options if track.confirmed}
    for seen in observations:
        if seen not in placed and sensor.camera:
            options += [
                (BY_RAY, track, seen)
                for track in tracks
                if track.confirmed
                and seen.label in track.label_votes
                and _along_its_ray(track, seen, sensor.camera, catalog)
            ]
    return options


def gate(
    tracks: Sequence[Track], observations: Sequence[Observation], sensor: SensorModel
) -> Iterator[tuple[Track, Observation]]:
    """Of those that have positions, the pairs that may be within the sensor's tolerance."""
    tracks, located = [track for track in tracks if track.position], [seen for seen in observations if seen.position]
    positions = [seen.position for seen in located if seen.position]
    slacks_m = [sensor.noise_m(position) + SIGMAS * sensor.pose_sigma_m(position) for position in positions]
    reaches_m = [SIGMAS * sensor.track_sigma_m(track) + 0.4 * min(0.6, max(track.extent or (0.0,))) for track in tracks]
    return _pairs_within(tracks, reaches_m, located, slacks_m)


def landmark_pairs(
    tracks: Sequence[Track],
    observations: Sequence[Observation],
    correction: Pose,
    reach_m: float,
    catalog: ClassCatalog,
) -> list[tuple[int, Vec3, Vec3, float]]:
    """Detections that were measured whole, each with the objects that it may be: its number, both positions, sigma."""
    tracks = [track for track in tracks if track.present and not track.partial]
    whole = [seen for seen in observations if seen.position and not seen.detection.truncated]
    numbers = {seen: number for number, seen in enumerate(whole)}
    return [
        (numbers[seen], seen.position, track.position, depth_sigma_m(2.0) + 0.05 * _radius_m(track) + track.sigma_m / 2)
        for track, seen in _pairs_within(tracks, [reach_m] * len(tracks), whole, [0.0] * len(whole), correction, 6)
        if seen.position and track.position and track.goes_by(seen.label) and sum(likeness(track, seen, catalog)) > -2
    ]


def _pairs_within(
    tracks: Sequence[Track],
    reaches_m: Sequence[float],
    observations: Sequence[Observation],
    slacks_m: Sequence[float],
    correction: Pose | None = None,
    most: int = 12,
) -> Iterator[tuple[Track, Observation]]:
    """By observation, each with no more than its nearest few, so that the cost grows as the objects do."""
    if not (tracks and observations):
        return
    known, seen = np.array([track.position for track in tracks]), np.array([each.position for each in observations])
    seen = seen if correction is None else correction.apply(seen)
    known_sizes, sizes = (
        np.array([each.extent or (0.0, 0.0, 0.0) for each in boxed]) for boxed in (tracks, observations)
    )
    wide = (known_sizes[:, :2].max(axis=1) > WIDE_M) | (sizes[:, :2].max(axis=1) > WIDE_M)[:, None]
    squares = 0.0
    for axis in range(3):  # as in `offset_m`
        explained = np.abs(sizes[:, axis, None] + np.where(wide, known_sizes[:, axis], -known_sizes[:, axis])) / 2
        squares = squares + np.maximum(0.0, np.abs(seen[:, axis, None] - known[:, axis]) - explained) ** 2
    distances_m = np.sqrt(squares)
    beyond_m = distances_m - reaches_m - np.array(slacks_m)[:, None]
    limit_m = (
        np.minimum(0.0, np.partition(beyond_m, most - 1, axis=1)[:, most - 1, None]) if len(tracks) > most else 0.0
    )
    for row, column in np.argwhere(beyond_m <= limit_m).tolist():
        yield tracks[column], observations[row]


def assign(options: Sequence[tuple[float, A, B]]) -> list[tuple[float, A, B]]:
    """The one-to-one choice among options, all scored over 0, that has the highest sum."""
    rows = {a: number for number, a in enumerate(dict.fromkeys(option[1] for option in options))}
    columns = {b: number for number, b in enumerate(dict.fromkeys(option[2] for option in options))}
    best = {b: (score, a, b) for score, a, b in sorted(options, key=lambda option: option[0])}
    if len({a for _, a, _ in best.values()}) == len(best):  # no two want the same, which is the usual case
        return [best[b] for b in columns]
    from scipy.optimize import linear_sum_assignment  # slow to import

    scores, by_cell = np.zeros((len(rows), len(columns))), {}
    for option in options:
        cell = rows[option[1]], columns[option[2]]
        scores[cell], by_cell[cell] = option[0], option
    chosen = zip(*(numbers.tolist() for numbers in linear_sum_assignment(scores, maximize=True)), strict=True)
    return [by_cell[cell] for cell in chosen if cell in by_cell]


def _along_its_ray(track: Track, seen: Observation, camera: Camera, catalog: ClassCatalog) -> bool:
    """A detection with no depth, such as a glass, or one that was lifted badly, confirms an object on its line."""
    box_px, box = seen.detection.box_px, track.box
    if box_px is None or box is None:
        return False
    if seen.position:
        if math.dist(seen.position, box.center) > 2 * NUDGE_M + _radius_m(track):
            return False
        size, _, appearance = likeness(track, seen, catalog)
        if appearance < -2 or not (size < -1 or (seen.detection.truncated and not track.large)):
            return False
        if not catalog[track.label].transparent and ray_test(camera, box, math.inf) is Visibility.FREE:
            return False
    low, high, nearest_m = (each[0] for each in outlines(camera, [box]))
    start, end = np.array(box_px[:2]), np.array(box_px[2:])
    pad = 0.1 * (high - low) + SIGMAS * camera.pose_sigma_m * camera.intrinsics.fx / max(0.1, nearest_m)
    within = np.maximum(0, np.minimum(high + pad, end) - np.maximum(low - pad, start)).prod() / max(
        1e-9, (end - start).prod()
    )
    return bool(nearest_m > 0 and within > MOSTLY and math.hypot(*(end - start)) > 0.3 * math.hypot(*(high - low)))


def offset_m(track: Track, seen: Observation) -> float:
    """How far apart two boxes are, less what their sizes explain: a part of a thing lies within the whole."""
    assert track.position and seen.position
    if not (track.extent and seen.extent):
        return math.dist(track.position, seen.position)
    in_parts = (track.partial or seen.detection.truncated) and max(*track.extent[:2], *seen.extent[:2]) > WIDE_M
    total = 0.0
    for a, b, size_a, size_b in zip(track.position, seen.position, track.extent, seen.extent, strict=True):
        excess = abs(a - b) - (size_a + size_b if in_parts else abs(size_a - size_b)) / 2
        if excess > 0:
            total += excess * excess
    return math.sqrt(total)


def size_ratio(a: Vec3 | None, b: Vec3 | None) -> float:
    """How many times the larger box's diagonal holds the smaller one's."""
    if not (a and b):
        return 1.0
    ratio = (math.hypot(*a) + 0.01) / (math.hypot(*b) + 0.01)
    return max(ratio, 1 / ratio)


def _radius_m(boxed: Track | Observation) -> float:
    return math.hypot(*boxed.extent) / 2 if boxed.extent else 0.0
