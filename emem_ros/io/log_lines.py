"""The lines of the observation log, from JSON objects to records."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, get_args

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.io.fields import Fields
from emem_ros.io.snapshot import SnapshotPart, parse_snapshot
from emem_ros.model import checks
from emem_ros.model.records import Action, Correction, Edit, EditKind, Event, Place, PlaceKind, Result, Told
from emem_ros.model.view import Detection, View

QUESTIONS = ("where", "where_was", "what_is_at", "search", "where_to_put", "what_is_stale", "what_changed", "is_clear")
MOST_BOXES = 1000


@dataclass(frozen=True)
class FrameLine:
    """Its images are read when it is played."""

    t: float
    depth: Path
    color: Path | None
    depth_scale: float
    lens: tuple[float, ...]  # fx, fy, cx, cy
    pose: Pose
    source: str
    boxes: tuple[tuple[str, tuple[float, ...], float], ...] | None  # label, box, score; None to run the detector
    pose_sigma_m: float = 0.0
    pose_sigma_rad: float = 0.0


@dataclass(frozen=True)
class Forget:
    t: float
    name: str


@dataclass(frozen=True)
class Undo:
    t: float
    type: str = "undo"  # for its fingerprint


@dataclass(frozen=True)
class ExampleLine:
    """Its image is read when it is played."""

    t: float
    name: str
    color: Path
    box: tuple[float, ...] | None


@dataclass(frozen=True)
class Query:
    t: float
    ask: str
    id: Any = None
    subject: str | None = None  # the label, place or text
    instance: str | None = None
    at: float | None = None  # or `since`


Record = (
    Place | View | FrameLine | Event | Told | Correction | Edit | Undo | ExampleLine | Forget | SnapshotPart | Query
)


def parse_line(value: object, folder: Path) -> Record:
    fields = Fields(value)
    kind = fields.choice("type", [*_WITH_IMAGES, *_PARSERS])
    return _WITH_IMAGES[kind](fields, folder) if kind in _WITH_IMAGES else _PARSERS[kind](fields)


def parse_place(fields: Fields) -> Place:
    center, size = fields.optional_vector("center"), fields.optional_vector("size")
    box = center and Box(center, size or (0.0, 0.0, 0.0), fields.number("yaw", 0.0))
    kind = fields.choice("kind", get_args(PlaceKind), default="surface")
    place = Place(fields.text("name"), kind, box, fields.optional_text("room"))
    checks.check_place(place)
    return place


def _view(fields: Fields) -> View:
    detections = [
        Detection(
            item.text("label"),
            item.optional_vector("position"),
            item.optional_vector("size"),
            item.number("yaw") if "yaw" in item else None,
            item.number("score", 1.0),
            item.optional_text("place"),
            item.identity("instance"),
            item.optional_text("caption"),
        )
        for item in fields.children("detections")
    ]
    inspected = fields.texts("inspected") if "inspected" in fields else []
    view = View(fields.time(), detections, fields.identity("source") or "", inspected)
    checks.check_view(view)
    return view


def _frame(fields: Fields, folder: Path) -> FrameLine:
    t, lens, pose = fields.time(), fields.child("intrinsics"), fields.child("pose")
    for name in ("fx", "fy"):
        if lens.number(name) <= 0:
            raise lens.error(name, "must be positive")
    x, y, z, w = pose.numbers("orientation", 4)
    if not 0.5 < x * x + y * y + z * z + w * w < 2:
        raise pose.error("orientation", f"{[x, y, z, w]} is not a unit quaternion [x, y, z, w]")
    if max(map(abs, position := pose.numbers("position", 3))) > checks.FURTHEST_M / 10:
        raise pose.error("position", f"{list(position)} is out of this world")
    if (scale := fields.number("depth_scale", 0.001)) <= 0:
        raise fields.error("depth_scale", "must be positive")
    boxes = tuple(map(_box, fields.children("detections"))) if "detections" in fields else None
    if boxes is None and "color" not in fields:
        raise fields.error("color", "is missing: a frame with no `detections` needs a colour image for the detector")
    if boxes and len(boxes) > MOST_BOXES:
        raise fields.error("detections", f"{len(boxes)} are more than the limit of {MOST_BOXES} in a frame")
    return FrameLine(
        t,
        _image(fields, "depth", folder),
        _image(fields, "color", folder) if "color" in fields else None,
        scale,
        tuple(lens.number(name) for name in ("fx", "fy", "cx", "cy")),
        Pose(vec3(position), (x, y, z, w)),
        fields.identity("source") or "",
        boxes,
        abs(pose.number("sigma_m", 0.0)),
        abs(pose.number("sigma_rad", 0.0)),
    )


def _box(fields: Fields) -> tuple[str, tuple[float, ...], float]:
    label, box, score = fields.text("label"), _corners(fields), fields.number("score", 1.0)
    if not label.strip(" _") or len(label) > checks.LONGEST_NAME:
        raise fields.error("label", f"must have from 1 to {checks.LONGEST_NAME} characters")
    if not 0 <= score <= 1:
        raise fields.error("score", f"must be from 0 to 1, not {score}")
    return label, box, score


def _corners(fields: Fields) -> tuple[float, ...]:
    box = fields.numbers("box", 4)
    if box[2] < box[0] or box[3] < box[1]:
        raise fields.error("box", f"{list(box)} is not [x0, y0, x1, y1] with x0 <= x1 and y0 <= y1")
    return box


def _example(fields: Fields, folder: Path) -> ExampleLine:
    checks.check_name(name := fields.text("name"), "name")
    return ExampleLine(
        fields.time(), name, _image(fields, "color", folder), _corners(fields) if "box" in fields else None
    )


def _image(fields: Fields, name: str, folder: Path) -> Path:
    given = fields.text(name)
    for path in (folder / given, folder / given.replace("\\", "/")):
        if os.path.isfile(path):
            return path
    raise fields.error(name, f"there is no image at {folder / given}")


def _event(fields: Fields) -> Event:
    event = Event(
        fields.time(),
        fields.choice("action", get_args(Action)),
        fields.choice("result", get_args(Result)),
        fields.optional_text("label"),
        fields.identity("instance"),
        fields.optional_text("target"),
        fields.optional_text("reason"),
        fields.identity("id"),
        fields.optional_text("robot"),
    )
    checks.check_event(event)
    return event


def _told(fields: Fields) -> Told:
    told = Told(fields.time(), fields.text("label"), fields.text("place"), fields.identity("instance"))
    checks.check_told(told)
    return told


def _correction(fields: Fields) -> Correction:
    correction = Correction(fields.time(), fields.text("label"), fields.text("belongs_in"), fields.identity("id"))
    checks.check_correction(correction)
    return correction


def _edit(kind: EditKind, fields: Fields) -> Edit:
    name = fields.optional_text("name") if kind == "edit" else None
    if kind == "merge":
        subjects = fields.identities("instances")
    elif kind.endswith("place"):
        checks.check_name(place := fields.text("name"), "name")
        subjects, name = [place], fields.text("new_name") if kind == "rename_place" else None
    else:
        subjects = [fields.identity("instance") or fields.text("instance")]
    since = fields.time("since") if "since" in fields else None
    edit = Edit(fields.time(), kind, tuple(subjects), name, fields.optional_text("label"), since)
    checks.check_edit(edit)
    return edit


def _forget(fields: Fields) -> Forget:
    return Forget(fields.time(), fields.identity("instance") or fields.text("label"))


def _query(fields: Fields) -> Query:
    t, ask, instance = fields.time(), fields.choice("ask", QUESTIONS), fields.identity("instance")
    needs = {"what_is_at": "place", "is_clear": "place", "search": "text", "what_is_stale": None, "what_changed": None}
    field = needs.get(ask, "label")
    if ask in ("where", "where_was") and "label" not in fields:
        if instance is None:
            raise InputError(f"label: is missing: `{ask}` needs a label or an instance")
        field = None
    subject = fields.text(field) if field else None
    if field and field != "text":
        checks.check_name(subject, field)
    try:
        json.dumps(fields.values.get("id"), allow_nan=False)  # the answer repeats it
    except ValueError:
        raise fields.error("id", "holds NaN or an infinite number, which JSON does not have") from None
    past = {"where_was": "at", "what_changed": "since"}.get(ask)
    return Query(t, ask, fields.values.get("id"), subject, instance, fields.time(past) if past else None)


_WITH_IMAGES: dict[str, Callable[[Fields, Path], Record]] = {"frame": _frame, "example": _example}
_PARSERS: dict[str, Callable[[Fields], Record]] = {
    "place": parse_place,
    "view": _view,
    "event": _event,
    "told": _told,
    "correction": _correction,
    **{kind: partial(_edit, kind) for kind in get_args(EditKind)},
    "undo": lambda fields: Undo(fields.time()),
    "forget": _forget,
    "snapshot": parse_snapshot,
    "query": _query,
}
