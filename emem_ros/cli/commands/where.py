"""`emem where`, `where-was`, `at`, `stale` and `explain`: questions to a memory's file, also beside a running node."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import add_json, add_limit, print_beliefs, printable
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, past_time, time_of

_OBJECT = "a label, such as cup, or an object's name, such as cup-1"


def register(commands: Commands) -> None:
    def question(name: str, help: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=help, description=help)
        add_db(parser)
        add_json(parser)
        parser.set_defaults(run=run)
        if run is not explain:
            add_limit(parser)
        if run is not where_was:
            add_time(parser)
        return parser

    question("where", "where an object is now, with probabilities", where).add_argument(
        "words", nargs="+", metavar="OBJECT", help=_OBJECT
    )
    past = question("where-was", "where an object was at a time, from what was known by then", where_was)
    past.add_argument("words", nargs="+", metavar="OBJECT", help=_OBJECT)
    past.add_argument("--at", required=True, help="ISO 8601, seconds since 1970, or such as `2 hours ago`")
    question("at", "what is at a place, or in a room", what_is_at).add_argument("words", nargs="+", metavar="PLACE")
    question("stale", "the objects that are not fresh, the least certain first", what_is_stale)
    question("explain", "why the memory believes what it does of an object", explain).add_argument(
        "words", nargs="+", metavar="OBJECT", help=_OBJECT
    )


def where(args: argparse.Namespace) -> None:
    name = " ".join(args.words)
    with open_to_read(args) as memory:
        t = time_of(args, memory)
        beliefs = memory.where(t=t, instance=name) or memory.where(name, t, limit=args.limit)
    print_beliefs(beliefs, t, args.json, f"No {name} has been seen. `emem ask` also knows synonyms and descriptions.")


def where_was(args: argparse.Namespace) -> None:
    name = " ".join(args.words)
    with open_to_read(args) as memory:
        at = past_time(args.at, "--at", time_of(args, memory), memory.settings.time_zone)
        beliefs = memory.where_was(at=at, instance=name) or memory.where_was(name, at=at)
    print_beliefs(beliefs[: args.limit], at, args.json, f"No {name} had been seen by then.")


def what_is_at(args: argparse.Namespace) -> None:
    from emem_ros.common.errors import unknown
    from emem_ros.common.names import name_key

    name = " ".join(args.words)
    with open_to_read(args) as memory:
        t = time_of(args, memory)
        places = memory.place_names()
        if name_key(name) not in map(name_key, places):
            raise unknown("place", name, places)
        beliefs = memory.what_is_at(name, t)[: args.limit]
        print_beliefs(beliefs, t, args.json, f"Nothing is likelier at {name} than not.")


def what_is_stale(args: argparse.Namespace) -> None:
    with open_to_read(args) as memory:
        t = time_of(args, memory)
        print_beliefs(memory.what_is_stale(t, args.limit), t, args.json, f"All {memory.count()} objects are fresh.")


def explain(args: argparse.Namespace) -> None:
    import json

    from emem_ros.io.log_answers import belief_json

    with open_to_read(args) as memory:
        explanation = memory.explain(" ".join(args.words), time_of(args, memory))
    if args.json:
        print(json.dumps({"object": belief_json(explanation.belief), "reasons": explanation.reasons}))
    else:
        print("\n".join(map(printable, explanation.reasons)))
