"""The scene memory: keyframes with their pose, room, objects, embedding and caption."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.memory.beliefs import believe
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.scenes import Keyframe
from emem_ros.memory.tracking.sight import Sight
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import sees
from emem_ros.model.answers import Scene
from emem_ros.model.view import Camera, Picture

ALIKE_M, ALIKE_RAD = 0.6, math.radians(25)  # a view this close to a keyframe is a near-duplicate of it
SAME_M, SAME_RAD = 0.15, math.radians(5)  # and one this close should look the same
LOOKS_CHANGED = 0.8
DOUBT_HOLDS_S = 30.0  # so that the same visit's detections do not clear the doubt


def consider(update: Update, camera: Camera, picture: Picture, shown: Sequence[tuple[Thing, Sight]]) -> None:
    """Keeps a frame as a keyframe unless one like it shows all that it does."""
    parts = update.parts
    alike = _alike(parts, camera.pose)
    shown = [(thing, sight) for thing, sight in shown if parts.things.get(thing.name) is thing]
    changed = _doubt_if_changed(update, camera, picture, alike)
    news = [(thing, sight) for thing, sight in shown if thing.wants_caption and thing.last_seen <= update.t]
    if alike and not changed and not news:
        newest = max(keyframe.t for keyframe in alike)
        names = {name for keyframe in alike for name in parts.scenes.objects(keyframe.id)}
        vanished = any((thing := parts.things.get(name)) and (thing.missing_at or 0) > newest for name in names)
        if not vanished and all(thing.name in names for thing, _ in shown):
            return
    pose = camera.pose
    room = parts.places.room_at(tuple(pose.apply((0.0, 0.0, 1.0)))) or parts.places.room_at(pose.position)
    names_shown = [thing.name for thing, _ in shown]
    scene = parts.scenes.add(update.t, update.source, pose, room.key if room else None, picture, names_shown)
    for thing, sight in news:
        _want_caption(parts, scene, thing, sight, camera)
    _hold_budget(parts)


def _alike(parts: Parts, pose: Pose) -> list[Keyframe]:
    keyframes = parts.scenes.around(*pose.position[:2], ALIKE_M)
    return [keyframe for keyframe in keyframes if _within(keyframe.pose, pose, ALIKE_M, ALIKE_RAD)]


def _within(a: Pose, b: Pose, distance_m: float, angle_rad: float) -> bool:
    return math.dist(a.position, b.position) <= distance_m and a.angle_to(b) <= angle_rad


def _doubt_if_changed(update: Update, camera: Camera, picture: Picture, alike: list[Keyframe]) -> bool:
    """A view that looks different when it is revisited puts its objects in doubt, whatever the detector says."""
    same = [
        keyframe
        for keyframe in alike
        if keyframe.t <= update.t and _within(keyframe.pose, camera.pose, SAME_M, SAME_RAD)
    ]
    if not same or picture.embedding is None or camera.turn_rate_rad_s > 0.2:
        return False
    similarity = picture.embedding.similarity(same[-1].embedding)
    if similarity is None or similarity >= LOOKS_CHANGED:
        return False
    for thing in filter(None, map(update.parts.things.get, update.parts.scenes.objects(same[-1].id))):
        if thing.confirmed and thing.position and sees(camera, np.array([thing.position]), math.inf, math.inf)[0]:
            update.doubt(thing, "the view around it has changed since its keyframe", DOUBT_HOLDS_S)
    return True


def _want_caption(parts: Parts, scene: int, thing: Thing, sight: Sight, camera: Camera) -> None:
    thing.scene, thing.wants_caption = scene, False
    parts.things.save(thing)
    if box := sight.detection.box_px:
        sides = (camera.intrinsics.width, camera.intrinsics.height) * 2
        shares = [min(1.0, max(0.0, float(edge) / side)) for edge, side in zip(box, sides, strict=True)]
        parts.scenes.add_caption_job(scene, thing.name, shares)


def _hold_budget(parts: Parts) -> None:
    budget = parts.settings.scene_budget_mb * 1e6
    if parts.scenes.picture_bytes() <= budget:
        return
    for scene in parts.scenes.least_useful():
        if parts.scenes.picture_bytes() <= 0.9 * budget:
            break
        _drop(parts, scene)


def _drop(parts: Parts, scene: int) -> None:
    names = parts.scenes.objects(scene)
    parts.scenes.delete(scene)
    for thing in filter(None, map(parts.things.get, names)):
        if thing.scene == scene:
            thing.scene = parts.scenes.newest_showing(thing.name)
            parts.things.save(thing)


def read(parts: Parts, ids: Sequence[int] | None, t: float) -> list[Scene]:
    scenes = []
    for id in parts.scenes.ids(t) if ids is None else ids:
        if row := parts.scenes.get(id):
            things = filter(None, map(parts.things.get, parts.scenes.objects(id)))
            beliefs = tuple(filter(None, (believe(parts, thing, t) for thing in things)))
            room = parts.places.spell(row.room)
            scenes.append(Scene(id, row.t, row.source, row.pose, room, row.caption, beliefs, row.jpeg))
    return scenes


def captions(parts: Parts) -> list[tuple[str, tuple[str, ...]]]:
    return [(caption, tuple(parts.scenes.objects(id))) for id, caption in parts.scenes.captions()]


def describe(parts: Parts, job: int, caption: str, model: str) -> None:
    """A job that is gone, as its keyframe or object is, needs no caption any more."""
    if taken := parts.scenes.take_caption_job(job):
        scene, name, t = taken
        if name is None:
            parts.scenes.set_caption(scene, caption or None, model)
        elif caption and (thing := parts.things.get(name)):
            thing.caption, thing.captioned_at = caption, t  # a caption is as old as its picture
            parts.things.save(thing)
