"""Words for keyframes and objects, from a vision-language model."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PIL import Image

from emem_ros.common.errors import InputError, ModelError
from emem_ros.model.answers import CaptionJob
from emem_ros.model.client import MemoryClient
from emem_ros.perception.camera.decoding import decode_color
from emem_ros.perception.models import (
    Notify,
    check_tokenizer,
    choose_device,
    loading,
    log_warning,
    precision_for,
    pretrained,
)

GPU_MODEL = "HuggingFaceTB/SmolVLM-Instruct"
CPU_MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
SMALLEST_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
GPU_BATCH = 8
SCENE_PROMPT = "Describe this picture in one sentence, naming the objects in it and their colors."
OBJECT_PROMPT = "Describe the {label} in this picture in one short sentence: its color, material and markings."
UNAMBIGUOUS = {"mouse": "computer mouse", "remote": "remote control"}  # or it is given a nose and a tail
MAX_TOKENS = 48
CONTEXT = 0.25  # how much of its surroundings an object is shown with, as a share of its size


class Describer(Protocol):
    name: str
    batch: int

    def answer(self, images: Sequence[Image.Image], prompts: Sequence[str]) -> list[str]: ...


class Captioner:
    """Any chat-style image-text-to-text model of transformers, by hub name or folder."""

    def __init__(self, name: str, *, device: str = "auto") -> None:
        self.name = name
        with loading(name):
            from transformers import AutoModelForImageTextToText, AutoProcessor

            self.device = choose_device(device)
            self._processor = pretrained(AutoProcessor, name)
            self._model = pretrained(AutoModelForImageTextToText, name)
            self._model.to(self.device, precision_for(self.device)).eval()
            self._processor.tokenizer.padding_side = "left"  # so that every answer in a batch starts at one column
            check_tokenizer(self._processor.tokenizer, name)
            self._chat("")  # a model with no chat template fails now
        if hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False  # ten times the work, on a camera's few pixels
        self.batch = GPU_BATCH if self.device.startswith("cuda") else 1

    def answer(self, images: Sequence[Image.Image], prompts: Sequence[str]) -> list[str]:
        import torch

        texts = [self._chat(prompt) for prompt in prompts]
        inputs = self._processor(text=texts, images=[[image] for image in images], padding=True, return_tensors="pt")
        with torch.inference_mode():
            tokens = self._model.generate(
                **inputs.to(device=self.device, dtype=self._model.dtype),
                max_new_tokens=MAX_TOKENS,
                do_sample=False,
                repetition_penalty=1.1,
            )
        return self._processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    def _chat(self, prompt: str) -> str:
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        return self._processor.apply_chat_template([turn], add_generation_prompt=True)


def load_captioner(name: str | None = None, *, device: str = "auto", notify: Notify = log_warning) -> Captioner:
    """Loads the named model or raises `ModelError`. With no name: the best for the device, or else the smallest."""
    if name:
        return Captioner(name, device=device)
    with loading("the captioner"):
        default = GPU_MODEL if choose_device(device).startswith("cuda") else CPU_MODEL
    try:
        return Captioner(default, device=device)
    except ModelError as error:
        notify(f"Using {SMALLEST_MODEL} as the captioner, because {error}")
        return Captioner(SMALLEST_MODEL, device=device)


def caption_batch(memory: MemoryClient, captioner: Describer) -> int:
    """Captions one batch of the pictures that wait in a memory, and says how many that was: 0 once none waits."""
    jobs = memory.caption_jobs(captioner.batch)
    images = {job.id: image for job in jobs if (image := _image_of(job)) is not None}
    prompts = [_prompt_of(job) for job in jobs if job.id in images]
    answers = dict(zip(images, captioner.answer(list(images.values()), prompts) if images else [], strict=True))
    for job in jobs:  # an unreadable picture gets no words, so that it does not block those behind it
        memory.describe(job.id, _whole_sentences(answers.get(job.id, "")), captioner.name)
    return len(jobs)


def _image_of(job: CaptionJob) -> Image.Image | None:
    try:
        image = Image.fromarray(decode_color(io.BytesIO(job.jpeg), "the picture"))
    except InputError:
        return None
    if job.box is None:
        return image
    low, high = np.reshape(job.box, (2, 2)) * image.size
    margin = CONTEXT * (high - low).max() + 4
    x0, y0, x1, y1 = np.clip([*(low - margin), *(high + margin)], 0, image.size * 2).astype(int).tolist()
    return image.crop((x0, y0, x1, y1)) if x1 > x0 and y1 > y0 else None


def _prompt_of(job: CaptionJob) -> str:
    if job.label is None:
        return SCENE_PROMPT
    label = re.sub(r"[\W_]+", " ", job.label)[:60].strip()  # no control tokens from a label
    return OBJECT_PROMPT.format(label=UNAMBIGUOUS.get(label, label))


def _whole_sentences(answer: str) -> str:
    """Without the sentence that the token limit cut off, unless it is the only one."""
    text = " ".join(answer.split())
    return text[: text.rfind(".") + 1] or text
