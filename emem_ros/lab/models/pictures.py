"""Before-and-after pictures of a generated home's surfaces, drawn by the simulator's renderer."""

from __future__ import annotations

import io
import math
import random
from contextlib import suppress
from dataclasses import replace

from PIL import Image

from emem_ros.common.durations import DAY, MINUTE
from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Pose, vec3
from emem_ros.lab.home import Furniture
from emem_ros.lab.models.pairs import Moment, Pair
from emem_ros.sim.furniture import table
from emem_ros.sim.home import Body, Home, Support, built_in_home
from emem_ros.sim.mesh import Material, block
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World

_LENS = camera_intrinsics(384, 288)


def pictured_pair(piece: Furniture, rng: random.Random) -> Pair:
    """The simulator's few things stand in for the home's, which have no shapes. The camera never stands twice alike."""
    world = World(_corner(piece, rng))
    names = [item.name for item in world.items.values() if item.label]
    names, moments = rng.sample(names, len(names)), []
    age_s = math.exp(rng.uniform(math.log(5 * MINUTE), math.log(3 * DAY)))
    for t, taken, brought in ((0.0, [], names[:3]), (age_s, names[: rng.randint(0, 1)], names[3 : rng.randint(3, 4)])):
        for name in taken:
            world.remove(name)
        for name in brought:
            with suppress(InputError):  # no room is left
                world.put(name, piece.name, world.room_for(name, piece.name, rng.uniform(-0.4, 0.4)))
        top_m = piece.box.top
        eye = vec3((rng.uniform(1.1, 1.3), rng.uniform(-0.15, 0.15), top_m + rng.uniform(0.4, 0.5)))
        shot, jpeg = Renderer(world).render(Pose.looking_at(eye, (0.0, 0.0, top_m)), _LENS), io.BytesIO()
        Image.fromarray(shot.color).save(jpeg, "JPEG", quality=88)
        moments.append(Moment(t, tuple(world.items_at(piece.name)), jpeg.getvalue()))
    return Pair(piece.name, *moments)


def _corner(piece: Furniture, rng: random.Random) -> Home:
    """The one piece of furniture, in front of a wall."""
    width_m, depth_m, _ = piece.box.size
    wall, floor, wood = (Material(vec3(rng.uniform(low, low + 0.2) for _ in range(3))) for low in (0.72, 0.5, 0.35))
    shell = (block((0, 0, -0.05), (8, 8, 0.1), floor), block((-depth_m / 2 - 0.1, 0, 1.5), (0.1, 8, 3), wall))
    origin = Pose((0.0, 0.0, 0.0))
    stand = Body(piece.name, None, table((depth_m, width_m, piece.box.top), wood), origin)
    top = Support(piece.name, piece.room, Pose((0.0, 0.0, piece.box.top)), depth_m, width_m)
    items = tuple(replace(item, place=None) for item in built_in_home().items)
    return Home((), (Body("room", None, shell, origin),), (stand,), (top,), items, origin)
