"""What an object looks like: a colour word, and a vector that tells it from others of its kind."""

from __future__ import annotations

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.view import Embedding
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.lifting.boxes import Lifted
from emem_ros.perception.lifting.samples import GRID, RING

MODEL = "colour-texture-1"
HUES, GREYS = 12, 3
COLOR_WORDS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "gray", "white")
_RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _BROWN, _BLACK, _GRAY, _WHITE = range(len(COLOR_WORDS))
_HUE_ENDS_DEG = np.array([15, 42, 68, 170, 258, 305, 342])
_HUE_WORDS = np.array([_RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _RED])
_EVERY_OTHER = np.s_[RING + 1 : RING + GRID : 2]
_MIDDLE = np.pad(np.ones((GRID // 2 - 4,) * 2, bool), 2)


def appearances(rgb: Rgb, lifted: Lifted) -> list[tuple[str | None, Embedding]]:
    """For each box, from the object's own pixels; where depth did not show which those are, from the box's middle."""
    samples, count = lifted.samples, len(lifted.body)
    body = lifted.body[:, _EVERY_OTHER, _EVERY_OTHER]
    owner, row, column = np.nonzero(body | (_MIDDLE & ~body.any(axis=(1, 2), keepdims=True)))
    pixels = rgb[samples.v[:, _EVERY_OTHER, 0][owner, row], samples.u[:, 0, _EVERY_OTHER][owner, column]]
    hue_deg, saturation, value = _hsv(pixels)
    # Hue means little in a pale or a dark pixel.
    vividness = np.clip((saturation - 0.15) / 0.2, 0, 1) * np.clip((saturation * value - 0.04) / 0.08, 0, 1)

    words = _word_of(hue_deg, saturation, value, vividness)
    votes = np.bincount(owner * len(COLOR_WORDS) + words, minlength=count * len(COLOR_WORDS)).reshape(count, -1)
    clear = votes.max(axis=1) > 0.4 * votes.sum(axis=1)

    hues = _histogram(owner, count, hue_deg * (HUES / 360), vividness, HUES)
    greys = _histogram(owner, count, np.clip((value - 0.15) / 0.65, 0, 1) * (GREYS - 1), 1 - vividness, GREYS)
    total = np.maximum(votes.sum(axis=1), 1)
    mean, square = (np.bincount(owner, moment, count) / total for moment in (value, value**2))
    contrast = np.sqrt(np.maximum(square - mean**2, 0)) / (mean + 0.1)
    vectors = np.column_stack([(np.hstack([hues, greys]) / total[:, None]) ** 0.75, 0.5 * contrast + 1e-6])
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    return [
        (COLOR_WORDS[word] if is_clear else None, Embedding(MODEL, vector))
        for word, is_clear, vector in zip(votes.argmax(axis=1).tolist(), clear.tolist(), vectors, strict=True)
    ]


def _hsv(pixels: Rgb) -> tuple[Floats, Floats, Floats]:
    red, green, blue = np.ascontiguousarray(pixels.T, np.float32) / 255
    value = np.maximum(np.maximum(red, green), blue)
    chroma = value - np.minimum(np.minimum(red, green), blue)
    hue_deg = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue))
    return np.where(hue_deg < 0, hue_deg + 360, hue_deg), chroma / np.maximum(value, 1e-3), value


def _word_of(hue_deg: Floats, saturation: Floats, value: Floats, vividness: Floats) -> np.ndarray:
    words = _HUE_WORDS[np.searchsorted(_HUE_ENDS_DEG, hue_deg)]
    words[(words == _ORANGE) & ((value < 0.5) | ((saturation < 0.7) & (value < 0.8)))] = _BROWN
    words[(words == _RED) & (saturation < 0.45) & (value > 0.7)] = _PINK
    return np.where(vividness > 0.5, words, _BLACK + (value > 0.27) + (value > 0.58))


def _histogram(owner: np.ndarray, count: int, position: Floats, weight: Floats, bins: int) -> Floats:
    """Each value is shared between its two nearest bins, so that a small change of light is a small change here."""
    lower = position.astype(int)
    upper_share = position - lower
    low = np.bincount(owner * bins + lower % bins, weight * (1 - upper_share), count * bins)
    high = np.bincount(owner * bins + (lower + 1) % bins, weight * upper_share, count * bins)
    return (low + high).astype(np.float32).reshape(count, bins)
