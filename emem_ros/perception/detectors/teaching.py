"""Trains a small YOLO on pictures that a larger, slower detector has labelled."""

from __future__ import annotations

import copy
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import yaml
from PIL import Image

from emem_ros.common.errors import InputError, ModelError, unknown
from emem_ros.common.files import replacing
from emem_ros.common.names import name_key
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.detectors.detector import Box2D, Detector
from emem_ros.perception.detectors.loading import DEFAULT_MODEL, is_yolo, load_detector
from emem_ros.perception.detectors.prompted_detector import PromptedDetector, takes_prompts
from emem_ros.perception.detectors.yolo import find_weights, import_ultralytics
from emem_ros.perception.lifting.merging import SAME_PIXELS, overlaps
from emem_ros.perception.models import Notify, choose_device, loading

UNTRAINED_MODEL = "yolo11n.yaml"
FEWEST_PICTURES = 5
HELD_OUT = 0.15  # the end of the recording: neighbouring frames are too alike to test each other
BATCH = 8


def load_teacher(name: str, wanted: Sequence[str], min_score: float = 0.0) -> Detector:
    """A detector that knows the `wanted` labels: among its classes, or as descriptions if it takes any."""
    if not is_yolo(name) and takes_prompts(name):
        if not wanted:
            raise InputError(f"{name} finds things by description, so say which objects to learn")
        return PromptedDetector(name, [*wanted, "person"], min_score=min_score)
    teacher = load_detector(name, min_score=min_score)
    known = {name_key(label) for label in teacher.labels}
    for label in wanted:
        if name_key(label) not in known:
            raise InputError(f"{unknown('object', label, sorted(known))}. For others, take an open-vocabulary teacher")
    return teacher


def label_pictures(pictures: Iterable[Rgb], teacher: Detector, names: Mapping[str, str], folder: Path) -> Counter[str]:
    """Writes a YOLO data set, and counts its boxes. `names` maps the teacher's labels to learn to their new names.

    With no `names`, all are learned. People always are, where there are any, so that they can be blurred.
    """
    renamed = {"person": "person", **{name_key(old): new for old, new in names.items()}}
    boxes: Counter[str] = Counter()  # in the order of the class numbers
    files = []
    for part in ("images", "labels"):
        (folder / part).mkdir(parents=True)
    for number, rgb in enumerate(pictures):
        rows = []
        for found in _distinct(teacher.detect(rgb), rgb):
            if label := renamed.get(name_key(found.label), None if names else found.label):
                boxes[label] += 1
                low, high = np.reshape(found.box, (2, 2)) / rgb.shape[1::-1]
                shares = " ".join(f"{share:.5f}" for share in (*(low + high) / 2, *(high - low)))
                rows.append(f"{list(boxes).index(label)} {shares}\n")
        Image.fromarray(rgb).save(folder / "images" / f"{number:06}.jpg", quality=95)
        (folder / "labels" / f"{number:06}.txt").write_text("".join(rows))
        files.append(f"./images/{number:06}.jpg\n")
    if len(files) < FEWEST_PICTURES:
        raise InputError(f"the recording gave {len(files)} pictures, and training needs {FEWEST_PICTURES} or more")
    if (unseen := [new for new in names.values() if new not in boxes]) or not boxes:
        raise InputError(f"the teacher found no {' or '.join(unseen) or 'objects'} in {len(files)} pictures")
    split = len(files) - max(1, round(HELD_OUT * len(files)))
    (folder / "train.txt").write_text("".join(files[:split]))
    (folder / "val.txt").write_text("".join(files[split:]))
    description = {"train": "train.txt", "val": "val.txt", "names": list(boxes)}
    header = "# Model-labelled: the boxes are a detector's, and no person has checked them.\n"
    (folder / "data.yaml").write_text(header + yaml.safe_dump(description, allow_unicode=True), "utf-8")
    return boxes


def starting_model(name: str | None, notify: Notify) -> Any:
    """The YOLO to fine-tune: the named weights, or a `.yaml` architecture with none."""
    with loading(name or DEFAULT_MODEL):
        yolo = import_ultralytics().YOLO
        if name:
            return yolo(name if name.endswith(".yaml") else str(find_weights(name)))
        try:
            return yolo(str(find_weights(DEFAULT_MODEL)))
        except ModelError as error:
            notify(f"Training from scratch, which takes far more pictures and epochs, because {error}")
            return yolo(UNTRAINED_MODEL)


def for_boxes(model: Any) -> Any:
    """A teacher gives boxes only, so a model for masks or poses gets a head for boxes, and keeps its other weights."""
    if model.task == "detect":
        return model
    if model.task not in ("segment", "pose"):
        raise ModelError(f"{model.model_name} is a model for the task {model.task!r}, which gives no upright boxes")
    design = copy.deepcopy(model.model.yaml)
    design["head"][-1][2:] = "Detect", ["nc"]
    if scales := design.get("scales"):  # Ultralytics would take the size from the file's name
        design["scales"] = {"n": scales[design.get("scale") or next(iter(scales))]}
    with tempfile.TemporaryDirectory() as folder, loading(model.model_name):
        (file := Path(folder, "boxes.yaml")).write_text(yaml.safe_dump(design))
        detector = import_ultralytics().YOLO(str(file), task="detect")
    return detector.load(model.ckpt_path) if model.ckpt else detector


def train(model: Any, data: Path, weights: Path, *, epochs: int, image_px: int, notify: Notify) -> float:
    """Trains on the data set in the folder `data`, saves the weights, and returns their mAP50."""

    def report(trainer: Any) -> None:
        notify(f"Epoch {trainer.epoch + 1} of {epochs}")

    model.add_callback("on_train_epoch_end", report)
    # Mosaics and strong zoom keep a pretrained model general, but stop an untrained one from ever getting started.
    gentle = (
        {} if model.ckpt else {"mosaic": 0.0, "scale": 0.25, "optimizer": "AdamW", "lr0": 0.003, "warmup_bias_lr": 0.0}
    )
    with tempfile.TemporaryDirectory() as runs, patch("ultralytics.data.utils.check_font"):  # it would download one
        try:
            results = model.train(
                data=str((data / "data.yaml").resolve()),
                epochs=epochs,
                imgsz=image_px,
                batch=BATCH,
                nbs=BATCH,  # a step for every batch: a recording has few
                device=choose_device(),
                project=runs,
                amp=False,  # its self-test downloads a model
                plots=False,
                val=False,
                cache="ram",
                **gentle,
            )
        except (RuntimeError, ValueError) as error:
            raise ModelError(f"training failed: {error}") from error
        with replacing(weights) as partial:
            shutil.copyfile(model.trainer.best if model.trainer.best.exists() else model.trainer.last, partial)
    return float(results.box.map50)


def _distinct(found: Sequence[Box2D], rgb: Rgb) -> list[Box2D]:
    """Boxes clipped to the image, and of several on the same pixels only the surest."""
    clipped = [
        Box2D(each.label, tuple(np.clip(each.box, 0, rgb.shape[1::-1] * 2).tolist()), each.score)
        for each in sorted(found, key=lambda each: -each.score)
    ]
    kept = [each for each in clipped if min(each.box[2] - each.box[0], each.box[3] - each.box[1]) >= 2]
    overlap, _ = overlaps(np.array([each.box for each in kept]).reshape(-1, 4))
    return [each for i, each in enumerate(kept) if not (overlap[i, :i] > SAME_PIXELS).any()]
