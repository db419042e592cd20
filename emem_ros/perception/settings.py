"""What a user can set in perception. The node declares each field as a parameter."""

from __future__ import annotations

from dataclasses import dataclass

from emem_ros.common.settings import Checked, setting
from emem_ros.geometry.transforms import CORRECTION_HOLD_S

BACKENDS = ("torch", "openvino", "onnx")
QOS = ("auto", "best_effort", "reliable")
AXES = ("auto", "optical", "body")


@dataclass(frozen=True)
class PerceptionSettings(Checked):
    detector: str = setting("", "YOLO weights or a transformers detector, by hub name or path; empty for the default")
    backend: str = setting(
        "auto", "What runs YOLO: torch, openvino, onnx, or auto for the faster", choices=("auto", *BACKENDS)
    )
    device: str = setting("auto", "auto (CUDA where present), cpu, cuda or cuda:N")
    min_score: float = setting(0.0, "Weaker boxes are dropped; 0 for the detector's own default", 0.0, 1.0)
    max_range_m: float = setting(10.0, "Things further away than this get no position", 0.1, 1000.0)
    appearance_model: str = setting("", "An image encoder such as facebook/dinov2-small; empty to go by colour")
    unnamed_period_s: float = setting(0.5, "Time between searches for things of no class; 0 for none", 0.0, 1e6)
    picture_period_s: float = setting(1.0, "Time between pictures for the scene memory; 0 for none", 0.0, 1e6)
    blur_people: bool = setting(True, "Blur people in those pictures")
    supports_period_s: float = setting(2.0, "Time between searches for furniture's planes; 0: none", 0.0, 1e6)


@dataclass(frozen=True)
class CameraSettings(Checked):
    color_topic: str = setting("camera/color/image_raw", "Colour images; add /compressed for compressed ones")
    depth_topic: str = setting("camera/depth/image_raw", "Depth images; add /compressedDepth for compressed ones")
    cloud_topic: str = setting("", "A PointCloud2 to use in place of depth images")
    camera_info_topic: str = setting("camera/color/camera_info", "The colour camera's CameraInfo")
    depth_info_topic: str = setting("", "CameraInfo of depth that is not aligned; empty for the one beside the depth")
    localization_topic: str = setting("amcl_pose", "An optional PoseWithCovarianceStamped: how sure the pose is")
    qos: str = setting("auto", "Of the camera's topics: best_effort, reliable, or auto for theirs", choices=QOS)
    map_frame: str = setting("map", "The fixed frame that objects are remembered in")
    camera_frame: str = setting("", "The TF frame of colour and depth, where the images name a wrong one")
    camera_axes: str = setting("auto", "That frame is optical (z forward) or body (x forward); or auto", choices=AXES)
    rectified: bool = setting(False, "Colour is rectified, though its topic's name does not say so")
    depth_scale: float = setting(0.001, "Metres per unit of 16-bit depth", 1e-6, 1.0)
    pair_within_s: float = setting(0.05, "The most by which colour and depth stamps may differ", 0.0, 10.0)
    transform_wait_s: float = setting(2.0, "How long a frame waits for its transform", 0.0, 60.0)
    localization_hold_s: float = setting(CORRECTION_HOLD_S, "For how long the last map -> odom holds", 0.0, 1e6)
    source: str = setting("", "This camera's name in the memory; empty for its namespace and frame")
    other_cameras: tuple[str, ...] = setting((), "More cameras for the same models: a preset or parameter file each")

    @property
    def range_topic(self) -> str:
        return self.cloud_topic or self.depth_topic


def info_topic_beside(image_topic: str) -> str:
    """Where image_transport's convention puts an image topic's CameraInfo."""
    raw = image_topic.removesuffix("/compressedDepth").removesuffix("/compressed")
    return "".join(raw.rpartition("/")[:2]) + "camera_info"
