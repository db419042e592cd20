"""A robot on the real graph whose action servers can be told to misbehave. Its camera sends whole looks."""

import math
import queue

from control_msgs.action import FollowJointTrajectory
from emem_ros.action import Manipulate
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from emem_ros import msg
from emem_ros.geometry.pose import Pose
from emem_ros.nodes.ros.conversions import from_point, from_pose, now_s, to_transform
from emem_ros.nodes.ros.maps import grid_to_message
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.job import Outcome
from emem_ros.planning.robot import BasePose, Manipulation
from emem_ros.sim.manipulator import Manipulator
from emem_ros.sim.world import World
from support.flat import Silence, view_from, view_of_everything
from support.waiting import wait_until

TICK_S = 0.1


def on_its_thread(node, work):
    """Runs something on the executor's thread, and waits for what it returns."""
    results = queue.SimpleQueue()
    node.executor.create_task(lambda: results.put(work()))
    return results.get(timeout=60)


class FickleServer:
    """`mode` is work, refuse, abort, hang (accepts, and never ends) or deaf (never answers); or `A, then B`."""

    def __init__(self, node, action, name, start):
        self.node, self.action, self.name, self.start = node, action, name, start
        self.mode, self.goals, self.running, self.server = "work", [], [], None
        self.error_code = 0  # of an aborted drive

    def come(self):
        self.server = self.server or ActionServer(
            self.node,
            self.action,
            self.name,
            self._execute,
            goal_callback=self._answer,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),  # or a goal that is never answered would hold up the whole node
        )

    def go(self):
        for _, job, _ in self.running:
            job.cancel()
        if self.server:
            self.server.destroy()
        self.running, self.server = [], None

    def poll(self):
        for entry in list(self.running):
            handle, job, ended = entry
            if outcome := job.poll() or (handle.is_cancel_requested and Outcome(False, "cancelled")):
                job.cancel()
                self.running.remove(entry)
                ended.set_result(outcome)

    async def _answer(self, goal):
        self.goals.append(goal)
        if self.mode == "deaf":
            await Future(executor=self.node.executor)
        return GoalResponse.REJECT if self.mode == "refuse" else GoalResponse.ACCEPT

    async def _execute(self, handle):
        mode, _, later = self.mode.partition(", then ")
        self.mode = later or mode
        job = {"abort": Outcome(False, "it broke"), "hang": Silence()}.get(mode) or self.start(handle.request)
        ended = Future(executor=self.node.executor)
        self.running.append((handle, job, ended))
        outcome = await ended
        handle.canceled() if handle.is_cancel_requested else handle.succeed() if outcome.succeeded else handle.abort()
        if self.action is Manipulate:
            return Manipulate.Result(succeeded=outcome.succeeded, reason=outcome.reason)
        return NavigateToPose.Result(error_code=self.error_code) if self.error_code else self.action.Result()


class FickleRobot:
    """It has no Spin and no ComputePathToPose. Its head reports success at once, and arrives later."""

    def __init__(self, node, world=None, home=None):
        self.node, self.world, self.speed = node, world or World(), 20.0
        self.body = Manipulator(self.world)
        self.battery, self.run_stopped = BatteryState(percentage=math.nan), False
        self.navigation = FickleServer(node, NavigateToPose, "navigate_to_pose", self._navigate)
        self.arm = FickleServer(node, Manipulate, "emem/manipulate", self._manipulate)
        self.head = FickleServer(node, FollowJointTrajectory, "head_controller/follow_joint_trajectory", self._look)
        self.hand = FickleServer(node, FollowJointTrajectory, "gripper_controller/follow_joint_trajectory", self._grip)
        self.servers = [self.navigation, self.arm, self.head, self.hand]
        self._views = node.create_publisher(msg.View, f"/{home}/emem/views" if home else "emem/views", 10)
        self._tf = node.create_publisher(TFMessage, "tf", 10)
        self._joints = node.create_publisher(JointState, "joint_states", 1)
        self._battery = node.create_publisher(BatteryState, "battery_state", 1)
        self._run_stop = node.create_publisher(Bool, "is_runstopped", 1)
        self.map = node.create_publisher(OccupancyGrid, "map", LATCHED)
        self.publish_map()
        self._ticks = self._goals = self._busy_until = 0
        self.do(lambda: [server.come() for server in self.servers])
        node.create_timer(TICK_S, self._tick)

    def do(self, work):
        on_its_thread(self.node, work)

    def publish_map(self):
        self.map.publish(grid_to_message(self.world.home.grid, 0.0, "map"))

    def show_everything(self, ago_s=0.0):
        wait_until(self._views.get_subscription_count, "the memory to listen")
        self._views.publish(view_to_message(view_of_everything(self.world, now_s(self.node) - ago_s)))

    def _tick(self):
        body, t = self.body, now_s(self.node)
        self._ticks += 1
        goals = sum(len(server.goals) for server in self.servers)
        if goals != self._goals or (body.moving and self.speed > 1):
            self._goals, self._busy_until = goals, self._ticks + 10
        if self._ticks > self._busy_until and self._ticks % 4:  # every message costs three processes their time
            return
        if not body.moving and self._ticks % 2 == 0:
            view = view_from(self.world, body.pose, body.pan_rad, t, self.node.get_namespace().strip("/") + "/camera")
            self._views.publish(view_to_message(view))
        body.step(self.speed * TICK_S)
        self._tf.publish(TFMessage(transforms=[to_transform(Pose.planar(*body.pose), t, "map", "base_link")]))
        self._joints.publish(JointState(name=["head_pan", "head_tilt"], position=[body.pan_rad, body.tilt_rad]))
        if self._ticks % 4 == 0:
            self._battery.publish(self.battery)
            self._run_stop.publish(Bool(data=self.run_stopped))
        for server in self.servers:
            server.poll()

    def _navigate(self, goal):
        pose = from_pose(goal.pose.pose)
        return self.body.navigate(BasePose(*pose.position[:2], pose.yaw))

    def _look(self, goal):
        self.body.point_head(*goal.trajectory.points[-1].positions)
        return Outcome(True)

    def _grip(self, goal):
        return self.body.grip(closed=goal.trajectory.points[-1].positions[0] <= 0)

    def _manipulate(self, goal):
        point = from_point(goal.point.point) if goal.has_point else None
        return self.body.manipulate(Manipulation(goal.action, goal.label, goal.object, goal.place, point))
