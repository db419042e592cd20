"""The topics that cross between Gazebo and ROS, each under one name on both sides."""

from typing import NamedTuple


class BridgedTopic(NamedTuple):
    topic: str
    ros_type: str
    gz_type: str
    to_ros: bool

    @property
    def argument(self) -> str:
        """As `ros_gz_bridge`'s `parameter_bridge` takes it."""
        return f"{self.topic}@{self.ros_type}{'[' if self.to_ros else ']'}gz.msgs.{self.gz_type}"


POSES = BridgedTopic("model/robot/pose", "tf2_msgs/msg/TFMessage", "Pose_V", to_ros=True)
COLOR = BridgedTopic("gz/camera/image", "sensor_msgs/msg/Image", "Image", to_ros=True)
DEPTH = BridgedTopic("gz/camera/depth_image", "sensor_msgs/msg/Image", "Image", to_ros=True)
CAMERA_INFO = BridgedTopic("gz/camera/camera_info", "sensor_msgs/msg/CameraInfo", "CameraInfo", to_ros=True)
TRIGGER = BridgedTopic("gz/camera/trigger", "std_msgs/msg/Bool", "Boolean", to_ros=False)
JOINTS = tuple(
    BridgedTopic(f"gz/{joint}", "std_msgs/msg/Float64", "Double", to_ros=False)
    for joint in ("left_wheel", "right_wheel", "head_pan", "head_tilt")
)

BRIDGED_TOPICS = (POSES, COLOR, DEPTH, CAMERA_INFO, TRIGGER, *JOINTS)
