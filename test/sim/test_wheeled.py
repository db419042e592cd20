import math
from collections import deque

import pytest

from emem_ros.geometry.pose import wrap_angle
from emem_ros.planning.robot import BasePose
from emem_ros.sim.wheeled import HALF_TRACK_M, WHEEL_RADIUS_M, Measurement, WheeledManipulator
from emem_ros.sim.world import World

STEP_S = 0.1
IN_THE_STUDY = BasePose(4.5, 4.0, 1.57)


def drive(goal, delay_steps, grip=1.0):
    """Servos that close on their goals in a third of a second, and get them late. Returns the outcome and the way."""
    robot = WheeledManipulator(World())
    job, way, wheels_rad = robot.navigate(goal), [robot.pose], [0.0, 0.0]
    commands = deque([robot.wheel_goal_rad] * delay_steps)
    while job.poll() is None:
        commands.append(robot.wheel_goal_rad)
        left, right = turns = [0.3 * (to - now) for to, now in zip(commands.popleft(), wheels_rad, strict=True)]
        wheels_rad = [now + turn for now, turn in zip(wheels_rad, turns, strict=True)]
        (x, y, yaw), ahead_m = way[-1], grip * WHEEL_RADIUS_M * (left + right) / 2
        yaw += WHEEL_RADIUS_M * (right - left) / (2 * HALF_TRACK_M)
        way.append(BasePose(x + ahead_m * math.cos(yaw), y + ahead_m * math.sin(yaw), wrap_angle(yaw)))
        robot.measure(Measurement(way[-1], tuple(map(wrap_angle, wheels_rad)), 0.0, -0.35), STEP_S)
        robot.step(STEP_S)
    return job.poll(), way


@pytest.mark.parametrize("delay_steps", [0, 3, 10])
def test_late_commands_cost_time_but_never_hit_a_wall(delay_steps):
    outcome, way = drive(IN_THE_STUDY, delay_steps)
    assert outcome.succeeded
    assert way[-1] == pytest.approx(IN_THE_STUDY, abs=0.07)
    assert all(World().home.grid.is_free(pose[:2], 0.2) for pose in way[::5])


def test_wheels_that_spin_in_vain_end_the_drive():
    assert drive(IN_THE_STUDY, 0, grip=0.0)[0].reason == "the base is stuck"
