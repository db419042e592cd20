"""Sentences as vectors, for questions in plain words and for rules that carry over to words nobody listed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from emem_ros.geometry.pose import Floats
from emem_ros.perception.models import check_tokenizer, choose_device, loading, pretrained

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BATCH = 64
MAX_TOKENS = 128


class TextEmbedder:
    """An `Embedder` over any mean-pooled transformers encoder. It loads on first use, or by `load`."""

    def __init__(self, name: str = DEFAULT_MODEL, *, device: str = "cpu") -> None:
        self.name = name
        self._device = device

    def load(self) -> None:
        """Raises `ModelError` now rather than at the first question."""
        self.embed(["cup"])

    def embed(self, texts: Sequence[str]) -> Floats:
        tokenizer, model = self._parts
        import torch

        vectors = [np.zeros((0, model.config.hidden_size), np.float32)]
        for start in range(0, len(texts), BATCH):
            batch = list(texts[start : start + BATCH])
            tokens = tokenizer(batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
            with torch.inference_mode():
                states = model(**tokens.to(model.device)).last_hidden_state
                sums = (states * tokens["attention_mask"].unsqueeze(-1)).sum(dim=1)
                vectors.append(torch.nn.functional.normalize(sums.float(), dim=1).cpu().numpy())
        return np.concatenate(vectors)

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with loading(self.name):
            from transformers import AutoModel, AutoTokenizer

            model = pretrained(AutoModel, self.name).to(choose_device(self._device)).eval()
            tokenizer = pretrained(AutoTokenizer, self.name)
        check_tokenizer(tokenizer, self.name)
        return tokenizer, model
