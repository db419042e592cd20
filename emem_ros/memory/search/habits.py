"""Where an object usually is: the share of its known time that it has spent at each place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from emem_ros.common.durations import DAY, MINUTE
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Vec3
from emem_ros.language.times import Period
from emem_ros.memory.storage.history import LOCATING
from emem_ros.model.answers import Belief, Candidate, Sighting
from emem_ros.model.records import is_gripper

_SPEAKS_FOR_S = DAY / 2  # a sighting, at most, beyond its own interval


def usual(belief: Belief, history: Sequence[Sighting], t: float, hours: Period | None = None) -> Belief:
    """The belief with its usual places as candidates. With `hours`, of that part of any day."""
    rows = [row for row in history if row.t <= t and row.kind in (*LOCATING, "absent")]
    spent, spots = defaultdict[str | None, float](float), dict[str | None, Vec3 | None]()
    for row, end in zip(rows, [*(row.t for row in rows[1:]), t], strict=False):
        in_time = hours is None or (row.t - hours.start) % DAY <= hours.end - hours.start
        if row.kind != "absent" and in_time and not is_gripper(name_key(row.place or "")):
            spent[row.place] += max(MINUTE, min(end, row.until + _SPEAKS_FOR_S) - row.t)
            spots[row.place] = row.position
    if not spent:
        return usual(belief, history, t) if hours else belief
    total = sum(spent.values())
    shares = [Candidate(place, spots[place], time_s / total) for place, time_s in spent.items()]
    return replace(belief, candidates=tuple(sorted(shares, key=lambda each: -each.probability)), elsewhere=0.0)
