import numpy as np
import pytest

from emem_ros.geometry.pose import Pose
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World

LENS = camera_intrinsics(240, 180)
AT_THE_TABLE = Pose.looking_at((1.6, 3.8, 1.2), (0.42, 3.9, 0.75))


def outlines(shot):
    return {outline.body.name: outline for outline in shot.outlines}


def test_the_pixels_of_the_red_cup_are_red_and_their_depth_leads_to_the_cup():
    shot = Renderer(World()).render(AT_THE_TABLE, LENS)
    cup = outlines(shot)["red cup"]
    red, green, blue = np.median(shot.color[cup.mask], axis=0)
    assert red > 2 * max(green, blue)
    v, u = np.nonzero(cup.mask)
    assert cup.box_px == (u.min(), v.min(), u.max() + 1, v.max() + 1)
    points = shot.pose.apply(LENS.unproject(u, v, shot.true_depth_m[v, u]))
    assert all(cup.body.box.contains(point, 0.002) for point in points)


def test_a_box_hides_the_cup_and_a_shut_drawer_hides_the_apple():
    world = World()
    renderer = Renderer(world)
    world.hide("red cup")
    assert set(outlines(renderer.render(AT_THE_TABLE, LENS))) == {"kitchen table", "bowl"}
    world.put("apple", "left drawer")
    at_the_drawer = Pose.looking_at((1.4, 4.2, 1.2), world.support("left drawer").middle)
    assert "apple" not in outlines(renderer.render(at_the_drawer, LENS))
    world.set_drawer("left drawer", open=True)
    assert "apple" in outlines(renderer.render(at_the_drawer, LENS))


def test_depth_noise_grows_with_range_and_edges_have_holes():
    shot = Renderer(World()).render(Pose.looking_at((1.2, 2.0, 1.2), (5.7, 1.0, 0.3)), LENS)
    error = shot.depth_m(np.random.default_rng(0)) - shot.true_depth_m
    assert np.nanstd(error[shot.true_depth_m > 4]) > 2 * np.nanstd(error[shot.true_depth_m < 2.5])
    assert np.nanmean(error) == pytest.approx(0, abs=0.001)
    assert 0 < np.isnan(error).mean() < 0.02


def test_a_picture_is_reused_until_something_moves():
    world = World()
    renderer = Renderer(world)
    first = renderer.render(AT_THE_TABLE, LENS)
    assert renderer.render(AT_THE_TABLE, LENS) is first
    world.remove("bowl")
    assert "bowl" not in outlines(renderer.render(AT_THE_TABLE, LENS))
