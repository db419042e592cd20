"""Writes a memory as a log that replays to the same answers, or as CSV."""

from __future__ import annotations

import csv
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TextIO

from emem_ros.common.errors import InputError
from emem_ros.io.fingerprint import fingerprint
from emem_ros.io.log_lines import parse_line
from emem_ros.io.snapshot import snapshot_lines
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief, Sighting
from emem_ros.model.records import Place

Json = dict[str, Any]

OBJECT_COLUMNS = (
    *("object", "label", "status", "last_seen", "place", "room", "x", "y", "z", "still_there"),
    *("likeliest_place", "probability", "elsewhere", "validity_s", "color", "caption"),
)
HISTORY_COLUMNS = ("object", "label", "kind", "from", "until", "place", "x", "y", "z", "source", "frames", "detail")


def write_log(memory: Memory, out: TextIO, scratch: Path | None = None) -> None:
    """The snapshot holds the lines after it, and knows them as played. They are for people and other systems.

    It is prepared in a folder whose name starts with `scratch`, or else in a temporary one.
    """
    with tempfile.TemporaryDirectory(
        prefix=scratch.name if scratch else None, dir=scratch and scratch.parent
    ) as folder:
        store = Path(folder, "snapshot.db")
        memory.backup(store)
        with Memory.open(store) as copy, copy.batch():
            lines = [place_line(status.place) for status in copy.places()]
            lines += sorted(_retained_lines(copy), key=lambda line: line["t"])
            lines = [line for line in lines if _note_as_played(copy, line)]
        for line in (*snapshot_lines(store), *lines):
            out.write(json.dumps(line) + "\n")


def _note_as_played(memory: Memory, line: Json) -> bool:
    """False for a line past a limit of the log's, as an earlier release may have stored. The snapshot has it anyway."""
    try:
        record = parse_line(line, Path())
    except InputError:
        return False
    memory.note_played(*fingerprint(record))
    return True


def place_line(place: Place) -> Json:
    box = place.box
    shape = {"center": list(box.center), "size": list(box.size), "yaw": box.yaw or None} if box else {}
    return _line("place", name=place.name, kind=place.kind, **shape, room=place.room)


def _line(type: str, **fields: Any) -> Json:
    return {"type": type, **_given(**fields)}


def _given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None and value != ""}


def _retained_lines(memory: Memory) -> Iterator[Json]:
    for belief in memory.objects():
        for row in memory.history(belief.object):
            yield from _sighting_lines(belief, row)
    for t, source, places in memory.inspections():
        yield _line("view", t=t, source=source, inspected=places, detections=[])
    yield from (_line("event", **asdict(event)) for event in memory.events(limit=2**62))
    yield from (_line("correction", **asdict(correction)) for correction in memory.corrections())


def _sighting_lines(belief: Belief, row: Sighting) -> Iterator[Json]:
    named = {"label": belief.label, "instance": belief.object, "place": row.place}
    if row.kind == "told" and row.place:
        yield _line("told", t=row.t, **named)
    elif row.kind == "seen":
        detection = _given(**named, position=row.position and list(row.position))
        for t in dict.fromkeys((row.t, row.until)):
            yield _line("view", t=t, source=row.source, detections=[detection])


def write_objects(memory: Memory, t: float, out: TextIO) -> None:
    _write_csv(out, OBJECT_COLUMNS, map(_object_row, memory.objects(t)))


def write_history(memory: Memory, out: TextIO) -> None:
    rows = (_history_row(belief, row) for belief in memory.objects() for row in memory.history(belief.object))
    _write_csv(out, HISTORY_COLUMNS, rows)


def _object_row(belief: Belief) -> list[Any]:
    best = next(iter(belief.candidates), None)
    return [
        *(belief.object, belief.label, belief.status, _date(belief.last_seen), belief.place, belief.room),
        *(belief.position or [None] * 3),
        *(belief.still_there, best and best.place, best and best.probability, belief.elsewhere, belief.validity_s),
        *(belief.color, belief.caption),
    ]


def _history_row(belief: Belief, row: Sighting) -> list[Any]:
    when = _date(row.t), _date(row.until)
    return [
        row.object,
        belief.label,
        row.kind,
        *when,
        row.place,
        *(row.position or [None] * 3),
        row.source,
        row.count,
        row.detail,
    ]


def _date(t: float) -> str:
    return datetime.fromtimestamp(t, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _write_csv(out: TextIO, columns: Sequence[str], rows: Iterator[list[Any]]) -> None:
    writer = csv.writer(out)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """A spreadsheet would run a text that starts as a formula does."""
    if isinstance(value, str) and (value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))):
        return "'" + value
    return round(value, 4) if isinstance(value, float) else value
