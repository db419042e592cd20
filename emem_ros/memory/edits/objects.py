"""Edits of objects. Each returns what its `undo_` needs, as JSON. What has been seen since then outlasts an undo."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emem_ros.common.names import name_key
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage import codec
from emem_ros.memory.storage.history import LOCATING, Row
from emem_ros.memory.tracking import extent
from emem_ros.memory.tracking.association import WIDE_M
from emem_ros.memory.tracking.observation import gap_m
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.view import UNNAMED

Json = dict[str, Any]
SAID_GONE = "a person said that it is not there"
CERTAIN = 0.999
_SAME_STAY_M = 0.1


def describe(parts: Parts, track: Track, name: str | None, label: str | None) -> Json:
    before: Json = {"name": track.name, "given_label": track.given_label, "aliases": parts.tracks.aliases_of(track)}
    before["background"], track.background = track.background, False
    _relabel(parts, track, name_key(label) if label else track.given_label)
    if name:
        _rename(parts, track, name.strip())
    parts.tracks.pin(track)
    return before


def undo_describe(update: Update, track: Track, before: Json) -> None:
    track.background = before["background"]
    _relabel(update.parts, track, before["given_label"])
    _rename(update.parts, track, before["name"])
    update.parts.tracks.set_aliases(track, before["aliases"])


def _relabel(parts: Parts, track: Track, label: str | None) -> None:
    track.given_label, track.label = label, label or track.detected_as
    parts.tracks.save(track)
    parts.learner.relabel(track.name, track.label)
    parts.history.note_visitor(track)


def _rename(parts: Parts, track: Track, name: str) -> None:
    if name != track.name:
        parts.learner.rename(track.name, name)
        parts.tracks.rename(track, name)
        _take_places(parts, track, track.carries)


def _take_places(parts: Parts, track: Track, keys: Sequence[str]) -> None:
    for place in filter(None, map(parts.places.get, keys)):
        place.anchor = track.name
        parts.places.save(place)


def merge(update: Update, kept: Track, other: Track) -> Json:
    """It is where either was seen last. One that a frame showed beside it is a part of it from now on."""
    parts = update.parts
    before = {"kept": codec.dump_track(kept), "other": codec.dump_track(other), "rows": parts.tracks.rows_of(other)}
    before["aliases"] = parts.tracks.aliases_of(other)
    together = kept.present and other.present and abs(kept.last_seen - other.last_seen) < VISIT_GAP_S
    if together and kept.box and other.box and gap_m(kept.box, other.box) < WIDE_M:
        if kept.extent and other.extent and kept.large and kept.detected_as == other.detected_as:
            extent.join(kept, other)
        else:
            kept.also_boxed = [*kept.also_boxed, (other.detected_as, math.dist(kept.box.center, other.box.center))]
        kept.last_seen = max(kept.last_seen, other.last_seen)
    elif other.last_seen > kept.last_seen or not kept.confirmed:
        if kept.position:
            kept.spots[kept.site] = kept.position
        kept.take_whereabouts(other)
    kept.first_seen, kept.background = min(kept.first_seen, other.first_seen), kept.background and other.background
    kept.carries, other.carries, kept.row = [*kept.carries, *other.carries], [], None
    kept.given_label = kept.given_label or (None if kept.label == UNNAMED else kept.label)
    _take_places(parts, kept, kept.carries)
    parts.tracks.pin(kept)
    update.merge(kept, other)
    parts.tracks.set_aliases(kept, [*parts.tracks.aliases_of(kept), other.name])
    relearn(parts, kept)
    return before


def undo_merge(update: Update, merged: Track, before: Json, t: float) -> None:
    parts, kept, other = update.parts, codec.load_track(before["kept"]), codec.load_track(before["other"])
    others = {name_key(other.name), *before["aliases"]}
    parts.tracks.set_aliases(merged, [alias for alias in parts.tracks.aliases_of(merged) if alias not in others])
    if merged.last_news > t:  # that news is of the one whose spot it had taken
        moved_on = other if other.last_seen > kept.last_seen + VISIT_GAP_S else kept
        moved_on.take_whereabouts(merged)
        parts.tracks.hand_over(kept.name, moved_on.name, math.nextafter(t, math.inf))
    parts.tracks.give_back(before["rows"], kept.name, other.name)
    for track in (kept, other):
        track.row = None
        parts.tracks.save(track)
        _take_places(parts, track, track.carries)
        relearn(parts, track)
    parts.tracks.set_aliases(other, before["aliases"])
    update.announce("appeared", other)


def last_move(parts: Parts, track: Track) -> float | None:
    """When it was first found on the spot that it has now, if it has had another."""
    rows = [row for row in parts.history.rows(track.name) if row.kind in LOCATING]
    moves = (row.t for earlier, row in zip(rows[-2::-1], rows[:0:-1], strict=True) if not _one_stay(earlier, row))
    return next(moves, None)


def _one_stay(a: Row, b: Row) -> bool:
    return math.dist(a.position, b.position) < _SAME_STAY_M if a.position and b.position else a.place == b.place


def split(update: Update, track: Track, since: float, why: str | None = None) -> Track:
    """What was taken for it from a time on is another object, which is returned. With `why`, its old spot is empty."""
    parts, other = update.parts, copy.deepcopy(track)
    row = parts.history.located(track.name, math.nextafter(since, -math.inf))
    assert row
    other.name, other.first_seen, other.row = parts.tracks.new_name(track.detected_as), since, None
    other.label, other.given_label, other.tagged, other.background = other.detected_as, None, False, track.unnamed
    other.previous, other.spots, other.link, other.carries, other.also_boxed = None, {}, None, [], []
    parts.tracks.save(other)
    parts.tracks.hand_over(track.name, other.name, since)
    if (marker := update.linked(track)) and marker.left_by:
        update.forget(marker)

    then = Track(track.name, track.label, track.first_seen, row.until, row.site, row.place, row.position, since=row.t)
    track.take_whereabouts(replace(then, extent=track.extent, size=track.size, submap=track.submap, eye=track.eye))
    track.previous = track.caption = track.captioned_at = track.embedding = None
    track.scene, track.wants_caption, track.color_votes = parts.scenes.newest_showing(track.name), True, {}
    track.missing_at = next((row.t for row in parts.history.rows(track.name, limit=1) if row.kind == "absent"), None)
    parts.tracks.save(track)
    relearn(parts, track)
    relearn(parts, other)
    update.announce("appeared", other)
    if why:
        update.lose(track, why, CERTAIN)
    return other


def undo_split(update: Update, track: Track, other: Track) -> None:
    update.succeed(track, other)
    track.embedding, track.color_votes = other.embedding, other.color_votes
    update.parts.tracks.save(track)
    relearn(update.parts, track)


def whereabouts(parts: Parts, track: Track) -> Json:
    return {"track": codec.dump_track(track), "row": parts.history.last_row()}


def undo_word(update: Update, track: Track, before: Json, t: float) -> None:
    """Takes back that it is gone, or where it was said to be."""
    parts = update.parts
    parts.history.drop_word(track.name, before["row"], t)
    if track.last_news <= t:
        then, moved = codec.load_track(before["track"]), (track.place, track.position)
        track.take_whereabouts(then)
        track.previous, track.spots, track.row = then.previous, then.spots, None
        parts.tracks.save(track)
        update.announce("appeared" if moved == (track.place, track.position) else "moved", track, *moved)
    relearn(parts, track)


def dismiss(update: Update, track: Track) -> Json:
    """It stays as a hidden track on its spot, which takes up the detections that would bring it back."""
    parts = update.parts
    before = {"confirmed": track.confirmed, "background": track.background, "due": track.due}
    if track.listed:
        update.announce("forgotten", track)
    track.dismissed, track.confirmed, track.background, track.due = True, False, True, None
    parts.tracks.pin(track)
    parts.learner.unlearn(track.name)
    return before


def undo_dismiss(update: Update, track: Track, before: Json) -> None:
    track.dismissed, track.confirmed, track.background, track.due = False, *before.values()
    update.parts.tracks.save(track)
    relearn(update.parts, track)
    if track.listed:
        update.announce("appeared", track)


def relearn(parts: Parts, track: Track) -> None:
    """Teaches the dynamics an object anew, from its history as that now stands."""
    name, learner = track.name, parts.learner
    learner.unlearn(name)
    if not track.confirmed:
        return
    for row in parts.history.rows(name, track.last_seen):
        if row.kind in ("seen", "told", "handled"):
            for t in dict.fromkeys((row.t, row.until)):
                learner.observe(Look(t, [Seen(name, track.label, row.site, row.kind)]))
    learner.observe(Look(track.last_seen, [Seen(name, track.label, track.site, track.how)]))
    if track.missing_at is not None:
        learner.observe(Look(track.missing_at, missed=[Missed(name, track.site, CERTAIN)]))
