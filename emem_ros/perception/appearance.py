"""What an object looks like: a colour word, and a vector that tells it from others of its kind."""

from __future__ import annotations

from functools import cache
from itertools import pairwise

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.view import Embedding
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.lifting.boxes import Lifted
from emem_ros.perception.lifting.samples import GRID, IS_RING, RING

MODEL = "colour-2"
HUES, GREYS = 12, 5
COLOR_WORDS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "gray", "white")
_RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _BROWN, _BLACK, _GRAY, _WHITE = range(len(COLOR_WORDS))
_HUE_ENDS_DEG = np.array([15, 42, 68, 170, 258, 305, 342])
_HUE_WORDS = np.array([_RED, _ORANGE, _YELLOW, _GREEN, _BLUE, _PURPLE, _PINK, _RED])
_offsets = (np.arange(GRID + 2 * RING) - RING + 0.5) / GRID - 0.5
_CENTRALITY = (np.exp(-(_offsets[:, None] ** 2 + _offsets**2) / (2 * 0.5**2)) * ~IS_RING).astype(np.float32)
_ON_LATTICE = np.add.outer(*[np.arange(GRID + 2 * RING)] * 2) % 2 == 0  # every other sample is enough
_OWN, _OTHER = (
    0.2,
    0.02,
)  # what is left of a colour that the ring has too, where the depth shows the object, and elsewhere
_LEVELS = 16  # of red, green and blue


def appearances(rgb: Rgb, lifted: Lifted) -> list[tuple[str | None, Embedding]]:
    """For each box, the colours of the object's own pixels.

    The depth shows some of those, but not what is thin, black or shiny, and it is out of register at the edges. So
    what counts most is the colour that the box has more of than the ring around it.
    """
    samples, count = lifted.samples, len(lifted.body)
    owner, row, column = np.nonzero(samples.in_image & (samples.own | IS_RING) & _ON_LATTICE)
    red, green, blue = (rgb[samples.v[owner, row, 0], samples.u[owner, 0, column]] // (256 // _LEVELS)).T.astype(
        np.intp
    )
    shares = _palette()[(red * _LEVELS + green) * _LEVELS + blue]
    central, own = _CENTRALITY[row, column], lifted.body[owner, row, column]
    parts = np.stack([central * own, central * ~own, IS_RING[row, column]]).astype(np.float32)
    ends = np.searchsorted(owner, np.arange(count + 1))
    sums = np.array([parts[:, a:b] @ shares[a:b] for a, b in pairwise(ends)])
    body, rest, ring = sums.swapaxes(0, 1)
    mass = sums[..., : len(COLOR_WORDS)].sum(axis=2, keepdims=True)
    ring /= np.maximum(mass[:, 2], 1)
    figure = np.maximum(body - ring * mass[:, 0], _OWN * body) + np.maximum(rest - ring * mass[:, 1], _OTHER * rest)
    words, bins = np.split(figure, [len(COLOR_WORDS)], axis=1)
    vectors = (bins + 1e-6) ** 0.5
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    clear = words.max(axis=1) > 0.4 * words.sum(axis=1)
    return [
        (COLOR_WORDS[word] if is_clear else None, Embedding(MODEL, vector))
        for word, is_clear, vector in zip(words.argmax(axis=1).tolist(), clear.tolist(), vectors, strict=True)
    ]


@cache
def _palette() -> Floats:
    """For each colour: its word, one-hot; then its shares of the bins of hue and of grey."""
    levels = (np.arange(_LEVELS) + 0.5) * (256 / _LEVELS)
    hue_deg, saturation, value = _hsv(np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1).reshape(-1, 3))
    # Hue means little in a pale or a dark pixel.
    vividness = np.clip((saturation - 0.15) / 0.2, 0, 1) * np.clip((saturation * value - 0.04) / 0.1, 0, 1)
    words = np.eye(len(COLOR_WORDS))[_word_of(hue_deg, saturation, value, vividness)]
    hues = _between_bins(hue_deg * (HUES / 360), HUES) * vividness[:, None]
    greys = _between_bins(np.clip((value - 0.12) / 0.73, 0, 1) * (GREYS - 1), GREYS) * (1 - vividness[:, None])
    return np.hstack([words, hues, greys]).astype(np.float32)


def _hsv(pixels: Floats) -> tuple[Floats, Floats, Floats]:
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


def _between_bins(position: Floats, bins: int) -> Floats:
    """Each value is shared between its two nearest bins, so that a small change of light is a small change here."""
    lower, one_hot = position.astype(int), np.eye(bins)
    upper_share = (position - lower)[:, None]
    shares: Floats = one_hot[lower % bins] * (1 - upper_share) + one_hot[(lower + 1) % bins] * upper_share
    return shares
