from dataclasses import replace
from itertools import pairwise

from emem_ros.memory.memory import Memory
from emem_ros.planning.human import Nobody
from emem_ros.planning.planner import Planner
from emem_ros.planning.settings import Settings
from emem_ros.sim.robot import SimulatedRobot
from emem_ros.sim.world import World
from support.flat import Flat


def test_with_real_frames_and_no_head_a_parked_camera_gathers_the_votes_for_a_move():
    world, memory = World(), Memory.open(None)
    robot = SimulatedRobot(world, memory.observe, 1.8e9, color=False)
    robot.body.tilt_rad, status = -0.35, robot.status
    robot.status, robot.point_head = lambda: replace(status(), has_head=False), None
    for place in world.home.places:
        memory.add_place(place)
    planner = Planner(memory, robot, Nobody())
    assert planner.survey().succeeded
    assert memory.where("bottle", robot.now())[0].place == "desk"
    world.put("bottle", "counter")
    robot.skip(600.0)
    assert planner.find("bottle").place == "counter"


def test_at_the_end_of_its_range_the_head_still_moves_between_frames():
    flat, pans = Flat(), []
    point_head, sources = flat.point_head, flat.memory.sources
    flat.point_head = lambda pan, tilt: pans.append(round(pan, 3)) or point_head(pan, tilt)
    flat.memory.sources = lambda: [replace(source, undecided=1) for source in sources()]
    flat.body.pose = flat.body.pose._replace(yaw=0.0)
    x, y, _ = flat.pose()
    flat.planner.run(lambda skills: skills.gaze.look_at((x, y + 1.0, 0.7)))
    assert max(pans) == Settings().pan_max_rad
    assert len(pans) >= 4
    assert all(abs(after - before) > 0.05 for before, after in pairwise(pans))
