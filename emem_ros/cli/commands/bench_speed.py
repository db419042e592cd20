"""`emem bench-speed`: the speed goals, each measured beside what it is compared with."""

from __future__ import annotations

import argparse
import importlib
import os
import platform

from emem_ros.cli.arguments import Commands
from emem_ros.common.errors import unknown

SECTIONS = (
    "detector",
    "appearance",
    "memory_scale",
    "memory_crowd",
    "memory_questions",
    "memory_rival",
    "memory_ram",
    "memory_start",
    "memory_year",
)  # modules of lab/speed


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench-speed", help="measure speed side by side; the status is 1 if a goal is missed")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--detector", default="", metavar="MODEL", help="YOLO weights to time (default: YOLO11n)")
    parser.add_argument(
        "--rival",
        default="",
        metavar="PYTHON",
        help="a Python with the PyPI package emem, as from `python3 -m venv rival && rival/bin/pip install emem`",
    )
    parser.add_argument("--cpu-time", action="store_true", help="on a busy computer: count CPU time, not the clock's")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it runs; the status is then 0")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.lab.speed.timing import Options

    for section in args.sections:
        if section not in SECTIONS:
            raise unknown("section", section, SECTIONS)
    options = Options(args.quick, args.cpu_time, args.detector, args.rival)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    print(f"{platform.machine()}, cores: {cores}, {'CPU time' if args.cpu_time else 'wall clock'}", flush=True)
    missed = False
    for section in args.sections or SECTIONS:
        for figure in importlib.import_module(f"emem_ros.lab.speed.{section}").figures(options):
            print(figure, flush=True)
            missed |= figure.missed
    return int(missed and not args.quick)
