"""`emem show`: one picture teaches a name."""

from __future__ import annotations

import argparse
from pathlib import Path

from emem_ros.cli.arguments import Commands
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, add_model, add_time, image_text_model, open_to_write
from emem_ros.common.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "show",
        help="teach a name by one picture",
        description="Teaches a name from a photo, or from the thing in the middle of the camera's view.",
    )
    parser.add_argument("words", nargs="+", metavar="NAME")
    parser.add_argument("--photo", type=Path, help="a picture of it (default: what is before the camera)")
    parser.add_argument("--box", type=float, nargs=4, metavar=("X0", "Y0", "X1", "Y1"), help="where it is in the photo")
    parser.add_argument("--namespace", default="", help="the robot's ROS namespace")
    add_db(parser)
    add_time(parser)
    add_model(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dataclasses import replace

    from emem_ros.io.examples import example_in_view, read_example
    from emem_ros.memory.memory import Memory

    name = " ".join(args.words)
    if args.photo:
        example = read_example(0.0, name, args.photo, args.box)
    elif args.box:
        raise InputError("--box is in a photo's pixels: give --photo too")
    else:
        from emem_ros.nodes.camera.pointing import wait_for_picture

        example = example_in_view(name, wait_for_picture(args.namespace))
    with open_to_write(args) as (memory, t):
        memory.show(replace(example, t=t))
        if isinstance(memory, Memory):  # a node does this by itself
            memory.image_text = image_text_model(args, memory)
            memory.embed_crops()
    print(printable(f"Noted what {name} looks like. Ask for it by that name."))
