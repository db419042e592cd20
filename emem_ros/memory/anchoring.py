"""Gives positions new coordinates when the map has changed under them. Nothing has moved, so nothing is announced."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Pose, Vec3, vec3, wrap_angle
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.sight import extent_of
from emem_ros.memory.tracking.thing import Thing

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
    for thing in parts.things.each(glimpses=True):
        _carry(thing, old_in_new)
        thing.spots = {site: vec3(old_in_new.apply(spot)) for site, spot in thing.spots.items()}
        thing.previous = thing.previous and (thing.previous[0], _point(thing.previous[1], old_in_new))
        parts.things.save(thing)
    for place in parts.places:
        parts.places.reshape(place, _box(place.box, old_in_new))
    parts.places.reanchor_sites(old_in_new)
    parts.sources.forget_poses()
    parts.recent_frames.clear()
    parts.history.reanchor(old_in_new)
    parts.scenes.reanchor(old_in_new)


def realign(parts: Parts, thing: Thing, correction: Pose) -> None:
    """One object that was measured from a wrong pose, with the places that were found on it."""
    _carry(thing, correction)
    for place in filter(None, map(parts.places.get, thing.carries)):
        if place.found:
            parts.places.reshape(place, _box(place.box, correction))
    if thing.position and (named := parts.places.at(thing.position, thing.name)) and named.declared:
        thing.place = named.key
        parts.history.note_visitor(thing)
    parts.things.save(thing)


def _carry(thing: Thing, pose: Pose) -> None:
    thing.position, thing.eye = _point(thing.position, pose), _point(thing.eye, pose)
    thing.ballot, thing.faces, thing.planes = None, [], []
    if thing.yaw is not None:
        thing.yaw = wrap_angle(thing.yaw + pose.yaw)
        thing.extent = thing.size and extent_of(thing.size, thing.yaw)
    elif thing.extent and abs(math.sin(pose.yaw)) > math.sqrt(0.5):
        thing.extent = thing.size = thing.extent[1], thing.extent[0], thing.extent[2]


def _point(point: Vec3 | None, pose: Pose) -> Vec3 | None:
    return point and vec3(pose.apply(point))


def _box(box: Box | None, pose: Pose) -> Box | None:
    return box and replace(box, center=vec3(pose.apply(box.center)), yaw=wrap_angle(box.yaw + pose.yaw))
