"""Pictures and words as vectors of one space, from a model such as SigLIP or CLIP."""

from __future__ import annotations

import hashlib
import io
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from emem_ros.common.errors import ModelError
from emem_ros.geometry.pose import Floats
from emem_ros.model.view import IMAGE_TEXT_MODEL
from emem_ros.perception.models import cache_folder, check_tokenizer, choose_device, loading, pretrained

BATCH = 8
MANY_TEXTS = 50  # so many at once are a fixed vocabulary, whose vectors are kept on disk


class ImageTextEmbedder:
    """An `ImageTextModel` over transformers. It loads on first use; if that fails, each use raises `ModelError`."""

    def __init__(self, name: str = IMAGE_TEXT_MODEL, *, device: str = "auto") -> None:
        self.name = name
        self._device = device
        self._failure: ModelError | None = None
        self._lock = threading.Lock()  # a node embeds on one thread, and answers on others

    def embed_images(self, jpegs: Sequence[bytes]) -> Floats:
        model, vectors = self._model, []
        for start in range(0, len(jpegs), BATCH):
            images = [_squared(jpeg) for jpeg in jpegs[start : start + BATCH]]
            pixels = self._processor(images=images, return_tensors="pt").to(device=model.device, dtype=model.dtype)
            vectors.append(_unit_rows(model.get_image_features, pixels))
        return np.concatenate(vectors)

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        if len(texts) < MANY_TEXTS:
            return self._embed_texts(texts)
        file = cache_folder() / f"words-{hashlib.sha256(repr([self.name, *texts]).encode()).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(file))
        vectors, unfinished = self._embed_texts(texts), file.with_suffix(f".{os.getpid()}.npy")
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            np.save(unfinished, vectors)
            unfinished.replace(file)
        return vectors

    def _embed_texts(self, texts: Sequence[str]) -> Floats:
        model, vectors = self._model, []
        length = model.config.text_config.max_position_embeddings  # SigLIP reads its last token, so it has to be full
        for start in range(0, len(texts), 4 * BATCH):
            batch = [text.lower() for text in texts[start : start + 4 * BATCH]]
            with self._lock:
                ids = self._tokenizer(
                    batch, padding="max_length", truncation=True, max_length=length, return_tensors="pt"
                )
            vectors.append(_unit_rows(model.get_text_features, {"input_ids": ids["input_ids"].to(model.device)}))
        return np.concatenate(vectors)

    @property
    def _model(self) -> Any:
        with self._lock:
            return self._loaded

    @cached_property
    def _loaded(self) -> Any:
        if self._failure:
            raise self._failure
        try:
            with loading(self.name):
                from transformers import AutoImageProcessor, AutoModel, PreTrainedTokenizerFast

                device = choose_device(self._device)
                self._processor = pretrained(AutoImageProcessor, self.name)
                self._tokenizer = pretrained(PreTrainedTokenizerFast, self.name)
                check_tokenizer(self._tokenizer, self.name)
                model = pretrained(AutoModel, self.name)
                if not hasattr(model, "get_text_features"):
                    raise ModelError(f"{self.name} is no image-text model such as {IMAGE_TEXT_MODEL}")
                return model.to(device, _precision(device)).eval()
        except ModelError as error:
            self._failure = error
            raise


def _precision(device: str) -> Any:
    """Bfloat16 is twice as fast on a CPU that has instructions for it, and many times slower on any other."""
    import torch

    if device.startswith("cuda"):
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def _squared(jpeg: bytes) -> Any:
    """On the colour of its own border, so that a pen keeps its shape and gets no neighbours."""
    from PIL import Image, ImageOps

    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    pixels = np.asarray(image)
    border = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return ImageOps.pad(image, (224, 224), color=tuple(border.astype(int).tolist()))


def _unit_rows(features: Any, inputs: Any) -> Floats:
    import torch

    with torch.inference_mode():
        output = features(**inputs)
        rows = getattr(output, "pooler_output", output)  # transformers 4 gives the tensor itself
        return np.asarray(torch.nn.functional.normalize(rows.float(), dim=1).cpu())
