"""A model behind any server that speaks OpenAI's chat completions."""

from __future__ import annotations

import json
import os
import urllib.error
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException
from threading import Event
from typing import Any

from emem_ros.agent.calls import Menu, menu_schema
from emem_ros.agent.model import Message, Reply
from emem_ros.common.errors import ModelError

_MOST_TOKENS = 96
_MOST_BYTES = 1 << 20
_REFUSALS = (400, 422, 501)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The key and the home's contents go to the address that the user gave, and no other."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Endpoint:
    """Asks for output in the menu's schema. What a server refuses is left out from then on; the loop checks anyway."""

    def __init__(self, url: str, name: str, timeout_s: float) -> None:
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._name, self._timeout_s = name, timeout_s
        self._plainness = 0  # the first of `_requests` that the server takes

    def reply(self, messages: Sequence[Message], menu: Menu, abandoned: Event) -> Reply:
        requests, refusal = self._requests(messages, menu), ""
        for plainness in range(self._plainness, len(requests)):
            try:
                response = self._post(requests[plainness])
            except urllib.error.HTTPError as error:
                with error:
                    refusal = f"HTTP {error.code}: {' '.join(error.read(200).decode(errors='replace').split())}"
                if error.code not in _REFUSALS or abandoned.is_set():
                    break
            except (OSError, HTTPException, ValueError) as error:
                raise ModelError(f"the endpoint did not answer: {getattr(error, 'reason', error)}") from error
            else:
                self._plainness = plainness
                return _read(response)
        raise ModelError(f"the endpoint answered {refusal}")

    def _requests(self, messages: Sequence[Message], menu: Menu) -> list[dict[str, Any]]:
        bare = {"model": self._name, "messages": list(messages)}
        greedy = {**bare, "temperature": 0, "max_tokens": _MOST_TOKENS}
        form = {"type": "json_schema", "json_schema": {"name": "call", "schema": menu_schema(menu)}}
        return [{**greedy, "response_format": form}, greedy, bare]

    def _post(self, body: dict[str, Any]) -> bytes:
        key = os.environ.get("EMEM_API_KEY", "").strip()
        headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {key}"} if key else {})}
        request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=self._timeout_s) as response:
            return bytes(response.read(_MOST_BYTES))


def _read(response: bytes) -> Reply:
    try:
        completion = json.loads(response)
        said = completion["choices"][0]["message"]
        text = json.dumps(said["tool_calls"][0]["function"]) if said.get("tool_calls") else said.get("content")
        return Reply(str(text or ""), int((completion.get("usage") or {}).get("total_tokens") or 0))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"the endpoint's answer is no chat completion: {response[:80]!r}") from None
