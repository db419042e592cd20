"""Registration: change is judged against the room, not against the localiser.

Each source has one correction, from its localiser's frame to the memory's. It is carried from frame to frame, loses
its worth as the camera moves, and is measured anew against a submap when it has lost enough.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Floats, Pose, Vec3, vec3
from emem_ros.memory import anchoring
from emem_ros.memory.parts import Parts
from emem_ros.memory.storage.sources import Source
from emem_ros.memory.tracking import surfels
from emem_ros.memory.tracking.association import landmark_pairs
from emem_ros.memory.tracking.existence import Shown
from emem_ros.memory.tracking.observation import Observation
from emem_ros.memory.tracking.scan_matching import (
    LEVER_M,
    NATS_PER_LANDMARK,
    NATS_PER_SURFEL,
    ONE_PUSH,
    Estimate,
    match_geometry,
    match_landmarks,
    surprise,
    weighed,
)
from emem_ros.memory.tracking.sensor import VISIT_GAP_S, SensorModel, depth_sigma_m, motion_m
from emem_ros.memory.tracking.submap import MOST_SURFELS, RADIUS_M, Submap
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import Camera

FORGETS_M, FORGETS_S = 8.0, 20.0  # after so much motion, or time in motion, a localiser's error is a new one
PARKED_M = 0.005
DUE = ((0.2, 0.0), (0.02, 0.5), (0.0, 5.0))  # motion and time since the last registration that call for the next
SHARP_M = 0.05  # a frame that is placed less well would blur the geometry
JUMP_M = 0.08  # in map → odom: a loop closure or a relocalisation
USUAL_SIGMAS, RENEWED_M = 3.0, 0.5  # between two errors of a localiser, once it has driven so far
JUMP_REACHES_BACK_S, KEPT_JUMPS = 3600.0, 4
SAME_STOP_M = 0.12
ROOM_SCALE = 0.5 / surfels.VOXEL_M**2  # surfels on half a square metre
HIDDEN_M = 0.4  # no pose error puts a surfel so far behind what is measured
SCRAP = 12  # fewer surfels fix nothing; more count ever less, as one corner is like another


class Fit(NamedTuple):
    submap: Submap
    estimate: Estimate
    confirmed: int = 0
    seen_through: int = 0

    @property
    def score(self) -> int:
        return self.confirmed - 2 * self.seen_through


class Registration:
    """One frame's. After `to_geometry` and `to_landmarks`, `correction`, `sigma_m` and `submap` hold the result."""

    def __init__(self, parts: Parts, source: Source, t: float, camera: Camera | None, eye: Vec3) -> None:
        self._parts, self._source, self._t, self._camera, self._eye = parts, source, t, camera, eye
        settings, stated = parts.settings, (camera.pose_sigma_m, camera.pose_sigma_rad) if camera else (0.0, 0.0)
        # What a localiser states of its error is the spread of its whole cloud, or far too little.
        sigma_m, sigma_rad = (
            max(settings.localizer_sigma_m, stated[0] / 2),
            max(settings.localizer_sigma_rad, stated[1] / 3),
        )
        self._localizer = np.diag([sigma_m**2, sigma_m**2, sigma_rad**2])
        ahead = camera.pose.rotation[:, 2] if camera else np.zeros(3)
        self._ahead = LEVER_M * ahead
        self._starts = self._predict()
        self._estimate, self._measured = self._starts[0], False
        self.submap = parts.submaps.get(source.submap) if camera else None
        # While only its head turns, a robot keeps to one submap, so that one correction serves all that it sees.
        is_recent = abs(t - source.registered_at) < VISIT_GAP_S
        self._stands = is_recent and math.dist(eye, source.registered_eye or (math.inf,) * 3) < SAME_STOP_M

    @property
    def correction(self) -> Pose:
        return self._estimate.correction(self._eye)

    @property
    def sigma_m(self) -> float:
        """The error that is left, at what the camera looks at."""
        return self._estimate.sigma_m(self._ahead)

    def _predict(self) -> list[Estimate]:
        """The last correction, worn by the motion since; and, for the submap that it was measured in, as it was."""
        source, camera, eye = self._source, self._camera, self._eye
        last, correction = source.last_frame, planar(source.correction)
        if last is None or source.covariance is None:
            return [Estimate(np.zeros(3), self._localizer)]
        elapsed_s, moved_m, has_odom = abs(self._t - last[0]), 0.0, False
        if camera and len(last) > 1:
            last_pose = Pose(vec3(last[1:4]), (last[4], last[5], last[6], last[7]))
            if has_odom := bool(camera.odom and source.odom):
                jump = self._note_jump(camera, last_pose)
                correction, last_pose = correction @ jump.inverse(), jump @ last_pose
            moved_m = motion_m(last_pose, camera.pose)
        source.unregistered_m += moved_m
        kept = math.exp(-moved_m / FORGETS_M - (min(1.0, moved_m / 0.05) if camera else 1.0) * elapsed_s / FORGETS_S)
        covariance = kept**2 * np.reshape(source.covariance, (3, 3)) + (1 - kept**2) * self._localizer
        carried = Estimate.of(correction, eye, covariance)
        starts = [carried if has_odom and kept > 0.5 else Estimate(kept * carried.mean, covariance)]
        return [*starts, carried] if np.abs(carried.mean - starts[0].mean).max() > 0.25 else starts

    def _note_jump(self, camera: Camera, last_pose: Pose) -> Pose:
        """A change in map → odom moves the localiser's frame, and not the robot. Over a drive, some is usual."""
        assert camera.odom
        jump = camera.odom @ planar(self._source.odom).inverse()
        driven_m = math.dist((jump @ last_pose).position, camera.pose.position)
        usual_m = USUAL_SIGMAS * math.sqrt(self._localizer[0, 0]) * min(1.0, driven_m / RENEWED_M)
        if motion_m(camera.pose, jump @ camera.pose) > JUMP_M + usual_m:
            self._source.jumps = [[self._t, *flat(jump)], *self._source.jumps][:KEPT_JUMPS]
            self._source.unregistered_m = FORGETS_M
        return jump

    def to_geometry(self, observations: Sequence[Observation]) -> None:
        source, camera = self._source, self._camera
        since_s = abs(self._t - source.registered_at)
        if camera is None or (self.submap and not any(source.unregistered_m >= m and since_s >= s for m, s in DUE)):
            return
        self._measured, layer = True, self.submap.layer if self.submap else 0
        candidates, fit = self._candidates(), None
        for submap, starts in candidates:
            likeliest, *others = (self._match(submap, start) for start in starts)
            best = max([likeliest, *others], key=lambda fit: fit.score + ROOM_SCALE * (fit is likeliest))
            if not self._is_another_room(best, observations):
                fit, layer = best, submap.layer
                break
            layer = submap.layer + 1
        if fit is None or self._is_unconnected(fit):  # a new submap is where this frame says, or goes on from the last
            mean = self._estimate.mean if self.submap and not candidates else np.zeros(3)
            origin = vec3(self._eye + self._ahead + (*mean[:2], 0.0))
            fit = Fit(self._parts.submaps.add(layer, origin, self._t), Estimate(mean, np.zeros((3, 3))))
        self.submap, self._estimate = fit.submap, fit.estimate

    def _is_unconnected(self, fit: Fit) -> bool:
        """Only the localiser ties what the frame shows to the submap, which would be bent by taking it in."""
        assert self._camera
        unaided_m = Estimate(np.zeros(3), self._localizer).sigma_m(self._ahead)
        is_carried = (self._stands and fit.submap is self.submap) or fit.estimate.sigma_m(
            self._ahead
        ) < 0.75 * unaided_m
        if is_carried or fit.confirmed + fit.seen_through >= ROOM_SCALE:
            return False
        return len(surfels.scan(self._camera, self._parts.settings.max_range_m, [])) >= 2 * ROOM_SCALE

    def _candidates(self) -> list[tuple[Submap, list[Estimate]]]:
        """Of each layer the submap that has most in view, with the offsets to start from.

        One that was laid out shortly before a loop closure had none, all or a share of the error that this put right.
        """
        near: dict[Submap, list[Estimate]] = {}
        starts = [(start, math.inf) for start in self._starts]
        for t, *jump in self._source.jumps:
            whole = Estimate.of(planar(jump).inverse(), self._eye, self._localizer).mean
            count = min(8, math.ceil(np.abs(whole * (1, 1, LEVER_M)).max() / 0.4))
            starts += [(Estimate(whole * share / count, self._localizer), t) for share in range(count + 1)]
        for start, jumped_at in starts:
            looks_at = vec3(start.correction(self._eye).apply(self._eye + self._ahead))
            for submap in self._parts.submaps.near(looks_at, RADIUS_M):
                is_usual = jumped_at == math.inf and (start is self._starts[0] or submap is self.submap)
                if is_usual or self._is_unsettled(submap, jumped_at):
                    near.setdefault(submap, []).append(start)

        def claim(submap: Submap) -> tuple[float, float]:
            """The one in use counts double, so that a visit does not waver between two."""
            assert self._camera
            start, is_in_use = near[submap][0], submap is self.submap
            found = surfels.compare(self._camera, self._in_view(submap, start, 0.0)[0], start.mean[None])
            shown = int((found.gap_m > -HIDDEN_M).sum())
            return shown * (shown >= SCRAP) * (1 + is_in_use), is_in_use - math.dist(
                submap.origin, self._eye + self._ahead
            )

        layers = [[each for each in near if each.layer == layer] for layer in sorted({each.layer for each in near})]
        layers = [[self.submap] if self._stands and self.submap in rivals else rivals for rivals in layers]
        chosen = (max(rivals, key=claim) if rivals[1:] else rivals[0] for rivals in layers)
        return [(submap, near[submap]) for submap in chosen]

    @staticmethod
    def _is_unsettled(submap: Submap, jumped_at: float) -> bool:
        return submap.anchored_at < jumped_at < submap.last_seen + JUMP_REACHES_BACK_S

    def _in_view(self, submap: Submap, estimate: Estimate, margin: float) -> tuple[Floats, surfels.Mask]:
        """Its surfels, from the stated eye; and which of them face the camera, if that is offset so."""
        assert self._camera
        camera = replace(self._camera, pose=estimate.correction(self._eye) @ self._camera.pose)
        shown = surfels.facing(camera, submap.seen_from(camera.pose.position), self._parts.settings.max_range_m, margin)
        return submap.seen_from(self._eye)[shown], shown

    def _match(self, submap: Submap, start: Estimate) -> Fit:
        assert self._camera
        known, _ = self._in_view(submap, start, margin=0.1)
        held, is_parked = self._fit(submap, known, start), self._source.unregistered_m < PARKED_M
        if is_parked and submap is self.submap and held.seen_through <= held.confirmed / 2:  # then the room has changed
            return held
        fit = self._fit(submap, known, match_geometry(self._camera, known, start, self._localizer))
        # What is known there may be the next room's, behind a wall. A scrap of that always fits something.
        is_scrap = fit.confirmed < min(ROOM_SCALE, max(SCRAP, len(known) / 4))
        worth = NATS_PER_SURFEL * SCRAP * math.log1p(max(0, fit.confirmed - fit.seen_through) / SCRAP)
        return held if is_scrap or worth < surprise(fit.estimate.mean, start, self._localizer) else fit

    def _fit(self, submap: Submap, known: Floats, estimate: Estimate) -> Fit:
        assert self._camera
        found = surfels.compare(self._camera, known, estimate.mean[None])
        return Fit(submap, estimate, int(found.confirmed.sum()), int(found.seen_through.sum()))

    def _is_another_room(self, fit: Fit, observations: Sequence[Observation]) -> bool:
        """Most of the known room is seen through; or its furniture is, and other furniture hides its walls."""
        if fit.seen_through < ROOM_SCALE or fit.seen_through > 2 * fit.confirmed:
            return fit.seen_through >= ROOM_SCALE
        assert self._camera
        known, _ = self._in_view(fit.submap, fit.estimate, margin=0.0)
        found, furniture = surfels.compare(self._camera, known, fit.estimate.mean[None]), ~surfels.on_walls(known)
        gone, hidden = found.seen_through[0, furniture].sum(), (found.behind_m < -0.2).sum()
        if gone < max(ROOM_SCALE, 3 * found.confirmed[0, furniture].sum()) or hidden < ROOM_SCALE:
            return False
        around = self._parts.tracks.near(self._eye, self._parts.settings.max_range_m)
        its_own = {track.label for track in around if track.large and track.submap == fit.submap.number}
        return its_own.isdisjoint(seen.label for seen in observations)

    def to_landmarks(self, tracks: Sequence[Track], observations: Sequence[Observation]) -> None:
        """Objects narrow what the geometry left open. Several that agree can also show an all-new error, unless the
        geometry says that it is they that moved."""
        camera, own = (
            self._camera,
            [track for track in tracks if track.submap == (self.submap.number if self.submap else None)],
        )
        has_moved = self._measured and self._source.unregistered_m >= PARKED_M
        if camera and not has_moved and self.sigma_m < SHARP_M:
            return
        narrow = self._estimate if camera else Estimate(self._estimate.mean, np.zeros((3, 3)))
        wide, self._estimate = Estimate(narrow.mean, narrow.covariance + self._localizer), narrow
        reach_m = 3 * wide.sigma_m(np.array([LEVER_M, 0.0]))
        if not (pairs := landmark_pairs(own, observations, self.correction, reach_m, self._parts.validity.catalog)):
            return
        owners, seen, known, sigma_m = map(np.array, zip(*pairs, strict=True))
        evidence = seen - self._eye, known - self._eye, owners, sigma_m
        best, fits = match_landmarks(narrow, *evidence, 0.0)
        if (has_moved or not camera) and 2 * fits < len(set(owners.tolist())):
            rival, rival_fits = match_landmarks(wide, *evidence, NATS_PER_LANDMARK)
            if rival_fits > max(1, 2 * fits) and not self._geometry_denies(rival):
                self._estimate = rival
                return
        is_slight = np.abs((best.mean - narrow.mean) * (1, 1, LEVER_M)).max() < SHARP_M
        if is_slight or not self._geometry_denies(best, slack=ONE_PUSH):
            self._estimate = best

    def _geometry_denies(self, rival: Estimate, slack: float = 0.0) -> bool:
        if self._camera is None or self.submap is None:
            return False
        known, _ = self._in_view(self.submap, self._estimate, margin=0.1)
        found = surfels.compare(self._camera, known, np.array([self._estimate.mean, rival.mean]))
        (held, other), confirmed = weighed(known, found.seen_through), found.confirmed.sum(axis=1)
        return bool(other > held + slack or confirmed[1] < 0.8 * confirmed[0])

    def finish(self, movable: Sequence[Observation]) -> None:
        """Keeps the correction, and what the frame adds to its submap but for what is `movable`."""
        source, camera, submap = self._source, self._camera, self.submap
        if self._measured and submap:
            if self._t >= submap.last_seen:
                self._integrate(submap, [box for seen in movable if (box := seen.box)])
            source.unregistered_m, source.registered_at, source.registered_eye = 0.0, self._t, list(self._eye)
        source.submap = submap.number if submap else None
        source.correction, source.covariance = flat(self.correction), self._estimate.covariance.ravel().tolist()
        source.last_frame = [self._t, *camera.pose.position, *camera.pose.orientation] if camera else [self._t]
        source.odom = flat(camera.odom) if camera and camera.odom else None

    def _integrate(self, submap: Submap, movable: Sequence[Box]) -> None:
        assert self._camera
        known, shown = self._in_view(submap, self._estimate, margin=0.0)
        found = surfels.compare(self._camera, known, self._estimate.mean[None])
        camera = replace(self._camera, pose=self.correction @ self._camera.pose)
        scan = surfels.scan(camera, self._parts.settings.max_range_m, movable)
        scan[:, :3] += np.subtract(camera.pose.position, submap.origin)
        stays = np.ones(len(shown), bool)
        stays[shown] = ~found.seen_through[0]
        new = scan[~np.isin(surfels.voxels(scan), surfels.voxels(submap.surfels[stays]))]
        sharp = self.sigma_m < SHARP_M or found.confirmed.sum() < len(scan) / 2
        changed = sharp and len(new) + found.seen_through.sum() > 0.2 * len(scan)
        if changed:
            submap.surfels = np.vstack([submap.surfels[stays], new])[-MOST_SURFELS:]
        if changed or self._t - submap.last_seen > VISIT_GAP_S:
            submap.last_seen = self._t
            self._parts.submaps.save(submap)

    def _is_another_map(self) -> bool:
        stated = self._eye + self._ahead
        return math.dist(stated, self.correction.apply(stated)) > self._parts.settings.lost_sigma_m

    def reanchor(self) -> None:
        """Moves the submap, with its objects, to where the localiser's words now have it. After a loop closure that is
        the latest word alone, if there has been no other or the map itself has changed."""
        submap, source = self.submap, self._source
        if not (self._measured and submap and self.sigma_m < SHARP_M and self._t >= submap.last_seen):
            return
        fix = [self._t, *self._eye[:2], *self.correction.apply(self._eye)[:2].tolist(), self.correction.yaw]
        after_a_jump, move = any(self._is_unsettled(submap, jump[0]) for jump in source.jumps), None
        if after_a_jump and (len(submap.fixes) < 2 or self._is_another_map()):
            submap.fixes, move = [fix], self.correction.inverse()
        elif submap.is_due(fix, has_moved=source.unregistered_m > PARKED_M):
            move = submap.take_fix(fix, after_a_jump, self._parts.settings.shift_m)
        elif not after_a_jump:
            return
        submap.anchored_at = self._t if after_a_jump else submap.anchored_at
        self._parts.submaps.save(submap)
        if move:
            correction = move @ self.correction
            anchoring.move_submap(self._parts, submap, move)
            source.near = []
            self._estimate = Estimate.of(correction, self._eye, self._estimate.covariance)


def follow_matches(source: Source, sensor: SensorModel, matches: Shown) -> None:
    """Where registration was left in doubt, an arm is still to be sent to where the camera sees the matched objects.
    The next frame does not start from this, since they may have been nudged."""
    offsets = [
        np.subtract(track.position, seen.position)[:2]
        for track, seen in matches
        if track.position and seen.position and not (track.large or track.partial or seen.detection.truncated)
    ]
    source.residual = None
    if offsets and sensor.camera and (sigma_m := sensor.camera.pose_sigma_m) > SHARP_M / 2:
        source.residual = (np.median(offsets, axis=0) / (1 + (depth_sigma_m(2.0) / sigma_m) ** 2)).tolist()


def flat(pose: Pose) -> list[float]:
    return [*pose.position, pose.yaw]


def planar(values: Sequence[float] | None) -> Pose:
    return Pose.planar(values[0], values[1], values[3], values[2]) if values else Pose()
