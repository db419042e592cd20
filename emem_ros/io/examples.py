"""An example, from a photo."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from emem_ros.common.errors import InputError
from emem_ros.io.images import read_color
from emem_ros.memory.appearance.crops import cut, encode
from emem_ros.model.view import Example


def read_example(t: float, name: str, photo: Path, box: Sequence[float] | None) -> Example:
    return example_in(t, name, Image.fromarray(read_color(photo)), box)


def example_in(t: float, name: str, image: Image.Image, box: Sequence[float] | None) -> Example:
    """With no box, the thing fills the picture."""
    x0, y0, x1, y1 = box or (0, 0, *image.size)
    if (crop := cut(image, (x0, y0, x1, y1))) is None:
        raise InputError(f"box: {[x0, y0, x1, y1]} covers nothing of the {image.width}x{image.height} picture")
    return Example(t, name, encode(crop))
