"""What was forecast in the past.

When a sighting ends an interval, the forecast over that interval is kept as a piecewise linear curve. A later question
about it is a look-up, whatever has been learned since. Curves are filed by object and by the day on which they end.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from emem_ros.common.durations import DAY, HOUR, MINUTE
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics.filtering import Case
from emem_ros.memory.dynamics.look import Forecast
from emem_ros.memory.dynamics.records import RecordCache

VISIT_S = MINUTE  # confirmations with no longer gap between them need no curve
_KNOTS = 2.0 ** np.arange(-3, 24, 0.5)  # in validity periods; but with a routine, at first:
_ROUTINE_KNOTS_S = np.append(np.arange(0, 60, 10) * MINUTE, np.arange(HOUR, 4 * DAY, 20 * MINUTE))
TOLERANCE = 0.03  # a knot is kept each time that the chances have changed by this much
_LEAST_KEPT = 1e-4


@dataclass
class _Day:
    # Of each curve: its visit's start, its sighting, its end, the validity, its first knot, and its own site.
    curves: list[list[Any]] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    age_s: Floats = field(default_factory=lambda: np.zeros(0, np.float32))  # of each knot
    chances: Floats = field(default_factory=lambda: np.zeros((0, 0), np.float16))  # (knot, site)


def knots_of(case: Case, t: float) -> Floats:
    """Times from the last sighting to `t`, with one on each side of every piece of evidence."""
    seen_t, ages_s = case.last.t, case.survival.period_s * _KNOTS
    jumps = [when for own in case.vain.values() for when, _ in own] + [hint[0] for hint in case.hints]
    inner = seen_t + (np.append(ages_s[ages_s > _ROUTINE_KNOTS_S[-1]], _ROUTINE_KNOTS_S) if case.routine else ages_s)
    inner = np.concatenate([inner, jumps, np.nextafter(jumps, -np.inf)])
    return np.concatenate([[seen_t], np.sort(inner[(seen_t < inner) & (inner < t)]), [t]])


class PastForecasts:
    def __init__(self, cache: RecordCache) -> None:
        self._days = cache.records("past", _Day, 512)

    def add(self, name: str, case: Case, times: Floats, sites: list[str], at: Floats) -> None:
        """`at` is (time, site), and the times run from the last sighting to the one that follows it."""
        last, day = case.last, self._days.edit(f"{name}\n{int(times[-1] // DAY)}")
        knots = np.ones(len(times), bool)
        if len(times) > 3:
            steps = np.append(0, np.abs(at[1:] - at[:-1]).max(axis=1).cumsum() // TOLERANCE)
            knots[1:-1] = steps[2:] > steps[:-2]
        listed = [k for k, most in enumerate(at.max(axis=0).tolist()) if most >= _LEAST_KEPT or sites[k] == last.site]
        day.sites += [sites[k] for k in listed if sites[k] not in day.sites]
        first, own = len(day.age_s), day.sites.index(last.site)
        chances = np.zeros((first + int(knots.sum()), len(day.sites)), np.float16)
        chances[:first, : day.chances.shape[1]] = day.chances
        chances[first:, [day.sites.index(sites[k]) for k in listed]] = at[knots][:, listed]
        day.chances, day.age_s = chances, np.concatenate([day.age_s, times[knots] - last.t], dtype=np.float32)
        day.curves.append([last.visit_t, last.t, float(times[-1]), case.survival.period_s, first, own])

    def at(self, name: str, t: float) -> tuple[str, float, Forecast] | None:
        """The site and time of the sighting that the forecast for `t` went by, and that forecast."""
        for day in filter(None, (self._days.get(f"{name}\n{n}") for n in self._numbers(name) if n >= t // DAY)):
            for number, (visit_t, seen_t, end_t, validity_s, first, own) in enumerate(day.curves, 1):
                if t >= end_t:
                    continue
                if t < visit_t:
                    return None
                knots = slice(first, day.curves[number][4] if number < len(day.curves) else None)
                age_s = np.float32(max(t - seen_t, 0.0))
                chances = [float(np.interp(age_s, day.age_s[knots], column)) for column in day.chances[knots].T]
                total = max(sum(chances), 1.0)
                sites = {day.sites[k]: chance / total for k, chance in enumerate(chances) if chance or k == own}
                return day.sites[own], seen_t, Forecast(sites, max(1 - sum(sites.values()), 0.0), validity_s)
        return None

    def rename(self, old: str, new: str | None) -> None:
        for number in self._numbers(old):
            self._days.rename(f"{old}\n{number}", None if new is None else f"{new}\n{number}")

    def prune(self, before: float) -> None:
        for key in self._days.names():
            if int(key.rpartition("\n")[2]) < before // DAY:
                self._days.delete(key)

    def _numbers(self, name: str) -> list[int]:
        keys = (key.rpartition("\n") for key in self._days.names(f"{name}\n"))
        return sorted(int(number) for owner, _, number in keys if owner == name)
