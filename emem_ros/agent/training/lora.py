"""LoRA fine-tuning with peft. The same recipe, examples and folder go on where an earlier run stopped."""

from __future__ import annotations

import hashlib
import itertools
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from emem_ros.agent.chat_model import ChatModel, base_of_adapter
from emem_ros.agent.training.checkpoint import FILE, Checkpoint
from emem_ros.agent.training.examples import Example
from emem_ros.agent.training.loss import Encoded, encode, summed_loss
from emem_ros.agent.training.recipe import Recipe
from emem_ros.common.errors import InputError, ModelError
from emem_ros.perception.models import Notify

_SAVE_EVERY_S = 60.0
_WARM_UP = 0.05  # of the steps
_SORTED_BATCHES = 32  # are made at a time, of examples of like length
_MAY_CHANGE = ("steps", "epochs", "at_once", "gradient_checkpointing")  # when a run goes on
_NOT_LANGUAGE = ("vision", "visual", "connector", "projector", "lm_head")


class Training:
    def __init__(self, recipe: Recipe, examples: Sequence[Example], folder: Path, device: str, notify: Notify) -> None:
        if base_of_adapter(recipe.model):
            raise InputError(f"{recipe.model} is an adapter: train from its base model")
        if (folder / "adapter_config.json").exists() and not (folder / FILE).exists():
            raise InputError(f"{folder} holds an adapter with no {FILE} to go on from: train into another folder")
        if Path(recipe.model).expanduser().is_dir():  # the adapter names its base, for use from any folder
            recipe = replace(recipe, model=str(Path(recipe.model).expanduser().resolve()))
        self._recipe, self._chat = recipe, ChatModel(recipe.model, device)
        self._examples = self.usable(examples, notify)
        if not self._examples:
            raise InputError(f"none of the {len(examples)} examples is of use to {recipe.model}")
        self.steps = recipe.steps or recipe.epochs * math.ceil(len(self._examples) / recipe.batch)
        adapted = self._adapt()
        self._weights = [weight for weight in adapted.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._weights, weight_decay=0.0, fused=True)
        digest = hashlib.sha256("".join(each.text for each in self._examples).encode(errors="replace")).hexdigest()
        run = {name: value for name, value in asdict(recipe).items() if name not in _MAY_CHANGE} | {"examples": digest}
        self._checkpoint = Checkpoint(folder, run, adapted, self._optimizer)
        self.losses = self._checkpoint.restore()
        self.steps = max(self.steps, len(self.losses))
        folder.mkdir(parents=True, exist_ok=True)

    def usable(self, examples: Sequence[Example], notify: Notify) -> list[Encoded]:
        readable = [encode(self._chat, each) for each in examples if self._chat.sees or not each.images]
        if len(readable) < len(examples):
            notify(f"Left out {len(examples) - len(readable)} examples with images: the model reads only text.")
        short = [each for each in readable if len(each.tokens) <= self._recipe.longest and any(each.answers)]
        if len(short) < len(readable):
            notify(f"Left out {len(readable) - len(short)} examples of over {self._recipe.longest} tokens.")
        return short

    def run(self, on_step: Callable[[], object], stopping: Callable[[], bool] = lambda: False) -> None:
        """Saves each minute, at the end, and once `stopping` says so."""
        self._chat.network.train()
        saved_s = time.monotonic()
        for batch in itertools.islice(self._batches(), len(self.losses), self.steps):
            self.losses.append(self._step(batch))
            on_step()
            if stopping():
                break
            if time.monotonic() - saved_s > _SAVE_EVERY_S:
                self._checkpoint.save(self.losses)
                saved_s = time.monotonic()
        self._checkpoint.save(self.losses)

    def loss_on(self, examples: Sequence[Encoded]) -> float:
        """For each token of their answers."""
        self._chat.network.eval()
        with torch.no_grad():
            return float(sum(self._losses(sorted(examples, key=_likeness))))

    def _adapt(self) -> Any:
        network, rank = self._chat.network, self._recipe.rank
        linear = (name for name, module in network.named_modules() if isinstance(module, torch.nn.Linear))
        targets = [name for name in linear if not any(part in name for part in _NOT_LANGUAGE)]
        if self._recipe.gradient_checkpointing:
            enable = getattr(network, "activation_checkpointing_enable", None)  # its name in newer transformers
            enable() if enable else network.gradient_checkpointing_enable({"use_reentrant": False})
        torch.manual_seed(self._recipe.seed)
        return get_peft_model(network, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets))

    def _batches(self) -> Iterator[list[Encoded]]:
        rng, size = random.Random(self._recipe.seed), self._recipe.batch
        while True:
            shuffled = rng.sample(self._examples, len(self._examples))
            for group in _chunks(shuffled, size * _SORTED_BATCHES):
                batches = _chunks(sorted(group, key=_likeness), size)
                yield from rng.sample(batches, len(batches))

    def _step(self, batch: list[Encoded]) -> float:
        done, total = len(self.losses), 0.0
        share = min((done + 1) / max(1.0, _WARM_UP * self.steps), 1 - done / self.steps)
        self._optimizer.param_groups[0]["lr"] = self._recipe.learning_rate * share
        for loss in self._losses(batch):
            loss.backward()
            total += loss.item()
        if not math.isfinite(total):
            raise ModelError(f"the loss is {total} at step {done + 1}: train anew with a lower learning_rate")
        torch.nn.utils.clip_grad_norm_(self._weights, 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total

    def _losses(self, examples: Sequence[Encoded]) -> Iterator[Any]:
        """Parts that sum to the mean loss of an answer's token."""
        tokens, dtype = sum(sum(each.answers) for each in examples), self._chat.network.dtype
        parts = _chunks([each for each in examples if not each.images], self._recipe.at_once)
        share_prefix = not (self._recipe.gradient_checkpointing or self._chat.sees)  # which both rule a cache out
        for part in [*parts, *([each] for each in examples if each.images)]:
            with torch.autocast(torch.device(self._chat.device).type, dtype, enabled=dtype != torch.float32):
                loss = summed_loss(self._chat, part, share_prefix)
            yield loss / tokens


def _likeness(example: Encoded) -> tuple[list[int], int]:
    return example.tokens[:8], len(example.tokens)


def _chunks(examples: list[Encoded], size: int) -> list[list[Encoded]]:
    return [examples[start : start + size] for start in range(0, len(examples), size)]
