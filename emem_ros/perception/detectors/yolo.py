"""Ultralytics YOLO, with masks where the weights have them, on PyTorch, OpenVINO or ONNX Runtime."""

from __future__ import annotations

import importlib.util
import os
import sys
import timeit
from collections.abc import Container
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from emem_ros.common.errors import ModelError
from emem_ros.perception.camera.frame import Mask, Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.detectors.yolo_export import exported
from emem_ros.perception.models import Notify, choose_device, hub_file, loading

DEFAULT_MIN_SCORE = 0.35
HUB_REPOSITORIES = {"yolo11": "Ultralytics/YOLO11", "yolov8": "Ultralytics/YOLOv8", "yolo26": "Ultralytics/YOLO26"}


def import_ultralytics() -> Any:
    """Ultralytics, kept from installing packages, fetching files or reporting usage while a robot runs."""
    for variable, value in (("YOLO_OFFLINE", "true"), ("YOLO_AUTOINSTALL", "false"), ("YOLO_VERBOSE", "false")):
        os.environ.setdefault(variable, value)
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]  # OpenVINO then does without it
    plain_open = Image.open
    import ultralytics

    Image.open = plain_open  # it puts in one of its own, which answers a damaged image with an ImportError
    return ultralytics


def find_weights(name: str) -> Path:
    """Weights from a file, a folder that holds some, `owner/repository/file.pt`, or a name such as `yolo11s-seg`."""
    path = Path(name).expanduser()
    if path.is_file() or any(path.glob("*.xml")):  # an OpenVINO model is a folder
        return path
    if path.is_dir():
        found = [*path.glob("best.pt"), *path.glob("weights/best.pt")][:1] or sorted(path.glob("*.pt"))
        if len(found) != 1:
            raise ModelError(f"{name} should hold a transformers config.json or one .pt file, and has {len(found)}")
        return found[0]
    with loading(name):
        if name.count("/") == 2 and not name.startswith(("/", ".", "~")):
            return hub_file(*name.rsplit("/", 1))
        if "/" not in name and name[:6] in HUB_REPOSITORIES:
            return hub_file(HUB_REPOSITORIES[name[:6]], name.removesuffix(".pt") + ".pt")
    raise ModelError(f"{name} will not load: there is no such file")


class YoloDetector:
    def __init__(self, weights: Path, *, backend: str = "torch", device: str = "auto", min_score: float = 0.0) -> None:
        self.name, self.backend, self._channels = str(weights), backend, slice(None)
        with loading(weights):
            ultralytics = import_ultralytics()
            self.device = choose_device(device) if backend == "torch" else "cpu"
            self._model = ultralytics.YOLO(str(weights))
            if self._model.task not in ("detect", "segment", "pose"):
                raise ModelError(
                    f"{weights} is a model for the task {self._model.task!r}, which gives no upright boxes"
                )
            self._options = {"conf": min_score or DEFAULT_MIN_SCORE, "device": self.device, "verbose": False}
            self._options |= precision_options(self.device, ultralytics.utils.DEFAULT_CFG_DICT)
            if backend != "torch" and weights.suffix == ".pt":
                self._options["imgsz"] = image_px = self._model.overrides.get("imgsz", 640)
                self._model = ultralytics.YOLO(str(exported(ultralytics, weights, backend, image_px)), self._model.task)
            is_eager = backend == "torch" and weights.suffix == ".pt"
            ours = _taking_rgb(self._model.task_map[self._model.task]["predictor"], is_eager)
            self._options["predictor"] = ours
            self.detect(np.zeros((480, 640, 3), np.uint8))  # whatever is going to fail fails now
            if not isinstance(self._model.predictor, ours):  # YOLOE keeps its own
                self._channels = slice(None, None, -1)
            self.labels = frozenset(self._model.predictor.model.names.values())

    def detect(self, rgb: Rgb) -> list[Box2D]:
        [result] = self._model.predict(rgb[..., self._channels], **self._options)
        rows = result.boxes.data.tolist()
        masks = [None] * len(rows) if result.masks is None else _unpadded(result.masks.data, rgb)
        return [
            Box2D(result.names[int(row[5])], tuple(row[:4]), row[4], mask)
            for row, mask in zip(rows, masks, strict=True)
        ]


def fastest(weights: Path, device: str, min_score: float, notify: Notify) -> YoloDetector:
    """On a CPU: OpenVINO, if it is installed and runs these weights faster than PyTorch does."""
    eager = YoloDetector(weights, device=device, min_score=min_score)
    if eager.device != "cpu" or weights.suffix != ".pt" or importlib.util.find_spec("openvino") is None:
        return eager
    try:
        converted = YoloDetector(weights, backend="openvino", min_score=min_score)
    except ModelError as error:
        notify(f"Using PyTorch rather than OpenVINO, because {error}")
        return eager
    picture = np.zeros((480, 640, 3), np.uint8)
    return min(eager, converted, key=lambda each: min(timeit.repeat(partial(each.detect, picture), number=1)))


def precision_options(device: str, known_options: Container[str]) -> dict[str, object]:
    """Half precision on CUDA, under whichever name this version of Ultralytics has for it."""
    if not device.startswith("cuda"):
        return {}
    return {"quantize": 16} if "quantize" in known_options else {"half": True}


def _taking_rgb(predictor: Any, channels_last: bool) -> type:
    """Ultralytics wants BGR and turns it into planes. PyTorch's convolutions are quickest on pixels as they come."""
    import torch

    class RgbPredictor(predictor):
        def preprocess(self, images: list[Rgb]) -> Any:
            [padded] = self.pre_transform(images)
            pixels = (
                torch.from_numpy(np.require(padded, requirements=("C", "W"))[None]).to(self.device).permute(0, 3, 1, 2)
            )
            pixels = pixels if channels_last else pixels.contiguous()
            return (pixels.half() if self.model.fp16 else pixels.float()).div_(255)

    return RgbPredictor


def _unpadded(masks: Any, rgb: Rgb) -> list[Mask]:
    """YOLO's masks span its padded input; ours span the image."""
    height, width = masks.shape[1:]
    scale = min(height / rgb.shape[0], width / rgb.shape[1])
    rows, columns = round(rgb.shape[0] * scale), round(rgb.shape[1] * scale)
    top, left = (height - rows) // 2, (width - columns) // 2
    return list(masks[:, top : top + rows, left : left + columns].bool().cpu().numpy())
