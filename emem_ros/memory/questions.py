"""The questions that a memory answers. None of them changes it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose, Vec3
from emem_ros.language.speech import Speaker
from emem_ros.memory import explain, shortlists
from emem_ros.memory.appearance.sight import Sight
from emem_ros.memory.beliefs import believe, by_likelihood, chance_within
from emem_ros.memory.dynamics.forecaster import ValidityRow
from emem_ros.memory.episodic import scenes
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.clearance import clearance
from emem_ros.memory.recall import Recall
from emem_ros.memory.speaking import speaker
from emem_ros.memory.storage.connection import Connection
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import (
    Belief,
    CaptionJob,
    Change,
    Clearance,
    Explanation,
    Nearby,
    Notice,
    PlaceStatus,
    PutOption,
    Scene,
    Sighting,
    SourceStatus,
    SpokenAnswer,
)
from emem_ros.model.checks import FURTHEST_M, check_name, check_time
from emem_ros.model.records import Correction, Event, Watch, is_gripper
from emem_ros.model.view import Embedder, ImageTextModel


class Questions:
    """`MemoryClient` describes most of these. With no `t`, a question is asked at the time of the newest news."""

    def __init__(self, opened: Connection, embedder: Embedder | None, image_text: ImageTextModel | None = None) -> None:
        self._opened = opened
        self.embedder, self.image_text = embedder, image_text

    def where(
        self, label: str | None = None, t: float | None = None, *, instance: str | None = None, limit: int | None = None
    ) -> list[Belief]:
        """With a `limit`, of many objects only those that were seen last are weighed."""
        with self._opened.reading() as parts:
            if label and limit and not instance:
                tracks = parts.tracks.last_seen(name_key(label), max(limit, shortlists.ALL_WEIGHED))
            else:
                tracks = []
            tracks = tracks or _asked_for(parts, label, instance)
            return _beliefs(parts, tracks, _when(parts, t))[:limit]

    def where_was(self, label: str | None = None, *, at: float, instance: str | None = None) -> list[Belief]:
        with self._opened.reading() as parts:
            past = check_time(at, "at") < _when(parts, None)
            return _beliefs(parts, _asked_for(parts, label, instance), at, past)

    def what_is_at(self, place: str, t: float | None = None) -> list[Belief]:
        check_name(place, "place")
        with self._opened.reading() as parts:
            outer = parts.places.get(name_key(place))
            if outer is None:
                return []
            beliefs = _beliefs(parts, shortlists.maybe_at(parts, outer), _when(parts, t))
            chances = [(chance_within(parts, belief, outer), belief) for belief in beliefs]
            return [belief for share, belief in sorted(chances, key=lambda pair: -pair[0]) if share > 0.5]

    def what_is_stale(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        with self._opened.reading() as parts:
            return shortlists.stalest(parts, _when(parts, t), limit and max(0, limit))

    def count(self) -> int:
        with self._opened.reading() as parts:
            return parts.tracks.count()

    def objects(self, t: float | None = None, limit: int | None = None) -> list[Belief]:
        """Every object, or the `limit` that were seen most recently."""
        with self._opened.reading() as parts:
            now = _when(parts, t)
            tracks = parts.tracks.each() if limit is None else parts.tracks.recent(limit)
            return [belief for track in tracks if (belief := believe(parts, track, now))]

    def near(self, position: Vec3, radius_m: float) -> list[Nearby]:
        """Objects that were last seen within a distance of a point, the nearest first. It makes no forecasts."""
        if not (0 <= radius_m < FURTHEST_M and all(abs(value) <= FURTHEST_M for value in position)):
            raise InputError(f"need a finite position and radius, not {position} and {radius_m}")
        with self._opened.reading() as parts:
            found = [
                Nearby(distance_m, track.name, track.label, track.position, track.last_seen)
                for track in parts.tracks.near(position, radius_m)
                if track.listed and track.missing_at is None and track.position
                if (distance_m := math.dist(track.position, position)) <= radius_m
            ]
        return sorted(found)

    def explain(self, name: str, t: float | None = None) -> Explanation:
        with self._opened.reading() as parts:
            now = _when(parts, t)
            for belief in _beliefs(parts, named(parts, name), now):
                track = parts.tracks.get(belief.object)
                assert track
                return Explanation(belief, tuple(explain.reasons(parts, track, belief, now)))
            raise InputError(f"{name!r} had not been seen by then")

    def history(self, name: str) -> list[Sighting]:
        """What is kept of an object's sightings, and of what contradicted them, oldest first."""
        with self._opened.reading() as parts:
            return Recall(parts).history(track.name if (track := parts.tracks.get(name)) else name)

    def search(self, text: str, t: float | None = None, limit: int | None = None) -> list[Belief]:
        return list(self.reply(text, t, limit).objects)

    def reply(self, text: str, t: float | None = None, limit: int | None = None) -> SpokenAnswer:
        from emem_ros.memory.search.inquiry import inquire  # its tables are slow to build

        with self._opened.reading() as parts:
            return inquire(parts, text, _when(parts, t), Sight(parts, self.image_text), self.embedder, limit)

    def say(self, t: float, words: Callable[[Speaker], str]) -> str:
        """Puts an answer into words. For the package's own commands."""
        with self._opened.reading() as parts:
            return words(speaker(parts, t))

    def what_changed(self, since: float, t: float | None = None) -> list[Change]:
        with self._opened.reading() as parts:
            return Recall(parts).changes(check_time(since, "since"), _when(parts, t))

    def is_clear(self, place: str, t: float | None = None) -> Clearance:
        check_name(place, "place")
        with self._opened.reading() as parts:
            return clearance(parts, place, _when(parts, t))

    def watches(self) -> list[Watch]:
        with self._opened.reading() as parts:
            return parts.journal.watches()

    def notices(self, after: int = 0) -> list[Notice]:
        with self._opened.reading() as parts:
            return parts.journal.notices(after)

    def where_to_put(self, label: str, t: float | None = None) -> list[PutOption]:
        from emem_ros.memory.episodic.rules import where_to_put
        from emem_ros.memory.episodic.traits import describe

        check_name(label, "label")
        with self._opened.reading() as parts:
            now, events = _when(parts, t), parts.events
            asked, known = describe(parts, label, now), partial(describe, parts)
            options = where_to_put(asked, events.corrections(now), events.placements(now), self.embedder, known)
            return [
                replace(option, place=parts.places.spell(option.place) or option.place)
                for option in options
                if Recall(parts).usable(option.place, now)
            ]

    def events(self, about: str | None = None, t: float | None = None, limit: int = 1000) -> list[Event]:
        with self._opened.reading() as parts:
            return Recall(parts).events(about or None, _when(parts, t), max(0, limit))

    def corrections(self, t: float | None = None) -> list[Correction]:
        with self._opened.reading() as parts:
            return Recall(parts).corrections(_when(parts, t))

    def inspections(self) -> list[tuple[float, str, list[str]]]:
        """The time, source and places of each full search that is kept."""
        with self._opened.reading() as parts:
            looks = groupby(parts.history.inspections(), key=lambda row: row[:2])
            return [(t, source, [parts.places.spell(key) or key for *_, key in rows]) for (t, source), rows in looks]

    def places(self, t: float | None = None) -> list[PlaceStatus]:
        with self._opened.reading() as parts:
            return Recall(parts).places(_when(parts, t))

    def place_names(self) -> list[str]:
        with self._opened.reading() as parts:
            return [place.name for place in parts.places if not is_gripper(place.key)]

    def knows_place(self, name: str) -> bool:
        with self._opened.reading() as parts:
            return parts.places.get(name_key(name)) is not None

    def sources(self) -> list[SourceStatus]:
        with self._opened.reading() as parts:
            return parts.sources.statuses()

    def pose_correction(self, source: str | None = None, t: float | None = None) -> Pose:
        """What takes a point from the localiser's map frame to the memory's, for a source or the one heard last."""
        with self._opened.reading() as parts:
            return parts.sources.correction(source)

    def scenes(self, ids: Sequence[int] | None = None, t: float | None = None) -> list[Scene]:
        with self._opened.reading() as parts:
            return scenes.read(parts, ids, _when(parts, t))

    def caption_jobs(self, limit: int) -> list[CaptionJob]:
        with self._opened.reading() as parts:
            return parts.scenes.caption_jobs(max(0, limit))

    def validities(self) -> list[ValidityRow]:
        """Each class's configured and learned validity period."""
        with self._opened.reading() as parts:
            return parts.learner.validities()

    @property
    def crop_model(self) -> str:
        """The image-text model that the crops' vectors are from; empty if there are none."""
        with self._opened.reading() as parts:
            return parts.crops.model()

    @property
    def latest(self) -> float | None:
        """The time of the newest news."""
        with self._opened.reading() as parts:
            return parts.latest


def named(parts: Parts, name: str) -> list[Track]:
    """The object of that name, or else every object of that label."""
    track = parts.tracks.get(name)
    tracks = [track] if track and not track.dismissed else parts.tracks.labelled(name_key(name))
    if not tracks:
        raise unknown("object or label", name, sorted(parts.tracks.labels()))
    return tracks


def _when(parts: Parts, t: float | None) -> float:
    return (parts.latest or 0.0) if t is None else check_time(t)


def _asked_for(parts: Parts, label: str | None, instance: str | None) -> list[Track]:
    if instance:
        return [track] if (track := parts.tracks.get(instance)) else []
    if label is None or not name_key(label):
        raise InputError("label: the question needs a label or an instance")
    if tracks := parts.tracks.labelled(name_key(label)) or list(filter(None, [parts.tracks.called(label)])):
        return tracks
    shown = name_key(label) in parts.crops.names() and Sight(parts, None).shown_as(name_key(label))
    return [shown[0]] if shown else []


def _beliefs(parts: Parts, tracks: Iterable[Track], t: float, past: bool = False) -> list[Belief]:
    return sorted(filter(None, (believe(parts, track, t, past) for track in tracks)), key=by_likelihood)
