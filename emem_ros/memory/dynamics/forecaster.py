"""Forecasts where an object is now from what has been learned. No question changes a later answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from emem_ros.common.durations import MONTH
from emem_ros.geometry.pose import Floats
from emem_ros.memory.dynamics import explanation
from emem_ros.memory.dynamics.clock import HomeClock
from emem_ros.memory.dynamics.haunts import Haunts
from emem_ros.memory.dynamics.holds import Holds
from emem_ros.memory.dynamics.look import Forecast
from emem_ros.memory.dynamics.outlook import Case, drifted, look_ahead, sites_of
from emem_ros.memory.dynamics.panel import Panel, sharpened
from emem_ros.memory.dynamics.periods import fixed_hold, snapped
from emem_ros.memory.dynamics.routine import Routine
from emem_ros.memory.dynamics.searches import Searches
from emem_ros.memory.dynamics.shelf import Library
from emem_ros.memory.dynamics.track import Track
from emem_ros.model.records import is_gripper
from emem_ros.model.validity import Validity

_SUSPICION = 0.25
_NEVER_ZERO = 1e-4


class ValidityRow(NamedTuple):
    label: str
    configured_s: float
    learned_s: float
    pinned: bool
    evidence: int  # intervals between two looks at an object of the class


@dataclass
class _Home:
    looks: int = 0
    overlooked: float = 0.0  # how often, lately, a thing that was bound to be there was missed and then seen again


class Forecaster:
    """With `learning` off, every object keeps its configured period and has no routine."""

    def __init__(self, validity: Validity, time_zone: str, learning: bool, library: Library) -> None:
        self._validity, self._clock, self._learning = validity, HomeClock(time_zone), learning
        self._home = library.records("home", _Home, 1)
        self._tracks = library.records("track", Track, 16384)
        self._routines = library.records("routine", Routine, 256)
        self._searches, self._haunts = Searches(library), Haunts(library)
        self._holds, self._panel = Holds(library, validity), Panel(library)

    def forecast(self, object: str, t: float) -> Forecast:
        track = self._track(object)
        if is_gripper(track.site):
            return Forecast({track.site: 1.0}, 0.0, self._validity.period_s(track.label))
        t = max(t, track.t)
        case = self._case(object, track, t)
        sites = self._chances(object, case, t) if case.routine or any(case.vain.values()) else drifted(case, t)
        sites = {site: (1 - _NEVER_ZERO) * chance for site, chance in sites.items()}
        sites[track.site] += _NEVER_ZERO
        return Forecast(sites, max(1 - sum(sites.values()), 0.0), case.hold.period_s)

    def explain(self, object: str, t: float, spell: Callable[[str], str] = str) -> list[str]:
        """Why the forecast is what it is, in sentences. `spell` gives a site's name."""
        track = self._track(object)
        if is_gripper(track.site):
            return ["The robot holds it, so it stays there until the next news."]
        t = max(t, track.t)
        case, period = self._case(object, track, t), self._validity.period(track.label, track.site)
        looks = self._holds.evidence(object, track.label)
        sentences = [explanation.of_period(period, case.hold.period_s, *looks, track.label)]
        sentences += explanation.of_evidence(case, t, spell)
        if case.routine is None:
            return [*sentences, explanation.of_destinations(case, spell)]
        weights, lull = self._weights(object, case, t), self._panel.lull(object, t)
        return [*sentences, *explanation.of_routine(case.routine, weights, lull, self._clock.local_s(t), spell)]

    def validities(self) -> list[ValidityRow]:
        """Every class that has been seen."""
        rows = []
        for label in self._holds.labels():
            period, evidence = self._validity.period(label), self._holds.evidence("", label)[1]
            learned_s = snapped(self._holds.class_period_s(label), period.seconds)
            rows.append(ValidityRow(label, period.seconds, learned_s, period.pinned, evidence))
        return rows

    def _track(self, name: str) -> Track:
        track = self._tracks.get(name)
        if track is None:
            raise KeyError(name)
        return track

    def _case(self, name: str, track: Track, t: float) -> Case:
        period = self._validity.period(track.label, track.site)
        hold = self._holds.of(name, track) if self._learning and not period.pinned else fixed_hold(period.seconds)
        routine, destinations = self._routine(name, track), self._haunts.destinations(track, self._clock.local_s(t))
        vain = {site: self._searches.in_vain(track, site, t) for site in sites_of(track, destinations, routine)}
        hints = [
            (other.t, companion, other.site)
            for companion, by_site in (routine.hints if routine else {}).items()
            if (other := self._tracks.get(companion)) and other.how != "handled"
            if track.t < other.t <= t and other.site in by_site
        ]
        return Case(track, destinations, hold, routine, vain, hints)

    def _routine(self, name: str, track: Track) -> Routine | None:
        routine = self._routines.get(name) if self._learning and track.has_routine else None
        usable = routine and track.site in routine.sites and not self._validity.period(track.label, track.site).pinned
        return routine if usable else None

    def _chances(self, name: str, case: Case, t: float) -> dict[str, float]:
        outlook = look_ahead(case, t, self._clock, self._suspicion(case.hold.period_s))
        at_sites = outlook.mixed(self._weights(name, case, t))[1:]
        if case.routine:
            at_sites = at_sites.sum() * sharpened(at_sites, self._panel.sharpness(name, case.routine.rows))
        return dict(zip(outlook.sites, at_sites.tolist(), strict=True))

    def _weights(self, name: str, case: Case, t: float) -> Floats:
        if case.routine is None:
            return np.ones(1)
        return self._panel.weights(name, case.routine.rows, case.hold.period_s, self._panel.lull(name, t))

    def _suspicion(self, validity_s: float) -> float:
        """Until the sources have been caught overlooking things, a vain search outweighs even a fresh sighting."""
        overlooked = (self._home.get("") or _Home()).overlooked
        return _SUSPICION * min(1.0, MONTH / validity_s) / (1 + overlooked**2)
