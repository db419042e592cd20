"""ROS messages as plain dictionaries, which can be written to any kind of bag or published as they are."""

import io
import math
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

KINDS = ("mcap", "sqlite", "ros1")


class Sent(NamedTuple):
    topic: str
    type: str
    fields: dict | bytes  # bytes stand for a message that is malformed
    t: float  # when it is recorded


def header(t, frame):
    return {"stamp": {"sec": math.floor(t), "nanosec": int(t % 1 * 1e9)}, "frame_id": frame}


def image(topic, t, frame, pixels, encoding, padding=0):
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    fields = {"header": header(t, frame), "height": pixels.shape[0], "width": pixels.shape[1], "encoding": encoding}
    fields |= {"is_bigendian": int(pixels.dtype.byteorder == ">"), "step": rows.shape[1], "data": rows.ravel()}
    return Sent(topic, "sensor_msgs/msg/Image", fields, t)


def compressed(topic, t, frame, pixels, form, prefix=b""):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG" if "jpeg" in form else "PNG")
    fields = {"header": header(t, frame), "format": form, "data": np.frombuffer(prefix + file.getvalue(), np.uint8)}
    return Sent(topic, "sensor_msgs/msg/CompressedImage", fields, t)


def cloud(topic, t, frame, points):
    """As PCL lays its points out, with padding. Organised if `points` has rows and columns."""
    padded = np.zeros((*np.atleast_3d(points.T).T.shape[:2], 8), "<f4")
    padded[..., :3] = points
    axes = [{"name": axis, "offset": 4 * number, "datatype": 7, "count": 1} for number, axis in enumerate("xyz")]
    fields = {"header": header(t, frame), "height": padded.shape[0], "width": padded.shape[1], "fields": axes}
    fields |= {"point_step": 32, "row_step": 32 * padded.shape[1], "data": padded.view(np.uint8).ravel()}
    return Sent(topic, "sensor_msgs/msg/PointCloud2", fields, t)


def camera_info(topic, t, frame, lens, rectified=None, model="plumb_bob", distortion=(0.0,) * 5):
    k, p = (np.array([[m.fx, 0, m.cx, 0], [0, m.fy, m.cy, 0], [0, 0, 1, 0]], float) for m in (lens, rectified or lens))
    fields = {"header": header(t, frame), "height": lens.height, "width": lens.width, "distortion_model": model}
    fields |= {"d": np.array(distortion), "k": k[:, :3].ravel(), "r": np.eye(3).ravel(), "p": p.ravel()}
    return Sent(topic, "sensor_msgs/msg/CameraInfo", fields, t)


def transform(topic, t, parent, child, pose):
    where = {
        "translation": dict(zip("xyz", pose.position, strict=True)),
        "rotation": dict(zip("xyzw", pose.orientation, strict=True)),
    }
    fields = {"transforms": [{"header": header(t, parent), "child_frame_id": child, "transform": where}]}
    return Sent(topic, "tf2_msgs/msg/TFMessage", fields, t)


def serialized(sent, ros1=False):
    if isinstance(sent.fields, bytes):
        return sent.fields
    store = _store(ros1)
    return bytes(
        (store.serialize_ros1 if ros1 else store.serialize_cdr)(_build(store, sent.type, sent.fields), sent.type)
    )


def write_bag(folder, messages, kind="mcap", name=None, compression=None):
    """`compression` is FILE, MESSAGE or STORAGE, as in `ros2 bag record`."""
    ros1 = kind == "ros1"
    path = folder / ("robot.bag" if ros1 else name or kind)
    plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
    connections = {}
    writer = rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9, storage_plugin=plugin)
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        for sent in messages:
            if sent.topic not in connections:
                connections[sent.topic] = writer.add_connection("/" + sent.topic, sent.type, typestore=_store(ros1))
            writer.write(connections[sent.topic], round(sent.t * 1e9), serialized(sent, ros1))
    return path


@cache
def _store(ros1):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    if "tf2_msgs/msg/TFMessage" not in store.types:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))
    return store


def _build(store, name, given):
    """Fields that are not given are zero."""
    values = {}
    for field, (node, detail) in store.fielddefs[name][1]:
        value = given.get(field.lower())
        if node.name == "NAME":
            value = _build(store, detail, value or {})
        elif node.name == "SEQUENCE" and detail[0][0].name == "NAME":
            value = [_build(store, detail[0][1], each) for each in value]
        values[field] = 0 if value is None else value
    return store.types[name](**values)
