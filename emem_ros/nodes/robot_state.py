"""What a robot publishes about itself: map, pose, joints, battery and run-stop. It may be read from any thread."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import Bool

from emem_ros.errors import InputError
from emem_ros.geometry.transforms import TransformError
from emem_ros.nodes.conversions import from_pose
from emem_ros.nodes.diagnostics import Diagnostics
from emem_ros.nodes.running import LATCHED
from emem_ros.nodes.tf_listener import TfListener
from emem_ros.planning.grid import Grid
from emem_ros.planning.robot import BasePose

_SILENT_S = 10.0  # after this, a pose or a joint's position is no longer known
_ON_THE_CHARGER = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


class RobotState:
    def __init__(
        self,
        node: Node,
        diagnostics: Diagnostics,
        map_frame: str,
        base_frame: str,
        battery_topic: str,
        run_stop_topic: str,
        joint_states_topic: str,
    ):
        self.grid: Grid | None = None
        self.battery: float | None = None
        self.charging = self.run_stopped = False
        self._diagnostics, self._frames = diagnostics, (map_frame, base_frame)
        self._joints: dict[str, tuple[float, float]] = {}  # position, and when it arrived
        self._pose_stamp: tuple[float | None, float] = (None, 0.0)  # the newest, and when it was first noticed
        self._transforms = TfListener(node, diagnostics.drop).buffer
        node.create_subscription(OccupancyGrid, "map", self._on_map, LATCHED)
        for qos in (LATCHED, qos_profile_sensor_data) if run_stop_topic else ():  # drivers latch it, or repeat it
            node.create_subscription(Bool, run_stop_topic, self._on_run_stop, qos)
        if battery_topic:
            node.create_subscription(BatteryState, battery_topic, self._on_battery, qos_profile_sensor_data)
        if joint_states_topic:
            node.create_subscription(JointState, joint_states_topic, self._on_joints, qos_profile_sensor_data)

    def pose(self) -> BasePose | None:
        try:
            stamp, pose = self._transforms.latest_time(*self._frames), self._transforms.lookup(*self._frames)
        except TransformError:
            return None
        if stamp is None or stamp != self._pose_stamp[0]:
            self._pose_stamp = stamp, time.monotonic()
        return BasePose(*pose.position[:2], pose.yaw) if time.monotonic() - self._pose_stamp[1] < _SILENT_S else None

    def joints(self, names: Sequence[str]) -> list[float] | None:
        known = [self._joints.get(name, (0.0, -math.inf)) for name in names]
        return [position for position, _ in known] if all(time.monotonic() - t < _SILENT_S for _, t in known) else None

    def _on_map(self, message: Any) -> None:
        info = message.info
        try:
            if len(message.data) != info.height * info.width:
                raise InputError(f"{len(message.data)} cells for a map of {info.width} by {info.height}")
            cells, corner = np.asarray(message.data, np.int8).reshape(info.height, info.width), from_pose(info.origin)
            grid = Grid(cells, round(info.resolution, 6), (*corner.position[:2], corner.yaw))
        except InputError as error:
            self._diagnostics.drop("maps", error)
            return
        old = self.grid
        if not (
            old
            and (old.origin, old.resolution_m) == (grid.origin, grid.resolution_m)
            and np.array_equal(old.cells, cells)
        ):
            self.grid = grid

    def _on_run_stop(self, message: Any) -> None:
        self.run_stopped = message.data

    def _on_battery(self, message: Any) -> None:
        """Drivers give NaN for what they do not measure, and some give percent. Some give no status, only a current."""
        share = message.percentage / 100 if message.percentage > 1.5 else message.percentage
        self.battery = share if math.isfinite(share) else None
        no_status = message.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_UNKNOWN
        self.charging = message.current > 0 if no_status else message.power_supply_status in _ON_THE_CHARGER

    def _on_joints(self, message: Any) -> None:
        now = time.monotonic()
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position):
                self._joints[name] = position, now
