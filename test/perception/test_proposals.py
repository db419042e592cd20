import math

import numpy as np
import pytest

from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.pipeline import Perception
from emem_ros.planning.robot import BasePose
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.renderer import Renderer, camera_intrinsics
from emem_ros.sim.world import World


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
