"""One GIF palette for a whole film, so that each frame stores only what changed."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageColor

_COLORS = 200
_APART = 10  # a colour nearer than this to an exact one could take its pixels
_DAMPING = 0.3  # of how often a colour occurs: a small red cup must not lose out to a large wall


def palette_for(sample: Image.Image, exact: Iterable[str]) -> Image.Image:
    """What `Image.quantize` takes: the `exact` colours, and the rest chosen to suit a sample picture."""
    fixed = np.array([ImageColor.getrgb(color) for color in exact])
    counted = sample.point(lambda value: value // 4 * 4 + 2).getcolors(64**3) or []
    pixels = np.repeat([color for _, color in counted], [round(count**_DAMPING) for count, _ in counted], axis=0)
    chosen = Image.fromarray(pixels[None].astype(np.uint8)).quantize(_COLORS).getpalette() or []
    free = np.reshape(chosen, (-1, 3))[:_COLORS]
    free = free[np.linalg.norm(free[:, None] - fixed, axis=2).min(axis=1) > _APART]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([fixed, free]).ravel().tolist())
    return palette
