"""How good a set of forecasts was: wrong first guesses, Brier score and calibration."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.model.answers import Belief

BINS = 10


class Mark(NamedTuple):
    confidence: float  # of the first guess
    right: bool
    brier: float  # summed over the places, so from 0 to 2


class Bin(NamedTuple):
    confidence: float
    right: float
    forecasts: int


def mark(forecast: Mapping[Hashable, float], truth: Hashable) -> Mark:
    guess = max(forecast, key=forecast.__getitem__, default=None)
    brier = sum(share * share for share in forecast.values()) - 2 * forecast.get(truth, 0.0) + 1
    return Mark(forecast.get(guess, 0.0), guess in forecast and guess == truth, brier)


def by_place(belief: Belief) -> dict[Hashable, float]:
    """The chance of each named place. A place may have several candidates."""
    shares: dict[Hashable, float] = {}
    for candidate in belief.candidates:
        if candidate.place is not None:
            shares[candidate.place] = shares.get(candidate.place, 0.0) + candidate.probability
    return shares


@dataclass(frozen=True)
class Marks:
    rows: Floats  # (forecast, field of `Mark`)

    @staticmethod
    def of(marks: Iterable[Mark]) -> Marks:
        return Marks(np.array(list(marks), dtype=float).reshape(-1, len(Mark._fields)))

    @staticmethod
    def of_table(shares: Floats, truth: np.ndarray) -> Marks:
        """From forecasts as (forecast, place), and the index of each true place."""
        brier = (shares**2).sum(axis=1) - 2 * shares[np.arange(len(truth)), truth] + 1
        confidence = shares.max(axis=1, initial=0.0)
        return Marks(np.column_stack([confidence, (shares.argmax(axis=1) == truth) & (confidence > 0), brier]))

    @staticmethod
    def joined(parts: Iterable[Marks]) -> Marks:
        return Marks(np.concatenate([part.rows for part in parts]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> Marks:
        return Marks(self.rows[chosen])

    @property
    def wrong(self) -> float:
        return 1 - float(self.rows[:, 1].mean())

    @property
    def briers(self) -> Floats:
        return self.rows[:, 2]

    @property
    def brier(self) -> float:
        return float(self.briers.mean())

    @property
    def calibration_error(self) -> float:
        """How far the first guess's stated chance is from how often it came true, averaged over the bins."""
        return sum(abs(bin.confidence - bin.right) * bin.forecasts for bin in self.bins()) / len(self)

    def bins(self) -> list[Bin]:
        """The reliability diagram, without its empty bins."""
        index = np.minimum((self.rows[:, 0] * BINS).astype(int), BINS - 1)
        groups = (self.rows[index == number] for number in np.unique(index))
        return [Bin(float(rows[:, 0].mean()), float(rows[:, 1].mean()), len(rows)) for rows in groups]
