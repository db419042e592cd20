import json
import re
import shutil
import threading
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from emem_ros.msg import View
from rclpy.parameter import Parameter
from rclpy.qos import ReliabilityPolicy

from emem_ros.io.camera_file import read_camera
from emem_ros.nodes.launching.processes import NodeSpec
from emem_ros.nodes.perception_node import PerceptionNode
from emem_ros.nodes.ros.messages import view_from_message
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.sim.world import World
from support.camera_cases import (
    CASES,
    COLOR,
    REAR,
    RedFinder,
    front_and_rear,
    localization,
    realsense,
    scene,
    shows_the_cup,
    usual,
    with_color,
    with_depth,
)
from support.live_camera import LiveCamera
from support.recordings import messages_of
from support.tiny_yolo import table_frames, tiny_yolo
from support.waiting import listen, wait_until


class Bench:
    """The real node in this process, with a camera to feed it and ears on what it publishes."""

    def __init__(self, ros_node):
        self.camera = LiveCamera(ros_node)
        self.views = listen(ros_node, View, "emem/views")
        self._reports = listen(ros_node, DiagnosticArray, "/diagnostics")
        self._ros_node = ros_node
        self.node = None

    def start(self, detector=None, preset=None, **parameters):
        values = asdict(read_camera(preset)[0]) | {"transform_wait_s": 1, "supports_period_s": 0, "other_cameras": ""}
        values |= parameters
        self.node = PerceptionNode(
            detector or RedFinder(),
            context=self._ros_node.context,
            namespace=self._ros_node.get_namespace(),
            parameter_overrides=[Parameter(name, value=value) for name, value in values.items()],
        )
        self._ros_node.executor.add_node(self.node)

    def told(self, pattern):
        name = f"{self._ros_node.get_namespace()}/emem_perception"
        return any(
            s.name == name and re.search(pattern, s.message) for report in list(self._reports) for s in report.status
        )


@pytest.fixture
def bench(ros_node):
    bench = Bench(ros_node)
    yield bench
    if bench.node:
        bench.node.stop()
        ros_node.executor.remove_node(bench.node)


@pytest.mark.parametrize("name", CASES)
def test_each_camera_and_each_fault(bench, name):
    case = CASES[name]
    bench.start(preset=case.preset, **case.parameters)
    if case.fault:
        bench.camera.play_until(case.messages, lambda: bench.told(case.fault))
        assert not bench.views
    elif case.warning:
        bench.camera.play_until(case.messages, lambda: bench.told(case.warning) and bench.views)
    else:
        bench.camera.play_until(case.messages, lambda: len(bench.views) >= 3)
        assert shows_the_cup(view_from_message(bench.views[-1]))


def test_a_realsense_without_alignment_is_recognised(bench):
    bench.start(preset="realsense")
    bench.camera.play_until(lambda t: realsense(t, aligned=False), lambda: bench.told("align_depth.enable:=true"))


def test_a_users_classes_reach_the_lifting(bench, tmp_path):
    (tmp_path / "lab.yaml").write_text("catalog:\n  cup: {shape: table}\n")
    bench.start(validity_file=str(tmp_path / "lab.yaml"))
    bench.camera.play_until(usual, lambda: bench.views)
    [cup] = view_from_message(bench.views[-1]).detections
    assert cup.size[2] > 0.5  # a table reaches the floor


def test_a_qos_mismatch_is_named(bench):
    bench.start(qos="reliable")
    bench.camera.play_until(usual, lambda: bench.told("image_raw for .* QoS mismatch"))


def test_a_reliable_driver_is_heard_reliably_and_its_latched_camera_info_at_all(bench, ros_node):
    def reliabilities():
        return [each.qos_profile.reliability for each in ros_node.get_subscriptions_info_by_topic(topic)]

    topic, bench.camera.qos = ros_node.resolve_topic_name(COLOR), LATCHED
    bench.camera.send(usual(bench.camera.t))
    bench.start()
    bench.camera.play_until(partial(usual, lens=None), lambda: bench.views)
    assert reliabilities() == [ReliabilityPolicy.RELIABLE]

    bench.camera.stop()  # and a driver that is best effort takes its place
    seen, second = len(bench.views), LiveCamera(ros_node)
    second.t = bench.camera.t
    second.play_until(usual, lambda: len(bench.views) > seen + 3 and reliabilities() == [ReliabilityPolicy.BEST_EFFORT])


def test_two_cameras_share_the_detector_and_one_that_dies_is_named(bench, tmp_path):
    (tmp_path / "rear.yaml").write_text(json.dumps({"/**": {"ros__parameters": REAR}}))
    bench.start(other_cameras=[str(tmp_path / "rear.yaml")])
    bench.camera.play_until(front_and_rear, lambda: len({view.source for view in bench.views}) == 2)
    assert {round(view_from_message(view).detections[0].position[0], 1) for view in bench.views} == {1.5, -1.5}
    bench.camera.play_until(usual, lambda: bench.told("nothing on .*/rear/rgb"))


def test_a_slow_detector_gets_the_newest_frame_and_no_queue(bench):
    busy, release = threading.Event(), threading.Event()

    class Slow(RedFinder):
        def detect(self, rgb):
            busy.set()
            release.wait(120)
            return super().detect(rgb)

    bench.start(Slow())
    try:
        bench.camera.play_until(usual, busy.is_set)
        skipped = bench.node._frames.skipped
        bench.camera.play_until(usual, lambda: bench.node._frames.skipped >= skipped + 5)
    finally:
        release.set()
    wait_until(lambda: len(bench.views) >= 2)
    first, second = (view_from_message(view).t for view in bench.views[:2])
    assert second - first > 5.5 * bench.camera.STEP_S


def test_a_looping_bag_counts_each_frame_once_and_earlier_times_go_on(bench):
    bench.start()
    bench.camera.play_until(usual, lambda: len(bench.views) >= 6)
    start = view_from_message(bench.views[0]).t
    bench.camera.t = start - bench.camera.STEP_S
    bench.camera.play_until(usual, lambda: bench.told("looping"))
    bench.camera.t = start - 1000
    bench.camera.play_until(usual, lambda: view_from_message(bench.views[-1]).t < start)
    stamps = [view_from_message(view).t for view in bench.views]
    assert len(stamps) == len(set(stamps))


def test_the_localisers_doubt_reaches_the_view(bench):
    bench.start()
    bench.camera.play_until(
        lambda t: [localization(t, 0.3, 0.1), *usual(t)], lambda: bench.views and bench.views[-1].camera.pose_sigma_m
    )
    assert bench.views[-1].camera.pose_sigma_m == pytest.approx(0.3)


def test_the_node_as_a_process_runs_yolo_from_a_folder(processes, ros_node, namespace, tmp_path):
    shutil.copy(tiny_yolo(), tmp_path / "best.pt")  # as `emem teach` leaves it
    topics = {"color_topic": "camera/rgb/image_color", "depth_topic": "camera/depth/image"}
    parameters = {"detector": tmp_path, "camera_info_topic": "camera/rgb/camera_info", "supports_period_s": 0}
    processes.start(NodeSpec("perception_node", [topics | parameters], namespace))
    [frame], views = table_frames(1, seed=6), listen(ros_node, View, "emem/views")
    LiveCamera(ros_node).play_until(lambda t: messages_of(replace(frame, t=t), "map"), lambda: views, processes)
    found = {each.label: each.position for each in view_from_message(views[0]).detections}
    assert found["cup"] == pytest.approx(World().position_of("red cup"), abs=0.04)


def test_a_dark_picture_is_reported(bench):
    bench.start()
    bench.camera.play_until(partial(with_color, rgb=scene().color * 0), lambda: bench.told("too dark"))


def test_no_depth_gives_a_view_with_no_position(bench):
    bench.start()
    blind = partial(with_depth, pixels=lambda: scene().depth_m * np.inf, encoding="32FC1")
    bench.camera.play_until(blind, lambda: bench.views)
    view = view_from_message(bench.views[0])
    assert view.detections[0].position is None and np.isnan(view.camera.depth_m).all()


def test_a_model_that_will_not_load_ends_the_node_at_start_up(processes, namespace, tmp_path):
    spec = NodeSpec("perception_node", [{"detector": tmp_path / "absent.pt"}], namespace)
    processes.start(spec)
    assert processes.wait(spec.key) == 2
    assert "absent.pt will not load" in processes.output(spec.key)
