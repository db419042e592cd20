"""A view as the tracker takes it: in the memory's frame, with its sensor model and the tracks that it may concern."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass, field, replace

import numpy as np

from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.memory.parts import Parts
from emem_ros.memory.places.known_place import KnownPlace
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.registration import Registration
from emem_ros.memory.tracking.reidentification import NEIGHBOURHOOD_M
from emem_ros.memory.tracking.sensor import PRIOR_FRAMES, SensorModel, frame_weight
from emem_ros.memory.tracking.track import Track
from emem_ros.memory.tracking.update import Update
from emem_ros.model.view import Camera, View

STATIC_S = 7 * 86400.0  # furniture with a shorter validity period is no part of the room

logger = logging.getLogger(__name__)


@dataclass
class Measurement:
    sensor: SensorModel
    observations: list[Observation]
    nearby: list[Track]
    labels: frozenset[str] | None  # the keys of what the detector could have reported; None for anything
    ignored: list[Observation] = field(default_factory=list)  # such as people
    inspected: list[KnownPlace] = field(default_factory=list)
    elsewhere: frozenset[int] = frozenset()  # submaps of other rooms at these coordinates

    def can_name(self, track: Track) -> bool:
        return self.labels is None or track.label in self.labels or track.detected_as in self.labels


def measure(update: Update, view: View) -> Measurement | None:
    """None for a frame that says nothing, as the robot was lost."""
    source = update.parts.sources.count(view.source, view.t, view.labels, view.unnamed is not None)
    labels = None if view.labels is None else frozenset(map(name_key, view.labels))
    if view.camera is None and not view.votes:
        return _whole_look(update, view, labels)
    return None if _is_lost(update.parts, view, source) else _frame(update.parts, view, source, labels)


def _whole_look(update: Update, view: View, labels: frozenset[str] | None) -> Measurement:
    parts, inspected = update.parts, {}
    for name in (*view.inspected, *(detection.place for detection in view.detections if detection.place)):
        parts.places.mention(name)
    for place in map(parts.places.mention, view.inspected):
        inspected[place.key] = place
        for inner in parts.places.within(place) if place.kind == "room" else ():  # but its drawers stay shut
            if inner.kind != "container" or parts.events.holds(inner.key, view.t, "open"):
                inspected[inner.key] = inner
    observations, nearby, keys = list(map(Observation.of, view.detections)), [], dict.fromkeys(inspected)
    for seen in observations:
        if len(view.inspected) == 1 and seen.position is None and seen.place is None:
            seen.place = next(iter(inspected))
        if seen.detection.instance is None:
            at = update.place_of(seen)
            nearby += parts.tracks.near(seen.position, NEIGHBOURHOOD_M) if seen.position else []
            keys |= {at.key: None} if at and (seen.place or at.kind != "room") else {}
            if update.late or (at.kind == "room" if at else seen.position is None):
                nearby += parts.tracks.kin(seen.label)
    nearby += [track for key in keys for track in parts.tracks.at(key)]
    nearby = [t for t in dict.fromkeys(nearby) if (t.confirmed or t.left_by) and not (t.unnamed or t.dismissed)]
    return Measurement(
        SensorModel(parts.settings, whole=True), observations, nearby, labels, [], list(inspected.values())
    )


def _is_lost(parts: Parts, view: View, source: Source) -> bool:
    camera, limit = view.camera, parts.settings.lost_sigma_m
    if camera is None or max(camera.pose_sigma_m, camera.pose_sigma_rad / 2) <= limit:
        return False
    source.lost += 1
    if source.lost & (source.lost - 1) == 0:  # at each doubling
        logger.warning(
            "warning: left out %d frame(s) of %s, as the localiser says that it is lost (%.2f m and %.2f rad, where"
            " lost_sigma_m is %g): give it an initial pose, or raise that setting",
            *(source.lost, view.source or "the camera", camera.pose_sigma_m, camera.pose_sigma_rad, limit),
        )
    return True


def _frame(parts: Parts, view: View, source: Source, labels: frozenset[str] | None) -> Measurement:
    settings, camera = parts.settings, _with_turn_rate(view, source)
    weight = frame_weight(view.t, camera, source.last_frame, settings)
    everything = [
        seen
        for seen in map(Observation.of, view.detections)
        if not (camera and seen.position and math.dist(camera.pose.position, seen.position) > settings.max_range_m)
    ]
    positions = [seen.position for seen in everything if seen.position]
    eye = camera.pose.position if camera else vec3(np.mean(positions or [(0.0, 0.0, 0.0)], axis=0))

    registration = Registration(parts, source, view.t, camera, eye)
    registration.to_geometry(everything)
    if camera:
        middle = (registration.correction @ camera.pose).apply((0.0, 0.0, settings.max_range_m / 2))
        nearby = parts.tracks.near(vec3(middle), 0.75 * settings.max_range_m + 1.0)
    else:
        nearby = list(dict.fromkeys(track for position in positions for track in parts.tracks.near(position, 2.0)))
    nearby = [track for track in nearby if not (track.unnamed or track.dismissed)]
    registration.to_landmarks(nearby, everything)
    registration.reanchor()

    correction, submap = registration.correction, registration.submap
    turn_rad, ignored = correction.yaw, set(map(name_key, settings.ignored_labels))
    for seen in everything:
        seen.correct(correction, turn_rad)
    registration.finish(
        [seen for seen in everything if not seen.large or parts.validity.period_s(seen.label) < STATIC_S]
    )
    if camera:
        camera = replace(camera, pose=correction @ camera.pose, pose_sigma_m=registration.sigma_m, pose_sigma_rad=0.0)
    miss_rate = (source.overlooked + PRIOR_FRAMES * (1 - settings.detector_recall)) / (
        source.overlooked + source.found + PRIOR_FRAMES
    )
    others = {track.submap for track in nearby if track.submap and submap and track.submap != submap.number}
    return Measurement(
        SensorModel(settings, camera, submap.number if submap else None, weight, miss_rate),
        [seen for seen in everything if seen.label not in ignored],
        nearby,
        labels,
        ignored=[seen for seen in everything if seen.label in ignored],
        elsewhere=frozenset(n for n in others if submap and parts.submaps.layer_of(n) not in (None, submap.layer)),
    )


def _with_turn_rate(view: View, source: Source) -> Camera | None:
    """A recording gives no turn rate: frames that follow each other closely show it."""
    camera, last = view.camera, source.last_frame
    if camera and last and len(last) > 1 and not camera.turn_rate_rad_s and 0 < view.t - last[0] < 0.9:
        turned_rad = camera.pose.angle_to(Pose(orientation=(last[4], last[5], last[6], last[7])))
        return replace(camera, turn_rate_rad_s=min(3.0, turned_rad / (view.t - last[0])))
    return camera
