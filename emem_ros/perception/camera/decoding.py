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
_CHANNELS = {"rgb": "rgb", "bgr": "bgr", "rgba": "rgba", "bgra": "bgra", "mono": "y"}
_COLOR_ENCODINGS = {
    **{f"{name}{bits}": (order, f"u{bits // 8}") for name, order in _CHANNELS.items() for bits in (8, 16)},
    **{"8uc1": ("y", "u1"), "8uc3": ("bgr", "u1"), "8uc4": ("bgra", "u1")},
    **dict.fromkeys(("yuv422", "uyvy"), ("uy", "u1")),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("yu", "u1")),
    **{f"bayer_{tile}8": ("y", "u1") for tile in ("rggb", "bggr", "gbrg", "grbg")},
}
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
        return decode_color(io.BytesIO(bytes(message.data)), f"the compressed colour image ({message.format!r})")
    encoding = message.encoding.lower()
    if encoding not in _COLOR_ENCODINGS:
        raise unknown("colour encoding", message.encoding, _COLOR_ENCODINGS)
    order, kind = _COLOR_ENCODINGS[encoding]
    pixels = _pixels(message, kind, len(order), "the colour image")
    if kind == "u2":
        pixels = (pixels >> 8).astype(np.uint8)
    if encoding.startswith("bayer"):
        return _from_bayer(pixels[..., 0], encoding[6:10])
    if "u" in order:
        return _from_yuv(pixels[..., order.index("y")], pixels[..., order.index("u")])
    if order == "rgb":
        return np.ascontiguousarray(pixels)
    return np.stack([pixels[..., max(order.find(channel), 0)] for channel in "rgb"], axis=2)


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


def _from_yuv(luma: NDArray[np.uint8], chroma: NDArray[np.uint8]) -> Rgb:
    height, width = luma.shape
    if width % 2:
        raise InputError(f"a YUV 4:2:2 image has an even width, not {width}")
    planes = np.stack([luma, chroma[:, 0::2].repeat(2, axis=1), chroma[:, 1::2].repeat(2, axis=1)], axis=2)
    return np.asarray(Image.frombytes("YCbCr", (width, height), planes.tobytes()).convert("RGB"))


def _from_bayer(mosaic: NDArray[np.uint8], tile: str) -> Rgb:
    height, width = mosaic.shape
    if height % 2 or width % 2:
        raise InputError(f"a Bayer image has an even size, not {width}x{height}")
    planes = [mosaic[site // 2 :: 2, site % 2 :: 2] for site in map(tile.index, "rgb")]
    return np.asarray(Image.fromarray(np.stack(planes, axis=2)).resize((width, height), Image.Resampling.BILINEAR))
