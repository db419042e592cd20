"""A whole memory at one moment, present or past, in pieces that are cheap enough to ask for again and again."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import vec3
from emem_ros.memory.beliefs import believe
from emem_ros.memory.parts import Parts
from emem_ros.memory.questions import Questions
from emem_ros.memory.recall import Recall
from emem_ros.memory.storage import overview
from emem_ros.memory.storage.scenes import SceneRow
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief, PlaceStatus

_ROWS_SEARCHED = 20


class Known(NamedTuple):
    belief: Belief  # with no `near` relations
    how: str  # the kind of the sighting that `last_seen` is the time of: seen, told or handled


class Overview(Questions):
    @classmethod
    def of(cls, memory: Questions) -> Overview:
        """It is good for as long as the memory is open."""
        return cls(memory._opened, memory.embedder)

    def revisions(self, limit: int) -> dict[str, int]:
        with self._opened.reading() as parts:
            return overview.revisions(parts.store, limit)

    def edition(self) -> object:
        """Of a memory that is open for reading only: the same object until a writer has changed the store."""
        with self._opened.reading() as parts:
            return parts.tracks

    def first_sighting(self) -> float | None:
        with self._opened.reading() as parts:
            return overview.first_sighting(parts.store)

    def known(self, names: Iterable[str], t: float) -> dict[str, Known | None]:
        """None for an object that had not been seen by then, or that there is none of."""
        with self._opened.reading() as parts:
            return {name: _known(parts, parts.tracks.get(name), t) for name in names}

    def source_of(self, belief: Belief) -> Known:
        with self._opened.reading() as parts:
            track = parts.tracks.get(belief.object)
            return Known(belief, _how(parts, track, belief.last_seen) if track else "seen")

    def places_then(self, t: float) -> list[PlaceStatus]:
        """As `places`, but each stands where it stood, and furniture that had not been found yet is left out."""
        with self._opened.reading() as parts:
            statuses = Recall(parts).places(t)
            if t >= (parts.latest or 0.0):
                return statuses
            return [then for status in statuses if (then := _as_it_stood(parts, status, t))]

    def keyframes(self, t: float, showing: str | None = None) -> dict[int, list[str]]:
        """The objects in each keyframe by its id, oldest first."""
        with self._opened.reading() as parts:
            wanted = None if showing is None else set(parts.scenes.showing(showing))
            return {id: parts.scenes.objects(id) for id in parts.scenes.ids(t) if wanted is None or id in wanted}

    def keyframe(self, id: int) -> SceneRow | None:
        with self._opened.reading() as parts:
            row = parts.scenes.get(id)
            return row and row._replace(room=parts.places.spell(row.room))


def _known(parts: Parts, track: Track | None, t: float) -> Known | None:
    belief = believe(parts, track, t, near=False) if track else None
    return Known(belief, _how(parts, track, t)) if track and belief else None


def _how(parts: Parts, track: Track, t: float) -> str:
    if t >= track.last_seen:
        return track.how
    kinds = [row.kind for row in parts.history.rows(track.name, t, _ROWS_SEARCHED)]
    return next((kind for kind in reversed(kinds) if kind in ("seen", "told", "handled")), "seen")


def _as_it_stood(parts: Parts, status: PlaceStatus, t: float) -> PlaceStatus | None:
    """A place has no history of its own, but the object that it is has one, and so have its contents."""
    place, box = parts.places.get(name_key(status.place.name)), status.place.box
    if place is None or box is None or place.kind == "room":
        return status
    if anchor := parts.tracks.get(place.anchor or ""):
        if place.found and t < anchor.first_seen:
            return None
        then = parts.history.located(anchor.name, max(t, anchor.first_seen))
        last = parts.history.located(anchor.name, math.inf)
        moved_since = t < anchor.since or (last and last.kind == "carried" and t < last.t)
        if not (moved_since and then and then.position and anchor.position):
            return status
        shift = vec3(now - before for now, before in zip(anchor.position, then.position, strict=True))
    else:
        shift = overview.carried_since(parts.store, place.key, t)
    center = vec3(now - moved for now, moved in zip(box.center, shift, strict=True))
    return replace(status, place=replace(status.place, box=replace(box, center=center)))
