"""A raw history: JSON Lines with a step each, as an agent's framework would log it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from emem_ros.common.errors import InputError
from emem_ros.io.fields import Fields


@dataclass(frozen=True)
class Step:
    t: float
    image: Path | None = None  # what was in view after the action
    room: str | None = None
    action: str | None = None  # such as navigate, open, pick, put, toggle on or slice
    object: str | None = None  # a label
    place: str | None = None
    succeeded: bool = True
    feedback: str | None = None
    heard: str | None = None  # a person's words


def read_steps(path: Path) -> list[Step]:
    """All are checked before any is used."""
    steps = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        try:
            steps += [_step(json.loads(line), path.parent)] if line.strip() else []
        except (InputError, ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return sorted(steps, key=lambda step: step.t)


def _step(values: object, folder: Path) -> Step:
    if not isinstance(values, dict):
        raise InputError("a step is a JSON object")
    fields = Fields(values)
    texts = {
        name: fields.text(name) for name in ("room", "action", "object", "place", "feedback", "heard") if name in fields
    }
    image = folder / fields.text("image") if "image" in fields else None
    if image and not image.is_file():
        raise InputError(f"image: there is no file {image}")
    if not isinstance(succeeded := values.get("success", True), bool):
        raise InputError("success: must be true or false")
    return Step(fields.time(), image, succeeded=succeeded, **texts)
