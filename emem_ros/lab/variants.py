"""The product, its baselines and its ablations. All have the same planner, robot and camera."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emem_ros.common.durations import HOUR
from emem_ros.lab.episode import Episode, Trial, Verdict
from emem_ros.lab.patrol import Patrol
from emem_ros.lab.robot import BUILD
from emem_ros.lab.snapshot import BenchMemory
from emem_ros.memory.tracking.track import Track as Entry
from emem_ros.model.answers import Belief, Candidate, Sighting
from emem_ros.model.records import Correction, Event
from emem_ros.model.settings import Settings as MemorySettings
from emem_ros.model.validity import Period, Validity
from emem_ros.model.view import Detection, View
from emem_ros.planning.search.costs import Odds, SearchOrder, cheapest_order
from emem_ros.planning.settings import NEVER_ASK_S

FIXED_PERIOD_S = 8 * HOUR  # the product's own default for a label that it does not know

Prepare = Callable[[Episode, BenchMemory], BenchMemory]  # from the memory that has had the history; leaves it unchanged


class _CertainMemory(BenchMemory):
    """A thing is where it was seen, however long ago, until its spot is seen empty; then it may be anywhere."""

    def where(
        self, label: str | None = None, t: float | None = None, *, instance: str | None = None, limit: int | None = None
    ) -> list[Belief]:
        return list(map(_certain, super().where(label, t, instance=instance, limit=limit)))

    def search(self, text: str, t: float | None = None, limit: int | None = None) -> list[Belief]:
        return list(map(_certain, super().search(text, t, limit)))


def _certain(belief: Belief) -> Belief:
    if belief.status == "missing":
        return replace(belief, candidates=(), elsewhere=1.0, still_there=0.0)
    there = (Candidate(belief.place, belief.position, 1.0),)
    return replace(belief, status="fresh", candidates=there, elsewhere=0.0, still_there=1.0)


def remembered_then_nearest(odds: Odds) -> Sequence[int]:
    """A spot that has just been searched comes last, however near it is."""
    searched = odds.chance < 0.3 * np.median(odds.chance)
    nearest = np.argmin(np.where(searched, np.inf, odds.first_s))
    order = [int(np.argmax(odds.chance) if odds.chance.max() > 0.3 else nearest)]
    while left := [spot for spot in range(len(odds.chance)) if spot not in order]:
        order.append(min(left, key=odds.next_s[order[-1]].__getitem__))
    return order


def _whole(episode: Episode, played: BenchMemory) -> BenchMemory:
    return BenchMemory.copy_of(played)


def _without(drop: Callable[[BenchMemory], None]) -> Prepare:
    def prepare(episode: Episode, played: BenchMemory) -> BenchMemory:
        memory = BenchMemory.copy_of(played)
        drop(memory)
        return memory

    return prepare


def _unlearned(validity: Validity | None) -> Prepare:
    return lambda episode, played: BenchMemory.copy_of(played, MemorySettings(learning=False), validity)


def _one_sighting_each(choose: Callable[..., Sighting]) -> Prepare:
    """Keeps the first or the last sighting of each colour and label."""

    def prepare(episode: Episode, played: BenchMemory) -> BenchMemory:
        memory, alike = _CertainMemory.copy_of(played), defaultdict[tuple[str, str | None], list[Entry]](list)
        for entry in memory.entries():
            if entry.confirmed:
                alike[entry.label, entry.color].append(entry)
        for (label, color), entries in alike.items():
            rows = [row for entry in entries for row in memory.history(entry.name) if row.kind in ("seen", "handled")]
            if len({row.place for row in rows}) < 2 or (choose is max and len(entries) == 1):
                continue
            kept = choose(rows, key=lambda row: row.until)
            for entry in entries:
                memory.forget(entry.name)
            seen = Detection(label, kept.position, entries[0].size, place=kept.place, color=color)
            memory.observe(View(episode.t, [replace(seen, embedding=entries[0].embedding)], "notes"))
        return memory

    return prepare


def _truth(episode: Episode, played: BenchMemory) -> BenchMemory:
    memory, world, t = episode.blank_memory(), episode.world, episode.t
    things = [
        Detection(it.label, at.position, it.size, at.yaw, place=at.place, color=it.color)
        for it, at in world.lying.items()
    ]
    memory.observe(View(t, things, "oracle"))
    for place, state in world.blocked.items():
        memory.record(Event(t, "place", "failed", target=place, reason=state))
    memory.correct(Correction(t, episode.target.label, episode.goal))
    return memory


@dataclass(frozen=True)
class Variant:
    prepare: Prepare = _whole
    order: SearchOrder = cheapest_order
    interruption_cost_s: float = BUILD.interruption_cost_s
    tours_first: bool = False  # the tour counts as travel, but not against the steps

    def attempt(self, episode: Episode, played: BenchMemory, person_at_home: bool = False) -> Trial:
        trial = Trial(episode, self.prepare(episode, played), person_at_home or self.interruption_cost_s == 0)
        planner = trial.planner(replace(BUILD, interruption_cost_s=self.interruption_cost_s), self.order)
        if self.tours_first:
            allowed, trial.robot.max_steps = trial.robot.max_steps, math.inf
            planner.run(Patrol(episode.home).whole_round)
            trial.robot.max_steps = allowed + trial.robot.steps
        episode.task.give_to(planner)
        return trial

    def verdict(self, episode: Episode, played: BenchMemory, person_at_home: bool = False) -> Verdict:
        return self.attempt(episode, played, person_at_home).verdict()


VARIANTS = {
    "full": Variant(),
    "no_memory": Variant(lambda episode, played: episode.blank_memory()),
    "first_seen": Variant(_one_sighting_each(min), remembered_then_nearest),
    "last_seen": Variant(_one_sighting_each(max), remembered_then_nearest),
    "fixed_period": Variant(_unlearned(Validity(Period(FIXED_PERIOD_S)))),
    "always_rescan": Variant(tours_first=True),
    "always_ask": Variant(interruption_cost_s=0.0),
    "oracle": Variant(_truth),
    "no_scene_memory": Variant(_without(BenchMemory.drop_scenes)),
    "no_appearance": Variant(_without(BenchMemory.drop_appearance)),
    "no_spatial_memory": Variant(_without(BenchMemory.drop_objects)),
    "no_event_memory": Variant(_without(BenchMemory.drop_events)),
    "no_learning": Variant(_unlearned(None)),
    "no_asking": Variant(interruption_cost_s=NEVER_ASK_S),
}
