"""`emem watch`: has the memory take notice when something leaves, arrives or moves."""

from __future__ import annotations

import argparse
from datetime import datetime

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, must_exist, open_to_read, open_to_write

_LAST_NOTICES = 20


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "watch",
        help='be told of a change: emem watch "the pills leave the shelf"',
        description="With no words, it lists the watches and what they last noticed.",
    )
    parser.add_argument("words", nargs="*", metavar="WORDS", help="such as: anything appears on the floor")
    parser.add_argument("--remove", type=int, metavar="ID", help="end a watch")
    add_db(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.language.times import zone
    from emem_ros.language.watches import in_words, read_watch

    must_exist(args.db)
    lines = []
    if args.remove is not None:
        with open_to_write(args) as (client, _):
            client.remove_watch(args.remove)
        lines.append(f"Watch {args.remove} has ended.")
    if args.words:
        with open_to_write(args) as (client, t):
            watch = client.add_watch(read_watch(" ".join(args.words), client.places(t)))
        lines.append(f"Watch {watch.id}: when {in_words(watch)}.")
    if not lines:
        with open_to_read(args) as memory:
            lines = [f"Watch {each.id}: when {in_words(each)}." for each in memory.watches()] or ["There is no watch."]
            for notice in memory.notices()[-_LAST_NOTICES:]:
                when = datetime.fromtimestamp(notice.change.t, zone(memory.settings.time_zone))
                lines.append(f"{when:%Y-%m-%d %H:%M}  {notice.sentence}")
    print("\n".join(map(printable, lines)))
