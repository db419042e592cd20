"""What things of no class and the image-text model add to a frame, once a scene is known and does not change."""

from __future__ import annotations

import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from emem_ros.lab.speed.crowded_table import exposures
from emem_ros.lab.speed.detector import against, whole_path, yolo11n
from emem_ros.lab.speed.timing import Figure, Options, side_by_side
from emem_ros.model.view import ImageTextModel
from emem_ros.perception.detectors.yolo import YoloDetector, find_weights
from emem_ros.perception.image_text import ImageTextEmbedder
from emem_ros.perception.settings import PerceptionSettings

MOST_OVERHEAD = 1.2
GETTING_TO_KNOW = 45  # frames: until each thing has its votes, and a picture has come to crop it from


def figures(options: Options) -> Iterator[Figure]:
    timed, rounds = (5, 1) if options.quick else (30, 2)
    frames = exposures(GETTING_TO_KNOW + timed, step_m=0.0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        detector = YoloDetector(find_weights(options.detector) if options.detector else yolo11n(folder), device="cpu")

        def once_known(settings: PerceptionSettings, model: ImageTextModel | None) -> Iterator[object]:
            steps = whole_path(detector, frames, lambda view: view, folder, settings, model)
            list(itertools.islice(steps, GETTING_TO_KNOW))
            return steps

        off = partial(once_known, PerceptionSettings(unnamed_period_s=0.0), None)
        on = partial(once_known, PerceptionSettings(), ImageTextEmbedder())
        off_s, on_s = side_by_side([off, on], timed, rounds, options)
    what = "camera message to updated memory, with things of no class and every crop's vector"
    yield Figure(what, on_s / off_s, "times as much as without", against(on_s, off_s), at_most=MOST_OVERHEAD)
