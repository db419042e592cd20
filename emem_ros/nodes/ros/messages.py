"""The memory's dataclasses, to and from the messages of the same names.

Fields pair up by name. None travels as an empty string, or as a false `has_<field>`. `offset_s` is what a stamp on the
wire lacks to be the time in the dataclass. Whatever is malformed raises `InputError`.
"""

from __future__ import annotations

import array
import dataclasses
import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from sensor_msgs.msg import Image

from emem_ros import msg
from emem_ros.common.errors import InputError, unknown
from emem_ros.geometry.box import Box
from emem_ros.geometry.pinhole import Intrinsics
from emem_ros.geometry.pose import Floats
from emem_ros.model import answers, records, view
from emem_ros.model.view import UNNAMED, View
from emem_ros.nodes.ros import conversions

RecordT = TypeVar("RecordT")
Converter = Callable[[Any, float], Any]  # takes a value and `offset_s`

_NAMES = {**vars(view), **vars(records), **vars(answers), "Box": Box, "Intrinsics": Intrinsics}
RECORD_TYPES: dict[str, type] = {
    name: record_type
    for name, record_type in _NAMES.items()
    if dataclasses.is_dataclass(record_type) and isinstance(record_type, type) and hasattr(msg, name)
}


def view_to_message(look: View, frame: str = "map") -> msg.View:
    """A frame that was searched for things of no class has their label among its own, and them among its detections."""
    values = vars(look) | {"header": conversions.to_header(look.t, frame)}
    if look.unnamed is not None and look.labels is not None:
        values |= {"detections": [*look.detections, *look.unnamed], "labels": look.labels | {UNNAMED}}
    return fill(msg.View(), values)


def view_from_message(message: msg.View, offset_s: float = 0.0) -> View:
    values = read(message)
    values["t"] = conversions.seconds(values.pop("header").stamp) + offset_s
    values["labels"] = None if values["labels"] is None else frozenset(values["labels"])
    if UNNAMED in (values["labels"] or ()):
        values["unnamed"] = tuple(each for each in values["detections"] if each.label == UNNAMED)
        values["detections"] = tuple(each for each in values["detections"] if each.label != UNNAMED)
        values["labels"] -= {UNNAMED}
    return build(View, values)


def to_message(record: Any, offset_s: float = 0.0) -> Any:
    return fill(getattr(msg, type(record).__name__)(), vars(record), offset_s)


def from_message(message: Any, offset_s: float = 0.0) -> Any:
    return build(RECORD_TYPES[type(message).__name__], read(message, offset_s))


def fill(message: Any, values: Mapping[str, Any], offset_s: float = 0.0) -> Any:
    """Sets those fields of any message, request or response that `values` names."""
    for name, flag, encode, _ in _fields(message.__class__):
        if (value := values.get(name)) is not None:
            setattr(message, name, encode(value, offset_s))
            if flag:
                setattr(message, flag, True)
    return message


def read(message: Any, offset_s: float = 0.0) -> dict[str, Any]:
    """The fields of any message, request or response, as plain values and dataclasses."""
    values = {}
    for name, flag, _, decode in _fields(message.__class__):
        try:
            values[name] = None if flag and not getattr(message, flag) else decode(getattr(message, name), offset_s)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return values


def build(record_type: type[RecordT], values: dict[str, Any]) -> RecordT:
    optional, choices = _rules(cast(type, record_type))
    for name, valid in choices.items():
        if values[name] not in valid:
            raise unknown(name, values[name], valid)
    blanks = {name: None for name in optional if isinstance(values.get(name), str) and not values[name]}
    return record_type(**(values | blanks))


@cache
def _rules(record_type: type) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """A dataclass's optional fields, and the valid words of those that take only some."""
    hints = get_type_hints(record_type)
    optional = [name for name, hint in hints.items() if type(None) in get_args(hint)]
    return optional, {name: get_args(hint) for name, hint in hints.items() if get_origin(hint) is Literal}


@cache
def _fields(message_type: Any) -> list[tuple[str, str | None, Converter, Converter]]:
    """For each field: its name, its `has_` flag if any, its encoder and its decoder."""
    wire_types = message_type.get_fields_and_field_types()
    return [
        (name, f"has_{name}" if f"has_{name}" in wire_types else None, *_converters(wire_type))
        for name, wire_type in wire_types.items()
        if not name.startswith("has_")
    ]


def _converters(wire_type: str) -> tuple[Converter, Converter]:
    if wire_type in _PLAIN:
        pack, unpack = _PLAIN[wire_type]
        return (lambda value, _: pack(value)), (lambda value, _: unpack(value))
    if wire_type == "builtin_interfaces/Time":
        return (
            lambda t, offset_s: conversions.to_stamp(t - offset_s),
            lambda stamp, offset_s: conversions.seconds(stamp) + offset_s,
        )
    if wire_type.startswith("sequence<"):
        encode, decode = _converters(wire_type.removeprefix("sequence<").removesuffix(">"))
        return (
            lambda items, offset_s: [encode(item, offset_s) for item in items],
            lambda items, offset_s: tuple(decode(item, offset_s) for item in items),
        )
    return to_message, from_message


def _number(value: float) -> float:
    if math.isnan(value):
        raise InputError("not a number")
    return float(value)


def _vector(values: Any) -> Floats:
    vector = np.array(values, dtype=np.float32)
    if not np.isfinite(vector).all():
        raise InputError("not finite")
    return vector


def _depth_to_image(depth_m: Floats) -> Image:
    height, width = depth_m.shape
    data = array.array("B", depth_m.astype("<f4").tobytes())
    return Image(height=height, width=width, encoding="32FC1", step=4 * width, data=data)


def _depth_from_image(image: Image) -> Floats:
    if image.encoding != "32FC1" or not 0 < len(image.data) == 4 * image.height * image.width:
        found = f"{image.encoding!r}, {image.width}x{image.height}, {len(image.data)} bytes"
        raise InputError(f"expected a 32FC1 image with no row padding, but got {found}")
    depth_m = np.frombuffer(image.data, ">f4" if image.is_bigendian else "<f4").reshape(image.height, image.width)
    return np.where(np.isfinite(depth_m) & (depth_m > 0), depth_m, np.float32("nan"))


_PLAIN: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "string": (str, str),
    "boolean": (bool, bool),
    "double": (float, _number),
    **dict.fromkeys(("int64", "uint32", "uint64"), (int, int)),
    "double[4]": (lambda box: [float(edge) for edge in box], lambda box: tuple(map(_number, box))),
    "sequence<uint8>": (lambda data: array.array("B", data), bytes),
    "sequence<float>": (lambda vector: array.array("f", np.asarray(vector, np.float32).tobytes()), _vector),
    "sequence<emem_ros/LabelScore>": (
        lambda scores: [msg.LabelScore(label=label, score=float(score)) for label, score in scores.items()],
        lambda scores: {each.label: _number(each.score) for each in scores},
    ),
    "geometry_msgs/Point": (conversions.to_point, conversions.from_point),
    "geometry_msgs/Vector3": (conversions.to_vector, conversions.from_point),
    "geometry_msgs/Pose": (conversions.to_pose, conversions.from_pose),
    "sensor_msgs/Image": (_depth_to_image, _depth_from_image),
    "std_msgs/Header": (lambda header: header, lambda header: header),
}
