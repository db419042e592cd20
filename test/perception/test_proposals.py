import math

import numpy as np
import pytest

from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.pipeline import Perception
from emem_ros.planning.robot import BasePose
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World
from support.solids import ROOM, Solid, camera, render


@pytest.mark.parametrize("eye", [(4.5, 1.8), (4.6, 1.2), (4.0, 1.9)])
def test_a_thing_that_is_seen_against_a_wall_is_not_taken_for_a_part_of_it(eye):
    world = World()
    world.put("puzzle cube", "sideboard")
    cube, body = world.position_of("puzzle cube"), Manipulator(world)
    body.pose, body.tilt_rad = BasePose(*eye, math.atan2(cube[1] - eye[1], cube[0] - eye[0])), -0.3
    shot = Renderer(world).render(body.pose_camera_in_map, camera_intrinsics(640, 480))
    frame = Frame(0.0, shot.depth_m(np.random.default_rng(0)), shot.intrinsics, shot.pose, shot.color)
    found = Perception(None).view(frame, [], unnamed=True).unnamed
    assert sum(math.dist(each.position, cube) < 0.06 for each in found) == 1


@pytest.mark.parametrize(
    ("eye", "furniture"), [((2.4, 1.3), (0.8, 1.3)), ((4.4, 3.4), (4.7, 5.2)), ((2.0, 4.0), (0.5, 4.2))]
)
def test_the_legs_of_furniture_are_no_things(eye, furniture):
    shot = Renderer(World()).render(camera((*eye, 1.2), (*furniture, 0.4)), camera_intrinsics(640, 480))
    frame = Frame(0.0, shot.depth_m(np.random.default_rng(0)), shot.intrinsics, shot.pose, shot.color)
    found = Perception(None).view(frame, [], unnamed=True).unnamed
    assert [each.position for each in found if each.position[2] < 0.3] == []


@pytest.mark.parametrize("roll_deg", [0, 90])
@pytest.mark.parametrize("height_m", [0.03, 0.1, 0.3])
def test_a_thing_on_the_floor_is_proposed_though_it_is_shaped_like_a_leg(height_m, roll_deg):
    block = Solid((3.2, 0.1, height_m / 2), (0.06, 0.06, height_m), color=(90, 50, 20))
    frame = render([block, *ROOM], camera((2.3, 0, 0.9), block.center, roll_deg), noise=0.001)
    found = Perception(None).view(frame, [], unnamed=True).unnamed
    assert [each.position for each in found] == [pytest.approx(block.center, abs=0.04)]
