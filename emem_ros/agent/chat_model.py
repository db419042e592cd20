"""A chat model of transformers, for text or for text and images, as decoding and training both need it."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from emem_ros.agent.model import Message, message
from emem_ros.common.errors import ModelError
from emem_ros.perception.models import check_tokenizer, choose_device, loading, pretrained

_OPEN, _CLOSE = "\ue000", "\ue001"  # private characters, which mark the answers on their way through a chat template


class ChatModel:
    """`name` is a hub name or a folder. An adapter's folder stands for its base model with the adapter merged in."""

    def __init__(self, name: str, device: str = "auto") -> None:
        with loading(name):
            import transformers as hf

            base = base_of_adapter(name) or name
            self.device = choose_device(device)
            config = pretrained(hf.AutoConfig, base)
            self.sees = hasattr(config, "vision_config")
            self.processor = pretrained(hf.AutoProcessor if self.sees else hf.AutoTokenizer, base)
            self.tokenizer = self.processor.tokenizer if self.sees else self.processor
            check_tokenizer(self.tokenizer, base)
            self._control = re.compile("|".join(map(re.escape, [_OPEN, _CLOSE, *self.tokenizer.get_added_vocab()])))
            self.prompt([message("user", "")])  # a model with no chat template fails now
            self.network = pretrained(hf.AutoModelForImageTextToText if self.sees else hf.AutoModelForCausalLM, base)
            if base != name:
                from peft import PeftModel

                self.network = PeftModel.from_pretrained(self.network, Path(name).expanduser()).merge_and_unload()
            self.network.to(self.device, _precision(self.device)).eval()
            if self.device == "cpu" and self.network.dtype.itemsize == 2:  # the fused kernel is the slower one there
                self.network.set_attn_implementation("eager")
        renamed = "cache" in inspect.signature(self.network.forward).parameters
        self.cache_name = "cache" if renamed else "past_key_values"  # by the version of transformers
        self.context: int = getattr(config.get_text_config(), "max_position_embeddings", 1 << 20)
        if self.sees and hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False  # ten times the work, on a camera's few pixels

    def prompt(self, messages: Sequence[Message]) -> str:
        """The conversation, up to the first character of the next answer."""
        text, answers = self.render([*messages, message("assistant", "?")])
        return text[: answers[-1][0]]

    def render(self, messages: Sequence[Message]) -> tuple[str, list[tuple[int, int]]]:
        """The conversation as the model reads it, and where each answer starts and ends."""
        marked = self.processor.apply_chat_template([self._marked(each) for each in messages], tokenize=False)
        marks = [found.start() - count for count, found in enumerate(re.finditer(f"[{_OPEN}{_CLOSE}]", marked))]
        return re.sub(f"[{_OPEN}{_CLOSE}]", "", marked), list(zip(marks[::2], marks[1::2], strict=True))

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.tokenizer(list(texts), add_special_tokens=False)["input_ids"])

    def read(self, tokens: Sequence[int], cache: Any = None) -> tuple[Any, Any]:
        """Goes on from a cache. Returns the logits of the next token, and the cache with these tokens in it."""
        import torch

        row = torch.tensor([tokens], device=self.device)
        output = self.network(input_ids=row, use_cache=True, logits_to_keep=1, **{self.cache_name: cache})
        return output.logits[0, -1], output[self.cache_name if self.cache_name in output else "past_key_values"]

    def _marked(self, said: Message) -> Message:
        """No text may hold the model's control tokens, with which data could pose as another speaker."""
        content = said["content"]
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        text = self._control.sub(" ", "".join(part.get("text") or "" for part in parts))
        text = f"{_OPEN}{text}{_CLOSE}" if said["role"] == "assistant" else text
        images = [{"type": "image"} for part in parts if part["type"] == "image"]
        return {"role": said["role"], "content": [*images, {"type": "text", "text": text}] if self.sees else text}


def shared_length(rows: Sequence[Sequence[int]]) -> int:
    """How many tokens all the rows begin with."""
    differing = (number for number, column in enumerate(zip(*rows, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, rows)))


def base_of_adapter(name: str) -> str | None:
    """None if `name` is not an adapter's folder."""
    path = Path(name).expanduser() / "adapter_config.json"
    if not path.is_file():
        return None
    if not (base := json.loads(path.read_text(encoding="utf-8")).get("base_model_name_or_path")):
        raise ModelError(f"{path} names no base model")
    return str(base)


def _precision(device: str) -> Any:
    """bfloat16 where the hardware has it; emulated, it is slower than full precision."""
    import torch

    if device.startswith("cuda"):
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    features = Path("/proc/cpuinfo")
    return torch.bfloat16 if features.exists() and "avx512_bf16" in features.read_text() else torch.float32
