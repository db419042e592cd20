"""Gives the memory the rooms of the occupancy map. They are found on a thread, and seldom while SLAM changes it."""

from __future__ import annotations

import math
import time
from concurrent.futures import Future, ThreadPoolExecutor

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node

from emem_ros.common.errors import InputError
from emem_ros.geometry.box import Box
from emem_ros.io.map_file import grid_of
from emem_ros.memory.memory import Memory
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.maps import is_same
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.navigation.rooms import find_rooms

REST_S = 60.0


class MapRooms:
    def __init__(self, node: Node, topic: str, memory: Memory, diagnostics: Diagnostics) -> None:
        self._memory, self._drop = memory, diagnostics.drop
        self._newest: OccupancyGrid | None = None
        self._grid: Grid | None = None
        self._rooms: Future[list[Box]] | None = None
        self._began, self._pool = -math.inf, ThreadPoolExecutor(1, "rooms")
        if topic:
            node.create_subscription(OccupancyGrid, topic, self._on_map, LATCHED)

    def step(self) -> None:
        """Call it now and then, on the executor."""
        if self._rooms and self._rooms.done():
            rooms, self._rooms = self._rooms, None
            self._memory.set_map_rooms(rooms.result())
        if self._newest and not self._rooms and time.monotonic() - self._began > REST_S:
            message, self._newest = self._newest, None
            try:
                grid = grid_of(message)
            except InputError as error:
                return self._drop("maps", error)
            if not is_same(self._grid, grid):
                self._grid, self._began = grid, time.monotonic()
                self._rooms = self._pool.submit(lambda: find_rooms(grid.indoors))

    def _on_map(self, message: OccupancyGrid) -> None:
        self._newest = message
