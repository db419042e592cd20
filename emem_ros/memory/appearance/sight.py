"""What the crops say to one search: which objects look like its words, and which one a name that was shown means."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cache, cached_property

from emem_ros.common.errors import ModelError
from emem_ros.common.names import mentioned
from emem_ros.memory.appearance import descriptions, examples
from emem_ros.memory.appearance.gallery import Gallery
from emem_ros.memory.parts import Parts
from emem_ros.memory.tracking.track import Track
from emem_ros.model.view import ImageTextModel


class Sight:
    def __init__(self, parts: Parts, model: ImageTextModel | None) -> None:
        self._parts, self._model = parts, model

    def shown_in(self, text: str) -> Sequence[str]:
        """The names in a text that were taught by a picture."""
        return mentioned(self._parts.crops.names(), text)

    def shown_as(self, name: str) -> tuple[Track, float] | None:
        if name not in self._gallery.by_name:
            say_what_is_off("no image-text model has seen the example yet")
        return examples.find(self._gallery, name)

    def leads(self, words: str) -> dict[str, float]:
        """By how much the words fit each object's crops better than any other household word does."""
        if not (self._parts.crops.any() and words.isascii()):
            return {}
        if self._model is None:
            say_what_is_off("image_text_model is empty")
            return {}
        try:
            return descriptions.leads(self._gallery, self._model, words)
        except ModelError as error:
            say_what_is_off(str(error))
            return {}

    @cached_property
    def _gallery(self) -> Gallery:
        try:
            return Gallery(self._parts, self._model)
        except ModelError as error:
            say_what_is_off(str(error))
            return Gallery(self._parts)


@cache
def say_what_is_off(cause: str) -> None:
    logging.getLogger("emem_ros").warning("things are not found by description or by example: %s", cause)
