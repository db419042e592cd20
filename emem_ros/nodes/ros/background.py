"""A node that spins on a thread, for programs that are not nodes themselves: commands, the demo, tests."""

from __future__ import annotations

import os
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.context import Context
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from emem_ros.common.errors import InputError
from emem_ros.nodes.ros.middleware import use_shipped_profile


@contextmanager
def background_node(namespace: str = "", *, use_sim_time: bool = False) -> Iterator[Node]:
    """A node in a context of its own. Its callbacks run on another thread, so the caller may block."""
    use_shipped_profile()
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = Node(
            f"emem_client_{os.getpid()}_{uuid.uuid4().hex[:6]}",
            context=context,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=use_sim_time)],
        )
    except InvalidNamespaceException as error:
        context.try_shutdown()
        raise InputError(f"{namespace!r} is not a ROS namespace: use letters, digits, _ and /") from error
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            try:
                executor.spin_once(timeout_sec=0.2)
            except Exception as error:  # rclpy can meet an entity that the caller's thread is still building
                node.get_logger().warning(f"A callback failed, and the rest carry on: {error!r}")
                done.wait(0.05)

    thread = threading.Thread(target=spin, name="executor", daemon=True)
    thread.start()
    try:
        yield node
    finally:
        done.set()
        executor.wake()
        thread.join()
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()
