"""Loop closures and relocalisations. The localiser's error is map → odom itself, as odometry here is perfect."""

import math

import pytest

from emem_ros import Pose
from support.solids import camera
from support.tabletop import Tabletop, standing

ERRORS = [Pose((0.0, 0.2, 0.0)), Pose((1.5, -1.0, 0.0)), Pose.planar(0.3, 0.2, 0.4), Pose.planar(-3.0, 6.0, 2.5)]
SEVERAL = {"cup#a": standing(1.5, 0.3), "cup#b": standing(1.5, -0.3), "bottle": standing(1.3, 0, (0.07, 0.07, 0.2))}


def look(table, error=None, **how):
    return table.look(5, error=error, odom=error or Pose(), **how)


def worst_error_m(table):
    believed = [belief.position for belief in table.memory.objects()]
    assert len(believed) == len(table.things)
    return max(min(math.dist(thing.center, position) for position in believed) for thing in table.things.values())


@pytest.mark.parametrize("things", [{"cup": standing(1.5, 0.1)}, SEVERAL], ids=["one", "several"])
@pytest.mark.parametrize("error", ERRORS)
def test_what_was_seen_with_the_error_is_put_right_and_nothing_is_announced(things, error):
    table = Tabletop(things)
    look(table, error)
    assert look(table) == [] and worst_error_m(table) < 0.03
    assert set(table.statuses().values()) == {"fresh"}


def test_what_had_only_a_part_of_the_error_is_put_right_too():
    table = Tabletop(SEVERAL)
    look(table, Pose((0.6, 0.4, 0.0)))
    for step in range(1, 21):  # the error grows slowly while the robot looks elsewhere
        error = Pose((0.6 + 0.045 * step, 0.4 + 0.03 * step, 0.0))
        table.look(1, pose=camera(target=(-1.0, 0.0, 1.3)), error=error, odom=error)
    assert look(table) == [] and worst_error_m(table) < 0.03


def test_what_was_seen_before_the_robot_went_astray_stays_where_it_is():
    table = Tabletop(SEVERAL)
    look(table)
    assert look(table, ERRORS[1]) + look(table) == [] and worst_error_m(table) < 0.03


def test_an_object_that_the_detector_misses_goes_along_with_its_neighbours():
    table = Tabletop(SEVERAL)
    look(table, ERRORS[0])
    assert look(table, missed=["bottle"]) == [] and worst_error_m(table) < 0.03


def test_one_that_is_missed_alone_is_not_declared_gone():
    table = Tabletop({"cup": standing(1.5, 0.1)})
    look(table, ERRORS[0])
    assert look(table, missed=["cup"]) == []


def test_real_changes_during_a_jump_are_still_noticed():
    table = Tabletop(SEVERAL)
    look(table, ERRORS[2])
    del table.things["bottle"]
    assert look(table) == [("vanished", "bottle-1")]
