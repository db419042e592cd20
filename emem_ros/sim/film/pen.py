"""Smooth shapes and text. Pillow draws hard edges, so all is drawn larger and then reduced."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from emem_ros.common.pillow import Resampling

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # left, top, right, bottom
PAPER = "#ffffff"
_SCALE = 2


class Pen:
    """Positions and sizes are in the finished picture's pixels, and anchors are Pillow's."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._image = Image.new("RGB", (size[0] * _SCALE, size[1] * _SCALE), PAPER)
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def finish(self) -> Image.Image:
        return self._image.reduce(_SCALE)

    def picture(self, image: Image.Image, left: float, scale: float) -> None:
        size = round(image.width * scale * _SCALE), round(image.height * scale * _SCALE)
        self._image.paste(image.resize(size, Resampling.BICUBIC), (round(left * _SCALE), 0))

    def polygon(self, points: Sequence[Point], color: str) -> None:
        self._draw.polygon(_scaled(points), color)

    def line(self, points: Sequence[Point], color: str, width: float) -> None:
        self._draw.line(_scaled(points), color, round(width * _SCALE), "curve")

    def rectangle(self, box: Rectangle, fill: str | None, edge: str | None = None, radius: float = 3) -> None:
        self._draw.rounded_rectangle(_scaled([box[:2], box[2:]]), radius * _SCALE, fill, edge, 2 * _SCALE)

    def dot(self, center: Point, radius: float, color: str) -> None:
        x, y = center
        self._draw.ellipse(_scaled([(x - radius, y - radius), (x + radius, y + radius)]), color, PAPER, _SCALE)

    def arrow(self, start: Point, end: Point, color: str) -> None:
        """It stops short of `end`, where a dot is."""
        tail, tip = complex(*start), complex(*end)
        back = cmath.rect(1, cmath.phase(tail - tip))
        neck, *head = (tip + back * offset for offset in (16, 7, 18 + 5j, 18 - 5j))
        self.line([start, (neck.real, neck.imag)], color, 1.5)
        self.polygon([(corner.real, corner.imag) for corner in head], color)

    def text(self, at: Point, text: str, size: int, color: str, anchor: str = "lm", bold: bool = False) -> None:
        self._draw.text(_scaled([at])[0], text, color, _font(size, bold), anchor)

    def tag(self, at: Point, text: str, size: int, color: str, behind: str) -> Rectangle:
        """Text on a plate, whose left edge has its middle `at` a point."""
        box = tag_box(at, text, size)
        self.rectangle(box, behind)
        self.text((at[0] + 3, at[1]), text, size, color)
        return box


def text_width(text: str, size: int, bold: bool = False) -> float:
    return _font(size, bold).getlength(text) / _SCALE


def tag_box(at: Point, text: str, size: int) -> Rectangle:
    return at[0], at[1] - size / 2 - 2, at[0] + text_width(text, size) + 6, at[1] + size / 2 + 2


def _scaled(points: Sequence[Point]) -> list[Point]:
    return [(float(x) * _SCALE, float(y) * _SCALE) for x, y in points]


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """The font that Matplotlib uses, since a robot's computer may have no other."""
    from matplotlib import font_manager

    path = Path(font_manager.findfont(font_manager.FontProperties("DejaVu Sans", weight="bold" if bold else "normal")))
    return ImageFont.truetype(str(path), size * _SCALE)
