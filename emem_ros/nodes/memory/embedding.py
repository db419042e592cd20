"""Runs the image-text model beside the memory node's executor, so that neither a frame nor a question waits for it."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NoReturn

from emem_ros.common.errors import ModelError
from emem_ros.geometry.pose import Floats
from emem_ros.memory.appearance import descriptions
from emem_ros.memory.appearance.vocabulary import RIVALS
from emem_ros.memory.memory import Memory
from emem_ros.memory.storage.crops import Waiting
from emem_ros.model.answers import Change
from emem_ros.model.view import ImageTextModel

BATCH = 8


class ModelNeededError(Exception):
    """A question has to be asked again, on a thread."""


class Deferred:
    """Stands for the model on the executor's thread."""

    def __init__(self, name: str) -> None:
        self.name = name

    def embed_images(self, jpegs: Sequence[bytes]) -> NoReturn:
        raise ModelNeededError

    def embed_texts(self, texts: Sequence[str]) -> NoReturn:
        raise ModelNeededError


class CropEmbedder:
    def __init__(self, memory: Memory, model: ImageTextModel) -> None:
        self._memory, self._model = memory, model
        self._pool = ThreadPoolExecutor(1, "embedding")
        self._under_way: tuple[list[Waiting], Future[Floats]] | None = None
        self.problem: str | None = None
        self.embedded = 0

    def step(self) -> list[Change]:
        """Call it now and then. It hands in what is done, and starts on the next crops."""
        changes = []
        if self._under_way and self._under_way[1].done():
            (crops, vectors), self._under_way = self._under_way, None
            try:
                changes = self._memory.take_vectors(crops, vectors.result())
                self.embedded += len(crops)
            except ModelError as error:
                self.problem = f"things are not found by description or by example: {error}"
        if not (self._under_way or self.problem) and (crops := self._memory.waiting_crops(BATCH)):
            self._under_way = crops, self._pool.submit(self._embed, crops)
        return changes

    def _embed(self, crops: Sequence[Waiting]) -> Floats:
        descriptions.vectors(self._model, RIVALS)  # so that the first question need not wait for these
        return self._model.embed_images([crop.jpeg for crop in crops])

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
