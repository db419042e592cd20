"""`emem check`: whether a memory's file is sound, and the rescue of one that is not."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, must_exist, open_to_read
from emem_ros.common.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("check", help="verify a memory's file, and save what can be read of a damaged one")
    parser.add_argument("--save", type=Path, metavar="FILE", help="write all that is sound to this new memory")
    add_db(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from emem_ros.memory.recovery import recover
    from emem_ros.memory.storage.damage import verify
    from emem_ros.memory.storage.store import StoreDamagedError

    must_exist(args.db)
    if args.save and args.save.exists():
        raise InputError(f"--save: {args.save} exists: name a new file")
    try:
        with open_to_read(args) as memory:
            verify(memory.store)
            how = "every page matches its checksum" if memory.store.was_sealed else "with no checksums to go by"
            print(f"{args.db} is sound: {memory.count()} objects, {how}.")
            if args.save:
                memory.backup(args.save)
            return 0
    except StoreDamagedError as error:
        print(printable(f"{args.db} is damaged ({error.sign})."))
    if not args.save:
        print("Restore a backup, or add --save FILE to keep what can be read.")
        return 1
    saved = recover(args.db.expanduser(), args.save)
    print(f"Saved {saved.objects} objects to {args.save}.")
    if saved.incomplete_tables:
        print(f"Rows were lost from: {', '.join(saved.incomplete_tables)}.")
    if saved.restarted:
        print(printable(f"Only the last sighting is left of: {', '.join(saved.restarted)}."))
    return 1
