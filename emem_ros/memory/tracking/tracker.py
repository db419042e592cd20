"""The tracker: one measurement's way from detections to tracks. Frames and whole looks both take it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emem_ros.memory.beliefs import still_there
from emem_ros.memory.places import coverage, furniture, surfaces
from emem_ros.memory.places.registry import site_of
from emem_ros.memory.tracking import (
    association,
    clutter,
    duplicates,
    existence,
    extent,
    out_of_sequence,
    registration,
    reidentification,
)
from emem_ros.memory.tracking.measurement import Measurement
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.reidentification import Newcomer, Reidentification
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Visibility, at_a_glance
from emem_ros.model.answers import Change

PENDING_S = 15.0  # a tentative track that is this recent is worth another frame, even after a miss
BODY_FRAMES = 8  # a thing whose body the depth has not shown in so many frames is clear
SEARCHED = 0.85  # the coverage at which a place that lacks an object has been seen empty
UNLIKELY = 0.25
NOT_FOUND = "an inspection did not find it"
_NAMED = 100.0  # the score of an identity that a source gives
_ROUNDING = 0.02  # of a sum of votes


class Tracker:
    def __init__(self, update: Update, measurement: Measurement) -> None:
        self.update, self.measurement, self.sensor = update, measurement, measurement.sensor
        self.parts, self.t, self.votes = update.parts, update.t, update.parts.settings.votes
        self.source = self.parts.sources.get(update.source)
        self.shown: list[tuple[Track, Observation]] = []
        self._visibility: dict[Track, Visibility] = {}  # of the tracks that it faced and did not show

    def run(self) -> list[Change]:
        options = self._options()
        matches = {}
        for score, track, seen in association.assign(options):
            self._hit(track, seen, measured=score != association.BY_RAY)
            matches[seen] = track
        registration.follow_matches(self.source, self.sensor, self.shown)
        second_boxes = duplicates.second_boxes(options, matches)
        for seen in self.measurement.observations:
            if seen not in matches and seen not in second_boxes and not self._is_explained(seen, matches):
                self._initiate(seen)
        duplicates.merge(self.update, options, matches)
        unfound = self._miss()
        self._confirm(unfound)
        self._lose(unfound)
        self._furnish()
        surfaces.refresh(self.update, self.sensor)
        return self._finish()

    def _options(self) -> list[tuple[float, Track, Observation]]:
        """Which tracks each detection may be, on their spots. One that a source has named is that one, anywhere."""
        update, sensor, observations = self.update, self.sensor, self.measurement.observations
        named = [
            (_NAMED, track, seen)
            for seen in observations
            if (name := seen.detection.instance) and (track := self.parts.tracks.get(name)) and not track.dismissed
        ]
        unnamed, taken = [seen for seen in observations if not seen.detection.instance], {option[1] for option in named}
        tracks = [track for track in self.measurement.nearby if track not in taken]
        if not sensor.whole:  # a lost object is back only when frames agree on it
            tracks = [track for track in tracks if track.missing_at is None or track.missing_at > self.t]
        real = {track: track for track in tracks}
        if update.late:
            kin = [track for label in {seen.label for seen in unnamed} for track in self.parts.tracks.kin(label)]
            real |= {
                out_of_sequence.as_of(update, t): t for t in (*tracks, *kin) if self.t < t.last_seen and t not in taken
            }
        if sensor.whole:
            options = reidentification.on_their_spots(update, list(real), unnamed, sensor)
        else:
            located = [track for track in real if track.position]
            options = association.on_their_spots(located, unnamed, sensor, self.parts.validity.catalog, self.t)
        options = [(score, real[track], seen) for score, track, seen in options]
        return sorted(options, key=lambda option: option[0]) + named

    def _hit(self, track: Track, seen: Observation, measured: bool) -> None:
        update, sensor = self.update, self.sensor
        self.shown.append((track, seen))
        named = seen.detection.instance is not None
        on_spot = not named or reidentification.is_on_spot(update, track, seen, sensor)
        if sensor.whole and not track.confirmed:
            track.log_odds, track.first_seen = self.votes, self.t
        elif sensor.whole or (named and not (on_spot and track.present)):
            update.place_at(track, seen, "seen", on_spot, reidentification.trust(seen, sensor))
        elif track.confirmed and self.t < track.last_seen:
            out_of_sequence.file(update, track, seen)
        else:
            existence.hit(track, sensor, self.source, self.t)
            if measured and not self._vote_on_slide(track, seen):
                extent.refine(track, seen, sensor, self.t)
            if track.confirmed:
                self._note_body(track)
                self._vote_on_turn(track, seen)
                update.confirm(track, seen, 1 - self.parts.settings.false_alarm_rate)
            else:
                extent.describe(track, seen)
                track.last_seen = max(track.last_seen, self.t)
                self.parts.tracks.save(track)

    def _note_body(self, track: Track) -> None:
        if not track.solid and track.hits < BODY_FRAMES and self.parts.validity.catalog[track.label].transparent:
            track.solid = existence.look_for(self.parts, track, [], self.sensor, self.t) is Visibility.OCCUPIED

    def _vote_on_slide(self, track: Track, seen: Observation) -> bool:
        position = extent.slide(track, seen, self.sensor) if track.confirmed else None
        track.slide_seen_at = (track.slide_seen_at or self.t) if position else 0.0
        track.slide_votes = track.slide_votes + self.sensor.weight if position else 0.0
        if track.slide_votes >= self.votes - _ROUNDING:
            pushed, track.slide_votes = replace(Observation.summing_up(track), position=position), 0.0
            self.update.place_at(track, pushed, "seen", on_spot=False, detail=f"{self.votes} frames agreed")
            extent.adopt(track, pushed, self.sensor)
            track.since, track.slide_seen_at = track.slide_seen_at, 0.0  # what was seen since has moved already
            furniture.settle(self.update)
        return position is not None

    def _vote_on_turn(self, track: Track, seen: Observation) -> None:
        if seen.yaw is None or seen.detection.truncated:
            return
        if track.yaw is None:
            track.yaw, track.size = seen.yaw, seen.detection.size
        same_side = self.sensor.steady and association.size_ratio(track.size, seen.detection.size) < 1.2
        track.turn_votes = (
            track.turn_votes + self.sensor.weight if same_side and extent.has_turned(track, seen, math.pi) else 0.0
        )
        if track.turn_votes >= self.votes - _ROUNDING:
            extent.adopt(track, seen, self.sensor)
            track.turn_votes = 0.0
            self.update.turn(track)

    def _is_explained(self, seen: Observation, matches: dict[Observation, Track]) -> bool:
        """By a person, who has dismissed it or merged it with another."""
        if seen.detection.instance:
            return self.parts.tracks.get(seen.detection.instance) is not None
        return duplicates.is_part(seen, list(matches.values())) or any(
            track.dismissed and reidentification.stayed(self.update, track, seen, self.sensor) > 0
            for track in self.parts.tracks.pinned(seen.label)
        )

    def _initiate(self, seen: Observation) -> None:
        """A whole look, or a source that knows identities, needs no votes."""
        camera, decisive = self.sensor.camera, self.sensor.whole or seen.detection.instance is not None
        if not decisive and (
            seen.position is None
            or clutter.is_clutter(self.parts, seen, [*self.measurement.observations, *self.measurement.ignored], camera)
        ):
            return
        track = self.update.sketch(seen, "" if decisive else self.parts.tracks.new_name("glimpse"))
        track.log_odds, track.hits = self.votes if decisive else 1.0, 1.0
        if not self.sensor.whole:
            extent.adopt(track, seen, self.sensor)
        if not decisive:
            self.parts.tracks.save(track)
        self.shown.append((track, seen))

    def _miss(self) -> list[Track]:
        """Counts the measurement against the tracks that it should have shown, and returns those."""
        shown, measurement = {track for track, _ in self.shown}, self.measurement
        unseen = [track for track in measurement.nearby if track not in shown and self.update.holds(track)]
        if self.sensor.whole:
            inspected = {place.key for place in measurement.inspected}
            unseen = [track for track in unseen if track.place in inspected and measurement.can_name(track)]
            for track in unseen:
                if track.last_seen == self.t:  # another source saw it at this very moment
                    self.update.miss(track, 0.0)
            return [track for track in unseen if track.last_seen < self.t]
        for track, visibility in self._faced(unseen):
            self._visibility[track] = visibility
            why = existence.miss(track, visibility, self.sensor, measurement.can_name(track))
            self.parts.tracks.save(track)
            if why and track.confirmed:
                self.update.doubt(track, why)
        return list(self._visibility)

    def _faced(self, tracks: Sequence[Track]) -> list[tuple[Track, Visibility]]:
        """A lost object's spot is checked once a visit, as it may have been put back. Another room proves nothing."""
        camera = self.sensor.camera
        tracks = [
            track
            for track in tracks
            if self.t > (track.last_seen if track.missing_at is None else track.last_news + VISIT_GAP_S)
            if track.position and track.submap not in self.measurement.elsewhere
        ]
        if camera is None or not tracks or not self.sensor.steady:
            return []
        local = camera.pose.unapply([track.position or () for track in tracks])
        pixels, lens = camera.intrinsics.project(local), camera.intrinsics
        framed = (local[:, 2] > 0) & ((pixels >= 0) & (pixels < (lens.width, lens.height))).all(axis=1)
        tracks = [tracks[k] for k in np.flatnonzero(framed)]
        glances = (
            at_a_glance(camera, [box for track in tracks if (box := track.box)], self.parts.settings.max_range_m)
            if tracks
            else []
        )
        found = [
            (track, glance or existence.look_for(self.parts, track, self.shown, self.sensor, self.t, tracks))
            for track, glance in zip(tracks, glances, strict=True)
        ]
        return [(track, visibility) for track, visibility in found if visibility is not Visibility.OUT_OF_VIEW]

    def _confirm(self, unfound: Sequence[Track]) -> None:
        """Furniture comes first: the rest stands on it, and has moved with it."""
        update, ready = self.update, []
        for track, seen in list(self.shown):
            if track.confirmed and self.t - track.first_seen > VISIT_GAP_S:
                continue
            if track.name and not update.holds(track):
                continue
            if track.name and not self._is_vouched_for(track) and self._is_no_object(track, seen):
                update.forget(track)
                self.shown.remove((track, seen))
            elif self._has_its_votes(track):
                ready.append(
                    Newcomer(track, Observation.summing_up(track) if track.name and not self.sensor.whole else seen)
                )
        vacated = frozenset(track.name for track in unfound) if self.sensor.whole else frozenset()
        for large in (True, False):
            newcomers = [new for new in ready if new.seen.large == large]
            become = duplicates.join_parts(update, newcomers, self.measurement.nearby)
            if newcomers := [new for new in newcomers if new.track not in become]:
                matcher = Reidentification(update, self.sensor, self.shown, self._visibility, vacated)
                become |= matcher.confirm(newcomers, self.measurement.nearby)
            self.shown = [(become.get(track, track), seen) for track, seen in self.shown]
            if large and become:
                self._furnish()
                self._visibility = {t: v for t, v in self._visibility.items() if t not in update.carried}

    def _is_vouched_for(self, track: Track) -> bool:
        return track.tagged or self.parts.tracks.is_pinned(track)

    def _has_its_votes(self, track: Track) -> bool:
        """Its frames may waver between two labels, but not among many."""
        if track.confirmed or track.log_odds < self.votes - _ROUNDING:
            return False
        return track.label_votes[track.label] > 0.45 * sum(track.label_votes.values())

    def _is_no_object(self, track: Track, seen: Observation) -> bool:
        camera = self.sensor.camera
        if camera is None or seen.position is None:
            return False
        if clutter.moves_with_camera(self.source, seen, camera, self.t):
            return True
        for other in self.parts.tracks.kin(track.label, 16) if self._has_its_votes(track) else ():
            if other.present and clutter.is_reflection(self.parts, track, other, self.sensor):
                return True
            doubtful = other.present and not self._is_vouched_for(other)
            if doubtful and clutter.is_reflection(self.parts, other, track, self.sensor):
                self.update.forget(other)
        return False

    def _lose(self, unfound: Sequence[Track]) -> None:
        update, whole, lost = self.update, self.sensor.whole, []
        waiting = [track for track, _ in self.shown if not track.confirmed]
        self.source.undecided = sum(track.hits + track.misses < 2 * self.votes for track in waiting)
        coming = {track.label for track in waiting if track.log_odds > 1}
        for track in unfound:
            if not update.holds(track) or track.last_seen >= self.t or (track in update.carried and not whole):
                continue
            # An object that is about to be found beside its spot has moved, and should not vanish first.
            enough = self.votes * (2 if track.label in coming and track.present else 1)
            if not track.confirmed and (whole or track.log_odds <= (-1.5 if track.left_by else -1)):
                update.forget(track)
            elif track.confirmed and (whole or track.log_odds <= _ROUNDING - enough or self._is_unlikely(track)):
                lost.append(track)
            elif reidentification.follow_link(update, track):
                continue
            elif track.present:
                self.source.undecided += track.log_odds < 0 and self._visibility[track] in (
                    Visibility.FREE,
                    Visibility.UNRESOLVED,
                )
            elif not track.confirmed and self.t - track.last_seen < PENDING_S:
                self.source.undecided += max(track.unresolved, track.miss_run) + track.misses < self.votes
        self._declare_gone(lost)

    def _is_unlikely(self, track: Track) -> bool:
        """Less evidence will do against an object that had probably left, once the detector has had its chance."""
        bounded = self._visibility.get(track) in (Visibility.OCCUPIED, Visibility.OBSCURED)
        if not (
            bounded and track.present and track.log_odds <= -0.5 and track.miss_run >= 2 * self.votes - 1 - _ROUNDING
        ):
            return False
        return still_there(self.parts, track, self.parts.learner.forecast(track.name, self.t)) < UNLIKELY

    def _declare_gone(self, tracks: Sequence[Track]) -> None:
        found = reidentification.relink(self.update, [track for track in tracks if track.present])
        for track in tracks:
            if track not in found and self.update.holds(track):
                recall = self.parts.settings.inspection_recall if self.sensor.whole else 1 - 10**track.log_odds
                self.update.lose(track, NOT_FOUND if self.sensor.whole else track.doubt or existence.FREE_SPACE, recall)
                if not self.update.late:
                    duplicates.merge_alternating(self.update, track)

    def _furnish(self) -> None:
        moved = {track for track, _ in self.update.moves}
        furniture.settle(self.update)
        for track, seen in self.shown:
            if track.last_seen == self.t and track not in moved and self.update.holds(track):
                furniture.furnish(self.parts, track, seen.supports, by_depth=self.sensor.camera is not None)

    def _finish(self) -> list[Change]:
        update, camera, inspected = self.update, self.sensor.camera, self.measurement.inspected
        searched, labels = (
            dict.fromkeys(map(site_of, inspected), self.parts.settings.inspection_recall),
            self.measurement.labels,
        )
        for place in inspected if update.late else ():
            out_of_sequence.file_absences(update, place, {track.name for track, _ in self.shown}, NOT_FOUND)
        self.parts.history.note_inspection([place.key for place in inspected], self.t, update.source)
        if camera and self.sensor.steady and not self.measurement.elsewhere:
            searched, labels = self._search()
        changes = update.finish(searched, labels)
        if camera and self.sensor.steady:
            changes += out_of_sequence.gone_since(update) if update.late else []
            self.parts.recent_frames.add(self.t, update.source, camera)
        return changes

    def _search(self) -> tuple[dict[str, float], frozenset[str] | None]:
        """Which sites the frames of this visit have searched, how well, and for which labels.

        An object with a known spot answers to that spot alone; one known by its place goes when all of that is seen.
        """
        labels, self.source.unsearched = self.measurement.labels, self.source.unsearched + self.sensor.weight
        if self.source.unsearched < 1 - _ROUNDING or labels == frozenset():
            return {}, labels
        searched: dict[str, float] = {}
        self.source.unsearched, lost = 0.0, []
        waiting = {track.label for track, _ in self.shown if not track.confirmed}  # each may be any of its label
        for place, recall in coverage.cover(self.parts, self.sensor, self.t):
            searched |= {site_of(place): recall} if recall else {}
            thorough = place.visit and place.visit.coverage >= SEARCHED and place.visit.votes >= self.votes
            for track in self.parts.tracks.at(place.key) if recall or thorough else ():
                if not track.present or track.last_seen >= self.t:
                    continue
                if track.position:
                    self.update.miss(track, 0.0)
                elif thorough and self.measurement.can_name(track) and track.label not in waiting:
                    self.update.doubt(track, f"{place.name} was searched", 1 - min(0.0, track.log_odds))
                    lost += [track] if track.log_odds <= -self.votes else []
        self._declare_gone(lost)
        if searched and waiting:
            labels = (frozenset(self.parts.tracks.labels()) if labels is None else labels) - waiting
        return searched, labels
