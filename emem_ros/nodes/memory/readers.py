"""Threads that answer from the store's file, so that a long answer holds up neither views nor other questions."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.task import Future

from emem_ros.common.errors import StoreError
from emem_ros.memory.memory import Memory
from emem_ros.model.view import Embedder, ImageTextModel

MOST_AT_ONCE = 8


class Readers:
    def __init__(self, node: Node, path: Path, embedder: Embedder | None, image_text: ImageTextModel | None) -> None:
        self._node, self._path, self._embedder, self._image_text = node, path, embedder, image_text
        self._under_way: dict[object, Future] = {}

    async def answer(self, key: object, work: Callable[[Memory], Any]) -> Any:
        """What `work` returns or raises. A request that is sent again, by its `key`, shares that answer."""
        if key not in self._under_way:
            if len(self._under_way) >= MOST_AT_ONCE:
                raise StoreError(f"the memory is busy with {MOST_AT_ONCE} long questions: ask again later")
            self._under_way[key] = Future(executor=self._node.executor)
            threading.Thread(target=self._work, args=(key, work), name="reader", daemon=True).start()
        outcome = await self._under_way[key]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _work(self, key: object, work: Callable[[Memory], Any]) -> None:
        try:
            with Memory.open(
                self._path, read_only=True, embedder=self._embedder, image_text=self._image_text
            ) as memory:
                outcome = work(memory)
        except Exception as error:
            outcome = error
        if executor := self._node.executor:
            executor.create_task(lambda: self._under_way.pop(key).set_result(outcome))
