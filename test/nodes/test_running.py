import pytest
from diagnostic_msgs.msg import DiagnosticArray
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
