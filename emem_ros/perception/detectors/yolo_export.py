"""YOLO weights converted for OpenVINO or ONNX Runtime, once, into the user's cache."""

from __future__ import annotations

import hashlib
import importlib.util
import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

from emem_ros.common.errors import ModelError
from emem_ros.perception.models import cache_folder

NEEDS = {"openvino": ("openvino",), "onnx": ("onnx", "onnxruntime")}


def exported(ultralytics: Any, weights: Path, backend: str, image_px: Any) -> Path:
    if absent := [package for package in NEEDS[backend] if importlib.util.find_spec(package) is None]:
        raise ModelError(f"the {backend} back end needs more packages: pip install {' '.join(absent)}")
    digest = hashlib.sha256(weights.read_bytes() + ultralytics.__version__.encode()).hexdigest()[:16]
    target = cache_folder() / "exported" / (digest + (".onnx" if backend == "onnx" else "_openvino_model"))
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as work:  # Ultralytics writes beside the weights
            model = ultralytics.YOLO(shutil.copy(weights, Path(work, "model.pt")))
            options = {"simplify": False} if backend == "onnx" else {}  # ONNX Runtime simplifies it on loading
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of how torch is traced, which is nothing that a user can mend
                made = model.export(format=backend, imgsz=image_px, dynamic=True, device="cpu", **options)
            if not target.exists():  # another node may have been quicker
                Path(made).rename(target)
    return target
