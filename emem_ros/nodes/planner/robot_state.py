"""What a robot publishes about itself: map, pose, joints, battery and run-stop. It may be read from any thread."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, JointState

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.transforms import TransformError
from emem_ros.io.map_file import grid_of
from emem_ros.nodes.planner.reading import Reading
from emem_ros.nodes.ros.diagnostics import Diagnostics
from emem_ros.nodes.ros.maps import is_same
from emem_ros.nodes.ros.running import LATCHED
from emem_ros.nodes.ros.tf_listener import TfListener
from emem_ros.planning.navigation.grid import Grid
from emem_ros.planning.robot import BasePose

_SILENT_S = 10.0  # after this, a pose or a joint's position is no longer known
_GREY_AS_FREE = (
    "the map is free up to its edge and has no unknown cells, so its grey has probably been loaded as free: "
    "set free_thresh to 0.196 in its YAML file. Until then, goals keep to what the walls enclose"
)
_ON_THE_CHARGER = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


@dataclass(frozen=True)
class StateSettings(Checked):
    map_frame: str = setting("map", "The frame of the map and of the memory")
    base_frame: str = setting("base_link", "The frame of the base, with x forward")
    joint_states_topic: str = setting("joint_states", "Where the head's joints are measured")
    run_stop_topic: str = setting("is_runstopped", "True while the run-stop is pressed: a topic or topic.field")
    battery_topic: str = setting("battery_state", "The charge: a sensor_msgs/BatteryState, a number or topic.field")
    battery_range: tuple[float, float] = setting((0.0, 1.0), "The readings of an empty and of a full battery")
    charging_topic: str = setting("", "True while on the charger; empty to go by the BatteryState alone")


class RobotState:
    def __init__(self, node: Node, diagnostics: Diagnostics, settings: StateSettings):
        if not settings.battery_range[0] < settings.battery_range[1]:
            raise InputError(f"battery_range must go from empty up to full, not {list(settings.battery_range)}")
        self.grid: Grid | None = None
        self.floor_z = 0.0
        self._diagnostics, self._frames = diagnostics, (settings.map_frame, settings.base_frame)
        self._battery_range = settings.battery_range
        self._joints: dict[str, tuple[float, float]] = {}  # position, and when it arrived
        self._pose_stamp: tuple[float | None, float] = (None, 0.0)  # the newest, and when it last changed
        self._transforms = TfListener(node, diagnostics.drop).buffer
        names = settings.run_stop_topic, settings.battery_topic, settings.charging_topic
        self._readings = self._run_stop, self._battery, self._charger = [Reading(node, diagnostics, n) for n in names]
        node.create_subscription(OccupancyGrid, "map", self._on_map, LATCHED)
        if settings.joint_states_topic:
            node.create_subscription(JointState, settings.joint_states_topic, self._on_joints, qos_profile_sensor_data)

    def refresh(self) -> None:
        """Call it now and then, on the executor."""
        self.pose()  # which notices when the transforms stop, even if no task asks
        self._measure_floor()
        for reading in self._readings:
            reading.follow_publishers()

    @property
    def run_stopped(self) -> bool:
        return bool(self._run_stop.value)

    @property
    def battery(self) -> float | None:
        """Drivers give NaN for what they do not measure, and some give percent for a share."""
        level, (empty, full) = self._battery.value, self._battery_range
        if level is None or not math.isfinite(level):
            return None
        level = level / 100 if full == 1 and level > 1.5 else level
        return min(max((level - empty) / (full - empty), 0.0), 1.0)

    @property
    def charging(self) -> bool:
        """Some drivers give no status, only a current."""
        state = self._battery.message
        if not isinstance(state, BatteryState):
            return bool(self._charger.value)
        if state.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_UNKNOWN and not self._charger.name:
            return state.current > 0
        return bool(self._charger.value) or state.power_supply_status in _ON_THE_CHARGER

    @property
    def unheard(self) -> str:
        return next((reading.name for reading in self._readings if reading.is_unheard), "")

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

    def _measure_floor(self) -> None:
        """A base frame may be at the axle. By REP 120, its footprint is on the floor."""
        map_frame, base = self._frames
        for frame in (base, base.replace("base_link", "base_footprint")):
            with contextlib.suppress(TransformError):
                self.floor_z = self._transforms.lookup(map_frame, frame).position[2]

    def _on_map(self, message: Any) -> None:
        try:
            grid = grid_of(message)
        except InputError as error:
            self._diagnostics.drop("maps", error)
            return
        self._diagnostics.problem("map", _GREY_AS_FREE if grid.has_lost_its_unknown else None)
        if not is_same(self.grid, grid):
            self.grid = grid

    def _on_joints(self, message: Any) -> None:
        now = time.monotonic()
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position):
                self._joints[name] = position, now
