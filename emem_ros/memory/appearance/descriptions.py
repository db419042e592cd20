"""How well words fit each object's crops, against what else those may show."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.appearance.gallery import Gallery
from emem_ros.memory.appearance.vocabulary import COLORS, PROMPTS, RIVALS
from emem_ros.model.view import ImageTextModel

FITS, DENIED = -1.2, -3.0  # leads over the best rival, in hundredths of a cosine
USUAL_SHARE = 0.5  # of what all crops have in common, which favours some words whatever is shown


def leads(gallery: Gallery, model: ImageTextModel, words: str) -> dict[str, float]:
    """By object. Words with a colour fit only where no other colour would fit better."""
    tracks, said = gallery.tracks(), words.replace("grey", "gray").split()
    if not tracks:
        return {}
    crops = [np.mean(np.array([crop.vector for crop in gallery.latest(track)]), axis=0) for track in tracks]
    pictures = 100 * (crops / np.linalg.norm(crops, axis=1, keepdims=True) - USUAL_SHARE * gallery.usual)
    own = pictures @ vectors(model, (" ".join(said),))[0]
    apart = [not ({*rival.split()} <= {*said} or {*said} <= {*rival.split()}) for rival in RIVALS]
    lead = own - (pictures @ vectors(model, RIVALS)[apart].T).max(axis=1)
    if len(colors := [word for word in said if word in COLORS]) == 1 and lead.max() > FITS:
        recolored = (
            " ".join(other if word in colors else word for word in said) for other in COLORS if other not in colors
        )
        lead[own < (pictures @ vectors(model, tuple(recolored)).T).max(axis=1)] = DENIED
    return dict(zip((track.name for track in tracks), lead.tolist(), strict=True))


@lru_cache(maxsize=256)
def vectors(model: ImageTextModel, texts: Sequence[str]) -> Floats:
    summed = np.sum([model.embed_texts([prompt.format(text) for text in texts]) for prompt in PROMPTS], axis=0)
    return np.asarray(summed / np.linalg.norm(summed, axis=1, keepdims=True))
