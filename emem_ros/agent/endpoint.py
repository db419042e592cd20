"""A model behind any server that speaks OpenAI's chat completions."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from threading import Event
from typing import Any

import openai

from emem_ros.agent.calls import Menu, menu_schema
from emem_ros.agent.model import Message, Reply
from emem_ros.common.errors import ModelError

_MOST_TOKENS = 96  # of a call; it stops a model that rambles
_REFUSALS = (400, 422, 501)
_THOUGHTS = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)


class Endpoint:
    """Asks for output in the menu's schema. What a server refuses is left out from then on; the loop checks anyway."""

    def __init__(self, url: str, name: str, timeout_s: float) -> None:
        key = os.environ.get("EMEM_API_KEY", "").strip()
        self._client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",
            timeout=timeout_s,
            # The key and the home's contents go to the address that the user gave, and no other.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._name = name
        self._plainness = 0  # the first of the requests that the server takes
        self._thinks = False  # before it answers, for as many tokens as it likes

    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        form = {"type": "json_schema", "json_schema": {"name": "call", "schema": menu_schema(menu)}}
        greedy: dict[str, Any] = {"temperature": 0} | ({} if self._thinks else {"max_tokens": _MOST_TOKENS})
        reply, was_cut = self._first_taken(messages, [greedy | {"response_format": form}, greedy, {}], abandoned)
        if was_cut and not (reply.text or self._thinks or abandoned.is_set()):
            self._thinks = True
            return self.reply(messages, menu, abandoned)
        return reply

    def complete(self, messages: Sequence[Any]) -> str:
        """Free text. A message's content may hold pictures."""
        return self._first_taken(messages, [{"temperature": 0}, {}], Event())[0].text

    def _first_taken(
        self, messages: Sequence[Any], options: list[dict[str, Any]], abandoned: Event
    ) -> tuple[Reply, bool]:
        create, refusal = self._client.chat.completions.with_raw_response.create, ""
        for plainness in range(min(self._plainness, len(options) - 1), len(options)):
            try:
                response = create(model=self._name, messages=messages, **options[plainness])
            except openai.APIStatusError as error:
                refusal = f"HTTP {error.status_code}: {' '.join(error.response.text[:200].split())}"
                if error.status_code not in _REFUSALS or abandoned.is_set():
                    break
            except openai.APIError as error:
                raise ModelError(f"the endpoint did not answer: {error.__cause__ or error}") from error
            else:
                self._plainness = plainness
                return _read(response.content)
        raise ModelError(f"the endpoint answered {refusal}")


def _read(response: bytes) -> tuple[Reply, bool]:
    """Also whether it was cut short."""
    try:
        completion = json.loads(response)
        choice = completion["choices"][0]
        said = choice["message"]
        text = json.dumps(said["tool_calls"][0]["function"]) if said.get("tool_calls") else said.get("content")
        tokens = int((completion.get("usage") or {}).get("total_tokens") or 0)
        return Reply(_THOUGHTS.sub("", str(text or "")).strip(), tokens), choice.get("finish_reason") == "length"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"the endpoint's answer is no chat completion: {response[:80]!r}") from None
