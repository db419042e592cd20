"""An open-vocabulary detector of transformers, such as OWLv2 or Grounding DINO: it finds things by description."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.models import choose_device, loading, pretrained

DEFAULT_MIN_SCORE = 0.25


def takes_prompts(name: str) -> bool:
    with loading(name):
        from transformers import AutoConfig
        from transformers.models.auto.modeling_auto import MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES

        return pretrained(AutoConfig, name).model_type in MODEL_FOR_ZERO_SHOT_OBJECT_DETECTION_MAPPING_NAMES


class PromptedDetector:
    def __init__(self, name: str, prompts: Sequence[str], *, device: str = "auto", min_score: float = 0.0) -> None:
        self.name = name
        self.labels = frozenset(prompts)
        self._min_score = min_score or DEFAULT_MIN_SCORE
        with loading(name):
            from transformers import pipeline

            model = str(Path(name).expanduser())
            self._pipeline = pipeline("zero-shot-object-detection", model, device=choose_device(device))
        ending = "." if "grounding-dino" in self._pipeline.model.config.model_type else ""  # as it was trained
        self._prompts = {label.lower().rstrip(".") + ending if ending else label: label for label in sorted(prompts)}

    def detect(self, rgb: Rgb) -> list[Box2D]:
        found = self._pipeline(Image.fromarray(rgb), candidate_labels=list(self._prompts), threshold=self._min_score)
        edges = "xmin", "ymin", "xmax", "ymax"
        return [
            Box2D(self._prompts[each["label"]], tuple(each["box"][edge] for edge in edges), each["score"])
            for each in found
        ]
