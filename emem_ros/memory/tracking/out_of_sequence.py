"""Out-of-sequence measurements, as from a robot that was cut off, are read against where objects were then."""

from __future__ import annotations

import math
from dataclasses import replace

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking.existence import FREE_SPACE, Shown, look_for
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import SensorModel
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Visibility
from emem_ros.model.answers import Change

SAME_ROW_S = 5.0  # late frames that are closer together share a row of the history
SAME_SPOT_M = 0.2


def as_of(update: Update, track: Track) -> Track:
    """A copy of a track with newer news, put back where it last had been seen by then."""
    if update.t < track.last_seen and (row := update.parts.history.located(track.name, update.t)):
        return replace(
            track,
            site=row.site,
            place=row.place,
            position=row.position,
            last_seen=row.until,
            missing_at=None,
            log_odds=0.0,
        )
    return track


def then(update: Update, track: Track, sensor: SensorModel, shown: Shown) -> tuple[Track, float]:
    """That copy, and the chance that it had left that spot."""
    earlier = as_of(update, track)
    if earlier is track:  # it was first seen later
        return track, 0.9
    visibility = look_for(update.parts, earlier, shown, sensor, update.t)
    if (
        visibility in (Visibility.FREE, Visibility.UNRESOLVED)
        or update.parts.history.rows(track.name, update.t, 1)[0].kind == "absent"
    ):
        return earlier, 1.0
    never_left = _is_near(earlier.position, track.position) or (
        earlier.position is None and earlier.place == track.place
    )
    return earlier, 0.0 if never_left or visibility is Visibility.OCCUPIED else 0.5


def file(update: Update, track: Track, seen: Observation) -> None:
    """A frame from before an object's last sighting."""
    row = update.parts.history.located(track.name, update.t)
    if row is None or update.t - row.until >= SAME_ROW_S or not _is_near(row.position, seen.position):
        update.file_late(track, seen, "seen")


def file_absences(update: Update, place: KnownPlace, found: set[str], why: str) -> None:
    """An inspection did not find objects that were at the place then, and have been seen since."""
    history, t = update.parts.history, update.t
    for label in history.labels_ever_at(place.key):
        for track in update.parts.tracks.kin(label):
            row = history.located(track.name, t) if track.last_seen > t else None
            if row and row.place == place.key and row.until < t and track.name not in found:
                history.insert(
                    track.name, Row("absent", t, t, 1, row.site, row.place, row.position, update.source, why)
                )


def gone_since(update: Update) -> list[Change]:
    """Holds what a late frame has newly placed against the frames that were taken after it."""
    changes = []
    for track in (*update.arrivals, *(track for track, _ in update.moves)):
        if track.position and track.last_seen == update.t and (proof := _seen_empty(update, track)):
            later = Update(update.parts, *proof)
            later.lose(track, FREE_SPACE, 1 - 0.1**update.parts.settings.votes)
            changes += later.finish()
    return changes


def _seen_empty(update: Update, track: Track) -> tuple[float, str] | None:
    """The time and source of the newest frame that showed the object's spot, if enough of the newest found it free."""
    assert track.position
    settings, proofs = update.parts.settings, []
    for t, source, camera in update.parts.recent_frames.after(update.t, track.position, settings.max_range_m):
        visibility = look_for(update.parts, track, [], SensorModel(settings, camera), t)
        if visibility is Visibility.OCCUPIED:
            return None
        proofs += [(t, source)] if visibility is Visibility.FREE else []
        if len(proofs) >= settings.votes:
            return proofs[0]
    return None


def _is_near(one: Vec3 | None, other: Vec3 | None) -> bool:
    return one is not None and other is not None and math.dist(one, other) < SAME_SPOT_M
