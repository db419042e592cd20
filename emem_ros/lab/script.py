"""Writes a history: the robot goes about a home on fixed chores, and each step leaves what it sensed and did."""

from __future__ import annotations

import math
import random
from collections.abc import Collection, Sequence

from emem_ros.lab.camera import HEIGHT_M, Gaze, NoisyCamera
from emem_ros.lab.episode import Step
from emem_ros.lab.home import Home
from emem_ros.lab.robot import BUILD, FRAME_S, HANDLING_S
from emem_ros.lab.snapshot import Record
from emem_ros.lab.things import SIZES, Thing, make_thing
from emem_ros.lab.world import World
from emem_ros.model.records import Action, Correction, Event

MONDAY = 1767571200.0  # 2026-01-05, 00:00 UTC
_IDLE_S = (60.0, 900.0)  # before each chore
_MOVED_UNSEEN = 0.5  # in that time
_SHORTEST_CHORE, _LONGEST_CHORE = 3, 8


class Script:
    def __init__(self, home: Home, seed: str) -> None:
        self.rng, self.world, self.home = random.Random(seed), World.empty(home), home
        self.t = MONDAY + self.rng.randrange(7) * 86400 + self.rng.uniform(7, 15) * 3600
        self.steps: list[Step] = []
        self.cueing = False  # the steps that are written now are cues
        self.place = self.rng.choice(home.names("surface"))  # that the robot stands at
        self._camera, self._clutter = NoisyCamera(self.world, f"history {seed}"), list[Thing]()

    def add(self, label: str, place: str, color: str | None = None) -> Thing:
        thing = make_thing(self.rng, label, color)
        self.world.put(thing, place, self.rng)
        return thing

    def scatter(self, places: Sequence[str], but: Collection[str] = ()) -> None:
        """One more thing at each of the places, with a label that the home does not have yet."""
        used = {*but, *(thing.label for thing in self.world.lying)}
        labels = self.rng.sample([label for label in SIZES if label not in used], len(places))
        self._clutter += map(self.add, labels, places)

    def outside(self, *places: str) -> list[str]:
        """The places that are in none of these places' rooms."""
        rooms = {self.home.furniture[place].room for place in places}
        return [name for name, piece in self.home.furniture.items() if piece.room not in rooms]

    def gaze_at(self, place: str) -> Gaze:
        piece = self.home.furniture[place]
        x, y, yaw = piece.stance
        return Gaze(
            self.world, x, y, yaw, math.atan2(piece.floor_z - HEIGHT_M, math.dist((x, y), piece.box.center[:2]))
        )

    def idle(self) -> None:
        """Meanwhile someone may move a thing, unseen."""
        rng, world = self.rng, self.world
        self.t += rng.uniform(*_IDLE_S)
        if self._clutter and rng.random() < _MOVED_UNSEEN:
            thing, place = rng.choice(self._clutter), rng.choice(self.home.names("surface"))
            if thing in world.lying and len(world.at(place)) < 5:
                world.put(thing, place, rng)

    def go(self, place: str) -> None:
        start, end = (self.home.furniture[name].stance for name in (self.place, place))
        self.t += (abs(start.x - end.x) + abs(start.y - end.y)) / BUILD.speed_m_s
        self.place = place
        self._camera.relocalize()
        self._write(f"went to the {place}", Event(self.t, "navigate", "succeeded", target=place), frame=True)

    def look(self, times: int = 1) -> None:
        for _ in range(times):
            self._write(f"looked at the {self.place}", frame=True)

    def visit(self, place: str, looks: int = 3) -> None:
        """Goes and looks at a place, or into it."""
        self.go(place)
        shut = self.world.is_shut(place)
        if not shut or self.open():
            self.look(looks)
            if shut:
                self.close()

    def open(self) -> bool:
        locked = self.world.blocked.get(self.place) == "locked"
        if not locked:
            self.world.open.add(self.place)
        self._handle("open", f"the {self.place}", None, "locked" if locked else None)
        return not locked

    def close(self) -> None:
        self.world.open.discard(self.place)
        self._handle("close", f"the {self.place}")

    def pick(self, thing: Thing) -> None:
        del self.world.lying[thing]
        self._handle("pick", f"up the {thing.label} at the {self.place}", thing.label)

    def put_down(self, thing: Thing, purpose: str | None = "delivered") -> bool:
        """With no `purpose` the robot believes that it is tidying."""
        full = self.world.blocked.get(self.place) == "full"
        if not full:
            self.world.put(thing, self.place, self.rng)
        self._handle("place", f"the {thing.label} at the {self.place}", thing.label, "full" if full else None, purpose)
        return not full

    def carry(self, thing: Thing, place: str, purpose: str | None = "delivered") -> None:
        """From one surface to another."""
        self.visit(self.world.lying[thing].place, looks=2)
        self.pick(thing)
        self.go(place)
        self.put_down(thing, purpose)
        self.look()

    def be_corrected(self, thing: Thing, place: str) -> None:
        """A person says where a thing belongs, and takes it there."""
        self.t += 20.0
        self.world.put(thing, place, self.rng)
        self._write(f'heard "the {thing.label} belongs in the {place}"', Correction(self.t, thing.label, place))

    def chores(self, until: int, places: Sequence[str]) -> None:
        """Errands at these places that have nothing to do with the task, until the history has so many steps."""
        rng, cueing, self.cueing = self.rng, self.cueing, False
        surfaces = [place for place in places if self.home.furniture[place].kind == "surface"]
        while (left := until - len(self.steps)) > 0:
            self.idle()
            movable = [thing for thing in self._clutter if self.world.place_of(thing) in surfaces]
            if left < _LONGEST_CHORE:
                self.visit(rng.choice(surfaces), min(left - 1, _SHORTEST_CHORE))
            elif movable and rng.random() < 0.5:
                thing = rng.choice(movable)
                self.carry(thing, rng.choice([place for place in surfaces if len(self.world.at(place)) < 5]))
            else:
                self.visit(rng.choice(places))
        self.cueing = cueing

    def _handle(
        self,
        action: Action,
        what: str,
        label: str | None = None,
        trouble: str | None = None,
        purpose: str | None = None,
    ) -> None:
        self.t += HANDLING_S
        event = Event(self.t, action, "failed" if trouble else "succeeded", label, None, self.place, trouble or purpose)
        self._write(f"tried to {action} {what}: {trouble or 'done'}", event)

    def _write(self, text: str, *records: Record, frame: bool = False) -> None:
        in_view = 0
        if frame:
            self.t, gaze = self.t + FRAME_S, self.gaze_at(self.place)
            records, in_view = (*records, self._camera.view(self.t, gaze)), len(gaze.things)
        self.steps.append(Step(self.t, text, records, self.cueing, in_view))
