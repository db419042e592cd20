"""Re-identification with the image-text model's vectors, which come seconds after the tracker has had to decide.

Their similarity is one more term in the association score: it joins a newcomer to a lost object, and it undoes a move
that the pictures deny.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

from emem_ros.memory.appearance.gallery import Gallery
from emem_ros.memory.edits import objects
from emem_ros.memory.tracking import association
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change

UNLIKE = 0.0
EVEN, EVEN_IN_A_CLASS = 0.4, 0.6  # the similarity that says nothing; any two scissors look much alike
NATS = 20.0  # for each unit beyond that
UNSURE_M = 0.1  # about a position, for telling a move from a stay
ANOTHER = "what was taken for it turned out to be another thing"


def reconsider(gallery: Gallery, names: Iterable[str]) -> list[Change]:
    """For the objects whose crops have just got their vectors."""
    parts = gallery.parts
    fresh = [
        track for name in names if (track := parts.tracks.get(name)) and track.present and name in gallery.by_object
    ]
    fresh = [track for track in fresh if not track.tagged and not track.large]
    update = Update(parts, max((track.last_seen for track in fresh), default=parts.latest or 0.0))
    for track in list(fresh):
        if _was_mistaken(gallery, track):
            other = objects.split(update, track, track.since, ANOTHER)
            crops = gallery.by_object[track.name]
            gallery.by_object[other.name] = [crop for crop in crops if crop.t >= other.first_seen]
            gallery.by_object[track.name] = [crop for crop in crops if crop.t < other.first_seen]
            fresh[fresh.index(track)] = other
    lost = [track for track in gallery.tracks() if track.missing_at is not None and not track.tagged]
    newcomers = [track for track in fresh if not parts.tracks.is_pinned(track)]
    if lost and newcomers:
        alike = gallery.similarities(*([gallery.by_object[track.name] for track in each] for each in (lost, newcomers)))
        options = [
            (score, track, other)
            for track, row in zip(lost, alike.tolist(), strict=True)
            for other, similarity in zip(newcomers, row, strict=True)
            if similarity > UNLIKE and track.last_seen < other.first_seen
            if other.unnamed or track.goes_by(other.label) or (track.unnamed and track.listed)
            if (score := _score(gallery, track, other, similarity)) > 0
        ]
        for _, track, other in association.assign(options):
            track.background &= other.background
            update.succeed(track, other)
    return update.finish()


def _score(gallery: Gallery, track: Track, newcomer: Track, similarity: float) -> float:
    """Against the newcomer's being an object never seen before."""
    catalog = gallery.parts.validity.catalog
    named = not (track.unnamed or newcomer.unnamed)  # a detector that missed it has said nothing of its class
    arrived = association.arrived(track, Observation.summing_up(newcomer), 1.0, 0.0, catalog, by_label=named)
    appearance = NATS * (similarity - (EVEN_IN_A_CLASS if named else EVEN))
    return arrived + appearance - association.birth(newcomer.label, catalog, explored=False)


def _was_mistaken(gallery: Gallery, track: Track) -> bool:
    """Whether it has moved, and looks like none of its crops from before."""
    crops, row = gallery.by_object[track.name], gallery.parts.history.located(track.name, track.since - 1e-3)
    before, after = [c for c in crops if c.t < track.since], [c for c in crops if c.t >= track.since]
    if not (before and after and row and row.position and track.position and track.how == "seen"):
        return False
    return math.dist(row.position, track.position) > UNSURE_M and gallery.similarities([before], [after])[0, 0] < UNLIKE
