"""Refuses a record that makes no sense, before anything is changed. The message starts with the field's name."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.model.records import (
    Action,
    Correction,
    Edit,
    EditKind,
    Event,
    Place,
    PlaceKind,
    Result,
    Told,
    Watch,
    WatchKind,
)
from emem_ros.model.view import Detection, Example, View

MOST_DETECTIONS = 10_000
LONGEST_NAME = 1000
LONGEST_INSTANCE = LONGEST_NAME + 24  # the memory names an object by its label and a number
LONGEST_TEXT = 10_000  # a caption or a reason
LARGEST_EXAMPLE = 8 * 2**20  # bytes
MOST_MERGED = 100
LONGEST_SIDE_M = 1000.0
FURTHEST_M = 1e8
LAST_TIME = 32_503_680_000.0  # the year 3000; a larger number is usually in milliseconds


def check_time(t: float, field: str = "t") -> float:
    if not 0 <= t <= LAST_TIME:
        hint = " (milliseconds or nanoseconds, perhaps?)" if LAST_TIME < t < math.inf else ""
        raise InputError(f"{field}: {t} is not a time in seconds since 1970{hint}")
    return t


def check_name(name: str | None, field: str, needed: bool = True) -> None:
    if name is None and not needed:
        return
    if name is None or not name_key(name):
        raise InputError(f"{field}: must not be empty")
    check_text(name, field, LONGEST_INSTANCE if field == "instance" else LONGEST_NAME)


def check_text(text: str | None, field: str, longest: int = LONGEST_TEXT) -> None:
    if text and len(text) > longest:
        raise InputError(f"{field}: is longer than {longest} characters")
    if text and not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError(f"{field}: {text!r:.60} is not valid Unicode") from None


def _check_vector(values: Sequence[float] | None, field: str, least: float = -FURTHEST_M) -> None:
    if values is not None and not (
        len(values) == 3 and least <= min(values) and abs(sum(map(abs, values))) <= FURTHEST_M
    ):
        raise InputError(f"{field}: must be three finite numbers{', none negative' * (least == 0)}, not {list(values)}")


def _check_size(size: Sequence[float] | None, field: str) -> None:
    _check_vector(size, field, least=0)
    if size is not None and max(size) > LONGEST_SIDE_M:
        raise InputError(
            f"{field}: {list(size)} is larger than the limit of {LONGEST_SIDE_M:g} m (millimetres, perhaps?)"
        )


def _check_choice(value: str, valid: Sequence[str], field: str) -> None:
    if value not in valid:
        raise InputError(f"{field}: {unknown(field, value, valid)}")


def _check_detection(detection: Detection) -> None:
    check_name(detection.label, "label")
    check_name(detection.place, "place", needed=False)
    check_name(detection.instance, "instance", needed=False)
    check_text(detection.caption, "caption")
    _check_vector(detection.position, "position")
    _check_size(detection.size, "size")
    if not 0 <= detection.score <= 1:
        raise InputError(f"score: must be from 0 to 1, not {detection.score}")
    if not math.isfinite(detection.yaw or 0.0):
        raise InputError(f"yaw: must be a finite number, not {detection.yaw}")
    if detection.embedding and not math.isfinite(detection.embedding.vector @ detection.embedding.vector):
        raise InputError("embedding: must hold finite numbers")
    for plane in detection.supports:
        _check_vector(plane.center, "supports.center")
        _check_size(plane.size, "supports.size")


def check_view(view: View) -> None:
    check_time(view.t)
    check_text(view.source, "source", LONGEST_NAME)
    if len(view.detections) > MOST_DETECTIONS:
        raise InputError(f"detections: {len(view.detections)} are more than the limit of {MOST_DETECTIONS}")
    for number, name in enumerate(view.inspected):
        check_name(name, f"inspected[{number}]")
    for number, detection in enumerate(view.detections):
        try:
            _check_detection(detection)
        except InputError as error:
            raise InputError(f"detections[{number}].{error}") from None
    if camera := view.camera:
        _check_vector(camera.pose.position, "pose.position")
        if camera.depth_m.ndim != 2 or not camera.depth_m.size:
            raise InputError(f"depth: must be an image, not of shape {camera.depth_m.shape}")
        if not 0 <= camera.pose_sigma_m + camera.pose_sigma_rad + abs(camera.turn_rate_rad_s) < math.inf:
            raise InputError("pose: its uncertainty and turn rate must be finite, and not negative")


def check_place(place: Place) -> None:
    check_name(place.name, "name")
    check_name(place.room, "room", needed=False)
    _check_choice(place.kind, get_args(PlaceKind), "kind")
    if place.box:
        _check_vector(place.box.center, "center")
        _check_size(place.box.size, "size")
        if not math.isfinite(place.box.yaw):
            raise InputError(f"yaw: must be a finite number, not {place.box.yaw}")


def check_event(event: Event) -> None:
    check_time(event.t)
    check_text(event.reason, "reason")
    check_text(event.id, "id", LONGEST_NAME)
    _check_choice(event.action, get_args(Action), "action")
    _check_choice(event.result, get_args(Result), "result")
    for field in ("label", "instance", "target", "robot"):
        check_name(getattr(event, field), field, needed=False)
    if event.action == "note":
        check_name(event.reason, "reason")
        if not (event.label or event.instance or event.target):
            raise InputError("label: a note needs a label, an instance or a target")


def check_watch(watch: Watch) -> None:
    _check_choice(watch.when, get_args(WatchKind), "when")
    check_name(watch.subject, "subject", needed=False)
    check_name(watch.place, "place", needed=False)


def check_told(told: Told) -> None:
    check_time(told.t)
    check_name(told.label, "label")
    check_name(told.place, "place")
    check_name(told.instance, "instance", needed=False)


def check_correction(correction: Correction) -> None:
    check_time(correction.t)
    check_text(correction.id, "id", LONGEST_NAME)
    check_name(correction.label, "label")
    check_name(correction.belongs_in, "belongs_in")


def check_edit(edit: Edit) -> None:
    check_time(edit.t)
    _check_choice(edit.kind, get_args(EditKind), "kind")
    field = "instances" if edit.kind == "merge" else "place" if edit.kind.endswith("place") else "instance"
    least, most = (2, MOST_MERGED) if edit.kind == "merge" else (1, 1)
    if isinstance(edit.subjects, str) or not least <= len(edit.subjects) <= most:
        raise InputError(f"{field}: {edit.kind} takes a list of {'one name' if most == 1 else f'2 to {most} names'}")
    for subject in edit.subjects:
        check_name(subject, field.removesuffix("s"))
    check_name(edit.name, "name", needed=edit.kind == "rename_place")
    check_name(edit.label, "label", needed=False)
    if edit.kind == "edit" and not (edit.name or edit.label):
        raise InputError("name: an edit needs a new name, a new label, or both")
    if edit.since is not None:
        check_time(edit.since, "since")


def check_example(example: Example) -> None:
    check_time(example.t)
    check_name(example.name, "name")
    if len(example.jpeg) > LARGEST_EXAMPLE:
        raise InputError(f"jpeg: is larger than the limit of {LARGEST_EXAMPLE // 2**20} MiB")
