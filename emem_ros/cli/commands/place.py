"""`emem place add`, `list`, `rename` and `remove`."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from emem_ros.cli.arguments import Commands
from emem_ros.cli.editing import make_edit
from emem_ros.cli.listing import printable
from emem_ros.cli.memory_file import add_db, open_to_read, open_to_write, time_of

if TYPE_CHECKING:
    from emem_ros.geometry.pose import Vec3
    from emem_ros.model.answers import PlaceStatus
    from emem_ros.model.view import Camera


def register(commands: Commands) -> None:
    tasks = commands.add_parser("place", help="add, list, rename or remove places").add_subparsers(
        dest="task", metavar="TASK", required=True
    )
    adding = tasks.add_parser(
        "add",
        help="name a surface, container or room",
        description="Names what is in the middle of the camera's view, what you click in RViz, or a position.",
    )
    adding.add_argument("words", nargs="+", metavar="NAME")
    pointing = adding.add_mutually_exclusive_group()
    pointing.add_argument("--click", action="store_true", help="wait for a click with RViz's Publish Point tool")
    pointing.add_argument("--center", type=float, nargs=3, metavar=("X", "Y", "Z"), help="in the map; needs no robot")
    adding.add_argument("--size", type=float, nargs=3, metavar=("DX", "DY", "DZ"), help="default: as it was seen")
    adding.add_argument("--kind", choices=("surface", "container", "room"), help="default: as it was seen, or surface")
    adding.add_argument("--room", help="the room that it is in")
    adding.add_argument("--namespace", default="", help="the robot's ROS namespace")
    adding.add_argument("--map-frame", default="map", help="the frame that positions are remembered in")
    listing = tasks.add_parser("list", help="the places, named and found, with their states")
    listing.add_argument("--yaml", action="store_true", help="as a places file")
    renaming = tasks.add_parser("rename", help="give a place or a room another name; the old one still works")
    renaming.add_argument("old", metavar="PLACE")
    renaming.add_argument("new", metavar="NAME")
    removing = tasks.add_parser("remove", help="remove a place; its objects stay")
    removing.add_argument("words", nargs="+", metavar="PLACE")
    for parser, run in ((adding, add), (listing, list_places), (renaming, rename), (removing, remove)):
        add_db(parser)
        parser.set_defaults(run=run)


def add(args: argparse.Namespace) -> None:
    from emem_ros.geometry.box import Box
    from emem_ros.geometry.pose import vec3
    from emem_ros.model.answers import PlaceStatus
    from emem_ros.perception.pointing import place_at

    point, camera = (vec3(args.center), None) if args.center else _pointed_at(args)
    with open_to_write(args) as (memory, t):
        known = [status.place for status in memory.places(t)]
        place = place_at(" ".join(args.words), args.kind, point, known, camera)
        if args.size:
            place = replace(place, box=Box(point, vec3(args.size)))
        place = replace(place, room=args.room)
        memory.add_place(place)
    print(_line(PlaceStatus(place)))


def rename(args: argparse.Namespace) -> None:
    make_edit(args, "rename_place", [args.old], name=args.new)


def remove(args: argparse.Namespace) -> None:
    make_edit(args, "remove_place", [" ".join(args.words)])


def _pointed_at(args: argparse.Namespace) -> tuple[Vec3, Camera | None]:
    from emem_ros.nodes.camera.pointing import wait_for_camera, wait_for_click
    from emem_ros.perception.pointing import middle_of_view

    if args.click:
        print("Click it in RViz with the Publish Point tool.", file=sys.stderr)
        return wait_for_click(args.namespace, args.map_frame)
    camera = wait_for_camera(args.namespace)
    return camera.pose.position if args.kind == "room" else middle_of_view(camera), camera


def list_places(args: argparse.Namespace) -> None:
    with open_to_read(args) as memory:
        statuses = memory.places(time_of(args, memory))
    if args.yaml:
        from emem_ros.io.places_file import places_yaml

        print(places_yaml([status.place for status in statuses]), end="")
    else:
        print("\n".join(map(_line, statuses)) or "There are no places yet.")


def _line(status: PlaceStatus) -> str:
    place = status.place
    facts = [place.kind + (f" in {place.room}" if place.room else "")]
    if place.box:
        facts.append(
            "at ({:.2f}, {:.2f}, {:.2f}), {:.2f} x {:.2f} x {:.2f} m".format(*place.box.center, *place.box.size)
        )
    facts += [state.name + " (stale)" * state.stale for state in status.states]
    return printable(f"{place.name}: {', '.join(facts)}")
