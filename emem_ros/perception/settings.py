"""What a user can set in perception. The node declares each field as a parameter."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from emem_ros.errors import InputError, unknown

BACKENDS = ("torch", "openvino", "onnx")
QOS = ("best_effort", "reliable")
AXES = ("auto", "optical", "body")


def _setting(default: Any, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True)
class PerceptionSettings:
    detector: str = _setting("", "YOLO weights or a transformers detector, by hub name or path; empty for the default")
    backend: str = _setting("torch", "What runs a YOLO model: torch, openvino or onnx", choices=BACKENDS)
    device: str = _setting("auto", "auto (CUDA where present), cpu, cuda or cuda:N")
    min_score: float = _setting(0.0, "Weaker boxes are dropped; 0 for the detector's own default", min=0.0, max=1.0)
    max_range_m: float = _setting(10.0, "Things further away than this get no position", min=0.1, max=1000.0)
    appearance_model: str = _setting("", "An image encoder such as facebook/dinov2-small; empty to go by colour")
    picture_period_s: float = _setting(1.0, "Time between pictures for the scene memory; 0 for none", min=0.0, max=1e6)
    blur_people: bool = _setting(True, "Blur people in those pictures")
    supports_period_s: float = _setting(2.0, "Time between searches for furniture's planes; 0: none", min=0.0, max=1e6)

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True)
class CameraSettings:
    color_topic: str = _setting("camera/color/image_raw", "Colour images; add /compressed for compressed ones")
    depth_topic: str = _setting("camera/depth/image_raw", "Depth images; add /compressedDepth for compressed ones")
    camera_info_topic: str = _setting("camera/color/camera_info", "The colour camera's CameraInfo")
    depth_info_topic: str = _setting("", "CameraInfo of depth that is not aligned; empty for the one beside the depth")
    localization_topic: str = _setting("amcl_pose", "An optional PoseWithCovarianceStamped: how sure the pose is")
    qos: str = _setting("best_effort", "Of the camera's topics: best_effort or reliable", choices=QOS)
    map_frame: str = _setting("map", "The fixed frame that objects are remembered in")
    camera_frame: str = _setting("", "The TF frame of colour and depth, where the images name a wrong one")
    camera_axes: str = _setting("auto", "That frame is optical (z forward) or body (x forward); or auto", choices=AXES)
    depth_scale: float = _setting(0.001, "Metres per unit of 16-bit depth", min=1e-6, max=1.0)
    pair_within_s: float = _setting(0.05, "The most by which colour and depth stamps may differ", min=0.0, max=10.0)
    transform_wait_s: float = _setting(2.0, "How long a frame waits for its transform", min=0.0, max=60.0)
    source: str = _setting("", "This camera's name in the memory; empty for its namespace and frame")

    def __post_init__(self) -> None:
        _check(self)


def info_topic_beside(image_topic: str) -> str:
    """Where image_transport's convention puts an image topic's CameraInfo."""
    raw = image_topic.removesuffix("/compressedDepth").removesuffix("/compressed")
    return "".join(raw.rpartition("/")[:2]) + "camera_info"


def _check(settings: Any) -> None:
    for setting in fields(settings):
        value, limits = getattr(settings, setting.name), setting.metadata
        if "choices" in limits and value not in limits["choices"]:
            raise unknown(setting.name, value, limits["choices"])
        if "min" in limits and not limits["min"] <= value <= limits["max"]:
            raise InputError(f"{setting.name} must be from {limits['min']:g} to {limits['max']:g}, not {value}")
