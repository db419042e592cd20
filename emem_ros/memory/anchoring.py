"""Gives positions new coordinates when the map has changed under them. Nothing has moved, so nothing is announced."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose, Vec3, vec3
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking import extent
from emem_ros.memory.tracking.observation import moved_box
from emem_ros.memory.tracking.submap import RADIUS_M, Submap
from emem_ros.memory.tracking.track import Track

LEAST_BASE_M = 0.5  # landmarks that are closer together do not show a turn


def fit(pairs: Sequence[Sequence[float]]) -> tuple[Pose, float]:
    """The old map in the new one, from landmarks (old x, old y, new x, new y); and the worst misfit in metres."""
    points = np.array(pairs, float)
    if not np.isfinite(points).all():
        raise InputError("a landmark's coordinates must be finite")
    old, new = points[:, 0] + 1j * points[:, 1], points[:, 2] + 1j * points[:, 3]
    if np.abs(old - old[0]).max() < LEAST_BASE_M:
        raise InputError(f"give at least two landmarks that are {LEAST_BASE_M} m or more apart")
    yaw = float(np.angle(((new - new.mean()) * (old - old.mean()).conj()).sum()))
    turned = old * np.exp(1j * yaw)
    shift = (new - turned).mean()
    return Pose.planar(shift.real, shift.imag, yaw), float(np.abs(turned + shift - new).max())


def reanchor(parts: Parts, old_in_new: Pose) -> None:
    """Everything in the memory, its history included."""
    for track in parts.tracks.each(glimpses=True):
        _carry(track, old_in_new)
        track.spots = {site: vec3(old_in_new.apply(spot)) for site, spot in track.spots.items()}
        track.previous = track.previous and (track.previous[0], _point(track.previous[1], old_in_new))
        parts.tracks.save(track)
    for place in parts.places:
        parts.places.reshape(place, place.box and moved_box(place.box, old_in_new))
    for submap in parts.submaps.each():
        submap.move(old_in_new, with_the_map=True)
        parts.submaps.save(submap, moved=True)
    parts.places.reanchor_sites(old_in_new)
    parts.sources.forget_poses()
    parts.recent_frames.clear()
    parts.history.reanchor(old_in_new)
    parts.scenes.reanchor(old_in_new)


def move_submap(parts: Parts, submap: Submap, pose: Pose) -> None:
    """One room that was laid out from a wrong pose, with its objects and the places that were found on them."""
    for place in parts.places:
        if place.found and place.box and place.anchor is None and place.submap == submap.number:
            parts.places.reshape(place, moved_box(place.box, pose))
    for track in parts.tracks.near(submap.origin, RADIUS_M + parts.settings.max_range_m):
        if track.submap != submap.number:
            continue
        _carry(track, pose)
        for place in filter(None, map(parts.places.get, track.carries)):
            if place.found and place.box:
                parts.places.reshape(place, moved_box(place.box, pose))
        if track.position and (named := parts.places.at(track.position, track.name)) and named.declared:
            track.place = named.key
            parts.history.note_visitor(track)
        parts.tracks.save(track)
    submap.move(pose)
    parts.submaps.save(submap, moved=True)
    parts.recent_frames.clear()


def _carry(track: Track, pose: Pose) -> None:
    track.position, track.eye = _point(track.position, pose), _point(track.eye, pose)
    extent.turn(track, pose.yaw)


def _point(point: Vec3 | None, pose: Pose) -> Vec3 | None:
    return point and vec3(pose.apply(point))
