"""Where a class turns up at each time of day, and so where one of its objects goes when it leaves."""

from __future__ import annotations

from dataclasses import dataclass, field

from emem_ros.common.durations import DAY
from emem_ros.memory.dynamics.last_seen import LastSeen
from emem_ros.memory.dynamics.periods import COMES_BACK
from emem_ros.memory.dynamics.records import RecordCache

_PARTS = 12  # of a day
_MOST_SITES = 12  # of one class
_OFFERED = 5  # of them, to one object
_MEMORY = 300.0  # at this many counts all are halved, so that old habits fade
_CLASS_WEIGHT = 4.0  # the whole class counts as at most this many of the object's own stays
_NOVELTY = 1.0  # and somewhere new as this many, plus one for each other site where it has stayed only once
_LEAST_ELSEWHERE = 0.05
_CACHED = 4096


@dataclass
class _Counts:
    counts: dict[str, list[float]] = field(default_factory=dict)  # site: sightings in each part of the day
    crowded_out: float = 0.0
    total: float = 0.0


class DestinationPrior:
    def __init__(self, cache: RecordCache) -> None:
        self._classes = cache.records("haunts", _Counts, 1024)
        self._cached: dict[tuple[str, str, int], tuple[dict[str, float], float]] = {}  # until the next sighting

    def add(self, label: str, site: str, local_s: float, weight: float) -> None:
        if site.startswith("@"):  # one object's spot says nothing about the next one's
            return
        seen = self._classes.edit(label)
        self._cached.clear()
        if site not in seen.counts:
            if len(seen.counts) >= _MOST_SITES:
                rarest = min(seen.counts, key=lambda name: sum(seen.counts[name]))
                seen.crowded_out += sum(seen.counts.pop(rarest))
            seen.counts[site] = [0.0] * _PARTS
        seen.counts[site][_part(local_s)] += weight
        seen.total += weight
        if seen.total > _MEMORY:
            seen.counts = {name: [count / 2 for count in counts] for name, counts in seen.counts.items()}
            seen.total, seen.crowded_out = seen.total / 2, seen.crowded_out / 2

    def destinations(self, last: LastSeen, local_s: float) -> dict[str, float]:
        """Where the object is once it has been picked up. What is short of 1 is elsewhere."""
        weights = {site: count for site, count in last.stays.items() if site != last.site}
        novelty = _NOVELTY + sum(count for count in weights.values() if count <= 1)
        key = last.label, "" if last.site.startswith("@") else last.site, _part(local_s)
        if key not in self._cached:
            if len(self._cached) >= _CACHED:
                self._cached.clear()
            self._cached[key] = self._of_class(*key)
        of_class, unlisted = self._cached[key]
        for site, weight in of_class.items():
            weights[site] = weights.get(site, 0.0) + weight
        total = max(sum(weights.values()) + unlisted + novelty, sum(weights.values()) / (1 - _LEAST_ELSEWHERE))
        same_site = COMES_BACK + (1 - COMES_BACK) * last.shifts / (last.shifts + sum(last.stays.values()) + 1)
        return {last.site: same_site, **{site: (1 - same_site) * weight / total for site, weight in weights.items()}}

    def _of_class(self, label: str, left: str, part: int) -> tuple[dict[str, float], float]:
        seen = self._classes.get(label) or _Counts()
        totals = {site: sum(counts) for site, counts in seen.counts.items() if site != left}
        now = {
            site: counts[part] + 0.4 * (counts[part - 1] + counts[(part + 1) % _PARTS]) + 0.03 * totals[site]
            for site, counts in seen.counts.items()
            if site in totals
        }
        listed = sum(totals.values())
        if not listed:
            return {}, 0.0
        offered = sorted(totals, key=totals.__getitem__, reverse=True)[:_OFFERED]
        total = listed + seen.crowded_out
        strength = _CLASS_WEIGHT * total / (total + _CLASS_WEIGHT)
        scale = strength * listed / total / sum(now.values())
        weights = {site: scale * now[site] for site in offered}
        return weights, max(strength - sum(weights.values()), 0.0)


def _part(local_s: float) -> int:
    return int(local_s % DAY / DAY * _PARTS) % _PARTS
