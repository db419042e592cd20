"""Picking a thing up and setting it down, with the drive, the turn and the lid that each needs."""

from __future__ import annotations

import itertools
import math

import numpy as np

from emem_ros.geometry.pose import Vec3, vec3
from emem_ros.model.answers import Belief, PlaceStatus
from emem_ros.planning.job import Outcome
from emem_ros.planning.skills.primitives import Skills, exactly
from emem_ros.planning.spots import Spot

_EDGE_M, _SAFE_EDGE_M = 0.15, 0.3  # from an edge: the least, and what a localiser's error cannot use up
_ELBOW_ROOM_M = 0.25


def pick_up(skills: Skills, belief: Belief, spot: Spot) -> Outcome:
    """The object has been seen at the spot, and its container, if any, is open."""
    target = exactly(belief.position or spot.point, spot)
    skills.report(f"Picking up the {belief.label}", f"I see it at {spot.name}")
    too_far = math.dist(skills.gaze.corrected_pose()[:2], target.point[:2]) > 0.95 * skills.settings.reach_m
    if too_far and not skills.approach(target, to_reach=True):
        return Outcome(False, "I cannot get near enough")
    return skills.pick(belief, spot)


def set_down(skills: Skills, belief: Belief, status: PlaceStatus, purpose: str | None = None) -> Outcome:
    """Puts what is held at a free spot of a place. `purpose` is that of `Skills.place`."""
    return set_down_at(skills, belief, free_spot(skills, status), purpose)


def set_down_at(skills: Skills, belief: Belief, spot: Spot, purpose: str | None = None) -> Outcome:
    if not skills.approach(spot, to_reach=True):
        return Outcome(False, "I cannot get there")
    was_shut = spot.is_shut
    if was_shut and not (opened := skills.open(spot)).succeeded:
        return opened
    outcome = skills.place(belief, spot, purpose)
    if outcome.succeeded and not spot.container:  # the event names only the place; a look tells the memory where on it
        skills.gaze.look_at(spot.point, lambda: _is_located(skills, belief))
    if was_shut:
        skills.close(spot)
    return outcome


def _is_located(skills: Skills, belief: Belief) -> bool:
    return any(now.position for now in skills.memory.where(t=skills.robot.now(), instance=belief.object))


def free_spot(skills: Skills, status: PlaceStatus) -> Spot:
    """The middle of a container; on a surface, the point within reach that is nearest to drive to, and is clear."""
    box = status.place.box
    spot = skills.layout().spots(status.place.name)[0]
    if box is None or spot.container:
        return spot
    taken = [b.position for b in skills.memory.what_is_at(status.place.name, skills.robot.now()) if b.position]
    nav_map, pose = skills.navigation_map(), skills.pose()

    def cost_m(point: Vec3) -> float:
        if (stand_off := nav_map.stand_off(exactly(point, spot), pose, to_reach=True)) is None:
            return math.inf
        crowded_m = max([0.0, *(_ELBOW_ROOM_M - math.dist(point[:2], other[:2]) for other in taken)])
        stretch_m = max(0.0, math.dist(stand_off[0][:2], point[:2]) - 0.85 * skills.settings.reach_m)
        brink_m = max(0.0, _SAFE_EDGE_M - (np.divide(box.size[:2], 2) - np.abs(box.pose.unapply(point)[:2])).min())
        return stand_off[1] + 40 * (crowded_m + stretch_m) + 20 * float(brink_m)

    halves_m = (max(0.0, side / 2 - _EDGE_M) for side in box.size[:2])
    steps = (
        np.linspace(-half, half, min(5, 1 + round(2 * half / _ELBOW_ROOM_M))) if half > 0.1 else [0.0]
        for half in halves_m
    )
    points = [vec3(box.pose.apply((x, y, box.size[2] / 2))) for x, y in itertools.product(*steps)]
    return exactly(min(points, key=cost_m), spot)
