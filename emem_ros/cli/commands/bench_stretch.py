"""`emem bench-stretch`: fetches by the simulated Stretch, beside a static map."""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from emem_ros.cli.arguments import Commands
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError
from emem_ros.common.files import write_whole

MOST_EPISODES = 10_000


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench-stretch", help="fetch things with Stretch in MuJoCo, beside a static map")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: %(default)s")
    parser.add_argument("--episodes", type=int, default=30, metavar="N", help="default: %(default)s")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every episode here")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    import multiprocessing

    from emem_ros.lab.stretch import Episode, play

    if not 1 <= args.episodes <= MOST_EPISODES or args.seed < 0:
        raise InputError(f"--episodes must be from 1 to {MOST_EPISODES}, and --seed 0 or more")
    if args.json:
        check_output("--json", args.json, "JSON")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    progress, played = Progress("episodes"), []
    with multiprocessing.get_context("spawn").Pool(min(args.episodes, len(os.sched_getaffinity(0)))) as pool:
        for outcome in pool.imap(play, [Episode(args.seed, number) for number in range(args.episodes)]):
            played.append(outcome)
            progress(len(played), args.episodes)
    progress.clear()
    if args.json:
        write_whole(args.json, json.dumps({"seed": args.seed, "episodes": played}, indent=1) + "\n")
    _report("emem_ros", played, played)
    _report("static map", played, [each["static_map"] for each in played])


def _report(name: str, episodes: list[dict[str, Any]], outcomes: list[dict[str, Any]]) -> None:
    moved = [outcome["delivered"] for episode, outcome in zip(episodes, outcomes, strict=True) if episode["moved"]]
    print(
        f"{name}: delivered {sum(each['delivered'] for each in outcomes)} of {len(outcomes)},"
        f" and {sum(moved)} of the {len(moved)} that had moved;"
        f" knocked something over in {sum(each['knocked_over'] for each in outcomes)}"
    )
    for cause, count in Counter(each["cause"] for each in outcomes if each["cause"]).most_common():
        print(f"  {count:3}  {cause}")
