"""The memory's settings. A node declares each as a parameter; a `--config` file sets them by name."""

from __future__ import annotations

from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from emem_ros.common.errors import InputError
from emem_ros.common.settings import Checked, setting

HOUR_S, DAY_S = 3600.0, 86400.0


@dataclass(frozen=True)
class Settings(Checked):
    time_zone: str = setting("UTC", "The home's time zone, such as Europe/Paris, for daily and weekly rhythm")
    learning: bool = setting(True, "Learn how things move; false keeps the configured validity periods")
    ignored_labels: tuple[str, ...] = setting(("person",), "Labels that a camera's frames never put in the memory")
    votes: int = setting(3, "Agreeing frames that create or move an object, or declare it gone", 1, 100)
    vote_interval_s: float = setting(1.0, "Time after which a parked camera's frame is a new vote", 0.0, HOUR_S)
    shift_m: float = setting(0.05, "The least shift that is a move, before range and pose error are added", 0.005, 2.0)
    max_range_m: float = setting(4.5, "Beyond this range a frame says nothing", 0.5, 50.0)
    localizer_sigma_m: float = setting(0.12, "The localiser's usual error, which registration takes out", 0.001, 1.0)
    localizer_sigma_rad: float = setting(0.07, "The same for its heading", 0.001, 0.5)
    lost_sigma_m: float = setting(0.35, "The stated pose error at which the robot counts as lost", 0.01, 100.0)
    max_turn_rate_rad_s: float = setting(0.8, "A camera that turns faster proves no absence", 0.01, 100.0)
    detector_recall: float = setting(0.8, "The chance that the detector finds a thing in plain view", 0.05, 0.999)
    false_alarm_rate: float = setting(0.02, "The chance that a frame's sighting of a known object is false", 0.0, 0.5)
    inspection_recall: float = setting(0.95, "The chance that a full inspection finds what is there", 0.05, 0.999)
    blocked_validity_s: float = setting(12 * HOUR_S, "How long `locked` and `full` hold", 1.0, 3650 * DAY_S)
    door_validity_s: float = setting(HOUR_S, "How long `open` and `closed` hold", 1.0, 3650 * DAY_S)
    scene_budget_mb: float = setting(200.0, "Disk space for keyframes; 0 keeps no pictures", 0.0, 1e6)
    retention_s: float = setting(90 * DAY_S, "How long history is kept; beliefs and habits stay", HOUR_S, 1e10)
    picture_retention_s: float = setting(90 * DAY_S, "How long pictures are kept", HOUR_S, 1e10)
    store_limit_mb: float = setting(1000.0, "The store's size, at which pictures and then old history go", 1.0, 1e7)
    private_rooms: tuple[str, ...] = setting((), "Rooms of which nothing that is seen is recorded")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.time_zone != "UTC":
            try:
                ZoneInfo(self.time_zone)
            except (ZoneInfoNotFoundError, ValueError, OSError):
                raise InputError(f"time_zone {self.time_zone!r} is not a name such as Europe/Paris") from None

    @property
    def store_bytes(self) -> float:
        """How full the store may get before it makes room: what is added until the next check has to fit too."""
        return 0.9 * 1e6 * self.store_limit_mb
