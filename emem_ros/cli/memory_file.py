"""How commands reach a memory: the file, or the services of the node that holds it."""

from __future__ import annotations

import argparse
import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.common.errors import InputError, StoreError

if TYPE_CHECKING:
    from emem_ros.memory.memory import Memory
    from emem_ros.model.client import MemoryClient
    from emem_ros.model.view import ImageTextModel


def default_store() -> Path:
    """The store in the nodes' folder that a memory node has open, if just one has; else that of a real robot."""
    from emem_ros.memory.storage.holder import holding_node

    folder = Path(os.environ.get("ROS_HOME") or Path.home() / ".ros") / "emem"
    running = [path for path in folder.glob("*.db") if holding_node(path) is not None]
    return running[0] if len(running) == 1 else folder / "home.db"


def add_db(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("EMEM_DB") or default_store()
    parser.add_argument(
        "--db", type=Path, default=default, help="the memory (default: $EMEM_DB, or the running node's)"
    )


def add_time(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--time",
        help="the present: ISO 8601, seconds since 1970, or `latest` for the"
        " memory's newest news (default: now, or `latest` for a simulator's memory)",
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--image-text-model",
        metavar="MODEL",
        help="finds things by description and by example; `none` for none (default: SigLIP, or the memory's own)",
    )


def image_text_model(args: argparse.Namespace, memory: Memory | None = None) -> ImageTextModel | None:
    """It is loaded only when a crop or a question needs it."""
    from emem_ros.model.view import IMAGE_TEXT_MODEL
    from emem_ros.perception.image_text import ImageTextEmbedder

    given = getattr(args, "image_text_model", None)
    name = (memory and memory.crop_model) or IMAGE_TEXT_MODEL if given is None else given
    return None if name.strip().lower() in ("", "none") else ImageTextEmbedder(name)


def must_exist(db: Path) -> None:
    """For commands that would otherwise make an empty memory out of a misspelt path."""
    if not db.expanduser().exists():
        raise StoreError(f"there is no memory at {db}")


def open_to_read(args: argparse.Namespace) -> Memory:
    """Works beside a running node. A model is loaded only if a question needs it."""
    from emem_ros.memory.memory import Memory
    from emem_ros.perception.text import TextEmbedder

    memory = Memory.open(args.db, read_only=True, embedder=TextEmbedder())
    if hasattr(args, "image_text_model"):
        memory.image_text = image_text_model(args, memory)
    return memory


@contextmanager
def open_to_write(args: argparse.Namespace) -> Iterator[tuple[MemoryClient, float]]:
    """The memory, and the time on its clock."""
    from emem_ros.memory.memory import Memory
    from emem_ros.memory.storage.lock import StoreBusyError

    try:
        memory = Memory.open(args.db)
    except StoreBusyError as busy:
        if busy.owner is None:
            raise
        from emem_ros.nodes.memory.client import connect

        with connect(busy.owner) as client:
            yield client, time_of(args, None) if getattr(args, "time", None) else client.now()
    else:
        with memory:
            yield memory, time_of(args, memory)


def time_of(args: argparse.Namespace, memory: Memory | None) -> float:
    from emem_ros.io.fields import parse_time
    from emem_ros.memory.clock_watch import LEAP_S, date_of

    given, latest = getattr(args, "time", None), memory.latest if memory else None
    if given and given != "latest":
        return parse_time(given, "--time")
    if latest is not None and memory and (given or memory.clock == "sim"):
        return latest
    now = time.time()
    if latest and latest > now + LEAP_S:
        logging.getLogger(__name__).warning(
            "the memory has news from %s, which is in the future and left aside; `--time latest` asks as of then",
            date_of(latest),
        )
        return now
    return max(now, latest or 0.0)


def past_time(text: str, flag: str, now: float, time_zone: str, start: bool = False) -> float:
    """A stamp, or words such as `twenty minutes ago`. A stretch such as `yesterday` stands for its end, or `start`."""
    from emem_ros.common.durations import parse_duration
    from emem_ros.io.fields import parse_time
    from emem_ros.language.times import moment_of, zone

    words = " ".join(text.lower().split())
    try:
        return parse_time(text, flag)
    except InputError:
        if (moment := moment_of(words, now, zone(time_zone), start)) is not None:
            return moment
        if words.endswith(" ago"):
            return now - parse_duration(text.strip()[: -len(" ago")])
        raise
