"""A record of where things truly were: `t,object,place`, with a row for each move."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emem_ros.common.durations import DAY
from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.geometry.pose import Floats
from emem_ros.io.fields import parse_time

Move = tuple[float, str, str]  # when, which object, and where to
COLUMNS = ("t", "object", "place")
FEWEST_DAYS, MOST_DAYS = 5, 3660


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
            reader = csv.DictReader(file)
            reader.fieldnames = [name_key(name) for name in reader.fieldnames or ()]
            if not set(COLUMNS) <= set(reader.fieldnames):
                raise InputError(f"{path}: the first line must name the columns {','.join(COLUMNS)}")
            placements = Placements.of(path.stem, [_move(row, f"{path}, line {reader.line_num}") for row in reader])
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path}: not a CSV file in UTF-8 ({error})") from None
    if not placements.movers or not FEWEST_DAYS <= len(placements.days) <= MOST_DAYS:
        raise InputError(
            f"{path}: needs an object that moves, and from {FEWEST_DAYS} to {MOST_DAYS} days;"
            f" it has {len(placements.movers)} and {len(placements.days)}"
        )
    return placements


def _move(row: dict[str, str | None], where: str) -> Move:
    t, thing, place = ((row[column] or "").strip() for column in COLUMNS)
    if not (t and name_key(thing) and name_key(place)):
        raise InputError(f"{where}: needs a time, an object and a place")
    return parse_time(t, f"{where}: t"), name_key(thing), name_key(place)
