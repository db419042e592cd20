"""The scene memory: keyframes with their pose, room, objects, embedding and caption."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from emem_ros.geometry.pose import Pose
from emem_ros.memory.beliefs import believe
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.scenes import Keyframe
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.sensor import VISIT_GAP_S
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.tracker import Tracker
from emem_ros.memory.tracking.update import Update
from emem_ros.memory.tracking.visibility import sees
from emem_ros.model.answers import Scene
from emem_ros.model.view import Camera, Picture

ALIKE_M, ALIKE_RAD = 0.6, math.radians(25)  # a view this close to a keyframe is a near-duplicate of it
SAME_M, SAME_RAD = 0.15, math.radians(5)  # and one this close should look the same
LOOKS_CHANGED = 0.8


def consider(tracker: Tracker, camera: Camera, picture: Picture) -> None:
    """Keeps a frame as a keyframe unless one like it shows all that it does."""
    update, parts, shown = tracker.update, tracker.parts, tracker.shown
    alike = _alike(parts, camera.pose)
    shown = [(track, observation) for track, observation in shown if parts.tracks.get(track.name) is track]
    changed = _doubt_if_changed(update, camera, picture, alike, tracker.measurement.elsewhere)
    news = [(track, observation) for track, observation in shown if track.wants_caption and track.last_seen <= update.t]
    if alike and not changed and not news:
        newest = max(keyframe.t for keyframe in alike)
        names = {name for keyframe in alike for name in parts.scenes.objects(keyframe.id)}
        vanished = any((track := parts.tracks.get(name)) and (track.missing_at or 0) > newest for name in names)
        if not vanished and all(track.name in names for track, _ in shown):
            return
    pose = camera.pose
    room = parts.places.room_at(tuple(pose.apply((0.0, 0.0, 1.0)))) or parts.places.room_at(pose.position)
    names_shown = [track.name for track, _ in shown]
    scene = parts.scenes.add(update.t, update.source, pose, room.key if room else None, picture, names_shown)
    for track, observation in news:
        _want_caption(parts, scene, track, observation, camera)
    hold_budget(parts)


def keep(tracker: Tracker, picture: Picture) -> None:
    """The picture of a whole look, which has no pose."""
    update, parts = tracker.update, tracker.parts
    shown = [track for track, _ in tracker.shown if update.holds(track)]
    room = next(filter(None, (parts.places.room_of(track.place, track.position) for track in shown)), None)
    parts.scenes.add(
        update.t, update.source, Pose(), room.key if room else None, picture, [track.name for track in shown]
    )
    hold_budget(parts)


def _alike(parts: Parts, pose: Pose) -> list[Keyframe]:
    keyframes = parts.scenes.around(*pose.position[:2], ALIKE_M)
    return [keyframe for keyframe in keyframes if _within(keyframe.pose, pose, ALIKE_M, ALIKE_RAD)]


def _within(a: Pose, b: Pose, distance_m: float, angle_rad: float) -> bool:
    return math.dist(a.position, b.position) <= distance_m and a.angle_to(b) <= angle_rad


def _doubt_if_changed(
    update: Update, camera: Camera, picture: Picture, alike: list[Keyframe], elsewhere: frozenset[int]
) -> bool:
    """A view that looks different when it is revisited puts in doubt those of its objects that it has not shown."""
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
    for track in filter(None, map(update.parts.tracks.get, update.parts.scenes.objects(same[-1].id))):
        unseen = track.confirmed and update.t - track.last_seen > VISIT_GAP_S
        if (
            unseen
            and track.submap not in elsewhere
            and track.position
            and sees(camera, np.array([track.position]), math.inf, math.inf)[0]
        ):
            update.doubt(track, "the view around it has changed since its keyframe", votes=1.0)
    return True


def _want_caption(parts: Parts, scene: int, track: Track, observation: Observation, camera: Camera) -> None:
    track.scene, track.wants_caption = scene, False
    parts.tracks.save(track)
    if box := observation.detection.box_px:
        sides = (camera.intrinsics.width, camera.intrinsics.height) * 2
        shares = [min(1.0, max(0.0, float(edge) / side)) for edge, side in zip(box, sides, strict=True)]
        parts.scenes.add_caption_job(scene, track.name, shares)


def hold_budget(parts: Parts) -> None:
    """Drops the least useful pictures while they, or the whole store, take up too much."""

    def fullness() -> float:
        of_store = parts.store.used_bytes() / parts.settings.store_bytes
        return max(parts.scenes.picture_bytes() / max(1.0, 1e6 * parts.settings.scene_budget_mb), of_store)

    if fullness() > 1:
        for scene in parts.scenes.least_useful():
            if fullness() <= 0.9:
                break
            drop(parts, [scene])


def drop(parts: Parts, scenes: Sequence[int]) -> None:
    """An object that is left with no picture gets one when it is next seen."""
    for scene in scenes:
        names = parts.scenes.objects(scene)
        parts.scenes.delete(scene)
        for track in filter(None, map(parts.tracks.get, names)):
            if track.scene == scene:
                track.scene = parts.scenes.newest_showing(track.name)
                track.wants_caption |= track.scene is None
                parts.tracks.save(track)


def read(parts: Parts, ids: Sequence[int] | None, t: float) -> list[Scene]:
    scenes = []
    for id in parts.scenes.ids(t) if ids is None else ids:
        if row := parts.scenes.get(id):
            tracks = filter(None, map(parts.tracks.get, parts.scenes.objects(id)))
            beliefs = tuple(filter(None, (believe(parts, track, t) for track in tracks)))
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
        elif caption and (track := parts.tracks.get(name)):
            track.caption, track.captioned_at = caption, t  # a caption is as old as its picture
            parts.tracks.save(track)
