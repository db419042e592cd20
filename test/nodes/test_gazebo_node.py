"""The real Gazebo: `./run test --gazebo`."""

import math
import os
import signal
import subprocess
import sys
import time

import pytest
from emem_ros.srv import Script
from nav2_msgs.action import NavigateToPose
from sensor_msgs.msg import Image

from emem_ros.geometry.pose import Pose
from emem_ros.memory.memory import Memory
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.planner.goals import Goals
from emem_ros.nodes.ros.conversions import seconds, to_pose_stamped
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.perception.camera.decoding import color_of
from support.waiting import listen, wait_until

pytestmark = pytest.mark.gazebo

AT_THE_KITCHEN_TABLE = Pose.planar(1.7, 3.9, math.pi)
PATIENCE_S = 300.0


def red_pixels(image):
    rgb = color_of(image).astype(int)
    return int((rgb[..., 0] > 3 * rgb[..., 1] + 40).sum())


def test_the_robot_drives_there_though_its_node_stalls_and_sees_a_cup_go(ros_node, namespace, processes):
    options = Options(sim="gazebo", perception=False, memory=False, planner=False, namespace=namespace)
    (gazebo,) = describe(options, {"gazebo_node": {"routine": False}})
    processes.start(gazebo)
    transforms, script = TfListener(ros_node).buffer, ros_node.create_client(Script, "sim/script")
    base = Goals(ros_node, NavigateToPose, "navigate_to_pose", PATIENCE_S)

    def until(condition):
        return wait_until(condition, timeout_s=PATIENCE_S, processes=processes)

    def stall_and_poll():
        """Gazebo runs on meanwhile, as on a busy machine."""
        for order, duration_s in ((signal.SIGSTOP, 1.0), (signal.SIGCONT, 2.0)):
            os.kill(processes.pid(gazebo.key), order)
            time.sleep(duration_s)
        return drive.poll()

    images = listen(ros_node, Image, "camera/color/image_raw", 2)
    assert color_of(until(lambda: images)[0]).mean() > 50
    drive = base.send(NavigateToPose.Goal(pose=to_pose_stamped(AT_THE_KITCHEN_TABLE, 0.0, "map")))
    assert until(stall_and_poll).succeeded
    assert math.dist(transforms.lookup("map", "base_link").position, AT_THE_KITCHEN_TABLE.position) < 0.08
    until(lambda: red_pixels(images[-1]) > 500)

    removal = script.call_async(Script.Request(action="remove", object="red cup"))
    until(removal.done)
    later = until(lambda: [each for each in images if seconds(each.header.stamp) > seconds(removal.result().now)])
    assert red_pixels(later[0]) == 0


def test_the_story_happens_with_the_real_detector_on_gazebos_images(tmp_path):
    command = [sys.executable, "-m", "emem_ros.cli", "demo", "--sim", "gazebo", "--out", tmp_path]
    assert subprocess.run(command).returncode == 0
    with Memory.open(tmp_path / "memory.db", read_only=True) as memory:
        assert {belief.place for belief in memory.where("cup")} == {"desk", "sideboard"}
