"""`emem edit`, `merge`, `split`, `gone`, `dismiss` and `undo`: a person puts the memory right."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from emem_ros.cli.arguments import Commands
from emem_ros.cli.editing import make_edit
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, add_time, must_exist, open_to_write


def register(commands: Commands) -> None:
    def command(name: str, help: str, run: Callable[[argparse.Namespace], None]) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=help, description=help)
        if run is not undo:
            parser.add_argument("words", nargs="+", metavar="OBJECT", help="an object's name, such as cup-1")
        add_db(parser)
        add_time(parser)
        parser.set_defaults(run=run)
        return parser

    editing = command("edit", "give an object a name, or say what it really is", edit)
    editing.add_argument("--name", help="its new name; the old one still finds it")
    editing.add_argument("--label", help="its class, whatever the detector says")
    command("merge", "say that entries are one object; the first keeps its name", merge)
    splitting = command("split", "say that what was last taken for an object is another one", split)
    splitting.add_argument("--since", help="from when on: ISO 8601 or seconds since 1970 (default: its last move)")
    command("gone", "say that an object is not where the memory says", about_one)
    command("dismiss", "say that an entry never was an object: a reflection, a picture", about_one)
    command("undo", "take back the last edit, or the last `tell`", undo)


def edit(args: argparse.Namespace) -> None:
    make_edit(args, "edit", [" ".join(args.words)], name=args.name, label=args.label)


def merge(args: argparse.Namespace) -> None:
    make_edit(args, "merge", args.words)


def split(args: argparse.Namespace) -> None:
    from emem_ros.io.fields import parse_time

    make_edit(args, "split", [" ".join(args.words)], since=parse_time(args.since, "--since") if args.since else None)


def about_one(args: argparse.Namespace) -> None:
    make_edit(args, args.command, [" ".join(args.words)])


def undo(args: argparse.Namespace) -> None:
    must_exist(args.db)
    with open_to_write(args) as (memory, t):
        print(printable(memory.undo(t).summary))
