"""What a baseline may know of one object when it is asked."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.trial import UNSEEN, Patrols


@dataclass(frozen=True)
class Past:
    """Its places are those where the object was ever seen, and then one that stands for all others."""

    places: np.ndarray
    t: Floats  # of the patrols
    seen: np.ndarray  # (patrol, place)
    inspected: np.ndarray  # (patrol, place)
    asked_t: Floats

    @staticmethod
    def of(patrols: Patrols, thing: int, asked_t: Floats) -> Past:
        seen_at = patrols.seen_at[:, thing]
        places = np.unique(seen_at[seen_at != UNSEEN])
        seen, inspected = (
            np.pad(table, ((0, 0), (0, 1))) for table in (seen_at[:, None] == places, patrols.inspected[:, places])
        )
        return Past(places, patrols.t, seen, inspected, asked_t)

    def index_of(self, places: np.ndarray) -> np.ndarray:
        return np.where(np.isin(places, self.places), np.searchsorted(self.places, places), len(self.places))

    @cached_property
    def before(self) -> np.ndarray:
        """(question, patrol): whether the patrol had taken place."""
        return self.t <= self.asked_t[:, None]

    @cached_property
    def last_sighting(self) -> np.ndarray:
        """For each question the patrol that last saw the object, or -1."""
        return np.where(self.before & self.seen.any(axis=1), np.arange(len(self.t)), -1).max(axis=1)

    @cached_property
    def last_place(self) -> Floats:
        """(question, place): 1 where it was last seen."""
        return self.seen[self.last_sighting] * (self.last_sighting >= 0)[:, None].astype(float)

    @cached_property
    def age_s(self) -> Floats:
        return np.maximum(self.asked_t - self.t[self.last_sighting], 0.0)

    @cached_property
    def other_places(self) -> Floats:
        """Where else it has been seen, by frequency."""
        return normalised(self.frequency() * (1 - self.last_place))

    def frequency(self, weights: Floats | float = 1.0) -> Floats:
        """The share of the earlier sightings at each place. `weights` are (question, patrol)."""
        return normalised((self.before * weights) @ self.seen)

    def staying(self, chance: Floats, otherwise: Floats) -> Floats:
        """Each question's `chance` goes to the last place, and the rest as in `otherwise`."""
        return chance[:, None] * self.last_place + (1 - chance[:, None]) * otherwise


def normalised(weights: Floats) -> Floats:
    """Rows of zeros stay so."""
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-300)
