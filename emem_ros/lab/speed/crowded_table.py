"""A camera's messages as it drifts past a table: 20 objects in each 640x480 frame, the table being one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emem_ros.geometry.pose import Pose
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.sim import furniture, object_models
from emem_ros.sim.home import Body, Home, built_in_home
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World

OBJECTS = 20
FRAME = "camera_optical_frame"
PERIOD_S = 0.1
START_T = 1_767_225_600.0
TABLE_AT, TABLE_SIZE = (3.0, 1.3), (0.9, 1.3, 0.74)


@dataclass(frozen=True, eq=False)
class Exposure:
    t: float
    pose: Pose
    rgb: Rgb
    messages: dict[str, Any]  # by role, each with the fields of its ROS type
    boxes: list[Box2D]  # the true ones


def exposures(count: int, step_m: float = 0.015) -> list[Exposure]:
    """The camera slides by `step_m` from each to the next."""
    renderer, lens, rng = Renderer(World(_home())), camera_intrinsics(), np.random.default_rng(0)
    x, y = TABLE_AT
    matrix = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
    calibration = {
        "k": matrix,
        "p": [0.0] * 12,
        "d": [],
        "distortion_model": "",
        "roi": SimpleNamespace(width=0, height=0),
    }
    taken = []
    for number in range(count):
        t = START_T + number * PERIOD_S
        shot = renderer.render(Pose.looking_at((x - 1.35, y - 0.3 + step_m * number, 1.6), (x, y, 0.7)), lens)
        depth_mm = np.nan_to_num(shot.depth_m(rng) * 1000).astype("<u2")
        messages = {
            "info": _message(t, depth_mm, **calibration),
            "color": _image(t, shot.color, "rgb8"),
            "depth": _image(t, depth_mm, "16UC1"),
        }
        boxes = [Box2D(outline.label, outline.box_px, 0.9) for outline in shot.outlines]
        taken.append(Exposure(t, shot.pose, shot.color, messages, boxes))
    return taken


def _home() -> Home:
    x, y = TABLE_AT
    kinds = [
        ("cup", object_models.cup((0.8, 0.1, 0.1))),
        ("orange", object_models.orange()),
        ("bowl", object_models.bowl()),
        ("bottle", object_models.bottle()),
        ("apple", object_models.apple()),
        ("cup", object_models.cup((0.12, 0.28, 0.75))),
        ("banana", object_models.banana()),
    ]
    bodies = [Body("table", "dining table", furniture.table(TABLE_SIZE, furniture.OAK), Pose.planar(x, y, 0.0))]
    for number in range(OBJECTS - 1):
        row, column = divmod(number, 5)
        pose = Pose.planar(x - 0.33 + 0.22 * row, y - 0.52 + 0.23 * column + 0.11 * (row % 2), 0.0, TABLE_SIZE[2])
        bodies.append(Body(f"thing {number}", *kinds[number % len(kinds)], pose))
    home = built_in_home()
    walls = [body for body in home.obstacles if body.name.startswith("wall")]
    return replace(home, obstacles=(*walls, *bodies), supports=(), items=())


def _image(t: float, pixels: NDArray[Any], encoding: str) -> SimpleNamespace:
    return _message(t, pixels, encoding=encoding, is_bigendian=0, step=pixels.strides[0], data=pixels.tobytes())


def _message(t: float, pixels: NDArray[Any], **fields: object) -> SimpleNamespace:
    header = SimpleNamespace(stamp=SimpleNamespace(sec=int(t), nanosec=round(t % 1 * 1e9)), frame_id=FRAME)
    return SimpleNamespace(header=header, height=pixels.shape[0], width=pixels.shape[1], **fields)
