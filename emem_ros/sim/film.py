"""Draws the demo: the map with the memory's beliefs beside the camera with its detections."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from emem_ros.memory.answers import Belief, Change
from emem_ros.memory.durations import DAY
from emem_ros.memory.view import View
from emem_ros.perception.frame import Rgb
from emem_ros.sim.home import Home, built_in_home

STATUS_COLORS = {"fresh": "#1a9850", "suspect": "#e6a700", "stale": "#d73027", "missing": "#6a3d9a"}
INK, FAINT, ROBOT, PAPER = "#1c1c1c", "#7d786e", "#1f6fd0", "#ffffff"
WIDTH, HEIGHT, TOP = 960, 490, 76
PX_PER_M, MAP_LEFT, MAP_BOTTOM = 68, 14, TOP + 386
CAMERA_CORNER, CAMERA_SIZE = (436, TOP), (516, 387)
FRAME_MS, PROOF_MS = 800, 2500
_OVERSAMPLING = 2  # Pillow draws no smooth edges
Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Moment:
    t: float
    headline: str
    latest: str
    is_proof: bool
    color: Rgb
    view: View
    beliefs: Sequence[Belief]
    moves: Sequence[Change]
    trail: Sequence[Point]


def write_film(moments: Sequence[Moment], folder: Path) -> list[Path]:
    """An animation of the story, and one picture of the moments at which it was checked."""
    home, paths = built_in_home(), [folder / "demo.gif", folder / "demo.png"]
    kept = [now for now, then in zip(moments, [*moments[1:], None], strict=True) if _is_worth_a_frame(now, then)]
    frames = [draw_moment(moment, home) for moment in kept]
    plain = [frame.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE) for frame in frames]
    durations = [PROOF_MS if moment.is_proof or "person:" in moment.latest else FRAME_MS for moment in kept]
    plain[0].save(paths[0], save_all=True, append_images=plain[1:], duration=durations, loop=0)

    proofs = [frame for frame, moment in zip(frames, kept, strict=True) if moment.is_proof] or frames[-1:]
    sheet = Image.new("RGB", (2 * WIDTH, HEIGHT * math.ceil(len(proofs) / 2)), PAPER)
    for index, frame in enumerate(proofs):
        sheet.paste(frame, (index % 2 * WIDTH, index // 2 * HEIGHT))
    sheet.save(paths[1])
    return paths


def _is_worth_a_frame(now: Moment, then: Moment | None) -> bool:
    """Of the frames that one look lingers for, the last; and none of a bare wall."""
    if then is None or now.is_proof or "person:" in now.latest:
        return True
    here, there = now.view.camera, then.view.camera
    same_look = (
        here
        and there
        and here.pose.angle_to(there.pose) < 0.25
        and math.dist(here.pose.position, there.pose.position) < 0.1
    )
    return bool(now.view.detections) and not same_look


def draw_moment(moment: Moment, home: Home) -> Image.Image:
    pen = _Pen()
    pen.text((10, 6), moment.headline, 15, INK)
    lines = textwrap.fill(moment.latest, 140, max_lines=2)
    pen.text((10, 31), lines, 14, STATUS_COLORS["fresh"] if moment.is_proof else FAINT)
    _draw_home(pen, home)
    _draw_robot(pen, moment)
    _draw_beliefs(pen, moment, home)
    _draw_camera(pen, moment)
    for index, (status, color) in enumerate(STATUS_COLORS.items()):
        pen.dot((18 + 80 * index, HEIGHT - 13), 5, color)
        pen.text((28 + 80 * index, HEIGHT - 13), status, 13, INK, "lm")
    hour, minute = divmod(int(moment.t % DAY // 60), 60)
    pen.text((CAMERA_CORNER[0] - 12, HEIGHT - 13), f"{hour:02}:{minute:02}", 13, INK, "rm")
    pen.text((CAMERA_CORNER[0], HEIGHT - 13), "The head camera, with the detector's boxes", 13, FAINT, "lm")
    return pen.image.reduce(_OVERSAMPLING)


def _on_map(point: Sequence[float]) -> Point:
    return MAP_LEFT + PX_PER_M * point[0], MAP_BOTTOM - 2 - PX_PER_M * point[1]


def _draw_home(pen: _Pen, home: Home) -> None:
    for body in (home.shell[0], *home.obstacles):
        color = "#f6f3ec" if body is home.shell[0] else "#4a4a4a" if body.name.startswith("wall") else "#d9d2c3"
        pen.polygon([_on_map(corner) for corner in body.box.corners()[[0, 2, 6, 4]].tolist()], color)
    for room in home.rooms:
        if room.box:
            pen.text(
                _on_map(np.add(room.box.center, (0.35, -0.7 * (room.box.center[1] > 3) + 0.1, 0)).tolist()),
                room.name,
                13,
                "#b3ac9e",
                "mm",
            )


def _draw_robot(pen: _Pen, moment: Moment) -> None:
    pen.line([_on_map(point) for point in moment.trail], "#9ec3ee", 2)
    if camera := moment.view.camera:
        lens = camera.intrinsics
        edges = camera.pose.apply(lens.unproject([0, lens.width], lens.cy, 1.1)).tolist()
        pen.polygon([_on_map(point) for point in (camera.pose.position, *edges)], ROBOT + "30")
        pen.dot(_on_map(camera.pose.position), 0.17 * PX_PER_M, ROBOT)


def _draw_beliefs(pen: _Pen, moment: Moment, home: Home) -> None:
    middles = {support.name: support.middle for support in home.supports}

    def spot(position: Sequence[float] | None, place: str | None) -> Point | None:
        known = position or middles.get(place or "")
        return _on_map(known) if known else None

    for move in moment.moves:
        if (start := spot(move.from_position, move.from_place)) and (end := spot(move.position, move.place)):
            pen.arrow(start, end, INK)
    shown = [(belief, point) for belief in moment.beliefs if (point := spot(belief.position, belief.place))]
    for belief, point in shown:
        pen.dot(point, 5, STATUS_COLORS[belief.status])
    taken = [(x - 5, y - 5, x + 5, y + 5) for _, (x, y) in shown]
    for belief, point in shown:
        name = f"{belief.color} cup" if belief.label == "cup" and belief.color else belief.label.split()[-1]
        text = f"{name} {belief.still_there:.0%}" if belief.status in ("suspect", "stale") else name
        taken.append(pen.label(point, text, taken))


def _draw_camera(pen: _Pen, moment: Moment) -> None:
    (left, top), scale = CAMERA_CORNER, CAMERA_SIZE[0] / moment.color.shape[1]
    picture = Image.fromarray(moment.color).resize((_OVERSAMPLING * CAMERA_SIZE[0], _OVERSAMPLING * CAMERA_SIZE[1]))
    pen.image.paste(picture, (_OVERSAMPLING * left, _OVERSAMPLING * top))
    for detection in moment.view.detections:
        if detection.box_px:
            x0, y0, x1, y1 = np.clip(np.multiply(detection.box_px, scale), 0, CAMERA_SIZE * 2) + CAMERA_CORNER * 2
            pen.line([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)], ROBOT, 2)
            corner = min(x0, left + CAMERA_SIZE[0] - 100), max(y0 - 2, top + 16)
            pen.text(corner, f"{detection.label} {detection.score:.2f}", 13, PAPER, "ld", ROBOT)


class _Pen:
    """Draws in the finished picture's pixels."""

    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING), PAPER)
        self._draw = ImageDraw.Draw(self.image, "RGBA")

    def polygon(self, points: Sequence[Point], color: str) -> None:
        self._draw.polygon(_enlarged(points), color)

    def line(self, points: Sequence[Point], color: str, width: int) -> None:
        self._draw.line(_enlarged(points), color, width * _OVERSAMPLING, "curve")

    def dot(self, center: Point, radius: float, color: str) -> None:
        x, y = center
        self._draw.ellipse(_enlarged([(x - radius, y - radius), (x + radius, y + radius)]), color, PAPER, 2)

    def arrow(self, start: Point, end: Point, color: str) -> None:
        tail, tip = complex(*start), complex(*end)
        if abs(tip - tail) > 20:
            back = (tail - tip) / abs(tail - tip)
            head = [tip + back * offset for offset in (6, 16 + 4j, 16 - 4j)]
            self.line([start, ((tip + 10 * back).real, (tip + 10 * back).imag)], color, 1)
            self.polygon([(corner.real, corner.imag) for corner in head], color)

    def text(self, at: Point, text: str, size: int, color: str, anchor: str = "la", behind: str | None = None) -> None:
        point, font = _enlarged([at])[0], _font(size)
        if behind:
            self._draw.rectangle(self._draw.textbbox(point, text, font, anchor, stroke_width=4), behind)
        self._draw.text(point, text, color, font, anchor)

    def label(self, near: Point, text: str, taken: Sequence[tuple[float, ...]]) -> tuple[float, float, float, float]:
        """Writes beside a point on the map, where it covers least of what is `taken`. Returns its own box."""
        (x, y), half = near, _font(12).getlength(text) / _OVERSAMPLING / 2
        offsets = [(0, 13), (0, -13), (half + 8, 0), (-half - 8, 0), (0, 26), (0, -26), (0, 39)]
        middles = [(min(max(x + dx, MAP_LEFT + 5 + half), CAMERA_CORNER[0] - 19 - half), y + dy) for dx, dy in offsets]
        boxes = [(x - half, y - 6, x + half, y + 6) for x, y in middles if TOP + 12 < y < MAP_BOTTOM - 12]
        box = min(boxes or [(x - half, y, x + half, y + 12)], key=lambda box: sum(_overlap(box, t) for t in taken))
        self.text((box[0], box[1] + 6), text, 12, INK, "lm")
        return box


def _overlap(a: Sequence[float], b: Sequence[float]) -> bool:
    return a[0] - 3 < b[2] and b[0] < a[2] + 3 and a[1] < b[3] and b[1] < a[3]


def _enlarged(points: Sequence[Point]) -> list[Point]:
    return [(float(x) * _OVERSAMPLING, float(y) * _OVERSAMPLING) for x, y in points]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """The font that comes with Matplotlib, since a robot's computer may have no other."""
    from matplotlib import get_data_path

    return ImageFont.truetype(str(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")), size * _OVERSAMPLING - 1)
