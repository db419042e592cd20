import subprocess
import sys

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import Log
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String

from emem_ros.common.errors import EmemError, InputError
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.running import spin_once
from support.waiting import listen, wait_until

FAULTS = {"nonsense": InputError("not a point"), "bug": KeyError("x"), "fatal": EmemError("Gazebo ended")}


def test_a_message_that_upsets_its_callback_is_counted_and_the_next_is_served(ros_node):
    node = Node("fragile", context=ros_node.context, namespace=ros_node.get_namespace())
    executor, served, diagnostics = SingleThreadedExecutor(context=ros_node.context), [], Diagnostics(node)
    executor.add_node(node)

    def serve(message):
        if message.data in FAULTS:
            raise FAULTS[message.data]
        served.append(message.data)

    def figures():
        ours = [each.status[0] for each in reports if each.status[0].name == node.get_fully_qualified_name()]
        return {pair.key: pair.value for pair in ours[-1].values} if ours else {}

    reports = listen(ros_node, DiagnosticArray, "/diagnostics")
    node.create_subscription(String, "words", serve, 10)
    publisher = node.create_publisher(String, "words", 10)
    wait_until(publisher.get_subscription_count)
    for word in ("nonsense", "bug", "fine"):
        publisher.publish(String(data=word))
    wait_until(lambda: spin_once(executor, node, 0.01) or served)
    wait_until(lambda: diagnostics.publish() or figures() == {"dropped messages": "2"})

    publisher.publish(String(data="fatal"))
    with pytest.raises(EmemError, match="Gazebo ended"):
        wait_until(lambda: spin_once(executor, node, 0.01))
    node.destroy_node()


WARNING_NODE = """
import logging
from rclpy.node import Node
from emem_ros.nodes.ros.running import run_node

def make():
    node, log = Node("warner", namespace="NAMESPACE"), logging.getLogger("emem_ros.memory.tracking")
    node.create_timer(0.1, lambda: (log.warning("%d frames were not used", 3), log.error("nor any other")))
    return node

run_node(make)
"""


def test_python_s_warnings_reach_the_ros_log(ros_node, namespace):
    lines = listen(ros_node, Log, "/rosout")
    with subprocess.Popen([sys.executable, "-c", WARNING_NODE.replace("NAMESPACE", namespace)]) as process:
        try:
            wanted = {
                (f"{namespace}.warner", 30, "3 frames were not used"),
                (f"{namespace}.warner", 40, "nor any other"),
            }
            wait_until(lambda: wanted <= {(line.name, line.level, line.msg) for line in lines[:]}, "the lines")
        finally:
            process.kill()
