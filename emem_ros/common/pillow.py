"""Pillow's constants, which Ubuntu 22.04's 9.0.1 has in `Image` itself and not yet in enumerations."""

from typing import Any

from PIL import Image

Resampling: Any = getattr(Image, "Resampling", Image)
NO_DITHER: Any = getattr(Image, "Dither", Image).NONE
