"""What a 2D detector is, and how one is chosen by name."""

from __future__ import annotations

import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from emem_ros.common.errors import ModelError
from emem_ros.model.view import PixelBox
from emem_ros.perception.camera.frame import Mask, Rgb
from emem_ros.perception.models import Notify, log_warning

DEFAULT_MODEL = "yolo11n.pt"
FALLBACK_MODEL = "facebook/detr-resnet-50"


@dataclass(frozen=True, eq=False)
class Box2D:
    label: str
    box: PixelBox  # may overhang the image
    score: float = 1.0
    mask: Mask | None = None  # spans the whole image, at any resolution


class Detector(Protocol):
    @property
    def labels(self) -> frozenset[str]: ...

    def detect(self, rgb: Rgb) -> list[Box2D]: ...


def load_detector(
    name: str | None = None,
    *,
    backend: str = "torch",
    device: str = "auto",
    min_score: float = 0.0,
    notify: Notify = log_warning,
) -> Detector:
    """Loads the named model or raises `ModelError`. With no name: YOLO, or else DETR, which `notify` is told."""
    from emem_ros.perception.detectors.transformers_detector import TransformersDetector
    from emem_ros.perception.detectors.yolo import YoloDetector, find_weights

    def yolo(model: str) -> Detector:
        if importlib.util.find_spec("ultralytics") is None:
            raise ModelError(f"{model} needs the ultralytics package, which is not installed")
        return YoloDetector(find_weights(model), backend=backend, device=device, min_score=min_score)

    if not name:
        try:
            return yolo(DEFAULT_MODEL)
        except ModelError as error:
            notify(f"Using {FALLBACK_MODEL} as the detector, because {error}")
            return TransformersDetector(FALLBACK_MODEL, device=device, min_score=min_score)
    if is_yolo(name):
        return yolo(name)
    if backend != "torch":
        raise ModelError(f"the {backend} back end runs YOLO models only, and {name} is not one")
    return TransformersDetector(name, device=device, min_score=min_score)


def is_yolo(name: str) -> bool:
    path = Path(name).expanduser()
    if path.is_dir():
        return not (path / "config.json").exists()
    return path.suffix in (".pt", ".onnx", ".engine") or ("/" not in name and name.startswith("yolo"))
