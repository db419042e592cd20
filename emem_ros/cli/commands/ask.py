"""`emem ask` and `where-to-put`: questions in plain words."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import add_json, add_limit, print_beliefs, printable
from emem_ros.cli.memory_file import add_db, add_model, add_time, open_to_read, time_of


def register(commands: Commands) -> None:
    for name, help, metavar, example, run in (
        ("ask", "ask in plain words", "WORDS", "where was the red mug this morning?", ask),
        ("where-to-put", "where such an object goes, by corrections and experience", "LABEL", "fork", where_to_put),
    ):
        parser = commands.add_parser(name, help=help, description=help)
        parser.add_argument("words", nargs="+", metavar=metavar, help=f"such as: {example}")
        add_db(parser)
        add_time(parser)
        add_json(parser)
        add_limit(parser)
        if run is ask:
            add_model(parser)
        parser.set_defaults(run=run)


def ask(args: argparse.Namespace) -> None:
    from emem_ros.io.log_answers import reply_json

    with open_to_read(args) as memory:
        t = time_of(args, memory)
        reply = memory.reply(" ".join(args.words), t, args.limit)
    if args.json:
        print(json.dumps(reply_json(reply)))
        return
    if reply.objects:
        print_beliefs(reply.objects, t, False, "")
    print(printable(reply.sentence))


def where_to_put(args: argparse.Namespace) -> None:
    label = " ".join(args.words)
    with open_to_read(args) as memory:
        options = memory.where_to_put(label, time_of(args, memory))[: args.limit]
    if args.json:
        print(json.dumps({"places": [asdict(option) for option in options]}))
        return
    lines = [f"{each.probability:4.0%}  {each.place}, because of {', '.join(each.because)}" for each in options]
    print("\n".join(map(printable, lines or [f"Experience names no usable place for {label}."])))
