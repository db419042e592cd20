"""`emem bench-forecast`: how well the memory forecasts where things are now."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.common.errors import InputError

PARTS = ("year", "baselines", "recovery", "camera")
_GENERATED_DAYS = 56
_LIMITS = {"patrols": 100, "seeds": 100, "camera_days": 365}


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench-forecast", help="score the forecasts against baselines, and from a camera")
    add = parser.add_argument
    add("placements", nargs="*", type=Path, metavar="CSV", help="`t,object,place` of each move (default: generated)")
    add("--patrols", type=int, nargs="+", default=[4, 12], metavar="N", help="a day (default: 4 12)")
    add("--seeds", type=int, default=3, metavar="N", help="how many (default: %(default)s)")
    add("--camera-days", type=int, default=21, metavar="N", help="in the built-in home (default: %(default)s)")
    add("--only", action="append", choices=PARTS, help="run this part; may be repeated (default: all)")
    add("--plots", type=Path, default=Path("out/bench"), metavar="FOLDER", help="default: %(default)s")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.lab.forecast import tables
    from emem_ros.lab.forecast.camera import live, score_camera
    from emem_ros.lab.forecast.comparison import compare, recover
    from emem_ros.lab.forecast.households import household
    from emem_ros.lab.forecast.placements import read_placements
    from emem_ros.lab.forecast.plots import save_plots
    from emem_ros.lab.forecast.year import live_a_year

    _check(args)
    homes = [read_placements(path) for path in args.placements] or [household("generated", _GENERATED_DAYS, 0)]
    args.plots.mkdir(parents=True, exist_ok=True)
    parts, seeds, comparisons, recovery, camera = args.only or PARTS, range(args.seeds), [], None, None
    if "year" in parts:  # first, before other parts leave free pages in the process
        _show(tables.of_year(live_a_year()))
    for home in homes if "baselines" in parts else ():
        for patrols in args.patrols:
            comparisons.append(compare(home, patrols, seeds))
            _show(tables.of_comparison(comparisons[-1]))
    if "recovery" in parts:
        _show(tables.of_recovery(recovery := recover(seeds)))
    if "camera" in parts:
        _show(tables.of_camera(camera := score_camera(live(args.camera_days, seed=0)), args.camera_days))
    for path in save_plots(args.plots, comparisons, recovery, camera):
        print(path)


def _check(args: argparse.Namespace) -> None:
    for name, most in _LIMITS.items():
        given = getattr(args, name)
        for value in given if isinstance(given, list) else [given]:
            if not 1 <= value <= most:
                raise InputError(f"--{name.replace('_', '-')} must be from 1 to {most}, not {value}")


def _show(paragraphs: str) -> None:
    print(*map(printable, paragraphs.split("\n")), "", sep="\n", flush=True)
