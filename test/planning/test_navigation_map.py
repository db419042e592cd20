import numpy as np

from emem_ros.geometry.box import Box
from emem_ros.model.answers import PlaceStatus
from emem_ros.model.records import Place
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose
from emem_ros.planning.search.survey import plan_tour
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.navigation_map import NavigationMap
from emem_ros.planning.spots import Spot

OUTER = [(4, 0, 8, 0.1), (4, 6, 8, 0.1), (0, 3, 0.1, 6), (8, 3, 0.1, 6)]


def grid_of(*footprints):
    return Grid.from_boxes(
        [Box((x, y, 0), (dx, dy, 1)) for x, y, dx, dy in (*OUTER, *footprints)], (-0.2, -0.2), (8.2, 6.2)
    )


def test_it_drives_round_the_wall_rather_than_stand_behind_it():
    floor = NavigationMap(grid_of((4, 2.2, 0.1, 4.4), (3.65, 2, 0.6, 2)), Settings())
    for to_reach in (False, True):
        pose, drive_m = floor.stand_off(Spot("cup", (3.85, 2, 0.9)), (5, 2), to_reach)
        assert pose.x < 3.4
        assert drive_m > 4


def test_the_navigation_is_led_round_a_room_that_is_kept_out():
    room = Box((4, 2, 1), (2, 4, 2))
    floor, start, goal = NavigationMap(grid_of(), Settings(), [room]), BasePose(1, 1), BasePose(7, 1)
    assert floor.trespasses(floor.direct_path(start, goal))
    route = floor.way_round(start, goal)
    corners = np.array([start, *route])[:, :2]
    assert route[-1] == goal
    assert not any(floor.is_kept_out(point) for point in np.linspace(corners[:-1], corners[1:], 30).reshape(-1, 2))
    assert floor.way_round(start, BasePose(4, 2)) == []
    assert not floor.trespasses([(4, 2), (2, 2)])


def test_a_survey_looks_at_a_table_of_which_a_laser_maps_only_the_legs():
    legs = [(5.5 + dx, 4 + dy, 0.06, 0.06) for dx in (-0.5, 0.5) for dy in (-0.35, 0.35)]
    tour = plan_tour(NavigationMap(grid_of(*legs), Settings()), Settings(), (1, 1))
    assert len(tour) <= 5
    assert min(np.hypot(x - 5.5, y - 4) for viewpoint in tour for x, y, _ in viewpoint.gazes) < 0.7


def test_a_thing_that_was_measured_into_the_wall_is_looked_at_from_its_table_s_side():
    floor = NavigationMap(grid_of((4, 2.2, 0.1, 4.4), (3.65, 2, 0.6, 2)), Settings())
    table = PlaceStatus(Place("table", box=Box((3.65, 2, 0.7), (0.6, 2, 0.04))))
    pose, _ = floor.stand_off(Spot("cup", (4.05, 2, 0.9), status=table), (5, 2))
    assert pose.x < 3.4
