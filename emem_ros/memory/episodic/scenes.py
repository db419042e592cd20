"""The scene memory: keyframes with their pose, room, objects, embedding and caption."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.memory.beliefs import believe
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.sight import Sight
from emem_ros.memory.tracking.thing import Thing
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import sees
from emem_ros.model.answers import CaptionJob, Scene
from emem_ros.model.view import Camera, Embedding, Picture

ALIKE_M, ALIKE_RAD = 0.6, math.radians(25)  # a view this close to a keyframe is a near-duplicate of it
SAME_M, SAME_RAD = 0.15, math.radians(5)  # and one this close should look the same
LOOKS_CHANGED = 0.8
DOUBT_HOLDS_S = 30.0  # so that the same visit's detections do not clear the doubt


class _Keyframe(NamedTuple):
    id: int
    t: float
    pose: Pose
    embedding: Embedding | None


def consider(update: Update, camera: Camera, picture: Picture, shown: Sequence[tuple[Thing, Sight]]) -> None:
    """Keeps a frame as a keyframe unless one like it shows all that it does."""
    parts = update.parts
    alike = _alike(parts, camera.pose)
    shown = [(thing, sight) for thing, sight in shown if parts.things.get(thing.name) is thing]
    changed = _doubt_if_changed(update, camera, picture, alike)
    news = [(thing, sight) for thing, sight in shown if thing.wants_caption and thing.last_seen <= update.t]
    if alike and not changed and not news:
        newest = max(keyframe.t for keyframe in alike)
        names = {name for keyframe in alike for name in _objects(parts, keyframe.id)}
        vanished = any((thing := parts.things.get(name)) and (thing.missing_at or 0) > newest for name in names)
        if not vanished and all(thing.name in names for thing, _ in shown):
            return
    scene = _insert(update, camera.pose, picture)
    parts.store.write_many("INSERT INTO scene_objects VALUES (?, ?)", [(scene, thing.name) for thing, _ in shown])
    parts.store.write("INSERT INTO caption_jobs VALUES (NULL, ?, NULL, NULL)", scene)
    for thing, sight in news:
        _want_caption(parts, scene, thing, sight, camera)
    _hold_budget(parts)


def _alike(parts: Parts, pose: Pose) -> list[_Keyframe]:
    x, y, _ = pose.position
    rows = parts.store.rows(
        "SELECT id, t, pose, model, embedding FROM scenes WHERE x BETWEEN ? AND ? AND y BETWEEN ? AND ? ORDER BY t",
        *(x - ALIKE_M, x + ALIKE_M, y - ALIKE_M, y + ALIKE_M),
    )
    keyframes = [
        _Keyframe(id, t, _pose(text), model and Embedding(model, np.frombuffer(vector, "<f4")))
        for id, t, text, model, vector in rows
    ]
    return [keyframe for keyframe in keyframes if _within(keyframe.pose, pose, ALIKE_M, ALIKE_RAD)]


def _within(a: Pose, b: Pose, distance_m: float, angle_rad: float) -> bool:
    return math.dist(a.position, b.position) <= distance_m and a.angle_to(b) <= angle_rad


def _pose(text: str) -> Pose:
    position, orientation = json.loads(text)
    return Pose(tuple(position), tuple(orientation))


def _objects(parts: Parts, scene: int) -> list[str]:
    return parts.store.column("SELECT DISTINCT object FROM scene_objects WHERE scene = ?", scene)


def _doubt_if_changed(update: Update, camera: Camera, picture: Picture, alike: list[_Keyframe]) -> bool:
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
    for thing in filter(None, map(update.parts.things.get, _objects(update.parts, same[-1].id))):
        if thing.confirmed and thing.position and sees(camera, np.array([thing.position]), math.inf, math.inf)[0]:
            update.doubt(thing, "the view around it has changed since its keyframe", DOUBT_HOLDS_S)
    return True


def _insert(update: Update, pose: Pose, picture: Picture) -> int:
    room, embedding, store = update.parts.places.room_at(pose.position), picture.embedding, update.parts.store
    room = update.parts.places.room_at(tuple(pose.apply((0.0, 0.0, 1.0)))) or room
    store.set("scene_bytes", store.get("scene_bytes", 0) + len(picture.jpeg))
    scene = store.write(
        "INSERT INTO scenes VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, ?, ?)",
        *(update.t, update.source, *pose.position[:2], json.dumps([pose.position, pose.orientation])),
        room.key if room else None,
        *((embedding.model, embedding.vector.astype("<f4").tobytes()) if embedding else (None, None)),
        len(picture.jpeg),
        picture.jpeg,
    ).lastrowid
    assert scene is not None
    return scene


def _want_caption(parts: Parts, scene: int, thing: Thing, sight: Sight, camera: Camera) -> None:
    thing.scene, thing.wants_caption = scene, False
    parts.things.save(thing)
    if box := sight.detection.box_px:
        sides = (camera.intrinsics.width, camera.intrinsics.height) * 2
        shares = [min(1.0, max(0.0, float(edge) / side)) for edge, side in zip(box, sides, strict=True)]
        parts.store.write("DELETE FROM caption_jobs WHERE object = ?", thing.name)
        parts.store.write("INSERT INTO caption_jobs VALUES (NULL, ?, ?, ?)", scene, thing.name, json.dumps(shares))


def _hold_budget(parts: Parts) -> None:
    """Drops the oldest keyframes, first those whose objects are all in a newer one."""
    store, budget = parts.store, parts.settings.scene_budget_mb * 1e6
    used = store.get("scene_bytes", 0)
    if used <= budget:
        return
    rows = store.rows(
        "SELECT id, bytes FROM scenes ORDER BY id IN (SELECT max(scene) FROM scene_objects GROUP BY object), t"
    )
    for scene, size in rows:
        if used <= 0.9 * budget:
            break
        names = _objects(parts, scene)
        store.write("DELETE FROM scenes WHERE id = ?", scene)
        used -= size
        for thing in filter(None, map(parts.things.get, names)):
            if thing.scene == scene:
                thing.scene = store.value("SELECT max(scene) FROM scene_objects WHERE object = ?", thing.name)
                parts.things.save(thing)
    store.set("scene_bytes", used)


def read(parts: Parts, ids: Sequence[int] | None, t: float) -> list[Scene]:
    wanted = parts.store.column("SELECT id FROM scenes WHERE t <= ? ORDER BY t, id", t) if ids is None else ids
    scenes = []
    for id in wanted:
        for row in parts.store.rows("SELECT t, source, pose, room, caption, jpeg FROM scenes WHERE id = ?", id):
            taken, source, pose, room, caption, jpeg = row
            things = filter(None, map(parts.things.get, _objects(parts, id)))
            beliefs = tuple(filter(None, (believe(parts, thing, t) for thing in things)))
            scenes.append(Scene(id, taken, source, _pose(pose), parts.places.spell(room), caption, beliefs, jpeg))
    return scenes


def captions(parts: Parts) -> list[tuple[str, tuple[str, ...]]]:
    rows = parts.store.rows("SELECT id, caption FROM scenes WHERE caption NOTNULL")
    return [(caption, tuple(_objects(parts, id))) for id, caption in rows]


def caption_jobs(parts: Parts, limit: int) -> list[CaptionJob]:
    """Objects first, then whole keyframes, then glimpses, which are often nothing."""
    rows = parts.store.rows(
        "SELECT job.id, jpeg, label, box FROM (SELECT caption_jobs.id, scene, label, box FROM caption_jobs"
        " LEFT JOIN things ON name = object ORDER BY coalesce(2 * (1 - confirmed), 1), caption_jobs.id DESC LIMIT ?)"
        " AS job JOIN scenes ON scenes.id = scene",
        limit,
    )
    return [CaptionJob(id, jpeg, label, box and tuple(json.loads(box))) for id, jpeg, label, box in rows]


def describe(parts: Parts, job: int, caption: str, model: str) -> None:
    """A job that is gone, as its keyframe or object is, needs no caption any more."""
    sql = "SELECT scene, object, t FROM caption_jobs JOIN scenes ON scenes.id = scene WHERE caption_jobs.id = ?"
    for scene, name, t in parts.store.rows(sql, job):
        parts.store.write("DELETE FROM caption_jobs WHERE id = ?", job)
        if name is None:
            parts.store.write(
                "UPDATE scenes SET caption = ?, caption_model = ? WHERE id = ?", caption or None, model, scene
            )
        elif caption and (thing := parts.things.get(name)):
            thing.caption, thing.captioned_at = caption, t  # a caption is as old as its picture
            parts.things.save(thing)
