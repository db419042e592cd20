"""`emem mcp`: the memory as tools for any client of the Model Context Protocol."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db, add_model, image_text_model, open_to_write, time_of
from emem_ros.common.errors import EmemError

if TYPE_CHECKING:
    from emem_ros.model.client import MemoryClient


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "mcp",
        help="serve the memory to a language model over MCP",
        description="Speaks MCP on standard input and output. It works beside a running node, which takes the writes."
        " A memory that does not exist yet is empty, and the first write creates it.",
    )
    add_db(parser)
    add_model(parser)
    parser.add_argument("--read-only", action="store_true", help="offer no tool that writes")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    try:
        from emem_ros.agent.mcp_server import serve
    except ImportError as error:
        raise EmemError(f"this needs the MCP SDK ({error}): pip install 'mcp>=2'") from None
    from emem_ros.memory.memory import Memory
    from emem_ros.perception.text import TextEmbedder

    db, embedder = args.db.expanduser(), TextEmbedder()
    model = None

    def to_read() -> Memory:
        exists = db.exists() and db.stat().st_size
        return Memory.open(db, read_only=True, embedder=embedder, image_text=model) if exists else Memory.open()

    @contextmanager
    def access(writes: bool, time: str | None) -> Iterator[tuple[MemoryClient, float]]:
        """The store is held for one call only, so a node may start or stop at any time."""
        request = argparse.Namespace(db=db, time=time)
        if writes:
            with open_to_write(request) as opened:
                yield opened
        else:
            with to_read() as memory:
                yield memory, time_of(request, memory)

    with to_read() as memory:  # a file that is no memory is refused now, where the user sees it
        model = image_text_model(args, memory)
    serve(access, args.read_only)
