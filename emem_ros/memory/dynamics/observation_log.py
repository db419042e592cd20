"""A bounded record of the looks that bore on one object, from which its routine is fitted."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from emem_ros.common.durations import DAY, MINUTE
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.last_seen import MOST_SITES

SPACING_S = 10 * MINUTE  # looks closer together than this are one piece of evidence
UNLIKELY = 1e-5  # the likelihood of a sighting if the object is somewhere else
_KEPT, _LIMIT = 896, 1024  # rows: after thinning, and before
_SPAN_S = 140 * DAY
_OFTEN_NOWHERE = 0.12  # a share of looks that overlooking does not explain


@dataclass
class ObservationLog:
    """Row by row, the likelihood of what a look saw in each state. State 0 is elsewhere; the sites follow."""

    sites: list[str] = field(default_factory=list)
    local_s: Floats = field(default_factory=lambda: np.zeros(0))
    likelihood: Floats = field(default_factory=lambda: np.zeros((0, 1), np.float32))
    unfitted: int = 0  # rows since the routine was fitted

    def sightings(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are sightings at one of its sites, and their states."""
        rows = np.flatnonzero(self.likelihood[:, 0] < 1)
        return rows, self.likelihood[rows].argmax(axis=1)

    def sighted_at(self, offset_s: float) -> list[tuple[float, str]]:
        """When and where it was seen, given how far the home's clock is ahead."""
        rows, states = self.sightings()
        return list(zip((self.local_s[rows] - offset_s).tolist(), (self.sites[k - 1] for k in states), strict=True))

    def vain_looks(self, site: str) -> list[tuple[float, float]]:
        """The local time and the recall of each."""
        if site not in self.sites:
            return []
        recalls = 1 - self.likelihood[:, 1 + self.sites.index(site)]
        rows = (self.likelihood[:, 0] == 1) & (recalls > 0)
        return list(zip(self.local_s[rows].tolist(), recalls[rows].tolist(), strict=True))

    def novelty(self) -> float:
        """The chance that a move is to a new site: by Good and Turing, the share of moves to a site seen only once."""
        _, states = self.sightings()
        return float(np.count_nonzero(np.bincount(states) == 1) / (np.count_nonzero(np.diff(states)) + 4))

    def since(self, local_s: float) -> ObservationLog:
        later = self.local_s > local_s
        return replace(self, local_s=self.local_s[later], likelihood=self.likelihood[later])

    def evidence(self) -> Floats:
        """The likelihoods to fit to. A search speaks against elsewhere too: it covers places that the object has not
        been seen at. That does not hold for a thing that leaves the home, and so is often at none of its sites.
        """
        evidence, vain = self.likelihood.astype(float), self.likelihood[:, 0] == 1
        nowhere = np.count_nonzero(vain & (evidence[:, 1:].max(axis=1) < 0.5))
        leaves_home = nowhere / (nowhere + np.count_nonzero(~vain) + 1) / _OFTEN_NOWHERE
        evidence[vain, 0] = np.maximum(np.sqrt(evidence[vain].min(axis=1)), min(leaves_home**2, 1.0))
        return evidence

    def add_sighting(self, local_s: float | list[float], site: str, doubt: float) -> None:
        if site not in self.sites:
            self._add_site(site)
        row = np.full(len(self.sites) + 1, min(max(doubt, UNLIKELY), 0.9), np.float32)
        row[1 + self.sites.index(site)] = 1
        self._append(local_s, row)

    def add_vain_look(self, local_s: float, recalls: dict[str, float]) -> None:
        row = np.array([1.0, *(max(1 - recalls.get(site, 0.0), 0.01) for site in self.sites)], np.float32)
        if len(self.local_s) and local_s - self.local_s[-1] < SPACING_S and self.likelihood[-1, 0] == 1:
            self.likelihood[-1] = np.minimum(self.likelihood[-1], row)
        elif row.min() < 1:
            self._append(local_s, row)

    def _add_site(self, site: str) -> None:
        """Until now the site was a part of elsewhere. The one that is least in use may have to go back into it."""
        if len(self.sites) >= MOST_SITES:
            rows, states = self.sightings()
            use = np.bincount(states, 0.99 ** (len(self.local_s) - rows), len(self.sites) + 1)
            state = 1 + int(use[1:].argmin())
            self.likelihood[:, 0] = np.maximum(self.likelihood[:, 0], self.likelihood[:, state])
            self.likelihood = np.delete(self.likelihood, state, axis=1)
            del self.sites[state - 1]
        found_elsewhere = self.likelihood.min(axis=1, keepdims=True) <= UNLIKELY
        self.likelihood = np.hstack([self.likelihood, np.where(found_elsewhere, UNLIKELY, self.likelihood[:, :1])])
        self.likelihood = self.likelihood.astype(np.float32)
        self.sites.append(site)

    def _append(self, local_s: float | list[float], row: Floats) -> None:
        times = np.concatenate([self.local_s, np.ravel(local_s)])
        order, added = times.argsort(kind="stable"), len(times) - len(self.local_s)
        self.local_s, self.unfitted = times[order], self.unfitted + added
        self.likelihood = np.concatenate([self.likelihood, *[row[None]] * added]).take(order, axis=0)
        if len(self.local_s) > _LIMIT or self.local_s[-1] - self.local_s[0] > _SPAN_S:
            self._thin()

    def _thin(self) -> None:
        """Drops rows as if by lot, old ones sooner: a regular pattern would beat against a robot's schedule."""
        count = len(self.local_s)
        lot = np.random.RandomState(int(self.local_s[-1]) % 2**32).random_sample(count) * np.arange(count, 0, -1)
        kept = np.sort(np.argsort(lot, kind="stable")[:_KEPT]) if count > _LIMIT else np.arange(count)
        kept = kept[self.local_s[-1] - self.local_s[kept] <= _SPAN_S]
        self.local_s, self.likelihood = self.local_s[kept], self.likelihood[kept]
