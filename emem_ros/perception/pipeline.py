"""A frame in, a view out. Live cameras, bags and logs all come through here."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from emem_ros.common.errors import InputError
from emem_ros.common.names import name_key
from emem_ros.geometry.box import Box
from emem_ros.geometry.pose import Vec3
from emem_ros.model.catalog import FURNITURE, ClassCatalog, Shape
from emem_ros.model.view import Camera, Detection, Embedding, Picture, View
from emem_ros.perception.appearance import appearances
from emem_ros.perception.camera.depth import min_pool
from emem_ros.perception.camera.frame import Frame
from emem_ros.perception.change_gate import ChangeGate
from emem_ros.perception.detectors.detector import Box2D, Detector
from emem_ros.perception.detectors.loading import load_detector
from emem_ros.perception.detectors.upright import detect_upright, quarter_turns
from emem_ros.perception.encoder import ImageEncoder
from emem_ros.perception.frame_checks import FaultLog, FrameFault, GeometryCheck, box_fault, is_blind
from emem_ros.perception.legs import is_leg
from emem_ros.perception.lifting.boxes import Lifted, lift
from emem_ros.perception.lifting.floor import FloorEstimator
from emem_ros.perception.lifting.merging import group_rivals
from emem_ros.perception.lifting.supports import supports_of
from emem_ros.perception.models import Notify, log_warning
from emem_ros.perception.picture import make_picture
from emem_ros.perception.rate_limiter import RateLimiter
from emem_ros.perception.settings import PerceptionSettings

MAX_DETECTIONS = 1000  # per frame
ELONGATED = 1.5  # length over width, from which a thing has a direction
SHORTEST_WITH_YAW_M = 0.12


class Perception:
    """Models are loaded by `load`, or else by the first frame that needs them."""

    def __init__(
        self,
        settings: PerceptionSettings | None = None,
        detector: Detector | None = None,
        notify: Notify = log_warning,
        catalog: ClassCatalog | None = None,
    ) -> None:
        self.settings = settings or PerceptionSettings()
        self.catalog = catalog or ClassCatalog.default()
        self._detector = detector
        self._notify = notify
        self.faults = FaultLog()
        self._checks: dict[str, GeometryCheck] = defaultdict(GeometryCheck)
        self._floors: dict[str, FloorEstimator] = defaultdict(FloorEstimator)
        self._gates: dict[str, ChangeGate] = defaultdict(lambda: ChangeGate(self.settings.unnamed_period_s))
        self._pictures = RateLimiter(self.settings.picture_period_s)
        self._planes = RateLimiter(self.settings.supports_period_s)

    def load(self) -> None:
        """Loads all that the settings ask for, so that nothing is fetched, or fails to be, in mid-mission."""
        import cv2  # noqa: F401
        import scipy.ndimage  # noqa: F401  # both are slow to import

        _ = self.detector, self._encoder, self._may_picture, self.settings.supports_period_s and self._has_open3d

    @property
    def detector(self) -> Detector:
        if self._detector is None:
            wanted = self.settings
            self._detector = load_detector(
                wanted.detector,
                backend=wanted.backend,
                device=wanted.device,
                min_score=wanted.min_score,
                notify=self._notify,
            )
        return self._detector

    def view(self, frame: Frame, boxes: Sequence[Box2D] | None = None, *, unnamed: bool | None = None) -> View:
        """With `boxes` given, the detector is neither run nor loaded. A frame with a fault gives an empty view.

        `unnamed`: whether to search for things of no class too; by default, where the detector is run.
        """
        if boxes is None and frame.color is None:
            raise InputError("a frame needs a colour image for the detector, or else detections of its own")
        usable, pooled_m = _usable(boxes or (), frame), min_pool(frame.depth_m)
        if fault := box_fault(boxes or (), frame) or self._checks[frame.source].fault(frame, pooled_m, boxes):
            self.faults.add(frame, fault)
            return View(frame.t, (), frame.source, labels=frozenset(), votes=True)
        labels = None
        if boxes is None and frame.color is not None:
            usable = _usable(detect_upright(self.detector, frame.color, frame.pose), frame)
            labels = self.detector.labels
        sure = [found for found in usable if found.score >= self.settings.min_score]
        detections = self._detections(frame, sure) if sure else []
        motion = frame.pose_sigma_m, frame.pose_sigma_rad, frame.turn_rate_rad_s, frame.odom
        camera = Camera(frame.pose, frame.intrinsics, pooled_m, *motion)
        if frame.color is not None and is_blind(frame.color):
            self.faults.add(frame, FrameFault.BLIND)
            return View(frame.t, detections, frame.source, camera=camera, labels=frozenset())
        # A doubtful person is still blurred.
        picture = self._picture(frame, usable, detections) if labels is None or self._may_picture else None
        others = None
        if boxes is None if unnamed is None else unnamed:
            others = self._gates[frame.source].found(frame, lambda: self._unnamed(frame, sure))
        return View(frame.t, detections, frame.source, camera=camera, labels=labels, picture=picture, unnamed=others)

    def _unnamed(self, frame: Frame, named: list[Box2D]) -> list[Detection]:
        from emem_ros.perception.proposals import propose  # OpenCV is slow to import

        boxes = propose(frame, [found.box for found in named if self.catalog[found.label].shape not in FURNITURE])
        if not boxes:
            return []
        floor = self._floors[frame.source].height(frame)
        return [each for each in self._detections(frame, boxes) if each.position and not is_leg(frame, each, floor)]

    def _detections(self, frame: Frame, boxes: list[Box2D]) -> list[Detection]:
        classes = [self.catalog[found.label] for found in boxes]
        needs_floor = any(each.shape in FURNITURE for each in classes)
        floor = self._floors[frame.source].height(frame) if needs_floor else None
        lifted = lift(frame, boxes, classes, floor)
        groups = group_rivals([found.label for found in boxes], lifted, self.catalog)
        looks = self._looks(frame, lifted, list(groups))
        furniture = [
            boxes[i].label for i in groups if lifted.boxes[i] and self.catalog[boxes[i].label].shape in FURNITURE
        ]
        find_planes = bool(furniture) and self._planes.allows(frame, furniture) and self._has_open3d
        detections = []
        for (best, rivals), (color, embedding) in zip(groups.items(), looks, strict=True):
            found, box, shape = boxes[best], lifted.boxes[best], self.catalog[boxes[best].label].shape
            if box is not None and math.dist(box.center, frame.pose.position) > self.settings.max_range_m:
                box = None
            truncated = lifted.partial[best]
            size, yaw = _size_and_yaw(box, shape, truncated) if box else (None, None)
            others = [boxes[i] for i in reversed(rivals) if name_key(boxes[i].label) != name_key(found.label)]
            supports = (
                supports_of(frame, found.box, shape, box) if box and find_planes and found.label in furniture else ()
            )
            detections.append(
                Detection(
                    found.label,
                    box.center if box else None,
                    size,
                    yaw,
                    found.score,
                    color=color,
                    box_px=found.box,
                    truncated=truncated,
                    other_labels={other.label: other.score for other in others},
                    embedding=embedding,
                    supports=supports,
                )
            )
        return detections

    def _looks(self, frame: Frame, lifted: Lifted, wanted: list[int]) -> list[tuple[str | None, Embedding | None]]:
        if frame.color is None:
            return [(None, None)] * len(wanted)
        looks = appearances(frame.color, lifted)
        colors, embeddings = [looks[i][0] for i in wanted], [looks[i][1] for i in wanted]
        if self._encoder is not None:
            boxes_px = lifted.samples.boxes_px[wanted].tolist()
            embeddings = self._encoder.refine(frame.color, boxes_px, embeddings, quarter_turns(frame.pose))
        return list(zip(colors, embeddings, strict=True))

    def _picture(self, frame: Frame, boxes: list[Box2D], detections: list[Detection]) -> Picture | None:
        if frame.color is None or not self._pictures.allows(frame, (detection.label for detection in detections)):
            return None
        people = [found.box for found in boxes if self._is_person(found.label)]
        return make_picture(frame.color, people if self.settings.blur_people else [])

    def _is_person(self, label: str) -> bool:
        return "person" in self.catalog[label].lineage

    @cached_property
    def _may_picture(self) -> bool:
        wanted = self.settings
        if wanted.picture_period_s and wanted.blur_people and not any(map(self._is_person, self.detector.labels)):
            self._notify(
                "No pictures are kept: this detector finds no people to blur. Set blur_people to false to keep them"
            )
            return False
        return True

    @cached_property
    def _encoder(self) -> ImageEncoder | None:
        name = self.settings.appearance_model
        return ImageEncoder(name, device=self.settings.device) if name else None

    @cached_property
    def _has_open3d(self) -> bool:
        try:
            import open3d  # noqa: F401
        except (ImportError, OSError) as error:
            self._notify(f"Furniture will not become places, because Open3D does not load: {error}")
            return False
        return True


def _usable(boxes: Sequence[Box2D], frame: Frame) -> list[Box2D]:
    """The boxes that cover some of the image, in plain floats, the surest first."""
    if len(boxes) > MAX_DETECTIONS:
        raise InputError(f"{len(boxes)} detections in one frame; the limit is {MAX_DETECTIONS}")
    usable = []
    for found in boxes:
        x0, y0, x1, y1 = map(float, found.box)
        width, height = min(x1, frame.intrinsics.width) - max(x0, 0), min(y1, frame.intrinsics.height) - max(y0, 0)
        if math.isfinite(x0 + y0 + x1 + y1) and min(width, height) >= 0.5:
            usable.append(Box2D(found.label, (x0, y0, x1, y1), float(found.score), found.mask))
    return sorted(usable, key=lambda found: -found.score)


def _size_and_yaw(box: Box, shape: Shape, truncated: bool) -> tuple[Vec3, float | None]:
    """A direction only where one was measured; otherwise the size along the map's axes.

    A table's straight edges show its direction even where it is cut.
    """
    length, width, height = box.size
    if shape is Shape.ROUND:
        return ((length + width) / 2, (length + width) / 2, height), None
    if (shape is Shape.TABLE or not truncated) and length >= max(ELONGATED * width, SHORTEST_WITH_YAW_M):
        return box.size, box.yaw
    cos, sin = abs(math.cos(box.yaw)), abs(math.sin(box.yaw))
    return (length * cos + width * sin, length * sin + width * cos, height), None
