"""`emem replay`: plays logs and bags into a memory, with no ROS running."""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_model, image_text_model
from emem_ros.cli.progress import Progress
from emem_ros.common.errors import InputError

if TYPE_CHECKING:
    from emem_ros.memory.memory import Memory
    from emem_ros.perception.harvest import Harvest
    from emem_ros.perception.settings import PerceptionSettings


def register(commands: Commands) -> None:
    parser = commands.add_parser("replay", help="play logs and bags into a memory, and answer the logs' questions")
    parser.add_argument(
        "recordings",
        nargs="+",
        type=Path,
        metavar="LOG|BAG",
        help="played in this order, so a log of queries after a bag asks about the bag",
    )
    parser.add_argument("--db", type=Path, help="the memory to open or create (default: a temporary one)")
    parser.add_argument("--config", type=Path, help="YAML with validity periods and settings")
    parser.add_argument("--places", type=Path, help="YAML with places")
    parser.add_argument("--map", type=Path, help="a Nav2 map's YAML file, to find the rooms in")
    parser.add_argument("--detector", metavar="MODEL", help="YOLO weights or a transformers detector")
    parser.add_argument("--captioner", metavar="MODEL", help="a vision-language model, or `default` (default: none)")
    parser.add_argument("--camera", metavar="NAME|FILE", help="a camera preset, or the perception node's parameters")
    parser.add_argument("--every", type=float, default=0.0, metavar="SECONDS", help="thin a bag's frames to this gap")
    add_model(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.io.bag import play_bag
    from emem_ros.io.bag_files import is_bag, join_split_bags
    from emem_ros.io.camera_file import read_camera
    from emem_ros.io.config_file import read_config
    from emem_ros.io.map_file import read_map
    from emem_ros.io.places_file import read_places
    from emem_ros.memory.memory import Memory
    from emem_ros.perception.pipeline import Perception
    from emem_ros.perception.text import TextEmbedder
    from emem_ros.planning.navigation.rooms import find_rooms

    _check(args)
    config, places = read_config(args.config), read_places(args.places) if args.places else []
    grid = read_map(args.map) if args.map else None
    camera, models = read_camera(args.camera, config.perception)
    models = replace(models, detector=args.detector or models.detector)
    caption = _captioning(args.captioner, models.device)

    def catch_up(memory: Memory) -> None:
        """A question waits for the crops and the captions before it."""
        memory.embed_crops()
        caption(memory)

    with Memory.open(args.db, config.settings, validity=config.validity, embedder=TextEmbedder()) as memory:
        if args.image_text_model is None:
            args.image_text_model = config.image_text_model
        memory.image_text = image_text_model(args, memory)
        perception = Perception(models, notify=_say, catalog=memory.validity.catalog)
        if memory.is_paused:
            raise InputError(
                f"recording is paused in {args.db}, so its views would be dropped: run `emem recording resume`"
            )
        for place in places:
            memory.add_place(place)
        if grid:
            memory.set_map_rooms(find_rooms(grid.indoors))
        for paths in join_split_bags(args.recordings):
            if is_bag(paths[0]):
                harvest = play_bag(memory, paths, perception, camera, every_s=args.every, notify=_say)
                _sum_up(memory, harvest, f"played {harvest.views} frames; the memory holds {_inventory(memory)}")
            else:
                _play_log(memory, paths[0], models, catch_up)
        if args.db:
            catch_up(memory)
        elif is_bag(args.recordings[-1]):
            _say("Nothing was kept: give --db FILE, or name a log of queries after the bag")


def _check(args: argparse.Namespace) -> None:
    """Before a store is created or a model loaded, and not an hour into the first recording."""
    if not 0 <= args.every < math.inf:
        raise InputError(f"--every takes 0 or more seconds, not {args.every}")
    for path in args.recordings:
        if not path.exists():
            raise InputError(f"cannot read {path}: there is no such file or folder")


def _play_log(memory: Memory, path: Path, models: PerceptionSettings, catch_up: Callable[[Memory], None]) -> None:
    from emem_ros.io.log import read_log
    from emem_ros.io.replay import Player

    progress = Progress("lines played")
    player = Player(memory, models, progress, lambda: catch_up(memory))
    try:
        for answer in player.play(read_log(path)):
            progress.clear()
            print(json.dumps(answer), flush=True)
    finally:
        progress.clear()
    _sum_up(memory, player.harvest, f"played {player.played} lines")


def _captioning(name: str | None, device: str) -> Callable[[Memory], None]:
    """What captions all the pictures that wait in a memory. The model is loaded now."""
    if not name:
        return lambda _memory: None
    from emem_ros.perception.captioner import caption_batch, load_captioner

    captioner = load_captioner(None if name == "default" else name, device=device, notify=_say)

    def caption(memory: Memory) -> None:
        progress = Progress("pictures captioned")
        done, waiting = 0, len(memory.caption_jobs(sys.maxsize))
        while batch := caption_batch(memory, captioner):
            done += batch
            memory.commit()
            progress(done, waiting)
        progress.clear()

    return caption


def _sum_up(memory: Memory, harvest: Harvest, outcome: str) -> None:
    for line in (*harvest.losses(), outcome):
        _say(line)
    if harvest.views and not memory.count():
        _say(f"Warning: the memory is empty, because {harvest.why_nothing()}")


def _inventory(memory: Memory) -> str:
    counts = Counter(belief.label for belief in memory.objects())
    return ", ".join(f"{label} ({count})" for label, count in sorted(counts.items())) or "no objects"


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
