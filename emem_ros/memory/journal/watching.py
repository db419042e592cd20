"""Watches: which of them a change meets. Each leaving or arrival meets one once, however its evidence comes in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.memory.appearance.sight import Sight
from emem_ros.memory.parts import Parts
from emem_ros.memory.speaking import speaker
from emem_ros.memory.tracking.surfels import FLOOR_M, FLOOR_UNDER_EYE_M
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import SURE_MATCH, Belief, Change
from emem_ros.model.records import Watch

FLOOR = "floor"
MOST_WATCHES = 100


def settle(parts: Parts, watch: Watch, found: Sequence[Belief]) -> Watch:
    """The watch as it is kept. `found` is a search for its subject, which may single out what no label does."""
    place = parts.places.get(name_key(watch.place or ""))
    if watch.place and not place and name_key(watch.place) != FLOOR:
        raise unknown("place", watch.place, [*(each.name for each in parts.places), FLOOR])
    if len(parts.journal.watches()) >= MOST_WATCHES:
        raise InputError(f"there are {MOST_WATCHES} watches, which is the limit: remove one")
    subject = watch.subject and watch.subject.strip()
    best = parts.tracks.get(found[0].object) if found and (found[0].match or 0.0) >= SURE_MATCH else None
    if subject and best and not _is_called(best, subject):
        subject = best.name
    return replace(watch, subject=subject, place=place.name if place else watch.place and FLOOR, id=0)


def _is_called(track: Track, words: str) -> bool:
    from emem_ros.memory.search.fit import fits_by_words  # its tables are slow to build

    return name_key(words) == track.label or fits_by_words(words, track.label, track.caption, track.color)


class Watcher:
    """For the changes of one moment, before they are in the journal."""

    def __init__(self, parts: Parts, changes: Sequence[Change]) -> None:
        self._parts, self._watches = parts, parts.journal.watches()
        self._absorbed = {(change.place, change.position) for change in changes if change.kind == "forgotten"}
        self._lost: set[str] = set()

    def met_by(self, change: Change) -> list[tuple[Watch, str]]:
        """With a sentence for each. A thing in the background that meets one has been asked for."""
        parts = self._parts
        track = parts.tracks.get(change.object) if self._watches else None
        if track is None or change.kind not in ("appeared", "moved", "vanished"):
            return []
        last = parts.journal.last_of(change.object)
        was_lost = change.object in self._lost or (last is not None and last.kind == "vanished")
        here = change.place, change.position
        left = None if was_lost or change.kind == "appeared" else (change.from_place, change.from_position)
        before, after = (here, None) if change.kind == "vanished" else (left, here)
        if change.kind == "vanished":
            self._lost.add(change.object)
        is_old_news = change.kind == "moved" and here in self._absorbed  # it had been announced as a newcomer

        def holds(watch: Watch) -> bool:
            was, now = (spot is not None and self._is_at(watch.place, track, *spot) for spot in (before, after))
            if watch.when == "arrives":
                return now and not (was or is_old_news)
            return was and not (now and watch.place and watch.when == "leaves")

        met = [watch for watch in self._watches if holds(watch) and self._is_about(watch, track)]
        if met and track.background:
            track.background = False
            parts.tracks.save(track)
        return [(watch, speaker(parts, change.t).of_change(change)) for watch in met]

    def _is_about(self, watch: Watch, track: Track) -> bool:
        parts, words = self._parts, watch.subject
        if not words:
            return track.listed or (watch.when == "arrives" and bool(watch.place))
        if named := parts.tracks.get(words):
            return named is track
        if name_key(words) in parts.crops.names():
            return (shown := Sight(parts, None).shown_as(name_key(words))) is not None and shown[0] is track
        return _is_called(track, words)

    def _is_at(self, watched: str | None, track: Track, place: str | None, position: Vec3 | None) -> bool:
        if not watched:
            return True
        chain = self._parts.places.enclosing(place and name_key(place), position)
        if self._parts.places.get(name_key(watched)) in chain:
            return True
        if watched != FLOOR or position is None or track.large or any(each.kind != "room" for each in chain):
            return False
        bottom = position[2] - (track.extent[2] / 2 if track.extent else 0.0)
        return bottom < FLOOR_M or (track.eye is not None and track.eye[2] - bottom > FLOOR_UNDER_EYE_M)
