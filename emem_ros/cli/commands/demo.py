"""`emem demo`: the whole loop on real ROS 2, told line by line."""

import argparse
import signal
from functools import partial
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.common.errors import EmemError, InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "demo",
        help="show the whole loop in a simulated home",
        description="Starts the nodes in a DDS domain of their own, plays a story, and exits 0 only if it happened.",
    )
    parser.add_argument(
        "--sim", choices=("home", "stretch", "gazebo"), default="home", help="the simulator (default: home)"
    )
    parser.add_argument(
        "--detector",
        default="",
        metavar="MODEL",
        help="a model's name or path (default: DETR); or ground_truth, for the true boxes with noise and no model",
    )
    parser.add_argument("--no-places", action="store_true", help="name only the drawers: it finds the rest by itself")
    parser.add_argument("--out", type=Path, default=Path("out/demo"), metavar="FOLDER", help="default: out/demo")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    try:
        from emem_ros.nodes.demo.performance import GROUND_TRUTH, Performance, perform
    except ImportError as error:
        raise EmemError(f"the demo needs ROS 2 and this package's interfaces ({error}): try ./run demo") from error

    if args.detector == GROUND_TRUTH and args.sim == "gazebo":
        raise InputError("the ground-truth detector works in the built-in home only")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the nodes are stopped
    performance = Performance(args.out.expanduser(), args.sim, args.detector, named=not args.no_places)
    return 0 if perform(performance, partial(print, flush=True)) else 1
