"""The home from above, with the robot and what its memory believes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PIL import Image

from emem_ros.geometry.box import Box
from emem_ros.memory.answers import Belief
from emem_ros.memory.records import GRIPPER
from emem_ros.sim.film.editing import is_at_its_photo
from emem_ros.sim.film.moment import Moment
from emem_ros.sim.film.pen import PAPER, Pen, Point, Rectangle, tag_box
from emem_ros.sim.home import Home

STATUS_COLORS = {"fresh": "#1a9850", "suspect": "#d99100", "stale": "#d73027", "missing": "#7b3fb0"}
INK, ROBOT = "#1f2328", "#1f6fd0"
SIZE = (414, 387)
_PX_PER_M, _WALL_M = 67.8, 0.05
_FURNITURE_M = 0.5  # from this size, a belief is drawn as an outline
_LABEL_PX = 12


def draw_plan(moment: Moment, home: Home, trail: Sequence[Point]) -> Image.Image:
    pen = Pen(SIZE)
    _draw_home(pen, home)
    pen.line([_pixel(point) for point in trail], "#a9c9f0", 2)
    _draw_robot(pen, moment)
    spots = {support.name: _pixel(support.middle) for support in home.supports} | {GRIPPER: _pixel(moment.robot)}
    for place in set(moment.knowledge.unusable) & set(spots):
        _draw_padlock(pen, spots[place])
    for move in moment.knowledge.moves:
        if move.from_position and (end := _pixel(move.position) if move.position else spots.get(move.place or "")):
            pen.arrow(_pixel(move.from_position), end, "#57606a")
    _draw_beliefs(pen, moment.knowledge.beliefs, spots)
    return pen.finish()


def _pixel(point: Sequence[float]) -> Point:
    return _PX_PER_M * (point[0] + _WALL_M), SIZE[1] - _PX_PER_M * (point[1] + _WALL_M)


def _footprint(box: Box) -> list[Point]:
    return [_pixel(corner) for corner in box.corners()[[0, 2, 6, 4]].tolist()]


def _draw_home(pen: Pen, home: Home) -> None:
    pen.polygon(_footprint(home.shell[0].box), "#f7f4ee")
    for body in home.obstacles:
        pen.polygon(_footprint(body.box), "#4b5058" if body.name.startswith("wall") else "#e0d8c8")
    for room in home.rooms:
        if room.box:
            x, y, _ = room.box.center
            pen.text(_pixel((x + 0.3, y - 0.2 * room.box.size[1])), room.name, 13, "#aaa294", "mm")


def _draw_robot(pen: Pen, moment: Moment) -> None:
    x, y, yaw = moment.robot
    if (camera := moment.photo.view.camera) and is_at_its_photo(moment):
        lens = camera.intrinsics
        edges = camera.pose.apply(lens.unproject([0, lens.width], lens.cy, 1.5)).tolist()
        pen.polygon([_pixel(point) for point in (camera.pose.position, *edges)], ROBOT + "28")
    pen.dot(_pixel((x, y)), 0.2 * _PX_PER_M, ROBOT)
    nose = [
        (x + r * math.cos(yaw + turn), y + r * math.sin(yaw + turn)) for r, turn in ((0.15, 0), (0.1, 1), (0.1, -1))
    ]
    pen.polygon([_pixel(point) for point in nose], PAPER)


def _draw_padlock(pen: Pen, at: Point) -> None:
    x, y = at
    pen.rectangle((x - 5, y + 2, x + 5, y + 16), None, STATUS_COLORS["stale"], radius=5)
    pen.rectangle((x - 8, y + 10, x + 8, y + 22), STATUS_COLORS["stale"], radius=2)


def _draw_beliefs(pen: Pen, beliefs: Sequence[Belief], spots: dict[str, Point]) -> None:
    small = []
    for belief in beliefs:
        if belief.position and belief.size and max(belief.size) >= _FURNITURE_M:
            corners = _footprint(Box(belief.position, belief.size, belief.yaw or 0.0))
            pen.line([*corners, *corners[:2]], STATUS_COLORS[belief.status], 1.5)
        elif point := _pixel(belief.position) if belief.position else spots.get(belief.place or ""):
            small.append((belief, point))
    taken: list[Rectangle] = [(x - 6, y - 6, x + 6, y + 6) for _, (x, y) in small]
    for belief, point in small:
        pen.dot(point, 6, STATUS_COLORS[belief.status])
    for belief, point in small:
        text, color = _label(belief), INK if belief.status == "fresh" else STATUS_COLORS[belief.status]
        taken.append(pen.tag(_free_spot(point, text, taken), text, _LABEL_PX, color, PAPER + "dd"))


def _label(belief: Belief) -> str:
    name = f"{belief.color} cup" if belief.label == "cup" and belief.color else belief.label
    return {"fresh": name, "missing": f"{name}?"}.get(belief.status, f"{name} {belief.still_there:.0%}")


def _free_spot(near: Point, text: str, taken: Sequence[Rectangle]) -> Point:
    """Where a label beside a dot stays on the page, and covers least of what is `taken`."""
    (x, y), width = near, tag_box((0, 0), text, _LABEL_PX)[2]
    offsets = [(-width / 2, 16), (9, 0), (-width - 9, 0), (-width / 2, -16), (-width / 2, 33), (-width / 2, 50)]
    spots = [(min(max(x + dx, 8), SIZE[0] - 8 - width), min(max(y + dy, 16), SIZE[1] - 16)) for dx, dy in offsets]
    return min(spots, key=lambda spot: sum(_overlap(tag_box(spot, text, _LABEL_PX), box) for box in taken))


def _overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
