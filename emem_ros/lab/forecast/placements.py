"""A record of where things truly were: `t,object,place`, with a row for each move."""

from __future__ import annotations

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Floats
from emem_ros.io.fields import parse_time

Move = tuple[float, str, str]  # when, which object, and where to
COLUMNS = ("t", "object", "place")
FEWEST_DAYS, MOST_DAYS = 5, 3660
MOST_TITLE_LINES = 20
_SPREADSHEET_1980 = 29221  # its number for that year's first day
_ROUNDED = re.compile(r"\d[.,]\d{1,6}E\+\d+")


@dataclass(frozen=True)
class Placements:
    name: str
    objects: list[str]
    places: list[str]
    days: range  # since the Unix epoch
    moves: list[tuple[Floats, np.ndarray]]  # of each object: the times, and the index of each place

    @staticmethod
    def of(name: str, rows: Iterable[Move]) -> Placements:
        by_object: dict[str, list[tuple[float, str]]] = defaultdict(list)
        ordered = sorted(rows, key=lambda row: row[0])
        for t, thing, place in ordered:
            by_object[thing].append((t, place))
        places = sorted({place for _, _, place in ordered})
        index = {place: number for number, place in enumerate(places)}
        moves = [
            (np.array([t for t, _ in own]), np.array([index[place] for _, place in own])) for own in by_object.values()
        ]
        days = range(int(ordered[0][0] // DAY), int(ordered[-1][0] // DAY) + 1) if ordered else range(0)
        return Placements(name, list(by_object), places, days, moves)

    @property
    def movers(self) -> list[int]:
        return [number for number, (_, places) in enumerate(self.moves) if len(set(places.tolist())) > 1]

    def places_at(self, times: Floats) -> np.ndarray:
        """(time, object): the index of its place. Before its first row an object is at that row's place."""
        return np.column_stack(
            [places[np.maximum(np.searchsorted(own, times, "right") - 1, 0)] for own, places in self.moves]
        )


def read_placements(path: Path) -> Placements:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            placements = Placements.of(path.stem, list(_moves(file, path)))
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a CSV file in UTF-8 ({error})") from None
    if placements.days == range(1) and all(times.min() >= _SPREADSHEET_1980 for times, _ in placements.moves):
        raise InputError(f"{path}: t: looks like a spreadsheet's day numbers; format the column as 2026-01-05 09:00:00")
    if not placements.movers or not FEWEST_DAYS <= len(placements.days) <= MOST_DAYS:
        raise InputError(
            f"{path}: needs an object that moves, and from {FEWEST_DAYS} to {MOST_DAYS} days;"
            f" it has {len(placements.movers)} and {len(placements.days)}"
        )
    return placements


def _moves(file: TextIO, path: Path) -> Iterator[Move]:
    header_line, delimiter, header = _header(file, path)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        cells, where = (
            dict(zip(header, map(str.strip, row), strict=False)),
            f"{path}, line {header_line + reader.line_num}",
        )
        if any(cell.strip() for cell in row) and [name_key(cell) for cell in row] != header:
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"{where}: has more cells than the header; a name with {delimiter!r} needs quotes")
            t, thing, place = (cells.get(column, "") for column in COLUMNS)
            yield _move(t, thing, place, where)


def _header(file: TextIO, path: Path) -> tuple[int, str, list[str]]:
    """The first line that names the columns, below any title, shows what parts them."""
    for number, line in enumerate(islice(file, MOST_TITLE_LINES + 1), start=1):
        for delimiter in ",;\t|":
            names = [name_key(name) for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            if set(COLUMNS) <= set(names):
                if twice := [column for column in COLUMNS if names.count(column) > 1]:
                    raise InputError(f"{path}, line {number}: there are two columns {twice[0]!r}")
                return number, delimiter, names
    raise InputError(f"{path}: a line at the top must name the columns {','.join(COLUMNS)}")


def _move(t: str, thing: str, place: str, where: str) -> Move:
    if not (t and name_key(thing) and name_key(place)):
        raise InputError(
            f"{where}: needs a time, an object and a place, and has {t!r:.30}, {thing!r:.30}, {place!r:.30}"
        )
    if _ROUNDED.fullmatch(t):
        raise InputError(f"{where}: t: a spreadsheet has rounded it to {t}; format the column as whole numbers")
    return parse_time(t, f"{where}: t"), name_key(thing), name_key(place)
