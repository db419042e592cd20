"""One self-contained HTML page of a memory. The data goes in as JSON, and the page's script shows it as text only."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief, PlaceStatus, Scene, Sighting

MOST_MOMENTS = 80  # stops of the time slider
MOST_BELIEFS = 20_000  # objects times moments: a large memory gets fewer stops
MOST_ROWS = 200  # of one object's history, the newest
MOST_PICTURES = 400
PICTURES_PER_OBJECT = 4
PICTURE_PX = 400

_PAGE = Path(__file__).with_name("report_page")


def report_html(memory: Memory, t: float, title: str) -> str:
    """The page for a memory as it stands at `t`."""
    script = (_PAGE / "page.js").read_text(encoding="utf-8")
    parts = {
        "STYLE": (_PAGE / "page.css").read_text(encoding="utf-8"),
        "SCRIPT": script,
        "SCRIPT_HASH": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "DATA": json.dumps(report_data(memory, t, title), separators=(",", ":")).replace("<", "\\u003c"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], (_PAGE / "page.html").read_text(encoding="utf-8"))


def report_data(memory: Memory, t: float, title: str) -> dict[str, Any]:
    present = memory.objects(t)
    histories = {belief.object: [row for row in memory.history(belief.object) if row.t <= t] for belief in present}
    moments = _moments([row for rows in histories.values() for row in rows], t, len(present))
    past = [{belief.object: belief for belief in memory.objects(moment)} for moment in moments[:-1]]
    scenes = memory.scenes(t=t)
    return {
        "title": title,
        "zone": memory.settings.time_zone,
        "moments": moments,
        "places": [_place(status) for status in memory.places(t)],
        "objects": [
            _object(belief, [then.get(belief.object) for then in past], histories[belief.object]) for belief in present
        ],
        "scenes": [_scene(scene) for scene in _worth_showing(scenes)],
        "sceneCount": len(scenes),
    }


def _moments(rows: Sequence[Sighting], t: float, objects: int) -> list[float]:
    """Half of the stops fall on news, and half are evenly spaced, so that the slider also shows beliefs ageing."""
    news = sorted({min(time, t) for row in rows for time in (row.t, row.until)})
    if not news:
        return [t]
    count = max(2, min(MOST_MOMENTS, MOST_BELIEFS // objects) // 2)
    on_news = [news[round(index)] for index in np.linspace(0, len(news) - 1, count)]
    return sorted({*on_news, *map(float, np.linspace(news[0], t, count)[1:-1]), t})


def _place(status: PlaceStatus) -> dict[str, Any]:
    place = status.place
    return {
        "name": place.name,
        "kind": place.kind,
        "box": place.box and {"center": place.box.center, "size": place.box.size, "yaw": place.box.yaw},
        "states": [state.name for state in status.states if not state.stale],
    }


def _object(belief: Belief, past: Sequence[Belief | None], history: Sequence[Sighting]) -> dict[str, Any]:
    return {
        "name": belief.object,
        "label": belief.label,
        "color": belief.color,
        "caption": belief.caption,
        "captionedAt": belief.captioned_at,
        "beliefs": [then and _belief(then) for then in (*past, belief)],
        "rows": len(history),
        "history": [
            [row.t, row.until, row.kind, row.place, _rounded(row.position), row.source, row.count, row.detail]
            for row in history[-MOST_ROWS:]
        ],
    }


def _belief(belief: Belief) -> dict[str, Any]:
    likely = [candidate for candidate in belief.candidates[:4] if candidate.probability >= 0.005]
    return {
        "status": belief.status,
        "seen": belief.last_seen,
        "place": belief.place,
        "position": _rounded(belief.position),
        "there": round(belief.still_there, 3),
        "candidates": [[c.place, _rounded(c.position), round(c.probability, 3)] for c in likely],
        "note": belief.note,
    }


def _worth_showing(scenes: Sequence[Scene]) -> list[Scene]:
    """First a picture of every object, then more of each, then the newest of the rest."""
    shown: Counter[str] = Counter()
    chosen: dict[int, Scene] = {}
    for wanted in (1, PICTURES_PER_OBJECT, None):
        for scene in reversed(scenes):
            adds = wanted is None or any(shown[belief.object] < wanted for belief in scene.objects)
            if adds and scene.id not in chosen and len(chosen) < MOST_PICTURES:
                chosen[scene.id] = scene
                shown.update(belief.object for belief in scene.objects)
    return sorted(chosen.values(), key=lambda scene: scene.t)


def _scene(scene: Scene) -> dict[str, Any]:
    return {
        "t": scene.t,
        "room": scene.room,
        "caption": scene.caption,
        "objects": [belief.object for belief in scene.objects],
        "labels": [belief.label for belief in scene.objects],
        "picture": _thumbnail(scene.jpeg),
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
