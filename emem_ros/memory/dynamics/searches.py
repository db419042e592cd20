"""A bounded log of searches per site. A look writes only here; an object reads it when it is next needed."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

from emem_ros.memory.dynamics.last_seen import MOST_SITES, LastSeen
from emem_ros.memory.dynamics.look import Look, Missed
from emem_ros.memory.dynamics.records import RecordCache

BEST_RECALL = 1 - 1e-6  # no search is perfect
_KEPT, _LIMIT = 32, 48  # entries of one site: after thinning, and before

Search = tuple[float, float]  # when, and the recall


@dataclass
class _SiteLog:
    entries: list[list[Any]] = field(default_factory=list)  # t, recall, the look's serial, its vocabulary; by time


@dataclass
class _Vocabulary:
    labels: list[str] = field(default_factory=list)


class Searches:
    def __init__(self, cache: RecordCache) -> None:
        self._logs = cache.records("searches", _SiteLog, 1024)
        self._vocabularies = cache.records("vocabulary", _Vocabulary, 64)

    def add(self, look: Look, serial: int) -> None:
        vocabulary = "" if look.labels is None or not look.searched else self._register(look.labels)
        for site, recall in look.searched.items():
            if recall > 0:
                _insert(self._logs.edit(site).entries, [look.t, min(recall, BEST_RECALL), serial, vocabulary])

    def add_missed(self, last: LastSeen, missed: Missed, t: float, serial: int) -> None:
        """Copies what the site's log says of the object, so that this look's entry there is never read for it."""
        entries = [list(search) for search in self.in_vain(last, missed.site, math.inf)]
        _insert(entries, [t, min(missed.recall, BEST_RECALL) if missed.recall > 0 else 0.0])
        last.missed[missed.site], last.missed_until[missed.site] = entries, serial
        if len(last.missed) > 2 * MOST_SITES:
            oldest = min((site for site in last.missed if site != last.site), key=last.missed_until.__getitem__)
            del last.missed[oldest], last.missed_until[oldest]

    def in_vain(self, last: LastSeen, site: str, until: float) -> list[Search]:
        """The searches of a site that could have found the object since its last sighting, oldest first."""
        found = [(t, recall) for t, recall in last.missed.get(site, ()) if recall and t <= until]
        log, covered = self._logs.get(site), last.missed_until.get(site, 0)
        for t, recall, serial, vocabulary in reversed(log.entries if log else ()):
            if (t, serial) <= (last.t, last.serial):
                break
            if serial > covered and t <= until and self._speaks_of(vocabulary, last.label):
                found.append((t, recall))
        return sorted(found)

    def _register(self, labels: frozenset[str]) -> str:
        name = _digest(labels)
        if self._vocabularies.get(name) is None:
            self._vocabularies.set(name, _Vocabulary(sorted(labels)))
        return name

    def _speaks_of(self, name: str, label: str) -> bool:
        vocabulary = self._vocabularies.get(name) if name else None
        return vocabulary is None or label in vocabulary.labels


@lru_cache(maxsize=64)
def _digest(labels: frozenset[str]) -> str:
    return hashlib.sha256(ascii(sorted(labels)).encode()).hexdigest()[:12]


def _insert(entries: list[list[Any]], entry: list[Any]) -> None:
    """Keeps the entries in time order and few: those go that are weak, or soon followed by another for their age."""
    entries.append(entry)
    if len(entries) > 1 and entries[-2][0] > entry[0]:
        entries.sort(key=lambda other: other[0])
    if len(entries) > _LIMIT:
        now = entries[-1][0]
        while len(entries) > _KEPT:
            worth = [a[1] * (b[0] - a[0] + 1) / (now - a[0] + 1) for a, b in pairwise(entries[:-3])]
            del entries[worth.index(min(worth))]
