"""Pixels from image files and from ROS image messages. A message is anything with the right fields."""

from __future__ import annotations

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from emem_ros.common.errors import InputError, unknown
from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.depth import to_metres
from emem_ros.perception.camera.frame import Rgb

MAX_PIXELS = 40_000_000  # above 8K video
_FILE_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP")
DEPTH_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}  # integers are mm, floats are m
_CHANNELS = {"rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4, "mono": 1}
_BAYER = {"bayer_rggb": "BayerBG", "bayer_bggr": "BayerRG", "bayer_gbrg": "BayerGR", "bayer_grbg": "BayerGB"}  # sic
_PACKED = {  # encoding: channels, bytes in each, and OpenCV's conversion to RGB, as in cv_bridge
    **{
        f"{name}{8 * size}": (_CHANNELS.get(name, 1), size, f"{_BAYER.get(name, name.upper())}2RGB")
        for name in (*_CHANNELS, *_BAYER)
        for size in (1, 2)
    },
    **{"mono8": (1, 1, "GRAY2RGB"), "mono16": (1, 2, "GRAY2RGB"), "16uc1": (1, 2, "GRAY2RGB")},
    **{"8uc1": (1, 1, "GRAY2RGB"), "8uc3": (3, 1, "BGR2RGB"), "8uc4": (4, 1, "BGRA2RGB")},
    **dict.fromkeys(("yuv422", "uyvy"), (2, 1, "YUV2RGB_UYVY")),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, 1, "YUV2RGB_YUY2")),
}
_PLANAR = {"nv12": 1.5, "nv21": 1.5, "nv24": 3.0}  # bytes for each pixel
_POINT_TYPES = {7: "f4", 8: "f8"}  # PointField's FLOAT32 and FLOAT64
_DEPTH_HEADER_BYTES = 12  # compressedDepth: a format number, and two floats that undo the quantisation
_PNG_SIGNATURE = b"\x89PNG"


def check_size(width: int, height: int, what: str) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"{what} is {width}x{height}; an image has from 1 to {MAX_PIXELS:,} pixels")


def decode_color(file: Path | io.BytesIO, what: str) -> Rgb:
    with _opened(file, what) as image:
        if image.mode.startswith("I"):
            return np.repeat((np.asarray(image) >> 8).astype(np.uint8)[..., None], 3, axis=2)
        return np.asarray(image.convert("RGB"))


def decode_depth_png(file: Path | io.BytesIO, what: str) -> NDArray[np.integer]:
    with _opened(file, what) as image:
        if not image.mode.startswith("I"):
            raise InputError(f"{what} must have one 16-bit channel, but it is a {image.format} of mode {image.mode}")
        return np.asarray(image)


def color_of(message: Any) -> Rgb:
    """From a `sensor_msgs` Image or CompressedImage."""
    if hasattr(message, "format"):
        rgb = decode_color(io.BytesIO(bytes(message.data)), f"the compressed colour image ({message.format!r})")
        mosaic = _BAYER.get(message.format.lower()[:10])  # image_transport compresses one as a grey image
        return _converted(rgb[..., 0], f"{mosaic}2RGB") if mosaic else rgb
    encoding = message.encoding.lower()
    if encoding in _PLANAR:
        return _from_planes(message, encoding)
    if encoding not in _PACKED:
        raise unknown("colour encoding", message.encoding, [*_PACKED, *_PLANAR])
    channels, size, conversion = _PACKED[encoding]
    pixels = _pixels(message, f"u{size}", channels, "the colour image")
    if size == 2:
        pixels = (pixels >> 8).astype(np.uint8)
    return np.ascontiguousarray(pixels) if conversion == "RGB2RGB" else _converted(pixels, conversion)


def is_cloud(message: Any) -> bool:
    return hasattr(message, "point_step")


def points_of(cloud: Any) -> Floats:
    """The readings of a PointCloud2, organised or not, shape (n, 3), in its own frame."""
    fields = {field.name: field for field in cloud.fields}
    if not all(axis in fields and fields[axis].datatype in _POINT_TYPES for axis in "xyz"):
        raise InputError(f"the point cloud needs x, y and z as floats, and has {', '.join(fields) or 'no fields'}")
    height, width, step = int(cloud.height), int(cloud.width), int(cloud.point_step)
    if not height * width:
        return np.empty((0, 3), np.float32)
    check_size(width, height, "the point cloud")
    data, strides = np.frombuffer(cloud.data, np.uint8), (max(int(cloud.row_step), width * step), step)
    kinds = {axis: (">" if cloud.is_bigendian else "<") + _POINT_TYPES[fields[axis].datatype] for axis in "xyz"}
    try:
        axes: list[Floats] = [np.ndarray((height, width), kinds[a], data, fields[a].offset, strides) for a in "xyz"]
    except (TypeError, ValueError) as error:
        raise InputError(f"the point cloud has {len(data)} bytes: too few for {width}x{height} points") from error
    points = np.stack(axes, axis=-1).reshape(-1, 3).astype(np.float32)
    return points[np.isfinite(points).all(axis=1) & points.any(axis=1)]


def depth_of(message: Any, metres_per_unit: float = 0.001) -> Floats:
    """Metres, NaN for no reading, from an Image or a CompressedImage. The encoding says which unit it is in."""
    if hasattr(message, "format"):
        return _from_compressed_depth(message.format, bytes(message.data), metres_per_unit)
    if message.encoding.lower() not in DEPTH_ENCODINGS:
        raise unknown("depth encoding", message.encoding, ("16UC1", "mono16", "32FC1", "64FC1"))
    raw = _pixels(message, DEPTH_ENCODINGS[message.encoding.lower()], 1, "the depth image")
    return to_metres(raw[..., 0], metres_per_unit)


@contextmanager
def _opened(file: Path | io.BytesIO, what: str) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower
            image = Image.open(file, formats=_FILE_FORMATS)
        with image:
            check_size(*image.size, what)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{what} is too large; an image has from 1 to {MAX_PIXELS:,} pixels") from error
    except Image.UnidentifiedImageError as error:
        raise InputError(f"{what} is not an image ({', '.join(_FILE_FORMATS)})") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{what} cannot be read: {error}") from error


def _pixels(message: Any, kind: str, channels: int, what: str) -> NDArray[Any]:
    """Shape (height, width, channels) in this computer's byte order, without the rows' padding."""
    height, width = int(message.height), int(message.width)
    check_size(width, height, what)
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    data = np.frombuffer(message.data, np.uint8)
    row_bytes = width * channels * dtype.itemsize
    step = int(message.step) or row_bytes
    if step < row_bytes or len(data) < step * (height - 1) + row_bytes:
        raise InputError(
            f"{what} has {len(data)} bytes in rows of {step}: too few for {width}x{height} {message.encoding}"
        )
    strides = step, channels * dtype.itemsize, dtype.itemsize
    return np.ndarray((height, width, channels), dtype, data, strides=strides).astype(kind, copy=False)


def _from_compressed_depth(form: str, data: bytes, metres_per_unit: float) -> Floats:
    if "rvl" in form.lower():
        raise InputError("RVL-compressed depth cannot be read: set the camera's compressedDepth format to png")
    what = f"the compressed depth image ({form!r})"
    if data.startswith(_PNG_SIGNATURE) or "compresseddepth" not in form.lower():
        return to_metres(decode_depth_png(io.BytesIO(data), what), metres_per_unit)
    raw = decode_depth_png(io.BytesIO(data[_DEPTH_HEADER_BYTES:]), what)
    if not form.lower().startswith("32f"):
        return to_metres(raw, metres_per_unit)
    _, numerator, offset = struct.unpack_from("<iff", data)  # floats are stored as quantised inverse depth
    with np.errstate(all="ignore"):
        return to_metres(np.where(raw > 0, numerator / (raw.astype(np.float32) - offset), np.nan))


def _from_planes(message: Any, encoding: str) -> Rgb:
    """Drivers disagree on whether `step` and `height` count the chroma, so the length of the data decides."""
    height, width, data = int(message.height), int(message.width), np.frombuffer(message.data, np.uint8)
    check_size(width, height, "the colour image")
    if len(data) == height * int(message.step) < height * width * _PLANAR[encoding]:
        height = int(height / _PLANAR[encoding])
    rows = int(height * _PLANAR[encoding])
    if not rows or len(data) < rows * width or width % 2:
        raise InputError(f"the colour image has {len(data)} bytes, which is no {width}x{height} {message.encoding}")
    planes = data[: len(data) // rows * rows].reshape(rows, -1)
    if encoding != "nv24":
        return _converted(planes[:, :width], f"YUV2RGB_{encoding.upper()}")
    chroma = planes[height:].reshape(height, -1)[:, : 2 * width].reshape(height, -1, 4)[..., :2]  # of every other pixel
    return _converted(np.dstack([planes[:height, :width], chroma.reshape(height, width)]), "YUV2RGB_YUY2")


def _converted(pixels: NDArray[np.uint8], conversion: str) -> Rgb:
    import cv2  # slow to import, and RGB needs none of it

    try:
        return cv2.cvtColor(pixels, getattr(cv2, f"COLOR_{conversion}"))
    except cv2.error as error:
        raise InputError(f"the colour image's size does not fit its encoding ({error.err})") from error
