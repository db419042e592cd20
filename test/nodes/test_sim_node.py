import math

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from emem_ros.action import Manipulate
from emem_ros.srv import Script
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav2_msgs.action import ComputePathToPose, NavigateToPose, Spin
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, CameraInfo, Image, JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from emem_ros.geometry.pose import Pose
from emem_ros.nodes.launching.processes import NodeSpec, Processes
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.conversions import from_transform, seconds, to_pose_stamped
from emem_ros.nodes.ros.running import LATCHED
from support.waiting import listen, wait_until


class Home:
    def __init__(self, node):
        self.node, self._clients = node, {}
        self.tf = listen(node, TFMessage, "tf")
        self._script = node.create_client(Script, "sim/script")
        wait_until(lambda: self.tf and self._script.service_is_ready(), "the simulator")

    def script(self, action, **fields):
        return self.result(self._script.call_async(Script.Request(action=action, **fields)))

    def send(self, action, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, action, name)
        wait_until(self._clients[name].server_is_ready, name)
        return self.result(self._clients[name].send_goal_async(action.Goal(**fields)))

    def drive(self, x, y, yaw=0.0):
        return self.send(NavigateToPose, "navigate_to_pose", pose=to_pose_stamped(Pose.planar(x, y, yaw), 0, "map"))

    def move(self, controller, **joints):
        points = [JointTrajectoryPoint(positions=list(joints.values()))]
        trajectory = JointTrajectory(joint_names=list(joints), points=points)
        return self.end(
            self.send(FollowJointTrajectory, f"{controller}/follow_joint_trajectory", trajectory=trajectory)
        )

    def end(self, handle):
        return self.result(handle.get_result_async())

    def base(self):
        now = seconds(self.script("where", object="box").now)
        wait_until(lambda: seconds(self.tf[-1].transforms[0].header.stamp) > now, "a new transform")
        base, _, odom = (from_transform(each.transform) for each in self.tf[-1].transforms)
        return odom @ base

    @staticmethod
    def result(future):
        wait_until(future.done, "a reply")
        return future.result()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    settings = {"routine": False, "moving_clock_rate": 5, "camera.width": 160, "localization_error": 1.0}
    with Processes(tmp_path_factory.mktemp("sim")) as processes, background_node("sim_test") as node:
        processes.start(NodeSpec("sim_node", [settings], "sim_test"))
        yield Home(node)
        processes.check()


def test_it_offers_a_camera_with_its_pose_a_map_and_a_battery(home):
    color, depth = (listen(home.node, Image, f"camera/{kind}/image_raw") for kind in ("color", "depth"))
    info = listen(home.node, CameraInfo, "camera/color/camera_info")
    maps, battery = listen(home.node, OccupancyGrid, "map", LATCHED), listen(home.node, BatteryState, "battery_state")
    wait_until(lambda: color and depth and info and maps and battery, "every topic")
    assert (color[0].encoding, color[0].width, len(color[0].data)) == ("rgb8", info[0].width, 160 * 120 * 3)
    assert 1000 < np.median(np.frombuffer(depth[0].data, "<u2")) < 4000
    header = depth[0].header
    stamped = header.stamp, header.frame_id
    wait_until(lambda: stamped in [(e.header.stamp, e.child_frame_id) for tf in home.tf[:] for e in tf.transforms])
    assert set(maps[0].data) == {0, 100} and battery[0].percentage > 0.9


def test_a_goal_is_pre_empted_by_the_next_and_a_cancel_stops_the_base(home):
    first = home.send(Spin, "spin", target_yaw=1e6)
    wait_until(lambda: home.base().yaw != home.base().yaw, "the turn")
    second = home.drive(1.6, 4.2)
    assert home.end(first).status == GoalStatus.STATUS_ABORTED
    assert home.end(second).status == GoalStatus.STATUS_SUCCEEDED
    assert home.base().position == pytest.approx((1.6, 4.2, 0))
    endless = home.send(Spin, "spin", target_yaw=1e6)
    wait_until(lambda: abs(home.base().yaw) > 0.2, "the turn")
    endless.cancel_goal_async()
    assert home.end(endless).status == GoalStatus.STATUS_CANCELED
    assert home.base() == home.base()


def test_the_localiser_s_error_is_in_map_to_odom_and_amcl_pose_states_its_spread(home):
    estimates = listen(home.node, PoseWithCovarianceStamped, "amcl_pose", LATCHED)
    believed, truth = home.base(), from_transform(home.tf[-1].transforms[0].transform)
    assert 0.05 <= math.dist(believed.position, truth.position) <= 0.15
    assert wait_until(lambda: estimates)[0].pose.covariance[[0, 35]] == pytest.approx([0.22**2, 0.23**2])


def test_paths_go_through_doors_and_never_into_furniture(home):
    def plan(x, y):
        start, goal = (to_pose_stamped(Pose.planar(*point, 0), 0, "map") for point in ((2, 4), (x, y)))
        return home.end(home.send(ComputePathToPose, "compute_path_to_pose", start=start, goal=goal, use_start=True))

    assert min(each.pose.position.y for each in plan(4, 4).result.path.poses) < 2.7
    assert plan(4.5, 5.2).status == home.end(home.drive(4.5, 5.2)).status == GoalStatus.STATUS_ABORTED


def test_the_head_arrives_and_a_wrong_joint_is_named(home):
    states = listen(home.node, JointState, "joint_states")
    assert home.move("head_controller", head_tilt=-0.5, head_pan=1.0).status == GoalStatus.STATUS_SUCCEEDED
    wait_until(lambda: states and list(states[-1].position[:2]) == [1.0, -0.5], "the joint states")
    assert "Did you mean 'head_pan'" in home.move("head_controller", head_pam=0.0).result.error_string
    assert home.move("head_controller", head_pan=math.nan).status == GoalStatus.STATUS_ABORTED


def test_a_locked_drawer_stays_shut_and_a_picked_orange_is_handed_over(home):
    home.end(home.drive(1.5, 4.5))
    home.script("lock", place="left drawer")
    refused = home.end(home.send(Manipulate, "emem/manipulate", action="open", place="left drawer")).result
    assert (refused.succeeded, refused.reason) == (False, "locked")
    home.end(home.send(Manipulate, "emem/manipulate", action="pick", label="orange", place="counter"))
    assert home.script("where", object="orange").place == "gripper"
    home.move("gripper_controller", gripper_finger=0.04)
    assert home.script("where", object="orange").place == ""


def test_the_script_moves_things_skips_hours_and_presses_the_run_stop(home):
    clock, stopped = listen(home.node, Clock, "/clock"), listen(home.node, Bool, "is_runstopped")
    moved = home.script("move", object="red cup", place="desk")
    assert moved.place == "desk" and moved.position.z == pytest.approx(0.8, abs=0.01)
    home.script("skip", seconds=7200.0)
    wait_until(lambda: clock and seconds(clock[-1].clock) > seconds(moved.now) + 7200, "the skip")
    home.script("press")
    wait_until(lambda: stopped and stopped[-1].data, "the run-stop")
    assert home.end(home.drive(3.0, 1.7)).status == GoalStatus.STATUS_ABORTED
    home.script("release")
    assert "Did you mean 'move'" in home.script("mve").message
    assert not home.script("skip", seconds=-1.0).succeeded and not home.script("skip", seconds=math.nan).succeeded
