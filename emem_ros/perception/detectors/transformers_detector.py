"""Any object detector of the transformers library: DETR, RT-DETR, YOLOS and the like."""

from __future__ import annotations

import numpy as np

from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D
from emem_ros.perception.models import choose_device, loading, precision_for, pretrained

DEFAULT_MIN_SCORE = 0.5
DEFAULT_MIN_SOFTMAX_SCORE = 0.7  # DETR and YOLOS, which have a class for "nothing", score everything higher
MIN_PERSON_SCORE = 0.3  # better to blur a coat than to miss a face
LONGEST_SIDE_PX = 640
# COCO numbers 91 classes and has examples of 80. To claim the others would make every frame a vain search for a plate.
COCO_IDS = 91
NEVER_ANNOTATED = {"street sign", "hat", "shoe", "eye glasses", "plate", "mirror", "window", "desk", "door", "blender"}


class TransformersDetector:
    def __init__(self, name: str, *, device: str = "auto", min_score: float = 0.0) -> None:
        self.name = name
        self._min_score = min_score
        with loading(name):
            from transformers import AutoImageProcessor, AutoModelForObjectDetection

            self.device = choose_device(device)
            self._processor = pretrained(AutoImageProcessor, name)
            self._model = pretrained(AutoModelForObjectDetection, name)
            self._model.to(self.device, precision_for(self.device)).eval()
        self._names: dict[int, str] = self._model.config.id2label
        labels = frozenset(self._names.values()) - {"N/A"}
        self.labels = labels - NEVER_ANNOTATED if len(self._names) == COCO_IDS and "zebra" in labels else labels

    def detect(self, rgb: Rgb) -> list[Box2D]:
        import torch

        inputs = self._processor(images=np.array(rgb), return_tensors="pt", **self._sizing(rgb))
        with torch.inference_mode():
            outputs = self._model(**inputs.to(device=self.device, dtype=self._model.dtype))
        outputs.logits, outputs.pred_boxes = outputs.logits.float(), outputs.pred_boxes.float()
        softmax = outputs.logits.shape[-1] > len(self._names)
        min_score = self._min_score or (DEFAULT_MIN_SOFTMAX_SCORE if softmax else DEFAULT_MIN_SCORE)
        [found] = self._processor.post_process_object_detection(
            outputs, threshold=min(min_score, MIN_PERSON_SCORE), target_sizes=[rgb.shape[:2]]
        )
        labels = [self._names[number] for number in found["labels"].tolist()]
        return [
            Box2D(label, tuple(box), score)
            for label, box, score in zip(labels, found["boxes"].tolist(), found["scores"].tolist(), strict=True)
            if label in self.labels and (score >= min_score or label == "person")
        ]

    def _sizing(self, rgb: Rgb) -> dict[str, object]:
        """Models that take any size would enlarge a camera image to 800 px, for 3 times the time and no new detail."""
        if not self._processor.size.get("shortest_edge"):
            return {}
        if max(rgb.shape) == LONGEST_SIDE_PX:
            return {"do_resize": False}
        return {"size": {"shortest_edge": LONGEST_SIDE_PX, "longest_edge": LONGEST_SIDE_PX}}
