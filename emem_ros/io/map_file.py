"""An occupancy map: from the YAML file and the image that Nav2's map server reads, or from its message."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose
from emem_ros.io.yaml_file import read_yaml
from emem_ros.planning.navigation.grid import FREE, OCCUPIED, UNKNOWN, Grid

_UNKNOWN_GREY = 205  # as map savers write it; `free_thresh: 0.25` would load it as free


def grid_of(message: Any) -> Grid:
    """From anything with the fields of `nav_msgs/OccupancyGrid`."""
    info = message.info
    if len(message.data) != info.height * info.width:
        raise InputError(f"{len(message.data)} cells for a map of {info.width} by {info.height}")
    corner, q = info.origin.position, info.origin.orientation
    origin = corner.x, corner.y, Pose(orientation=(q.x, q.y, q.z, q.w)).yaw
    return Grid(np.asarray(message.data, np.int8).reshape(info.height, info.width), round(info.resolution, 6), origin)


def read_map(path: str | Path) -> Grid:
    path = Path(path).expanduser()
    if path.suffix.lower() in (".pgm", ".png"):
        raise InputError(f"{path} is the map's image: give the YAML file beside it")
    content = read_yaml(path)
    try:
        image, resolution_m = path.parent / content["image"], float(content["resolution"])
        x, y, yaw = map(float, content["origin"])
        occupied, free = float(content.get("occupied_thresh", 0.65)), float(content.get("free_thresh", 0.196))
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{path} is not a Nav2 map, which has `image`, `resolution` and `origin: [x, y, yaw]`"
        ) from None
    try:
        with Image.open(image) as opened:
            grey = np.asarray(opened.convert("L"))[::-1]
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot read its image: {error}") from None
    if content.get("mode") == "raw":
        return Grid(np.where(grey <= OCCUPIED, grey.astype(int), UNKNOWN), resolution_m, (x, y, yaw))
    darkness = grey / 255 if content.get("negate") else 1 - grey / 255
    is_free = (darkness < free) & (grey != _UNKNOWN_GREY)
    return Grid(np.select([darkness > occupied, is_free], [OCCUPIED, FREE], UNKNOWN), resolution_m, (x, y, yaw))
