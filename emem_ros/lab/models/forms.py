"""Other ways of putting what the robot knows into a prompt, to compare with the product's entries."""

from __future__ import annotations

from collections.abc import Sequence

from emem_ros.agent.prompts import Form, plain
from emem_ros.agent.tools import Answer
from emem_ros.lab.episode import Step
from emem_ros.lab.home import Home
from emem_ros.model.answers import PlaceStatus
from emem_ros.model.view import View

_AT_FURNITURE_M = 0.3


class Prose(Form):
    """Sentences on the last sighting, with no age and no probability."""

    def entry(self, entry: Answer) -> str:
        return f"I saw the {self.named(entry)} at the {plain(entry.get('last_place', 'floor'))}."

    def options(self, options: Sequence[Answer]) -> str:
        return f"It belongs at the {plain(options[0]['place'])}."


class Coordinates(Prose):
    """A map: where each place is, and where each object was last seen."""

    def place(self, status: PlaceStatus) -> str:
        box = status.place.box
        return super().place(status) + (f" {_xy(box.center)}" if box else "")

    def entry(self, entry: Answer) -> str:
        return (
            f"{self.named(entry)} {_xy(entry['last_position'])}" if "last_position" in entry else super().entry(entry)
        )


class History(Form):
    """No memory to ask: every step that the robot took, and what it saw."""

    retrieves = False

    def __init__(self, steps: Sequence[Step], home: Home) -> None:
        self._lines = [_told(step, home) for step in steps]

    def home(self, places: Sequence[PlaceStatus]) -> str:
        return "\n".join([super().home(places), "History:", *self._lines])

    def place(self, status: PlaceStatus) -> str:
        return plain(status.place.name)


def sightings(step: Step, home: Home) -> dict[str, list[str]]:
    """What the detector reported in a step, by the furniture that it is at."""
    seen: dict[str, list[str]] = {}
    for detection in (each for view in step.records if isinstance(view, View) for each in view.detections):
        if detection.position:
            gap_m, place = min((p.box.distance_xy(detection.position), name) for name, p in home.furniture.items())
            words = f"{detection.color or ''} {detection.label}".strip()
            seen.setdefault(place if gap_m < _AT_FURNITURE_M else "floor", []).append(words)
    return seen


def _told(step: Step, home: Home) -> str:
    return "; ".join([step.text, *(f"{place}: {', '.join(things)}" for place, things in sightings(step, home).items())])


def _xy(position: Sequence[float]) -> str:
    return f"({position[0]:.1f}, {position[1]:.1f})"
