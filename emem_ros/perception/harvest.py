"""What came of the frames, to tell why a memory stays empty."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from emem_ros.model.view import View

if TYPE_CHECKING:
    from emem_ros.perception.frame_checks import FaultLog


@dataclass
class Harvest:
    views: int = 0
    detections: int = 0
    unplaced: int = 0
    faults: FaultLog | None = None  # of the perception that made the views

    def add(self, view: View) -> None:
        self.views += 1
        self.detections += len(view.detections)
        self.unplaced += sum(each.position is None for each in view.detections) if view.camera else 0

    def losses(self) -> Iterator[str]:
        for (source, fault), count in self.faults.counts.items() if self.faults else ():
            yield f"Distrusted frames{source and ' of '}{source}: {count}, because {fault.value}"
        if self.unplaced:
            yield (
                f"Detections with no position: {self.unplaced} of {self.detections}, because the depth has no "
                "readings on them, or they are beyond max_range_m"
            )

    def why_nothing(self) -> str:
        if self.faults and self.faults.total >= self.views:
            return "no frame could be trusted"
        if not self.detections:
            return "nothing was detected. Does the detector know the classes of the things in view?"
        if self.unplaced == self.detections:
            return "no detection has a position"
        return (
            f"none of {self.detections} detections became an object: that takes a few sightings in one spot, and "
            "people are left out. Is the recording very short, or the camera's pose or depth wrong?"
        )
