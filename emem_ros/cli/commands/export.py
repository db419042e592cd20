"""`emem export` and `emem backup`. Both only read, so they work beside a running node."""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, time_of
from emem_ros.common.errors import InputError
from emem_ros.common.files import replacing

if TYPE_CHECKING:
    from emem_ros.memory.memory import Memory


def register(commands: Commands) -> None:
    exporting = commands.add_parser(
        "export", help="write a memory as a log that replays to the same answers, or as CSV"
    )
    exporting.add_argument("output", type=Path, nargs="?", metavar="FILE", help="default: standard output")
    exporting.add_argument(
        "--format",
        choices=("log", "csv", "history-csv"),
        help="csv has a row for each object, history-csv for each sighting (default: csv for FILE.csv, else log)",
    )
    add_time(exporting)
    copying = commands.add_parser("backup", help="copy a memory, also while a node writes it")
    copying.add_argument("output", type=Path, metavar="FILE")
    copying.add_argument(
        "--keep", type=int, metavar="N", help="FILE is a folder: add a dated copy to it, and keep the newest N"
    )
    for parser, run in ((exporting, export), (copying, backup)):
        add_db(parser)
        parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
        parser.set_defaults(run=run)


def export(args: argparse.Namespace) -> None:
    from emem_ros.io.export import write_history, write_log, write_objects

    kind = args.format or ("csv" if args.output and args.output.suffix.lower() == ".csv" else "log")
    with open_to_read(args) as memory, _output(args) as (out, scratch):
        if kind == "log":
            write_log(memory, out, scratch)
        elif kind == "csv":
            write_objects(memory, time_of(args, memory), out)
        else:
            write_history(memory, out)


def backup(args: argparse.Namespace) -> None:
    if args.keep is not None and args.keep < 1:
        raise InputError(f"--keep takes 1 or more, not {args.keep}")
    with open_to_read(args) as memory:
        if args.keep:
            print(_add_dated_backup(memory, args.db.stem, args.output.expanduser(), args.keep))
        else:
            _check_target(args)
            memory.backup(args.output)
            print(args.output)


def _add_dated_backup(memory: Memory, stem: str, folder: Path, keep: int) -> Path:
    """The old ones go only once the new one is whole, so a damaged memory never displaces them."""
    folder.mkdir(parents=True, exist_ok=True)
    dated = re.compile(rf"{re.escape(stem)}-\d{{8}}T\d{{6}}Z\.db")
    new = folder / f"{stem}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.db"
    memory.backup(new)
    older = sorted((path for path in folder.iterdir() if dated.fullmatch(path.name) and path != new), reverse=True)
    for path in older[keep - 1 :]:
        path.unlink()
    for path in folder.glob(".*.partial*"):  # of a run that was killed
        if dated.match(path.name[1:]):
            path.unlink()
    return new


@contextmanager
def _output(args: argparse.Namespace) -> Iterator[tuple[TextIO, Path | None]]:
    """With a name for scratch files on the same disk: the memory's own may be full."""
    if args.output is None or str(args.output) == "-":
        yield sys.stdout, None
        return
    _check_target(args)
    with replacing(args.output) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        yield file, partial if partial.is_file() else None


def _check_target(args: argparse.Namespace) -> None:
    if args.output.is_dir():
        raise InputError(f"{args.output} is a folder: name a file in it")
    if args.output.exists() and args.output.samefile(args.db.expanduser()):
        raise InputError(f"{args.output} is the memory itself")
    if args.output.exists() and args.output.stat().st_size and not args.force:
        raise InputError(f"{args.output} exists: add --force to replace it")
