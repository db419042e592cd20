"""What a person points at: a click in RViz, or the view that the robot has now."""

from __future__ import annotations

import queue
import time
from collections import deque
from contextlib import suppress

from geometry_msgs.msg import PointStamped

from emem_ros import msg
from emem_ros.common.errors import InputError
from emem_ros.geometry.pose import Vec3
from emem_ros.model.view import Camera, View
from emem_ros.nodes.ros.background import background_node
from emem_ros.nodes.ros.conversions import from_point
from emem_ros.nodes.ros.messages import view_from_message

VIEW_TIMEOUT_S = 20.0


def wait_for_camera(namespace: str) -> Camera:
    views: queue.Queue[msg.View] = queue.Queue()
    with background_node(namespace) as node:
        topic = node.create_subscription(msg.View, "emem/views", views.put, 1).topic_name
        try:
            camera = view_from_message(views.get(timeout=VIEW_TIMEOUT_S)).camera
        except queue.Empty:
            camera = None
    if camera is None:
        raise InputError(f"no camera's view came on {topic}: start the perception node, or give --click or --center")
    return camera


def wait_for_picture(namespace: str) -> View:
    """A frame with its picture, and if one comes soon, with the things of no class too."""
    messages: queue.Queue[msg.View] = queue.Queue()
    found, until = None, time.monotonic() + VIEW_TIMEOUT_S
    with background_node(namespace) as node, suppress(queue.Empty):
        node.create_subscription(msg.View, "emem/views", messages.put, 10)
        while not (found and found.unnamed is not None) and (left_s := until - time.monotonic()) > 0:
            view = view_from_message(messages.get(timeout=left_s))
            found = view if view.camera and view.picture else found
    if found is None:
        raise InputError("no picture came on emem/views: start the perception node, or give --photo")
    return found


def wait_for_click(namespace: str, map_frame: str) -> tuple[Vec3, Camera | None]:
    """The point, and the camera's last view if there was one: it may show how far the surface reaches."""
    clicks: queue.Queue[PointStamped] = queue.Queue()
    views: deque[msg.View] = deque(maxlen=1)
    with background_node(namespace) as node:
        node.create_subscription(msg.View, "emem/views", lambda view: views.append(view), 1)
        for topic in {node.resolve_topic_name("clicked_point"), "/clicked_point"}:
            node.create_subscription(PointStamped, topic, clicks.put, 1)
        click = clicks.get()
    if click.header.frame_id.lstrip("/") != map_frame:
        raise InputError(f"the click is in {click.header.frame_id!r}: set RViz's Fixed Frame to {map_frame!r}")
    return from_point(click.point), view_from_message(views[0]).camera if views else None
