"""Counts the messages that a subscription never got. DDS drops them unsaid when a queue at either end runs over."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription


def subscribe_counting(
    node: Node,
    message_type: Any,
    topic: str,
    receive: Callable[[Any], None],
    qos: QoSProfile | int,
    lost: Callable[[int], None],
) -> None:
    """Calls `lost` with the size of each gap in a publisher's sequence numbers. Humble's rclpy passes on no such
    numbers, and Jazzy's does not say whose they are, so there it works for one publisher only."""
    last: dict[bytes, int] = {}

    def count(message: Any, info: Mapping[str, Any]) -> None:
        number, gid = info["publication_sequence_number"], info.get("publisher_gid")
        if not number or (gid is None and node.count_publishers(subscription.topic_name) != 1):
            last.clear()
        else:
            publisher = bytes(gid["data"]) if gid else b""
            if publisher not in last and number > 1:
                node.get_logger().info(f"{number - 1} messages on {topic} went out before the first that came here")
            if (gap := number - last.get(publisher, number) - 1) > 0:
                lost(gap)
            last[publisher] = number
        receive(message)

    callback = count if hasattr(Subscription, "CallbackType") else receive
    subscription = node.create_subscription(message_type, topic, callback, qos)
