"""Checks of a frame, the weights and the GPU, in words that say how to mend what is wrong."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from emem_ros.common.errors import InputError, ModelError
from emem_ros.perception.camera.capture import Capture
from emem_ros.perception.camera.decoding import is_cloud
from emem_ros.perception.camera.stream import CameraStream
from emem_ros.perception.frame_checks import FrameFault, is_blind
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import PerceptionSettings

FEWEST_READINGS = 0.2  # as a share of the depth image


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "fault"]  # a note is worth knowing, and stops nothing
    subject: str
    text: str


def check_frame(stream: CameraStream, capture: Capture) -> Finding:
    try:
        frame = stream.decode(capture)
    except InputError as error:
        return Finding("fault", "frames", str(error))
    if frame.color is not None and is_blind(frame.color):
        return Finding("fault", "frames", f"{FrameFault.BLIND.value}. Check the lens cap, the light and the exposure")
    readings = np.isfinite(frame.depth_m)
    if readings.mean() < FEWEST_READINGS:
        mend = "Is the lens covered, or is everything too near, too far or in sunlight?"
        return Finding("fault", "frames", f"only {readings.mean():.0%} of the depth image has readings. {mend}")
    size = f"{frame.intrinsics.width}x{frame.intrinsics.height}"
    text = (
        f"{size}, with depth for {readings.mean():.0%} of it, {np.median(frame.depth_m[readings]):.1f} m at the median"
    )
    if not (capture.has_one_viewpoint or is_cloud(capture.depth)):
        return Finding(
            "note", "frames", f"{text}. Depth is not aligned with colour: that is done here, but faster by the driver"
        )
    return Finding("ok", "frames", text)


def check_models(settings: PerceptionSettings) -> Iterator[Finding]:
    notes: list[str] = []
    try:
        perception = Perception(settings, notify=notes.append)
        perception.load()
    except ModelError as error:
        mend = "Give `detector` a file or folder of weights, or start once with a network so that they are cached"
        yield Finding("fault", "weights", f"{error}. {mend}")
    else:
        detector = perception.detector
        yield Finding("ok", "weights", f"{getattr(detector, 'name', '')} knows {len(detector.labels)} labels")
    yield from (Finding("note", "weights", note) for note in notes)
    yield _check_gpu()


def _check_gpu() -> Finding:
    try:
        import torch
    except ImportError:
        return Finding("fault", "GPU", "torch is not installed: pip install torch torchvision")
    if torch.cuda.is_available():
        return Finding("ok", "GPU", f"{torch.cuda.get_device_name()}, in half precision")
    if shutil.which("nvidia-smi"):
        return Finding(
            "note", "GPU", f"torch {torch.__version__} cannot use it: install a build for this driver's CUDA"
        )
    return Finding("note", "GPU", "none, so models run on the CPU. For YOLO, backend: openvino is faster there")
