"""What a frame gives beside its named detections: things of no class, and crops."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from emem_ros.memory.appearance.crops import Cropper
from emem_ros.memory.appearance.unnamed import UnnamedPass
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.tracker import Tracker
from emem_ros.model.answers import Change
from emem_ros.model.view import UNNAMED, View


class Intake:
    def __init__(self) -> None:
        self._cropper = Cropper()
        self._searched: dict[str, list[float]] = {}  # by source: the time and pose of its last search

    def take(self, tracker: Tracker, view: View) -> list[Change]:
        """After the tracker has run."""
        camera, shown, changes = tracker.sensor.camera, tracker.shown, []
        if camera and view.unnamed is not None:
            unnamed = UnnamedPass(tracker, self._searched.get(view.source))
            changes, shown = unnamed.run(view.unnamed), [*shown, *unnamed.shown]
            self._searched[view.source] = [view.t, *camera.pose.position, *camera.pose.orientation]
        if camera and view.picture and tracker.parts.settings.scene_budget_mb:
            self._cropper.take(tracker.parts, shown, camera, view.picture, view.t)
        return changes


def as_one(view: View, treat: Callable[[View], View]) -> View:
    """Has a check or a filter, which knows only `detections`, deal with the unnamed ones too."""
    if not view.unnamed:
        return treat(view)
    unnamed = set(map(id, view.unnamed))
    view = treat(replace(view, detections=[*view.detections, *view.unnamed]))
    named = [each for each in view.detections if id(each) not in unnamed]
    return replace(view, detections=named, unnamed=[each for each in view.detections if id(each) in unnamed])


def of_listed(parts: Parts, changes: list[Change]) -> list[Change]:
    """What happens in the background is no news."""

    def is_listed(change: Change) -> bool:
        track = parts.tracks.get(change.object)
        return track is not None and track.listed

    return [change for change in changes if change.label != UNNAMED or is_listed(change)]
