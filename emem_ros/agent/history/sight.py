"""A vision-language model that says what a picture shows: in this process, or at an endpoint."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence

from PIL import Image

from emem_ros.perception.captioner import Describer, load_captioner

_TIMEOUT_S = 120.0


class EndpointDescriber:
    batch = 1

    def __init__(self, url: str, name: str) -> None:
        from emem_ros.agent.endpoint import Endpoint

        self.name, self._endpoint = name, Endpoint(url, name, _TIMEOUT_S)

    def answer(self, images: Sequence[Image.Image], prompts: Sequence[str]) -> list[str]:
        return [self._ask(image, prompt) for image, prompt in zip(images, prompts, strict=True)]

    def _ask(self, image: Image.Image, prompt: str) -> str:
        image.save(jpeg := io.BytesIO(), "JPEG")
        url = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
        parts = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": prompt}]
        return self._endpoint.complete([{"role": "user", "content": parts}])


def open_describer(model: str | None, endpoint: str | None) -> Describer:
    return EndpointDescriber(endpoint, model or "") if endpoint else load_captioner(model)
