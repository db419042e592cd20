"""`emem dataset`: examples to fine-tune a model on."""

from __future__ import annotations

import argparse
import itertools
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import must_exist
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError

_HOMES = 200
_HOMES_PER_TEST_HOME = 10


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "dataset",
        help="write examples to fine-tune a language model on",
        description="Writes train.jsonl, test.jsonl and images/ in chat format: write, query and act decisions, and"
        " before-and-after pairs. No home is in both files.",
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add(
        "--homes",
        type=int,
        help=f"generated homes to train on; a tenth more are to test (default: {_HOMES}, 0 with --db)",
    )
    add("--db", type=Path, action="append", default=[], help="a memory of your own to train on; may be repeated")
    add("--test-db", type=Path, action="append", default=[], help="a memory of another home, to test on")
    add("--pictures", type=int, default=1, metavar="N", help="picture pairs for each generated home; 0 for no images")
    add("--seed", type=int, default=0)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.lab.models.dataset import Split, write_split

    homes = args.homes if args.homes is not None else 0 if args.db else _HOMES
    stores = [path.expanduser() for path in (*args.db, *args.test_db)]
    if min(homes, args.pictures, args.seed) < 0 or not (homes or args.db):
        raise InputError("--homes, --pictures and --seed must not be negative, and with no --db, --homes not 0")
    for path in stores:
        must_exist(path)
    if len({path.resolve() for path in stores}) < len(stores):
        raise InputError("a memory is named twice: a home is either trained on or tested on, once")
    splits = Split("train", homes, args.db), Split("test", -(-homes // _HOMES_PER_TEST_HOME), args.test_db)
    progress, done, total = Progress("homes"), itertools.count(1), sum(s.homes + len(s.stores) for s in splits)
    for split in splits:
        counts = write_split(args.folder, split, args.seed, args.pictures, lambda: progress(next(done), total))
        progress.clear()
        kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())) or "no examples"
        print(f"{args.folder / split.name}.jsonl: {split.homes + len(split.stores)} homes; {kinds}")
