"""Lays out the film's frames, and writes them as an animation and as one picture."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from emem_ros.common.durations import DAY
from emem_ros.common.files import replacing
from emem_ros.common.pillow import NO_DITHER
from emem_ros.perception.detectors.upright import quarter_turns, turn_box
from emem_ros.sim.film.editing import edit
from emem_ros.sim.film.moment import Moment, Photo
from emem_ros.sim.film.palette import palette_for
from emem_ros.sim.film.pen import PAPER, Pen, Point, text_width
from emem_ros.sim.film.plan import COLORS, INK, ROBOT, SIZE, STATUS_COLORS, draw_plan
from emem_ros.sim.home import built_in_home
from emem_ros.sim.narration import Chapter, Line

WIDTH, MARGIN = 960, 10
HEADER, LEGEND, SUBTITLE = 42, 28, 54  # heights
HEIGHT = HEADER + SIZE[1] + LEGEND + SUBTITLE
PHOTO_SIZE = (516, SIZE[1])
PHOTO_LEFT = WIDTH - MARGIN - PHOTO_SIZE[0]
FAINT, PLATE, PROOF_PLATE = "#6e7781", "#eaeef4", "#dcf3e2"
SPEAKER_COLORS = {"ok": STATUS_COLORS["fresh"], "robot": ROBOT, "person": "#bf4b8a", "story": INK}
_TEXT_PX, _TEXT_LEFT = 16, 92


def write_film(moments: Sequence[Moment], detector: str, folder: Path) -> list[Path]:
    """`demo.gif` tells the story, and `demo.png` shows the moments at which it was checked."""
    frames, gif, png = edit(moments), folder / "demo.gif", folder / "demo.png"
    pages = list(_pages([moment for moment, _ in frames], detector))
    proofs = {moment.line: page for (moment, _), page in zip(frames[::-1], pages[::-1], strict=True)}
    sheet = _side_by_side([page for line, page in proofs.items() if line.speaker == "ok"][::-1] or pages[-1:])
    with replacing(png) as partial:
        sheet.save(partial, "PNG")

    palette = palette_for(sheet, {PAPER, FAINT, PLATE, PROOF_PLATE, *COLORS, *SPEAKER_COLORS.values()})
    first, *rest = (page.quantize(palette=palette, dither=NO_DITHER) for page in pages)
    with replacing(gif) as partial:
        first.save(
            partial, "GIF", save_all=True, append_images=rest, duration=[ms for _, ms in frames], loop=0, optimize=True
        )
    return [gif, png]


def _pages(moments: Sequence[Moment], detector: str) -> Iterator[Image.Image]:
    home = built_in_home()
    for chapter, its_moments in itertools.groupby(moments, lambda moment: moment.line.chapter):
        trail: list[Point] = []
        for moment in its_moments:
            trail.append(moment.robot[:2])
            page = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
            day, minutes = divmod(int(moment.t // 60), int(DAY // 60))
            page.paste(_header(chapter, f"day {day + 1}, {minutes // 60:02}:{minutes % 60:02}"))
            page.paste(draw_plan(moment, home, trail), (MARGIN, HEADER))
            page.paste(_photo(moment.photo), (PHOTO_LEFT, HEADER))
            page.paste(_legend(detector), (0, HEADER + SIZE[1]))
            page.paste(_subtitle(moment.line), (0, HEIGHT - SUBTITLE))
            yield page


def _side_by_side(pages: Sequence[Image.Image]) -> Image.Image:
    sheet = Image.new("RGB", (WIDTH * min(2, len(pages)), HEIGHT * math.ceil(len(pages) / 2)), PAPER)
    for index, page in enumerate(pages):
        sheet.paste(page, (index % 2 * WIDTH, index // 2 * HEIGHT))
    return sheet


@lru_cache(maxsize=1)
def _header(chapter: Chapter, clock: str) -> Image.Image:
    pen, middle = Pen((WIDTH, HEADER)), HEADER / 2
    for number in range(1, chapter.of + 1):
        pen.dot((MARGIN + 16 * number - 9, middle), 6, ROBOT if number <= chapter.number else "#d0d7de")
    pen.text((MARGIN + 16 * chapter.of + 10, middle), chapter.title, 19, INK, bold=True)
    pen.text((WIDTH - MARGIN, middle), clock, 15, FAINT, "rm")
    return pen.finish()


@lru_cache(maxsize=1)
def _photo(photo: Photo) -> Image.Image:
    pen, image = Pen(PHOTO_SIZE), Image.open(io.BytesIO(photo.jpeg))
    turns = quarter_turns(photo.view.camera.pose) if photo.view.camera else 0
    boxes = [
        (each, turn_box(each.box_px, -turns % 4, *image.size[::-1])) for each in photo.view.detections if each.box_px
    ]
    upright = image.rotate(90 * turns, expand=True)
    scale = min(PHOTO_SIZE[0] / upright.width, PHOTO_SIZE[1] / upright.height)
    left = (PHOTO_SIZE[0] - scale * upright.width) / 2
    pen.picture(upright, left, scale)
    found = [
        (each, np.clip(np.multiply(box, scale) + np.array([left, 0] * 2), 0, PHOTO_SIZE * 2)) for each, box in boxes
    ]
    for _, box in found:
        pen.rectangle(tuple(box), None, ROBOT)
    for detection, box in found:
        text = f"{detection.label} {detection.score:.2f}"
        is_large = box[3] - box[1] > PHOTO_SIZE[1] / 3  # its label goes low, clear of those of things on it
        at = min(box[0], PHOTO_SIZE[0] - text_width(text, 13) - 6), box[3] - 9 if is_large else max(box[1] - 7, 9)
        pen.tag(at, text, 13, PAPER, ROBOT)
    return pen.finish()


@lru_cache(maxsize=1)
def _legend(detector: str) -> Image.Image:
    pen, middle, left = Pen((WIDTH, LEGEND)), LEGEND / 2, MARGIN + text_width("The memory:", 13) + 18
    pen.text((MARGIN, middle), "The memory:", 13, FAINT)
    for status, color in STATUS_COLORS.items():
        pen.dot((left, middle), 6, color)
        pen.text((left + 9, middle), status, 13, FAINT)
        left += text_width(status, 13) + 30
    pen.text((PHOTO_LEFT, middle), f"The camera, with boxes from {detector}", 13, FAINT)
    return pen.finish()


@lru_cache(maxsize=1)
def _subtitle(line: Line) -> Image.Image:
    pen, color, middle = Pen((WIDTH, SUBTITLE)), SPEAKER_COLORS.get(line.speaker, FAINT), (SUBTITLE - 6) / 2
    pen.rectangle((MARGIN, 0, WIDTH - MARGIN, 2 * middle), PROOF_PLATE if line.speaker == "ok" else PLATE, radius=6)
    pen.text((MARGIN + 12, middle), "checked" if line.speaker == "ok" else line.speaker, 13, color, bold=True)
    rows = _wrapped(line.text)[:2]
    for index, row in enumerate(rows):
        pen.text((_TEXT_LEFT, middle + 20 * index - 10 * (len(rows) - 1)), row, _TEXT_PX, INK)
    return pen.finish()


def _wrapped(text: str) -> list[str]:
    rows = [""]
    for word in text.split():
        if text_width(f"{rows[-1]} {word}", _TEXT_PX) > WIDTH - 2 * MARGIN - _TEXT_LEFT:
            rows.append("")
        rows[-1] = f"{rows[-1]} {word}".strip()
    return rows
