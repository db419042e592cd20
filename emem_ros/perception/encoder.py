"""Appearance from an image encoder such as DINOv2, which tells apart things of one colour."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from emem_ros.model.view import Embedding, PixelBox
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.models import choose_device, loading, precision_for, pretrained

CROP_PX = 224
COLOR_SHARE = 0.35  # encoders rate a red and a blue mug nearly the same, so colour keeps a say


class ImageEncoder:
    def __init__(self, name: str, *, device: str = "auto") -> None:
        self.name = name
        with loading(name):
            from transformers import AutoImageProcessor, AutoModel

            device = choose_device(device)
            self._processor = pretrained(AutoImageProcessor, name)
            model = pretrained(AutoModel, name)
            self._model = getattr(model, "vision_model", model).to(device, precision_for(device)).eval()

    def refine(self, rgb: Rgb, boxes: Sequence[PixelBox], by_color: Sequence[Embedding], turns: int) -> list[Embedding]:
        """Joins each colour embedding with the encoding of its box, turned upright."""
        import torch

        image = Image.fromarray(rgb)
        regions = [tuple(np.clip(box, 0, image.size * 2).tolist()) for box in boxes]
        crops = [image.resize((CROP_PX, CROP_PX), box=region).rotate(90 * turns) for region in regions]
        pixels = self._processor(images=crops, return_tensors="pt")["pixel_values"]
        with torch.inference_mode():
            states = self._model(pixel_values=pixels.to(self._model.device, self._model.dtype)).last_hidden_state
            pooled = states[:, 0] if states.ndim == 3 else states.mean(dim=(2, 3))
            vectors = torch.nn.functional.normalize(pooled.float(), dim=1).cpu().numpy() * math.sqrt(1 - COLOR_SHARE)
        return [
            Embedding(f"{self.name}+{color.model}", np.append(vector, color.vector * math.sqrt(COLOR_SHARE)))
            for vector, color in zip(vectors, by_color, strict=True)
        ]
