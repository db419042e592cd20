"""The `main` of every node: one executor thread, one-line errors, and a shutdown that can still talk."""

from __future__ import annotations

import logging
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence

import rclpy
import rclpy.logging
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from emem_ros.common.errors import EmemError, InputError
from emem_ros.nodes.launching.processes import PARENT_VARIABLE
from emem_ros.nodes.ros import diagnostics
from emem_ros.nodes.ros.middleware import use_shipped_profile
from emem_ros.nodes.ros.parameters import misspelt

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
STOP_TIMEOUT_S = 10.0


def run_node(make_node: Callable[[], Node], args: Sequence[str] | None = None) -> int:
    """Spins a node until SIGINT or SIGTERM, and returns the exit status.

    An `EmemError` from the constructor is printed as one line, with status 2. So is a plain one from a callback: any
    other error there, or a message that will not deserialise, is counted as a dropped message. At shutdown the node's
    `stop()`, if it has one, runs on a thread while the executor still spins, so that it can cancel goals and wait for
    that; `destroy_node()` follows on the main thread.
    """
    node, log = None, _RosLog()
    try:
        _init(args)
        logging.getLogger("emem_ros").addHandler(log)
        node = make_node()
        log.logger = node.get_logger()
        for warning in misspelt(node):
            node.get_logger().warning(warning)
        _spin(node)
    except (EmemError, OSError) as error:
        print(f"emem: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logging.getLogger("emem_ros").removeHandler(log)
        if node is not None:
            node.destroy_node()
        rclpy.try_shutdown()
    return 0


class _RosLog(logging.Handler):
    """Passes on what the parts that know no ROS say through `logging`. Only a node's own logger reaches /rosout."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.logger = rclpy.logging.get_logger("emem_ros")

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:  # rclpy allows one severity for each line of source
            self.logger.error(self.format(record))
        else:
            self.logger.warning(self.format(record))


def _init(args: Sequence[str] | None) -> None:
    use_shipped_profile()
    try:  # rclpy's own signal handlers would close the context before the node could say anything more
        rclpy.init(args=None if args is None else list(args), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS refuses the arguments: {str(error).split(', at ')[0]}") from error


def _spin(node: Node) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _frame: signals.append(received))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not signals and not _orphaned():
        spin_once(executor, node, timeout_s=0.2)

    stopping = threading.Thread(target=getattr(node, "stop", None), daemon=True)
    stopping.start()
    deadline = time.monotonic() + STOP_TIMEOUT_S
    while stopping.is_alive() and time.monotonic() < deadline:
        spin_once(executor, node, timeout_s=0.02)


def spin_once(executor: SingleThreadedExecutor, node: Node, timeout_s: float) -> None:
    try:
        executor.spin_once(timeout_sec=timeout_s)
    except EmemError as error:
        if type(error) is EmemError:
            raise
        diagnostics.drop(node, "messages", error)
    except Exception as error:
        if not node.context.ok():
            raise
        culprit = traceback.extract_tb(error.__traceback__)[-1]
        diagnostics.drop(node, "messages", f"{error!r} at {culprit.filename}:{culprit.lineno}")


def _orphaned() -> bool:
    """Whether the demo or test that started this node was killed."""
    parent = os.environ.get(PARENT_VARIABLE)
    return parent is not None and parent != str(os.getppid())
