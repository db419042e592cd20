"""`emem changes` and `is-clear`: what has happened, and whether a place is free."""

from __future__ import annotations

import argparse
import json
from datetime import datetime

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import add_json, add_limit, printable
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, past_time, time_of


def register(commands: Commands) -> None:
    journal = commands.add_parser("changes", aliases=["what-changed"], help="what has appeared, moved or vanished")
    journal.add_argument("--since", default="1 day ago", help="a time, or such as `this morning` (default: 1 day ago)")
    add_limit(journal)
    clear = commands.add_parser("is-clear", help="the probability that nothing is at a place")
    clear.add_argument("words", nargs="+", metavar="PLACE")
    for parser, run in ((journal, changes), (clear, is_clear)):
        add_db(parser)
        add_time(parser)
        add_json(parser)
        parser.set_defaults(run=run)


def changes(args: argparse.Namespace) -> None:
    from emem_ros.io.log_answers import change_json
    from emem_ros.language.times import zone

    with open_to_read(args) as memory:
        t, home = time_of(args, memory), memory.settings.time_zone
        found = memory.what_changed(past_time(args.since, "--since", t, home, start=True), t)[: args.limit]
    if args.json:
        print(json.dumps({"changes": list(map(change_json, found))}))
        return
    for change in found:
        way = " -> ".join(filter(None, dict.fromkeys((change.from_place, change.place))))
        when = f"{datetime.fromtimestamp(change.t, zone(home)):%Y-%m-%d %H:%M}"
        print(printable(f"{when}  {change.object} {change.kind}" + (f": {way}" if way else "")))
    if not found:
        print("No change has been seen since then.")


def is_clear(args: argparse.Namespace) -> None:
    from emem_ros.common.errors import unknown
    from emem_ros.io.log_answers import answer
    from emem_ros.io.log_lines import Query

    name = " ".join(args.words)
    with open_to_read(args) as memory:
        if not memory.knows_place(name):
            raise unknown("place", name, memory.place_names())
        found = answer(memory, Query(time_of(args, memory), "is_clear", subject=name))
    del found["id"]
    print(json.dumps(found) if args.json else printable(f"{found['probability']:.0%} clear. {found['sentence']}"))
