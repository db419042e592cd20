"""`emem bench`: the memory and the planner on generated episodes, against baselines."""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path

from emem_ros.cli import model_bench
from emem_ros.cli.arguments import Commands
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError
from emem_ros.common.files import write_whole

PARTS = ("families", "routines", "probes")


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "bench", help="run the benchmark: task families, homes with routines, staleness probes"
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="no two seeds share a home (default: %(default)s)")
    add("--episodes", type=int, default=50, metavar="N", help="of each family; the rest grows with it (default: 50)")
    add("--json", type=Path, metavar="FILE", help="write every figure here")
    add("--plots", type=Path, default=Path("out/bench"), metavar="FOLDER", help="default: %(default)s")
    add("--only", action="append", choices=PARTS, help="run this part; may be repeated (default: all)")
    add("--jobs", type=int, metavar="N", help="processes (default: one for each core)")
    parser.set_defaults(run=run)
    models = parser.add_subparsers(metavar="[models]").add_parser("models", help=model_bench.HELP)
    model_bench.add_arguments(models)
    models.set_defaults(run=model_bench.run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.lab.plots import save_plots
    from emem_ros.lab.suite import run_suite
    from emem_ros.lab.summary import summarize
    from emem_ros.lab.tables import tables

    _check(args)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    progress = Progress("homes")
    results = run_suite(args.seed, args.episodes, tuple(args.only or PARTS), args.jobs or cores or 1, progress)
    progress.clear()
    figures = {"seed": args.seed, "episodes": args.episodes, **summarize(results)}
    if args.json:
        write_whole(args.json, json.dumps(figures, indent=1) + "\n")
    print(*tables(figures), sep="\n\n")
    print("\nPlots:", *save_plots(figures, args.plots))


def _check(args: argparse.Namespace) -> None:
    """What would fail at the end fails now."""
    from emem_ros.lab.suite import EPISODES_PER_SEED

    if not 1 <= args.episodes <= EPISODES_PER_SEED:
        raise InputError(f"--episodes must be from 1 to {EPISODES_PER_SEED}, not {args.episodes}")
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {args.jobs}")
    if args.json:
        args.json.parent.mkdir(parents=True, exist_ok=True)
        check_output("--json", args.json, "JSON")
    args.plots.mkdir(parents=True, exist_ok=True)
