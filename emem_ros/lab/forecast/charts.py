"""Small line charts as inline SVG. A page has three for each class, which would take a plotting library a minute."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

_WIDTH, _HEIGHT = 340, 210
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 322, 12, 168


class Point(NamedTuple):
    x: float  # these two from 0 to 1
    y: float
    share: float  # of the forecasts, which sets the dot's area
    hint: str


class Axis(NamedTuple):
    title: str
    ticks: Mapping[float, str]


def chart(title: str, x: Axis, y: Axis, lines: Mapping[str, Sequence[Point]]) -> str:
    """`lines` are by CSS class."""
    parts = [f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}">{escape(x.title)}</text>']
    parts.append(f'<text transform="translate(10 {(_TOP + _BOTTOM) / 2}) rotate(-90)">{escape(y.title)}</text>')
    parts += [f'<text x="{_x(at)}" y="{_BOTTOM + 16}">{escape(text)}</text>' for at, text in x.ticks.items()]
    for at, text in y.ticks.items():
        parts.append(f'<path class="grid" d="M{_LEFT} {_y(at)}H{_RIGHT}"/>')
        parts.append(f'<text class="y" x="{_LEFT - 6}" y="{_y(at) + 4}">{escape(text)}</text>')
    parts += [_line(kind, points) for kind, points in lines.items()]
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'
    return f"<figure><figcaption>{escape(title)}</figcaption>{svg}</figure>"


def _line(kind: str, points: Sequence[Point]) -> str:
    path = " ".join(f"{_x(point.x)},{_y(point.y)}" for point in points)
    dots = (
        f'<circle cx="{_x(p.x)}" cy="{_y(p.y)}" r="{2 + 5 * p.share**0.5:.1f}"><title>{escape(p.hint)}</title></circle>'
        for p in points
        if p.hint
    )
    return f'<g class="{kind}"><polyline points="{path}"/>{"".join(dots)}</g>'


def _x(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)
