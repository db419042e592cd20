"""A year of one home's looks: what a question costs, and how much RAM the process holds."""

from __future__ import annotations

import itertools
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from emem_ros.common.durations import HOUR
from emem_ros.lab.forecast.households import household
from emem_ros.lab.forecast.trial import Patrols
from emem_ros.memory.memory import Memory

PATROLS_A_DAY = 12
_CHECKS = 4
_ROUNDS = 20


class YearResult(NamedTuple):
    looks: int
    resident_mb: dict[int, float]  # by day
    question_ms: dict[int, float]  # by the days that the memory has seen: after a twelfth of them, and after all


def live_a_year(days: int = 365) -> YearResult:
    placements = household("year", days, seed=0)
    patrols, young_days, resident_mb = Patrols.of(placements, PATROLS_A_DAY, seed=0), days // 12, {}
    with tempfile.TemporaryDirectory() as folder, Memory.open(Path(folder, "year.db")) as old, Memory.open() as young:
        for view in itertools.islice(patrols.views(), young_days * PATROLS_A_DAY):
            young.observe(view)
        views = patrols.views()
        for day in range(1, days + 1):
            with old.batch():
                for view in itertools.islice(views, PATROLS_A_DAY):
                    old.observe(view)
            if (days - day) % (days // _CHECKS) == 0 and day >= young_days:
                resident_mb[day] = _resident_mb()
        costs_ms = _question_ms([young, old], placements.objects)
    return YearResult(len(patrols.t), resident_mb, dict(zip((young_days, days), costs_ms, strict=True)))


def _question_ms(memories: list[Memory], names: list[str]) -> list[float]:
    """CPU time, with the memories taking turns so that the machine's load falls on them alike."""
    spent_s = [0.0] * len(memories)
    for turn in range(_ROUNDS):
        for number, memory in enumerate(memories):
            t, start_s = (memory.latest or 0.0) + (turn + 1) * HOUR, time.process_time()
            for name in names:
                memory.where(t=t, instance=name)
            spent_s[number] += time.process_time() - start_s
    return [1000 * seconds / (_ROUNDS * len(names)) for seconds in spent_s]


def _resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
