"""`emem tell`, `correct`, `forget` and `reset`: a person's word, to the file or to the node that holds it."""

from __future__ import annotations

import argparse
import sys

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import print_beliefs, printable
from emem_ros.cli.memory_file import add_db, add_time, must_exist, open_to_write
from emem_ros.common.errors import InputError


def register(commands: Commands) -> None:
    told = commands.add_parser("tell", help="say where an object is now")
    told.add_argument("object", metavar="OBJECT", help="a label, or an object's name")
    told.add_argument("place", metavar="PLACE")
    corrected = commands.add_parser("correct", help="say where such an object belongs")
    corrected.add_argument("label", metavar="LABEL")
    corrected.add_argument("place", metavar="PLACE")
    forgotten = commands.add_parser("forget", help="forget an object, or every object of a label")
    forgotten.add_argument("words", nargs="+", metavar="OBJECT", help="a label, or an object's name")
    emptied = commands.add_parser("reset", help="forget everything but the places that were named")
    emptied.add_argument("--yes", action="store_true", help="do not ask first")
    for parser, run in ((told, tell), (corrected, correct), (forgotten, forget), (emptied, reset)):
        add_db(parser)
        parser.set_defaults(run=run)
    add_time(told)
    add_time(corrected)


def tell(args: argparse.Namespace) -> None:
    from emem_ros.model.records import Told

    with open_to_write(args) as (memory, t):
        named = memory.where(t=t, instance=args.object)
        label, instance = (named[0].label, named[0].object) if named else (args.object, None)
        memory.tell(Told(t, label, args.place, instance))
        beliefs = [belief for belief in memory.where(label, t) if abs(belief.last_seen - t) < 1e-3]
    print_beliefs(beliefs, t, False, "Noted in its history: the memory has newer news of it.")


def correct(args: argparse.Namespace) -> None:
    from emem_ros.model.records import Correction

    with open_to_write(args) as (memory, t):
        memory.correct(Correction(t, args.label, args.place))
    print(printable(f"Noted: {args.label} belongs in {args.place}."))


def forget(args: argparse.Namespace) -> None:
    must_exist(args.db)
    with open_to_write(args) as (memory, _):
        changes = memory.forget(" ".join(args.words))
    print(printable(f"Forgot {', '.join(change.object for change in changes) or 'a glimpse'}."))


def reset(args: argparse.Namespace) -> int:
    must_exist(args.db)
    if not args.yes:
        if not sys.stdin.isatty():
            raise InputError(f"reset erases what {args.db} has seen and learned: add --yes to confirm")
        if input(f"Erase what {args.db} has seen and learned? [y/N] ").strip().lower() not in ("y", "yes"):
            return 1
    with open_to_write(args) as (memory, _):
        memory.reset()
    print("Forgot everything but the places that were named.")
    return 0
