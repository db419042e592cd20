"""A map as Nav2's map server reads it: a YAML file that names an image."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image

from emem_ros.common.errors import InputError
from emem_ros.io.yaml_file import read_yaml
from emem_ros.planning.navigation.grid import FREE, OCCUPIED, UNKNOWN, Grid

_UNKNOWN_GREY = 205  # as map savers write it; `free_thresh: 0.25` would load it as free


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
