"""What picking, placing, opening and closing do to the world, and why they fail. No arm is drawn or planned for."""

from __future__ import annotations

import math

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.model.records import GRIPPER
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.world import World

REACH_M = 1.1  # from the middle of the base
GRASP_TOLERANCE_M = 0.25  # how far from the given point the arm still finds an object


def manipulate(world: World, base: BasePose, goal: Manipulation) -> Outcome:
    try:
        if goal.action == "pick":
            reason = _pick(world, base, goal)
        elif goal.action == "place":
            reason = _place(world, base, goal)
        elif goal.action in ("open", "close"):
            reason = _slide(world, base, goal)
        else:
            reason = f"unknown action {goal.action!r}. Valid: pick, place, open, close"
    except InputError as error:
        reason = str(error)
    return Outcome(not reason, reason)


def _pick(world: World, base: BasePose, goal: Manipulation) -> str:
    if world.items_at(GRIPPER):
        return "the gripper holds something already"
    aim = goal.point or world.support(goal.place).pose.position
    if not _reaches(world, base, aim):
        return "out of reach"
    label, place = name_key(goal.label), name_key(goal.place)
    fitting = [
        (math.dist(body.box.center, aim), body.name)
        for body in world.movables()
        if body.label == label and not _shut(world, world.spots[body.name].place)
        if math.dist(body.box.center, aim) <= GRASP_TOLERANCE_M
        or (world.spots[body.name].place == place and (goal.point is None or place in world.drawers))
    ]
    if not fitting:
        return "not there"
    world.hold(min(fitting)[1])
    return ""


def _place(world: World, base: BasePose, goal: Manipulation) -> str:
    held, support = world.items_at(GRIPPER), world.support(goal.place)
    if not held:
        return "the gripper is empty"
    aim = goal.point or support.pose.position
    if not _reaches(world, base, aim):
        return "out of reach"
    if _shut(world, support.name):
        return "locked" if world.drawers[support.name].locked else "it is closed"
    across_m = world.room_for(held[0], support.name, near_m=float(support.pose.unapply(aim)[1]))
    if across_m is None or (support.is_drawer and world.drawers[support.name].full):
        return "full"
    world.put(held[0], support.name, across_m)
    return ""


def _slide(world: World, base: BasePose, goal: Manipulation) -> str:
    support = world.support(goal.place)
    if not support.is_drawer:
        return f"the {support.name} does not open or close"
    if not _reaches(world, base, support.middle):
        return "out of reach"
    if goal.action == "open" and _shut(world, support.name) and world.drawers[support.name].locked:
        return "locked"
    world.set_drawer(support.name, open=goal.action == "open")
    return ""


def _shut(world: World, place: str) -> bool:
    return place in world.drawers and not world.drawers[place].open


def _reaches(world: World, base: BasePose, point: Vec3) -> bool:
    near = math.dist(base[:2], point[:2]) <= REACH_M
    return near and bool(world.home.grid.line_of_sight(base[:2], point[:2], over_furniture=True))
