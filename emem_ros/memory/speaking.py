"""Gives a `Speaker` what it needs to know of one memory."""

from __future__ import annotations

from emem_ros.common.names import name_key
from emem_ros.language.speech import Speaker
from emem_ros.memory.parts import Parts
from emem_ros.model.records import PlaceKind


def speaker(parts: Parts, t: float) -> Speaker:
    def kind_of(name: str) -> PlaceKind | None:
        return place.kind if (place := parts.places.get(name_key(name))) else None

    def source_of(name: str, seen: float) -> str:
        return track.how if (track := parts.tracks.get(name)) and track.last_seen == seen else "seen"

    return Speaker(t, kind_of, source_of)
