"""`emem replay`: plays a log into a memory, with no ROS running."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.progress import Progress


def register(commands: Commands) -> None:
    parser = commands.add_parser("replay", help="play a log into a memory, and answer its questions")
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--db", type=Path, help="the memory to open or create (default: a temporary one)")
    parser.add_argument("--config", type=Path, help="YAML with validity periods and settings")
    parser.add_argument("--places", type=Path, help="YAML with places")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.io.config_file import read_config
    from emem_ros.io.log import read_log
    from emem_ros.io.places_file import read_places
    from emem_ros.io.replay import Player
    from emem_ros.memory.memory import Memory
    from emem_ros.perception.text import TextEmbedder

    config, places, lines = (
        read_config(args.config),
        read_places(args.places) if args.places else [],
        read_log(args.log),
    )
    progress = Progress("lines played")
    with Memory.open(args.db, config.settings, validity=config.validity, embedder=TextEmbedder()) as memory:
        for place in places:
            memory.add_place(place)
        player = Player(memory, config.perception, progress)
        try:
            for answer in player.play(lines):
                progress.clear()
                print(json.dumps(answer), flush=True)
        finally:
            progress.clear()
        print(f"played {player.played} lines", file=sys.stderr)
