"""What a 2D detector is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from emem_ros.model.view import PixelBox
from emem_ros.perception.camera.frame import Mask, Rgb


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
