"""Places, histories, events and captions as callers read them. The search in plain words reads nothing else."""

from __future__ import annotations

from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.memory import shortlists
from emem_ros.memory.beliefs import believe, by_likelihood
from emem_ros.memory.episodic import scenes
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief, Change, PlaceStatus, Sighting
from emem_ros.model.records import Correction, Event, is_gripper


class Recall:
    def __init__(self, parts: Parts) -> None:
        self._parts, self.tracks = parts, parts.tracks

    def named(self, name: str, t: float) -> Belief | None:
        track = self._parts.tracks.get(name)
        return believe(self._parts, track, t) if track else None

    def labelled(self, label: str, t: float) -> list[Belief]:
        return sorted(filter(None, (self.named(each.name, t) for each in self.tracks_of(label))), key=by_likelihood)

    def tracks_of(self, label: str) -> list[Track]:
        """Also glimpses; but those that later frames have mostly failed to find again, only for want of any other."""
        tracks = [t for t in self.tracks.labelled(label, glimpses=True) if not (t.background or t.left_by)]
        return [t for t in tracks if t.confirmed or t.misses + t.miss_run < 3 * t.hits] or tracks

    def maybe_at(self, place: str) -> list[Track]:
        known = self._parts.places.get(place)
        return shortlists.maybe_at(self._parts, known) if known else []

    def rooms(self) -> dict[str, str | None]:
        """The name of each place's room, by the place's key."""
        places = self._parts.places
        return {name_key(place.name): places.public(place).room for place in places if not is_gripper(place.key)}

    def given_names(self) -> list[str]:
        return [*self.tracks.aliases(), *self._parts.crops.names()]

    @property
    def latest(self) -> float:
        return self._parts.latest or 0.0

    def eye(self) -> Vec3 | None:
        """Where the camera that was heard last stood."""
        return self._parts.sources.eye()

    def changes(self, after: float, by: float) -> list[Change]:
        """From the journal, with each place under today's name."""

        def spell(name: str | None) -> str | None:
            return place.name if name and (place := self._parts.places.get(name_key(name))) else name

        changes = self._parts.journal.between(after, by)
        return [replace(each, place=spell(each.place), from_place=spell(each.from_place)) for each in changes]

    def is_glimpse(self, name: str) -> bool:
        track = self._parts.tracks.get(name)
        return track is not None and not track.confirmed

    def scene_captions(self) -> list[tuple[str, tuple[str, ...]]]:
        return scenes.captions(self._parts)

    def places(self, t: float) -> list[PlaceStatus]:
        return [self._status(place, t) for place in self._parts.places if not is_gripper(place.key)]

    def _status(self, place: KnownPlace, t: float) -> PlaceStatus:
        parts = self._parts
        states = parts.events.place_states(place.key, t)
        searches = [(place.visit.last, place.visit.coverage)] if place.visit else []
        if (inspected := parts.history.last_inspection(place.key, t)) is not None:
            searches.append((inspected, 1.0))
        searched, coverage = max(searches, default=(None, 0.0))
        return PlaceStatus(parts.places.public(place), self.usable(place.key, t), states, searched, coverage)

    def carriers(self, place: str) -> list[str]:
        """The places that a place stands on or in, such as the desk under a box."""
        return [outer.name for outer in self._parts.places.enclosing(name_key(place))[1:] if outer.kind != "room"]

    def usable(self, place: str, t: float) -> bool:
        """False while the place is known to be locked or full, or stands in one that is locked."""
        holds, outer = self._parts.events.holds, self._parts.places.enclosing(place)[1:]
        return not (holds(place, t, "locked", "full") or any(holds(each.key, t, "locked") for each in outer))

    def events(self, about: str | None, t: float, limit: int) -> list[Event]:
        spell = self._parts.places.spell
        return [replace(event, target=spell(event.target)) for event in self._parts.events.about(about, t, limit)]

    def corrections(self, t: float) -> list[Correction]:
        spell, told = self._parts.places.spell, self._parts.events.corrections(t)
        return [replace(each, belongs_in=spell(each.belongs_in) or each.belongs_in) for each in told]

    def history(self, name: str) -> list[Sighting]:
        spell = self._parts.places.spell
        return [
            Sighting(
                name, row.kind, row.t, row.until, spell(row.place), row.position, row.source, row.frames, row.detail
            )
            for row in self._parts.history.rows(name)
        ]
