"""The picture that a view offers to the scene memory."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from emem_ros.common.pillow import Resampling
from emem_ros.model.view import Embedding, Picture, PixelBox
from emem_ros.perception.camera.frame import Rgb

MODEL = "thumbnail-1"
LONGEST_SIDE_PX = 640
JPEG_QUALITY = 70
BLUR_CELLS = 5  # across a person: too few to show a face
_OPPONENT_COLORS = np.array([[1 / 3, 1 / 3, 1 / 3], [1.0, -1.0, 0.0], [0.5, 0.5, -1.0]], np.float32)


def make_picture(rgb: Rgb, people: Sequence[PixelBox]) -> Picture:
    image = Image.fromarray(rgb)
    for box in people:
        _blur(image, box)
    if max(image.size) > LONGEST_SIDE_PX:
        image = image.reduce(-(-max(image.size) // LONGEST_SIDE_PX))
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return Picture(jpeg.getvalue(), _embed(image))


def _blur(image: Image.Image, box: PixelBox) -> None:
    x0, y0, x1, y1 = box
    margin = 0.1 * min(x1 - x0, y1 - y0) + 2
    left, top, right, bottom = np.clip([x0 - margin, y0 - margin, x1 + margin, y1 + margin], 0, image.size * 2)
    region = int(left), int(top), int(right), int(bottom)
    if region[2] > region[0] and region[3] > region[1]:
        patch = image.crop(region)
        coarse = patch.resize((BLUR_CELLS, BLUR_CELLS), Resampling.BOX)
        image.paste(coarse.resize(patch.size, Resampling.BILINEAR), region)


def _embed(image: Image.Image) -> Embedding:
    """The layout of light and colour, less their means, so that dimming the room changes little."""
    thumbnail = image.resize((96, 72), Resampling.NEAREST).resize((12, 9), Resampling.BILINEAR)
    cells = np.asarray(thumbnail, np.float32).reshape(-1, 3) @ _OPPONENT_COLORS.T
    vector = np.append(cells - cells.mean(axis=0), 30.0)  # the constant keeps a blank wall's noise from counting
    return Embedding(MODEL, (vector / np.linalg.norm(vector)).astype(np.float32))
