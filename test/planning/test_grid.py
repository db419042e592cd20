import math

import numpy as np
import pytest

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.planning.navigation.grid import UNKNOWN, Grid

WALLS = [(5, 0, 10, 0.1), (5, 8, 10, 0.1), (0, 4, 0.1, 8), (10, 4, 0.1, 8), (5, 3, 0.1, 6)]
COUNTER = (4.65, 2, 0.6, 2.5)  # against the inner wall


def turned(x, y, angle):
    return x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)


def two_rooms(angle=0.0, extra=()):
    boxes = [Box((*turned(x, y, angle), 0.5), (dx, dy, 1), angle) for x, y, dx, dy in [*WALLS, COUNTER, *extra]]
    return Grid.from_boxes(boxes, (-6, -1), (11, 13))


def test_a_path_goes_round_the_wall_and_keeps_clear_of_it():
    grid = two_rooms()
    path = grid.roadmap(0.25).path((1, 1), (9, 1))
    driven = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    assert driven == pytest.approx(2 * math.hypot(4, 5.25), abs=0.4)
    assert grid.roadmap(0.25).path_length_m((1, 1), (9, 1)) == pytest.approx(driven, rel=0.04)
    assert not grid.crossed_m(grid.clearance_m < 0.15, path[:-1], path[1:]).any()


def test_there_is_no_way_into_furniture_off_the_map_or_through_a_gap_that_is_too_narrow():
    roadmap = two_rooms().roadmap(0.25)
    assert roadmap.path((1, 1), COUNTER) is None
    assert roadmap.path_length_m((1, 1), (40, 1)) == math.inf
    narrow = two_rooms(extra=[(5, 7.2, 0.1, 1.6)])
    assert narrow.roadmap(0.25).path((1, 1), (9, 1)) is None
    assert narrow.roadmap(0.1).path((1, 1), (9, 1)) is not None


@pytest.mark.parametrize("angle", [0.0, 0.03, 0.3, 0.7])
def test_a_cup_at_the_back_of_a_counter_is_seen_from_its_room_and_not_through_the_wall(angle):
    grid, cup = two_rooms(angle), turned(4.8, 2, angle)
    eyes = [turned(3.5, 2, angle), turned(5.8, 2, angle)]
    assert grid.line_of_sight(eyes, cup, over_furniture=True).tolist() == [True, False]
    assert not grid.line_of_sight(eyes, cup).any()


def test_a_turned_origin_and_unknown_cells_are_honoured():
    cells = np.zeros((20, 40), np.int8)
    cells[:, 30:] = UNKNOWN
    grid = Grid(cells, 0.1, (1.0, 1.0, math.pi / 2))
    assert grid.is_free([(0.0, 2.0), (0.0, 4.5), (2.0, 2.0)], 0.3).tolist() == [True, False, False]
    assert grid.center_of(*grid.cell_of((0.03, 2.04))) == pytest.approx((0.05, 2.05))


def test_a_map_with_no_floor_has_no_paths_and_an_empty_one_is_refused():
    assert Grid(np.full((9, 9), 100), 0.05).roadmap(0.2).path((0, 0), (0.1, 0.1)) is None
    with pytest.raises(InputError, match="not a map"):
        Grid(np.zeros((0, 0)), 0.05)
