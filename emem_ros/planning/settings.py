"""The planner's settings. The planner node declares each as a parameter."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting
from emem_ros.planning.schedule import Schedule

NEVER_ASK_S = 1e6


@dataclass(frozen=True)
class Settings(Checked):
    interruption_cost_s: float = setting(
        30.0, "Robot time that one question to a person is worth; 0 always asks, 1e6 never", 0.0, NEVER_ASK_S
    )
    answer_timeout_s: float = setting(60.0, "How long a question waits before the robot goes on alone", 0.1, 3600.0)
    task_timeout_s: float = setting(1800.0, "Time after which a task is stopped; pauses do not count", 0.1, 86400.0)
    job_timeout_s: float = setting(
        120.0, "Time for a step of manipulation; a drive gets four times its usual time on top", 0.1, 3600.0
    )
    navigation_timeout_s: float = setting(60.0, "How long a drive waits for Nav2 to become active", 0.0, 3600.0)
    view_timeout_s: float = setting(30.0, "How long a look waits for the camera before the task fails", 0.1, 600.0)
    look_frames: int = setting(6, "The most frames that one look lingers for", 1, 100)
    glance: bool = setting(True, "Glance left and right after each subtask")
    source: str = setting("", "This robot's camera in the memory, or its namespace; if none fits, any counts")
    robot_name: str = setting("", "In a fleet, it holds things at `<robot_name>/gripper`; by default its namespace")
    keep_out: tuple[str, ...] = setting((), "Rooms or places that the robot never drives into")

    rescan_budget_s: float = setting(300.0, "Time for one rescan, with the way back", 1.0, 86400.0)
    rescan_rest_s: float = setting(300.0, "Time on the robot's clock from a task or rescan to a rescan", 0.0, 1e7)
    patrol_times: tuple[str, ...] = setting((), "When to drive off unasked on a patrol, such as 08:00 or mon-fri 18:30")
    quiet_hours: tuple[str, ...] = setting((), "Times of day with no rescans or patrols, such as 22:00-07:00")
    time_zone: str = setting("", "Of patrols and quiet hours, such as Europe/Paris; empty for this computer's")
    min_battery: float = setting(0.3, "The charge, from 0 to 1, below which there are no rescans or patrols", 0.0, 1.0)

    base_radius_m: float = setting(0.25, "The base's radius", 0.05, 2.0)
    speed_m_s: float = setting(
        0.3, "The base's usual speed, which weighs travel against looks and questions", 0.01, 5.0
    )
    goal_tolerance_m: float = setting(0.25, "How far short of a goal Nav2 may stop: its xy_goal_tolerance", 0.0, 2.0)
    reach_m: float = setting(1.0, "From the base's centre to the farthest point that the arm works at", 0.2, 3.0)
    stows_arm: bool = setting(False, "The manipulation server also takes the steps `stow` and `offer`")
    stand_off_m: float = setting(1.2, "The best distance from which to look at a small thing", 0.3, 10.0)
    view_range_m: float = setting(2.0, "The farthest at which the detector finds a small thing", 0.5, 20.0)
    camera_height_m: float = setting(1.2, "The camera's height over the floor", 0.0, 5.0)
    field_of_view_rad: float = setting(1.05, "The camera's field of view, from left to right", 0.2, math.tau)
    pan_min_rad: float = setting(-1.5, "How far the head turns right", -math.tau, 0.0)
    pan_max_rad: float = setting(1.5, "How far the head turns left", 0.0, math.tau)
    tilt_min_rad: float = setting(-1.0, "How far the head tilts down", -math.pi / 2, 0.0)
    tilt_max_rad: float = setting(0.4, "How far the head tilts up", 0.0, math.pi / 2)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("stand_off_m", "reach_m"):
            if getattr(self, name) <= self.base_radius_m:
                raise InputError(f"{name} must be more than base_radius_m, {self.base_radius_m:g}")
        if self.stand_off_m > self.view_range_m:
            raise InputError(f"stand_off_m must be no more than view_range_m, {self.view_range_m:g}")
        self.schedule.is_quiet(0.0)  # refuses what it cannot read

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.quiet_hours, self.patrol_times, self.time_zone)
