"""`emem remember`: a vision-language model writes the memory from a raw history."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("remember", help="write the memory from a raw history of pictures, actions and words")
    parser.add_argument("history", type=Path, metavar="HISTORY", help="JSON Lines, a step each")
    add_sight(parser, "SmolVLM")
    add_db(parser)
    parser.set_defaults(run=run)


def add_sight(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--model", help=f"a vision-language model's name or folder (default: {default})")
    parser.add_argument("--endpoint", metavar="URL", help="an OpenAI-compatible server that runs it")


def check_sight(args: argparse.Namespace) -> None:
    if args.endpoint and not (args.model and args.endpoint.startswith(("http://", "https://"))):
        raise InputError("--endpoint takes an http:// or https:// URL, and needs --model")


def run(args: argparse.Namespace) -> None:
    from emem_ros.agent.history.sight import open_describer
    from emem_ros.agent.history.steps import read_steps
    from emem_ros.agent.history.writer import HistoryWriter
    from emem_ros.memory.memory import Memory

    check_sight(args)
    steps, progress = read_steps(args.history), Progress("steps")
    describer = open_describer(args.model, args.endpoint) if any(step.image for step in steps) else None
    with Memory.open(args.db) as memory:
        writer = HistoryWriter(memory, describer)
        for done, step in enumerate(steps, start=1):
            writer.write(step)
            progress(done, len(steps))
        progress.clear()
        print(f"It now has {len(memory.scenes())} scenes, {memory.count()} objects and {len(memory.events())} events.")
