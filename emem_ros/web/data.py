"""A memory as the pages' script takes it: plain JSON, which it shows as text only."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any

from PIL import Image

from emem_ros.memory.overview import Known, Overview
from emem_ros.model.answers import Belief, PlaceStatus, Sighting

Json = dict[str, Any]

MOST_ROWS = 200  # of one object's history, the newest
PICTURES_PER_OBJECT = 4
PICTURE_PX = 400


def place_data(status: PlaceStatus) -> Json:
    place, box = status.place, status.place.box
    return {
        "name": place.name,
        "kind": place.kind,
        "room": place.room,
        "box": box and {"center": _rounded(box.center), "size": _rounded(box.size), "yaw": round(box.yaw, 3)},
        "states": [state.name for state in status.states if not state.stale],
    }


def object_data(belief: Belief) -> Json:
    """What an object is."""
    return {
        "name": belief.object,
        "label": belief.label,
        "color": belief.color,
        "caption": belief.caption,
        "captionedAt": belief.captioned_at,
        "size": _rounded(belief.size),
        "yaw": round(belief.yaw or 0.0, 2),
    }


def belief_data(known: Known) -> Json:
    """Where it is."""
    belief = known.belief
    likely = [candidate for candidate in belief.candidates[:4] if candidate.probability >= 0.005]
    return {
        "status": belief.status,
        "seen": belief.last_seen,
        "how": known.how,
        "place": belief.place,
        "room": belief.room,
        "position": _rounded(belief.position),
        "there": round(belief.still_there, 3),
        "candidates": [[c.place, _rounded(c.position), round(c.probability, 3)] for c in likely],
        "elsewhere": round(belief.elsewhere, 3),
        "note": belief.note,
    }


def history_data(history: Sequence[Sighting]) -> Json:
    return {
        "rows": len(history),
        "history": [
            [row.t, row.until, row.kind, row.place, _rounded(row.position), row.source, row.count, row.detail]
            for row in history[-MOST_ROWS:]
        ],
    }


def keyframe_data(overview: Overview, id: int, objects: Iterable[str]) -> Json | None:
    row = overview.keyframe(id)
    return row and {
        "t": row.t,
        "room": row.room,
        "caption": row.caption,
        "objects": list(objects),
        "picture": _thumbnail(row.jpeg),
    }


def _thumbnail(jpeg: bytes) -> str | None:
    """None for a picture that cannot be read."""
    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(jpeg)) as image:
            image.thumbnail((PICTURE_PX, PICTURE_PX))
            image.convert("RGB").save(small, "JPEG", quality=70)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
    return "data:image/jpeg;base64," + base64.b64encode(small.getvalue()).decode()


def _rounded(position: Sequence[float] | None) -> list[float] | None:
    return None if position is None else [round(length_m, 2) for length_m in position]
