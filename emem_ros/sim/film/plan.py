"""The home from above, with the robot and what its memory believes."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PIL import Image

from emem_ros.geometry.box import Box
from emem_ros.model.answers import Belief
from emem_ros.model.records import GRIPPER
from emem_ros.sim.film.editing import is_at_its_photo
from emem_ros.sim.film.moment import Moment
from emem_ros.sim.film.pen import PAPER, Pen, Point, Rectangle, tag_box, text_width
from emem_ros.sim.home import Home, Support

STATUS_COLORS = {"fresh": "#1a9850", "suspect": "#d99100", "stale": "#d73027", "missing": "#7b3fb0"}
INK, ROBOT, TRAIL = "#1f2328", "#1f6fd0", "#a9c9f0"
FLOOR, WALL, FURNITURE, NAME = "#f7f4ee", "#4b5058", "#e0d8c8", "#9b9384"
COLORS = (INK, ROBOT, TRAIL, FLOOR, WALL, FURNITURE, NAME, *STATUS_COLORS.values())
SIZE = (414, 387)
_PX_PER_M, _WALL_M = 67.8, 0.05
_FURNITURE_M = 0.5  # from this size, a belief is drawn as an outline
_DRAWER_OUT_M = 0.42
_LABEL_PX, _NAME_PX = 12, 11


def draw_plan(moment: Moment, home: Home, trail: Sequence[Point]) -> Image.Image:
    pen = Pen(SIZE)
    taken = _draw_home(pen, home)
    pen.line([_pixel(point) for point in trail], TRAIL, 2)
    _draw_robot(pen, moment)
    spots = {support.name: _pixel(_shown_at(support)) for support in home.supports} | {GRIPPER: _pixel(moment.robot)}
    taken += [_draw_padlock(pen, spots[place]) for place in moment.knowledge.unusable if place in spots]
    for move in moment.knowledge.moves:
        if move.from_position and (end := _pixel(move.position) if move.position else spots.get(move.place or "")):
            pen.arrow(_pixel(move.from_position), end, WALL)
    _draw_beliefs(pen, moment.knowledge.beliefs, spots, taken)
    return pen.finish()


def _pixel(point: Sequence[float]) -> Point:
    return _PX_PER_M * (point[0] + _WALL_M), SIZE[1] - _PX_PER_M * (point[1] + _WALL_M)


def _footprint(box: Box) -> list[Point]:
    return [_pixel(corner) for corner in box.corners()[[0, 2, 6, 4]].tolist()]


def _shown_at(support: Support) -> Sequence[float]:
    """A drawer is drawn pulled out, clear of the things above it."""
    return support.pose.apply((_DRAWER_OUT_M if support.is_drawer else 0.0, 0.0, 0.0)).tolist()


def _draw_home(pen: Pen, home: Home) -> list[Rectangle]:
    """Returns where it wrote the places' names."""
    pen.polygon(_footprint(home.shell[0].box), FLOOR)
    for body in home.obstacles:
        pen.polygon(_footprint(body.box), WALL if body.name.startswith("wall") else FURNITURE)
    names = []
    for support in home.supports:
        if support.is_drawer:
            x, y = _pixel(_shown_at(support))
            pen.rectangle((x - 20, y - 12, x + 20, y + 12), FURNITURE)
        elif not any(each.is_drawer and math.dist(each.middle, support.middle) < 1 for each in home.supports):
            width = text_width(support.name, _NAME_PX)
            ahead_m = support.depth_m / 2 + 0.2 + abs(support.pose.rotation[0, 0]) * width / 2 / _PX_PER_M
            x, y = _pixel(support.pose.apply((ahead_m, -0.3 * support.width_m, 0)).tolist())
            names.append(pen.tag((x - width / 2 - 3, y), support.name, _NAME_PX, NAME, FLOOR))
    return names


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


def _draw_padlock(pen: Pen, at: Point) -> Rectangle:
    x, y = at
    pen.rectangle((x - 5, y - 9, x + 5, y + 4), None, STATUS_COLORS["stale"], radius=5)
    pen.rectangle((x - 8, y - 2, x + 8, y + 9), STATUS_COLORS["stale"], radius=2)
    return x - 8, y - 9, x + 8, y + 9


def _draw_beliefs(pen: Pen, beliefs: Sequence[Belief], spots: dict[str, Point], taken: list[Rectangle]) -> None:
    small: list[tuple[Belief, Point]] = []
    for belief in beliefs:
        if belief.position and belief.size and max(belief.size) >= _FURNITURE_M:
            corners = _footprint(Box(belief.position, belief.size, belief.yaw or 0.0))
            pen.line([*corners, *corners[:2]], STATUS_COLORS[belief.status], 1.5)
        elif point := _pixel(belief.position) if belief.position else spots.get(belief.place or ""):
            crowd = sum(math.dist(point, other) < 6 for _, other in small)
            small.append((belief, (point[0] + 10 * crowd, point[1])))
    taken += [(x - 6, y - 6, x + 6, y + 6) for _, (x, y) in small]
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
    offsets = [
        (-width / 2, 16),
        (9, 0),
        (-width - 9, 0),
        (-width / 2, -16),
        (-width / 2, 33),
        (9, 17),
        (-width - 9, 17),
    ]
    spots = [(min(max(x + dx, 8), SIZE[0] - 8 - width), min(max(y + dy, 16), SIZE[1] - 16)) for dx, dy in offsets]
    return min(spots, key=lambda spot: sum(_overlap(tag_box(spot, text, _LABEL_PX), box) for box in taken))


def _overlap(a: Rectangle, b: Rectangle) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
