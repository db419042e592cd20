"""The story's stage over DDS. It knows the robot only by its topics, services and actions."""

from __future__ import annotations

import math
import queue
import time
from collections.abc import Callable
from typing import Any

from control_msgs.action import FollowJointTrajectory
from nav2_msgs.action import NavigateToPose
from rclpy.node import Node
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from emem_ros import msg
from emem_ros.geometry.pose import Pose
from emem_ros.model.answers import Change
from emem_ros.model.client import MemoryClient
from emem_ros.model.view import View
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.planner.client import ACTIONS, PlannerClient
from emem_ros.nodes.planner.goals import Goals
from emem_ros.nodes.ros import messages
from emem_ros.nodes.ros.conversions import from_point, to_duration, to_pose_stamped
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.nodes.simulators.robot_servers import HEAD_JOINTS, MAP_FRAME
from emem_ros.planning.context import Result
from emem_ros.sim.home import built_in_home
from emem_ros.sim.narration import Narration
from emem_ros.sim.stage import NO_IDEA, StoryError, Task, Truth
from emem_ros.srv import Script

_AHEAD_RAD = [0.0, -0.35]
_DOCKED_M = 0.3
_POLL_S = 0.05
_REPLY_S = 90.0  # for a node that is running to answer
_PATIENCE_S = 600.0  # with nothing to tell; the first wait may include a model's download


class RosStage:
    """`meanwhile` is called during every wait, and may raise."""

    def __init__(self, node: Node, telling: Narration, meanwhile: list[Callable[[], object]]) -> None:
        self._remote = RemoteMemory(node, _REPLY_S)
        self.memory: MemoryClient = self._remote
        self.views: list[View] = []
        self.changes: list[Change] = []
        self.decisions: list[str] = []
        self.questions: list[str] = []
        self.telling, self.meanwhile = telling, meanwhile
        self._node, self._dock = node, built_in_home().dock
        self._progressed = time.monotonic()
        self._news: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()  # told on the story's thread
        self._planner, self._answered = PlannerClient(node, _REPLY_S), ""
        self._script = node.create_client(Script, "sim/script")
        self._base = Goals(node, NavigateToPose, "navigate_to_pose", _REPLY_S)
        self._head = Goals(node, FollowJointTrajectory, "head_controller/follow_joint_trajectory", _REPLY_S)
        self._transforms = TfListener(node).buffer
        node.create_subscription(msg.View, "emem/views", self._on_view, 100)
        node.create_subscription(msg.Change, "emem/changes", self._on_change, 1000)
        node.create_subscription(String, "emem/decisions", self._on_decision, 100)

    def wait_until_ready(self) -> None:
        self.wait_for(
            lambda: self._script.service_is_ready() and self._remote.is_ready(), "the simulator and the memory"
        )
        self.wait_for(lambda: self.views, "the first view from the camera")
        self.wait_for(lambda: self._node.count_publishers("emem/decisions"), "the planner")

    def now(self) -> float:
        return self._remote.now()

    def pose(self) -> Pose:
        return self._transforms.lookup(MAP_FRAME, "base_link")

    def script(self, action: str, object: str = "", place: str = "", seconds: float = 0.0) -> Truth:
        before = self.now() if seconds else 0.0
        future = self._script.call_async(Script.Request(action=action, object=object, place=place, seconds=seconds))
        self.wait_for(future.done, f"the simulator to {action} {object}")
        if not (reply := future.result()).succeeded:
            raise StoryError(f"the simulator would not {action}: {reply.message}")
        if seconds:
            self.wait_for(lambda: self.now() >= before + seconds, "the memory's clock to follow the skip")
        return Truth(reply.place or None, from_point(reply.position) if reply.place else None)

    def ask_robot(self, task: Task, words: str = "", reply: str = NO_IDEA, place: str = "") -> Result:
        self._progressed = time.monotonic()

        def meanwhile() -> None:
            self._pass_a_moment(f"the end of {task}")
            if (question := self._planner.question) and question.id != self._answered:
                self._answered = question.id
                self.questions.append(question.text)
                self.telling.dialogue(question.text, reply)
                self._planner.answer(reply, question.id)

        goal = ACTIONS[task].Goal(**{name: text for name, text in (("label", words), ("place", place)) if text})
        result = self._planner.run(task, goal, meanwhile=meanwhile)
        self._tell_the_news()
        return result

    def park(self) -> None:
        point = JointTrajectoryPoint(positions=_AHEAD_RAD, time_from_start=to_duration(1.0))
        ahead = FollowJointTrajectory.Goal(trajectory=JointTrajectory(joint_names=list(HEAD_JOINTS), points=[point]))
        home = NavigateToPose.Goal(pose=to_pose_stamped(self._dock, 0.0, MAP_FRAME))
        for job in (self._base.send(home), self._head.send(ahead)):
            self.wait_for(job.poll, "the robot to park")
            if (outcome := job.poll()) and not outcome.succeeded:
                raise StoryError(f"the robot did not park: {outcome.reason}")
        parked = self.now()
        self.wait_for(lambda: self.views[-1].t > parked, "a view from the dock")

    def is_parked(self) -> bool:
        return math.dist(self.pose().position, self._dock.position) < _DOCKED_M and not self._base.active.any_foreign()

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        self._progressed = time.monotonic()
        while not condition():
            self._pass_a_moment(what)
        self._tell_the_news()

    def _pass_a_moment(self, what: str) -> None:
        if time.monotonic() - self._progressed > _PATIENCE_S:
            raise StoryError(f"gave up waiting for {what}")
        time.sleep(_POLL_S)
        self._tell_the_news()
        for chore in self.meanwhile:
            chore()

    def _tell_the_news(self) -> None:
        while not self._news.empty():
            self._news.get()()
            self._progressed = time.monotonic()

    def _on_view(self, message: Any) -> None:
        self.views.append(messages.view_from_message(message))

    def _on_change(self, message: Any) -> None:
        self.changes.append(change := messages.from_message(message))
        self._news.put(lambda: self.telling.change(change))

    def _on_decision(self, message: String) -> None:
        self.decisions.append(message.data)
        self._news.put(lambda: self.telling.decision(message.data))
