"""`emem view`: a live 3D page of a memory."""

from __future__ import annotations

import argparse
import logging
import signal
import threading
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.cli import memory_file
from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db, add_time, open_to_read, open_to_write, time_of
from emem_ros.web.live.access import DEFAULT_PORT, TOKEN_VARIABLE, Access, read_token

if TYPE_CHECKING:
    from emem_ros.web.live.site import Site


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "view",
        help="serve a live 3D page of a memory",
        description="A stored memory needs no ROS. Beside a memory node, the page also shows and commands the robot.",
    )
    add_db(parser)
    add_time(parser)
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs a token (default: %(default)s)")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 for any that is free (default: %(default)s)")
    parser.add_argument("--token-file", type=Path, help=f"a file with the token (default: ${TOKEN_VARIABLE})")
    parser.add_argument("--read-only", action="store_true", help="offer nothing that writes, or moves the robot")
    parser.add_argument("--namespace", help="the robot's ROS namespace (default: the memory node's)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.web.live.starting import start

    access = Access(args.host, args.port, read_token(args.token_file))
    with open_to_read(args) as memory:  # a file that is no memory is refused here, and a clock that is off warned of
        time_of(args, memory)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(logging.getLogger(memory_file.__name__).setLevel, logging.NOTSET)
        logging.getLogger(memory_file.__name__).setLevel(logging.ERROR)
        print(start(stack, _site(args, stack), access), "Ctrl-C ends.", sep="\n", flush=True)
        threading.Event().wait()


def _site(args: argparse.Namespace, stack: ExitStack) -> Site:
    from emem_ros.memory.storage.holder import holding_node
    from emem_ros.perception.text import TextEmbedder
    from emem_ros.web.live.site import Site

    db, clock, editable = args.db.expanduser(), partial(time_of, args), not args.read_only
    owner = holding_node(db)
    if owner is None and args.namespace is None:
        return Site(db, clock, partial(open_to_write, args) if editable else None, None, TextEmbedder())

    from emem_ros.nodes.ros.background import background_node
    from emem_ros.nodes.web.memory_link import MemoryLink
    from emem_ros.nodes.web.robot_link import RosRobotLink

    namespace = (owner or "") if args.namespace is None else args.namespace
    robot = RosRobotLink(stack.enter_context(background_node(namespace)))
    stack.callback(robot.close)
    memory = MemoryLink(stack.enter_context(background_node(owner or namespace)), otherwise=clock)
    return Site(db, clock if args.time else memory.now, memory.writer if editable else None, robot, TextEmbedder())
