"""What a person's word and the outcome of an action say about objects."""

from __future__ import annotations

from dataclasses import replace

from emem_ros.common.names import name_key
from emem_ros.memory.parts import Parts
from emem_ros.memory.places import furniture
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.tracking import reidentification
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import SensorModel
from emem_ros.memory.tracking.track import How, Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.answers import Change
from emem_ros.model.failures import Failure
from emem_ros.model.records import Event, Told, gripper_of


def subject_of(parts: Parts, told: Told) -> Track | None:
    if told.instance:
        return parts.tracks.get(told.instance)
    by_label = reidentification.meant(Update(parts, told.t), told.label, parts.places.mention(told.place))
    return by_label or parts.tracks.called(told.label)


def hear(parts: Parts, told: Told, track: Track | None) -> tuple[Track, list[Change]]:
    update = Update(parts, told.t, "a person")
    track = _put(update, track, told.label, told.instance, parts.places.mention(told.place), "told")
    return track, update.finish()


def record(parts: Parts, event: Event) -> list[Change]:
    update = Update(parts, event.t, "the robot")
    target = parts.places.mention(event.target) if event.target else None
    if target is None and event.action in ("open", "close"):
        target = parts.places.get(name_key(event.instance or event.label or ""))
    track = _subject(update, event, target)
    if target and event.action in ("open", "close") and not target.declared and target.kind == "surface":
        target.kind = "container"
        parts.places.save(target)

    gripper = gripper_of(event.robot)
    goal = parts.places.mention(gripper) if event.action == "pick" else target if event.action == "place" else None
    label = track.label if track else event.label or event.instance
    if event.result == "succeeded" and goal and label:
        if event.action == "pick" and target and (track is None or track.place != target.key):
            before = Update(parts, event.t, update.source)  # it was at the target, whatever had been believed
            track = _put(before, track, label, event.instance, target, "seen")
            update.changes += before.finish()
        track = _put(update, track, label, event.instance, goal, "handled")
    elif event.action == "pick" and track and event.failure is Failure.NOT_THERE and _is_at(parts, track, target):
        update.lose(track, "the robot did not find it when it came to pick it up", parts.settings.inspection_recall)

    name = track.name if track else event.instance
    parts.events.add(
        replace(event, label=label and name_key(label), instance=name, target=target.key if target else None)
    )
    return update.finish()


def _is_at(parts: Parts, track: Track, place: KnownPlace | None) -> bool:
    return place is None or place in parts.places.enclosing(track.place, track.position)


def _subject(update: Update, event: Event, target: KnownPlace | None) -> Track | None:
    """The object that an event is about."""
    parts = update.parts
    if event.instance:
        return parts.tracks.get(event.instance)
    if event.action == "place":
        label = event.label and name_key(event.label)
        gripper = name_key(gripper_of(event.robot))
        held = [track for track in parts.tracks.at(gripper) if label in (None, track.label)]
        if held:
            return max(held, key=lambda track: track.last_seen)
        target = parts.places.get(gripper)
    if event.label and event.action != "navigate":
        return reidentification.meant(update, event.label, target)
    if event.action == "pick" and target:
        there = [track for track in parts.tracks.at(target.key) if track.listed and track.missing_at is None]
        return there[0] if len(there) == 1 else None
    return parts.tracks.get(target.anchor) if target and target.anchor and event.action in ("open", "close") else None


def _put(update: Update, track: Track | None, label: str, instance: str | None, place: KnownPlace, how: How) -> Track:
    seen = Observation.named(label, place.key)
    if track and track.confirmed:
        sensor = SensorModel(update.parts.settings, whole=True)
        update.place_at(track, seen, how, reidentification.is_on_spot(update, track, seen, sensor))
    else:
        tentative, track = track, update.introduce(update.sketch(seen), seen, None if track else instance, how)
        if tentative:
            update.merge(track, tentative)
    furniture.settle(update)
    return track
