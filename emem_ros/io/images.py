"""Depth and colour images from files."""

from __future__ import annotations

import math
import os
from pathlib import Path

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Floats
from emem_ros.perception.camera.decoding import check_size, decode_color, decode_depth_png
from emem_ros.perception.camera.depth import to_metres
from emem_ros.perception.camera.frame import Rgb


def read_depth(path: str | os.PathLike[str], scale: float = 0.001) -> Floats:
    """Metres, NaN for no reading, from a 16-bit PNG of `scale` metres per unit or a float `.npy` in metres."""
    if not 0 < scale < math.inf:
        raise InputError(f"depth_scale must be a positive number of metres per unit, not {scale}")
    file = _existing(path, "depth")
    if file.suffix.lower() != ".npy":
        return to_metres(decode_depth_png(file, f"depth image {file}"), scale)
    try:
        raw = np.load(file, mmap_mode="r", allow_pickle=False)  # mapped, so that its size is checked before it is read
    except Exception as error:  # a damaged header is parsed as Python, which fails in many ways
        raise InputError(f"depth image {file} is not a NumPy array file: {error}") from error
    if not isinstance(raw, np.ndarray):
        raise InputError(f"depth image {file} is an archive of arrays, not one array")
    if raw.ndim == 3 and raw.shape[2] == 1:
        raw = raw[..., 0]
    if raw.ndim != 2 or raw.dtype.kind not in "fiu":
        raise InputError(f"depth image {file} must be a 2D array of numbers, not {raw.dtype} of shape {raw.shape}")
    check_size(raw.shape[1], raw.shape[0], f"depth image {file}")
    return to_metres(np.where(raw == 65535, 0, raw), scale)


def read_color(path: str | os.PathLike[str]) -> Rgb:
    file = _existing(path, "colour")
    return decode_color(file, f"colour image {file}")


def _existing(path: str | os.PathLike[str], kind: str) -> Path:
    if not os.path.isfile(path):
        raise InputError(f"{kind} image {path} {'is not a file' if os.path.exists(path) else 'does not exist'}")
    return Path(path)
