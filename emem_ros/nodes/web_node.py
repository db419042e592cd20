"""The web node: the live page, beside the memory node whose file it reads."""

from __future__ import annotations

import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from rclpy.node import Node

from emem_ros.common.settings import Checked, setting
from emem_ros.memory.memory import Memory
from emem_ros.nodes import memory_node
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.parameters import declare
from emem_ros.nodes.ros.running import run_node
from emem_ros.nodes.web.memory_link import MemoryLink
from emem_ros.nodes.web.robot_link import RosRobotLink
from emem_ros.perception.text import TextEmbedder
from emem_ros.web.live.access import DEFAULT_PORT, TOKEN_VARIABLE, Access, read_token
from emem_ros.web.live.site import Site
from emem_ros.web.live.starting import start


@dataclass(frozen=True)
class NodeSettings(Checked):
    host: str = setting("127.0.0.1", "The address to listen on; any but loopback needs a token")
    port: int = setting(DEFAULT_PORT, "The port; 0 for any that is free", 0, 65535)
    token_file: str = setting("", f"A file with the token; empty for ${TOKEN_VARIABLE}")
    read_only: bool = setting(False, "Offer nothing that writes, or moves the robot")
    db: str = setting("", "As the memory node's, which the launch file passes on")
    map_name: str = setting("", "As the memory node's, which the launch file passes on")
    text_model: str = setting("", "As the memory node's, which the launch file passes on")
    map_frame: str = setting("map", "As the planner's, which the launch file passes on")
    base_frame: str = setting("base_link", "As the planner's, which the launch file passes on")


class WebNode(Node):
    def __init__(self) -> None:
        super().__init__("emem_web")
        settings = declare(self, NodeSettings)
        access = Access(
            settings.host, settings.port, read_token(Path(settings.token_file) if settings.token_file else None)
        )
        simulated = self.get_parameter("use_sim_time").value
        db = memory_node.store_path(memory_node.NodeSettings(settings.db, settings.map_name), simulated)

        def time_alone(memory: Memory) -> float:
            return (memory.latest or 0.0) if simulated else time.time()

        memory, robot = MemoryLink(self, time_alone), RosRobotLink(self, settings.map_frame, settings.base_frame)
        embedder = TextEmbedder(settings.text_model) if settings.text_model else None
        self._stack = ExitStack()
        self._stack.callback(robot.close)
        site = Site(db, memory.now, None if settings.read_only else memory.writer, robot, embedder)
        where = start(self._stack, site, access)
        self._diagnostics = Diagnostics(self, lambda: {"page": where, "store": db})
        self.get_logger().info(where)

    def stop(self) -> None:
        self._stack.close()


def main() -> int:
    return run_node(WebNode)
