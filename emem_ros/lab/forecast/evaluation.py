"""Scores the memory on a user's own log: each forecast against the next real sighting."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, cast

from emem_ros.common.durations import MINUTE
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.io.config_file import Config
from emem_ros.io.log import Line
from emem_ros.io.log_lines import Query
from emem_ros.io.replay import Player
from emem_ros.lab.forecast.marks import Mark, mark
from emem_ros.memory.memory import Memory
from emem_ros.model.answers import Belief, Change
from emem_ros.model.records import Place
from emem_ros.model.view import View

SAME_SPOT_M = 0.3
_VISIT_GAP_S = MINUTE
_WITHIN_A_VISIT_EVERY_S = 10 * MINUTE  # or a parked camera's frames would drown out all else


class Scored(NamedTuple):
    label: str
    age_s: float  # since the sighting before
    mark: Mark
    error_m: float | None  # from the likeliest candidate, where both have a position
    stayed: bool  # so the last sighting would have been right


def evaluate(
    lines: Iterable[Line], config: Config, places: Iterable[Place], on_played: Callable[[int, int], None] | None = None
) -> list[Scored]:
    """Plays a log, less its queries, into a temporary memory."""
    memory = cast(_Examined, _Examined.open(None, config.settings, validity=config.validity))
    memory.scored, memory.scored_at = [], {}
    with memory:
        for place in places:
            memory.add_place(place)
        news = (line for line in lines if not isinstance(line.record, Query))
        list(Player(memory, config.perception, on_played).play(news))
        return memory.scored


class _Examined(Memory):
    """Before it takes in a view, it is asked for every object that the view may show."""

    scored: list[Scored]
    scored_at: dict[str, float]

    def observe(self, view: View, *, sync: bool = True) -> list[Change]:
        asked = dict.fromkeys(
            (None, seen.instance) if seen.instance else (seen.label, None) for seen in view.detections
        )
        forecasts = {
            belief.object: belief
            for label, instance in asked
            for belief in self.where(label, view.t, instance=instance)
            if self._counts(belief, view)
        }
        changes = super().observe(view, sync=sync)
        for name, forecast in forecasts.items():
            for sighting in self.where(t=view.t, instance=name):
                if sighting.last_seen == view.t and (sighting.place or sighting.position):
                    self.scored.append(_score(forecast, sighting, view))
                    self.scored_at[name] = view.t
        return changes

    def _counts(self, forecast: Belief, view: View) -> bool:
        age_s = view.t - forecast.last_seen
        same_visit = (view.camera is not None or view.votes) and age_s < _VISIT_GAP_S
        rested = view.t - self.scored_at.get(forecast.object, -math.inf) >= _WITHIN_A_VISIT_EVERY_S
        return age_s > 0 and (rested or not same_visit)


def _score(forecast: Belief, sighting: Belief, view: View) -> Scored:
    """A candidate is right if it is the place of the sighting or, at no named place, its spot."""
    truth, shares = _key(sighting.place, sighting.position, sighting), dict[Hashable, float]()
    for candidate in forecast.candidates:
        key = _key(candidate.place, candidate.position, sighting)
        shares[key] = shares.get(key, 0.0) + candidate.probability
    guess, measured = forecast.candidates[0].position if forecast.candidates else None, _measured(sighting, view)
    return Scored(
        sighting.label,
        view.t - forecast.last_seen,
        mark(shares, truth),
        math.dist(guess, measured) if guess and measured else None,
        _key(forecast.place, forecast.position, sighting) == truth,
    )


def _key(place: str | None, position: Vec3 | None, sighting: Belief) -> Hashable:
    close = position and sighting.position and math.dist(position, sighting.position) <= SAME_SPOT_M
    return (sighting.place or sighting.position) if close and not (place and sighting.place) else (place or position)


def _measured(sighting: Belief, view: View) -> Vec3 | None:
    """Where this view's own detection put it. The memory's position is smoothed, or older if the view gave none."""
    label, position = name_key(sighting.label), sighting.position
    own = [seen.position for seen in view.detections if seen.position and name_key(seen.label) == label]
    nearest = min(own, key=lambda other: math.dist(other, position), default=None) if position else None
    return nearest if nearest and position and math.dist(nearest, position) <= SAME_SPOT_M else None
