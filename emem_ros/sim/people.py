"""The people of the home, who are never seen: they move, hide and remove things, and answer questions."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from emem_ros.common.durations import DAY, HOUR
from emem_ros.common.errors import InputError, unknown
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose
from emem_ros.model.records import GRIPPER
from emem_ros.planning.human import Question
from emem_ros.planning.job import Job, Outcome
from emem_ros.sim.world import World


@dataclass(frozen=True)
class Chore:
    """One thing that a person does."""

    action: str  # a key of ACTIONS
    object: str = ""
    place: str = ""

    def do(self, world: World) -> None:
        if self.action not in ACTIONS:
            raise unknown("action", self.action, ACTIONS)
        ACTIONS[self.action](world, self)


ACTIONS: dict[str, Callable[[World, Chore], None]] = {
    "move": lambda world, chore: world.put(chore.object, chore.place),
    "hide": lambda world, chore: world.hide(chore.object),
    "remove": lambda world, chore: world.remove(chore.object),
    "lock": lambda world, chore: world.set_drawer(chore.place, open=False, locked=True),
    "unlock": lambda world, chore: world.set_drawer(chore.place, locked=False),
    "fill": lambda world, chore: world.set_drawer(chore.place, full=True),
    "empty": lambda world, chore: world.set_drawer(chore.place, full=False),
}


@dataclass(frozen=True)
class Habit:
    hour: float  # of the day, in UTC
    chore: Chore
    chance: float = 0.9  # that it is done on a given day


ROUTINE = (
    Habit(7.5, Chore("move", "red cup", "kitchen table")),
    Habit(7.5, Chore("move", "bowl", "kitchen table")),
    Habit(8.5, Chore("move", "bowl", "counter")),
    Habit(9.0, Chore("move", "laptop", "desk"), 1.0),
    Habit(9.5, Chore("move", "red cup", "desk")),
    Habit(10.0, Chore("move", "bottle", "desk")),
    Habit(11.0, Chore("hide", "bottle"), 0.6),
    Habit(12.5, Chore("remove", "banana"), 0.7),
    Habit(13.0, Chore("remove", "box"), 1.0),
    Habit(14.0, Chore("move", "blue cup", "coffee table"), 0.6),
    Habit(17.0, Chore("move", "banana", "counter"), 0.7),
    Habit(18.5, Chore("move", "bottle", "kitchen table")),
    Habit(19.5, Chore("move", "laptop", "coffee table"), 0.5),
    Habit(21.0, Chore("move", "red cup", "counter")),
    Habit(22.0, Chore("move", "blue cup", "sideboard")),
)
_PUNCTUALITY_S = 0.25 * HOUR
_PATIENCE_S = 0.5 * HOUR
_WATCHED_RANGE_M, _WATCHED_ANGLE_RAD = 3.0, 0.8


class People:
    """Follows a daily routine. A chore waits while the robot watches its places, but not for ever."""

    def __init__(self, world: World, start_t: float, routine: Sequence[Habit] = ROUTINE, seed: int = 0) -> None:
        self._world = world
        self._agenda = _agenda(routine, start_t, random.Random(seed))
        self._next = next(self._agenda, None)

    def live_until(self, t: float, pose_camera_in_map: Pose | None = None) -> list[Chore]:
        """Does the chores that are due, and returns them."""
        done = []
        while self._next is not None and self._next[0] <= t:
            due, chore = self._next
            if pose_camera_in_map and t < due + _PATIENCE_S and self._watched(chore, pose_camera_in_map):
                break
            self._next = next(self._agenda, None)
            place = self._world.place_of(chore.object) if chore.object else None
            if place == GRIPPER or (chore.action == "move" and place == chore.place):
                continue
            try:
                chore.do(self._world)
            except InputError:  # no room there, or nothing to hide: the person lets it be
                continue
            done.append(chore)
        return done

    def _watched(self, chore: Chore, camera: Pose) -> bool:
        places = (chore.place, self._world.place_of(chore.object) if chore.object else "")
        for point in (support.middle for name, support in self._world.supports.items() if name in places):
            right, _, ahead = camera.unapply(point)
            in_view = math.hypot(right, ahead) < _WATCHED_RANGE_M and abs(math.atan2(right, ahead)) < _WATCHED_ANGLE_RAD
            if in_view and self._world.home.grid.line_of_sight(camera.position[:2], point[:2], over_furniture=True):
                return True
        return False


def _agenda(routine: Sequence[Habit], start_t: float, rng: random.Random) -> Iterator[tuple[float, Chore]]:
    midnight = start_t - start_t % DAY
    while any(habit.chance > 0 for habit in routine):
        kept = [habit for habit in routine if rng.random() < habit.chance]
        day = [(midnight + habit.hour * HOUR + rng.gauss(0, _PUNCTUALITY_S), habit.chore) for habit in kept]
        yield from (entry for entry in sorted(day, key=lambda entry: entry[0]) if entry[0] >= start_t)
        midnight += DAY


class Resident:
    """A `Human` who knows where everything is, and says so at once."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.asked: list[Question] = []

    def ask(self, question: Question) -> Job:
        self.asked.append(question)
        named = [item.name for item in self._world.items.values() if item.label == name_key(question.label)]
        place = next(filter(None, map(self._world.place_of, named)), None)
        if question.kind == "where" and place:
            return Outcome(True, reply=f"It is {'in' if place in self._world.drawers else 'on'} the {place}.")
        return Outcome(True, reply=question.options[0] if question.kind == "which" else "I don't know.")
