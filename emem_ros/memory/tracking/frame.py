"""One frame's update."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.places import furniture
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking import absence, doubles, drift, glimpses, jumps, late, measure, searching
from emem_ros.memory.tracking.association import associate
from emem_ros.memory.tracking.sight import Sight, gap_m, size_ratio
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import TURN_RAD, Update
from emem_ros.memory.tracking.visibility import Spot, Verdict, at_a_glance
from emem_ros.memory.tracking.witness import Witness
from emem_ros.model.answers import Change
from emem_ros.model.view import Camera, View

DRIFT_HOLDS_S = 10.0  # a pose error that objects revealed is taken to last this long where none are in view
PENDING_S = 15.0  # a glimpse that is this recent is worth another frame, even after a miss
BODY_FRAMES = 8  # a thing whose body the depth has not shown in so many frames is clear

Shown = list[tuple[Thing, Sight]]


class Frame:
    def __init__(self, update: Update, view: View, source: Source) -> None:
        self.update, self.view, self.source = update, view, source
        self.parts, self.settings = update.parts, update.parts.settings
        self.jumps = jumps.recent(source, view.camera, view.t)
        self.witness = Witness(view.t, self._with_turn_rate(view.camera), self.settings)
        self.shown: Shown = []

    @property
    def trusted(self) -> bool:
        """A frame that was taken while the robot was lost says nothing."""
        camera = self.witness.camera
        return camera is None or camera.pose_sigma_m + camera.pose_sigma_rad <= self.settings.lost_sigma_m

    def observe(self) -> list[Change]:
        if not self.trusted:
            return []
        sights = self._sights()
        nearby = self._nearby(sights)
        sights = self._without_drift(nearby, sights)
        expected = [thing for thing in nearby if thing.missing_at is None]
        matches, strangers = associate(
            expected, [sight for sight in sights if not sight.detection.instance], self.witness
        )

        self._note_tagged(sights)
        for thing, sight in matches:
            self._note_match(thing, sight)
        for sight in strangers:
            thing = late.there_then(self.update, sight) or glimpses.start(self.update, sight, self.witness)
            self.shown.append((thing, sight))
        spots = self._look_for_unseen(expected)
        self._promote(expected, spots)
        self._decide_absences(expected, spots)
        doubles.merge(self.update, [thing for thing, _ in self.shown], expected)
        self._furnish()
        return self.update.finish(*self._search()) + late.gone_since(self.update, self.witness)

    def _with_turn_rate(self, camera: Camera | None) -> Camera | None:
        """A recording gives no turn rate: frames that follow each other closely show it."""
        if camera is None:
            return None
        last, pose = self.source.last_frame, camera.pose
        self.source.last_frame = [self.view.t, *pose.orientation]
        if last and not camera.turn_rate_rad_s and 0 < self.view.t - last[0] < 0.9:
            turned_rad = pose.angle_to(Pose(orientation=(last[1], last[2], last[3], last[4])))
            return replace(camera, turn_rate_rad_s=min(3.0, turned_rad / (self.view.t - last[0])))
        return camera

    def _sights(self) -> list[Sight]:
        ignored = set(map(name_key, self.settings.ignored_labels))
        return [
            sight
            for sight in map(Sight.of, self.view.detections)
            if sight.label not in ignored
            and (sight.position is None or self.witness.range_m(sight.position) <= self.settings.max_range_m)
        ]

    def _nearby(self, sights: list[Sight]) -> list[Thing]:
        near = self.parts.things.near
        if self.witness.camera:
            reach_m = self.settings.max_range_m
            sphere = vec3(self.witness.camera.pose.apply((0.0, 0.0, reach_m / 2))), 0.75 * reach_m + 1.0
            for jump in reversed(self.jumps):
                jumps.realign(self.parts, jump, sights, self.witness, *sphere)
            return near(*sphere)
        around = {thing.name: thing for sight in sights if sight.position for thing in near(sight.position, 2.0)}
        return list(around.values())

    def _without_drift(self, nearby: list[Thing], sights: list[Sight]) -> list[Sight]:
        correction, still = drift.shared_error(nearby, sights, self.witness)
        last = self.source.drift
        if correction:
            self.source.drift = [self.view.t, *correction.position, correction.yaw]
        elif still:
            self.source.drift = None
        elif last and 0 <= self.view.t - last[0] < DRIFT_HOLDS_S:
            correction = Pose.planar(last[1], last[2], last[4], last[3])
        if correction is None:
            return sights
        if camera := self.witness.camera:
            mended = replace(camera, pose=correction @ camera.pose, pose_sigma_m=max(0.01, camera.pose_sigma_m))
            self.witness = replace(self.witness, camera=mended)
        return [drift.corrected(sight, correction) for sight in sights]

    def _note_tagged(self, sights: list[Sight]) -> None:
        """A source that knows identities, such as a tag reader, needs no votes."""
        for sight in sights:
            if name := sight.detection.instance:
                thing = self.parts.things.get(name)
                if thing is None:
                    thing = replace(self.update.sketch(sight, name), tagged=True)
                    self.update.introduce(thing, "seen")
                elif thing.missing_at is None and associate([thing], [sight], self.witness)[0]:
                    self._note_match(thing, sight)
                    continue
                else:
                    self.update.place_at(thing, sight, "seen")
                self.shown.append((thing, sight))

    def _note_match(self, thing: Thing, sight: Sight) -> None:
        self.shown.append((thing, sight))
        if not thing.confirmed:
            glimpses.support(self.update, thing, sight, self.witness)
            return
        if self.view.t < thing.last_seen:
            return
        if self.witness.votes_on(thing):
            thing.hits, thing.misses = 0.98 * thing.hits + 1, 0.98 * thing.misses + thing.unanswered
            if sight.position:
                sigma_m = self.witness.sigma_m(sight.position)
                measure.refine_box(thing, sight, 1 / (1 + (sigma_m / 0.03) ** 2), self.witness.camera)
                thing.sigma_m += (0.3 if sigma_m < thing.sigma_m else 0.02) * (sigma_m - thing.sigma_m)
                thing.eye = thing.eye or self.witness.eye
                self._note_body(thing)
                self._vote_on_turn(thing, sight)
        self.update.confirm(thing, sight, 1 - self.settings.false_alarm_rate)

    def _note_body(self, thing: Thing) -> None:
        unknown = thing.label in absence.CLEAR and not thing.solid and thing.hits < BODY_FRAMES
        if unknown and self.witness.steady:
            thing.solid = absence.look_for(self.update, thing, [], self.witness).spot is Spot.TAKEN

    def _vote_on_turn(self, thing: Thing, sight: Sight) -> None:
        yaw = sight.detection.yaw
        if yaw is None or sight.detection.truncated:
            return
        if thing.yaw is None:
            thing.yaw, thing.size = yaw, sight.detection.size
        turned = abs(math.remainder(yaw - thing.yaw, math.pi)) > TURN_RAD  # a box has no front
        same_side = self.witness.steady and size_ratio(thing.size, sight.detection.size) < 1.2
        thing.turn_votes = thing.turn_votes + 1 if turned and same_side else 0
        if thing.turn_votes >= self.settings.votes:
            measure.adopt_box(thing, sight)
            thing.turn_votes = 0
            self.update.turn(thing)

    def _look_for_unseen(self, expected: list[Thing]) -> dict[str, Spot]:
        shown = {thing.name for thing, _ in self.shown}
        unseen = [thing for thing in expected if thing.name not in shown]
        spots = dict.fromkeys((thing.name for thing in unseen), Spot.UNSEEN)
        camera, labels = self.witness.camera, self.view.labels
        if camera is None or not unseen:
            return spots
        local = camera.pose.unapply([thing.position for thing in unseen if thing.position])
        pixels = camera.intrinsics.project(local)
        framed = (local[:, 2] > 0) & (
            (pixels >= 0) & (pixels < (camera.intrinsics.width, camera.intrinsics.height))
        ).all(1)
        sought = [unseen[k] for k in np.flatnonzero(framed)]
        boxes = [box for thing in sought if (box := thing.box)]
        glances = at_a_glance(camera, boxes, self.settings.max_range_m) if boxes else []
        for thing, glance in zip(sought, glances, strict=True):
            if self.view.t > thing.last_seen:
                if thing.streak and not thing.confirmed and self.witness.differs_from(thing.ballot):
                    thing.streak = 0
                    self.parts.things.save(thing)
                verdict = glance if glance and self.witness.steady else self._look_for(thing)
                spots[thing.name] = verdict.spot
                absence.count_against(
                    self.update, thing, verdict, self.witness, labels is None or thing.label in labels
                )
        return spots

    def _look_for(self, thing: Thing) -> Verdict:
        """After a jump of the map, an object is gone only if it is at neither end of its way."""
        verdict = absence.look_for(self.update, thing, self.shown, self.witness)
        for jump in self.jumps if verdict.spot in (Spot.EMPTY, Spot.OPEN) else ():
            if jump.concerns(thing) and thing.position:
                carried = replace(thing, position=vec3(jump.correction.apply(thing.position)))
                if absence.look_for(self.update, carried, self.shown, self.witness).spot is not verdict.spot:
                    return Verdict(Spot.HIDDEN, verdict.depth_m)
        return verdict

    def _promote(self, expected: list[Thing], spots: dict[str, Spot]) -> None:
        for number, (thing, sight) in enumerate(self.shown):
            if not thing.confirmed and glimpses.has_its_votes(thing, self.settings.votes):
                present = [other for other in expected if self.parts.things.get(other.name) is other]
                thing = glimpses.promote(self.update, thing, sight, self.witness, present, spots, self.shown)
                self.shown[number] = thing, sight
                spots.pop(thing.name, None)
                if thing.confirmed and all(thing is not other for other in expected):
                    expected.append(thing)

    def _decide_absences(self, expected: list[Thing], spots: dict[str, Spot]) -> None:
        votes = self.settings.votes
        waiting = [thing for thing, _ in self.shown if not thing.confirmed]
        self.source.undecided = sum(glimpse.hits + glimpse.misses < 2 * votes for glimpse in waiting)
        for thing in expected:
            if spots.get(thing.name, Spot.UNSEEN) is Spot.UNSEEN or self.parts.things.get(thing.name) is not thing:
                continue
            if not thing.confirmed:
                if thing.against >= 1 or self._is_slip(thing):
                    self.update.forget(thing)
                elif (
                    max(thing.hidden, thing.unanswered) + thing.misses < votes
                    and self.view.t - thing.last_seen < PENDING_S
                ):
                    self.source.undecided += 1
            elif thing.against >= votes and not any(self._may_be(thing, glimpse) for glimpse in waiting):
                self.update.lose(thing, thing.doubt or "its spot was seen empty")
                doubles.merge_outing(self.update, thing)
            elif thing.against > 0 and spots[thing.name] in (Spot.EMPTY, Spot.OPEN):
                self.source.undecided += 1

    def _is_slip(self, glimpse: Thing) -> bool:
        """A glimpse on the spot of an object that is itself in this frame was that object, misread."""
        box = glimpse.box
        assert box
        return any(
            thing.confirmed and thing.box and gap_m(thing.box, box) == 0 and size_ratio(thing.extent, box.size) < 1.7
            for thing, _ in self.shown
        )

    def _may_be(self, thing: Thing, glimpse: Thing) -> bool:
        """An object that is about to be found beside its spot has moved, and should not vanish first."""
        return glimpse.label == thing.label and thing.against < 2 * self.settings.votes and glimpse.hits > 1

    def _furnish(self) -> None:
        furniture.settle(self.update)
        for thing, sight in self.shown:
            if thing.last_seen != self.view.t or self.parts.things.get(thing.name) is not thing:
                continue
            furniture.furnish(self.parts, thing, sight.detection.supports, by_depth=self.witness.camera is not None)
            if thing.confirmed:
                twins = [other.name for other, _ in self.shown if other.label == thing.label and other is not thing]
                if new := [name for name in twins if name not in thing.neighbours and not name.startswith("glimpse")]:
                    thing.neighbours = [*thing.neighbours, *new][-16:]

    def _search(self) -> tuple[dict[str, float], frozenset[str] | None]:
        if not self.witness.differs_from(self.source.last_vote):
            return {}, self.view.labels
        self.source.last_vote = list(self.witness.ballot())
        waiting = {thing.label for thing, _ in self.shown if not thing.confirmed}
        return searching.search(self.update, self.witness, self.view.labels, waiting)
