"""The simulated Stretch and its manipulation server, each in a process of its own, over DDS."""

import math

from emem_ros.action import Manipulate
from emem_ros.srv import Script
from geometry_msgs.msg import PointStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient

from emem_ros.geometry.pose import Pose
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.ros.conversions import from_point, to_point, to_pose_stamped
from support.waiting import wait_until


def test_a_pick_goes_through_the_driver_s_interface(processes, ros_node, namespace, tmp_path):
    options = Options(sim="stretch", perception=False, planner=False, db=str(tmp_path / "home.db"), namespace=namespace)
    simulator = {"routine": False, "camera.width": 320, "camera.lockstep": False, "moving_clock_rate": 5.0}
    processes.start(*describe(options, {"stretch_sim_node": simulator, "stretch_node": {"server_timeout_s": 90.0}}))
    script = ros_node.create_client(Script, "sim/script")

    def result(future):
        wait_until(future.done, "a reply", 300.0, processes)
        return future.result()

    def act(action, name, **goal):
        client = ActionClient(ros_node, action, name)
        wait_until(client.server_is_ready, name, processes=processes)
        return result(result(client.send_goal_async(action.Goal(**goal))).get_result_async()).result

    wait_until(script.service_is_ready, "the simulator", processes=processes)
    moved = result(script.call_async(Script.Request(action="move", object="red cup", place="coffee table")))
    x, y, z = from_point(moved.position)
    act(NavigateToPose, "navigate_to_pose", pose=to_pose_stamped(Pose.planar(x, y + 0.8, -math.pi / 2), 0, "map"))
    client = ActionClient(ros_node, Manipulate, "emem/manipulate")
    wait_until(client.server_is_ready, "the server", processes=processes)
    goal = Manipulate.Goal(action="pick", label="cup", point=PointStamped(point=to_point((x, y, z))), has_point=True)
    picked = result(result(client.send_goal_async(goal)).get_result_async()).result
    assert (picked.succeeded, picked.reason) == (True, "")
    assert result(script.call_async(Script.Request(action="where", object="red cup"))).place == "gripper"
