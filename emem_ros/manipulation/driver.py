"""What the server needs of `stretch_driver` and the camera, and the measures of a Stretch 3 and its gripper."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, Protocol

from emem_ros.geometry.pose import Pose
from emem_ros.perception.camera.frame import Frame
from emem_ros.planning.job import Job

Mode = Literal["navigation", "position", "trajectory"]

ACTION = "/stretch_controller/follow_joint_trajectory"
LIFT, ARM, APERTURE, FINGER = "joint_lift", "wrist_extension", "gripper_aperture", "joint_gripper_finger_left"
YAW, PITCH, ROLL = "joint_wrist_yaw", "joint_wrist_pitch", "joint_wrist_roll"
PAN, TILT = "joint_head_pan", "joint_head_tilt"
TRANSLATE, ROTATE = "translate_mobile_base", "rotate_mobile_base"  # by so much, in position mode
LIMITS = {
    LIFT: (0.0, 1.1),
    ARM: (0.0, 0.52),
    YAW: (-1.75, 4.0),
    PITCH: (-1.57, 0.56),
    ROLL: (-3.14, 3.14),
    PAN: (-3.9, 1.5),
    TILT: (-1.53, 0.79),
    APERTURE: (-0.12, 0.19),  # below 0, the fingers' springs press
}
APERTURE_PER_RAD = 0.342  # the driver's, of a finger's angle
CONTACT = "contact detected"  # in the error of a goal that a joint's guard has stopped

# In the base's frame. The arm extends to the right, along -y.
GRASP_CENTRE = (-0.0213, -0.395, 0.11)  # between the fingertips, with the lift and the arm at 0, and the wrist straight
TURNING_RADIUS_M = 0.3
EYE_M = 1.3
STOWED = {LIFT: 0.4, ARM: 0.0, YAW: 2.3, PITCH: 0.0, ROLL: 0.0}  # within that radius, and level for what it holds


class Driver(Protocol):
    def move(self, joints: Mapping[str, float]) -> Job:
        """One point of a trajectory. The driver may report success before the joints are there."""

    def switch(self, mode: Mode) -> Job:
        """Nav2 can drive the base in navigation mode alone."""

    def joints(self) -> Mapping[str, float]:
        """As last measured; empty before that."""

    def base(self, frame: Literal["map", "odom"]) -> Pose | None: ...

    def frame(self, after: float) -> Frame | None:
        """Depth that was taken after a time, if there is any yet, with the camera's pose in the base's frame."""

    def now(self) -> float: ...

    def is_run_stopped(self) -> bool: ...
