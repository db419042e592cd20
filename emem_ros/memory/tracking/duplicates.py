"""One object, twice: as two boxes in a frame, as two tracks on a spot or by turns, or as the two ends of a table."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking import extent
from emem_ros.memory.tracking.association import WIDE_M, likeness, size_ratio
from emem_ros.memory.tracking.observation import Observation, gap_m
from emem_ros.memory.tracking.reidentification import Newcomer
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.catalog import ClassCatalog

Options = Sequence[tuple[float, Track, Observation]]
PART_M = 0.08
_KEPT_NEIGHBOURS = 16
_ROWS_COMPARED, _LEAST_ABSENCES, _TOUR_S = 60, 2, 600.0


def second_boxes(options: Options, matches: Mapping[Observation, Track]) -> set[Observation]:
    """Unmatched detections that fit a track which has a better one, and are not just beside that in the image."""
    better = {track: seen for seen, track in matches.items()}
    return {
        seen
        for _, track, seen in options
        if seen not in matches and track in better and seen.position and (box := track.box)
        if box.contains(seen.position, 0.01) and (_is_wide(track) or _overlap(seen, better[track]))
    }


def is_part(seen: Observation, tracks: Sequence[Track]) -> bool:
    """Whether it is what a person has merged with one of the tracks, and the detector still boxes apart."""
    return any(
        label == seen.label and math.dist(track.position, seen.position) < distance_m + PART_M
        for track in tracks
        if track.also_boxed and track.present and track.position and seen.position
        for label, distance_m in track.also_boxed
    )


def _overlap(a: Observation, b: Observation) -> bool:
    p, q = a.detection.box_px, b.detection.box_px
    if p is None or q is None:
        return True
    shared = max(0.0, min(p[2], q[2]) - max(p[0], q[0])) * max(0.0, min(p[3], q[3]) - max(p[1], q[1]))
    return shared > 0.8 * min((box[2] - box[0]) * (box[3] - box[1]) for box in (p, q))


def merge(update: Update, options: Options, matches: Mapping[Observation, Track]) -> None:
    """Tracks that fit one detection and fill one space are one, unless they have been seen side by side."""
    matched = set(matches.values())
    for _, track, seen in options:
        winner = matches.get(seen)
        if winner is None or winner is track or track.name in winner.neighbours or not _coincide(track, winner):
            continue
        if not (update.holds(track) and update.holds(winner)) or max(track.last_seen, winner.last_seen) > update.t:
            continue
        if track in matched:
            winner.neighbours = [*winner.neighbours, track.name][-_KEPT_NEIGHBOURS:]
        elif not track.confirmed:
            update.forget(track)
        elif winner.confirmed and track.present and not (track.tagged or winner.tagged or track.doubt):
            pinned = update.parts.tracks.is_pinned
            if pinned(track) and pinned(winner):
                continue
            if pinned(track) or (track.first_seen < winner.first_seen and not pinned(winner)):
                track.take_whereabouts(winner)
                update.merge(track, winner)
            else:
                update.merge(winner, track)


def merge_alternating(update: Update, lost: Track) -> None:
    """Look-alikes that keep taking turns, each gone when the other shows and never both on one tour, are one."""
    tracks, history, catalog = update.parts.tracks, update.parts.history, update.parts.validity.catalog
    own = history.rows(lost.name, update.t, _ROWS_COMPARED)
    if lost.tagged or tracks.is_pinned(lost) or sum(row.kind == "absent" for row in own) < _LEAST_ABSENCES:
        return
    for other in tracks.kin(lost.label, 16):
        is_free = other.present and other.last_seen > lost.last_seen and not (other.tagged or tracks.is_pinned(other))
        alike = is_free and sum(likeness(lost, Observation.summing_up(other), catalog)) > -2
        if alike and _take_turns(own, history.rows(other.name, update.t, _ROWS_COMPARED)):
            if lost.first_seen < other.first_seen:
                update.succeed(lost, other)
            else:
                update.merge(other, lost)
            return


def _take_turns(one: Sequence[Row], other: Sequence[Row]) -> bool:
    seen = sorted((row.t, row.until, rows is one) for rows in (one, other) for row in rows if row.kind == "seen")
    gaps_s = [after[0] - before[1] for before, after in pairwise(seen) if before[2] != after[2]]
    absences = sum(row.kind == "absent" for row in other)
    return absences >= _LEAST_ABSENCES and len(gaps_s) >= 2 * _LEAST_ABSENCES and min(gaps_s) > _TOUR_S


def _coincide(a: Track, b: Track) -> bool:
    one, other = a.box, b.box
    return bool(
        one
        and other
        and one.contains(other.center)
        and other.contains(one.center)
        and size_ratio(a.extent, b.extent) < 1.7
    )


def join_parts(update: Update, newcomers: Sequence[Newcomer], nearby: Sequence[Track]) -> dict[Track, Track]:
    """A newcomer that touches a wide thing of its label, which has not left its spot, is more of that."""
    become = {}
    for new, seen in newcomers:
        for track in nearby if new.name and new.extent else ():
            stands = track.goes_by(new.label) and track.present and update.holds(track)
            if stands and _are_parts(track, new):
                extent.join(track, new)
            elif stands and track.last_seen <= update.t and _is_scrap_of(track, new, update.parts.validity.catalog):
                track.take_box(new)
                update.confirm(track, seen, 1 - update.parts.settings.false_alarm_rate)
            else:
                continue
            update.merge(track, new)
            become[new] = track
            break
    return become


def _are_parts(track: Track, new: Track) -> bool:
    in_parts = (track.partial or new.partial) and track.extent and (_is_wide(track) or _is_wide(new))
    return bool(in_parts and track.log_odds >= 0 and track.box and new.box and gap_m(track.box, new.box) < 0.05)


def _is_scrap_of(track: Track, whole: Track, catalog: ClassCatalog) -> bool:
    """What lies within it, and is too small to be one of its class, was a part, even if no frame showed that it was
    cut. The frames that showed the whole had no box for it, so they count for nothing against it."""
    limits = catalog[track.label].size_m
    if not (limits and track.extent and track.position and _is_wide(whole) and (box := whole.box)):
        return False
    return max(track.extent[:2]) < limits[0] and box.contains(track.position)


def _is_wide(track: Track) -> bool:
    return track.extent is not None and max(track.extent[:2]) > WIDE_M
