"""The uplink and the memory's end of it, over DDS on one computer. `test_fleet` has the skews and the cut link."""

import signal
import time
from contextlib import closing

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from emem_ros.srv import Deliver
from rclpy.serialization import serialize_message
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from emem_ros import Memory, msg
from emem_ros.memory.storage.view_queue import Dating, ViewQueue
from emem_ros.model.view import Detection, View
from emem_ros.nodes.launching.graph import Options, describe
from emem_ros.nodes.memory.client import RemoteMemory
from emem_ros.nodes.memory.deliveries import Deliveries
from emem_ros.nodes.ros.conversions import to_header, to_point
from emem_ros.nodes.ros.messages import view_from_message, view_to_message
from support.waiting import wait_until


def look(name, t=None):
    return view_to_message(View(t or time.time(), [Detection("cup", place="desk", instance=name)], "camera"))


def test_views_wait_for_a_memory_that_is_not_there_yet_or_was_killed(processes, ros_node, namespace, tmp_path):
    options = Options(perception=False, planner=False, namespace=f"{namespace}/r1", memory_namespace=namespace)
    uplink, base = describe(options, {"memory_node": {"db": tmp_path / "home.db"}})
    memory, views = RemoteMemory(ros_node, 90), ros_node.create_publisher(msg.View, "r1/emem/views", 10)
    boxes = ros_node.create_publisher(Detection3DArray, "r1/emem/detections_3d", 10)
    processes.start(uplink)
    wait_until(lambda: views.get_subscription_count() and boxes.get_subscription_count(), processes=processes)

    def send_then_start(name):
        t = time.time() - 100
        views.publish(look("from the future", time.time() + 3600))
        views.publish(look(name, t))
        processes.start(base)
        (belief,) = wait_until(lambda: memory.where(instance=name), name, processes=processes)
        assert abs(belief.last_seen - t) < 2

    send_then_start("first")
    processes.stop(base.key, signal.SIGKILL)
    send_then_start("second")
    assert [(source.source, source.views) for source in memory.sources()] == [(f"{namespace}/r1/camera", 2)]

    found = Detection3D(results=[ObjectHypothesisWithPose()])
    found.results[0].hypothesis.class_id, found.bbox.center.position = "bowl", to_point((1.0, 2.0, 0.8))

    def show_a_bowl():
        boxes.publish(Detection3DArray(header=to_header(time.time(), "map"), detections=[found]))
        time.sleep(0.2)
        return memory.where("bowl")

    assert wait_until(show_a_bowl, processes=processes)[0].position == (1.0, 2.0, 0.8)


def test_an_uplink_that_is_killed_while_the_link_is_down_loses_no_view(processes, ros_node, namespace, tmp_path):
    options = Options(perception=False, planner=False, namespace=f"{namespace}/r1", memory_namespace=namespace)
    file, now = tmp_path / "outbox.db", time.time()
    uplink, base = describe(
        options, {"memory_node": {"db": tmp_path / "home.db"}, "uplink_node": {"outbox_file": file}}
    )
    seen = {"dated by the memory": now - 500, "dated by the robot": now - 400, "killed": now - 300}
    with closing(ViewQueue(file)) as queue:  # as it was left before the computer last started
        for name, clocks in zip(seen, [(now - 500, now + 9000), (None, now - 400)], strict=False):
            queue.add("camera", False, Dating("an earlier boot", 1e6, *clocks), serialize_message(look(name)))

    views, waiting = ros_node.create_publisher(msg.View, "r1/emem/views", 10), set()

    def hear(report):
        ours = [status for status in report.status if namespace in status.name]
        waiting.update(pair.value for status in ours for pair in status.values if pair.key == "views waiting")

    ros_node.create_subscription(DiagnosticArray, "/diagnostics", hear, 10)
    processes.start(uplink)
    wait_until(lambda: "2" in waiting and views.get_subscription_count(), processes=processes)
    views.publish(look("killed", seen["killed"]))
    wait_until(lambda: "3" in waiting, processes=processes)
    processes.stop(uplink.key, signal.SIGKILL)

    processes.start(uplink, base)
    memory = RemoteMemory(ros_node, 90)
    wait_until(lambda: memory.where(instance="killed"), processes=processes)
    assert {belief.object: belief.last_seen for belief in memory.objects()} == pytest.approx(seen, abs=5)
    assert sum(source.views for source in memory.sources()) == 3


def test_a_delivery_counts_once_and_a_bad_view_blocks_no_other(ros_node, tmp_path):
    class Touchy(Memory):
        def observe(self, view, **how):
            with self._opened.writing():
                assert view.detections[0].instance != "poison"
            return super().observe(view, **how)

    client, changes, dropped = ros_node.create_client(Deliver, "emem/deliver"), [], []

    def deliver(numbers, views, run="a"):
        request = Deliver.Request(robot="r1", run=run, numbers=numbers, views=views)

        def reply():
            future = client.call_async(request)
            deadline = time.monotonic() + 5
            wait_until(lambda: future.done() or time.monotonic() > deadline)
            return future.result()

        return wait_until(reply).success

    with Touchy.open(tmp_path / "home.db") as memory:
        Deliveries(ros_node, memory, view_from_message, changes.extend, lambda what, _: dropped.append(what))
        wait_until(client.service_is_ready)
        nameless = look("nameless")
        nameless.detections[0].label = ""
        assert deliver([1, 2, 3, 5], [look("one"), look("poison"), nameless, look("two")])
        assert deliver([5, 6], [look("two"), look("three")])
        assert deliver([1], [look("four")], run="restarted")
        assert deliver([6], [look("three")])
        assert dropped == ["views", "views"]
        assert not deliver([8, 7], [look("five"), look("six")]) and not deliver([9], [])
        assert [change.object for change in changes] == ["one", "two", "three", "four"]
        assert memory.sources()[0].views == memory.count() == 4
