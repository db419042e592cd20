"""An example, from a photo or from what is before the camera."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

from emem_ros.common.errors import InputError
from emem_ros.io.images import read_color
from emem_ros.memory.appearance.crops import cut, decode, encode
from emem_ros.model.view import Example, View


def read_example(t: float, name: str, photo: Path, box: Sequence[float] | None) -> Example:
    image = Image.fromarray(read_color(photo))
    with Image.open(photo) as original:  # a phone stores which way is up beside the pixels
        image.info["exif"] = original.getexif().tobytes()
    return example_in(t, name, ImageOps.exif_transpose(image) or image, box)


def example_in_view(name: str, view: View) -> Example:
    """The thing that is nearest to the middle of a frame; or the middle itself, as of a thing that is held up."""
    assert view.camera and view.picture
    if (image := decode(view.picture.jpeg)) is None:
        raise InputError("the camera's picture is no JPEG")
    scale, (x, y) = image.width / view.camera.intrinsics.width, (image.width / 2, image.height / 2)
    boxes = [[scale * edge for edge in it.box_px] for it in (*view.detections, *(view.unnamed or ())) if it.box_px]
    carried = [box for box in boxes if max(box[2] - box[0], box[3] - box[1]) < 0.7 * image.height]

    def off_center(box: Sequence[float]) -> float:
        return math.dist(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), (x, y))

    middle = [x - y / 2, y / 2, x + y / 2, 1.5 * y]
    return example_in(
        view.t, name, image, min((b for b in carried if off_center(b) < y / 2), key=off_center, default=middle)
    )


def example_in(t: float, name: str, image: Image.Image, box: Sequence[float] | None) -> Example:
    """With no box, the thing fills the picture."""
    x0, y0, x1, y1 = box or (0, 0, *image.size)
    if (crop := cut(image, (x0, y0, x1, y1))) is None:
        raise InputError(f"box: {[x0, y0, x1, y1]} covers nothing of the {image.width}x{image.height} picture")
    return Example(t, name, encode(crop))
