"""`emem recording`: stops and starts what cameras add to a memory."""

from __future__ import annotations

import argparse

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, must_exist, open_to_read, open_to_write


def register(commands: Commands) -> None:
    parser = commands.add_parser("recording", help="pause or resume recording, or say whether it is on")
    parser.add_argument("action", nargs="?", choices=("pause", "resume"))
    add_db(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    must_exist(args.db)
    if args.action:
        with open_to_write(args) as (client, t):
            (client.pause_recording if args.action == "pause" else client.resume_recording)(t)
    with open_to_read(args) as memory:
        rooms = ", ".join(memory.settings.private_rooms)
        state = "paused until `emem recording resume`" if memory.is_paused else "on"
    print(printable(f"Recording is {state}.{f' Never recorded: {rooms}.' * bool(rooms)}"))
