"""The life of a track: it appears, stays, moves, is doubted, lost, merged, split or forgotten.

This decides nothing. It keeps the history, the changes and the dynamics in step; one `Update` is one moment.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking import extent
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import How, Track
from emem_ros.model.answers import Change, ChangeKind
from emem_ros.model.view import UNNAMED

_KEPT_SPOTS = 32
_FIRST_CHECK_S = 3600.0


class Update:
    def __init__(self, parts: Parts, t: float, source: str = "") -> None:
        self.parts, self.t, self.source = parts, t, source
        self.late = parts.latest is not None and t < parts.latest
        self.after_a_pause = t - (parts.latest or t) > VISIT_GAP_S
        self.changes: list[Change] = []
        self.arrivals: list[Track] = []  # objects that are new
        self.moves: list[tuple[Track, Vec3 | None]] = []  # objects that moved, and the positions that they left
        self.settled: set[Track] = set()  # those of them whose places have followed
        self.carried: set[Track] = set()  # what these took along
        self._seen: dict[str, Seen] = {}
        self._missed: dict[str, Missed] = {}
        parts.hear(t)

    def holds(self, track: Track) -> bool:
        """Whether it has not been merged or forgotten."""
        return self.parts.tracks.get(track.name) is track

    def place_of(self, seen: Observation, but: str | None = None) -> KnownPlace | None:
        """The place that the source named, or else the one that the position is at."""
        named = self.parts.places.get(seen.place)
        if seen.position is None or (named and named.kind != "room"):
            return named
        found = self.parts.places.at(seen.position, but, seen.extent[2] if seen.extent else 0.0)
        return found if named is None or (found and named in self.parts.places.enclosing(found.key)) else named

    def sketch(self, seen: Observation, name: str = "") -> Track:
        """A tentative track as one observation shows it. It is not yet in the memory."""
        track = Track(name, seen.label, self.t, self.t, "", since=self.t, confirmed=False)
        self._locate(track, seen)
        extent.adopt(track, seen)
        self._describe(track, seen)
        return track

    def _locate(self, track: Track, seen: Observation) -> None:
        place = self.place_of(seen, but=track.name)
        track.site, track.place = self.parts.places.site_at(place, seen.position), place.key if place else None

    def introduce(
        self, tentative: Track, seen: Observation, name: str | None, how: How, trust: float = 1.0, detail: str = ""
    ) -> Track:
        """A new object enters the memory, under the `name` that a source gave it, if any."""
        track = copy.copy(tentative)
        track.name, track.tagged = name or self.parts.tracks.new_name(track.label), name is not None
        track.confirmed, track.left_by, track.since = True, None, track.first_seen
        self._locate(track, seen)
        self.parts.history.add(track, how, self.t, self.source, detail)
        self.parts.history.note_visitor(track)
        self._note_seen(track, how, trust)
        self.announce("appeared", track)
        self.arrivals.append(track)
        return track

    def confirm(self, track: Track, seen: Observation, trust: float) -> None:
        """A frame shows a known object on its spot."""
        self._describe(track, seen)
        self.parts.history.confirm(track, self.t, self.source)
        self._note_seen(track, "seen", trust)

    def place_at(
        self, track: Track, seen: Observation, how: How, on_spot: bool, trust: float = 1.0, detail: str = ""
    ) -> None:
        """A known object is where an observation says, whether that is `on_spot` or it has moved."""
        if self.t < track.last_seen:
            self.file_late(track, seen, how, detail)
            return
        turned, was_missing = extent.has_turned(track, seen, math.tau), (track.missing_at or math.inf) <= self.t
        old_site, old_place, old_position = track.site, track.place, track.position
        if not on_spot:
            self._leave(track)
            self._locate(track, seen)
        if seen.position or not on_spot:
            extent.adopt(track, seen)
        self._describe(track, seen, relabel=how == "seen")
        self.parts.history.add(track, how, self.t, self.source, detail)
        self._note_seen(track, how, trust, shifted=not on_spot and track.site == old_site)
        if not on_spot:
            self._moved(track, old_place, old_position)
        elif was_missing:
            self.announce("appeared", track)
        elif turned:
            self.turn(track)

    def _leave(self, track: Track) -> None:
        track.previous = track.site, track.position
        if track.position:
            track.spots.pop(track.site, None)
            track.spots = dict([*track.spots.items(), (track.site, track.position)][-_KEPT_SPOTS:])
        if (marker := self.linked(track)) and marker.left_by:
            self.forget(marker)
        track.missing_at = track.row = track.link = None
        track.since, track.wants_caption, track.neighbours = self.t, True, []

    def _moved(self, track: Track, old_place: str | None, old_position: Vec3 | None) -> None:
        self.parts.history.note_visitor(track)
        self.announce("moved", track, old_place, old_position)
        self.moves.append((track, old_position))

    def linked(self, track: Track) -> Track | None:
        return self.parts.tracks.get(track.link[0]) if track.link else None

    def mark_spot(self, track: Track) -> Track:
        """A tentative track on the spot that an object is about to be moved from, though it was not seen to leave."""
        marker = copy.deepcopy(track)
        marker.name, marker.left_by = self.parts.tracks.new_name("glimpse"), (track.name, self.t)
        marker.confirmed, marker.log_odds, marker.link, marker.due, marker.carries = False, 0.0, None, None, []
        marker.wants_caption, marker.scene, marker.caption = False, None, None
        self.parts.tracks.save(marker)
        return marker

    def file_late(self, track: Track, seen: Observation, how: How, detail: str = "") -> None:
        """News from before the last sighting goes into the history, and leaves the present alone."""
        place = self.place_of(seen, but=track.name)
        site, key = self.parts.places.site_at(place, seen.position), place.key if place else None
        self.parts.history.insert(
            track.name, Row(how, self.t, self.t, 1, site, key, seen.position, self.source, detail)
        )
        self._seen[track.name] = Seen(track.name, track.label, site, how)
        track.first_seen = min(track.first_seen, self.t)
        self.parts.tracks.save(track)

    def _describe(self, track: Track, seen: Observation, relabel: bool = True) -> None:
        label = track.label
        if relabel:
            extent.describe(track, seen)
        if track.label != label and track.confirmed:
            self.parts.learner.relabel(track.name, track.label)
            self.parts.history.note_visitor(track)
        if seen.detection.caption:
            track.caption, track.captioned_at = seen.detection.caption, self.t

    def _note_seen(self, track: Track, how: How, trust: float, shifted: bool = False) -> None:
        t = track.last_seen = self.t
        track.how, track.log_odds, track.unresolved, track.miss_run = how, 0.0, 0.0, 0.0
        if track.missing_at is not None and t >= track.missing_at:
            track.missing_at = None
        if track.missing_at is None:
            track.doubt = track.doubted_at = None
        if track.link and not ((other := self.linked(track)) and other.left_by):
            track.link = None  # it is here, so it is not that newcomer
        if track.due is None or track.due < t:
            track.due = t + min(_FIRST_CHECK_S, self.parts.validity.period_s(track.label, track.site) / 4)
        self._seen[track.name] = Seen(track.name, track.label, track.site, how, trust, shifted)
        self.parts.tracks.save(track)

    def turn(self, track: Track) -> None:
        self.parts.history.add(track, "turned", self.t, self.source, f"to {math.degrees(track.yaw or 0):.0f} degrees")
        self.announce("turned", track, track.place, track.position)

    def doubt(self, track: Track, why: str, votes: float = 0.0) -> None:
        """Something speaks against the object's spot: at least so many `votes`, beside those that it has."""
        if self.t < track.last_seen or track.missing_at is not None:
            return
        if track.doubt != why:
            self.parts.history.add(track, "doubted", self.t, self.source, why)
        track.log_odds = min(track.log_odds, -votes)
        track.doubt, track.doubted_at, track.row = why, self.t, None
        self.parts.tracks.save(track)

    def miss(self, track: Track, recall: float) -> None:
        """Tells the dynamics how well the object's own spot was seen."""
        self._missed[track.name] = Missed(track.name, track.site, recall)

    def lose(self, track: Track, why: str, recall: float) -> None:
        """The object's spot was seen empty. The evidence passes from the track to the dynamics."""
        if self.t < track.last_seen:
            return
        self.miss(track, recall)
        track.log_odds, track.doubt, track.doubted_at = 0.0, None, max(self.t, track.doubted_at or self.t)
        if track.missing_at is None or track.missing_at > self.t:
            self.parts.history.add(track, "absent", self.t, self.source, why)
            track.missing_at, track.row, track.due = self.t, None, None
            self.announce("vanished", track)
        self.parts.tracks.save(track)

    def succeed(self, track: Track, newcomer: Track) -> None:
        """A newcomer turns out to be a known object that moved, which keeps its name."""
        old_place, old_position = track.place, track.position
        self._leave(track)
        self.merge(track, newcomer)
        track.take_whereabouts(newcomer)
        self.parts.tracks.save(track)
        self._moved(track, old_place, old_position)

    def merge(self, kept: Track, dropped: Track) -> None:
        """Two tracks are one object: `dropped` goes, and leaves its votes, history and pictures to `kept`."""
        if kept.label_votes is not dropped.label_votes:
            for label, votes in dropped.label_votes.items():
                if label != UNNAMED:
                    kept.label_votes[label] = kept.label_votes.get(label, 0.0) + votes
        if kept.label == UNNAMED:
            kept.label = kept.detected_as
            self.parts.learner.relabel(kept.name, kept.label)
        kept.scene = dropped.scene or kept.scene
        if dropped.caption:
            kept.caption, kept.captioned_at = dropped.caption, dropped.captioned_at
        self.parts.tracks.save(kept)
        if dropped.confirmed:
            self.parts.learner.merge(kept.name, dropped.name)
            if news := self._seen.get(dropped.name):
                self._seen[kept.name] = Seen(kept.name, kept.label, news.site, news.how, news.trust)
            self._missed.pop(kept.name, None)
        self.forget(dropped, heir=kept.name)

    def split(self, track: Track, marker: Track, detail: str) -> Track:
        """An object never left the spot that `marker` kept. What was taken for it since is a new one, returned."""
        assert marker.left_by
        other, since = copy.deepcopy(track), marker.left_by[1]
        other.name, other.first_seen = self.parts.tracks.new_name(track.label), since
        other.previous, other.spots, other.link, other.carries = None, {}, None, []
        other.label, other.given_label = other.detected_as, None
        self.parts.tracks.save(other)
        self.parts.tracks.hand_over(track.name, other.name, since)
        self.parts.learner.observe(Look(other.last_seen, [Seen(other.name, other.label, other.site, other.how)]))
        self.announce("appeared", other)

        track.take_whereabouts(marker)
        track.previous, track.scene, track.row, track.wants_caption = marker.previous, None, None, True
        self.merge(track, marker)
        self.parts.history.add(track, "seen", self.t, self.source, detail)
        self._note_seen(track, "seen", 1.0)
        self._seen[track.name] = Seen(track.name, track.label, track.site, "handled")  # no move to learn from
        self._moved(track, other.place, other.position)
        return other

    def forget(self, track: Track, heir: str | None = None) -> None:
        for place in filter(None, map(self.parts.places.get, track.carries)):
            place.anchor = place.parent = None
            self.parts.places.save(place)
            if place.found and not self.parts.tracks.at(place.key):
                self.parts.places.remove(place)
        if (marker := self.linked(track)) and marker.left_by and marker.left_by[0] == track.name:
            self.parts.tracks.remove(marker)
        self.parts.tracks.remove(track, heir)
        self._seen.pop(track.name, None)
        self._missed.pop(track.name, None)
        self.arrivals = [other for other in self.arrivals if other is not track]
        self.moves = [move for move in self.moves if move[0] is not track]
        if track.confirmed:
            self.parts.learner.forget(track.name)
            self.announce("forgotten", track)

    def announce(self, kind: ChangeKind, track: Track, place: str | None = None, position: Vec3 | None = None) -> None:
        spell = self.parts.places.spell
        self.changes.append(
            Change(self.t, kind, track.name, track.label, spell(track.place), track.position, spell(place), position)
        )

    def finish(self, searched: Mapping[str, float] | None = None, labels: frozenset[str] | None = None) -> list[Change]:
        if self._seen or self._missed or searched:
            look = Look(self.t, list(self._seen.values()), searched or {}, list(self._missed.values()), labels)
            self.parts.learner.observe(look)
        for name in self._seen if self.late else ():
            self._apply_later_inspection(self.parts.tracks.get(name))
        return self.changes

    def _apply_later_inspection(self, track: Track | None) -> None:
        """Late news put an object at a place that has since been inspected without finding it."""
        placed = track and track.last_seen == self.t and track.missing_at is None and track.place
        if track and placed and (inspection := self.parts.history.next_inspection(placed, self.t)):
            later = Update(self.parts, *inspection)
            later.lose(track, "an inspection did not find it", self.parts.settings.inspection_recall)
            self.changes += later.finish()
