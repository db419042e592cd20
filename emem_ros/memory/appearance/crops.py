"""Cuts small pictures of objects out of frames. A crop is taken when an object looks new, and not in each frame."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import Camera, Picture, PixelBox

if TYPE_CHECKING:
    from PIL.Image import Image

MARGIN, MARGIN_PX = 0.08, 3
SMALLEST_PX, LARGEST_PX = 12, 256
SAME_PICTURE = 0.9  # the correlation of two thumbnails
BETTER = 1.5  # times as wide in the image: within one visit, only such a view is worth another crop
HUES, GREYS = 12, 4


class Cropper:
    def __init__(self) -> None:
        self._last: dict[
            str, tuple[float, float, float]
        ] = {}  # by object: its stay, and the time and worth of its crop

    def take(
        self, parts: Parts, shown: Iterable[tuple[Track, Observation]], camera: Camera, picture: Picture, t: float
    ) -> None:
        image, lens = None, camera.intrinsics
        for track, seen in shown:
            box = seen.detection.box_px
            if box is None or not track.present or track.last_seen != t or not self._wants(track, seen, box, t):
                continue
            if parts.tracks.get(track.name) is track and (image := image or decode(picture.jpeg)):
                x0, y0, x1, y1 = np.multiply(box, (image.width / lens.width, image.height / lens.height) * 2).tolist()
                if max(x1 - x0, y1 - y0) >= SMALLEST_PX and (crop := cut(image, (x0, y0, x1, y1))):
                    _keep(parts, track, crop, t)

    def _wants(self, track: Track, seen: Observation, box: PixelBox, t: float) -> bool:
        """Once a visit, after a move, and for a much better view."""
        worth = max(box[2] - box[0], box[3] - box[1]) * (0.5 if seen.detection.truncated else 1.0)
        since, then, best = self._last.get(track.name, (None, t, 0.0))
        wanted = since != track.since or t - then > VISIT_GAP_S or worth > BETTER * best
        if len(self._last) > 10_000:
            self._last.clear()
        self._last[track.name] = track.since, t, worth if wanted else best
        return wanted


def _keep(parts: Parts, track: Track, crop: Image, t: float) -> None:
    """One that looks like a crop of this stay needs no new vector."""
    thumbnail = crop.resize((12, 12), 4).tobytes()
    for number, then, other in parts.crops.thumbnails(track.name):
        if other and then >= track.since and _correlation(thumbnail, other) > SAME_PICTURE:
            return parts.crops.renew(number, t)
    parts.crops.add(track.name, t, encode(crop), colors_of(crop), thumbnail)


def _correlation(one: bytes, other: bytes) -> float:
    a, b = (np.frombuffer(each, np.uint8).reshape(-1, 3).astype(float) for each in (one, other))
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    return float((2 * (a * b).sum() + 1) / ((a * a + b * b).sum() + 1))


def decode(jpeg: bytes) -> Image | None:
    """None for what is no picture."""
    from PIL import Image

    try:
        return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def cut(image: Image, box: PixelBox) -> Image | None:
    """With a margin. None for a box that is not on the image."""
    x0, y0, x1, y1 = box
    if not (x0 < x1 and y0 < y1 and x0 < image.width and y0 < image.height and x1 > 0 and y1 > 0):
        return None
    margin = MARGIN * max(x1 - x0, y1 - y0) + MARGIN_PX
    edges = np.clip([x0 - margin, y0 - margin, x1 + margin, y1 + margin], 0, image.size * 2)
    crop = image.crop(tuple(edges.astype(int).tolist()))
    crop.thumbnail((LARGEST_PX, LARGEST_PX))
    return crop


def encode(crop: Image) -> bytes:
    jpeg = io.BytesIO()
    crop.save(jpeg, "JPEG", quality=92, subsampling=0)
    return jpeg.getvalue()


def colors_of(crop: Image) -> Floats:
    """A unit vector of the hues and greys in which a crop differs from its border. Image-text models see little
    difference between a red pen and a blue one."""
    small = crop.resize((40, 40), 4)
    rgb, hsv = (np.asarray(each, np.float32) / 255 for each in (small, small.convert("HSV")))
    border = np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]])[::4]
    apart = np.sort(np.linalg.norm(rgb[:, :, None] - border, axis=3), axis=2)[:, :, len(border) // 5]
    offsets = np.linspace(-1, 1, 40) ** 2
    weight = (np.clip((apart - 0.08) / 0.15, 0.002, 1) * np.exp(-offsets - offsets[:, None])).ravel()
    hue, saturation, value = hsv.reshape(-1, 3).T
    vivid = np.clip((saturation - 0.25) / 0.25, 0, 1) * np.clip((saturation * value - 0.06) / 0.1, 0, 1)
    to_hues = np.abs((hue[:, None] * HUES - np.arange(HUES) + HUES / 2) % HUES - HUES / 2)
    to_greys = np.abs(np.clip((value[:, None] - 0.15) / 0.75, 0, 1) * (GREYS - 1) - np.arange(GREYS))
    bins = np.append((weight * vivid) @ (1 - to_hues).clip(0), (weight * (1 - vivid)) @ (1 - to_greys).clip(0))
    return np.asarray(np.sqrt(bins / bins.sum()), np.float32)
