"""A robot's sparse looks at a household, and the questions that it is asked."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from emem_ros.common.durations import DAY, HOUR
from emem_ros.geometry.pose import Floats
from emem_ros.lab.forecast.marks import Marks, by_place, mark
from emem_ros.lab.forecast.placements import Placements
from emem_ros.memory.memory import Memory
from emem_ros.model.settings import Settings
from emem_ros.model.view import Detection, View

INSPECTED = 0.7  # the share of the places that one patrol inspects
RECALL = 0.95  # and of the things there that it sees
UNSEEN = -1


def waking_times(days: range, each_day: int, rng: random.Random) -> list[float]:
    """Random times from 06:00 to 24:00 UTC, in order."""
    return sorted(day * DAY + rng.uniform(6 * HOUR, DAY) for day in days for _ in range(each_day))


@dataclass(frozen=True)
class Patrols:
    placements: Placements
    t: Floats
    inspected: np.ndarray  # (patrol, place)
    seen_at: np.ndarray  # (patrol, object): the index of a place, or UNSEEN

    @staticmethod
    def of(placements: Placements, each_day: int, seed: int) -> Patrols:
        t = np.array(waking_times(placements.days, each_day, random.Random(seed)))
        rng, truth = np.random.default_rng(seed), placements.places_at(t)
        inspected = rng.random((len(t), len(placements.places))) < INSPECTED
        seen = np.take_along_axis(inspected, truth, axis=1) & (rng.random(truth.shape) < RECALL)
        return Patrols(placements, t, inspected, np.where(seen, truth, UNSEEN))

    def views(self) -> Iterator[View]:
        objects, places = self.placements.objects, self.placements.places
        for t, inspected, seen_at in zip(self.t.tolist(), self.inspected, self.seen_at.tolist(), strict=True):
            detections = [
                Detection(name, place=places[place], instance=name)
                for name, place in zip(objects, seen_at, strict=True)
                if place != UNSEEN
            ]
            yield View(t, detections, inspected=[places[place] for place in np.flatnonzero(inspected)])


@dataclass(frozen=True)
class Questions:
    """In time order, about objects that ever move."""

    t: Floats
    objects: np.ndarray
    truth: np.ndarray  # the index of each one's place

    @staticmethod
    def of(placements: Placements, *spans: tuple[range, int], seed: int) -> Questions:
        """Each span is some days, and how many questions each of them gets."""
        rng, movers = random.Random(f"questions {seed}"), placements.movers
        t = np.array(sorted(when for days, each_day in spans for when in waking_times(days, each_day, rng)))
        objects = np.array(rng.choices(movers, k=len(t)))
        return Questions(t, objects, placements.places_at(t)[np.arange(len(t)), objects])

    @property
    def days(self) -> np.ndarray:
        return (self.t // DAY).astype(int)


def ask_memory(patrols: Patrols, questions: Questions, learning: bool = True) -> Marks:
    """The product, with its default configuration. Each question comes after the looks before it, and no others."""
    placements, marks = patrols.placements, []
    views = patrols.views()
    upcoming = next(views, None)
    with Memory.open(settings=Settings(learning=learning)) as memory:
        for t, thing, truth in zip(questions.t.tolist(), questions.objects, questions.truth, strict=True):
            while upcoming is not None and upcoming.t <= t:
                memory.observe(upcoming)
                upcoming = next(views, None)
            beliefs = memory.where(t=t, instance=placements.objects[thing])
            marks.append(mark(by_place(beliefs[0]) if beliefs else {}, placements.places[truth]))
    return Marks.of(marks)
