"""The things that can happen to an object. One `Update` is one moment, and becomes one look for the learner."""

from __future__ import annotations

import math
from collections.abc import Mapping

from emem_ros.geometry.pose import Vec3
from emem_ros.memory.dynamics.look import Look, Missed, Seen
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage.history import Row
from emem_ros.memory.tracking import measure
from emem_ros.memory.tracking.sight import Sight, looks_different, offset_m
from emem_ros.memory.tracking.thing import How, Thing
from emem_ros.model.answers import Change, ChangeKind

TURN_RAD = math.radians(25)
_KEPT_SPOTS = 32
_FIRST_CHECK_S = 3600.0

Move = tuple[Thing, Vec3 | None]  # an object that moved, and the position that it left


class Update:
    def __init__(self, parts: Parts, t: float, source: str = "") -> None:
        self.parts, self.t, self.source = parts, t, source
        self.late = parts.latest is not None and t < parts.latest
        self.changes: list[Change] = []
        self.arrivals: list[Thing] = []  # objects that are new
        self.moves: list[Move] = []
        self._seen: dict[str, Seen] = {}
        self._missed: dict[str, Missed] = {}
        parts.hear(t)

    def place_of(self, sight: Sight, but: str | None = None) -> KnownPlace | None:
        """The place that the source named, or else the one that the position is at."""
        named = self.parts.places.get(sight.place)
        if sight.position is None or (named and named.kind != "room"):
            return named
        found = self.parts.places.at(sight.position, but, sight.extent[2] if sight.extent else 0.0)
        return found if named is None or (found and named in self.parts.places.enclosing(found.key)) else named

    def sketch(self, sight: Sight, name: str) -> Thing:
        """An object as one sighting shows it. It is not yet in the memory."""
        place = self.place_of(sight)
        thing = Thing(
            name,
            sight.label,
            self.t,
            self.t,
            self.parts.places.site_at(place, sight.position),
            place.key if place else None,
        )
        measure.adopt_box(thing, sight)
        self._describe(thing, sight)
        return thing

    def introduce(self, thing: Thing, how: How, trust: float = 1.0, detail: str = "") -> None:
        """A new object enters the memory."""
        thing.confirmed = True
        self.parts.history.add(thing, how, self.t, self.source, detail)
        self.parts.history.note_visitor(thing)
        self._note_seen(thing, how, trust)
        self._change("appeared", thing)
        self.arrivals.append(thing)

    def place_at(self, thing: Thing, sight: Sight, how: How, trust: float = 1.0, detail: str = "") -> None:
        """A whole look, a word or an action says where a known object is. It may or may not have moved."""
        place = self.place_of(sight, but=thing.name)
        if self.t < thing.last_seen:
            self._file_late(thing, sight, place, how, detail)
            return
        if self._stayed(thing, sight, place):
            turned = self._turned(thing, sight)
            if sight.position:
                measure.adopt_box(thing, sight)
            if thing.missing_at is not None and self.t >= thing.missing_at:
                self._change("appeared", thing)
            self._describe(thing, sight, relabel=how == "seen")
            self.parts.history.add(thing, how, self.t, self.source, detail)
            self._note_seen(thing, how, trust)
            if turned:
                self.turn(thing)
        else:
            self._move(thing, sight, place, how, trust, detail)

    def _stayed(self, thing: Thing, sight: Sight, place: KnownPlace | None) -> bool:
        if thing.position and sight.position:
            same_place = sight.place is None or place is None or thing.place in (None, place.key)
            return same_place and offset_m(thing, sight) <= 1.4 * self.parts.settings.shift_m
        if place is None:
            return sight.position is None  # it was seen, and the source did not say where
        return place.key == thing.place or (
            place.kind == "room" and place in self.parts.places.enclosing(thing.place, thing.position)
        )

    def _turned(self, thing: Thing, sight: Sight) -> bool:
        yaw = sight.detection.yaw
        return yaw is not None and thing.yaw is not None and abs(math.remainder(yaw - thing.yaw, math.tau)) > TURN_RAD

    def _move(self, thing: Thing, sight: Sight, place: KnownPlace | None, how: How, trust: float, detail: str) -> None:
        old_site, old_place, old_position = thing.site, thing.place, thing.position
        thing.previous = old_site, old_position
        thing.inferred_at = self.t if how == "seen" and thing.missing_at is None and not thing.against else None
        if old_position:
            thing.spots.pop(old_site, None)
            thing.spots = dict([*thing.spots.items(), (old_site, old_position)][-_KEPT_SPOTS:])
        thing.site, thing.place = self.parts.places.site_at(place, sight.position), place.key if place else None
        measure.adopt_box(thing, sight)
        thing.missing_at = thing.doubt_holds_until = thing.row = thing.eye = None
        thing.wants_caption, thing.neighbours = True, thing.neighbours[-8:]
        self._describe(thing, sight, relabel=how == "seen")
        self.parts.history.add(thing, how, self.t, self.source, detail)
        self.parts.history.note_visitor(thing)
        self._note_seen(thing, how, trust, shifted=thing.site == old_site)
        self._change("moved", thing, old_place, old_position)
        self.moves.append((thing, old_position))

    def _file_late(self, thing: Thing, sight: Sight, place: KnownPlace | None, how: How, detail: str) -> None:
        """News from before the last sighting goes into the history, and leaves the present alone."""
        site, key = self.parts.places.site_at(place, sight.position), place.key if place else None
        row = Row(how, self.t, self.t, 1, site, key, sight.position, self.source, detail)
        self.parts.history.insert(thing.name, row)
        self._seen[thing.name] = Seen(thing.name, thing.label, site, how)
        thing.first_seen = min(thing.first_seen, self.t)
        self.parts.things.save(thing)

    def confirm(self, thing: Thing, sight: Sight, trust: float) -> None:
        """A frame shows a known object on its spot."""
        if self.t < thing.last_seen:
            return
        self._describe(thing, sight)
        self.parts.history.confirm(thing, self.t, self.source)
        self._note_seen(thing, "seen", trust)

    def _describe(self, thing: Thing, sight: Sight, relabel: bool = True) -> None:
        label = thing.label
        if relabel:
            measure.describe(thing, sight)
        if thing.label != label and thing.confirmed:
            self.parts.learner.relabel(thing.name, thing.label)
            self.parts.history.note_visitor(thing)
        if sight.detection.caption:
            thing.caption, thing.captioned_at = sight.detection.caption, self.t

    def _note_seen(self, thing: Thing, how: How, trust: float, shifted: bool = False) -> None:
        t = thing.last_seen = self.t
        thing.how, thing.against, thing.hidden, thing.unanswered = how, 0.0, 0, 0
        if thing.missing_at is not None and t >= thing.missing_at:
            thing.missing_at = None
        if t >= max(thing.doubted_at or t, thing.doubt_holds_until or t):
            thing.doubt = thing.doubted_at = thing.doubt_holds_until = None
        if thing.due is None or thing.due < t:
            thing.due = t + min(_FIRST_CHECK_S, self.parts.validity.period_s(thing.label, thing.site) / 4)
        self._seen[thing.name] = Seen(thing.name, thing.label, thing.site, how, trust, shifted)
        self.parts.things.save(thing)

    def turn(self, thing: Thing) -> None:
        self.parts.history.add(thing, "turned", self.t, self.source, f"to {math.degrees(thing.yaw or 0):.0f} degrees")
        self._change("turned", thing, thing.place, thing.position)

    def doubt(self, thing: Thing, why: str, holds_s: float = 0.0) -> None:
        """Something contradicts the object's spot, but does not decide. Sightings within `holds_s` don't clear it."""
        if self.t < thing.last_seen or thing.missing_at is not None:
            return
        if thing.doubt != why:
            self.parts.history.add(thing, "doubted", self.t, self.source, why)
        thing.doubt, thing.doubted_at, thing.row = why, self.t, None
        thing.doubt_holds_until = self.t + holds_s if holds_s else None
        self.parts.things.save(thing)

    def miss(self, thing: Thing, recall: float) -> None:
        """Tells the learner how well the object's own spot was seen."""
        self._missed[thing.name] = Missed(thing.name, thing.site, recall)

    def lose(self, thing: Thing, why: str, recall: float | None = None) -> None:
        """The object's spot was seen empty. With no `recall` the evidence is proof."""
        if self.t < thing.last_seen:
            return
        if recall is None:
            there = min(1 - 1e-9, self.parts.learner.forecast(thing.name, self.t).sites[thing.site])
            recall = 1 - min(0.02, 0.03 * (1 - there) / max(there, 1e-9))
        self.miss(thing, recall)
        if thing.missing_at is not None and thing.missing_at <= self.t:
            return
        self.parts.history.add(thing, "absent", self.t, self.source, why)
        thing.missing_at, thing.doubt, thing.doubted_at = self.t, None, None
        thing.row = thing.due = None
        self.parts.things.save(thing)
        if heir := self._heir_of(thing):
            self._succeed(thing, heir)
        else:
            self._change("vanished", thing)

    def _heir_of(self, thing: Thing) -> Thing | None:
        """A look-alike that turned up after this object was last seen: now that its spot is empty, they are one."""
        if thing.tagged:
            return None
        heirs = [
            other
            for other in self.parts.things.kin(thing.label)
            if other.first_seen > thing.last_seen
            and not other.tagged
            and other.missing_at is None
            and other.name not in thing.neighbours
            and not looks_different(thing, other.color, other.embedding)
        ]
        return min(heirs, key=lambda other: other.first_seen, default=None)

    def _succeed(self, thing: Thing, heir: Thing) -> None:
        """The older object takes over the younger entry, under its own name."""
        self.parts.history.retract(thing.name, "absent", self.t)
        self._missed.pop(thing.name)
        self._seen.pop(heir.name, None)
        self._missed.pop(heir.name, None)
        old_site, old_place, old_position = thing.site, thing.place, thing.position
        self.absorb(thing, heir)
        thing.take_whereabouts(heir)
        thing.previous, thing.inferred_at = (old_site, old_position), None
        if old_position:
            thing.spots[old_site] = old_position
        self.parts.things.save(thing)
        news = Seen(thing.name, thing.label, thing.site, thing.how, shifted=thing.site == old_site)
        self.parts.learner.observe(Look(thing.last_seen, [news]))
        self._change("moved", thing, old_place, old_position)
        self.moves.append((thing, old_position))

    def fuse(self, thing: Thing, double: Thing) -> None:
        """Two entries on one spot are one object: `thing` takes over the votes and the news of both."""
        for label, votes in double.label_votes.items():
            thing.label_votes[label] = thing.label_votes.get(label, 0.0) + votes
        self.absorb(thing, double)
        if double.last_seen == self.t > thing.last_seen:
            self._note_seen(thing, "seen", 1 - self.parts.settings.false_alarm_rate)

    def absorb(self, thing: Thing, double: Thing) -> None:
        """Two entries are one object: `double` goes, and leaves its history and pictures to `thing`."""
        thing.scene = double.scene or thing.scene
        if double.caption:
            thing.caption, thing.captioned_at = double.caption, double.captioned_at
        self.parts.things.save(thing)
        self.forget(double, heir=thing.name)

    def forget(self, thing: Thing, heir: str | None = None) -> None:
        for key in thing.carries:
            if place := self.parts.places.get(key):
                place.anchor = place.parent = None
                self.parts.places.save(place)
                if place.found and not self.parts.things.at(key):
                    self.parts.places.remove(place)
        self.parts.things.remove(thing, heir)
        self._seen.pop(thing.name, None)
        self._missed.pop(thing.name, None)
        self.arrivals = [other for other in self.arrivals if other is not thing]
        self.moves = [move for move in self.moves if move[0] is not thing]
        if thing.confirmed:
            self.parts.learner.forget(thing.name)
            self._change("forgotten", thing)

    def _change(self, kind: ChangeKind, thing: Thing, place: str | None = None, position: Vec3 | None = None) -> None:
        spell = self.parts.places.spell
        change = Change(
            self.t, kind, thing.name, thing.label, spell(thing.place), thing.position, spell(place), position
        )
        self.changes.append(change)

    def finish(self, searched: Mapping[str, float] | None = None, labels: frozenset[str] | None = None) -> list[Change]:
        if self._seen or self._missed or searched:
            look = Look(self.t, list(self._seen.values()), searched or {}, list(self._missed.values()), labels)
            self.parts.learner.observe(look)
        if self.late:
            self._apply_later_inspections()
        return self.changes

    def _apply_later_inspections(self) -> None:
        """Late news put an object at a place that has since been inspected without finding it."""
        for name in self._seen:
            thing = self.parts.things.get(name)
            if not (thing and thing.place and thing.last_seen == self.t and thing.missing_at is None):
                continue
            if inspection := self.parts.history.next_inspection(thing.place, self.t):
                later = Update(self.parts, *inspection)
                later.lose(thing, "an inspection did not find it", self.parts.settings.inspection_recall)
                self.changes += later.finish()
