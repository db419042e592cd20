"""What a person's word and the outcome of an action say about objects."""

from __future__ import annotations

from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import furniture
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.places.registry import site_of
from emem_ros.memory.tracking.sight import Sight
from emem_ros.memory.tracking.thing import How, Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change
from emem_ros.model.failures import Failure
from emem_ros.model.records import Event, Told, gripper_of, is_gripper
from emem_ros.model.view import Detection


def hear(parts: Parts, told: Told) -> list[Change]:
    update = Update(parts, told.t, "a person")
    place = parts.places.mention(told.place)
    thing = parts.things.get(told.instance) if told.instance else _best_fit(parts, told.label, place, told.t)
    _put(update, thing, told.label, told.instance, place, "told")
    return update.finish()


def record(parts: Parts, event: Event) -> list[Change]:
    update = Update(parts, event.t, "the robot")
    target = parts.places.mention(event.target) if event.target else None
    if target is None and event.action in ("open", "close"):
        target = parts.places.get(name_key(event.instance or event.label or ""))
    thing = _subject(parts, event, target)
    if target and event.action in ("open", "close") and not target.declared and target.kind == "surface":
        target.kind = "container"
        parts.places.save(target)

    gripper = gripper_of(event.robot)
    goal = parts.places.mention(gripper) if event.action == "pick" else target if event.action == "place" else None
    label = thing.label if thing else event.label or event.instance
    if event.result == "succeeded" and goal and label:
        if event.action == "pick" and target and (thing is None or thing.place != target.key):
            before = Update(parts, event.t, update.source)  # it was at the target, whatever had been believed
            thing = _put(before, thing, label, event.instance, target, "seen")
            update.changes += before.finish()
        thing = _put(update, thing, label, event.instance, goal, "handled")
    elif event.action == "pick" and thing and event.failure is Failure.NOT_THERE and _is_at(parts, thing, target):
        update.lose(thing, "the robot did not find it when it came to pick it up", parts.settings.inspection_recall)

    name = thing.name if thing else event.instance
    parts.events.add(
        replace(event, label=label and name_key(label), instance=name, target=target.key if target else None)
    )
    return update.finish()


def _is_at(parts: Parts, thing: Thing, place: KnownPlace | None) -> bool:
    return place is None or place in parts.places.enclosing(thing.place, thing.position)


def _subject(parts: Parts, event: Event, target: KnownPlace | None) -> Thing | None:
    """The object that an event is about."""
    if event.instance:
        return parts.things.get(event.instance)
    if event.action == "place":
        label = event.label and name_key(event.label)
        gripper = name_key(gripper_of(event.robot))
        held = [thing for thing in parts.things.at(gripper) if label in (None, thing.label)]
        if held:
            return max(held, key=lambda thing: thing.last_seen)
        target = parts.places.get(gripper)
    if event.label and event.action != "navigate":
        return _best_fit(parts, event.label, target, event.t)
    if event.action == "pick" and target:
        there = [thing for thing in parts.things.at(target.key) if thing.confirmed and thing.missing_at is None]
        return there[0] if len(there) == 1 else None
    return parts.things.get(target.anchor) if target and target.anchor and event.action in ("open", "close") else None


def _best_fit(parts: Parts, label: str, place: KnownPlace | None, t: float) -> Thing | None:
    """One that is known to be at the place; else one that is missing; else the likeliest to have gone there."""

    def fit(thing: Thing) -> tuple[bool, bool, bool, float]:
        sites = parts.learner.forecast(thing.name, max(t, thing.last_seen)).sites
        missing = thing.missing_at is not None
        here = place in parts.places.enclosing(thing.place, thing.position) and not missing
        gone = 1 - sites[thing.site] + (sites.get(site_of(place), 0.0) if place else 0.0)
        return here, not is_gripper(thing.place), missing, gone

    return max(parts.things.kin(name_key(label)), key=fit, default=None)


def _put(update: Update, thing: Thing | None, label: str, instance: str | None, place: KnownPlace, how: How) -> Thing:
    sight = Sight.of(Detection(label, place=place.key))
    if thing and thing.confirmed:
        update.place_at(thing, sight, how)
    else:
        glimpse, tagged = thing, instance is not None and thing is None
        thing = update.sketch(sight, instance if instance and tagged else update.parts.things.new_name(sight.label))
        thing.tagged = tagged
        update.introduce(thing, how)
        if glimpse:
            update.absorb(thing, glimpse)
    furniture.settle(update)
    return thing
