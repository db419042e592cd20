"""What perception and memory add to a bare YOLO11n call, and what a faster back end takes off it."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from emem_ros.common.errors import EmemError, ModelError
from emem_ros.geometry.transforms import TransformBuffer
from emem_ros.lab.speed.crowded_table import FRAME, OBJECTS, Exposure, exposures
from emem_ros.lab.speed.timing import Figure, Options, Run, side_by_side
from emem_ros.memory.memory import Memory
from emem_ros.model.view import ImageTextModel, View
from emem_ros.perception.camera.frame import Rgb
from emem_ros.perception.camera.stream import CameraStream
from emem_ros.perception.detectors.detector import Box2D, Detector
from emem_ros.perception.detectors.loading import DEFAULT_MODEL
from emem_ros.perception.detectors.yolo import YoloDetector, fastest, find_weights, import_ultralytics
from emem_ros.perception.models import loading, log_warning
from emem_ros.perception.pipeline import Perception
from emem_ros.perception.settings import BACKENDS, CameraSettings, PerceptionSettings

MOST_OVERHEAD = 1.0
LEAST_SPEED_UP = 1.5
SETTLE_S = 0.2
FRAMES_PER_TICK = 5  # the memory node ticks twice a second, and so commits the frames that changed nothing


def figures(options: Options) -> Iterator[Figure]:
    frames, rounds = exposures(4 if options.quick else 40), 1 if options.quick else 3
    with tempfile.TemporaryDirectory() as folder:
        weights = find_weights(options.detector) if options.detector else yolo11n(Path(folder))
        yield from _overhead(weights, frames, rounds, options)
        yield from _back_ends(weights, frames[:8], rounds + 1, options)


def yolo11n(folder: Path) -> Path:
    with loading(DEFAULT_MODEL):
        yolo = import_ultralytics().YOLO
    try:
        return find_weights(DEFAULT_MODEL)
    except ModelError as error:
        log_warning(f"Timing an untrained YOLO11n, which does the same arithmetic, because {error}")
        yolo("yolo11n.yaml").save(folder / "untrained.pt")
        return folder / "untrained.pt"


def _overhead(weights: Path, frames: Sequence[Exposure], rounds: int, options: Options) -> Iterator[Figure]:
    detector = fastest(weights, "cpu", 0.0, log_warning)  # as with default settings
    relays: dict[str, Callable[[View], View]] = {"in one process": lambda view: view}
    try:
        from emem_ros.nodes.memory.wire import over_the_wire

        relays["with the View serialised as between nodes"] = over_the_wire
    except ImportError:
        log_warning("The View message is not timed, because no ROS 2 is sourced")
    with tempfile.TemporaryDirectory() as folder:
        runs = [partial(whole_path, detector, frames, relay, Path(folder)) for relay in relays.values()]
        bare_s, *whole_s = side_by_side([_bare(weights, frames), *runs], len(frames), rounds, options)
    for how, taken_s in zip(relays, whole_s, strict=True):
        what = f"camera message to updated memory, {OBJECTS} objects in view, {how}"
        yield Figure(what, taken_s / bare_s, "times the bare call", against(taken_s, bare_s), at_most=MOST_OVERHEAD)


def _back_ends(weights: Path, frames: Sequence[Exposure], rounds: int, options: Options) -> Iterator[Figure]:
    """One at a time, and in whole passes: an idle back end's threads spin for a while, at the next runner's cost."""
    bare, images, taken_s = _bare(weights, frames), [frame.rgb for frame in frames], {}
    for backend in BACKENDS:
        try:
            detector = YoloDetector(weights, backend=backend, device="cpu")
        except ModelError as error:
            log_warning(f"Not timed: {error}")
            continue
        passes = [partial(_one_pass, run) for run in (bare, partial(map, detector.detect, images))]
        taken_s[backend] = [pass_s / len(frames) for pass_s in side_by_side(passes, 1, rounds, options)]
    speed_ups = {backend: bare_s / own_s for backend, (bare_s, own_s) in taken_s.items()}
    for backend, (bare_s, own_s) in taken_s.items():
        goal = LEAST_SPEED_UP if speed_ups[backend] == max(speed_ups.values()) else None
        yield Figure(f"backend: {backend}", speed_ups[backend], "times as fast", against(own_s, bare_s), at_least=goal)


def _one_pass(run: Run) -> Iterator[object]:
    time.sleep(SETTLE_S)
    return map(list, [run()])


def _bare(weights: Path, frames: Sequence[Exposure]) -> Run:
    """Ultralytics as anyone would call it on PyTorch, given images that are decoded already."""
    predict = partial(import_ultralytics().YOLO(str(weights)).predict, device="cpu", verbose=False)
    images = [np.ascontiguousarray(frame.rgb[..., ::-1]) for frame in frames]
    predict(images[0])
    return partial(map, predict, images)


class _TrueBoxes:
    """Runs the detector, and hands on the true boxes in place of its own, so that every frame has all its objects."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self.labels = detector.labels | {"person"}
        self.boxes: list[Box2D] = []

    def detect(self, rgb: Rgb) -> list[Box2D]:
        self._detector.detect(rgb)
        return self.boxes


def whole_path(
    detector: Detector,
    frames: Sequence[Exposure],
    relay: Callable[[View], View],
    folder: Path,
    settings: PerceptionSettings | None = None,
    image_text: ImageTextModel | None = None,
) -> Iterator[object]:
    """All that the perception and memory nodes do for a frame, with a new store on disk."""
    seeing, transforms = _TrueBoxes(detector), TransformBuffer()
    perception, stream = Perception(settings, detector=seeing), CameraStream(CameraSettings(), transforms, _refuse)
    perception.load()
    memory = Memory.open(Path(tempfile.mkdtemp(dir=folder), "speed.db"), image_text=image_text)

    def steps() -> Iterator[object]:
        with memory:
            for number, frame in enumerate(frames, start=1):
                seeing.boxes = frame.boxes
                transforms.add("map", FRAME, frame.t, frame.pose)
                for role, message in frame.messages.items():
                    stream.add(role, message, frame.t)
                [capture] = stream.captures(frame.t)
                view = relay(perception.view(capture.decode()))
                if (placed := sum(each.position is not None for each in view.detections)) != OBJECTS:
                    _refuse("objects", f"{placed} of {OBJECTS} got a position")
                memory.observe(view, sync=False)
                yield number % FRAMES_PER_TICK or memory.tick(frame.t) + memory.embed_crops()

    return steps()


def _refuse(what: str, why: object) -> None:
    raise EmemError(f"the benchmark lost {what}, so its figures would flatter: {why}")


def against(taken_s: float, bare_s: float) -> str:
    return f"{1e3 * taken_s:.1f} ms against {1e3 * bare_s:.1f} ms"
