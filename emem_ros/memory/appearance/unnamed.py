"""Follows the things that no detector names, after the tracker and with its parts, so that they never sway it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from emem_ros.memory.tracking import association, existence, extent
from emem_ros.memory.tracking.observation import Observation, gap_m
from emem_ros.memory.tracking.sensor import VISIT_GAP_S, frame_weight
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.tracker import Tracker
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import Visibility
from emem_ros.model.answers import Change
from emem_ros.model.view import UNNAMED, Detection

SAME_VIEW_M = 0.15  # from so near to where a thing was found, the same search finds it again if it is there
SAME_COLORS = 0.9
MOST_NEARBY = 300  # in the background; beyond that, the lost ones go
_ROUNDING = 0.02


class UnnamedPass:
    """One frame. `last` is the time and pose of the source's last frame that was searched for such things."""

    def __init__(self, tracker: Tracker, last: list[float] | None) -> None:
        self._tracker, self._parts, self._t = tracker, tracker.parts, tracker.t
        self._update = Update(tracker.parts, tracker.t, tracker.update.source)
        self._votes = tracker.parts.settings.votes - _ROUNDING
        weight = frame_weight(tracker.t, tracker.sensor.camera, last, tracker.parts.settings)
        self._sensor = replace(tracker.sensor, weight=weight)
        self.shown: list[tuple[Track, Observation]] = []

    def run(self, detections: Sequence[Detection]) -> list[Change]:
        parts, sensor, camera, t = self._parts, self._sensor, self._sensor.camera, self._t
        if camera is None or not sensor.steady or (parts.latest or t) - t > VISIT_GAP_S:
            return []
        correction = parts.sources.correction(self._update.source)
        observations = [Observation.of(replace(each, label=UNNAMED)) for each in detections if each.position]
        for seen in observations:
            seen.correct(correction, correction.yaw)
        nearby = [
            track
            for track in parts.tracks.near(camera.pose.position, parts.settings.max_range_m)
            if track.unnamed and not track.dismissed and track.submap not in self._tracker.measurement.elsewhere
        ]
        lost = [track for track in nearby if track.missing_at is not None]
        standing = [track for track in nearby if track.missing_at is None]
        options = [
            (score, track, seen)
            for track in standing
            for seen in observations
            if track.position and seen.position and math.dist(track.position, seen.position) < 0.6
            if (score := self._stayed(track, seen)) > 0
        ]
        matches = {seen: track for _, track, seen in association.assign(options)}
        dismissed = [track for track in parts.tracks.pinned(UNNAMED) if track.dismissed and track.position]
        observations = [
            seen for seen in observations if seen in matches or all(self._stayed(it, seen) <= 0 for it in dismissed)
        ]
        for seen in observations:
            if seen not in matches or matches[seen].last_seen <= t:
                self.shown.append((self._hit(matches.get(seen), seen, lost), seen))
        self._tracker.source.undecided += sum(not track.confirmed for track, _ in self.shown)
        for track in standing:
            if track.last_seen < t and self._update.holds(track):
                self._miss(track)
        dull = sorted((track for track in lost if track.background and not track.present), key=lambda it: it.last_seen)
        for track in dull[: max(0, len(nearby) - MOST_NEARBY)]:
            self._update.forget(track)
        return self._update.finish(labels=frozenset({UNNAMED}))

    def _stayed(self, track: Track, seen: Observation) -> float:
        """They all have one label, even one that a person has changed."""
        score = association.stayed(
            track, replace(seen, label=track.label), self._sensor, self._parts.validity.catalog, self._t
        )
        return score if track.confirmed else score / 4

    def _hit(self, track: Track | None, seen: Observation, lost: list[Track]) -> Track:
        update, sensor, t = self._update, self._sensor, self._t
        if track is None:
            track = update.sketch(seen, self._parts.tracks.new_name("glimpse"))
            track.log_odds, track.hits, track.background = 1.0, 1.0, True
            extent.adopt(track, seen, sensor)
        else:
            existence.hit(track, sensor, replace(self._tracker.source), t)  # a copy: this says nothing of its detector
            extent.refine(track, seen, sensor, t)
        if track.confirmed:
            update.confirm(track, replace(seen, label=track.label), 1 - self._parts.settings.false_alarm_rate)
            return track
        extent.describe(track, seen)
        track.last_seen = t
        self._parts.tracks.save(track)
        return self._confirm(track, seen, lost) if track.log_odds >= self._votes else track

    def _confirm(self, new: Track, seen: Observation, lost: list[Track]) -> Track:
        """A lost thing is back only if it is on its own spot. Anywhere else, it takes the crops' vectors to tell."""
        back = [
            old
            for old in lost
            if old.missing_at is not None and old.embedding and self._stayed(old, seen) > association.ON_SPOT / 2
            if (old.embedding.similarity(new.embedding) or 0.0) > SAME_COLORS
        ]
        if back:
            track = max(back, key=lambda old: old.last_seen)
            self._update.place_at(track, replace(seen, label=track.label), "seen", on_spot=True)
            track.take_box(new)
            track.since = new.first_seen
        else:
            track = self._update.introduce(new, seen, None, "seen")
        self._update.merge(track, new)
        return track

    def _miss(self, track: Track) -> None:
        update, sensor, shown = self._update, self._sensor, [*self._tracker.shown, *self.shown]
        visibility = existence.look_for(self._parts, track, shown, sensor, self._t)
        same_view = track.eye and sensor.eye and math.dist(track.eye, sensor.eye) < SAME_VIEW_M
        if visibility is Visibility.OUT_OF_VIEW:
            return
        if any(_takes_its_space(track, seen) for _, seen in shown):
            visibility = Visibility.FREE
        elif same_view and visibility in (Visibility.OCCUPIED, Visibility.OBSCURED):
            visibility = Visibility.UNRESOLVED
        why = existence.miss(track, visibility, sensor, nameable=True)
        self._parts.tracks.save(track)
        if not track.confirmed:
            if track.log_odds <= 0:
                update.forget(track)
        elif track.log_odds <= -self._votes:
            update.lose(track, why or existence.FREE_SPACE, 1 - 10**track.log_odds)
        elif why:
            update.doubt(track, why)


def _takes_its_space(track: Track, seen: Observation) -> bool:
    """Another thing, or this one with the label that a detector has now given it."""
    own, other = track.box, seen.box
    if own is None or other is None or seen.large or gap_m(own, other) > 0:
        return False
    return other.contains(own.center, 0.01) and association.size_ratio(track.extent, seen.extent) < 2
