"""Chooses a detector by its name."""

from __future__ import annotations

import importlib.util
from pathlib import Path

from emem_ros.common.errors import ModelError
from emem_ros.perception.detectors.detector import Detector
from emem_ros.perception.models import Notify, log_warning

DEFAULT_MODEL = "yolo11n.pt"
FALLBACK_MODEL = "facebook/detr-resnet-50"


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
    from emem_ros.perception.detectors.yolo import YoloDetector, fastest, find_weights

    def yolo(model: str) -> Detector:
        if importlib.util.find_spec("ultralytics") is None:
            raise ModelError(f"{model} needs the ultralytics package, which is not installed")
        if backend == "auto":
            return fastest(find_weights(model), device, min_score, notify)
        return YoloDetector(find_weights(model), backend=backend, device=device, min_score=min_score)

    if not name:
        try:
            return yolo(DEFAULT_MODEL)
        except ModelError as error:
            notify(f"Using {FALLBACK_MODEL} as the detector, because {error}")
            return TransformersDetector(FALLBACK_MODEL, device=device, min_score=min_score)
    if is_yolo(name):
        return yolo(name)
    if backend not in ("auto", "torch"):
        raise ModelError(f"the {backend} back end runs YOLO models only, and {name} is not one")
    return TransformersDetector(name, device=device, min_score=min_score)


def is_yolo(name: str) -> bool:
    path = Path(name).expanduser()
    if path.is_dir():
        return not (path / "config.json").exists()
    return path.suffix in (".pt", ".onnx", ".engine") or ("/" not in name and name.startswith("yolo"))
