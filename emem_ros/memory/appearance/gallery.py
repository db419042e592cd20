"""The vectors of the objects' crops, as one question or one batch of new vectors reads them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.crops import Crop
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import ImageTextModel

MOST_CROPS = 5000  # the newest
MOST_AT_A_QUESTION = 64  # that still wait for their vectors
COLOR_WEIGHT = 0.55


class Gallery:
    """With a `model`, crops that still wait get their vectors for now. With none, the store's last model's are read."""

    def __init__(self, parts: Parts, model: ImageTextModel | None = None) -> None:
        self.parts, self.model = parts, model.name if model else parts.crops.model()
        waiting = parts.crops.waiting(self.model, MOST_AT_A_QUESTION) if model else []
        vectors = model.embed_images([crop.jpeg for crop in waiting]) if model and waiting else ()
        self._fresh = dict(zip((crop.id for crop in waiting), vectors, strict=True))
        self.by_object = self._by_owner(parts.crops.of_objects(self.model, MOST_CROPS))
        self.by_name = self._by_owner(parts.crops.examples(self.model))
        every = [crop.vector for crops in self.by_object.values() for crop in crops]
        # What all crops have in common, such as the table under them, tells none from another.
        self.usual: Floats = np.sum(np.array(every), axis=0) / (len(every) + 1)

    def _by_owner(self, crops: Sequence[Crop]) -> dict[str, list[Crop]]:
        found = defaultdict(list)
        for crop in crops:
            if (vector := self._fresh.get(crop.id, crop.vector)) is not None:
                found[crop.owner].append(crop._replace(vector=vector))
        return dict(found)

    def tracks(self) -> list[Track]:
        return [track for name in self.by_object if (track := self.parts.tracks.get(name)) and track.confirmed]

    def latest(self, track: Track) -> list[Crop]:
        """Those of its last visit: an earlier one may show a thing that it was mistaken for."""
        crops = self.by_object[track.name]
        return [crop for crop in crops if crop.t >= min(crops[-1].t, max(track.since, crops[-1].t - 60))]

    def similarities(self, rows: Sequence[Sequence[Crop]], columns: Sequence[Sequence[Crop]]) -> Floats:
        """Between sets of crops, by the best pair. It is 1 for the same picture, and about 0 for unrelated things."""
        (vectors, colors, starts), (others, other_colors, other_starts) = map(self._stacked, (rows, columns))
        pairs = vectors @ others.T + COLOR_WEIGHT * (colors @ other_colors.T - 1)
        return np.asarray(np.maximum.reduceat(np.maximum.reduceat(pairs, starts, axis=0), other_starts, axis=1))

    def _stacked(self, sets: Sequence[Sequence[Crop]]) -> tuple[Floats, Floats, list[int]]:
        vectors = np.array([crop.vector for crops in sets for crop in crops]) - self.usual
        vectors /= np.maximum(1e-6, np.linalg.norm(vectors, axis=1, keepdims=True))
        starts = np.cumsum([0, *map(len, sets[:-1])]).tolist()
        return vectors, np.array([crop.colors for crops in sets for crop in crops]), starts
