"""Runs the whole benchmark, one home to a job, on every core."""

from __future__ import annotations

import math
import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from emem_ros.lab.episode import Episode, Verdict
from emem_ros.lab.families import EPISODES_PER_HOME, FAMILIES, generate
from emem_ros.lab.probes import Probe, probe_home
from emem_ros.lab.routines import HomeResult, live_in
from emem_ros.lab.variants import VARIANTS

EPISODES_PER_SEED = 100_000  # so that two seeds share no episode and no home
NEEDED_MEMORY = {
    "passive_observation": "no_scene_memory",
    "dynamic_tracking": "no_spatial_memory",
    "interaction_failure": "no_event_memory",
    "experience_generalization": "no_event_memory",
}
_THOROUGH_EVERY = 10  # one episode in so many has every variant; the others, those that the headline needs
_EPISODES_PER_LIVED_IN_HOME, _EPISODES_PER_PROBED_HOME = 32, 64


@dataclass(frozen=True)
class Played:
    family: str
    history_steps: int
    gap_steps: int  # from the last cue to the task
    cue_objects: int  # the most that were truly in a cue's frame
    verdicts: dict[str, Verdict]


@dataclass
class Results:
    episodes: list[Played] = field(default_factory=list)
    homes: list[HomeResult] = field(default_factory=list)
    probes: list[list[Probe]] = field(default_factory=list)  # by home


def run_suite(
    seed: int, episodes: int, parts: tuple[str, ...], jobs: int, progress: Callable[[int, int], None]
) -> Results:
    """`episodes` is the number in each family, and the other parts grow with it."""
    work, results = list(_work(seed * EPISODES_PER_SEED, episodes, parts)), Results()
    for number, ((part, _), result) in enumerate(zip(work, _do([job for _, job in work], jobs), strict=True)):
        if part == "families":
            results.episodes += result
        else:
            (results.homes if part == "routines" else results.probes).append(result)
        progress(number + 1, len(work))
    return results


def _work(first: int, episodes: int, parts: tuple[str, ...]) -> Iterator[tuple[str, Callable[[], Any]]]:
    """The longest jobs come first."""
    first_home = first // EPISODES_PER_HOME
    for part, job, per_home in (
        ("routines", live_in, _EPISODES_PER_LIVED_IN_HOME),
        ("probes", probe_home, _EPISODES_PER_PROBED_HOME),
    ):
        for number in range(math.ceil(episodes / per_home) if part in parts else 0):
            yield part, partial(job, first_home + number)
    for start in range(first, first + episodes, EPISODES_PER_HOME) if "families" in parts else ():
        yield "families", partial(play_home, range(start, min(start + EPISODES_PER_HOME, first + episodes)))


def _do(work: list[Callable[[], Any]], jobs: int) -> Iterator[Any]:
    if jobs == 1 or len(work) == 1:
        yield from (job() for job in work)
        return
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # the workers have a core each
        os.environ.setdefault(name, "1")
    pool = ProcessPoolExecutor(min(jobs, len(work)), multiprocessing.get_context("spawn"))
    try:
        yield from (future.result() for future in [pool.submit(job) for job in work])
    finally:
        pool.shutdown(cancel_futures=True)


def play_home(seeds: range) -> list[Played]:
    return [_play(generate(family, seed)) for seed in seeds for family in FAMILIES]


def _play(episode: Episode) -> Played:
    headline = "full", "no_memory", NEEDED_MEMORY[episode.family]
    names = [name for name in VARIANTS if name != "no_asking"] if episode.seed % _THOROUGH_EVERY == 0 else headline
    played, history = episode.played_memory(), episode.history
    verdicts = {name: VARIANTS[name].verdict(episode, played) for name in names}
    last_cue = max(number for number, step in enumerate(history) if step.cue)
    in_view = max(step.in_view for step in history if step.cue)
    return Played(episode.family, len(history), len(history) - 1 - last_cue, in_view, verdicts)
