"""Says in words why the memory believes what it does."""

from __future__ import annotations

from datetime import datetime, timezone
from zoneinfo import ZoneInfo

from emem_ros.common.durations import spoken
from emem_ros.geometry.pose import Vec3
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.registry import place_of
from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking.track import Track
from emem_ros.model.answers import Belief

_ROWS = 6
_STATUS = {
    "missing": "its spot was seen empty, and it has not been seen since",
    "stale": "it is likelier gone from where it was last seen than still there",
    "suspect": "it is likely, but no longer safe, to be where it was last seen",
    "fresh": "it is very likely still where it was last seen",
}
_VERBS = {
    "seen": "seen",
    "told": "said to be",
    "handled": "put",
    "carried": "carried along",
    "turned": "turned",
    "doubted": "put in doubt",
    "absent": "found gone",
}


def reasons(parts: Parts, track: Track, belief: Belief, t: float) -> list[str]:
    why = belief.note if belief.status == "suspect" and belief.note else _STATUS[belief.status]
    lines = [
        f"{belief.object} is {belief.status}: {why}.",
        f"It was last {_VERBS[track.how]} at {whereabouts(belief.place, belief.position)}"
        f" {spoken(t - belief.last_seen)} ago. Its validity period there is {spoken(belief.validity_s)},"
        f" and the chance that it is still there is {belief.still_there:.0%}.",
    ]
    if belief.unverifiable:
        lines.append(
            "Looking has not settled it: its spot was hidden, or held something that the detector did not name."
        )
    others = [c for c in belief.candidates if (c.place, c.position) != (belief.place, belief.position)][:3]
    options = [f"{whereabouts(c.place, c.position)} ({c.probability:.0%})" for c in others if c.probability >= 0.01]
    lines.append("Otherwise it is at " + ", ".join([*options, f"somewhere unknown ({belief.elsewhere:.0%})"]) + ".")
    if len(track.label_votes) > 1:
        total = sum(track.label_votes.values())
        votes = sorted(track.label_votes.items(), key=lambda item: -item[1])
        lines.append("It has been called " + ", ".join(f"{label} ({n / total:.0%})" for label, n in votes) + ".")
    if track.confirmed and t >= track.last_seen:
        lines += parts.learner.explain(track.name, t, lambda site: _spell_site(parts, site))
    lines += [_row(parts, row) for row in parts.history.rows(track.name, t, _ROWS)]
    for event in parts.events.of_object(track.name, t)[-3:]:
        because = f": {event.reason}" if event.reason else ""
        lines.append(f"{_clock(parts, event.t)}: {event.action} {event.result}{because} ({event.id}).")
    return lines


def whereabouts(place: str | None, position: Vec3 | None) -> str:
    numbers = position and "({:.2f}, {:.2f}, {:.2f})".format(*position)
    return " ".join(filter(None, (place, numbers))) or "an unknown place"


def _spell_site(parts: Parts, site: str) -> str:
    key = place_of(site)
    return whereabouts(parts.places.spell(key), None if key else parts.places.middle_of(site))


def _row(parts: Parts, row: Row) -> str:
    span = f", in {row.frames} frames over {spoken(row.until - row.t)}" if row.frames > 1 else ""
    source = f" by {row.source}" if row.source else ""
    detail = f": {row.detail}" if row.detail else ""
    spot = whereabouts(parts.places.spell(row.place), row.position)
    return f"{_clock(parts, row.t)}: {_VERBS[row.kind]} at {spot}{source}{span}{detail}."


def _clock(parts: Parts, t: float) -> str:
    zone = timezone.utc if parts.settings.time_zone == "UTC" else ZoneInfo(parts.settings.time_zone)
    return datetime.fromtimestamp(t, zone).strftime("%Y-%m-%d %H:%M:%S")
