"""`sim:=isaac`, against a publisher with the topics, frames and timing of `worlds/isaac_scene.py`."""

import runpy
import time

import numpy as np
import pytest
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock

from emem_ros.common.durations import DAY
from emem_ros.common.resources import resource
from emem_ros.geometry.pose import Pose
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.perception_node import PerceptionNode
from emem_ros.nodes.ros.calendar import FIRST_SIMULATED_DAY
from emem_ros.nodes.ros.conversions import to_stamp
from support.bags import camera_info, image, transform
from support.camera_cases import RedFinder, scene
from support.live_camera import LiveCamera
from support.solids import CUP, LENS
from support.waiting import wait_until

SCENE = runpy.run_path(str(resource("worlds/isaac_scene.py")))
MOUNT = Pose(SCENE["CAMERA_IN_BASE"], SCENE["OPTICAL_IN_BASE_XYZW"])
TICK_S = 1 / 60


class Isaac:
    """A clock that starts at zero, odometry at every tick, and images that leave two ticks after their stamp."""

    def __init__(self, node):
        self.tick = 0
        self._topics, self._clock = LiveCamera(node), node.create_publisher(Clock, "/clock", 10)
        self._topics.send([transform("tf_static", 0.0, "base_link", SCENE["CAMERA_FRAME"], MOUNT)])

    def play(self):
        """One tick."""
        self.tick += 1
        t, shot, frame, topics = self.tick * TICK_S, scene(), SCENE["CAMERA_FRAME"], SCENE["TOPICS"]
        self._clock.publish(Clock(clock=to_stamp(t)))
        messages = [transform("tf", t, "odom", "base_link", shot.pose @ MOUNT.inverse())]
        phase = self.tick % (SCENE["SKIPPED_FRAMES"] + 1)
        if phase == 0:
            messages.append(transform("tf", t + 1.0, "map", "odom", Pose()))  # AMCL stamps it ahead
        if phase == 5:
            messages.append(camera_info(topics["info"], t, frame, LENS))
        if phase == 11:
            messages.append(image(topics["rgb"], t - 2 * TICK_S, frame, shot.color, "rgb8"))
            depth_m = np.nan_to_num(shot.depth_m, nan=np.inf)
            messages.append(image(topics["depth"], t - 2 * TICK_S, frame, depth_m, "32FC1"))
        self._topics.send(messages)
        time.sleep(TICK_S / 4)


def test_the_scenes_camera_and_its_published_frame_look_the_same_way():
    usd = Pose(orientation=SCENE["USD_CAMERA_IN_BASE_XYZW"])
    assert usd.rotation @ (0, 0, -1) == pytest.approx((1, 0, 0)) == MOUNT.rotation @ (0, 0, 1)
    assert usd.rotation @ (0, 1, 0) == pytest.approx((0, 0, 1)) == MOUNT.rotation @ (0, -1, 0)


def test_what_isaac_shows_is_remembered_also_after_stop_and_play(ros_node, namespace, processes, tmp_path):
    options = Options(sim="isaac", planner=False, namespace=namespace, db=str(tmp_path / "isaac.db"))
    perception_spec, memory_spec = describe(options)
    processes.start(memory_spec)
    overrides = [Parameter(name, value=value) for name, value in perception_spec.parameters[0].items()]
    perception = PerceptionNode(
        RedFinder(), context=ros_node.context, namespace=namespace, parameter_overrides=overrides
    )
    ros_node.executor.add_node(perception)
    isaac, memory = Isaac(ros_node), RemoteMemory(ros_node, timeout_s=60)

    def play_until(condition):
        return wait_until(lambda: [isaac.play() for _ in range(12)] and condition(), processes=processes)

    try:
        wait_until(memory.is_ready, processes=processes)
        (cup,) = play_until(lambda: isaac.tick > 300 and memory.where("cup"))
        assert cup.position == pytest.approx(CUP.center, abs=0.03)

        isaac.tick = 0
        play_until(lambda: memory.calendar_offset_s() == FIRST_SIMULATED_DAY + DAY)
        play_until(lambda: memory.where("cup")[0].last_seen > 0)
        assert [(belief.object, belief.status) for belief in memory.objects()] == [(cup.object, "fresh")]
    finally:
        perception.stop()
        ros_node.executor.remove_node(perception)
