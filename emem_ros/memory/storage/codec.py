"""Between the fields of the memory's records and the JSON keys under which they are stored."""

from __future__ import annotations

import json
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.places.known_place import KnownPlace, Visit
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import Embedding

encode = json.JSONEncoder(separators=(",", ":"), default=float).encode
_TRACK_DEFAULTS = [
    (part.name, part.default_factory() if callable(part.default_factory) else part.default)
    for part in fields(Track)
    if part.name != "embedding"
]


def encode_track(track: Track) -> tuple[str, bytes | None]:
    """The state, less what is at its default; and the appearance vector."""
    state = {name: value for name, default in _TRACK_DEFAULTS if (value := getattr(track, name)) != default}
    model, vector = encode_embedding(track.embedding)
    if model is not None:
        state["embedding"] = model
    return encode(state), vector


def decode_track(text: str, appearance: bytes | None) -> Track:
    state = json.loads(text)
    for name in ("position", "extent", "size", "eye", "link", "left_by", "previous"):
        if name in state:
            state[name] = _tuples(state[name])
    state["spots"] = {site: tuple(position) for site, position in state.get("spots", {}).items()}
    state["embedding"] = decode_embedding(state.get("embedding"), appearance)
    return Track(**state)


def dump_track(track: Track) -> list[str]:
    """As JSON."""
    state, vector = encode_track(track)
    return [state, (vector or b"").hex()]


def load_track(dumped: list[str]) -> Track:
    return decode_track(dumped[0], bytes.fromhex(dumped[1]) or None)


def encode_place(place: KnownPlace) -> str:
    return encode(asdict(place))


def decode_place(text: str) -> KnownPlace:
    state = json.loads(text)
    if box := state["box"]:
        state["box"] = Box(vec3(box["center"]), vec3(box["size"]), box["yaw"])
    state["visit"] = state["visit"] and Visit(**state["visit"])
    return KnownPlace(**state)


def encode_embedding(embedding: Embedding | None) -> tuple[str | None, bytes | None]:
    return (None, None) if embedding is None else (embedding.model, embedding.vector.astype("<f4").tobytes())


def decode_embedding(model: str | None, vector: bytes | None) -> Embedding | None:
    return None if model is None or vector is None else Embedding(model, np.frombuffer(vector, "<f4"))


def encode_pose(pose: Pose) -> str:
    return encode([pose.position, pose.orientation])


def decode_pose(text: str) -> Pose:
    return Pose(*_tuples(json.loads(text)))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
