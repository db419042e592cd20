from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from emem_ros.sim.gazebo_world import AWAY, movable_poses, write_world
from emem_ros.sim.wheeled import HALF_TRACK_M, WHEEL_RADIUS_M
from emem_ros.sim.world import World


def test_the_world_needs_no_download_and_has_no_two_things_of_one_name(tmp_path):
    sdf = ElementTree.parse(write_world(World(), tmp_path))
    assert all(Path(uri.text).parent == tmp_path and Path(uri.text).is_file() for uri in sdf.iter("uri"))
    names = Counter(each.get("name") for each in (*sdf.iterfind("world/model"), *sdf.iterfind("world/light")))
    assert max(names.values()) == 1  # a clash crashes Gazebo's renderer
    assert set(movable_poses(World())) <= set(names)

    wheel = sdf.find(".//link[@name='left_wheel']")
    assert float(wheel.findtext("pose").split()[1]) == HALF_TRACK_M
    assert float(wheel.findtext("collision//radius")) == WHEEL_RADIUS_M


def test_what_leaves_the_home_waits_under_the_floor():
    world = World()
    assert movable_poses(world)["red_cup"] != AWAY
    world.remove("red cup")
    assert movable_poses(world)["red_cup"] == AWAY
