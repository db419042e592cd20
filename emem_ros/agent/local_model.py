"""A model run by transformers in this process. It can only write calls that the menu allows."""

from __future__ import annotations

import json
from collections.abc import Sequence
from threading import Event, Lock
from typing import Any

from emem_ros.agent.calls import Menu
from emem_ros.agent.chat_model import ChatModel, shared_length
from emem_ros.agent.model import Message, Reply
from emem_ros.common.errors import ModelError

_CHUNK = 512  # tokens read between two looks at whether anyone still waits


class LocalModel:
    """Greedy decoding among the menu's tools and choices. The network runs only where two of them part."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self._chat, self._lock = ChatModel(name, device), Lock()
        self._cache: Any = None  # keys and values of `_read`, which successive prompts mostly share
        self._read: list[int] = []

    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        with self._lock:
            prompt = self._chat.tokens([self._chat.prompt(messages)])[0]
            heads = ['{"tool":' + _value(tool.name) + _lead(tool.arguments, 0) for tool in menu]
            text = self._choose(prompt, heads, abandoned)
            arguments = menu[heads.index(text)].arguments
            for number, argument in enumerate(arguments, start=1):
                options = [text + _value(choice)[1:] + _lead(arguments, number) for choice in argument.choices]
                text = self._choose(prompt, options, abandoned)
            return Reply(text, len(prompt) + len(self._chat.tokens([text])[0]))

    def _choose(self, prompt: list[int], texts: Sequence[str], abandoned: Event) -> str:
        left = dict(zip(map(tuple, self._chat.tokens(texts)), texts, strict=True))
        while len(left) > 1:
            shared = list(next(iter(left))[: shared_length(list(left))])
            branches = sorted({tokens[len(shared)] for tokens in left})
            best = branches[int(self._next_logits(prompt + shared, abandoned)[branches].argmax())]
            left = {tokens: text for tokens, text in left.items() if tokens[len(shared)] == best}
        return next(iter(left.values()))

    def _next_logits(self, tokens: list[int], abandoned: Event) -> Any:
        import torch

        if len(tokens) > self._chat.context:
            raise ModelError(f"the prompt has {len(tokens)} tokens, and the model reads {self._chat.context}")
        with torch.inference_mode():
            kept = self._keep(shared_length([self._read, tokens[:-1]]))
            cache, self._cache, self._read = self._cache, None, []  # a failure leaves nothing half read
            for start in range(kept, len(tokens), _CHUNK):
                if abandoned.is_set():
                    raise ModelError("the decision was abandoned")
                logits, cache = self._chat.read(tokens[start : start + _CHUNK], cache)
            self._cache, self._read = cache, tokens
            return logits

    def _keep(self, count: int) -> int:
        """Cuts the cache down to its first tokens, and says how many it kept."""
        try:
            if 0 < count < len(self._read):
                self._cache.crop(count - len(self._read))
        except (ValueError, RuntimeError, AttributeError):  # a sliding window or a recurrent layer cannot go back
            count = 0
        if not count:
            self._cache = None
        return count


def _value(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _lead(arguments: Sequence[Any], number: int) -> str:
    """What follows a value: the next argument up to its opening quote, or the end."""
    return f',"{arguments[number].name}":"' if number < len(arguments) else "}"
