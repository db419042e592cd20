"""The loss on answers only, at the least cost: a shared prompt is read once, and only answers get logits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from emem_ros.agent.chat_model import ChatModel, shared_length
from emem_ros.agent.training.examples import Example

_WORTH_SHARING = 32  # tokens
_ROUND = 16  # lengths are multiples of this, since a CPU compiles and keeps a bfloat16 kernel for each shape


@dataclass(frozen=True)
class Encoded:
    """Each image still counts as one token here."""

    text: str
    tokens: list[int]
    answers: list[bool]  # for each token: whether it is of an answer, or the one that ends it
    images: tuple[Path, ...]


def encode(chat: ChatModel, example: Example) -> Encoded:
    text, spans = chat.render(example.messages)
    encoded = chat.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
    answers = [any(start < last and first <= end for start, end in spans) for first, last in encoded["offset_mapping"]]
    return Encoded(text, encoded["input_ids"], answers, example.images)


def summed_loss(chat: ChatModel, batch: Sequence[Encoded], share_prefix: bool) -> Any:
    """The cross-entropy of the answers' tokens. Examples with images come one at a time."""
    inputs, answers = _with_images(chat, batch[0]) if batch[0].images else _text(chat, batch, share_prefix)
    targets, predicts = inputs["input_ids"][answers], answers.roll(-1, dims=1)
    head = chat.network.get_output_embeddings()
    with head.register_forward_pre_hook(lambda _, hidden: (hidden[0][predicts],)):
        logits = chat.network(**inputs, use_cache=chat.cache_name in inputs).logits
    return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="sum")


def _text(chat: ChatModel, batch: Sequence[Encoded], share_prefix: bool) -> tuple[dict[str, Any], Any]:
    """Padding is at the end, where no answer attends to it, so it needs no mask."""
    shared = shared_length([each.tokens[: each.answers.index(True) - 1] for each in batch])
    shared = shared - shared % _ROUND if share_prefix and len(batch) > 1 and shared >= _WORTH_SHARING else 0

    def padded(rows: Sequence[Sequence[int]]) -> Any:
        tensors = [torch.tensor(row[shared:], device=chat.device) for row in rows]
        even = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)
        return torch.nn.functional.pad(even, (0, -even.shape[1] % _ROUND))

    inputs = {"input_ids": padded([each.tokens for each in batch])}
    if shared:
        _, cache = chat.read(batch[0].tokens[:shared])
        cache.batch_repeat_interleave(len(batch))
        inputs[chat.cache_name] = cache
    return inputs, padded([each.answers for each in batch])


def _with_images(chat: ChatModel, example: Encoded) -> tuple[dict[str, Any], Any]:
    """The processor widens each image to many tokens. Answers come after them, so they are counted from the end."""
    images = [Image.open(path).convert("RGB") for path in example.images]
    inputs = chat.processor(text=[example.text], images=[images], add_special_tokens=False, return_tensors="pt")
    widened = inputs["input_ids"].shape[1] - len(example.tokens)
    answers = torch.tensor([[False] * widened + example.answers], device=chat.device)
    return dict(inputs.to(device=chat.device, dtype=chat.network.dtype)), answers
