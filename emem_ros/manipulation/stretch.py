"""Pick, place and hand over with Stretch: look, turn the arm's side to the spot, look again, and reach in level.

The driver is in position mode whenever the arm is not stowed, so Nav2 cannot drive with it out, whatever ends a step.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from emem_ros.geometry.pose import Floats, Vec3, vec3
from emem_ros.manipulation.driver import (
    APERTURE,
    ARM,
    GRASP_CENTRE,
    LIFT,
    LIMITS,
    PAN,
    TILT,
    TURNING_RADIUS_M,
    YAW,
    Driver,
)
from emem_ros.manipulation.last_look import Grasp, LastLook, nearest_m, top_within
from emem_ros.manipulation.moves import SQUEEZE, Failed, Moves, Waiting
from emem_ros.manipulation.surroundings import Surroundings, recall
from emem_ros.model.client import MemoryClient
from emem_ros.model.failures import ROBOT_PREFIX, Failure
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import Manipulation

ACTIONS = ("pick", "place", "offer", "stow", "open", "close")
_NEAREST_M, _FARTHEST_M = 0.6, 0.9  # the fingers must fit before a thing, and the arm must reach it
_WIDEST_M = 0.15
_PLAY_M = 0.03  # between each finger and the thing, on the way in
_HALF_WRIST_M = 0.07
_UNDER_GRIP_M = 0.05  # how far the wrist hangs below the fingers
_SWING_M = 0.36  # of the wrist, with what it holds
_FLANKS_RAD = (0.7, -0.7)
_OFFERED = {LIFT: 0.85, YAW: math.pi / 2}  # straight ahead


class StretchManipulation:
    def __init__(self, driver: Driver, memory: MemoryClient, say: Callable[[str], object] = lambda _: None) -> None:
        self._moves, self._memory, self.say = Moves(driver), memory, say
        self._clear_lift = LIMITS[LIFT][1]  # at which the wrist last swung out
        self._held: Grasp | None = None  # with its centre's height over the thing's underside

    def start(self, step: Manipulation) -> Running:
        return Running(self._perform(step))

    def _perform(self, step: Manipulation) -> Waiting[Outcome]:
        moves, outcome = self._moves, Outcome(True)
        if step.action not in ("pick", "place", "offer", "stow"):
            return Outcome(False, f"Stretch's server does not {step.action} anything: ask a person")
        if step.action in ("pick", "place") and step.point is None:
            return Outcome(False, f"{ROBOT_PREFIX}the goal has no point")
        try:
            if step.action != "stow" or not moves.is_stowed():
                yield from moves.switch("position")
                yield from moves.stow(self._clear_lift)
            try:
                if step.action == "offer":
                    yield from self._offer()
                    return outcome
                if step.action != "stow":
                    yield from (self._pick if step.action == "pick" else self._place)(step)
            except Failed as failure:
                if not failure.may_move:
                    raise
                outcome = Outcome(False, str(failure))
            if not moves.is_stowed():
                self.say("stowing the arm")
            yield from moves.stow(self._clear_lift)
            yield from moves.switch("navigation")
        except Failed as failure:
            return Outcome(False, ROBOT_PREFIX + str(failure).removeprefix(ROBOT_PREFIX))
        if outcome.succeeded and step.action == "pick" and not moves.holds_something():
            return Outcome(False, "it slipped from the gripper")
        return outcome

    def _pick(self, step: Manipulation) -> Waiting[None]:
        moves = self._moves
        yield from moves.to({APERTURE: SQUEEZE})
        if moves.holds_something():
            if self._held is None:
                raise Failed(f"{ROBOT_PREFIX}the gripper holds something already")
            return  # the goal has come again after a pause
        around, self._held = recall(self._memory, step), None

        def find(points: Floats, guess: Vec3) -> tuple[LastLook, Grasp]:
            look = LastLook(points, guess, 0.3)
            if (grasp := look.grasp(around.height_m)) is None:
                raise Failed(Failure.NOT_THERE)
            if 2 * grasp.radius_m > _WIDEST_M:
                raise Failed("it is too wide for the gripper")
            return look, grasp

        self.say(f"taking a last look at the {step.label}")
        guess = vec3(moves.base("map").unapply(step.point or ()))
        look, grasp = find((yield from moves.look(guess)), guess)
        guess = yield from self._turn_to(grasp.centre, look.points)
        look, grasp = find((yield from moves.look(guess)), guess)
        (x, y, z), surface_z = grasp.centre, look.surface_z or 0.0
        obstacles = self._obstacles(look, around)
        obstacles = obstacles[np.hypot(obstacles[:, 0] - x, obstacles[:, 1] - y) > grasp.radius_m + 0.05]
        if self._is_barred(obstacles, grasp.centre, grasp.radius_m + _PLAY_M + 0.02, surface_z):
            raise Failed(Failure.OUT_OF_REACH)

        self.say(f"grasping the {step.label}")
        opening = min(2 * (grasp.radius_m + _PLAY_M), LIMITS[APERTURE][1])
        yield from self._reach_in(grasp.centre, z, obstacles, _UNDER_GRIP_M, {APERTURE: opening})
        yield from moves.to({APERTURE: SQUEEZE})
        if not moves.holds_something():
            raise Failed("the fingers closed on nothing")
        self._held = Grasp((0.0, 0.0, z - surface_z), grasp.radius_m, grasp.height_m)
        raised = min(moves.joint(LIFT) + 0.08, LIMITS[LIFT][1])
        self._clear_lift = min(self._clear_lift + z - surface_z, LIMITS[LIFT][1])
        gripped = (GRASP_CENTRE[0], y, raised + GRASP_CENTRE[2])
        yield from moves.to({LIFT: raised})
        left_behind = (GRASP_CENTRE[0], y, surface_z)
        after = LastLook((yield from moves.look(gripped)), left_behind, 0.05)
        low, high = (vec3(np.add(left_behind, corner)) for corner in ((-0.07, -0.07, 0.015), (0.07, 0.07, 0.05)))
        if not (moves.holds_something() and after.shows(gripped, 0.1)) or top_within(after.points, low, high) > 0:
            self._held = None
            yield from moves.to({LIFT: z - GRASP_CENTRE[2]})
            yield from moves.to({APERTURE: opening})
            raise Failed("it did not come up with the gripper")
        yield from moves.to({PAN: 0.0, TILT: 0.0})

    def _place(self, step: Manipulation) -> Waiting[None]:
        moves = self._moves
        if not moves.holds_something():
            raise Failed(f"{ROBOT_PREFIX}the gripper is empty")
        around = recall(self._memory, step)
        held = self._held or Grasp((0.0, 0.0, max(0.055, 0.5 * (around.height_m or 0.2))), 0.06, 0.0)  # after a restart
        half_m = held.radius_m + _PLAY_M + 0.02

        def free(points: Floats, guess: Vec3) -> tuple[LastLook, Floats]:
            look = LastLook(points, guess, 0.08)
            if not len(spots := look.free_spots(half_m + 0.02)):
                raise Failed(Failure.OUT_OF_REACH if look.surface_z is None else Failure.FULL)
            return look, spots

        self.say(f"looking for a free spot on the {step.place}")
        guess = vec3(moves.base("map").unapply(step.point or ()))
        look, spots = free((yield from moves.look(guess)), guess)
        slack_m = nearest_m(look.points, TURNING_RADIUS_M) - TURNING_RADIUS_M - 0.03
        within = spots[np.hypot(spots[:, 0], spots[:, 1]) - slack_m < _FARTHEST_M]
        guess = yield from self._turn_to(vec3((within if len(within) else spots)[0]), look.points)
        look, spots = free((yield from moves.look(guess)), guess)
        obstacles = self._obstacles(look, around)
        reachable = (vec3(s) for s in spots if _NEAREST_M - 0.02 < -s[1] < _FARTHEST_M + 0.02 and abs(s[0]) < 0.2)
        spot = next((each for each in reachable if not self._is_barred(obstacles, each, half_m, each[2])), None)
        if spot is None:
            raise Failed(Failure.OUT_OF_REACH)

        self.say(f"setting the {step.label} down")
        yield from moves.to({PAN: 0.0, TILT: 0.0})  # or the memory would see it there before it is told
        z = spot[2] + held.centre[2]
        yield from self._reach_in(spot, z + 0.04, obstacles, held.centre[2], {})
        yield from moves.to({LIFT: z + 0.002 - GRASP_CENTRE[2]})
        yield from moves.to({APERTURE: min(2 * (held.radius_m + _PLAY_M), LIMITS[APERTURE][1])})
        self._held = None

    def _offer(self) -> Waiting[None]:
        """The planner opens the gripper, once the person has hold of the thing."""
        self.say("holding it out")
        ahead = yield from self._moves.look((0.6, 0.0, 0.8))
        if top_within(ahead, (TURNING_RADIUS_M, -0.3, 0.75), (0.45, 0.1, 1.3)) < 0:  # or else it is taken from here
            self._clear_lift = _OFFERED[LIFT]
            yield from self._moves.to({LIFT: _OFFERED[LIFT]})
            yield from self._moves.to(_OFFERED)
        yield from self._moves.to({TILT: 0.0})

    def _turn_to(self, point: Vec3, seen: Floats) -> Waiting[Vec3]:
        """Brings the base to where the arm's line meets a point. Returns the point as it then lies."""
        moves, range_m = self._moves, math.hypot(*point[:2])
        in_odom = moves.base("odom").apply(point)
        for side_rad in _FLANKS_RAD:  # the camera's view is narrow, and the tail swings all round
            heading = math.atan2(point[1], point[0]) + side_rad
            seen = np.concatenate(
                [seen, (yield from moves.look((0.5 * math.cos(heading), 0.5 * math.sin(heading), 0.3)))]
            )
        most_m = nearest_m(seen, TURNING_RADIUS_M) - TURNING_RADIUS_M - 0.03
        ahead_m = min(range_m - min(max(range_m, _NEAREST_M + 0.03), _FARTHEST_M - 0.05), most_m)
        if range_m - ahead_m > _FARTHEST_M:
            raise Failed(Failure.OUT_OF_REACH)
        self.say("turning the arm's side to it")
        try:
            if abs(ahead_m) > 0.004:
                yield from moves.turn(math.atan2(point[1], point[0]))
                yield from moves.drive(ahead_m)
            x, y, _ = moves.base("odom").unapply(in_odom)
            yield from moves.turn(math.atan2(y, x) + math.acos(GRASP_CENTRE[0] / math.hypot(x, y)))
        except Failed as failure:  # there is no room to turn here, but there may be on another side
            self.say(str(failure))
            raise Failed(Failure.OUT_OF_REACH) if failure.may_move else failure from None
        return vec3(moves.base("odom").unapply(in_odom))

    def _obstacles(self, look: LastLook, around: Surroundings) -> Floats:
        seen = look.points[np.hypot(look.points[:, 0], look.points[:, 1]) > TURNING_RADIUS_M]
        return np.concatenate([seen, self._moves.base("map").unapply(around.obstacles)])

    def _is_barred(self, obstacles: Floats, spot: Vec3, half_m: float, surface_z: float) -> bool:
        """Whether anything stands in the lane from the base to a spot, or hangs low over it."""
        (x, y, _), half_m = spot, max(half_m, _HALF_WRIST_M)
        low, high = (x - half_m, y - 0.04, surface_z + 0.025), (x + half_m, -TURNING_RADIUS_M, surface_z + 0.4)
        return top_within(obstacles, low, high) > -math.inf

    def _reach_in(
        self, spot: Vec3, z: float, obstacles: Floats, hangs_m: float, gripper: dict[str, float]
    ) -> Waiting[None]:
        """Swings the wrist out above all that is near, comes down to `z`, and extends to the spot."""
        moves, (x, y, _) = self._moves, spot
        lift, arm = z - GRASP_CENTRE[2], GRASP_CENTRE[1] - y
        tallest = top_within(obstacles, (x - 0.1, -0.15 - _SWING_M, 0.1), (x + _SWING_M, 0.0, 1.4))
        clear_lift = max(lift + 0.03, tallest + hangs_m + 0.04 - GRASP_CENTRE[2])
        if not (0 <= lift <= clear_lift <= LIMITS[LIFT][1] and 0.1 <= arm <= LIMITS[ARM][1]):
            raise Failed(Failure.OUT_OF_REACH)
        self._clear_lift = clear_lift
        yield from moves.drive(x - GRASP_CENTRE[0])
        yield from moves.to({LIFT: clear_lift})
        yield from moves.to({YAW: 0.0})
        yield from moves.to({LIFT: lift, **gripper})
        yield from moves.to({ARM: arm})


class Running:
    """A `Job` that goes on each time that it is polled. A cancel stops the joints where they are."""

    def __init__(self, steps: Waiting[Outcome]) -> None:
        self._steps = steps
        self._outcome: Outcome | None = None

    def poll(self) -> Outcome | None:
        if self._outcome is None:
            try:
                next(self._steps)
            except StopIteration as end:
                self._outcome = end.value
        return self._outcome

    def cancel(self) -> None:
        self._steps.close()
        self._outcome = self._outcome or Outcome(False, "cancelled")
