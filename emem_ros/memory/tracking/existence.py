"""The existence update: whether a track is on its spot, as log-odds in votes.

A detection adds a vote. A miss is a likelihood ratio: a whole vote where the depth sees through the spot or something
else now stands there, part of one where only the detector can tell, and nothing where the spot is hidden.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from emem_ros.geometry.box import Box
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking.observation import Observation, gap_m
from emem_ros.memory.tracking.sensor import SensorModel
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.visibility import Visibility, ray_test

FREE_SPACE = "the depth showed free space where it stood"
OVERLOOKED = "the detector kept missing it in close, open view"
SOMETHING_ELSE = "the detector, which rarely overlooks things, does not find it among what is there"
REPLACED, FURNITURE_REPLACED = 0.15, 0.01  # the chance that a spot which was left is filled by something else
MOST_FOR_A_MISS = 0.75  # of the detector alone
MOST_FOR_A_BODY = 0.7  # what the depth shows on the spot may be something else
STRAY_MISS = 0.25  # against a tentative track: a stray box recurs in under a third of the frames
FALLIBLE = 0.03  # the chance that even a fresh sighting no longer holds, once anything speaks against it
CLOSE_M = 2.0  # so near, or as near as it was seen from, the detector is expected to find a thing
_FADE = 0.98

Shown = Sequence[tuple[Track, Observation]]


def posterior(prior: float, log_odds: float) -> float:
    """The chance that an object is on its spot, from that which the dynamics give."""
    prior = min(prior, 1 - FALLIBLE * min(1.0, max(0.0, -log_odds)))
    there = prior * 10**log_odds
    return there / (there + 1 - prior)


def hit(track: Track, sensor: SensorModel, source: Source, t: float) -> None:
    weight = max(sensor.weight, min(1.0, (t - track.last_seen) / (sensor.settings.vote_interval_s or 1.0)))
    fade = _FADE**weight
    if track.confirmed:
        source.found, source.overlooked = (
            0.999 * source.found + weight,
            0.999 * source.overlooked + min(8.0, track.miss_run),
        )
    track.hits, track.misses = fade * track.hits + weight, fade * track.misses + track.miss_run
    track.miss_run = track.unresolved = 0.0
    if not track.confirmed:
        if track.log_odds <= 0:
            track.first_seen = t  # what went before was outvoted
        track.log_odds = max(0.0, track.log_odds) + weight


def miss(track: Track, visibility: Visibility, sensor: SensorModel, nameable: bool) -> str | None:
    """Returns why the spot is now in doubt, if it is. `nameable`: the detector could have reported the object."""
    weight, why = sensor.weight, None
    if visibility is Visibility.FREE:
        weight = weight if track.log_odds < 0 else 1.0  # the depth there has changed, which is news from any viewpoint
        track.log_odds, why = min(0.0, track.log_odds) - weight, FREE_SPACE
    elif not (track.confirmed or track.left_by):
        hidden = visibility in (Visibility.OCCLUDED, Visibility.OBSCURED)
        stray = STRAY_MISS / max(0.25, track.score**2) * (0.5 if hidden else 1.0)
        track.log_odds = max(0.0, track.log_odds - weight * stray * nameable)
    elif visibility is Visibility.UNRESOLVED and nameable:
        track.log_odds = min(0.0, track.log_odds) - weight * min(MOST_FOR_A_MISS, -math.log10(1 - sensor.recall(track)))
        why = OVERLOOKED
    elif visibility in (Visibility.OCCUPIED, Visibility.OBSCURED) and track.present:
        # Either the detector overlooks it, as it then tends to all through a visit, or this is something else.
        overlooks = max(sensor.miss_rate, track.misses / (track.hits + track.misses + 1e-9)) if nameable else 1.0
        limit = min(0.0, math.log10(overlooks / (FURNITURE_REPLACED if track.large else REPLACED)))
        limit = MOST_FOR_A_BODY if limit == 0 and visibility is Visibility.OCCUPIED else limit
        step = max(-weight / 3, min(weight / 3, limit - track.log_odds))
        track.log_odds += step if visibility is Visibility.OCCUPIED else min(0.0, step)
        why = SOMETHING_ELSE if limit < -0.5 else None
    track.unresolved += weight * (why is None)
    track.miss_run += weight * (nameable and visibility is not Visibility.OCCLUDED)
    return why


def look_for(
    parts: Parts, track: Track, shown: Shown, sensor: SensorModel, t: float, unseen: Sequence[Track] = ()
) -> Visibility:
    """The ray test, given what else is known: the objects that the frame shows and those beside it that it does not,
    closed lids, and glass."""
    box, camera = track.box, sensor.camera
    if box is None or camera is None or not sensor.steady:
        return Visibility.OUT_OF_VIEW
    replacements, neighbours, reach_m = [], [], math.hypot(*box.size) / 2 + 0.1
    for other, seen in shown:
        near = seen.position and math.dist(seen.position, box.center) < reach_m + math.hypot(*seen.extent or (0.2,)) / 2
        if near and (beside := seen.box) and gap_m(box, beside) < 0.1:
            if _replaces(track, box, seen, beside) and not _was_there_too(other, track):
                replacements.append(beside)
            elif not beside.contains(box.center):
                neighbours.append(beside)
    for other in unseen:
        close = other is not track and other.position and math.dist(other.position, box.center) < 2 * reach_m
        if (
            close
            and other.present
            and other.log_odds >= 0
            and (beside := other.box)
            and not beside.contains(box.center)
        ):
            neighbours.append(beside)
    visibility = ray_test(camera, box, sensor.settings.max_range_m, replacements, neighbours, track.partial)
    if visibility is Visibility.OUT_OF_VIEW:
        return visibility
    place = parts.places.get(track.place)
    if place and place.kind == "container" and _is_shut(parts, place.key, shown, t):
        return Visibility.OCCLUDED
    if visibility is Visibility.FREE and parts.validity.catalog[track.label].transparent:
        visibility = visibility if track.solid or replacements else Visibility.UNRESOLVED
    expected_m = max(CLOSE_M, 1.1 * math.dist(track.eye or box.center, box.center))
    # Two submaps differ by a turn too, so from another one a far spot is not even known.
    is_weak = visibility is Visibility.UNRESOLVED or (
        sensor.submap is not None and track.submap not in (None, sensor.submap)
    )
    too_far = is_weak and sensor.range_m(box.center) > expected_m
    return Visibility.OUT_OF_VIEW if too_far else visibility


def _is_shut(parts: Parts, container: str, shown: Shown, t: float) -> bool:
    """Known to be, or last known to be and showing nothing of its contents: a gap or a glass door proves nothing."""
    shut = [state for state in parts.events.place_states(container, t) if state.name in ("closed", "locked")]
    return any(not state.stale or all(other.place != container for other, _ in shown) for state in shut)


def _replaces(track: Track, box: Box, seen: Observation, other: Box) -> bool:
    """The object itself, shifted; or another that stands on its spot and is too small to cover it."""
    if gap_m(box, other) > 0:
        return False
    if track.goes_by(seen.label):
        return not seen.detection.truncated
    return other.distance_xy(box.center) == 0 and max(other.size[:2]) < 1.5 * max(box.size[:2])


def _was_there_too(other: Track, track: Track) -> bool:
    """A plant has not replaced the pot that was once boxed apart from it."""
    return other.confirmed and other.since <= track.last_seen
