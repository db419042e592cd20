"""What a view goes through between the perception node and the memory node, less the transport."""

from rclpy.serialization import deserialize_message, serialize_message

from emem_ros import msg
from emem_ros.model.view import View
from emem_ros.nodes.ros.messages import view_from_message, view_to_message


def over_the_wire(view: View) -> View:
    return view_from_message(deserialize_message(serialize_message(view_to_message(view)), msg.View))
