"""`emem reanchor`: carries a memory over to a map that was built anew."""

from __future__ import annotations

import argparse
import math

from emem_ros.cli.arguments import Commands
from emem_ros.cli.memory_file import add_db, must_exist
from emem_ros.common.errors import InputError

WORST_MISFIT_M = 0.5


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "reanchor",
        help="carry a memory over to a rebuilt map",
        description="Stop the memory node first. Positions, places and history all get the new map's coordinates.",
    )
    how = parser.add_mutually_exclusive_group(required=True)
    how.add_argument(
        "--landmark",
        type=float,
        nargs=4,
        action="append",
        metavar=("OLD_X", "OLD_Y", "NEW_X", "NEW_Y"),
        help="one spot in both maps, such as a corner; give two or more",
    )
    how.add_argument("--origin", type=float, nargs=3, metavar=("X", "Y", "DEGREES"), help="the old map's, in the new")
    parser.add_argument("--map-name", help="the new map's name, if it has another")
    add_db(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from emem_ros.geometry.pose import Pose
    from emem_ros.memory.anchoring import fit
    from emem_ros.memory.memory import Memory

    must_exist(args.db)
    if args.landmark:
        old_in_new, misfit_m = fit(args.landmark)
        if misfit_m > WORST_MISFIT_M:
            raise InputError(f"no shift and turn fits these landmarks: one is {misfit_m:.2f} m off")
    elif all(map(math.isfinite, args.origin)):
        old_in_new = Pose.planar(args.origin[0], args.origin[1], math.radians(args.origin[2]))
    else:
        raise InputError("--origin takes finite numbers")
    with Memory.open(args.db) as memory:
        memory.reanchor(old_in_new, args.map_name)
        print(f"Re-anchored {memory.count()} objects. If you keep a places file, renew it: emem place list --yaml")
    back = old_in_new.inverse()
    print("To undo it: --origin {:.4f} {:.4f} {:.4f}".format(*back.position[:2], math.degrees(back.yaw)))
