"""Turns looks into forecasts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from emem_ros.memory.durations import spoken
from emem_ros.memory.habits.shelf import DictShelf, Records, Shelf
from emem_ros.memory.look import Forecast, Look
from emem_ros.memory.records import GRIPPER
from emem_ros.memory.validity import STAYED_AT_PERIOD, Validity


class ValidityRow(NamedTuple):
    label: str
    configured_s: float
    learned_s: float
    pinned: bool
    evidence: int


@dataclass
class _Track:
    label: str = ""
    site: str = ""
    t: float = 0.0
    trust: float = 1.0
    before: list[str] = field(default_factory=list)
    missed: list[Any] = field(default_factory=list)


@dataclass
class _Searches:
    entries: list[Any] = field(default_factory=list)


class Learner:
    def __init__(
        self, validity: Validity, time_zone: str = "UTC", learning: bool = True, shelf: Shelf | None = None
    ) -> None:
        shelf = DictShelf() if shelf is None else shelf
        self._validity = validity
        self._tracks = Records(shelf, "v0/track/", _Track, 4096)
        self._searches = Records(shelf, "v0/searches/", _Searches, 1024)

    def observe(self, look: Look) -> None:
        for seen in look.seen:
            track = self._tracks.edit(seen.object)
            if track.site and look.t < track.t:
                continue
            track.before = [site for site in dict.fromkeys([track.site, *track.before]) if site not in ("", GRIPPER)][
                :6
            ]
            track.label, track.site, track.t, track.missed = seen.label, seen.site, look.t, []
            track.trust = min(seen.trust, 0.9) if seen.how == "told" else seen.trust
        for missed in look.missed:
            if self._tracks.get(missed.object):
                track = self._tracks.edit(missed.object)
                track.missed = [*track.missed[-63:], [look.t, missed.site, missed.recall]]
        for site, recall in look.searched.items():
            log = self._searches.edit(site)
            log.entries = [*log.entries[-15:], [look.t, recall, None if look.labels is None else sorted(look.labels)]]

    def forecast(self, object: str, t: float) -> Forecast:
        track = self._tracks.get(object)
        if track is None:
            raise KeyError(object)
        period_s = self._validity.period_s(track.label, track.site)
        if track.site == GRIPPER:
            return Forecast({GRIPPER: 1.0}, 0.0, period_s)
        others = [site for site in track.before if site != track.site]
        stays = track.trust * STAYED_AT_PERIOD ** (max(t - track.t, 0) / period_s)
        share = (1 - stays) / (len(others) + 1)
        sites = {track.site: max(stays, 1e-6), **dict.fromkeys(others, share)}
        for site in sites:
            log = self._searches.get(site) or _Searches()
            recalls = {at: recall for at, recall, labels in log.entries if labels is None or track.label in labels}
            recalls |= {at: recall for at, where, recall in track.missed if where == site}
            for at, recall in recalls.items():
                sites[site] *= max(1 - recall, 0.01) if track.t < at <= t else 1
        elsewhere = share + 0.1 * (1 - sum(sites.values()) - share)
        total = sum(sites.values()) + elsewhere
        return Forecast({site: p / total for site, p in sites.items()}, elsewhere / total, period_s)

    def explain(self, object: str, t: float, spell: Callable[[str], str] = str) -> list[str]:
        return [f"Its validity period is {spoken(self.forecast(object, t).validity_s)}."]

    def validities(self) -> list[ValidityRow]:
        return []

    def forget(self, object: str) -> None:
        self._tracks.delete(object)

    def relabel(self, object: str, label: str) -> None:
        if self._tracks.get(object):
            self._tracks.edit(object).label = label

    def checkpoint(self) -> None:
        self._tracks.save()
        self._searches.save()
