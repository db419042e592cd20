import itertools
import math

import pytest

from emem_ros.common.errors import InputError
from emem_ros.sim.home import DRAWER_TRAVEL_M
from emem_ros.sim.world import World


def test_things_put_on_one_table_stand_on_it_and_apart():
    world = World()
    names = ["red cup", "blue cup", "orange", "laptop"]
    for name in names:
        world.put(name, "Kitchen_Table" if name != "laptop" else "sideboard")
    boxes = {body.name: body.box for body in world.bodies()}
    for name in names:
        top = world.support(world.place_of(name)).place.box
        assert top.distance_xy(boxes[name].center) == 0
        assert boxes[name].bottom == pytest.approx(top.top, abs=0.005)
    for one, other in itertools.permutations([*names, "bowl", "television"], 2):
        assert boxes[one].distance_xy(boxes[other].center) > 0.05


def test_a_crowded_table_takes_no_more():
    world = World()
    with pytest.raises(InputError, match=r"no room for the .* on the coffee table"):
        for name in world.items:
            world.put(name, "coffee table")


def test_an_open_drawer_carries_its_contents_out_and_they_stay_in_its_place():
    world = World()
    world.put("apple", "left drawer")
    shut = world.position_of("apple")
    world.set_drawer("left drawer", open=True)
    assert math.dist(world.position_of("apple"), shut) == pytest.approx(DRAWER_TRAVEL_M)
    box = world.support("left drawer").place.box
    assert box.contains(shut) and box.contains(world.position_of("apple"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda world: world.put("red mug", "desk"), "Did you mean 'red cup'"),
        (lambda world: world.put("red cup", "dsk"), "Did you mean 'desk'"),
        (lambda world: world.put("red cup", "desk", math.nan), "off the desk"),
        (lambda world: world.hide("apple"), "does not stand anywhere"),
        (lambda world: world.set_drawer("desk", locked=True), "unknown drawer"),
    ],
)
def test_a_mistaken_order_is_named_and_changes_nothing(mistake, message):
    world = World()
    with pytest.raises(InputError, match=message):
        mistake(world)
    assert world.version == 0
