"""The captioner node beside a real memory node. Its model is held up on cue; test/cli runs the real one."""

import re
import threading
import time
from dataclasses import replace

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.parameter import Parameter

from emem_ros import msg
from emem_ros.nodes.captioner_node import CaptionerNode
from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.ros.messages import view_to_message
from emem_ros.perception.pipeline import Perception
from support.camera_cases import RedFinder, scene
from support.waiting import listen, wait_until


class HeldUp:
    name, batch = "held up", 4

    def __init__(self):
        self.go, self.failure, self.prompts = threading.Event(), None, []

    def answer(self, images, prompts):
        self.go.wait(120)
        if self.failure:
            raise self.failure
        self.prompts += prompts
        return [f"A picture {image.width} wide. And then it was cut" for image in images]


class Rig:
    def __init__(self, node, processes, folder):
        self.node, self.processes, self.model = node, processes, HeldUp()
        processes.start(NodeSpec("memory_node", [{"db": folder / "home.db"}], node.get_namespace()))
        self.memory, self.reports = RemoteMemory(node, timeout_s=60), listen(node, DiagnosticArray, "/diagnostics")
        self._views, self._perception = (
            node.create_publisher(msg.View, "emem/views", 100),
            Perception(None, RedFinder()),
        )
        self._t = time.time() - 3600
        overrides = [Parameter("slow_after_s", value=0.5), Parameter("poll_period_s", value=0.1)]
        options = {"context": node.context, "namespace": node.get_namespace(), "parameter_overrides": overrides}
        self.captioner = CaptionerNode(self.model, **options)
        node.executor.add_node(self.captioner)
        self.until(lambda: self.memory.is_ready() and self._views.get_subscription_count())

    def until(self, condition):
        return wait_until(condition, processes=self.processes)

    def sees_the_cup_again(self):
        for _ in range(3):
            self._t += 2
            self._views.publish(view_to_message(self._perception.view(replace(scene(), t=self._t))))
        return self.until(lambda: [cup for cup in self.memory.where("cup") if cup.last_seen > self._t - 1])[0]

    def hears(self, node_name, pattern):
        name = f"{self.node.get_namespace()}/{node_name}"
        self.reports.clear()
        self.until(
            lambda: any(s.name == name and re.search(pattern, s.message) for r in self.reports[:] for s in r.status)
        )

    def end_captioner(self):
        self.model.go.set()
        self.captioner.stop()
        self.node.executor.remove_node(self.captioner)


@pytest.fixture
def rig(ros_node, processes, tmp_path):
    rig = Rig(ros_node, processes, tmp_path)
    yield rig
    rig.end_captioner()


def test_slow_then_failing_then_dead_the_rest_carries_on_and_diagnostics_say_so(rig):
    assert rig.sees_the_cup_again().caption is None
    rig.hears("emem_captioner", "is slow")
    assert rig.sees_the_cup_again().caption is None

    rig.model.failure = RuntimeError("CUDA out of memory")
    rig.model.go.set()
    rig.hears("emem_captioner", "fails.*out of memory")
    rig.model.failure = None
    rig.until(lambda: not rig.memory.caption_jobs(1))
    [cup], [*_, keyframe] = rig.memory.where("cup"), rig.memory.scenes()
    assert re.fullmatch(r"A picture \d\d wide\.", cup.caption) and keyframe.caption == "A picture 400 wide."

    described = len(rig.model.prompts)
    rig.sees_the_cup_again()
    assert not rig.memory.caption_jobs(1) and len(rig.model.prompts) == described  # nothing new, nothing to describe

    rig.end_captioner()
    rig.hears("emem_memory", "captioner has been dead")
    assert rig.sees_the_cup_again().caption == cup.caption
