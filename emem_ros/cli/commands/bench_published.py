"""`emem bench-published`: episodes in EMem-Bench's format, with the memory and without the history."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

from emem_ros.cli.arguments import Commands
from emem_ros.cli.commands.remember import add_sight, check_sight
from emem_ros.cli.output_file import check_output
from emem_ros.cli.progress import Progress
from emem_ros.common.files import write_whole

NOTICE = "The probes ran in a symbolic stand-in for AI2-THOR, so these scores cannot be compared with the paper's."


def register(commands: Commands) -> None:
    parser = commands.add_parser("bench-published", help="play episodes in EMem-Bench's format, and give its metrics")
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="with the episodes' JSON files, at any depth")
    add_sight(parser, "none, and the episodes' own lists of visible objects")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every probe's scores and actions here")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.agent.history.sight import open_describer
    from emem_ros.lab.published.episodes import read_probes
    from emem_ros.lab.published.scoring import METRICS, play

    check_sight(args)
    probes, progress = read_probes(args.folder), Progress("probes")
    if args.json:
        check_output("--json", args.json, "JSON")
    describer = open_describer(args.model, args.endpoint) if args.model else None
    played: list[dict[str, Any]] = []
    for probe in probes:
        played.append(play(probe, describer) | {"no_history": play(probe, None, with_history=False)})
        progress(len(played), len(probes))
    progress.clear()
    rows: dict[str, list[Any]] = {"emem_ros": played, "no history": [each["no_history"] for each in played]}
    means = {name: {metric: fmean(each[metric] for each in own) for metric in METRICS} for name, own in rows.items()}
    if args.json:
        write_whole(args.json, json.dumps({"notice": NOTICE, "means": means, "probes": played}, indent=1) + "\n")
    print(f"{f'{len(probes)} probes':36}", *(f"{name:>11}" for name in rows))
    for metric, words in METRICS.items():
        print(f"{metric.upper():4}{words:32}", *(f"{means[name][metric]:11.3f}" for name in rows))
    print(NOTICE)
