"""Cuts the recorded moments to a short film. Photos are what make a GIF large, so only the telling ones stay."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from emem_ros.sim.film.moment import Moment, Photo

READING_MS = {"story": 2600, "ok": 2600, "robot": 700, "person": 1400, "planner": 400, "memory": 200, "goal": 200}
QUESTION_MS, PHOTO_MS, STEP_MS = 3000, 600, 50
STEP_M = 0.3
_LOOK_M, _LOOK_RAD = 0.1, 0.25  # photos that differ by less are of the same look


def edit(moments: Sequence[Moment]) -> list[tuple[Moment, int]]:
    """The film's frames, each with its milliseconds."""
    moments = list(_without_afterthoughts(_with_proofs_at_their_evidence(moments)))
    kept, frames = _telling_photos(moments), [(moments[0], READING_MS[moments[0].line.speaker])]
    for moment in moments[1:]:
        before = frames[-1][0]
        moment = moment if moment.photo in kept else replace(moment, photo=before.photo)
        frames += [(step, STEP_MS) for step in _steps(before, moment)]
        if duration_ms := _duration_ms(frames[-1][0], moment):
            frames.append((moment, duration_ms))
    return frames


def is_at_its_photo(moment: Moment) -> bool:
    camera = moment.photo.view.camera
    return camera is not None and math.dist(camera.pose.position[:2], moment.robot[:2]) < 2 * _LOOK_M


def _with_proofs_at_their_evidence(moments: Sequence[Moment]) -> list[Moment]:
    """A check is made when a chapter is over, but it is shown over the frame that bears it out."""
    ordered: list[Moment] = []
    for moment in moments:
        if moment.line.evidence_t is None:
            ordered.append(moment)
        elif all(each.line is not moment.line for each in ordered):
            shown = [i for i, each in enumerate(ordered) if each.photo.view.t == moment.line.evidence_t]
            index = next((i for i in reversed(shown) if is_at_its_photo(ordered[i])), None)
            if index is None:
                ordered.append(moment)
            else:
                ordered.insert(index + 1, replace(ordered[index], line=moment.line))
    return ordered


def _without_afterthoughts(moments: Sequence[Moment]) -> Iterator[Moment]:
    """A chapter ends on its last proof, unless the robot drives on after it."""
    for _, group in itertools.groupby(moments, lambda moment: moment.line.chapter):
        chapter = list(group)
        last = max((i for i, moment in enumerate(chapter) if moment.line.speaker == "ok"), default=len(chapter) - 1)
        stays = all(math.dist(moment.robot[:2], chapter[last].robot[:2]) < STEP_M for moment in chapter[last:])
        yield from chapter[: last + 1] if stays else chapter


def _telling_photos(moments: Sequence[Moment]) -> set[Photo]:
    """Those under a proof; and of each other look that changed the memory or was talked over, the richest."""
    kept = {moment.photo for moment in moments if moment.line.evidence_t is not None}
    looks: list[list[Moment]] = []
    for moment in moments:
        if not (looks and _is_same_look(looks[-1][0].photo, moment.photo)):
            looks.append([])
        looks[-1].append(moment)
    for before, look in itertools.pairwise([looks[0][:1], *looks]):
        told = {moment.line for moment in look if moment.line is not before[-1].line and is_at_its_photo(moment)}
        photos = [moment.photo for moment in look]
        richest, speakers = max(photos, key=lambda photo: len(photo.view.detections)), {line.speaker for line in told}
        is_telling = richest.view.detections and speakers & {"memory", "story", "person"}
        if is_telling and not kept.intersection(photos):
            kept.add(richest)
    return kept


def _is_same_look(one: Photo, other: Photo) -> bool:
    here, there = one.view.camera, other.view.camera
    if here is None or there is None:
        return False
    return here.pose.angle_to(there.pose) < _LOOK_RAD and math.dist(here.pose.position, there.pose.position) < _LOOK_M


def _steps(start: Moment, end: Moment) -> Iterator[Moment]:
    """The robot on its way, evenly, however seldom it was recorded."""
    count = int(math.dist(start.robot[:2], end.robot[:2]) / STEP_M)
    for x, y in np.linspace(start.robot[:2], end.robot[:2], count + 1)[1:].tolist():
        yield replace(start, robot=end.robot._replace(x=x, y=y))


def _duration_ms(before: Moment, moment: Moment) -> int:
    """0 for a moment that shows nothing new."""
    line_ms = QUESTION_MS if moment.line.text.endswith('?"') else READING_MS[moment.line.speaker]
    return max(line_ms * (moment.line is not before.line), PHOTO_MS * (moment.photo is not before.photo))
