"""A navigation and a map as Nav2 and a lidar really give them."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from emem_ros.geometry.box import Box
from emem_ros.model.records import Place
from emem_ros.planning.job import Outcome
from emem_ros.planning.navigation.grid import FREE, OCCUPIED, UNKNOWN, Grid
from emem_ros.planning.robot import BasePose
from emem_ros.planning.settings import Settings
from emem_ros.planning.skills.navigation_map import NavigationMap, unmapped_tops
from emem_ros.planning.spots import Spot
from support.flat import HOUR, Flat

TABLE = Box((4.3, 1.5, 0.73), (0.8, 0.9, 0.04))


def stop_short(flat, short_m):
    """As Nav2's goal checker does: it ends a drive as soon as the base is within the tolerance."""

    def navigate(goal):
        path = flat.body.path_to(goal)
        if path is None:
            return Outcome(False, "there is no way there")
        points = np.linspace(path[:-1], path[1:], 200, axis=1).reshape(-1, 2)
        x, y = next(point for point in points if math.dist(point, goal[:2]) <= short_m)
        flat.goals.append(goal)
        return flat.body.navigate(BasePose(x, y, goal.yaw + 0.2))

    flat.navigate = navigate


def arm_ranges(flat):
    ranges, manipulate = [], flat.manipulate
    flat.manipulate = lambda step: ranges.append(math.dist(step.point[:2], flat.pose()[:2])) or manipulate(step)
    return ranges


@pytest.mark.parametrize("reach_m", [1.0, 0.8])
@pytest.mark.parametrize(("thing", "place"), [("orange", "desk"), ("bottle", "left drawer"), ("bowl", "sideboard")])
def test_the_arm_gets_only_goals_within_reach_though_every_drive_stops_short(reach_m, thing, place):
    flat = Flat(reach_m=reach_m, glance=False)
    stop_short(flat, 0.25)
    ranges = arm_ranges(flat)
    assert flat.planner.fetch(thing, place).place == place
    assert len(ranges) >= 2 and max(ranges) <= reach_m


def test_it_moves_closer_where_a_drive_ends_too_far_and_never_asks_for_what_it_cannot_reach():
    flat = Flat(glance=False)
    (bottle,), ranges = flat.memory.where("bottle", flat.t), arm_ranges(flat)
    flat.body.pose = BasePose(bottle.position[0], bottle.position[1] - 1.1)
    stop_short(flat, 0.25)
    assert flat.planner.run(lambda skills: skills.pick(bottle, skills.layout().last_spot(bottle))).succeeded
    assert flat.said("Moving closer") and len(flat.goals) == 1 and ranges[0] < 0.9

    flat = Flat(reach_m=0.4)
    assert "out of reach" in flat.planner.fetch("bottle").message
    assert not flat.steps


def test_only_a_top_that_the_map_lacks_and_the_robot_would_hit_is_an_obstacle():
    flat, lamp, rug = Flat(), replace(TABLE, center=(4.3, 1.5, 2.0)), replace(TABLE, center=(4.3, 1.5, 0.0))
    places = [*flat.world.home.places, *(Place("top", box=box) for box in (TABLE, lamp, rug))]
    assert unmapped_tops(flat.grid(), places, 0.0, Settings()) == (TABLE,)
    assert unmapped_tops(flat.grid(), places, 0.0, Settings(camera_height_m=0.25)) == ()
    assert unmapped_tops(flat.grid(), places, -0.9, Settings(camera_height_m=1.0)) == (rug,)


@pytest.mark.parametrize("short_m", [0.001, 0.25])
def test_the_base_stays_clear_of_a_table_that_the_lidar_missed(short_m):
    flat = Flat(glance=False)
    flat.memory.add_place(Place("dining table", box=TABLE))
    stop_short(flat, short_m)

    def plan_path(goal):
        path = flat.grid().roadmap(0.2).path(flat.pose(), goal)
        return Outcome(True, length_m=1.0, path=tuple(np.linspace(path[:-1], path[1:], 40, axis=1).reshape(-1, 2)))

    flat.plan_path = plan_path
    flat.body.pose = BasePose(3.2, 1.5)
    for goal in (BasePose(5.1, 1.0), BasePose(*TABLE.center[:2])):
        assert flat.planner.run(lambda skills, goal=goal: skills.navigate(goal)).succeeded
    assert min(TABLE.distance_xy((*pose[:2], 0)) for pose in flat.track) > 0.17
    assert min(TABLE.distance_xy((*goal[:2], 0)) for goal in flat.goals) >= 0.25
    floor = flat.planner.run(lambda skills: skills.navigation_map())
    pose, _ = floor.stand_off(Spot("middle", TABLE.center), (3.2, 1.5), to_reach=True)
    assert TABLE.distance_xy((*pose[:2], 0)) >= 0.25


@pytest.mark.parametrize("floor_z", [-0.9, 3.0])
def test_the_head_tilts_alike_at_any_height_of_the_floor(floor_z):
    def tilts(z):
        flat, angles = Flat(), []
        flat.set(floor_z=z)
        flat.point_head = lambda pan, tilt: angles.append(tilt) or Outcome(True)
        flat.planner.run(lambda skills: (skills.gaze.look_at((1.8, 1.7, z + 0.8)), skills.gaze.glance()))
        return angles

    assert tilts(floor_z) == pytest.approx(tilts(0.0))
    assert tilts(floor_z)[0] == pytest.approx(math.atan2(-0.4, 1.2))


def test_a_rescan_goes_on_while_the_map_is_replaced_at_every_turn():
    flat = Flat()
    home = flat.world.home.grid
    wider = np.pad(home.cells, ((0, 40), (0, 0)), constant_values=UNKNOWN)
    wider[-30:-5, 5:60] = FREE
    maps = [home, Grid(wider, home.resolution_m, home.origin)]
    flat.grid = lambda: maps[next(turns)]
    turns = iter(np.random.default_rng(0).integers(2, size=10_000))
    flat.t += 8 * HOUR
    assert flat.planner.rescan().succeeded
    assert not flat.memory.what_is_stale(flat.t)


@pytest.mark.parametrize(("name", "most_outdoors"), [("apartment", 0.0), ("small_house", 0.0), ("offices", 0.1)])
def test_goals_stay_indoors_on_a_map_whose_grey_was_loaded_as_free(shared, name, most_outdoors):
    darkness = 1 - np.asarray(Image.open(shared / f"data/maps/{name}.pgm"))[::-1] / 255
    right, wrong = (
        Grid(np.select([darkness > 0.65, darkness < free], [OCCUPIED, FREE], UNKNOWN), 0.05) for free in (0.196, 0.25)
    )
    assert wrong.has_lost_its_unknown and right.indoors is right
    start = right.center_of(*np.unravel_index(right.clearance_m.argmax(), right.cells.shape))

    def reachable(grid):
        roadmap = NavigationMap(grid, Settings()).roadmap
        return roadmap.points[np.isfinite(roadmap.distances_m(start))]

    assert np.mean(~right.is_free(reachable(wrong.indoors))) <= most_outdoors
    assert np.mean(wrong.indoors.is_free(reachable(right))) > 0.98


def test_a_drive_waits_for_a_navigation_that_is_starting_and_names_one_that_never_does():
    flat, tries = Flat(), []
    drive, refused = flat.navigate, Outcome(False, "it refused the goal", unserved=True, not_ready=True)
    flat.navigate = lambda goal: drive(goal) if flat.steady > 40 else tries.append(flat.steady) or refused
    assert flat.planner.find("bottle").succeeded
    assert len(flat.said("Waiting for the navigation")) == 1 and min(np.diff(tries)) >= 2

    flat.navigate, began_s = lambda goal: refused, flat.steady
    assert "check that Nav2 is active" in flat.planner.find("orange").message
    assert flat.steady - began_s == pytest.approx(60, abs=5)
