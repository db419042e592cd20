"""`emem evaluate`: how well the memory forecasts a user's own log."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError
from emem_ros.common.files import write_whole


def register(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score the forecasts on a log, and write one HTML page of the result")
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("-o", "--output", type=Path, default=Path("emem_evaluation.html"), help="default: %(default)s")
    parser.add_argument("--config", type=Path, help="YAML with validity periods and settings")
    parser.add_argument("--places", type=Path, help="YAML with places")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.io.config_file import read_config
    from emem_ros.io.log import read_log
    from emem_ros.io.places_file import read_places
    from emem_ros.lab.forecast.evaluation import evaluate
    from emem_ros.lab.forecast.evaluation_page import evaluation_html, summary, verdict

    config, places = read_config(args.config), read_places(args.places) if args.places else []
    lines, progress = read_log(args.log), Progress("lines played")
    _check_output(args)
    try:
        scored = evaluate(lines, config, places, progress)
    finally:
        progress.clear()
    page = evaluation_html(scored, f"Forecasts on {args.log.name}")
    write_whole(args.output, page)
    figures = ", ".join(f"{name} {value}" for name, value in summary(scored).items()) if scored else ""
    print(figures or "No object is seen twice in this log, so there is no forecast to score.")
    if scored:
        print(printable(verdict(scored)))
    print(args.output)


def _check_output(args: argparse.Namespace) -> None:
    if args.output.exists() and any(
        path and args.output.samefile(path) for path in (args.log, args.config, args.places)
    ):
        raise InputError(f"--output: {args.output} is one of the inputs")
    check_output("--output", args.output, "HTML")
