"""Rescans: when there is nothing else to do, look again at the entries that are most worth the drive."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.model.answers import Belief
from emem_ros.planning.context import Replan, Result, Supervisor
from emem_ros.planning.navigation.tour import best_tour
from emem_ros.planning.robot import BasePose, Robot
from emem_ros.planning.search.costs import LOOK_S
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.navigation_map import NavigationMap, bearing
from emem_ros.planning.skills.primitives import Skills
from emem_ros.planning.spots import Spot

_SIDES = 2  # from which an entry's own spot is tried, before looking is given up on it
_TRY_ELSEWHERE_AGAIN_S = 0.75 * HOUR
_LIKELY = 0.08  # only so likely a spot is tried again for the same entry
_LEAST_WORTH, _LEAST_DOUBT = 0.02, 0.07
_ENTRIES_WEIGHED = (200, 1000, 5000)
_MOST_SPOTS, _MOST_STOPS = 60, 16
_SHORT_DRIVE_M = 5.0  # a detour of this length halves what a viewpoint is worth
_HORIZON_S = HOUR  # about how long it is until the next look; a mended entry is worth less if it goes wrong sooner
_LOST_S = DAY
_STAYED_AT_VALIDITY = 0.8


@dataclass(frozen=True)
class Attempt:
    t: float
    pose: BasePose


Attempts = dict[tuple[str, float, str], list[Attempt]]  # by object, its last sighting, and spot; it outlives a rescan


@dataclass(frozen=True)
class _Target:
    spot: Spot
    worth: float  # the number of entries that a look is expected to put right
    beliefs: tuple[Belief, ...]
    tried: tuple[BasePose, ...]


def must_stand_still(robot: Robot) -> str | None:
    status = robot.status()
    reasons = {
        "the run-stop is pressed": status.run_stopped,
        "another client is driving the robot": status.driven_by_another,
        "the battery is charging": status.charging,
        f"I have heard nothing yet on {status.unheard}": bool(status.unheard),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def must_stay_home(robot: Robot, settings: Settings, supervisor: Supervisor) -> str | None:
    if (battery := robot.status().battery) is not None and battery < settings.min_battery:
        return f"the battery is low ({battery:.0%})"
    quiet = settings.quiet_hours and settings.schedule.is_quiet(robot.now() + supervisor.calendar_offset_s())
    return "these are the quiet hours" if quiet else None


class Rescan:
    def __init__(self, skills: Skills, supervisor: Supervisor, attempts: Attempts, budget_s: float):
        self._skills, self._supervisor, self._attempts, self._budget_s = skills, supervisor, attempts, budget_s
        self._home, self._began_at = skills.pose(), skills.robot.now()

    def run(self) -> Result:
        skills, viewpoints = self._skills, 0
        skills.context.veto = lambda: (reason := must_stand_still(skills.robot)) and f"I stopped the rescan: {reason}."
        try:
            while not self._called_home() and (choice := self._best_viewpoint(self._targets())):
                viewpoints += 1
                self._visit(*choice)
        finally:
            self._supervisor.claim(frozenset())
        if not viewpoints:
            return Result(False, "Nothing is worth a rescan.")
        skills.report("Going back", self._called_home() or "nothing more is worth the time that is left")
        if not skills.go_back(self._home):
            return Result(False, "I rescanned, but I cannot get back to where I started.")
        return Result(True, f"I rescanned from {viewpoints} viewpoint(s).", objects=skills.seen_since(self._began_at))

    def _called_home(self) -> str | None:
        if self._skills.context.elapsed_s >= self._budget_s:
            return "the time for the rescan is up"
        return must_stay_home(self._skills.robot, self._skills.settings, self._supervisor)

    def _targets(self) -> list[_Target]:
        """Of the least certain entries; and of more, if all those have been looked for."""
        for limit in _ENTRIES_WEIGHED:
            stale = self._skills.memory.what_is_stale(self._skills.robot.now(), limit)
            if (targets := self._targets_among(stale, are_all=len(stale) < limit)) or len(stale) < limit:
                break
        return targets

    def _targets_among(self, stale: Sequence[Belief], are_all: bool) -> list[_Target]:
        layout, claimed = self._skills.layout(), self._supervisor.claimed_by_others()
        current = {(belief.object, belief.last_seen) for belief in stale}
        for key in [key for key in self._attempts if are_all and key[:2] not in current]:
            del self._attempts[key]
        shares: dict[Spot, list[tuple[float, Belief]]] = defaultdict(list)
        for belief in (each for each in stale if not self._has_seen(each)):
            own = None if belief.status == "missing" else layout.last_spot(belief)
            for spot, worth in self._worths(belief, own, layout.chances(belief, not belief.unverifiable)):
                if not spot.is_shut and spot.key not in claimed:
                    shares[spot].append((worth, belief))
        targets = []
        for spot, entries in shares.items():
            beliefs = tuple(belief for _, belief in sorted(entries, key=lambda entry: -entry[0]))
            tried = tuple(attempt.pose for attempt in self._attempts.get(_key(beliefs[0], spot), ()))
            centred = layout.centred(spot) if len(beliefs) > 1 else spot
            targets.append(_Target(centred, sum(worth for worth, _ in entries), beliefs, tried))
        targets.sort(key=lambda target: -target.worth)
        return [target for target in targets[:_MOST_SPOTS] if target.worth >= _LEAST_WORTH]

    def _worths(self, belief: Belief, own: Spot | None, chances: dict[Spot, float]) -> Iterator[tuple[Spot, float]]:
        """A look puts an entry right if it finds it at an unlikely spot, or fails to at the likeliest."""
        stays_s = belief.validity_s / -math.log(_STAYED_AT_VALIDITY)
        lasts = 0.3 + 0.7 * stays_s / (stays_s + _HORIZON_S) if stays_s < math.inf else 1.0
        if belief.status == "missing":  # what stays lost has left the home, or was a false detection
            lasts /= 1 + ((self._skills.robot.now() - belief.last_seen) / _LOST_S) ** 2
        for spot, chance in chances.items():
            attempts, gain = self._attempts.get(_key(belief, spot), []), min(chance, 1 - chance)
            if spot == own:
                if len(attempts) < _SIDES:
                    yield spot, lasts * max(_LEAST_DOUBT, gain)
            elif not attempts or (chance >= _LIKELY and self._is_due_again(attempts)):
                yield spot, lasts * gain

    def _has_seen(self, belief: Belief) -> bool:
        """On this rescan. What doubt is left is then of its identity, which another look there would not settle."""
        return belief.last_seen > self._began_at and belief.still_there >= 0.5

    def _is_due_again(self, attempts: Sequence[Attempt]) -> bool:
        """Things come and go, but one that has left the home is looked for ever more rarely."""
        return self._skills.robot.now() - attempts[-1].t > _TRY_ELSEWHERE_AGAIN_S * 2 ** (len(attempts) - 1)

    def _best_viewpoint(self, targets: Sequence[_Target]) -> tuple[BasePose, list[_Target], float] | None:
        """The first stop of the tour that shows the most worth for the time that is left, with the way back."""
        nav_map, pose = self._skills.navigation_map(), self._skills.pose()
        roadmap = nav_map.roadmap
        drive_m, back_m = roadmap.distances_m(pose), roadmap.distances_m(self._home)
        if not (stops := self._viewpoints(nav_map, targets, drive_m + back_m)):
            return None
        nodes = [*stops, roadmap.nearest(pose), roadmap.nearest(self._home)]
        legs_m = np.array([roadmap.distances_from_node_m(node)[nodes] for node in nodes], dtype=float)
        looks = np.array([*map(len, stops.values()), 0, 0])
        worth = np.array([sum(target.worth for target in seen) for seen in stops.values()])
        leg_s = legs_m / self._skills.settings.speed_m_s + LOOK_S * looks
        if not (tour := best_tour(worth, leg_s, self._budget_s - self._skills.context.elapsed_s)):
            return None
        node = nodes[tour[0]]
        eye, seen = roadmap.points[node].tolist(), stops[node]
        return BasePose(eye[0], eye[1], bearing(eye, seen[0].spot.point)), seen, float(drive_m[node])

    def _viewpoints(
        self, nav_map: NavigationMap, targets: Sequence[_Target], round_trip_m: Floats
    ) -> dict[int, list[_Target]]:
        """Points of the roadmap, each with the targets that it is to show. One that shows several is preferred."""
        views = np.zeros((len(targets), len(round_trip_m)))
        for view, target in zip(views, targets, strict=True):
            placements = nav_map.placements(target.spot)
            quality = 1 / (
                1 + 0.5 * (placements.penalty_m + nav_map.same_side_m(target.spot, placements, target.tried))
            )
            quality = quality * np.isfinite(round_trip_m[placements.nodes])
            quality /= quality.max(initial=1e-9)
            view[placements.nodes] = target.worth * quality * (quality >= 0.4)
        stops: dict[int, list[_Target]] = {}
        while len(stops) < _MOST_STOPS and views.any():
            nodes = np.flatnonzero(views[views.any(axis=1).argmax()])  # that show the worthiest target left
            detour_m = round_trip_m[nodes] - round_trip_m[nodes].min()
            node = int(nodes[np.argmax(views[:, nodes].sum(axis=0) / (_SHORT_DRIVE_M + detour_m))])
            shown = np.flatnonzero(views[:, node])
            stops[node], views[shown] = [targets[number] for number in shown.tolist()], 0.0
        return stops

    def _visit(self, pose: BasePose, targets: Sequence[_Target], drive_m: float) -> None:
        skills, keys = self._skills, frozenset(target.spot.key for target in targets)
        self._supervisor.claim(keys)
        labels = list(dict.fromkeys(belief.label for target in targets for belief in target.beliefs))
        names = " and ".join(dict.fromkeys(target.spot.name for target in targets))
        skills.report(
            f"Rescanning {names}", f"I am unsure of the {', the '.join(labels[:4])}, and it is {drive_m:.1f} m"
        )
        try:
            arrived = skills.navigate(
                pose, changed=lambda: bool(keys & self._supervisor.claimed_by_others() or self._called_home())
            )
        except Replan:
            skills.report("Planning anew", self._called_home() or "another robot goes there")
            return
        for target in targets:
            if arrived.succeeded and not self._settled(target):
                skills.gaze.inspect(target.spot.point, partial(self._settled, target))
            for belief in target.beliefs:
                self._attempts.setdefault(_key(belief, target.spot), []).append(Attempt(skills.robot.now(), pose))

    def _settled(self, target: _Target) -> bool:
        """Whether each of its entries has been seen, or seen to be gone, since the target was chosen."""
        skills = self._skills
        return all(
            now.last_seen > then.last_seen or (now.status == "missing" and then.status != "missing")
            for then in target.beliefs
            for now in skills.memory.where(t=skills.robot.now(), instance=then.object)
        )


def _key(belief: Belief, spot: Spot) -> tuple[str, float, str]:
    return belief.object, belief.last_seen, spot.key
